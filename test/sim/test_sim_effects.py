"""Seasoning, water and sliding follow from geometry."""

import numpy as np
import pytest
from scripted_robot import scene_with, scripted

from eafg_core.world.transforms import yaw_of

SALT_OUT = {"salt_shaker": {"on": "left_counter", "at": [0.0, 0.12]}}
NO_LID = {"pot_lid": None}


def shelf_over(x):
    """A board over the pot, too high to be its lid."""
    return {"board": {"type": "cabinet", "at": [x, 0.1], "size": [0.3, 0.3, 0.1], "bottom": 1.03}}


@pytest.mark.parametrize(
    ("objects", "fixtures", "aside", "turn", "seasoned"),
    [
        (NO_LID, {}, 0.0, 2.2, True),
        ({}, {}, 0.0, 2.2, False),
        (NO_LID, {}, 0.3, 2.2, False),
        (NO_LID, {}, 0.0, 1.3, False),
        (NO_LID, shelf_over(3.96), 0.0, 2.2, False),
    ],
    ids=["open pot", "closed lid", "beside the pot", "not tipped", "a board between"],
)
def test_salt_reaches_only_an_open_pot_straight_below(tmp_path, objects, fixtures, aside, turn, seasoned):
    pot = {"pot": {"on": "right_counter", "at": [0.0, 0.18]}}
    with scripted(scene_with(tmp_path, objects=SALT_OUT | pot | objects, fixtures=fixtures)) as script:
        script.take("salt_shaker", 0.06)
        script.lift(0.02)
        script.poise(np.array([3.96, 0.0, 1.25]), torso=0.3)
        script.slide_to(3.96 + aside, 0.18)
        script.roll(turn)
        script.roll(-turn)
        assert ("sprinkled(salt_shaker, pot)" in script.facts) == seasoned
        assert script.contacts == []


@pytest.mark.parametrize(
    ("objects", "fixtures", "filled"),
    [
        (NO_LID, {}, True),
        ({}, {}, False),
        (NO_LID, {"board": {"type": "cabinet", "at": [1.15, 0.2], "size": [0.2, 0.2, 0.1], "bottom": 0.9}}, False),
    ],
    ids=["open pot", "closed lid", "a board between"],
)
def test_water_fills_only_an_open_pot_under_the_spout(tmp_path, objects, fixtures, filled):
    with scripted(scene_with(tmp_path, objects={"pot": {"in": "sink"}} | objects, fixtures=fixtures)) as script:
        assert "filled(pot)" not in script.facts
        script.take_handle("faucet_handle")
        script.slide(0.03, 0.005)
        assert "turned_on(faucet_handle)" in script.facts
        assert ("filled(pot)" in script.facts) == filled
        assert script.contacts == []


def beside_a_box(tmp_path, x=0.0, yaw=90, **objects):
    box = {"cereal_box": {"on": "right_counter", "at": [x, 0.1], "yaw": yaw}, "pot": None, "pot_lid": None}
    return scene_with(tmp_path, objects=box | objects)


def push(script, distance, speed=0.1, width=0.0, aside=0.0):
    box = script.place_of("cereal_box")
    script.robot.grip(width)
    script.poise(box + np.array([-0.22, 0.0, 0.1]))
    script.slide_to(box[0] - 0.22, box[1] + aside)
    script.slide(x=distance, speed=speed)
    return script.place_of("cereal_box") - box


def test_shut_fingers_slide_an_object_along_its_support(tmp_path):
    with scripted(beside_a_box(tmp_path)) as script:
        first = push(script, 0.2)
        start = script.place_of("cereal_box")
        script.slide(x=0.1, speed=0.1)
        assert 0.08 < first[0] < 0.13
        assert script.place_of("cereal_box") - start == pytest.approx([0.1, 0, 0], abs=1e-3)
        script.slide(x=-0.1)
        assert "on(cereal_box, right_counter)" in script.facts
        assert script.contacts == []


@pytest.mark.parametrize("how", [{"speed": 0.2}, {"width": 0.04}], ids=["fast", "open"])
def test_any_other_push_is_a_collision_and_moves_nothing(tmp_path, how):
    with scripted(beside_a_box(tmp_path)) as script:
        assert not push(script, 0.2, **how).any()
        assert [other for _, other in script.contacts] == ["cereal_box"]


def test_a_push_excuses_no_later_blow_by_the_same_fingers(tmp_path):
    with scripted(beside_a_box(tmp_path)) as script:
        assert push(script, 0.2).any() and script.contacts == []
        script.slide(x=0.005, speed=0.2)
        assert [other for _, other in script.contacts] == ["cereal_box"]


def test_a_pushed_object_that_hits_another_is_a_collision(tmp_path):
    with scripted(beside_a_box(tmp_path, mug={"on": "right_counter", "at": [0.2, 0.1]})) as script:
        push(script, 0.3)
        assert script.contacts == [("cereal_box", "mug")]


def test_a_long_slow_push_leaves_the_object_rigid_and_unturned(tmp_path):
    with scripted(beside_a_box(tmp_path, yaw=87)) as script:
        push(script, 0.13)
        for _ in range(100):
            script.slide(x=0.002, speed=0.05)
        before, after = (w.items["cereal_box"].pose for w in (script.scene.world, script.simulation.truth().world))
        assert after[:3, :3] == pytest.approx(before[:3, :3], abs=1e-12)
        assert after[0, 3] - before[0, 3] > 0.2


def test_a_push_off_the_centre_of_mass_turns_an_object_as_its_limit_surface_says(tmp_path):
    """A force at the corner of a box of 6 by 20 cm turns it by 0.1 / ((0.06^2 + 0.2^2) / 12) radians a metre."""
    with scripted(beside_a_box(tmp_path, yaw=0)) as script:
        push(script, 0.18, aside=-0.085)
        before = script.simulation.truth().world.items["cereal_box"].pose
        script.slide(x=0.015, speed=0.05)
        after = script.simulation.truth().world.items["cereal_box"].pose
        turn = yaw_of(after) - yaw_of(before)
        assert turn > 0.05 and turn / (after[0, 3] - before[0, 3]) == pytest.approx(27.5, rel=0.1)
        assert script.contacts == []


def test_an_object_pushed_off_its_support_falls(tmp_path):
    with scripted(beside_a_box(tmp_path, x=0.35)) as script:
        assert push(script, 0.3)[2] == pytest.approx(-0.85, abs=1e-3)
