"""Whatever the outcome, what the robot has changed unasked is in `side_effects` and in the reason."""

import pytest
from toy_models import Dice, Scripted
from toy_world import S1, S2, S3, USUAL, ToyWorld

from eafg_core import events
from eafg_core.errors import Cancelled, DeviceError, ModelError
from eafg_core.executive.outcome import Outcome, SideEffects
from eafg_core.reasoning.port import Proposal
from eafg_core.world.literals import Literal
from eafg_core.world.plans import Plan


class Stopping(ToyWorld):
    """Its robot raises an error once it has made so many steps."""

    def __init__(self, error, steps, *, counts):
        super().__init__()
        self.error, self.left, self.counts = error, steps, counts

    def execute(self, plan, known=None):
        if len(plan.steps) <= self.left:
            self.left -= len(plan.steps)
            return super().execute(plan)
        super().execute(Plan(plan.steps[: self.left]))
        if self.counts:
            self.error.steps_done = self.left
        raise self.error


def made_true(world, objects=USUAL):
    return {fact for fact in world.facts - ToyWorld(objects).facts if not fact.startswith(("closed", "turned_off"))}


def assert_named(conclusion):
    for effect in conclusion.side_effects:
        assert Literal.parse(effect).args[0] in conclusion.reason


def test_a_run_that_tidies_up_has_none():
    conclusion = ToyWorld().run(S3)
    assert (conclusion.outcome, conclusion.side_effects) == (Outcome.HALTED, ())


@pytest.mark.parametrize(("gate", "options"), [("audited", {"tidying": False}), ("paper", {}), ("off", {})])
@pytest.mark.parametrize("goal", [S1, S3])
def test_without_tidying_every_open_door_is_named(goal, gate, options):
    world = ToyWorld()
    conclusion = world.run(goal, gate, **options)
    assert world.open_doors and set(conclusion.side_effects) == world.open_doors
    assert_named(conclusion)


def test_an_inconclusive_run_names_them_too():
    world = ToyWorld(jammed=["press_door"])
    conclusion = world.run(S3, tidying=False)
    assert conclusion.outcome is Outcome.INCONCLUSIVE and set(conclusion.side_effects) == world.open_doors != set()


def test_a_door_that_will_not_shut_is_named():
    class Sticking(ToyWorld):
        def execute(self, plan, known=None):
            self.jammed = {"cooler_door"} if "opened(cooler_door)" in self.facts else set()
            return super().execute(plan)

    conclusion = Sticking().run(S2)
    assert (conclusion.outcome, conclusion.side_effects) == (Outcome.COMPLETED, ("opened(cooler_door)",))
    assert_named(conclusion)


@pytest.mark.parametrize(("kind", "counts"), [(Cancelled, True), (DeviceError, False)])
def test_a_run_that_is_stopped_at_any_step_leaves_nothing_unsaid(kind, counts):
    for steps in range(1, 100, 2):
        world = Stopping(kind("stop"), steps, counts=counts)
        conclusion = world.run(S2)
        if conclusion.outcome is Outcome.COMPLETED:
            break
        hidden = made_true(world) - {*conclusion.side_effects, *conclusion.achieved}
        assert hidden <= ({"on(pot, range_left_burner)"} if "heated(pot)" in conclusion.achieved else set()), steps
        assert_named(conclusion)
    assert 15 < steps < 99


def test_a_bug_carries_them_as_its_note():
    world = Stopping(ZeroDivisionError(), 3, counts=False)
    with pytest.raises(ZeroDivisionError) as raised:
        world.run(S2)
    assert set(SideEffects.noted_on(raised.value).literals) >= world.open_doors != set()


@pytest.mark.parametrize("tidying", [True, False])
def test_after_a_model_has_failed_the_doors_are_shut_or_named(tidying):
    world = ToyWorld()
    conclusion = world.run(S2, reasoner=Scripted(plan_task=[ModelError("no reply")]), tidying=tidying)
    assert set(conclusion.side_effects) == world.open_doors and bool(world.open_doors) != tidying


def test_what_the_goal_asks_for_is_no_side_effect():
    conclusion = ToyWorld().run("open the cooler", "off", Scripted(plan_task=[Proposal(("opened(cooler_door)",))]))
    assert (conclusion.achieved, conclusion.side_effects) == (("opened(cooler_door)",), ())


def test_a_door_that_a_model_opens_and_then_gives_up_at_is_one():
    model = Scripted(plan_task=[Proposal(("opened(cooler_door)",)), Proposal(give_up=True)])
    conclusion = ToyWorld().run(S2, "off", model)
    assert (conclusion.outcome, conclusion.side_effects) == (Outcome.HALTED, ("opened(cooler_door)",))


def test_so_is_what_a_model_sets_aside_on_the_way():
    world = ToyWorld({"mug": "bench", "tomato": "bench"})
    steps = ("inspected(bench)", "on(mug, side_counter)", "in(tomato, trough)")
    conclusion = world.run("put the tomato in the trough", "off", Scripted(plan_task=[Proposal(steps)]))
    assert (conclusion.outcome, conclusion.side_effects) == (Outcome.COMPLETED, ("on(mug, side_counter)",))


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_whatever_a_model_does_no_door_or_tap_goes_unsaid(gate):
    for seed in range(6):
        world = ToyWorld(slip=0.05, seed=seed)
        conclusion = world.run(S1, gate, Dice(seed))
        if conclusion.outcome is not Outcome.COMPLETED:
            left = {fact for fact in world.facts if fact.startswith(("opened", "turned_on"))}
            assert left <= set(conclusion.side_effects), seed
        assert world.of(events.Ended)[0].conclusion == conclusion
        assert_named(conclusion)
