"""Ordinary kitchens, against what the manual promises of them."""

from itertools import combinations

import numpy as np
import pytest
from convex_gaps import gaps
from scripted_robot import PR2

from eafg.scene.clearances import clearances
from eafg_core.world.state import region_of
from eafg_core.world.transforms import apply, invert, yaw_of
from eafg_sim import Simulation, load_scene

SOUP = ("chicken_leg", "salt_shaker", "pepper_shaker", "pot")


@pytest.fixture(scope="module")
def scenes():
    return [load_scene("ordinary", seed) for seed in range(24)]


def worktop_stores(scene):
    fixtures = (scene.map.fixtures[name] for name in scene.map.stores)
    return [each for each in fixtures if each.name.startswith("unit_")]


def test_each_has_15_to_35_stores_clutter_and_what_a_soup_needs(scenes):
    for scene in scenes:
        assert 15 <= len(scene.map.stores) <= 35 and 10 <= len(scene.clutter) <= 20
        assert {"fridge", "sink", "stove"} <= set(scene.map.fixtures)
        assert set(scene.world.items) - scene.clutter == {*SOUP, "pot_lid"}
    assert len({scene.map.stores for scene in scenes}) == len(scenes)


def test_the_four_shapes_come_in_turn(scenes):
    for seed, scene in enumerate(scenes):
        ways = {round(np.degrees(yaw_of(each.pose))) % 360 for each in worktop_stores(scene)}
        assert ways in ([{0, 180}], [{0, 90}, {0, 270}], [{0, 90, 270}], [{0, 90, 180}, {0, 180, 270}])[seed % 4]


def test_galleys_and_islands_have_aisles_of_real_widths(scenes):
    widths = []
    for scene in (*scenes[::4], *scenes[3::4]):
        facing = [(a, b) for a, b in combinations(worktop_stores(scene), 2) if a.pose[:3, 1] @ b.pose[:3, 1] < -0.99]
        widths.append(min(-apply(invert(a.pose), b.pose[:3, 3])[1] for a, b in facing))
    assert 1.1 - 1e-6 <= min(widths) < 1.2 and 1.35 < max(widths) <= 1.5 + 1e-6


def test_the_soups_things_are_in_all_sorts_of_places(scenes):
    places = [region_of(scene.map, scene.world, name) for scene in scenes for name in SOUP]
    assert {region.role for region in places} == {"shelf", "drawer", "surface"}
    assert (
        len(
            {
                scene.map.fixtures[region.owner].type
                for scene in scenes
                for region in [region_of(scene.map, scene.world, "chicken_leg")]
            }
        )
        >= 4
    )


@pytest.mark.parametrize("seed", range(4))
def test_nothing_overlaps_and_the_robot_starts_free(scenes, seed):
    assert min(gaps(scenes[seed]).values()) > -0.0005
    with Simulation(scenes[seed], PR2, seed) as simulation:
        assert simulation.truth().collisions == 0


@pytest.mark.parametrize("seed", [2, 14, 19])
def test_the_fillers_let_every_drawer_pass_the_handles_round_the_corner(seed):
    stopped = [found.message for found in clearances(load_scene("ordinary", seed).map) if found.joint.slides]
    assert not [message for message in stopped if "opens only" in message]
