import numpy as np
import pytest

from eafg_core.world.robot import load_robot
from eafg_core.world.transforms import upright
from eafg_tamp.geometry.kinematics import ARM, BASE, level, solve, track
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.geometry.time_parameterization import timed_corners, timed_curve
from eafg_tamp.manipulation.camera_aiming import aimed
from eafg_tamp.manipulation.cartesian import line


@pytest.fixture(scope="module")
def model():
    return RobotModel(load_robot("pr2"))


def configurations(model, count, seed=0):
    low, high = np.nan_to_num(model.chain.limits, neginf=-3.0, posinf=3.0)
    return np.random.default_rng(seed).uniform(low, high, (count, len(low)))


def test_the_compiled_chain_agrees_with_the_urdf(model):
    for q in configurations(model, 20):
        assert np.allclose(model.tool(q), model.description.tool_pose(model.state(q)))
        assert np.allclose(model.camera(q), model.description.camera_pose(model.state(q)))


@pytest.mark.parametrize("name", ["pr2", "tiago_pro"])
def test_every_link_is_where_the_product_of_its_joints_transforms_puts_it(name):
    model = RobotModel(robot := load_robot(name))
    for state in map(model.state, configurations(model, 5)):
        poses, positions = robot.link_poses(state), robot.positions(state)
        assert np.allclose(poses[robot.root], upright(*state.base[:2], 0.0, state.base[2]))
        for joint in robot.joints.values():
            assert np.allclose(poses[joint.child], poses[joint.parent] @ joint.pose(positions.get(joint.name, 0.0)))


def test_the_limits_are_the_soft_ones(model):
    elbow = 3 + model.description.driven.index("l_elbow_flex_joint")
    assert model.chain.limits[:, elbow].tolist() == [-2.1213, -0.15]


def test_inverse_kinematics_reaches_most_poses_within_the_limits(model):
    solved = 0
    for goal, start in zip(configurations(model, 100), configurations(model, 100, seed=1), strict=True):
        q, target = goal.copy(), model.tool(goal)
        q[ARM] = start[ARM]
        if solve(model.chain, q, target, 48):
            solved += 1
            assert np.allclose(model.description.tool_pose(model.state(q)), target, atol=1.1e-3)
            assert (model.chain.limits[0] <= q).all() and (q <= model.chain.limits[1]).all()
    assert solved >= 75


def test_tracking_stops_where_the_arm_ends(model):
    q = model.rest.copy()
    q[ARM] = [0.6, 0.2, 1.0, -1.6, 0.0, -0.8, 0.0]
    poses = line(model.tool(q), np.array([1.0, 0.0, 0.0]))
    rows = track(model.chain, q, poses, np.tile(q[BASE], (len(poses), 1)))
    assert 5 < len(rows) < len(poses)
    assert np.allclose([model.tool(row) for row in rows], poses[: len(rows)], atol=1.1e-3)


def test_levelling_stands_a_direction_upright(model):
    q = model.rest.copy()
    q[ARM] = [0.6, 0.2, 1.0, -1.6, 0.0, -0.8, 0.0]
    up = model.tool(q)[:3, :3].T @ np.array([0.5, 0.0, np.sqrt(0.75)])
    level(model.chain, q, up)
    assert (model.tool(q)[:3, :3] @ up)[2] > 0.99


def test_the_head_aims_the_camera_at_a_point(model):
    target = np.array([0.8, -0.6, 0.9])
    camera = model.camera(aimed(model, model.rest, target))
    way = target - camera[:3, 3]
    assert camera[:3, 2] @ way / np.linalg.norm(way) > np.cos(0.05)


SPEEDS, ACCELERATION = np.array([0.5, 2.0, 0.013]), 1.5
CURVE = np.column_stack([np.sin(np.linspace(0, 3, 60)), np.linspace(0, 2, 60), np.zeros(60)])


def peaks(rows, times):
    """Each joint's greatest speed and acceleration from rest to rest, by divided differences.

    By the mean value theorem, any motion that meets the rows at their times reaches both.
    """
    velocities = np.pad(np.diff(rows, axis=0) / np.diff(times)[:, None], ((1, 1), (0, 0)))
    middles = np.concatenate([times[:1], (times[1:] + times[:-1]) / 2, times[-1:]])
    return np.abs(velocities).max(axis=0), np.abs(np.diff(velocities, axis=0) / np.diff(middles)[:, None]).max(axis=0)


@pytest.mark.parametrize("seed", range(5))
def test_straight_lines_are_timed_at_the_speed_and_acceleration_limits(seed):
    corners = np.random.default_rng(seed).uniform(-1, 1, (5, 3)) * [1.0, 2.0, 0.02]
    speeds, accelerations = peaks(*timed_corners(corners, SPEEDS, ACCELERATION))
    assert (speeds / SPEEDS).max() == pytest.approx(1) and accelerations.max() == pytest.approx(ACCELERATION)


def test_a_curve_is_timed_at_the_speed_limits():
    assert (peaks(CURVE, timed_curve(CURVE, SPEEDS, ACCELERATION))[0] / SPEEDS).max() == pytest.approx(1)


def test_a_curve_is_timed_at_the_acceleration_limit():
    assert peaks(CURVE, timed_curve(CURVE, SPEEDS, ACCELERATION))[1].max() == pytest.approx(ACCELERATION)


@pytest.mark.parametrize("seed", range(20))
def test_a_path_with_kinks_and_uneven_rows_keeps_to_both_limits(seed):
    rng = np.random.default_rng(seed)
    moves = np.cumsum(rng.normal(0, 0.01, (40, 3)), axis=0) * rng.uniform(0.1, 1, (40, 1)) * [1, 1, 0.01]
    path = np.cumsum(moves, axis=0)
    speeds, accelerations = peaks(path, timed_curve(path, SPEEDS, ACCELERATION))
    assert (speeds <= SPEEDS + 1e-9).all() and accelerations.max() <= ACCELERATION + 1e-9
