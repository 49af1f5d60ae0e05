"""Recipes, dishes and things from a user's cookbook."""

from pathlib import Path

import pytest
from toy_world import USUAL, ToyWorld, toy_map

from eafg_core.domain.bundled import PREDICATES
from eafg_core.errors import InputError
from eafg_core.evidence.layout import layout_of, traits_of
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import RequirementsRequest

EXAMPLE = Path(__file__).parents[2] / "examples" / "cookbook.yaml"
BOOK = """
things:
  Crème Fraîche:
  carrot: {kinds: carrot, words: [orange root]}
dishes:
  mash: {vessel: pot, seasoning: salt, steps: heated}
recipes:
  stowing:
    say: ["Stow the $thing in the $place!", "in the $place goes the $thing"]
    steps: [in($thing, $place)]
  airing: {say: air the $place, steps: "opened($place)"}
  Pot-au-feu:
    needs: [carrot, carrot_2, crème fraîche, pot]
    steps: [in(carrot, pot), in(carrot_2, pot), in(Crème Fraîche, pot)]
"""


@pytest.fixture
def book(tmp_path):
    def reasoner(text=BOOK):
        (tmp_path / "book.yaml").write_text(text, encoding="utf-8")
        return OfflineReasoner(tmp_path / "book.yaml")

    return reasoner


def requirements_of(reasoner, goal):
    request = RequirementsRequest(goal, layout_of(toy_map()), PREDICATES, tuple(toy_map().kinds))
    return reasoner.requirements(request).requirements


@pytest.mark.parametrize(
    ("goal", "literals"),
    [
        ("please stow the orange root in the refrigerator", "in(carrot, cooler)"),
        ("In the fridge goes my mug.", "in(mug, cooler)"),
        ("air the cooler door", "opened(cooler_door)"),
        ("make me a pot au feu", "in(carrot, pot) in(carrot_2, pot) in(crème_fraîche, pot)"),
        ("make potato mash", "in(potato, pot) sprinkled(salt, pot) heated(pot)"),
        ("pick up the crème fraîche", "holding(crème_fraîche)"),
        ("make onion soup without salt or pepper", "in(onion, pot) filled(pot) heated(pot)"),
    ],
)
def test_a_goal_is_read_by_the_added_entries_and_still_by_the_bundled_ones(book, goal, literals):
    assert " ".join(requirements_of(book(), goal).literals) == literals


def test_a_second_thing_of_a_kind_has_that_kind_and_a_thing_that_the_scene_lacks_has_none(book):
    kinds = [need.kinds for need in requirements_of(book(), "pot-au-feu").needs]
    assert kinds == [("carrot",), ("carrot",), (), ("pot",)]


def test_a_place_that_the_map_lacks_is_a_missing_fixture(book):
    assert requirements_of(book(), "stow the mug in the attic").fixtures == ("attic",)


@pytest.mark.parametrize("goal", ["stow the mug and the pot in the fridge", "air the fridge and make soup", "air"])
def test_a_blank_takes_one_name_only(book, goal):
    with pytest.raises(InputError, match=r'does not understand.*"air the \$place"'):
        book().check_goal(goal, layout_of(toy_map()))


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
@pytest.mark.parametrize(
    ("text", "goal", "fact"),
    [
        ("things:\n  chicken:\n    words: bird, clucker", "put the clucker in the sink", "in(chicken_leg, trough)"),
        ("things: {zing: {kinds: chicken_leg}}", "put the zing in the sink", "in(chicken_leg, trough)"),
        ("things:\n  salt:", "make chicken soup with salt", "sprinkled(salt_shaker, pot)"),
        ("things:\n  chicken:\n    words: bird, hen", "put the bird in the sink", "in(chicken_leg, trough)"),
        ("things:\n  carrot:", "make carrot soup", "in(carrot, pot)"),
        ("places: {ice box: fridge}", "put the pot in the ice box", "in(pot, cooler)"),
        ("places: {cold box: fridge}", "put the pot in the cold box", "in(pot, cooler)"),
        ("places:\n  ice box, chiller: fridge", "put the pot in the chiller", "in(pot, cooler)"),
        ("places: {big ring: range_right_burner}", "put the pot on the big ring", "on(pot, range_right_burner)"),
    ],
)
def test_words_for_things_and_places_are_read_as_meant(book, text, goal, fact, gate):
    world, reasoner = ToyWorld({**USUAL, "carrot": "bench"}), book(text)
    reasoner.check_goal(goal, layout_of(world.map), traits_of(world.map))
    assert world.run(goal, gate, reasoner).outcome == "completed" and fact in world.facts


@pytest.mark.parametrize(
    ("text", "goal", "outcome"),
    [
        ("things: {truffle: {kinds: black_truffle}}", "make chicken soup", "completed"),
        ("things: {truffle: {kinds: black_truffle}}", "make truffle soup", "halted"),
        ("things: {chicken: {kinds: [chicken_leg, chicken_breast]}}", "make chicken soup", "completed"),
        ("places: {kiln: oven}", "put the pot in the kiln", "halted"),
    ],
)
def test_a_cookbook_may_name_what_this_scene_lacks(book, text, goal, outcome):
    world, reasoner = ToyWorld(), book(text)
    reasoner.check_goal(goal, layout_of(world.map), traits_of(world.map))
    assert world.run(goal, reasoner=reasoner).outcome == outcome


@pytest.mark.parametrize(
    ("text", "goal", "cause"),
    [
        ("things: {chicken: {kinds: chiken_leg}}", "pick up the pot", "unknown kind 'chiken_leg'"),
        ("things: {chicken: {kinds: pollo}}", "make chicken soup", "unknown kind 'pollo'"),
        ("recipes: {snack: {needs: chiken, steps: holding(chiken)}}", "make a snack", "Did you mean 'chicken'"),
        ("places: {fridge: cold box}", "put the pot in the cold box", "unknown place 'cold_box'"),
    ],
)
def test_a_name_that_would_cause_a_false_halt_is_refused(book, text, goal, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        book(text).check_goal(goal, layout_of(toy_map()), traits_of(toy_map()))


def test_the_example_recipe_is_cooked():
    world = ToyWorld(USUAL)
    assert world.run("make poached chicken", reasoner=OfflineReasoner(EXAMPLE)).outcome == "completed"
    assert {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "filled(pot)", "heated(pot)"} <= world.facts
    assert "sprinkled(pepper_shaker, pot)" not in world.facts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("recipe: {}", "line 1: recipe: .*'recipes'"),
        ("recipes:\n  tea: {needs: pot}", "line 2: recipes.tea.steps"),
        ("recipes:\n  tea: {steps: []}", "line 2: recipes.tea.steps"),
        ("recipes:\n  tea: {steps: boil it}", "is not a literal"),
        ("recipes:\n  tea: {say: brew $what, steps: heated($what)}", r"\$what is no blank"),
        ("recipes:\n  tea: {say: brew, steps: heated($thing)}", "each blank of `steps` once"),
        ("recipes:\n  tea: {needs: pot, optional: pot, steps: heated(pot)}", "named twice"),
        ("dishes:\n  tea:\n    vessel: pott", "line 3: dishes.tea.vessel: .*'pot'"),
        ("things:\n  a: {words: x}\n  b: {words: x}", "line 3: things.b.words: 'x' is a word for a"),
        ("dishes:\n  iced tea: {vessel: pot}", "one word"),
    ],
)
def test_a_mistake_is_named_with_its_line(book, text, cause):
    with pytest.raises(InputError, match=cause):
        book(text)
