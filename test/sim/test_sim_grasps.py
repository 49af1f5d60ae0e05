"""Objects are held only by fingers that close on them, and fall when they open."""

import math

import numpy as np
import pytest
from scripted_robot import AHEAD, scene_with, scripted

from eafg_core.world.transforms import tilt_of

SALT_OUT = {"salt_shaker": {"on": "left_counter", "at": [0.0, 0.12]}}
OPEN_POT = {"pot_lid": None, "pot": {"on": "right_counter", "at": [0.0, 0.18], "yaw": 90}}


def test_a_grasp_in_the_air_holds_nothing_and_closes_fully(tmp_path):
    with scripted(scene_with(tmp_path, objects=SALT_OUT)) as script:
        spot = script.place_of("salt_shaker")
        script.poise(spot + np.array([0, 0, 0.06]))
        script.slide_to(spot[0], spot[1] - 0.05)
        script.robot.grip(0.0)
        script.lift(0.1)
        assert script.robot.state().width == 0
        assert "holding(salt_shaker)" not in script.facts
        assert np.array_equal(script.place_of("salt_shaker"), spot)
        assert script.contacts == []


def test_fingers_centre_an_object_carry_it_and_put_it_down(tmp_path):
    with scripted(scene_with(tmp_path, objects=SALT_OUT)) as script:
        spot = script.place_of("salt_shaker")
        script.take("salt_shaker", 0.06, aside=0.012)
        assert script.robot.state().width == pytest.approx(0.05, abs=0.001)
        assert script.place_of("salt_shaker") - spot == pytest.approx([0.012, 0, 0], abs=5e-4)
        script.lift(0.05)
        script.slide(x=0.2)
        script.lift(-0.047)
        assert "holding(salt_shaker)" in script.facts
        script.let_go()
        script.slide(y=-0.3)
        assert script.place_of("salt_shaker") - spot == pytest.approx([0.212, 0, 0], abs=5e-4)
        assert "on(salt_shaker, left_counter)" in script.facts
        assert script.contacts == []


def test_fingers_that_stop_short_of_an_object_do_not_hold_it(tmp_path):
    with scripted(scene_with(tmp_path, objects=SALT_OUT)) as script:
        spot = script.place_of("salt_shaker")
        script.poise(spot + np.array([0, 0, 0.06]))
        script.slide_to(*spot[:2])
        script.robot.grip(0.06)
        assert script.robot.state().width == 0.06
        assert "holding(salt_shaker)" not in script.facts


@pytest.mark.parametrize(
    "shape",
    [{"cylinder": [0.05, 0.1]}, {"parts": [{"cylinder": [0.05, 0.1]}]}, {"vessel": {"diameter": 0.05, "height": 0.1}}],
    ids=lambda shape: next(iter(shape)),
)
def test_what_is_no_grip_stops_the_fingers_but_is_not_held(tmp_path, shape):
    kinds = {"egg": {**shape, "grip": False}}
    with scripted(scene_with(tmp_path, kinds=kinds, objects={"egg": {"on": "left_counter"}})) as script:
        script.take("egg", 0.06)
        assert script.robot.state().width == pytest.approx(0.05, abs=0.002)
        assert "holding(egg)" not in script.facts
        script.lift(0.12)
        assert script.robot.state().width == 0


@pytest.mark.parametrize(
    ("shape", "height", "short", "held"),
    [
        ({"cylinder": [0.08, 0.07], "taper": 0.3}, 0.035, 0.0, True),
        ({"cylinder": [0.12, 0.05], "taper": 0.05}, 0.042, 0.0, False),
        ({"box": [0.05, 0.05, 0.1], "mass": 9}, 0.06, 0.0, True),
        ({"box": [0.05, 0.05, 0.1], "mass": 14}, 0.06, 0.0, False),
        ({"box": [0.04, 0.3, 0.1], "mass": 0.3}, 0.06, 0.13, True),
        ({"box": [0.04, 0.3, 0.1], "mass": 1.5}, 0.06, 0.13, False),
    ],
    ids=["20_degrees", "49_degrees", "9_kg", "14_kg", "light_by_its_end", "heavy_by_its_end"],
)
def test_friction_holds_faces_within_its_cone_and_a_weight_within_its_limit(tmp_path, shape, height, short, held):
    """With 0.7 and 80 N: 35 degrees, 11.4 kg, and about 1 N m on a whole pad."""
    thing = {"thing": {"on": "right_counter", "at": [0, 0.16], "yaw": 0}, "pot": None, "pot_lid": None}
    with scripted(scene_with(tmp_path, kinds={"thing": shape}, objects=thing)) as script:
        script.take("thing", height, short=short)
        assert script.robot.state().width > 0.01
        assert ("holding(thing)" in script.facts) == held


def test_nothing_is_fetched_through_a_closed_door(tmp_path):
    with scripted(scene_with(tmp_path, objects={"salt_shaker": {"in": "fridge_shelf_2", "at": [0, 0.1]}})) as script:
        script.take("salt_shaker", 0.06)
        assert script.tool[1, 3] < 0
        script.slide(y=-0.4)
        assert {"in(salt_shaker, fridge)", "closed(fridge_door)"} <= script.facts
        assert [other for _, other in script.contacts] == ["fridge_door"]


