"""Planning for things that the robot knows only by a measured shape, judged by the simulator on the true one."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from eafg_core.causes import Cause
from eafg_core.execution.executor import StepExecutor
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.point_cloud import project
from eafg_core.ports import LOOKING, PlanRequest
from eafg_core.world.belief import Belief
from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal
from eafg_core.world.plans import Capture, Plan, Setback
from eafg_core.world.robot import load_robot
from eafg_core.world.solids import box, hull
from eafg_core.world.state import Item, WorldState, centre
from eafg_core.world.transforms import invert, shift, tilt_of, wrap
from eafg_core.world.views import Box, View
from eafg_sim import Simulation, load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.grasping.sampler import grasps_of, odd_grasps_of
from eafg_tamp.manipulation.bearings import bearing_of
from eafg_tamp.manipulation.fragments import fragments_of

ROBOT = load_robot("pr2")
PLANNER = TampPlanner(ROBOT)
SCENE = """
extends: kitchen
kinds: {{thing: {shape}}}
objects: {{thing: {{kind: thing, on: right_counter}}}}
"""


def scene_with(tmp_path, shape="{box: [0.09, 0.045, 0.14]}"):
    (tmp_path / "scene.yaml").write_text(SCENE.format(shape=shape))
    return load_scene(tmp_path / "scene.yaml", 1)


def measured(kind, error=0.002):
    rng = np.random.default_rng(0)
    noisy = (solid.vertices + rng.uniform(-error, error, solid.vertices.shape) * (1, 1, 0) for solid in kind.body)
    return Kind("", tuple(hull(points, grip=True) for points in noisy))


def request_for(scene, subgoal, shape=None, views=(), **changes):
    """Of a robot that knows no kind, and has seen all. Each object is an instance under its true name."""
    items = {n: Item(n, "", item.pose, measured(item.shape_in(scene.map))) for n, item in scene.world.items.items()}
    items["thing"] = replace(items["thing"], shape=shape or items["thing"].shape, views=views)
    world_map = replace(scene.map, kinds={})
    coverage = Coverage({name: replace(g, free=~g.taken) for name, g in Coverage.empty(world_map).grids.items()})
    belief = Belief(replace(scene.world, items=items), ROBOT.at_rest(scene.start))
    return PlanRequest(world_map, belief, coverage, Literal.parse(subgoal), seed=1, **changes)


def carried_out(scene, plan):
    """The truth at the end, and each frame with the true state in which it was taken."""
    assert isinstance(plan, Plan), plan
    frames = []
    with Simulation(scene, ROBOT, 1) as simulation:
        executor = StepExecutor(simulation.robot, ROBOT)
        for step in plan.steps:
            if isinstance(step.command, Capture):
                frames.append((executor.observe(), simulation.truth().world))
            else:
                assert executor.execute(Plan((step,))).setback is None
        truth = simulation.truth()
    assert truth.collisions == 0, truth.contacts
    return truth, frames


def sighting(scene, frame, world):
    """The bearing and the range from which a frame shows the thing."""
    thing, eye = world.items["thing"], ROBOT.camera_pose(frame.robot)[:3, 3]
    column, row, depth = project(frame, centre(scene.map, thing)[None])[0]
    assert 0 < depth - frame.depth[round(row), round(column)] < 0.1
    return bearing_of(thing.pose, eye), depth


def is_back(scene, truth):
    return np.allclose(truth.world.items["thing"].pose, scene.world.items["thing"].pose, atol=0.02)


def test_an_instance_is_put_down_as_it_stood_and_looked_at(tmp_path):
    scene = scene_with(tmp_path)
    truth, frames = carried_out(scene, PLANNER.plan(request_for(scene, "on(thing, left_counter)")))
    assert Literal.parse("on(thing, left_counter)") in truth.facts
    assert tilt_of(truth.world.items["thing"].pose) < 0.01
    assert frames[-1][1].held is None and sighting(scene, *frames[-1])[1] < 1.3


def test_a_closer_look_is_from_a_side_that_the_views_lack(tmp_path):
    scene, views = scene_with(tmp_path), ()
    for _ in range(2):
        _, frames = carried_out(scene, PLANNER.plan(request_for(scene, "seen_closer(thing)", views=views)))
        bearing, distance = sighting(scene, *frames[-1])
        assert distance < 1.3 and all(abs(wrap(bearing - view.bearing)) > math.radians(25) for view in views)
        views += (View(0, Box("thing", 0, 0, 9, 9), 81, 0.0, distance / ROBOT.spec.camera.focal, bearing),)


def test_after_looks_in_vain_it_is_turned_before_the_camera_and_put_back(tmp_path):
    scene = scene_with(tmp_path)
    plan = PLANNER.plan(request_for(scene, "seen_closer(thing)", in_vain=(LOOKING, LOOKING), evidence=True))
    truth, frames = carried_out(scene, plan)
    shown = [sighting(scene, frame, world) for frame, world in frames if world.held]
    bearings, distances = np.transpose(sorted(shown))
    assert plan.complete and is_back(scene, truth) and np.median(distances) < 0.65
    assert np.diff(bearings, append=bearings[0] + math.tau).max() < math.radians(140)
    assert all(np.abs(bearings - broad).min() < math.radians(20) for broad in (-math.pi / 2, math.pi / 2))


def test_a_cover_is_lifted_for_a_look_at_where_it_stood(tmp_path):
    scene = scene_with(tmp_path)
    truth, frames = carried_out(scene, PLANNER.plan(request_for(scene, "seen_under(thing)", evidence=True)))
    frame = next(frame for frame, world in frames if world.held)
    column, row, depth = project(frame, scene.world.items["thing"].pose[None, :3, 3])[0]
    assert frame.depth[round(row), round(column)] == pytest.approx(depth, abs=0.02) and is_back(scene, truth)


def test_what_is_too_wide_and_seen_from_all_sides_has_nothing_more_to_show(tmp_path):
    scene = scene_with(tmp_path, "{box: [0.12, 0.12, 0.14]}")
    views = tuple(View(0, Box("thing", 0, 0, 9, 9), 81, 0.0, 0.001, n * math.tau / 8) for n in range(8))
    assert PLANNER.plan(request_for(scene, "seen_closer(thing)", views=views)).code is Cause.NOTHING_TO_REVEAL
    assert PLANNER.plan(request_for(scene, "holding(thing)", views=views)).cause is Cause.TOO_WIDE


def guessed_to(depth):
    """The front 2 cm of the box as seen, and a guess of how far back it goes."""
    seen = box((-0.045, -0.0225, 0.0), (0.045, -0.0025, 0.14), grip=True)
    return Kind("", (seen, replace(box((-0.044, -0.02, 0.0), (0.044, depth, 0.139), grip=True), guessed=True)))


def test_the_fingers_may_close_further_than_a_guessed_back(tmp_path):
    scene = scene_with(tmp_path, "{box: [0.09, 0.03, 0.14]}")
    truth, _ = carried_out(scene, PLANNER.plan(request_for(scene, "holding(thing)", guessed_to(0.035))))
    assert truth.world.is_held("thing")


def test_a_guess_that_is_too_wide_is_looked_behind_before_it_is_given_up(tmp_path):
    scene = scene_with(tmp_path)
    request = request_for(scene, "holding(thing)", guessed_to(0.07))
    plan = PLANNER.plan(request)
    assert not plan.complete and {step.action.predicate for step in plan.steps} == {"move", "look"}
    assert PLANNER.plan(replace(request, in_vain=plan.in_vain * 3)).cause is not Cause.OUT_OF_BUDGET


def test_a_measured_wedge_is_passed_over_for_the_handle_beside_it():
    wedge = hull(np.array([(x, y * w, z) for x, w in ((-0.1, 0.036), (0, 0.008)) for y in (-1, 1) for z in (0, 0.03)]))
    kind = Kind("", (replace(wedge, grip=True), box((0.0, -0.008, 0.0), (0.12, 0.008, 0.03), grip=True)))
    spots = [invert(grasp.matrix)[0, 3] for grasp in grasps_of(RobotModel(ROBOT), kind)]
    assert spots and min(spots) > -0.03


@pytest.mark.parametrize(
    ("where", "height", "joined"),
    [((0.16, 0.0), 0.03, True), ((0.0, 0.1), 0.03, False), ((0.3, 0.0), 0.03, False), ((0.16, 0.0), 0.1, False)],
)
def test_only_a_low_thing_in_line_with_a_handle_may_be_the_rest_of_it(where, height, joined):
    handle = Item("a", "", np.eye(4), Kind("", (box((-0.06, -0.012, 0.0), (0.06, 0.012, 0.02)),)))
    blade = Item("b", "", shift(*where), Kind("", (box((-0.05, -0.04, 0.0), (0.05, 0.04, height)),)))
    world = WorldState({"a": handle, "b": blade})
    assert (fragments_of(world, "a"), fragments_of(world, "b")) == ((["b"], ["a"]) if joined else ([], []))


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_handle_is_taken_squarely_and_not_by_its_blade(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform((-0.1, -0.009, 0.002), (0.0, 0.009, 0.015), (400, 3)) + rng.normal(0, 0.0007, (400, 3))
    blade = replace(box((0.0, -0.01, 0.0), (0.11, 0.01, 0.005)), guessed=True)
    kind, model = Kind("", (hull(points, grip=True), blade), mass=0.05), RobotModel(ROBOT)
    tools = np.array([invert(grasp.matrix) for grasp in (*grasps_of(model, kind), *odd_grasps_of(model, kind))])
    assert len(tools) > 10 and np.abs(tools[:, 1, 1]).min() > math.cos(math.radians(4))
    assert tools[:, 0, 3].max() < 0.015


def test_a_grasp_that_slipped_is_not_repeated_and_four_slips_are_the_end(tmp_path):
    request, tools = request_for(scene_with(tmp_path), "holding(thing)"), []
    for _ in range(4):
        step = next(step for step in PLANNER.plan(request).steps if step.effect.takes)
        tools.append(invert(step.effect.takes.grasp))
        setbacks = (*request.setbacks, Setback(step.action, Cause.SLIPPED, hold=step.effect.takes))
        request = replace(request, setbacks=setbacks, in_vain=(Literal.parse("look(thing)"),) * 4)
    for a, b in combinations(tools, 2):
        assert math.dist(a[:3, 3], b[:3, 3]) > 0.018 or abs(a[:3, 1] @ b[:3, 1]) < 0.95
    refusal = PLANNER.plan(request)
    assert refusal.cause is Cause.NO_GRASP and "slipping" in refusal.message


def test_what_was_slid_to_and_fro_for_a_subgoal_is_not_slid_again(tmp_path):
    (tmp_path / "scene.yaml").write_text(
        "extends: kitchen\nkinds: {thing: {box: [0.09, 0.17, 0.24]}}\n"
        "objects: {thing: {in: fridge}, salt_shaker: {behind: thing}}"
    )
    request = request_for(load_scene(tmp_path / "scene.yaml", 1), "holding(salt_shaker)")
    for attempt in range(3):
        plan = PLANNER.plan(replace(request, attempt=attempt))
        slides = isinstance(plan, Plan) and any(str(step.action) == "slide(thing)" for step in plan.steps)
        assert slides == (attempt < 2)
        request = replace(request, in_vain=(*request.in_vain, *plan.in_vain)) if slides else request
