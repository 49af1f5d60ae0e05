import math
from dataclasses import replace

import numpy as np
import pydantic
import pytest

from eafg_core.errors import InputError
from eafg_core.randomness import keyed
from eafg_core.world.facts import facts, with_effects
from eafg_core.world.fixtures import AnyFixture, build_map
from eafg_core.world.kinds import KindSpec, bundled_kinds
from eafg_core.world.literals import Literal, literal
from eafg_core.world.robot import load_robot
from eafg_core.world.state import Hold, Item, WorldState, regions, with_joint, with_pose
from eafg_core.world.transforms import apply, shift, transform

FIXTURES = {
    "sink": {"type": "sink", "at": [0, 0], "size": [0.8, 0.6, 0.85]},
    "stove": {"type": "stove", "at": [1, 0], "size": [0.66, 0.6, 0.85]},
    "drawer": {"type": "drawer", "at": [2, 0], "size": [0.6, 0.6, 0.85]},
    "larder": {"type": "cabinet", "at": [4, -1], "yaw": -90, "size": [0.9, 0.5, 1.8], "shelves": [1], "hinge": "both"},
}


def map_of(fixtures):
    specs = pydantic.TypeAdapter(dict[str, AnyFixture]).validate_python(fixtures)
    return build_map(specs, bundled_kinds(), (-2, -3, 5, 1))


MAP = map_of(FIXTURES)


def state_with(joints=None, **poses):
    items = {name: Item(name, name, pose) for name, pose in poses.items()}
    return WorldState(items, {**WorldState.closed(MAP).joints, **(joints or {})})


def said(state):
    return set(map(str, facts(MAP, with_effects(MAP, state))))


def test_an_open_pot_fills_under_a_running_faucet_and_nowhere_else():
    under = shift(*MAP.regions["sink"].spot_in_world)
    running = {"faucet_handle": 0.7}
    assert "filled(pot)" in said(state_with(running, pot=under))
    assert "filled(pot)" not in said(state_with(pot=under))
    assert "filled(pot)" not in said(state_with(running, pot=shift(x=0.14) @ under))
    assert "filled(pot)" not in said(state_with(running, pot=under, pot_lid=shift(z=0.16) @ under))


def test_a_tipped_pot_loses_its_water():
    full = replace(state_with(pot=shift(z=1.2)), marks=frozenset({literal("filled", "pot")}))
    assert "filled(pot)" in said(full)
    assert "filled(pot)" not in said(with_pose(MAP, full, "pot", transform((0, 0, 1.2), (0.7, 0, 0))))


def test_only_the_burner_s_own_knob_heats_the_pot():
    left = MAP.regions["left_burner"].pose
    assert "heated(pot)" in said(state_with({"left_knob": 1.5}, pot=left))
    assert "heated(pot)" not in said(state_with({"right_knob": 1.5}, pot=left))
    assert "heated(pot)" not in said(state_with({"left_knob": 1.5}, pot=shift(z=0.05) @ left))


@pytest.mark.parametrize(("tilt", "aside", "seasons"), [(120, 0.0, True), (80, 0.0, False), (120, 0.3, False)])
def test_a_shaker_seasons_only_when_tipped_over_the_pot(tilt, aside, seasons):
    pot = MAP.regions["left_burner"].pose
    state = state_with(pot=pot, salt_shaker=pot @ transform((aside, 0.1, 0.35), (math.radians(tilt), 0, 0)))
    assert ("sprinkled(salt_shaker, pot)" in said(replace(state, held=Hold("salt_shaker", np.eye(4))))) == seasons


def test_contents_and_lid_ride_with_a_pot_and_objects_with_a_drawer():
    pot, tray = MAP.regions["left_burner"].pose, MAP.regions["drawer_bottom"].pose
    state = state_with(pot=pot, onion=pot @ shift(z=0.008), pot_lid=pot @ shift(z=0.16), carrot=tray)
    state = with_joint(MAP, with_pose(MAP, state, "pot", MAP.regions["drawer_top"].pose), "drawer_slide", 0.4)
    assert {"in(onion, pot)", "on(pot_lid, pot)", "on(pot, drawer_top)", "in(carrot, drawer)"} <= said(state)
    assert np.allclose(state.items["carrot"].pose, shift(y=-0.4) @ tray)
    assert np.allclose(regions(MAP, state)["drawer_bottom"].pose, shift(y=-0.4) @ tray)


def test_doors_of_either_hinge_swing_outwards_in_a_turned_fixture():
    for name in ("larder_left_door", "larder_right_door"):
        door = MAP.joints[name]
        assert apply(door.pose(door.travel), door.handle.pose[:3, 3])[0] < 4 - 0.35


def test_a_door_ajar_is_neither_open_nor_closed():
    assert not any("larder_left_door" in fact for fact in said(state_with({"larder_left_door": 0.5})))


def test_a_kind_from_one_box_stands_on_its_origin(tmp_path):
    kind = KindSpec(box=(0.1, 0.04, 0.06)).build("brick", tmp_path)
    assert np.allclose(kind.size, (0.1, 0.04, 0.06)) and kind.vertices[:, 2].min() == 0 and kind.symmetry == 2
    assert kind.displacement(transform(rpy=(0, 0, math.pi)), np.eye(4)) == pytest.approx(0)


def test_literals_read_back_and_malformed_ones_are_refused():
    assert str(Literal.parse(" In( onion,pot ) ")) == "in(onion, pot)"
    for text in ("in", "in()", "in(a,)", "in(a(b))"):
        with pytest.raises(InputError, match="not a literal"):
            Literal.parse(text)


def test_generators_differ_by_purpose_and_repeat():
    assert keyed(1, "a", 2).random() == keyed(1, "a", 2).random() != keyed(1, "a2").random()


def test_an_unknown_robot_is_named_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'pr2'"):
        load_robot("pr3")
