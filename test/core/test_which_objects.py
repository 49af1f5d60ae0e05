"""Which objects a goal means, how many, and what must stay out: whole loops, checked on the toy world's truth."""

import pytest
from toy_models import Scripted, stubborn
from toy_world import USUAL, ToyWorld

from eafg_core.reasoning.port import Assessment, Binding, Need, Proposal, Requirements, RequirementsReply, Verdict
from eafg_core.world.kinds import bundled_kinds

GATES = ["audited", "paper", "off"]


def world_of(objects, base=None):
    """From `label=kind@place`. The kind is by default the label, and the place the bench."""
    places, kinds = dict(base or {}), {}
    for entry in objects.split():
        names, _, place = entry.partition("@")
        label, _, kind = names.partition("=")
        places[label], kinds[label] = place or "bench", kind or label
    own = {kind: "mug" for kind in kinds.values() if kind not in bundled_kinds()}
    return ToyWorld(places, kinds=kinds, own_kinds=own)


def inside(world, place):
    return {name for name in world.truth.world.items if f"in({name}, {place})" in world.facts}


def shaken(world):
    return {name for name in world.truth.world.items if f"sprinkled({name}, pot)" in world.facts}


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize(
    ("what", "objects", "moved"),
    [
        ("the cup", "cup", "cup"),
        ("the cup", "mug", "mug"),
        ("the cup", "mug cup@bin", "cup"),
        ("the orange", "orange_juice=milk_carton orange@locker", "orange"),
        ("the red mug", "mug red_mug=mug@locker", "red_mug"),
        ("mug 2", "mug mug_2=mug@locker", "mug_2"),
        ("both mugs", "mug mug_2=mug@side_counter", "mug mug_2"),
        ("all the mugs", "mug red_mug=mug@locker mug_3=mug@bin onion", "mug red_mug mug_3"),
        ("the mug from the locker", "mug mug_2=mug@locker", "mug_2"),
    ],
)
def test_what_is_meant_is_moved_and_nothing_else(what, objects, moved, gate):
    world = world_of(objects)
    assert world.run(f"put {what} in the sink", gate).outcome == "completed"
    assert inside(world, "trough") == set(moved.split())


@pytest.mark.parametrize(
    ("what", "objects", "moved"),
    [
        ("the left mug", "mug_2=mug mug@side_counter", "mug_2"),
        ("the mug on the right", "mug_2=mug mug@side_counter", "mug"),
        ("the big mug", "small_mug=mug large_mug=mug@locker", "large_mug"),
        ("the red pot", "pot", "pot"),
        ("the courgette", "zucchini", "zucchini"),
        ("the bottle", "water_bottle bottle_opener", "water_bottle"),
        ("the milk", "juice=milk_carton milk=milk_carton@locker", "milk"),
        ("the vegetables", "carrot leek@bin milk_carton", "carrot leek"),
    ],
)
def test_the_audit_tells_objects_apart_by_side_size_colour_and_class(what, objects, moved):
    world = world_of(objects)
    assert world.run(f"put {what} in the sink").outcome == "completed"
    assert inside(world, "trough") == set(moved.split())


@pytest.mark.parametrize(
    ("what", "objects"),
    [
        ("the orange", "orange_juice=milk_carton orange_mug=mug"),
        ("the apple", "pineapple apple_pie apple_juice"),
        ("the pot", "pot_lid potato"),
        ("the egg", "eggplant egg_timer"),
        ("the red mug", "red_pot=pot"),
        ("both mugs", "mug"),
    ],
)
def test_part_of_a_name_is_no_match_and_too_few_are_an_absence(what, objects):
    world = world_of(objects)
    assert world.run(f"put {what} in the sink").outcome == "halted"
    assert not inside(world, "trough")


@pytest.mark.parametrize(("objects", "most"), [("mug", 1), ("mug mug_2=mug", 2), ("cup", 1), ("mug cup", 2)])
def test_a_halt_for_too_few_says_how_many_there_can_be(objects, most):
    reason = world_of(objects).run("put three mugs in the sink").reason
    assert reason.startswith(f"There is no more than {most} mug of the 3 needed:")


@pytest.mark.parametrize(
    ("what", "objects", "gate"),
    [
        *(("the potato", "sweet_potato", gate) for gate in GATES),
        ("the chicken", "chicken_nuggets", "audited"),
        ("the chicken", "chiken", "audited"),
        ("the chicken", "turkey_leg=chicken_leg", "audited"),
        ("the milk", "orange_juice=milk_carton", "audited"),
        ("the orange", "orange_box", "audited"),
        ("the fish", "swordfish", "audited"),
        ("the mug", "cup", "audited"),
        ("the glasses", "spectacles", "audited"),
        ("the milk jug", "milk_carton", "audited"),
        ("the mug", "кружка", "audited"),
        ("the red mug", "mug", "audited"),
        ("the red mug", "blue_mug=mug", "audited"),
        ("the mug from the locker", "mug", "audited"),
    ],
)
def test_a_near_miss_forbids_a_halt_and_is_named(what, objects, gate):
    world = world_of(objects)
    conclusion = world.run(f"put {what} in the sink", gate)
    assert conclusion.outcome == "inconclusive" and objects.partition("=")[0] in conclusion.reason
    assert not inside(world, "trough")


