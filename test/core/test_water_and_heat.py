"""A run that goes wrong turns the water and the heat off, or says that it has not."""

import pytest
from toy_models import Scripted
from toy_world import S2, ToyWorld

from eafg_core import events
from eafg_core.errors import Cancelled, DeviceError, ModelError, StorageError
from eafg_core.executive.outcome import Outcome
from eafg_core.ports import Execution
from eafg_core.reasoning.port import Proposal
from eafg_core.world.plans import Plan, Setback

BOTH_ON = Proposal(("turned_on(tap)", "turned_on(range_left_knob)", "in(chicken_leg, pot)"))


class Breaking(ToyWorld):
    """Its robot raises an error, or stalls, whenever it is to turn the tap off."""

    def __init__(self, error=None):
        super().__init__()
        self.error, self.broken, self.calls_since = error, False, 0

    def execute(self, plan, known=None):
        self.calls_since += self.broken
        for done, step in enumerate(plan.steps):
            if step.effect.joint == ("tap", 0.0):
                super().execute(Plan(plan.steps[:done]))
                if self.error is None:
                    return Execution(done, self.pose, Setback(step.action, "stalled"))
                self.broken = True
                raise self.error
        return super().execute(plan)


def running(world):
    return {fact for fact in world.facts if fact.startswith("turned_on")}


def test_a_task_that_fails_turns_off_the_burner_that_its_goal_asked_for():
    steps = ("filled(pot)", "heated(pot)", "in(chicken_leg, pot)")
    steps += ("sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)")
    world = ToyWorld(unreachable=["chicken_leg"])
    conclusion = world.run(S2, reasoner=Scripted(plan_task=[Proposal(steps)]))
    assert "heated(pot)" in [attempt.subgoal for attempt in world.attempts("task")]
    assert conclusion.outcome is Outcome.FAILED and not running(world) and "LEFT ON" not in conclusion.reason


@pytest.mark.parametrize("error", [ModelError("no reply"), StorageError("the disk is full")])
def test_a_model_or_a_disk_that_fails_leaves_the_burner_off(error):
    steps = ("filled(pot)", "heated(pot)", "in(chicken_leg, pot)")
    steps += ("sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)")
    world = ToyWorld(unreachable=["chicken_leg"])
    conclusion = world.run(S2, reasoner=Scripted(plan_task=[Proposal(steps), error]))
    assert conclusion.cause is error.cause and str(error) in conclusion.reason
    assert not running(world) and not world.open_doors
    assert "turned_off(range_left_knob)" in [attempt.subgoal for attempt in world.attempts("tidy")]


@pytest.mark.parametrize(
    ("error", "outcome"), [(DeviceError("the arm is gone"), Outcome.FAILED), (Cancelled(), Outcome.CANCELLED)]
)
def test_a_robot_that_is_stopped_stays_so_and_the_water_is_named(error, outcome):
    world = Breaking(error)
    conclusion = world.run(S2)
    assert conclusion.outcome is outcome and running(world) == {"turned_on(tap)"} and not world.calls_since
    assert conclusion.reason.endswith("LEFT ON: perhaps tap; turn it off by hand.")
    assert world.of(events.Ended)[0].conclusion == conclusion


def test_a_tap_that_will_not_close_is_named():
    world = Breaking()
    assert "LEFT ON: tap" in world.run(S2).reason and "turned_on(tap)" in running(world)


def test_a_bug_does_not_hide_the_warning():
    with pytest.raises(ZeroDivisionError) as raised:
        Breaking(ZeroDivisionError()).run(S2)
    assert "LEFT ON" in raised.value.__notes__[0]


def test_the_papers_loop_turns_nothing_off_and_names_both():
    world = ToyWorld(unreachable=["chicken_leg"])
    conclusion = world.run(S2, "paper", Scripted(plan_task=[BOTH_ON]))
    assert len(running(world)) == 2 and "LEFT ON: range_left_knob, tap; turn them off" in conclusion.reason


def test_a_soup_that_is_cooking_draws_no_warning():
    world = ToyWorld()
    assert "LEFT ON" not in world.run(S2).reason and running(world) == {"turned_on(range_left_knob)"}
