"""What the offline reasoner makes of goals."""

import pytest
from toy_world import S1, SOUP, USUAL, ToyWorld, toy_map

from eafg_core.domain.bundled import PREDICATES
from eafg_core.errors import InputError
from eafg_core.evidence.layout import layout_of
from eafg_core.executive.outcome import Outcome
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Layout, NamedFixture, RequirementsRequest


def requirements_of(goal: str):
    request = RequirementsRequest(goal, layout_of(toy_map()), PREDICATES, (*toy_map().kinds, "baby_leek"))
    return OfflineReasoner().requirements(request).requirements


@pytest.mark.parametrize(
    ("goal", "required", "optional"),
    [
        ("make chicken soup", "chicken", "salt pepper"),
        ("Make Chicken Soup with Salt, Pepper, and Carrots!", "chicken salt pepper carrot", ""),
        ("make tomato and onion soup", "tomato onion", "salt pepper"),
        ("please cook me a potato-onion soup, please", "potato onion", "salt pepper"),
        ("make a soup of potatoes & tomatoes", "potato tomato", "salt pepper"),
        ("make chicken soup without salt", "chicken", "pepper"),
        ("make chicken soup without salt or pepper", "chicken", ""),
        ("make chicken soup, no salt, with onions", "chicken onion", "pepper"),
        ("make chicken soup with pepper but no salt", "chicken pepper", ""),
        ("make salt-free chicken soup", "chicken", "pepper"),
        ("make chicken soup with the drumstick and black pepper", "drumstick pepper", "salt"),
        ("make chicken soup and add salt", "chicken salt", "pepper"),
        ("make chicken soup and season it with salt", "chicken salt", "pepper"),
        ("make onion soup with water in the pot", "onion", "salt pepper"),
        ("make soup with two carrots", "carrot", "salt pepper"),
        ("make chicken noodle soup", "chicken noodle", "salt pepper"),
        ("make sweet potato soup with saffron", "sweet_potato saffron", "salt pepper"),
        ("make chicken soup with a pinch of salt and lots of pepper", "chicken salt pepper", ""),
        ("make a big pot of chicken soup with fresh onions, thanks", "chicken onion", "salt pepper"),
        ("make a soup containing onion and both salt and pepper to taste", "onion salt pepper", ""),
        ("make chicken soup but don't add pepper", "chicken", "salt"),
        ("make unsalted chicken soup with a cup of water", "chicken", "pepper"),
    ],
)
def test_a_soup_needs_what_the_goal_names(goal, required, optional):
    needs = requirements_of(goal).needs
    assert {need.name for need in needs if not need.optional} == {"pot", *required.split()}
    assert {need.name for need in needs if need.optional} == set(optional.split())


@pytest.mark.parametrize(
    ("goal", "literals"),
    [
        ("put the mug on the side counter", ["on(mug, side_counter)"]),
        ("Put the cup in the fridge.", ["in(cup, cooler)"]),
        ("move the milk carton to the bench", ["on(milk_carton, bench)"]),
        ("place the onion and the tomato into the pot", ["in(onion, pot)", "in(tomato, pot)"]),
        ("put the mug in the sink", ["on(mug, trough)"]),
        ("put the pot on the right burner", ["on(pot, range_right_burner)"]),
        ("put the pot on the stove", ["on(pot, range_left_burner)"]),
        ("put the mug on top of the tray", ["on(mug, tray_top)"]),
        ("put the mug in the tray", ["in(mug, tray)"]),
        ("take the milk from the fridge to the bench", ["on(milk, bench)"]),
        ("put the lid on the pot", ["on(lid, pot)"]),
        ("put the chicken away in the fridge", ["in(chicken, cooler)"]),
        ("put the mug down on the kitchen counter", ["on(mug, side_counter)"]),
        ("put the pot on the burner on the right", ["on(pot, range_right_burner)"]),
        ("take the milk out of the fridge", ["holding(milk)"]),
        ("pick up the mug", ["holding(mug)"]),
        ("pick up the lemon", ["holding(lemon)"]),
    ],
)
def test_a_fetch_names_its_place_as_the_map_does(goal, literals):
    assert list(requirements_of(goal).literals) == literals