def test_a_halt_owns_up_to_the_names_that_were_not_understood():
    conclusion = world_of("tasse onion").run("put the mug in the sink")
    assert conclusion.outcome == "halted"
    assert "No mug goes by a name that is not understood: tasse." in conclusion.assumptions


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize(
    ("goal", "objects", "contents", "seasoning"),
    [
        ("chicken soup without adding salt", "", "", "pepper_shaker"),
        ("sodium-free chicken soup", "", "", "pepper_shaker"),
        ("chicken soup without seasoning", "", "", ""),
        ("chicken soup with sea salt, no pepper", "", "", "salt_shaker"),
        ("chicken soup with no added salt or onion", "onion@pot red_onion=onion@pot", "", "pepper_shaker"),
        ("unseasoned chicken soup with two carrots", "carrot carrot_2=carrot@bin", "carrot carrot_2", ""),
        ("unseasoned chicken and vegetable soup without onion", "onion carrot@bin", "carrot", ""),
    ],
)
def test_a_soup_holds_what_it_should_and_no_more(goal, objects, contents, seasoning, gate):
    # With no gate, an optional thing is used only if it turns up beside a required one.
    world = world_of(f"salt_shaker@cooler pepper_shaker@cooler {objects}", USUAL)
    assert world.run(f"make {goal}", gate).outcome == "completed"
    assert (inside(world, "pot"), shaken(world)) == ({"chicken_leg", *contents.split()}, set(seasoning.split()))


@pytest.mark.parametrize(("extra", "missing"), [("saffron", "saffron"), ("four carrots", "carrot")])
def test_a_real_absence_still_halts(extra, missing):
    world = world_of("carrot", USUAL)
    conclusion = world.run(f"make chicken soup with {extra}")
    assert (conclusion.outcome, conclusion.missing, inside(world, "pot")) == ("halted", (missing,), set())


@pytest.mark.parametrize("verdict", [Verdict.READY, Verdict.HALT, Verdict.MORE])
def test_the_audit_keeps_counts_and_prohibitions_whatever_the_model_says(verdict):
    world = world_of("onion@pot carrot carrot_2=carrot@locker", USUAL)
    goal = "make chicken soup with two carrots, without onion or salt"
    assert world.run(goal, reasoner=stubborn(verdict)).outcome == "completed"
    assert (inside(world, "pot"), shaken(world)) == ({"chicken_leg", "carrot", "carrot_2"}, {"pepper_shaker"})


def test_a_model_s_list_that_does_what_is_forbidden_is_not_run():
    wanted = Requirements(
        (Need("chicken", ("chicken_leg",)), Need("pot", ("pot",))),
        ("in(chicken, pot)",),
        forbidden=("sprinkled(salt, pot)",),
        unwanted=(Need("salt", ("salt_shaker",)),),
    )
    salting = Proposal(("in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)"))
    model = Scripted(requirements=[RequirementsReply(wanted)], plan_task=[salting])
    world = world_of("salt_shaker", USUAL)
    assert world.run("chicken in the pot, and no salt", reasoner=model).outcome == "completed"
    assert (inside(world, "pot"), shaken(world)) == ({"chicken_leg"}, set())


@pytest.mark.parametrize(("what", "wrong"), [("red mug", "blue_mug"), ("orange", "orange_juice")])
def test_a_model_cannot_bind_what_is_plainly_another_thing(what, wrong):
    need = what.replace(" ", "_")
    model = Scripted(assess=[Assessment(Verdict.READY, bindings=(Binding(need, wrong),))])
    world = world_of(f"{wrong}=mug {need}=mug@bin")
    assert world.run(f"put the {what} in the sink", reasoner=model).outcome == "completed"
    assert inside(world, "trough") == {need}


def test_an_unwanted_thing_that_cannot_be_taken_out_stops_the_cooking():
    world = world_of("onion@pot", USUAL)
    world.unreachable = {"onion"}
    conclusion = world.run("make chicken soup without onion")
    assert conclusion.outcome == "failed" and "onion" in conclusion.reason
    assert "heated(pot)" not in world.facts


def test_a_pot_that_cannot_be_looked_into_may_hold_what_is_unwanted():
    world = ToyWorld(blind=["pot"])
    assert world.run("make chicken soup without onion").outcome == "inconclusive"
    assert not inside(world, "pot")
