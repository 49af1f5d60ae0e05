"""The detector against the truth behind rendered frames."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from camera_stand import MAP, OPEN, facing, photograph, standing, world_of

from eafg_core.perception.label_detector import LabelDetector
from eafg_core.world.state import with_joint
from eafg_core.world.transforms import transform

DETECTOR = LabelDetector(MAP)


def error(detection, item):
    return MAP.kinds[item.kind].displacement(detection.item.pose, item.pose)


def detect(item, *others, aside=0.0, back=0.8, aim=(0.0, 0.0, 0.0)):
    frame = photograph(world_of(item, *others), facing(item.pose[:3, 3] + aim, aside, back))
    return next((each for each in DETECTOR.detect(frame).objects if each.item.name == item.name), None)


@pytest.mark.parametrize("kind", sorted(MAP.kinds))
def test_every_kind_is_found_within_three_millimetres_at_any_yaw(kind):
    rng, errors = np.random.default_rng(1), []
    for region in ("right_counter", "fridge_shelf", "right_counter", "fridge_shelf_2", "right_counter"):
        item = standing(kind, region, rng.uniform(-0.1, 0.1), -0.13, rng.uniform(-math.pi, math.pi))
        detection = detect(item, aside=rng.uniform(0.0, 0.3), back=rng.uniform(0.6, 1.2))
        errors.append(error(detection, item))
        assert errors[-1] < 0.008 or detection.weight < 0.5
    assert np.median(errors) <= 0.003


@pytest.mark.parametrize("kind", ["chicken_leg", "carrot"])
def test_a_long_object_seen_end_on_is_not_found_reversed(kind):
    rng = np.random.default_rng(2)
    for turn in rng.uniform(-0.15, 0.15, 10) + np.arange(10) * math.pi:
        item = standing(kind, "fridge_shelf", 0.0, -0.19, math.pi / 2 + turn)
        assert error(detect(item, back=rng.uniform(0.6, 1.5)), item) <= 0.005


def test_a_pot_of_which_only_the_foot_shows_is_not_found_upside_down():
    rng = np.random.default_rng(3)
    for yaw in rng.uniform(-math.pi, math.pi, 12):
        item = standing("pot", "right_counter", 0.0, -0.1, yaw)
        frame = photograph(world_of(item), facing(item.pose[:3, 3], back=rng.uniform(0.6, 1.6)))
        rows, value = np.indices(frame.depth.shape)[0], 1 + [label.name for label in frame.legend].index("pot")
        # As behind the edge of a worktop.
        hidden = rows < rows[frame.labels == value].max() - rng.integers(15, 35)
        depth = np.where(hidden, np.float32(0.4), frame.depth)
        foot = replace(frame, depth=depth, labels=np.where(hidden, np.uint16(0), frame.labels))
        (detection,) = DETECTOR.detect(foot).objects
        assert detection.item.pose[2, 2] > 0.99


def test_a_pot_that_is_upside_down_is_found_so():
    item = standing("pot", "right_counter", 0.0, -0.1)
    item = replace(item, pose=item.pose @ transform((0.0, 0.0, 0.16), (math.pi, 0.0, 0.0)))
    assert error(detect(item), item) <= 0.005


def test_a_mask_that_is_a_pixel_too_large_does_no_harm():
    item = standing("chicken_leg", "fridge_shelf", 0.0, -0.15, 1.3)
    frame = photograph(world_of(item), facing(item.pose[:3, 3]))
    value = 1 + [label.name for label in frame.legend].index(item.name)
    grown = cv2.dilate((frame.labels == value).astype(np.uint8), np.ones((3, 3), np.uint8))
    (detection,) = DETECTOR.detect(replace(frame, labels=np.where(grown, np.uint16(value), frame.labels))).objects
    assert error(detection, item) <= 0.004


def test_the_weight_is_low_for_what_is_far_cut_off_or_mostly_hidden():
    potato = standing("potato", "right_counter")
    assert detect(potato).weight > 0.7
    assert detect(potato, back=2.8).weight < 0.35
    assert detect(potato, standing("milk_carton", "right_counter", 0.015, -0.08)).weight < 0.35
    frame = photograph(world_of(potato), facing(potato.pose[:3, 3], back=0.8))
    edge = np.s_[:, :315]
    cut = replace(frame, depth=frame.depth[edge].copy(), labels=frame.labels[edge].copy())
    assert DETECTOR.detect(cut).objects[0].weight < 0.35


def test_a_few_pixels_give_neither_a_detection_nor_a_box():
    item = standing("onion", "right_counter")
    frame = photograph(world_of(item), facing(item.pose[:3, 3]))
    labels = frame.labels.copy()
    labels.flat[np.flatnonzero(labels == 1 + [label.name for label in frame.legend].index(item.name))[10:]] = 0
    detections = DETECTOR.detect(replace(frame, labels=labels))
    assert not detections.objects
    assert "right_counter" in {box.name for box in detections.boxes} and "onion" not in {
        b.name for b in detections.boxes
    }


@pytest.mark.parametrize("reading", [0.0, math.nan, math.inf])
def test_a_frame_without_depth_or_labels_gives_nothing(reading):
    item = standing("onion", "right_counter")
    frame = photograph(world_of(item), facing(item.pose[:3, 3]))
    for blind in (replace(frame, depth=np.full_like(frame.depth, reading)), replace(frame, labels=None)):
        detections = DETECTOR.detect(blind)
        assert not detections.objects and not detections.joints


@pytest.mark.parametrize("name", ["fridge_door", "cabinet_right_door", "drawer_slide"])
def test_doors_and_drawers_are_measured_or_left_out(name):
    joint, measured = MAP.joints[name], 0
    for share in (0.0, 0.1, 0.45, 0.8, 1.0):
        world = with_joint(MAP, world_of(joints=dict.fromkeys(OPEN, 0.0)), name, share * joint.travel)
        handle = (joint.pose(world.joints[name]) @ joint.handle.pose)[:3, 3]
        joints = DETECTOR.detect(photograph(world, facing(handle, 0.4, 1.5))).joints
        assert all(position == pytest.approx(world.joints[other], abs=0.008) for other, position in joints.items())
        measured += name in joints
    assert measured >= 4
