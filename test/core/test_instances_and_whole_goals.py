"""Goals that rule a thing out or want all of a kind, and needs that may be smaller or stranger than the list's."""

from dataclasses import replace

import pytest
from test_instance_evidence import APPLE, BALL, DOME, Unknown, fit
from toy_models import Scripted

from eafg_core.causes import Cause
from eafg_core.evidence.bindings import Grounding
from eafg_core.evidence.matching import Match
from eafg_core.evidence.requirements import ANY_SIZE, with_least_sizes
from eafg_core.gate.closer_looks import MOOT, CloserLooks
from eafg_core.reasoning.port import (
    Assessment,
    Attempt,
    Need,
    Proposal,
    Requirements,
    RequirementsReply,
    Status,
    Verdict,
)

APPLE_OR_PEAR = {"fruit": 0.999, "pear": 0.5, "apple": 0.45}


def model_of(*requirements):
    """It leaves all but the requirements to the gate and the audit."""
    replies = [RequirementsReply(each) for each in requirements]
    return Scripted(
        requirements=replies, propose=[Proposal()], assess=[Assessment(Verdict.MORE)], plan_task=[Proposal()]
    )


def on_the_counter(world):
    return {fact[3:11] for fact in world.facts if fact.endswith("side_counter)")}


@pytest.mark.parametrize(
    ("closer", "outcome", "moved"),
    [
        ({"fruit": 0.999, "apple": 0.998}, "completed", {"object_2"}),
        ({"fruit": 0.999, "pear": 0.998}, "completed", {"object_1", "object_2"}),
        (APPLE_OR_PEAR, "inconclusive", set()),
    ],
)
def test_what_may_be_the_exception_is_not_taken_with_the_rest(closer, outcome, moved, monkeypatch):
    # A berry is thin, and the toy kitchen has no surfaces to view.
    monkeypatch.setattr("eafg_core.executive.state_estimator.with_surfaces_seen", lambda *given: given[2])
    wanted = Requirements(
        (Need("fruit", every=True, least_size=BALL),),
        ("on(fruit, side_counter)",),
        forbidden=("on(apple, side_counter)",),
        unwanted=(Need("apple"),),
    )
    world = Unknown(("cooler", BALL, APPLE_OR_PEAR, closer), ("press", BALL, {"fruit": 0.999, "pear": 0.998}))
    end = world.run("put all fruit but the apple on the side counter", reasoner=model_of(wanted))
    assert (end.outcome, on_the_counter(world)) == (outcome, moved)


@pytest.mark.parametrize(
    ("place", "unreachable", "outcome"),
    [("bench", (), "completed"), ("bench", ("object_1",), "inconclusive"), ("larder", ("object_1",), "completed")],
)
def test_an_unwanted_thing_may_lie_under_a_bowl(place, unreachable, outcome):
    world = Unknown((place, DOME, {"bowl": 0.999}), unreachable=unreachable)
    wanted = Requirements(forbidden=("on(lemon, bench)",), unwanted=(Need("lemon"),))
    end = world.run("leave no lemon on the bench", reasoner=model_of(wanted))
    assert (end.outcome, end.in_doubt) == (outcome, ("object_1",) * (outcome == "inconclusive"))
    assert ("seen_under(object_1)" in world.looks()) == (place == "bench")


def test_what_may_be_unwanted_is_looked_at_before_it_is_moved():
    world = Unknown(("side_counter", BALL, {"lemon": 0.4, "apple": 0.5}, APPLE))
    wanted = Requirements(forbidden=("on(lemon, side_counter)",), unwanted=(Need("lemon"),))
    assert world.run("leave no lemon on the side counter", reasoner=model_of(wanted)).outcome == "completed"
    assert on_the_counter(world) == {"object_1"}


def test_one_more_that_shows_during_the_task_is_taken_too():
    class Revealing(Unknown):
        def execute(self, plan, known=None):
            if any(step.action.predicate == "move" for step in plan.steps):
                self.names["object_2"], self.gaze = [APPLE], "cooler_shelf"
            return super().execute(plan, known)

    world = Revealing(("cooler", BALL, APPLE), ("cooler", BALL, {"sponge": 0.999}))
    assert world.run("put all the apples on the side counter").outcome == "completed"
    assert on_the_counter(world) == {"object_1", "object_2"}


def test_a_plan_ends_when_the_instance_that_it_is_for_turns_out_to_be_another():
    class Merging(Unknown):
        def _perceive(self, *given):
            belief, coverage = super()._perceive(*given)
            if "on(object_1, side_counter)" in self.planned():
                items = {name: item for name, item in belief.world.items.items() if name != "object_1"}
                belief = replace(belief, world=replace(belief.world, items=items))
            return belief, coverage

    world = Merging(("cooler", BALL, APPLE), ("bin", BALL, APPLE))
    world.run("put an apple on the side counter", "paper")
    assert world.attempts("task")[0].status is Status.FAILED and "object_1" not in on_the_counter(world)


def test_a_look_that_was_called_off_has_lifted_nothing():
    world, lemon = Unknown(("larder", DOME, {"bowl": 0.999})), Need("lemon", least_size=(0.05, 0.04, 0.04))
    grounding = Grounding(world.map, Requirements((lemon,)), world.truth.world)
    lifted = Attempt("evidence", "seen_under(object_1)", Status.DONE)
    assert not CloserLooks(grounding, (), [lifted]).covers(lemon)
    called_off = CloserLooks(grounding, (), [replace(lifted, reason=MOOT)])
    assert called_off.covers(lemon) and called_off.deciding([lemon])


@pytest.mark.parametrize("need", [Need("sliced_lemon", which=("sliced",)), Need("banana", which=("tiny",))])
def test_a_word_for_which_one_may_take_the_least_size_away(need):
    assert with_least_sizes(Requirements((need,)), complete=False, by_looks=True).needs[0].least_size == ANY_SIZE


@pytest.mark.parametrize("need", [Need("red_mug", which=("red",)), Need("canned_tuna", which=("canned",))])
def test_other_such_words_leave_it(need):
    assert with_least_sizes(Requirements((need,)), complete=False, by_looks=True).needs[0].least_size != ANY_SIZE


def test_a_misspelt_need_is_not_ruled_out_by_its_true_name():
    assert fit(Need("mustrd"), BALL, {"mustard": 0.999}) is Match.UNSURE


def test_a_need_in_the_words_of_another_language_goes_back_to_the_model():
    def fetch(name):
        return Requirements((Need(name, least_size=BALL),), (f"on({name}, side_counter)",))

    world = Unknown(("cooler", BALL, APPLE))
    end = world.run("stell den Apfel auf den Tresen", reasoner=model_of(fetch("apfel"), fetch("apple")))
    assert (end.outcome, end.cause) == ("completed", Cause.ACHIEVED)
