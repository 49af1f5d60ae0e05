"""No region is cleared while some resting pose of a thing is hidden in every frame, by a brute-force search."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from camera_stand import MAP, PR2, Mind, facing, photograph, standing, world_of
from scipy.spatial.transform import Rotation

from eafg_core.perception.coverage import Coverage
from eafg_core.world.kinds import Kind
from eafg_core.world.resting import toppled
from eafg_core.world.solids import box
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import apply, invert, upright

TRIES = 1500
UNSEEN = Coverage.empty(MAP)


def poses_at_rest(kind, region, items, rng):
    """The corners of a kind that was dropped at random on a region's floor, or on the flat top of an object."""
    turns = np.vstack([Rotation.random(12, rng).as_matrix(), Rotation.create_group("O").as_matrix()])
    rested = []
    for turn in turns:
        pose = np.eye(4)
        pose[:3, :3] = turn
        corners = apply(toppled(kind, pose), kind.vertices)
        rested.append(corners - (*(corners.min(axis=0) + corners.max(axis=0))[:2] / 2, corners[:, 2].min()))
    boxes = [item for item in items if item.kind == "cereal_box"]
    solids = [solid.at(item.pose) for item in items for solid in MAP.kinds[item.kind].body]
    for _ in range(TRIES):
        near = items[rng.integers(len(items))]
        x, y, _ = apply(invert(region.pose), near.pose[:3, 3])
        spot = (x + rng.uniform(-0.15, 0.15), y + rng.uniform(0.0, 0.25), 0.0)
        if near in boxes and rng.random() < 0.2:
            spot = (x, y, MAP.kinds[near.kind].size[2])
        own = apply(upright(*spot, rng.uniform(0, math.tau)), rested[rng.integers(len(rested))])
        corners = apply(region.pose, own)
        within = (np.abs(own[:, :2]) <= np.array(region.size[:2]) / 2).all() and own[:, 2].max() <= region.size[2]
        filled = np.vstack([corners, *(corners + (corners[::-1] - corners) * share for share in (0.2, 0.35, 0.5))])
        if within and all(solid.outside(filled).min() >= -1e-6 for solid in solids):
            yield filled


def is_hidden(points, frame):
    x, y, z = apply(invert(frame.pose), points).T
    lens, (height, width) = frame.intrinsics, frame.depth.shape
    u, v = np.rint(x / z * lens.fx + lens.cx).astype(int), np.rint(y / z * lens.fy + lens.cy).astype(int)
    shown = (u >= 0) & (u < width) & (v >= 0) & (v < height)
    return (frame.depth[v[shown], u[shown]] <= z[shown] + 0.001).all()


@pytest.mark.parametrize(
    ("sought", "name"), list(product(("carrot", "milk_carton", "salt_shaker"), ("fridge_shelf", "right_counter")))
)
def test_a_region_is_cleared_only_once_no_resting_pose_is_hidden(sought, name):
    rng, region = np.random.default_rng(len(sought + name)), MAP.regions[name]
    items = [
        standing("cereal_box", name, rng.uniform(-0.2, -0.1), -0.15, math.pi / 2),
        standing("mug", name, rng.uniform(0.1, 0.2), -0.2),
    ]
    mind, hidden = Mind(), list(poses_at_rest(MAP.kinds[sought], region, items, rng))
    counts = []
    for aside, back in ((0.0, 1.6), (0.1, 1.3), (-0.2, 0.9), (0.4, 0.8), (0.6, 0.6), (0.0, 0.45), (-0.25, 0.45)):
        frame = photograph(world_of(*items), facing(region.pose[:3, 3], aside, back))
        mind.take(frame)
        hidden = [points for points in hidden if is_hidden(points, frame)]
        counts.append(len(hidden))
        assert not hidden or not mind.cleared(name, sought)
    assert counts[0] > 0
    mind.look(world_of(items[1]), region.pose[:3, 3], 0.0, 0.8)
    mind.look(world_of(), region.pose[:3, 3], 0.0, 0.9)
    assert mind.cleared(name, sought)


def test_the_top_of_a_box_is_a_hiding_place_until_the_camera_is_over_it():
    world, mind = world_of(standing("cereal_box", "fridge_shelf", 0.0, -0.2)), Mind()
    with_bar = replace(MAP, kinds={**MAP.kinds, "bar": Kind("bar", (box((-0.02, -0.015, 0), (0.02, 0.015, 0.015)),))})

    def left_on_top(torso):
        for aside in (0.0, 0.3, -0.2):
            state = facing(MAP.regions["fridge_shelf"].pose[:3, 3] + (0, 0, 0.4 - torso), aside, 0.35)
            mind.take(photograph(world, replace(state, joints={**state.joints, PR2.spec.torso: torso})))
        points = mind.coverage.worth_a_look(with_bar, mind.belief.world, "fridge_shelf", ["bar"])
        return points[points[:, 2] > 0.21]

    low = left_on_top(0.0)
    assert len(low) and np.abs(low[:, :2] - (0.0, -0.2)).max() < 0.13
    assert not len(left_on_top(0.3))


@pytest.mark.parametrize("seed", range(40))
def test_a_shut_drawer_is_cleared_only_of_what_fits_in_it_in_no_turn(seed):
    rng, room = np.random.default_rng(seed), np.array(MAP.regions["drawer_bottom"].size)
    size = rng.permutation(rng.uniform((0.02, 0.05, 0.1), (0.25, 0.5, 0.8)))
    kind = Kind("thing", (box((-size[0] / 2, -size[1] / 2, 0), (size[0] / 2, size[1] / 2, size[2])),))
    world_map = replace(MAP, kinds={"thing": kind})
    cleared = UNSEEN.cleared(world_map, WorldState.closed(world_map), "drawer_bottom", ["thing"])
    turns = np.vstack([Rotation.random(3000, rng).as_matrix(), Rotation.create_group("O").as_matrix()])
    if (np.abs(turns) @ size <= room).all(axis=1).any():
        assert not cleared
    if size.min() > room[2] + 0.04:
        assert cleared
