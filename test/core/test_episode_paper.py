"""The paper's loop and its baseline, on the toy world."""

from dataclasses import replace

import pytest
from toy_models import Scripted
from toy_world import S1, S2, S3, SOUP, USUAL, ToyWorld

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import DeviceError, ModelError
from eafg_core.executive.outcome import Outcome
from eafg_core.gate.port import Decision
from eafg_core.reasoning.port import Assessment, Proposal, Status, Verdict
from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Effect, Grip, Plan, Step, Unsolved
from eafg_core.world.state import Item
from eafg_core.world.transforms import shift


@pytest.mark.parametrize("goal", [S1, S2])
@pytest.mark.parametrize("gate", ["paper", "audited"])
def test_a_gate_finds_the_seasoning_and_the_soup_is_made(gate, goal):
    world = ToyWorld()
    assert world.run(goal, gate).outcome is Outcome.COMPLETED
    assert world.facts >= SOUP
    assert len(world.decisions()) <= 5


@pytest.mark.parametrize("gate", ["paper", "audited", "off"])
def test_a_missing_carrot_halts_after_every_place_was_seen_and_never_reaches_the_planner(gate):
    world = ToyWorld()
    conclusion = world.run(S3, gate)
    assert (conclusion.outcome, conclusion.missing, conclusion.uninspected) == (Outcome.HALTED, ("carrot",), ())
    looked = {f"inspected({name})" for name in (*world.map.stores, "bench", "side_counter", "trough", "pot")}
    assert looked <= set(world.planned())
    assert not any("carrot" in subgoal for subgoal in world.planned())
    assert not world.facts & SOUP


def test_the_baseline_looks_only_for_what_the_goal_names():
    world = ToyWorld()
    assert world.run(S2, "off").outcome is Outcome.COMPLETED
    assert world.facts & SOUP == {"in(chicken_leg, pot)", "filled(pot)", "heated(pot)"}
    assert not world.of(events.GateAsked)
    assert "inspected(larder)" not in world.planned()


def test_the_baseline_hears_of_an_unseen_object_and_may_then_look():
    model = Scripted(plan_task=[Proposal(("in(chicken_leg, pot)",)), None])
    world = ToyWorld()
    assert world.run(S1, "off", model).outcome is Outcome.COMPLETED
    told = model.asked["plan_task"][1].evidence.history[-1]
    assert (told.status, told.reason) == (Status.REFUSED, "chicken_leg has not been seen")
    assert world.facts >= SOUP


def test_evidence_subgoals_that_advance_the_task_or_are_malformed_never_reach_the_planner():
    bad = ("in(chicken_leg, pot)", "turned_on(tap)", "opened(tap)", "opened(cooler)", "peek", "inspected(carrot)")
    model = Scripted(propose=[Proposal(("inspected(bench)", "inspected(cooler)", *bad))])
    world = ToyWorld()
    world.run(S3, "paper", model)
    assert not set(bad) & set(world.planned())
    told = model.asked["assess"][0].evidence.history
    assert tuple(attempt.subgoal for attempt in told if attempt.status is Status.REFUSED) == bad


def test_the_paper_does_not_recover_while_gathering_evidence():
    model = Scripted(
        propose=[Proposal(("opened(cooler_door)", "inspected(larder)"))], assess=[Assessment(Verdict.HALT)]
    )
    world = ToyWorld(jammed=["cooler_door"])
    assert world.run(S1, "paper", model).outcome is Outcome.HALTED
    assert world.planned() == ["opened(cooler_door)"]


def test_the_paper_is_inconclusive_when_the_rounds_run_out():
    world = ToyWorld(jammed=["cooler_door"])
    conclusion = world.run(S1, "paper")
    assert (conclusion.outcome, conclusion.missing) == (Outcome.INCONCLUSIVE, ("chicken",))
    assert {"cooler_shelf", "cooler_shelf_2"} <= set(conclusion.uninspected)
    assert len(world.decisions()) == 5


def test_the_model_is_asked_again_twice_after_a_failed_task_subgoal():
    model, world = Scripted(), ToyWorld(unreachable=["chicken_leg"])
    conclusion = world.run(S1, "paper", model)
    assert conclusion.outcome is Outcome.FAILED
    assert "chicken_leg is out of reach" in conclusion.reason
    assert len(model.asked["plan_task"]) == 3


@pytest.mark.parametrize("gate", ["paper", "off"])
def test_an_empty_list_completes_nothing(gate):
    assert ToyWorld().run(S1, gate, Scripted(plan_task=[Proposal()])).outcome is Outcome.FAILED


@pytest.mark.parametrize("call", ["requirements", "propose", "assess", "plan_task"])
def test_a_model_error_fails_the_run_and_is_no_verdict(call):
    world = ToyWorld()
    conclusion = world.run(S1, "audited", Scripted(**{call: [ModelError("timed out")]}))
    assert conclusion.outcome is Outcome.FAILED
    assert "timed out" in conclusion.reason
    assert len(world.of(events.ModelFailed)) == 1
    assert not world.facts & SOUP


def test_a_broken_device_fails_the_run():
    class Blind(ToyWorld):
        def observe(self):
            raise DeviceError("no image")

    assert Blind().run(S1).reason == "A device failed: no image."


def test_nothing_is_asked_of_any_port_after_a_cancel():
    whole = ToyWorld()
    whole.run(S1)
    for moment in range(1, len(whole.events) - 8, 11):
        world = ToyWorld()
        assert world.run(S1, cancelled=lambda: len(world.events) >= moment).outcome is Outcome.CANCELLED  # noqa: B023
        assert not [event for event in world.events[moment:] if type(event).__name__.endswith("Asked")]


