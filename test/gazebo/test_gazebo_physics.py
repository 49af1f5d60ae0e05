"""What the physics does when a script, and no planner, drives the robot."""

import math
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_erosion
from scripted_robot import AHEAD, PR2, Script, scene_with
from textured_shapes import kinds_in

from eafg_core.world.plans import Trajectory
from eafg_core.world.transforms import shift, tilt_of
from eafg_sim import Simulation

NO_OBJECTS = dict.fromkeys(("chicken_leg", "salt_shaker", "pepper_shaker", "pot", "pot_lid"))
QUICK = replace(PR2, joints={**PR2.joints, "torso_lift_joint": replace(PR2.joints["torso_lift_joint"], velocity=0.1)})
"""The PR2's own torso takes 24 s from end to end."""


@contextmanager
def in_gazebo(scene, **options):
    with Simulation(scene, QUICK, 0, engine="gazebo", **options) as simulation:
        yield Script(scene, simulation)


def with_carton(folder, **overlay):
    scene = scene_with(
        folder, objects={**NO_OBJECTS, "milk": {"kind": "milk_carton", "on": "right_counter"}}, **overlay
    )
    milk = replace(scene.world.items["milk"], pose=shift(3.9, 0.1, 0.85))
    return replace(scene, world=replace(scene.world, items={"milk": milk}), start=(3.7, -2.0, AHEAD))


def test_gazebos_frame_shows_what_the_rasteriser_does(tmp_path):
    scene = replace(scene_with(tmp_path), start=(3.4, -1.8, AHEAD))
    with in_gazebo(scene) as script, Simulation(scene, PR2, 0) as other:
        frames = []
        for each in (script, Script(scene, other)):
            each.set_joints({PR2.spec.head[1]: 0.3})
            frames.append(each.robot.capture())
    ours, theirs = frames
    assert ours.legend == theirs.legend and "pot" in [label.name for label in ours.legend]
    assert not any("shaker" in label.name for label in ours.legend)
    assert np.mean(ours.labels == theirs.labels) > 0.995
    assert np.mean(np.abs(ours.depth - theirs.depth) < 0.001) > 0.99
    red, green, _ = ours.colour[ours.labels == [label.name for label in ours.legend].index("pot") + 1].mean(axis=0)
    assert red > 2 * green


def test_unknown_meshes_rest_show_their_textures_and_are_held(tmp_path):
    spots = {"soup_can": [-0.06, 0.1], "banana": [0.2, 0.15], "sugar_box": [-0.3, 0.2]}
    objects = {**NO_OBJECTS, **{name: {"on": "right_counter", "at": at, "yaw": 0} for name, at in spots.items()}}
    scene = scene_with(tmp_path, kinds=kinds_in(tmp_path, *spots), objects=objects, faults={"unknown": "all"})
    scene = replace(scene, start=(3.7, -1.0, AHEAD))
    with in_gazebo(scene) as script, Simulation(scene, PR2, 0) as other:
        frames = []
        for each in (script, Script(scene, other)):
            each.set_joints({PR2.spec.head[1]: 0.4})
            frames.append(each.robot.capture())
        script.take("soup_can", 0.06)
        script.lift(0.05)
        truth = script.simulation.truth()
    ours, theirs = frames
    things = binary_erosion((theirs.labels == 0) & (np.ptp(theirs.colour, axis=2) > 100))
    assert things.sum() > 500 and not ours.labels[things].any()
    assert np.median(np.abs(ours.depth - theirs.depth)[things]) < 0.001
    assert np.corrcoef(ours.colour[things].ravel(), theirs.colour[things].ravel())[0, 1] > 0.9
    assert truth.world.is_held("soup_can") and not truth.collisions
    for name in ("banana", "sugar_box"):
        assert np.abs(truth.world.items[name].pose - scene.world.items[name].pose).max() < 0.002


