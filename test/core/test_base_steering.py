"""A base that takes velocities, against a model of one that is slow to respond and does not do quite as told."""

import math

import numpy as np
import pytest

from eafg_core.errors import InputError
from eafg_core.execution import free_space, se2
from eafg_core.execution.fiducial_search import head_aims
from eafg_core.execution.free_space import FreeSpace
from eafg_core.execution.limits import check_limits
from eafg_core.execution.localization import SceneLocalizer
from eafg_core.execution.path_tracking import PathTracker, at, progress, timed
from eafg_core.executive.state_estimator import believed_after
from eafg_core.perception.markers.layout import Bearer, cards_of
from eafg_core.ports import Execution
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Follow, Setback, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_core.world.robot_spec import BaseSpec
from eafg_core.world.state import RobotState, WorldState
from eafg_core.world.transforms import apply, invert
from eafg_sim import load_scene

HOLONOMIC, DIFFERENTIAL = (BaseSpec(type=kind, speed=0.5, turn_rate=0.8) for kind in ("holonomic", "differential"))
PERIOD = 0.05


def steered(base, speed, path, start, gain=0.95, lag=0.1):
    """The poses, the velocities and the errors along the way, until the tracker is content."""
    rows, times = timed(path, base, 0.5 / speed)
    tracker, pose, moving, log = PathTracker(base, speed, rows, times / speed), np.array(start), np.zeros(3), []
    for seconds in np.arange(0.0, tracker.duration + 3.0, PERIOD):
        command = tracker.velocity(pose, seconds, PERIOD)
        log.append((pose, command, at(times / speed, rows, seconds) - pose))
        assert not tracker.has_strayed(pose, seconds)
        for _ in range(5):
            moving += (gain * command - moving) * PERIOD / 5 / lag
            cos, sin = math.cos(pose[2]), math.sin(pose[2])
            pose = pose + PERIOD / 5 * np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ moving
    assert tracker.has_arrived(pose)
    return map(np.array, zip(*log, strict=True))


def test_planar_poses_agree_with_matrices():
    for a, b in np.random.default_rng(0).uniform(-4, 4, (20, 2, 3)):
        assert np.allclose(se2.lifted(se2.compose(a, b)), se2.lifted(a) @ se2.lifted(b))
        assert np.allclose(se2.lifted(se2.inverse(a)), np.linalg.inv(se2.lifted(a)))
        assert np.allclose(se2.compose(a, se2.inverse(a)), 0)


@pytest.mark.parametrize("base", [HOLONOMIC, DIFFERENTIAL])
def test_a_sluggish_base_keeps_to_its_path_and_to_its_share_of_the_limits(base):
    for start, *points, end in np.random.default_rng(1).uniform(-1.5, 1.5, (3, 3, 3)):
        path = se2.through(start, np.array([*points, end])[:, :2], end[2], sideways=base is HOLONOMIC)
        poses, commands, errors = steered(base, 0.25, path, start + np.array([0.004, -0.004, 0.01]))
        assert np.allclose(poses[-1], se2.near(end, poses[-1]), atol=0.002)
        assert np.hypot(*errors[:, :2].T).max() < 0.01
        assert np.hypot(*commands[:, :2].T).max() <= 0.125 + 1e-9 and np.abs(commands[:, 2]).max() <= 0.2 + 1e-9
        assert base is HOLONOMIC or not commands[:, 1].any()


def test_a_base_that_is_held_back_has_strayed():
    tracker = PathTracker(HOLONOMIC, 1.0, *timed(np.array([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]), HOLONOMIC, 0.5))
    assert tracker.has_strayed((0.0, 0.0, 0.0), 1.0) and tracker.has_strayed((math.nan, 0.0, 0.0), 0.0)


def test_the_joints_tell_the_progress_and_the_clock_does_where_they_stand_still():
    times, positions = np.array([0.0, 2.0, 4.0]), np.array([[0.0], [1.0], [1.0]])
    assert progress(times, positions, np.array([0.25]), 1.2) == pytest.approx(0.5, abs=0.01)
    assert progress(times, positions, np.array([0.501]), 1.0) == pytest.approx(1.0)
    assert progress(times, positions, np.array([1.0]), 3.1) == pytest.approx(3.1)


def test_a_marker_overrules_the_localisation_until_the_robot_is_found_elsewhere():
    scene, truth, odometry = np.array([5.0, -2.0, 2.0]), np.array([1.0, -1.5, 1.6]), np.array([0.3, 0.2, -0.4])

    def localised(pose):
        return se2.compose(se2.compose(scene, pose), se2.inverse(odometry))

    localizer, wrong = SceneLocalizer(scene), truth + np.array([0.06, -0.03, 0.03])
    localizer.update(localised(wrong), odometry)
    assert np.allclose(se2.compose(localizer.origin, odometry), wrong)
    assert not localizer.refine((2.0, 0.0, 0.0), odometry) and not localizer.is_measured
    assert localizer.refine(se2.compose(wrong, se2.inverse(truth)), odometry)
    localizer.update(localised(wrong), odometry, driven=1.0)
    assert np.allclose(se2.compose(localizer.origin, odometry), truth)
    localizer.update(localised(truth + 1), odometry)
    assert np.allclose(se2.compose(localizer.origin, odometry), truth + 1) and not localizer.is_measured