def test_every_request_on_the_stream_is_followed_by_its_reply():
    world = ToyWorld(slip=0.2)
    world.run(S1)
    names = [type(event).__name__ for event in world.events]
    assert (names[0], names[-1]) == ("Started", "Ended")
    asked = [index for index, name in enumerate(names) if name.endswith("Asked")]
    assert len({names[index] for index in asked}) == 6
    assert all(names[index + 1] == names[index].replace("Asked", "Answered") for index in asked)


def test_no_request_names_an_object_before_a_frame_has_shown_it():
    model = Scripted()
    ToyWorld({**USUAL, "mug": "press"}, jammed=["press_door"]).run(S3, "audited", model)
    assert len(model.asked["assess"]) > 1
    assert "mug" not in repr([model.asked["propose"], model.asked["assess"]])


def test_a_round_shows_one_captioned_picture_for_each_look():
    model = Scripted(propose=[Proposal(("inspected(cooler)", "inspected(press)"))])
    ToyWorld().run(S1, "paper", model)
    shown = [(picture.caption, set(picture.labels)) for picture in model.asked["assess"][0].pictures]
    # Every frame of the toy camera is the same plane, which cuts through the cooler.
    furniture = {"cooler", "cooler_door"}
    assert shown == [("inspected(cooler)", {"chicken_leg", *furniture}), ("inspected(press)", furniture)]


@pytest.mark.parametrize(
    ("ablation", "holds"),
    [
        ({"mosaic": False}, lambda situation: len(situation.pictures) == 1),
        ({"findings": False}, lambda situation: not situation.evidence.findings),
        ({"labels": False}, lambda situation: not any(p.labels or p.image.any() for p in situation.pictures)),
        ({"rounds": 2}, lambda situation: situation.round <= 2),
    ],
)
def test_an_ablation_changes_what_the_model_is_shown(ablation, holds):
    plain, ablated = Scripted(), Scripted()
    ToyWorld().run(S3, "paper", plain)
    ToyWorld().run(S3, "paper", ablated, **ablation)
    assert all(map(holds, ablated.asked["assess"]))
    assert not all(map(holds, plain.asked["assess"]))


def test_a_gate_that_always_wants_more_cannot_keep_a_run_going():
    class Insatiable:
        def check(self, request):
            return Decision(Verdict.MORE, "", request.situation.evidence, Verdict.MORE)

    assert ToyWorld().run(S1, Insatiable()).outcome is Outcome.INCONCLUSIVE


@pytest.mark.parametrize(("wrong_plans", "outcome"), [(2, Outcome.COMPLETED), (10**6, Outcome.FAILED)])
def test_the_rest_of_a_plan_is_dropped_when_a_frame_belies_it(wrong_plans, outcome):
    class Misled(ToyWorld):
        def plan(self, request):
            if request.subgoal.predicate != "heated" or self.planned().count("heated(pot)") > wrong_plans:
                return super().plan(request)
            elsewhere = Item("pot", "pot", shift(x=0.05) @ request.belief.world.items["pot"].pose)
            blunder = Step(literal("spoil", "pot"), Grip(0), Effect(marks=(literal("spoilt", "pot"),)))
            return Plan((Step(literal("look", "pot"), Capture((elsewhere,))), blunder))

    world = Misled()
    assert world.run(S1, "paper").outcome is outcome
    assert "spoilt(pot)" not in world.facts


@pytest.mark.parametrize(
    ("name", "moved", "plans"),
    [("mug", 0.0, 2), ("pot", 0.008, 2), ("onion", 0.02, 2), ("onion", 0.005, 1)],
    ids=["a new object", "the grasped one moved", "a neighbour moved", "a neighbour within the margin"],
)
def test_the_look_before_a_grasp_decides_whether_the_plan_goes_on(name, moved, plans):
    class Meddled(ToyWorld):
        def plan(self, request):
            plan = super().plan(request)
            if request.subgoal.predicate != "filled" or self.planned().count("filled(pot)") > 1:
                return plan
            world = self.truth.world
            item = world.items.get(name) or self._item(world, name, name, "bench")
            items = {**world.items, name: replace(item, pose=shift(y=moved) @ item.pose)}
            self.truth = replace(self.truth, world=replace(world, items=items))
            aim, capture = self._look("bench")
            watch = replace(capture, command=Capture((request.belief.world.items["pot"],)))
            return Plan((aim, watch, *plan.steps))

    world = Meddled({**USUAL, "onion": "bench"})
    assert world.run(S1, "paper").outcome is Outcome.COMPLETED
    asked = [event.request for event in world.of(events.PlanAsked) if event.request.subgoal.predicate == "filled"]
    assert len(asked) == plans
    assert name in asked[-1].belief.world.items
    assert world.facts >= SOUP


def test_a_planner_that_runs_out_of_budget_gets_three_tries_each_with_other_samples():
    class Slow(ToyWorld):
        def plan(self, request):
            if request.subgoal.predicate == "filled" and self.planned().count("filled(pot)") < 3:
                return Unsolved(Cause.OUT_OF_BUDGET, "no plan in time")
            return super().plan(request)

    world = Slow()
    world.run(S1, "paper")
    assert all(attempt.status is Status.DONE for attempt in world.attempts("task"))
    attempts = [event.request.attempt for event in world.of(events.PlanAsked)]
    assert len(set(attempts)) == len(attempts)


def test_a_baseline_that_only_repeats_its_looks_completes_nothing():
    model = Scripted(plan_task=[Proposal(("inspected(cooler)",))])
    assert ToyWorld().run(S1, "off", model).outcome is Outcome.FAILED