def test_the_base_gathers_speed_keeps_to_its_path_and_brakes_when_stopped(tmp_path):
    samples, scene = [], replace(scene_with(tmp_path, objects=NO_OBJECTS), start=(1.0, -2.0, AHEAD))

    def sampled(state):
        samples.append((state.stamp, *state.base[:2]))
        if state.base[0] > 3.0:
            script.robot.stop()

    with in_gazebo(scene, on_sample=sampled) as script:
        script.robot.drive(np.array([scene.start, (1.0, -1.5, AHEAD), (4.5, -1.5, AHEAD)]))
        stopped_at = script.robot.state().base[0]
        script.robot.grip(0.05)
        assert 3.05 < stopped_at < 3.2 and script.robot.state().base[0] == pytest.approx(stopped_at, abs=0.001)
    times, xs, ys = np.array(samples).T
    speeds = np.hypot(np.diff(xs), np.diff(ys)) / np.diff(times)
    assert np.minimum(np.abs(xs - 1.0), np.abs(ys + 1.5)).max() < 0.002
    assert speeds[0] < 0.25 and speeds.max() == pytest.approx(PR2.spec.base.speed, abs=0.01)


def test_furniture_stops_the_robot_and_that_is_one_collision(tmp_path):
    with in_gazebo(replace(scene_with(tmp_path, objects=NO_OBJECTS), start=(4.0, -1.0, AHEAD))) as script:
        script.slide(y=1.0)
        assert script.robot.state().base[1] < -0.3
        assert [other for _, other in script.contacts] == ["right_counter"]


def test_an_object_is_held_only_between_both_pads_and_falls_when_let_go(tmp_path):
    with in_gazebo(with_carton(tmp_path)) as script:
        script.take("milk", 0.12, short=0.1)
        assert "holding(milk)" not in script.facts and script.robot.state().width < 0.002
        script.let_go()
        script.slide(y=0.1)
        script.robot.grip(0.0)
        assert script.robot.state().width == pytest.approx(0.07, abs=0.004)
        script.lift(0.05)
        script.slide(y=-0.5)
        script.roll(0.9)
        assert "holding(milk)" in script.facts and script.place_of("milk")[2] > 0.88 and not script.contacts
        script.let_go()
        assert script.place_of("milk")[2] < 0.1 and "holding(milk)" not in script.facts
        assert tilt_of(script.simulation.truth().world.items["milk"].pose) > 1.0


def test_a_hand_that_blunders_into_an_object_knocks_it_over(tmp_path):
    with in_gazebo(with_carton(tmp_path)) as script:
        script.robot.grip(0.0)
        script.poise(script.place_of("milk") + np.array([-0.15, 0.0, 0.14]))
        script.slide(y=0.95)
        script.slide(x=0.8)
        script.let_go()
        assert tilt_of(script.simulation.truth().world.items["milk"].pose) > 1.0
        assert [other for _, other in script.contacts][:1] == ["milk"]


def test_a_grasp_that_is_to_slip_leaves_the_object_behind(tmp_path):
    with in_gazebo(with_carton(tmp_path, faults={"slip": 1.0})) as script:
        script.take("milk", 0.12)
        script.slide(y=-0.2)
        script.lift(0.05)
        assert script.robot.state().width < 0.01 and "on(milk, right_counter)" in script.facts and not script.contacts


@pytest.mark.parametrize(("jammed", "angle"), [([], math.pi / 2), (["left_knob"], 0.0)])
def test_a_knob_turns_with_the_fingers_unless_it_is_jammed(tmp_path, jammed, angle):
    scene = replace(scene_with(tmp_path, objects=NO_OBJECTS, faults={"jammed": jammed}), start=(2.8, -2.0, AHEAD))
    with in_gazebo(scene) as script:
        script.take_handle("left_knob")
        script.roll(-math.pi / 2)
        assert script.position_of("left_knob") == pytest.approx(angle, abs=0.1)
        assert ("turned_on(left_knob)" in script.facts) == (not jammed)


def test_a_brief_move_of_the_base_does_not_brake(tmp_path):
    scene = replace(scene_with(tmp_path, objects=NO_OBJECTS), start=(1.0, -2.0, AHEAD))
    with in_gazebo(scene) as script:
        for _ in range(20):
            base = np.array(script.robot.state().base)
            rows = np.array([base, base + np.array([0.02, 0.0, 0.0])])
            script.robot.follow(Trajectory((), np.empty((2, 0)), np.array([0.0, 0.1]), rows))
        state = script.robot.state()
        assert state.stamp == pytest.approx(2.0, abs=0.1) and state.base[0] == pytest.approx(1.4, abs=0.02)
