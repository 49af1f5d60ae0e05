"""Clusters, clumps and the supporting plane, from depth alone, against a ray caster's truth."""

from dataclasses import replace

import numpy as np
import pytest
from tabletop_frames import FLOOR, TABLE, WALL, Thing, overlaps, photograph

from eafg_core.perception.clustering import clusters, may_be_clump, seams
from eafg_core.perception.segments import Segment
from eafg_core.perception.tabletop import find_tabletop

BOX, CAN = Thing((0, 0.12, 0), (0.04, 0.06, 0.1), yaw=0.4), Thing((0, -0.1, 0), (0.07, 0.07, 0.1), round=True)
BEHIND = Thing((0.12, -0.15, 0), (0.05, 0.07, 0.14))
NOISES = (0.0, 0.002)


def tabletop(frame):
    return find_tabletop(replace(frame, pose=np.eye(4)), np.random.default_rng(0))


@pytest.mark.parametrize("noise", NOISES)
def test_things_that_overlap_in_the_picture_are_parted_by_depth(noise):
    frame, shown = photograph([BOX, CAN, BEHIND], noise=noise)
    found = clusters(frame, shown > 0)
    assert len(found) == 3 and min(overlaps(found, shown)) > 0.95


def test_a_narrow_hole_parts_nothing_and_belongs_to_nothing():
    frame, shown = photograph([CAN])
    frame.depth[100:102] = 0
    [found] = clusters(frame, shown > 0)
    assert np.array_equal(found.whole(shown.shape), (shown > 0) & (frame.depth > 0))
    assert not clusters(frame, frame.depth == 0)


def test_a_top_that_is_seen_at_a_grazing_angle_stays_with_its_box():
    frame, shown = photograph([Thing((0, 0, 0), (0.3, 0.1, 0.1))], pitch=0.22)
    assert len(clusters(frame, shown > 0, least_pixels=1)) == 1


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(
    ("things", "clump"),
    [
        ([BOX], False),
        ([CAN], False),
        ([Thing((0, 0, 0), (0.07, 0.07, 0.04)), Thing((0.01, 0, 0.04), (0.03, 0.03, 0.05))], True),
        ([Thing((0, y, 0), (0.04, 0.04, 0.08), round=True) for y in (-0.02, 0.02)], True),
        ([Thing((0, 0, 0), (0.04, 0.04, 0.08)), Thing((0.04, 0.03, 0), (0.04, 0.04, 0.08))], True),
        ([Thing((0, y, 0), (0.05, 0.06, 0.1)) for y in (-0.03, 0.03)], True),
    ],
    ids=["box", "can", "stack", "waist", "step", "flush"],
)
def test_only_what_may_be_several_things_is_a_clump(things, clump, noise):
    frame, shown = photograph(things, noise=noise)
    assert may_be_clump(frame, Segment.of(shown > 0)) == clump


@pytest.mark.parametrize("noise", NOISES)
def test_a_seam_runs_where_things_meet_and_not_along_a_box_s_own_edges(noise):
    frame, shown = photograph([Thing((0, 0, 0), (0.2, 0.2, 0.06)), BOX._replace(foot=(0, 0, 0.06))], noise=noise)
    found = seams(frame, (slice(None), slice(None)))
    rows, columns = np.nonzero((shown[:-1] == 2) & (shown[1:] == 1))
    assert found[rows + 1, columns].mean() > 0.9
    inside = np.all([np.roll(shown, step, axis) == 2 for step in (-4, 0, 4) for axis in (0, 1)], axis=0)
    assert found[inside].mean() < 0.05


@pytest.mark.parametrize(
    "camera",
    [{}, {"pitch": 0.2}, {"pitch": 1.55}, {"distance": 1.6, "rows": 480}, {"noise": 0.003, "bend": 0.015}],
    ids=["plain", "level", "overhead", "far", "rough"],
)
def test_the_table_is_found_and_neither_wall_nor_floor_is_an_object(camera):
    against_wall, on_floor = Thing((0.42, 0.1, 0), (0.06, 0.1, 0.15)), Thing((0, 0.9, -0.75), (0.2, 0.2, 0.2))
    frame, shown = photograph([BOX, CAN, against_wall], (TABLE, FLOOR, WALL, on_floor), **camera)
    found = tabletop(frame)
    assert np.allclose(found.plane.camera_pose[2], frame.pose[2], atol=0.02)
    assert len(found.clusters) == shown.max() and min(overlaps(found.clusters, shown)) > 0.6


def test_a_large_box_s_top_is_not_taken_for_the_table():
    frame, _ = photograph([Thing((0, 0, 0), (0.3, 0.4, 0.1)), CAN._replace(foot=(0, 0, 0.1))])
    assert tabletop(frame).plane.distance == pytest.approx(frame.pose[2, 3], abs=0.005)


def test_a_small_table_is_preferred_to_a_wide_floor_with_furniture_on_it():
    stool, seats = TABLE._replace(size=(0.22, 0.34, 0.03)), [(0.7, y, -0.75) for y in (-0.7, 0.7)]
    frame, shown = photograph([BOX, CAN], (stool, FLOOR, *(Thing(at, (0.5, 0.6, 0.4)) for at in seats)), pitch=0.8)
    found = tabletop(frame).clusters
    assert len(found) == 2 and min(overlaps(found, shown)) > 0.8


def test_a_bent_bare_table_carries_nothing_and_a_side_wall_is_no_support():
    assert tabletop(photograph([], noise=0.002, bend=0.02)[0]).clusters == ()
    assert tabletop(photograph([], (WALL._replace(yaw=1.0),), pitch=0.1)[0]) is None