def test_a_pot_held_by_its_rim_takes_its_contents_along(tmp_path):
    objects = OPEN_POT | {"onion": {"in": "pot"}}
    with scripted(scene_with(tmp_path, objects=objects)) as script:
        pot, onion = script.place_of("pot"), script.place_of("onion")
        script.poise(pot + np.array([0.136, 0, 0.22]), pitch=AHEAD, torso=0.2, reach=0.85)
        script.slide_to(pot[0] + 0.136, pot[1])
        script.lift(-0.08)
        script.robot.grip(0.0)
        assert script.robot.state().width == pytest.approx(0.008, abs=0.001)
        script.lift(0.1)
        assert script.place_of("onion") - onion == pytest.approx([0, 0, 0.1], abs=1e-3)
        assert {"holding(pot)", "in(onion, pot)"} <= script.facts
        assert script.contacts == []


def test_a_container_turned_over_loses_what_was_in_it(tmp_path):
    kinds = {"cup": {"vessel": {"diameter": 0.07, "height": 0.1}}, "bean": {"ellipsoid": [0.02, 0.02, 0.02]}}
    objects = {"cup": {"on": "left_counter", "at": [0.0, 0.1]}, "bean": {"in": "cup"}}
    with scripted(scene_with(tmp_path, kinds=kinds, objects=objects)) as script:
        script.take("cup", 0.06)
        script.lift(0.15)
        assert {"holding(cup)", "in(bean, cup)"} <= script.facts
        script.roll(math.pi)
        assert {"holding(cup)", "on(bean, left_counter)"} <= script.facts
        assert script.contacts == []


def test_the_lid_comes_off_by_its_knob_and_rests_on_the_rim_again(tmp_path):
    with scripted(scene_with(tmp_path)) as script:
        script.take("pot_lid", 0.055)
        assert script.robot.state().width == pytest.approx(0.036, abs=0.002)
        script.lift(0.05)
        assert "on(pot_lid, pot)" not in script.facts
        script.slide(x=0.008)
        script.lift(-0.047)
        script.let_go()
        assert "on(pot_lid, pot)" in script.facts
        assert script.contacts == []


def test_a_held_object_that_hits_something_is_a_collision(tmp_path):
    with scripted(scene_with(tmp_path, objects=SALT_OUT)) as script:
        script.take("salt_shaker", 0.06)
        script.lift(-0.004)
        assert script.contacts == [("left_counter", "salt_shaker")]


def test_ingredients_dropped_on_one_spot_all_come_to_rest_in_the_pot(tmp_path):
    names = ["onion", "potato", "tomato", "chicken_leg", "carrot"]
    objects = {name: {"on": "left_counter", "at": [0.2 * i - 0.4, 0.085], "yaw": -90} for i, name in enumerate(names)}
    with scripted(scene_with(tmp_path, objects=OPEN_POT | objects)) as script:
        pot = script.place_of("pot")
        for name in names:
            script.take(name, 0.025, short=0.03 * (name == "chicken_leg"), pitch=0.6)
            script.lift(0.2)
            script.slide(y=-0.5)
            script.slide_to(*pot[:2])
            script.let_go()
        world = script.simulation.truth().world
        for name in names:
            assert f"in({name}, pot)" in script.facts
            assert script.place_of(name)[2] + script.scene.map.kinds[name].size[2] < pot[2] + 0.16
            assert tilt_of(world.items[name].pose) < 1e-3
        assert script.contacts == []


@pytest.mark.parametrize(("from_edge", "height"), [(0.01, 0.85), (-0.01, 0.0)])
def test_an_object_let_go_at_an_edge_stays_only_if_its_centre_is_over_the_support(tmp_path, from_edge, height):
    with scripted(scene_with(tmp_path, objects=SALT_OUT)) as script:
        script.take("salt_shaker", 0.06)
        script.lift(0.01)
        script.slide(y=from_edge - 0.12)
        script.let_go()
        assert script.place_of("salt_shaker")[2] == pytest.approx(height, abs=1e-3)


def test_a_slipping_grasp_closes_fully_and_leaves_the_object_without_a_collision(tmp_path):
    with scripted(scene_with(tmp_path, objects=SALT_OUT, faults={"slip": 1})) as script:
        spot = script.place_of("salt_shaker")
        script.take("salt_shaker", 0.06)
        assert script.robot.state().width == 0
        script.lift(0.01)
        script.let_go()
        script.slide(y=-0.3)
        assert np.array_equal(script.place_of("salt_shaker"), spot)
        assert script.contacts == []


def test_grasps_slip_at_the_given_rate_and_the_seed_says_which(tmp_path):
    def slips(seed):
        with scripted(scene_with(tmp_path, objects=SALT_OUT, faults={"slip": 0.3}), seed) as script:
            script.take("salt_shaker", 0.06)
            found = []
            for _ in range(60):
                found.append(script.robot.state().width == 0)
                script.let_go()
                script.robot.grip(0.0)
            return found

    first = slips(1)
    assert abs(sum(first) - 18) < 3 * math.sqrt(60 * 0.3 * 0.7)
    assert first == slips(1) != slips(2)