@pytest.mark.parametrize(("scene", "seed"), [("kitchen", 0), ("pantry", 0), ("random", 3)])
def test_a_route_over_open_floor_keeps_clear_of_the_furniture_and_of_open_doors(scene, seed):
    world_map = load_scene(scene, seed).map
    floor, (low, high) = FreeSpace(world_map, 0.5, 0.2), np.reshape(world_map.bounds, (2, 2))
    solids = [solid for fixture in world_map.fixtures.values() for solid in fixture.solids]
    solids += [
        s.at(j.pose(share * j.travel)) for j in world_map.joints.values() for s in j.solids for share in (0.5, 1)
    ]
    corners = np.vstack([solid.vertices for solid in solids])[:, :2]
    for start, goal in np.random.default_rng(seed).uniform(low, high, (5, 2, 2)):
        route = floor.route(start, goal)
        points = np.linspace(route[:-1], route[1:], 30).reshape(-1, 1, 2)
        assert np.linalg.norm(points - corners, axis=2).min() > 0.69


def test_a_bent_route_is_searched_with_the_32_bit_indices_that_scipy_1_11_needs(monkeypatch):
    search, indices = free_space.dijkstra, set()

    def noting(graph, **options):
        indices.update((graph.indices.dtype.name, graph.indptr.dtype.name))
        return search(graph, **options)

    monkeypatch.setattr(free_space, "dijkstra", noting)
    world_map = load_scene("kitchen", 0).map
    floor, (low, high) = FreeSpace(world_map, 0.5, 0.2), np.reshape(world_map.bounds, (2, 2))
    assert len(floor.route((low[0], high[1]), high)) > 2 and indices == {"int32"}


def test_only_a_long_crossing_is_split_off_a_path():
    floor = FreeSpace(load_scene("kitchen", 0).map, 0.75, 0.25)
    path = np.array([[2.0, -0.6, 1.5], [2.0, -1.5, 1.5], [4.0, -1.5, 1.5], [4.0, -0.6, 1.5]])
    out, back = floor.split(path)
    assert np.allclose([out[0], back[-1]], path[[0, -1]]) and (out[-1, 0], back[0, 0]) == (2.0, 4.0)
    assert floor.split(path[[0, -1]]) is None


@pytest.mark.parametrize("name", ["pr2", "tiago_pro"])
def test_a_glance_puts_a_reference_marker_in_the_middle_of_the_picture(name):
    robot, world_map = load_robot(name), load_scene("kitchen", 0).map
    rest = robot.at_rest((3.0, -1.4, 1.2))
    aim = head_aims(world_map, robot, rest)[0]
    state = RobotState(rest.base, {**rest.joints, **dict(zip(robot.spec.head, aim, strict=True))}, rest.width)
    cards = [card.pose[:3, 3] for each in world_map.fixtures for card in cards_of(world_map, Bearer("fixture", each))]
    seen = apply(invert(robot.camera_pose(state)), np.array(cards))
    assert (np.hypot(*seen[:, :2].T) / seen[:, 2]).min() < 0.05


@pytest.mark.parametrize(
    ("interfaces", "words"),
    [
        ("{velocity: {type: Twisted}}", "interfaces.velocity.type"),
        ("{velocity: {topic: cmd vel}}", "is no ROS name"),
        ("{controllers: {a: [], b: []}}", "only one controller"),
        ("{controllers: {a: [head_pan], b: []}}", "Did you mean 'head_pan_joint'"),
        ("{controllers: {a: [head_pan_joint]}}", "or the base must take velocities"),
        ("{controllers: {a: [head_pan_joint], b: [head_pan_joint], c: []}}", "exactly one controller"),
    ],
)
def test_a_wrong_interface_is_named_with_its_line(tmp_path, interfaces, words):
    (path := tmp_path / "robot.yaml").write_text(f"extends: pr2\ninterfaces: {interfaces}\n")
    with pytest.raises(InputError, match="line 2") as error:
        load_robot(path)
    assert words in str(error.value)


def pan(to, seconds, base=None):
    return Follow(Trajectory(("head_pan_joint",), np.array([[0.0], [to]]), np.array([0.0, seconds]), base))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (pan(0.5, 0.0), "head_pan_joint faster"),
        (pan(4.0, 9.0), "beyond its limits"),
        (pan(0.1, 1.0, np.array([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]])), "the base faster"),
    ],
)
def test_a_command_beyond_the_robots_limits_is_refused(command, words):
    check_limits(load_robot("pr2"), pan(0.5, 1.0))
    with pytest.raises(InputError, match=words):
        check_limits(load_robot("pr2"), command)


@pytest.mark.parametrize(("pulled", "believed"), [(1.0, 1.0), (0.03, 0.0)])
def test_a_door_that_stalls_is_believed_where_the_hand_is_unless_it_has_hardly_moved(pulled, believed):
    robot, world_map = load_robot("pr2"), load_scene("kitchen", 0).map
    door, rest = world_map.joints["fridge_door"], robot.at_rest((0.0, 0.0, 0.0))
    x, y, _ = (door.pose(pulled) @ door.handle.pose - robot.tool_pose(rest))[:3, 3]
    step = Step(literal("pull", door.name), pan(0.1, 1.0), Effect(joint=(door.name, door.travel)))
    stalled = Execution(0, robot.at_rest((x, y, 0.0)), Setback(step.action, "stalled"))
    after = believed_after(world_map, robot, Belief(WorldState.closed(world_map), rest), [step], stalled)
    assert after.world.joints[door.name] == pytest.approx(believed, abs=0.01)
