"""Frames are exact, and show nothing that is hidden."""

import numpy as np
import pytest
from scripted_robot import PR2, scene_with, scripted

from eafg_core.perception.frame import Label
from eafg_core.world.transforms import apply

DOORS = ("cabinet_left_door", "cabinet_right_door")


def mask_of(frame, name):
    return frame.labels == 1 + [label.name for label in frame.legend].index(name)


def points_of(frame, mask):
    rows, columns = np.nonzero(mask & (frame.depth > 0))
    lens, z = frame.intrinsics, frame.depth[rows, columns].astype(float)
    return apply(frame.pose, np.column_stack([(columns - lens.cx) / lens.fx * z, (rows - lens.cy) / lens.fy * z, z]))


def same(a, b):
    arrays = ("colour", "depth", "labels", "pose")
    return a.legend == b.legend and all(np.array_equal(getattr(a, name), getattr(b, name)) for name in arrays)


def test_depth_projects_back_onto_the_true_planes(tmp_path):
    with scripted(scene_with(tmp_path)) as script:
        script.set_joints(dict(zip(PR2.spec.head, (0.3, 0.35), strict=True)))
        frame = script.robot.capture()
    assert frame.colour.shape == (480, 640, 3)
    assert frame.pose == pytest.approx(PR2.camera_pose(frame.robot), abs=1e-9)
    assert np.abs(points_of(frame, mask_of(frame, "wall"))[:, 1] - 0.6).max() < 1e-4
    _, y, z = points_of(frame, mask_of(frame, "left_counter")).T
    assert np.min(np.abs([z - 0.85, y, y - 0.01]), axis=0).max() < 1e-4
    assert np.abs(points_of(frame, frame.labels == 0)[:, 2]).max() < 5e-4


def test_what_is_out_of_range_has_no_depth_and_still_hides_what_is_behind(tmp_path):
    hood = {"type": "cabinet", "at": [2.0, -1.2], "size": [1.0, 0.2, 0.4], "bottom": 1.55}
    with scripted(scene_with(tmp_path, fixtures={"hood": hood}, start={"x": 2.0, "y": -1.5, "heading": 90})) as script:
        near = script.robot.capture()
        script.stand(0.4, -2.9, 0.0)
        script.set_joints({PR2.spec.head[0]: -1.0})
        far = script.robot.capture()
    assert mask_of(near, "hood_door")[240, 320]
    assert near.depth[240, 320] == 0
    assert 5.9 < far.depth.max() <= 6.0
    assert (far.depth[far.labels > 0] == 0).any()


def test_the_legend_names_what_shows_in_order(tmp_path):
    with scripted(scene_with(tmp_path, opened=DOORS)) as script:
        script.stand(2.2, -1.2, 0.3)
        frame = script.robot.capture()
        salt = script.place_of("salt_shaker")
    names = [label.name for label in frame.legend]
    assert names == sorted(names)
    assert set(np.unique(frame.labels)) - {0} == set(range(1, len(names) + 1))
    assert {Label("salt_shaker", "salt_shaker"), Label("cabinet"), Label(DOORS[0])} <= set(frame.legend)
    assert "chicken_leg" not in names
    assert np.hypot(*(points_of(frame, mask_of(frame, "salt_shaker")) - salt)[:, :2].T).max() < 0.026


def test_hidden_objects_change_nothing_in_a_frame_even_with_faults(tmp_path):
    faults = {"pose_noise": 0.005, "missed_detections": 0.3}
    hidden = {
        "apple": {"kind": "tomato", "in": "cabinet", "at": [0.0, 0.25]},
        "carrot": {"in": "fridge"},
        "onion": {"in": "pot"},
        "chicken_leg": None,
    }

    def frames(objects):
        with scripted(scene_with(tmp_path, objects=objects, faults=faults)) as script:
            found = []
            for x in (0.4, 2.2 - 0.0125, 2.2, 2.2 + 0.0125, 3.9):
                script.stand(x, -0.9, 0.5)
                found.append(script.robot.capture())
            return found

    assert all(same(a, b) for a, b in zip(frames({}), frames(hidden), strict=True))


@pytest.mark.parametrize(("opened", "tilt", "shown"), [(DOORS, 0.3, True), ((), 0.3, False), (DOORS, 1.2, False)])
def test_a_store_is_inspected_once_a_frame_has_shown_its_inside(tmp_path, opened, tilt, shown):
    with scripted(scene_with(tmp_path, opened=opened)) as script:
        script.stand(2.2, -1.2, tilt)
        assert "inspected(cabinet)" not in script.facts
        script.robot.capture()
        assert ("inspected(cabinet)" in script.facts) == ("inspected(cabinet_shelf)" in script.facts) == shown
        assert "inspected(fridge)" not in script.facts


def test_a_missed_object_loses_its_label_and_keeps_its_depth(tmp_path):
    def frames(chance, seed=0):
        with scripted(scene_with(tmp_path, faults={"missed_detections": chance}), seed) as script:
            script.stand(3.9, -0.9, 0.5)
            return [script.robot.capture() for _ in range(30)]

    clean, faulty = frames(0)[0], frames(0.4)
    missed = [frame for frame in faulty if Label("pot", "pot") not in frame.legend]
    assert 4 <= len(missed) <= 20
    assert np.array_equal(missed[0].depth, clean.depth)
    assert not missed[0].labels[mask_of(clean, "pot")].any()
    assert all(map(same, faulty, frames(0.4)))
    assert not all(map(same, faulty, frames(0.4, seed=1)))


def test_pose_noise_moves_a_pot_with_its_lid_in_the_frame_only(tmp_path):
    with scripted(scene_with(tmp_path, faults={"pose_noise": 0.005})) as script:
        script.stand(3.9, -0.9, 0.5)
        truth, shifts = script.place_of("pot"), []
        for _ in range(40):
            frame = script.robot.capture()
            shifts.append([points_of(frame, mask_of(frame, name)).mean(axis=0) for name in ("pot", "pot_lid")])
        assert np.array_equal(script.place_of("pot"), truth)
    pot, lid = np.array(shifts).transpose(1, 0, 2)
    assert lid[:, :2].std(axis=0) == pytest.approx([0.005, 0.005], abs=0.0017)
    assert (pot - lid).std(axis=0).max() < 0.001
