"""Cutlery in noisy depth: the parts that lie too flat to be measured belong to its shape, by their colour."""

from dataclasses import replace

import numpy as np
import pytest
from camera_stand import MAP, NOISY, OPEN, PR2, SCENE, facing

from eafg_core.perception.instances.proposals import Surroundings
from eafg_core.perception.instances.tracker import Instances, Look
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import box
from eafg_core.world.state import Item, WorldState
from eafg_core.world.transforms import apply, upright
from eafg_sim.bodies import Bodies
from eafg_sim.camera.head import HeadCamera

RED, STEEL = (0.7, 0.1, 0.1), (0.2, 0.2, 0.25)
HANDLE = box((-0.1, -0.01, 0.0), (0.0, 0.01, 0.016), RED)
KNIFE = HANDLE, box((0.0, -0.01, 0.0), (0.1, 0.01, 0.001), STEEL)
TURNER = HANDLE, box((0.0, -0.006, 0.0), (0.05, 0.006, 0.001), RED), box((0.05, -0.03, 0.0), (0.12, 0.03, 0.016), RED)


def found(solids, yaw=0.0, y=0.0):
    """The instances that one frame makes of a thing on a counter, and the thing's corners."""
    kind, pose = Kind("thing", solids), MAP.regions["right_counter"].pose @ upright(0.0, y, 0.0, yaw)
    world, state = WorldState({"thing": Item("thing", "thing", pose)}, OPEN), facing(pose[:3, 3], back=0.6)
    bodies = Bodies(replace(SCENE, map=replace(MAP, kinds={"thing": kind}), world=world), PR2)
    poses = bodies.poses(world)
    for link, place in PR2.link_poses(state).items():
        poses[bodies.links[link].index] = place
    frame = HeadCamera(bodies, PR2, NOISY, 0).capture(world, poses, state)
    around = Surroundings(replace(MAP, kinds={}), PR2, WorldState({}, OPEN), frame, frozenset())
    return list(Look(Instances(), around, 0, named=False).finish(around, ()).items.values()), apply(pose, kind.vertices)


@pytest.mark.parametrize("yaw", [0.0, 1.0, 4.5])
@pytest.mark.parametrize("solids", [KNIFE, TURNER], ids=["blade", "neck"])
def test_a_thing_with_a_thin_part_is_one_instance_of_its_whole_length(solids, yaw):
    (item,), corners = found(solids, yaw)
    assert shape_of(item.shape.solids).gaps(corners, 1.0, item.pose).max() < 0.012
    assert item.shape.size[0] < 0.25


def test_what_only_colour_has_shown_is_guessed_and_not_gripped():
    (item,), corners = found(KNIFE)
    tip = corners[-8:].mean(axis=0, keepdims=True) + np.array([0.0, 0.0, 0.001])
    there = [solid for solid in item.shape.solids if shape_of((solid,)).gaps(tip, 0.002, item.pose)[0] <= 0.002]
    assert there and all(solid.guessed and not solid.grip for solid in there)


@pytest.mark.parametrize("side", [-1, 1])
def test_the_edge_of_a_counter_and_the_foot_of_a_wall_are_no_thin_parts(side):
    (item,), _ = found((HANDLE,), y=side * (MAP.regions["right_counter"].size[1] / 2 - 0.02))
    assert np.all(item.shape.size < (0.115, 0.045, 0.025))
