"""The planner's plans, run on the simulator and judged by it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled
from eafg_core.execution.executor import StepExecutor
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import PlanRequest
from eafg_core.world.belief import Belief, Sighting
from eafg_core.world.literals import Literal, literal
from eafg_core.world.plans import Capture, Follow, Plan, Setback
from eafg_core.world.robot import load_robot
from eafg_core.world.state import region_of
from eafg_core.world.transforms import apply, invert, shift
from eafg_sim import Simulation, load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.solver import FastDownward
from eafg_tamp.solvers import builtin

ROBOT = load_robot("pr2")


@pytest.fixture(scope="module")
def planner():
    return TampPlanner(ROBOT)


@pytest.fixture
def kitchen(tmp_path):
    def load(overlay=""):
        (tmp_path / "scene.yaml").write_text(f"extends: kitchen\n{overlay}")
        return load_scene(tmp_path / "scene.yaml", 1)

    return load


def request_for(scene, subgoal, unseen=(), **changes):
    """The request of a robot that has already seen all but the `unseen` regions."""
    grids = Coverage.empty(scene.map).grids
    coverage = Coverage({name: g if name in unseen else replace(g, free=~g.taken) for name, g in grids.items()})
    belief = Belief(scene.world, ROBOT.at_rest(scene.start))
    return replace(PlanRequest(scene.map, belief, coverage, Literal.parse(subgoal), seed=1), **changes)


def judged(scene, plan, on_sample=None):
    with Simulation(scene, ROBOT, 1, on_sample=on_sample) as simulation:
        motions = tuple(step for step in plan.steps if not isinstance(step.command, Capture))
        assert StepExecutor(simulation.robot, ROBOT).execute(Plan(motions)).setback is None
        truth = simulation.truth()
    assert truth.collisions == 0, truth.contacts
    return set(map(str, truth.facts))


def actions(plan):
    return list(dict.fromkeys(str(step.action) for step in plan.steps if step.action.predicate != "move"))


@pytest.mark.parametrize(
    "subgoal",
    [
        "opened(fridge_door)",
        "turned_on(right_knob)",
        "holding(pepper_shaker)",
        "in(chicken_leg, pot)",
        "sprinkled(salt_shaker, pot)",
        "on(pot_lid, left_counter)",
        "filled(pot)",
        "heated(pot)",
    ],
)
def test_one_plan_achieves_a_subgoal_from_the_closed_kitchen(planner, kitchen, subgoal):
    scene = kitchen()
    plan = planner.plan(request_for(scene, subgoal))
    assert plan.complete and {subgoal, "turned_off(faucet_handle)"} <= judged(scene, plan)


def test_a_door_that_reaches_down_to_the_floor_is_opened(planner, kitchen):
    scene = kitchen("fixtures: {fridge: {shelves: null}}")
    plan = planner.plan(request_for(scene, "opened(fridge_door)"))
    assert "opened(fridge_door)" in judged(scene, plan)


def test_fast_downward_serves_as_the_search(kitchen):
    scene = kitchen()
    plan = TampPlanner(ROBOT, solver=partial(builtin, search=FastDownward())).plan(
        request_for(scene, "in(chicken_leg, pot)")
    )
    assert "in(chicken_leg, pot)" in judged(scene, plan)


def test_trajectories_keep_to_the_soft_limits_and_the_speeds(planner, kitchen):
    plan = planner.plan(request_for(kitchen(), "in(chicken_leg, pot)"))
    trajectories = [step.command.trajectory for step in plan.steps if isinstance(step.command, Follow)]
    assert any(trajectory.base is not None for trajectory in trajectories)
    for trajectory in trajectories:
        for name, positions in zip(trajectory.joints, trajectory.positions.T, strict=True):
            joint = ROBOT.joints[name]
            assert joint.lower - 1e-9 <= positions.min() and positions.max() <= joint.upper + 1e-9
            assert (np.abs(np.diff(positions)) <= joint.velocity * np.diff(trajectory.times) + 1e-9).all()


def test_the_robot_looks_at_an_object_before_it_grasps_it(planner, kitchen):
    steps = planner.plan(request_for(kitchen(), "holding(pot_lid)")).steps
    look = next(i for i, step in enumerate(steps) if isinstance(step.command, Capture))
    assert [item.name for item in steps[look].command.assumed] == ["pot_lid"]
    assert look < next(i for i, step in enumerate(steps) if step.effect.takes)


def test_an_object_in_the_way_is_moved(planner, kitchen):
    scene = kitchen("objects: {milk: {kind: milk_carton, in: cabinet}, salt_shaker: {behind: milk}}")
    plan = planner.plan(request_for(scene, "holding(salt_shaker)"))
    assert actions(plan).index("pick(milk)") < actions(plan).index("pick(salt_shaker)")
    assert "holding(salt_shaker)" in judged(scene, plan)


def test_what_is_too_wide_to_grasp_is_slid_aside(planner, kitchen):
    scene = kitchen("kinds: {tin: {box: [0.09, 0.17, 0.24]}}\nobjects: {tin: {in: fridge}, salt_shaker: {behind: tin}}")
    plan = planner.plan(request_for(scene, "holding(salt_shaker)"))
    assert "slide(tin)" in actions(plan) and "holding(salt_shaker)" in judged(scene, plan)


def test_a_shaker_is_taken_out_of_the_pot_before_anything_goes_in(planner, kitchen):
    scene = kitchen("objects: {salt_shaker: {in: pot}}")
    facts = judged(scene, planner.plan(request_for(scene, "in(chicken_leg, pot)")))
    assert "in(chicken_leg, pot)" in facts and "in(salt_shaker, pot)" not in facts


def test_the_robot_looks_into_an_unseen_place_instead_of_reaching_in(planner, kitchen):
    scene, hands = kitchen(), []
    plan = planner.plan(request_for(scene, "holding(pot_lid)", unseen=["right_counter"]))
    assert not plan.complete and actions(plan) == ["look(right_counter)"]
    judged(scene, plan, lambda state: hands.append(ROBOT.tool_pose(state)[:3, 3]))
    counter = scene.map.regions["right_counter"]
    assert (apply(invert(counter.pose), np.array(hands))[:, 1] < -counter.size[1] / 2).all()


def test_the_same_request_gives_the_same_plan(planner, kitchen):
    request = request_for(kitchen(), "holding(pot_lid)")
    first, second = (
        np.concatenate([s.command.trajectory.positions.ravel() for s in plan.steps if isinstance(s.command, Follow)])
        for plan in (planner.plan(request), TampPlanner(ROBOT).plan(request))
    )
    assert np.array_equal(first, second)


def test_a_jammed_knob_is_done_without(planner, kitchen):
    scene, stalls = kitchen(), (Setback(literal("turn", "left_knob"), "stalled"),) * 2
    plan = planner.plan(request_for(scene, "heated(pot)", setbacks=stalls))
    assert {"on(pot, right_burner)", "heated(pot)"} <= judged(scene, plan)


HIGH_SHELF = "fixtures: {cabinet: {shelves: [1.1, 1.75], size: [0.76, 0.33, 0.9]}}\n" + (
    "objects: {salt_shaker: {in: cabinet_shelf, at: [0, 0.15]}}"
)
BARRED = "kinds: {crate: {box: [0.1, 0.72, 0.3]}}\n" + (
    "objects: {crate: {in: fridge_shelf_2, at: [0, 0.07], yaw: 90}, salt_shaker: {in: fridge_shelf_2, at: [0, 0.2]}}"
)


@pytest.mark.parametrize(
    ("overlay", "subgoal", "cause", "words"),
    [
        ("", "holding(carrot)", Cause.PRECONDITION, "carrot has not been seen"),
        ("", "sprinkled(chicken_leg, pot)", Cause.PRECONDITION, "not a shaker"),
        ("", "opened(left_knob)", Cause.PRECONDITION, "not a door"),
        ("", "stirred(pot)", Cause.PRECONDITION, "no action achieves stirred(pot)"),
        (HIGH_SHELF, "holding(salt_shaker)", Cause.TOO_HIGH, "salt_shaker is too high for the arm"),
        (BARRED, "holding(salt_shaker)", Cause.BLOCKED, "blocked by crate, which is too wide for the hand"),
    ],
)
def test_a_subgoal_without_a_plan_says_why(planner, kitchen, overlay, subgoal, cause, words):
    scene = kitchen(overlay)
    # A shut door is first opened as far as it goes, which is a plan.
    doors = region_of(scene.map, scene.world, "salt_shaker").doors
    joints = {**scene.world.joints, **{door: scene.map.joints[door].travel for door in doors}}
    unsolved = planner.plan(request_for(replace(scene, world=replace(scene.world, joints=joints)), subgoal))
    assert (unsolved.cause, words in unsolved.message) == (cause, True), unsolved


def test_a_search_that_runs_out_says_so(kitchen):
    planner = TampPlanner(ROBOT, solver=partial(builtin, max_evaluations=2))
    assert planner.plan(request_for(kitchen(), "filled(pot)")).cause is Cause.OUT_OF_BUDGET


def test_actions_that_cannot_be_undone_do_not_gather_evidence(planner, kitchen):
    unsolved = planner.plan(request_for(kitchen(), "turned_on(left_knob)", evidence=True))
    assert unsolved.cause is Cause.PRECONDITION and "evidence" in unsolved.message


def test_planning_can_be_cancelled(kitchen):
    with pytest.raises(Cancelled):
        TampPlanner(ROBOT, cancelled=lambda: True).plan(request_for(kitchen(), "filled(pot)"))


def test_a_pot_that_is_moved_gets_its_lid_back(planner, kitchen):
    scene = kitchen()
    facts = judged(scene, planner.plan(request_for(scene, "on(pot, left_counter)")))
    assert {"on(pot, left_counter)", "on(pot_lid, pot)"} <= facts


def test_an_object_that_was_only_glimpsed_is_looked_at_before_the_planner_gives_up(planner, kitchen):
    request = request_for(kitchen(), "holding(pot_lid)")
    world, lid = request.belief.world, request.belief.world.items["pot_lid"]
    misplaced = replace(lid, pose=shift(0.0, 0.39, -0.16) @ lid.pose)
    world = replace(world, items={**world.items, "pot_lid": misplaced})
    belief = replace(request.belief, world=world, sightings={"pot_lid": Sighting(0, 0, 0.01)})
    plan = planner.plan(replace(request, belief=belief))
    assert not plan.complete and actions(plan) == ["look(pot_lid)"]