@pytest.mark.parametrize(
    "goal",
    [
        "dance",
        "haz sopa de pollo",
        "make a chicken sandwich",
        "don't make chicken soup",
        "throw away the soup",
        "eat chicken soup",
        "make chicken or tomato soup",
        "make chicken soup and wash the dishes",
        "make chicken soup without chicken",
        "make soup",
        "put the mug on the bench and make soup",
        "put the mug on the fridge",
        "put the salt next to the pot",
        "put everything in the fridge",
        "put the mug on the lowest shelf",
        "put the onion on the pot",
        "put the onion in the tomato",
        "bring the mug to me",
        "make spicy chicken soup",
        "make chicken soup with just salt",
        "take a break",
    ],
)
def test_a_goal_that_it_would_get_wrong_is_refused(goal):
    with pytest.raises(InputError, match=r"does not understand|robot cannot"):
        OfflineReasoner().check_goal(goal, layout_of(toy_map()))


@pytest.mark.parametrize("store", ["cabinet", "cupboard", "small cabinet"])
def test_a_store_goes_by_its_own_name_before_another_word_for_it(store):
    names = ("cupboard", "small_cabinet", "cabinet")
    layout = Layout(tuple(NamedFixture(name, "cabinet") for name in names), (), (), names)
    request = RequirementsRequest(f"put the mug in the {store}", layout, PREDICATES, ("mug",))
    assert OfflineReasoner().requirements(request).requirements.literals == (f"in(mug, {store.replace(' ', '_')})",)


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_a_bowl_is_an_object_to_find_and_no_missing_fixture(gate):
    world = ToyWorld({"onion": "bin", "bowl": "bench"}, kinds={"bowl": "pot"})
    assert world.run("put the onion in the bowl", gate).outcome is Outcome.COMPLETED
    assert "in(onion, bowl)" in world.facts


def test_an_ingredient_that_the_cookbook_lacks_takes_its_kind_from_the_map():
    kinds = {need.name: need.kinds for need in requirements_of("make leek and saffron soup").needs}
    assert (kinds["leek"], kinds["saffron"]) == (("baby_leek",), ())


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_an_unknown_ingredient_is_searched_for_like_any_other(gate):
    there = ToyWorld({**USUAL, "parsnip": "bin"}, kinds={"parsnip": "carrot"})
    assert there.run("make parsnip soup", gate).outcome is Outcome.COMPLETED
    assert "in(parsnip, pot)" in there.facts
    assert ToyWorld().run("make parsnip soup", gate).missing == ("parsnip",)


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
@pytest.mark.parametrize("label", ["milk", "milk_carton", "Fresh Milk 2"])
def test_a_label_may_differ_from_its_kind(gate, label):
    world = ToyWorld({label: "locker"}, kinds={label: "milk_carton"})
    assert world.run("put the milk in the fridge", gate).outcome is Outcome.COMPLETED
    assert f"in({label}, cooler)" in world.facts


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_a_shaker_found_in_the_pot_comes_out_first_and_an_ingredient_stays(gate):
    world = ToyWorld({**USUAL, "salt_shaker": "pot", "carrot": "pot"})
    assert world.run(S1 + " and carrot", gate).outcome is Outcome.COMPLETED
    assert world.facts >= {*SOUP, "in(carrot, pot)"}
    assert "in(salt_shaker, pot)" not in world.facts
    assert "in(carrot, pot)" not in world.planned()


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_any_vegetable_will_do_where_the_goal_allows_it(gate):
    world = ToyWorld({**USUAL, "potato": "bin"})
    assert world.run("make a bowl of vegetable soup", gate).outcome is Outcome.COMPLETED
    assert "in(potato, pot)" in world.facts


def test_salt_that_the_goal_rules_out_is_not_used():
    world = ToyWorld()
    world.run("make chicken soup without salt")
    assert world.facts & SOUP == SOUP - {"sprinkled(salt_shaker, pot)"}
