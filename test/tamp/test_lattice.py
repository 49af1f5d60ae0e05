"""The base's lattice, against the collision checker that it stands in for."""

import math
from itertools import pairwise

import numpy as np
import pytest

from eafg_core.world.robot import load_robot
from eafg_core.world.solids import box
from eafg_core.world.transforms import upright
from eafg_tamp.geometry.configuration_space import Space
from eafg_tamp.geometry.hulls import NO_HULLS, Hulls, alone
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.base_placement import Checker
from eafg_tamp.manipulation.cartesian import FREE

MODEL = RobotModel(load_robot("pr2"))
BODY = MODEL.body(FREE._replace(itself=False))
FLOOR = np.array([[-2.0, -2.0], [2.0, 2.0]])


def among(*solids):
    obstacles = alone(Hulls.of(solids))
    space = Space(MODEL.chain, BODY, obstacles, MODEL.levers(NO_HULLS), np.zeros(3), 0.05)
    return Lattice.empty(MODEL.chain, BODY, MODEL.rest, FLOOR).among(obstacles), space


def at(*base):
    return np.concatenate([base, MODEL.rest[3:]])


def wall_with_a_gap(width):
    return [box((-0.2, -3.0, 0.0), (0.2, 0.7, 0.9)), box((-0.2, 0.7 + width, 0.0), (0.2, 3.0, 0.9))]


def test_it_holds_no_pose_that_collides_and_nearly_all_that_do_not():
    rng = np.random.default_rng(0)
    heights = (0.0, 0.0, 0.1, 0.6, 0.95, 1.3, 1.4, 1.7)
    places = [upright(*rng.uniform(-1.8, 1.8, 2), z, rng.uniform(0.0, math.pi)) for z in heights]
    lattice, space = among(*(box((-0.4, -0.1, 0.0), (0.4, 0.1, 0.2)).at(place) for place in places))
    # The poses are states of the lattice, so that no rounding comes into it.
    poses = rng.integers((-100, -100, -64), (100, 100, 64), (4000, 3)) * (0.02, 0.02, math.tau / 64)
    free = np.array([Checker(*space[:3]).passes(at(*pose)[None]) for pose in poses])
    held = lattice.holds(poses)
    assert 0.2 < free.mean() < 0.8
    assert not (held & ~free).any()
    assert held.sum() > 0.93 * free.sum()


def test_a_path_turns_the_robot_sideways_for_a_gap_that_it_cannot_face():
    lattice, space = among(*wall_with_a_gap(0.8))
    start, goal = at(-1.2, -1.5, 0.0), at(1.2, -1.5, 0.0)
    path = lattice.path(space, start, goal, np.random.default_rng(0))
    assert np.allclose(path[0], start) and np.allclose(MODEL.near(path[-1], goal), goal)
    rows = np.vstack([np.linspace(a, b, 300) for a, b in pairwise(path)])
    assert Checker(MODEL.chain, BODY._replace(margin=BODY.margin / 2), space.obstacles).passes(rows)
    assert np.abs(np.sin(rows[np.abs(rows[:, 0]) < 0.05, 2])).min() > 0.9


@pytest.mark.parametrize(("width", "passable"), [(0.68, False), (0.8, True)])
def test_a_gap_narrower_than_the_robot_parts_the_floor(width, passable):
    lattice, space = among(*wall_with_a_gap(width))
    start, goal = at(-1.2, -1.5, 0.0), at(1.2, -1.5, 2.0)
    assert lattice.connected_to(start).holds(goal) == passable
    assert (lattice.path(space, start, goal, np.random.default_rng(0)) is not None) == passable


@pytest.mark.parametrize(("width", "count"), [(0.68, 2), (0.8, 1)])
def test_the_rooms_are_the_connected_parts_but_for_a_nook_with_no_room_to_turn(width, count):
    nook = [box((1.3, -1.55, 0.0), (3.0, -1.4, 0.2)), box((1.3, -3.0, 0.0), (1.4, -1.4, 0.2))]
    lattice, _ = among(*wall_with_a_gap(width), *nook)
    poses = np.array([(-1.2, 0.0, 0.0), (1.2, 0.0, 0.0), (1.96, -1.98, 0.0)])
    held = np.array([room.holds(poses) for room in lattice.rooms()])
    assert lattice.holds(poses).all()
    assert len(held) == count and held.sum(axis=0).tolist() == [1, 1, 0]


def test_a_pose_in_an_obstacle_is_connected_to_nothing():
    lattice, space = among(*wall_with_a_gap(0.8))
    assert lattice.connected_to(at(0.0, -1.0, 0.0)).is_empty
    assert lattice.path(space, at(-1.2, -1.5, 0.0), at(0.0, -1.0, 0.0), np.random.default_rng(0)) is None
