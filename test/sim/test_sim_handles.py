"""A joint moves only while its handle is held, and only where it can go."""

import math

import numpy as np
import pytest
from scripted_robot import AHEAD, scene_with, scripted

HINGE = np.zeros(2)
"""Of the fridge's door."""


def test_a_door_follows_the_hand_that_holds_its_handle(tmp_path):
    with scripted(scene_with(tmp_path)) as script:
        script.take_handle("fridge_door")
        assert script.robot.state().width == pytest.approx(0.02, abs=0.001)
        script.swing(HINGE, -1.2)
        assert script.position_of("fridge_door") == pytest.approx(1.2, abs=1e-3)
        assert "opened(fridge_door)" in script.facts
        script.let_go()
        script.slide(-0.2 * math.sin(1.2), -0.2 * math.cos(1.2))
        assert script.position_of("fridge_door") == pytest.approx(1.2, abs=1e-3)
        assert script.contacts == []


def test_the_same_pull_without_the_handle_moves_no_door(tmp_path):
    with scripted(scene_with(tmp_path)) as script:
        script.take_handle("fridge_door", short=0.04)
        assert script.robot.state().width == 0
        script.swing(HINGE, -1.2)
        assert script.position_of("fridge_door") == 0
        assert script.contacts == []


def test_pushing_on_an_open_door_is_a_collision_and_does_not_close_it(tmp_path):
    with scripted(scene_with(tmp_path, opened=("fridge_door",))) as script:
        script.poise(np.array([0.5, 0.0, 1.0]))
        script.slide_to(0.5, -0.6)
        script.slide(x=-0.8)
        assert script.position_of("fridge_door") == math.pi / 2
        assert [other for _, other in script.contacts] == ["fridge_door"]


def test_a_hand_that_leaves_the_arc_stalls(tmp_path):
    with scripted(scene_with(tmp_path)) as script:
        script.take_handle("fridge_door")
        start = script.tool[:3, 3]
        script.slide(y=-0.6)
        radius = math.dist(start[:2], HINGE)
        assert 0.01 < math.dist(script.tool[:2, 3], HINGE) - radius <= 0.02
        assert "opened(fridge_door)" not in script.facts


@pytest.mark.parametrize(("faults", "travel"), [({"jammed": ["fridge_door"]}, (0.0, 0.02)), ({"slip": 1}, (0.5, 2))])
def test_a_jammed_door_stalls_the_robot_and_a_slipped_one_stays_behind(tmp_path, faults, travel):
    with scripted(scene_with(tmp_path, faults=faults)) as script:
        script.take_handle("fridge_door")
        start = script.tool[:3, 3]
        script.swing(HINGE, -1.2)
        assert travel[0] <= math.dist(script.tool[:3, 3], start) <= travel[1]
        assert script.position_of("fridge_door") == 0
        script.let_go()
        script.slide(y=-0.2)
        assert script.contacts == []


def test_a_door_that_swings_into_something_is_a_collision(tmp_path):
    fixtures = {"post": {"type": "wall", "at": [0.25, -0.3], "size": [0.1, 0.1, 2.0]}}
    with scripted(scene_with(tmp_path, fixtures=fixtures)) as script:
        script.take_handle("fridge_door")
        script.swing(HINGE, -1.2)
        assert script.contacts == [("post", "fridge_door")]
        assert script.position_of("fridge_door") < 0.7


def test_a_drawer_carries_its_contents_and_stops_at_its_end(tmp_path):
    with scripted(scene_with(tmp_path, extends="pantry")) as script:
        onion = script.place_of("onion")
        script.take_handle("drawer_slide", roll=AHEAD)
        script.slide(y=-0.6)
        assert script.place_of("onion") - onion == pytest.approx([0, -0.4, 0], abs=1e-6)
        assert script.tool[1, 3] == pytest.approx(-0.475, abs=0.021)
        assert {"opened(drawer_slide)", "in(onion, drawer)"} <= script.facts
        assert script.contacts == []


@pytest.mark.parametrize(("knob", "heated"), [("left_knob", True), ("right_knob", False)])
def test_a_pot_is_heated_by_the_knob_of_its_own_burner(tmp_path, knob, heated):
    with scripted(scene_with(tmp_path, objects={"pot": {"on": "left_burner"}})) as script:
        script.take_handle(knob)
        script.roll(-1.0)
        assert script.position_of(knob) == pytest.approx(1.0, abs=1e-3)
        assert ("heated(pot)" in script.facts) == heated
        assert script.contacts == []


def test_a_jammed_knob_stops_the_wrist_within_a_few_degrees(tmp_path):
    with scripted(scene_with(tmp_path, faults={"jammed": "left_knob"})) as script:
        script.take_handle("left_knob")
        before = script.robot.state().joints["l_wrist_roll_joint"]
        script.roll(-1.0)
        assert abs(script.robot.state().joints["l_wrist_roll_joint"] - before) < math.radians(5)
        assert "turned_off(left_knob)" in script.facts
