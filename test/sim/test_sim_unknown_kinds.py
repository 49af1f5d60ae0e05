"""`faults.unknown`: the prior lacks what the ground truth has, and an unknown object's name decides nothing."""

import numpy as np
import pytest
from scripted_robot import PR2, scene_with

from eafg_core.errors import InputError
from eafg_core.world.kinds import bundled_kinds
from eafg_core.world.literals import literal
from eafg_sim import Simulation

FACING_THE_COUNTER = {"x": 2.2, "y": -1.3, "heading": 90}
BRICK = {"box": [0.06, 0.1, 0.12], "colour": [0.9, 0.1, 0.1]}


def frame_of(scene):
    with Simulation(scene, PR2, 3) as simulation:
        return simulation.robot.capture(), simulation.truth()


def with_brick(folder, **faults):
    objects = {"brick": {"on": "left_counter", "at": [0, 0.1]}, "mug": {"on": "left_counter", "at": [0.3, 0.1]}}
    return scene_with(folder, start=FACING_THE_COUNTER, kinds={"brick": BRICK}, objects=objects, faults=faults)


def test_an_unknown_thing_is_drawn_and_judged_but_has_no_label_and_no_kind_on_the_map(tmp_path):
    told, _ = frame_of(with_brick(tmp_path))
    scene = with_brick(tmp_path, unknown="brick")
    frame, truth = frame_of(scene)
    brick = told.labels == 1 + [label.name for label in told.legend].index("brick")
    assert brick.sum() > 200 and not frame.labels[brick].any()
    assert np.array_equal(frame.depth[brick], told.depth[brick])
    assert {label.name for label in told.legend} - {label.name for label in frame.legend} >= {"brick"}
    assert "mug" in [label.name for label in frame.legend]
    assert list(scene.map.kinds) == list(bundled_kinds()) and "brick" not in scene.known_objects
    assert literal("on", "brick", "left_counter") in truth.facts


def test_all_covers_the_bundled_kinds_and_those_of_clutter(tmp_path):
    scene = scene_with(tmp_path, clutter=8, faults={"unknown": "all"})
    assert not scene.map.kinds and not scene.known_objects
    assert {item.kind for item in scene.world.items.values()} <= set(scene.true_map.kinds)
    assert "can" not in scene_with(tmp_path, clutter=8, faults={"unknown": ["can"]}).map.kinds


def test_an_unknown_thing_bears_no_marker_and_takes_no_markers_number(tmp_path):
    plain, _ = frame_of(with_brick(tmp_path, unknown="all"))
    marked, _ = frame_of(with_brick(tmp_path, unknown="all", markers=True))
    red = (plain.colour[..., 0] > 100) & (plain.colour[..., 1] < 40)
    assert red.sum() > 200 and np.array_equal(plain.colour[red], marked.colour[red])
    assert not np.array_equal(plain.colour, marked.colour)


@pytest.mark.parametrize("names", [("zebra", "aardvark", "yak"), ("can", "carrot", "jar")])
def test_the_names_of_unknown_things_change_no_pose_and_no_pixel(tmp_path, names):
    def renamed(first, second, kind):
        objects = {
            first: {"kind": kind, "on": "left_counter"},
            second: {"kind": kind, "on": first},
            f"{first}_too": {"kind": kind, "in": "random"},
            f"{second}_too": {"kind": kind, "on": "floor"},
        }
        faults = {"unknown": "all", "pose_noise": 0.01, "colour_noise": 0.02}
        keys = {"start": FACING_THE_COUNTER, "kinds": {kind: BRICK}, "clutter": 14, "faults": faults}
        return scene_with(tmp_path, 5, objects=objects, **keys)

    scenes = renamed("a", "b", "c"), renamed(*names)
    assert np.array_equal(*([item.pose for item in scene.world.items.values()] for scene in scenes))
    (first, _), (second, _) = map(frame_of, scenes)
    assert np.array_equal(first.colour, second.colour) and np.array_equal(first.depth, second.depth)
    assert first.legend == second.legend


@pytest.mark.parametrize(
    ("name", "message"), [("carot", "Did you mean 'carrot'"), ("milk", "Name its kind, milk_carton")]
)
def test_unknown_takes_only_kinds(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        scene_with(tmp_path, objects={"milk": {"kind": "milk_carton", "in": "fridge"}}, faults={"unknown": [name]})


def test_poor_light_blur_and_noise_are_as_strong_as_asked_and_leave_depth_alone(tmp_path):
    clean, dim, blurred, noisy, again = (
        frame_of(with_brick(tmp_path, **faults))[0]
        for faults in ({}, {"light": 0.5}, {"blur": 2}, {"colour_noise": 0.02}, {"colour_noise": 0.02})
    )
    assert np.abs(dim.colour - clean.colour / 2).max() <= 0.5
    steepest = [np.abs(np.diff(frame.colour.astype(int), axis=1)).max() for frame in (clean, blurred)]
    assert steepest[1] <= 255 / (2 * np.sqrt(2 * np.pi)) + 1 < steepest[0]
    assert np.std(noisy.colour.astype(int) - clean.colour) == pytest.approx(0.02 * 255, rel=0.05)
    assert np.array_equal(noisy.colour, again.colour)
    assert all(np.array_equal(frame.depth, clean.depth) for frame in (dim, blurred, noisy))
