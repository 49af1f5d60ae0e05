"""The rules that make every random kitchen one that the robot can work in."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from scripted_robot import PR2

from eafg_core.world.state import region_of
from eafg_core.world.transforms import apply, invert
from eafg_sim import Simulation, load_scene

INGREDIENTS = {"chicken_leg", "salt_shaker", "pepper_shaker"}


@pytest.fixture(scope="module")
def scenes():
    return [load_scene("random", seed) for seed in range(100)]


def span(solids):
    xs = np.vstack([solid.vertices for solid in solids])[:, 0]
    return xs.min(), xs.max()


def apart(a, b):
    return max(a[0] - b[1], b[0] - a[1])


def standing(scene):
    """Each object's region, and its corners from the middle of that region's floor."""
    found = {}
    for name, item in scene.world.items.items():
        if name != "pot_lid":
            region = region_of(scene.map, scene.world, name)
            pose = invert(region.pose) @ item.pose
            found[name] = region, pose, apply(pose, scene.map.kinds[item.kind].vertices)
    return found


def hidden_behind(scene):
    places = standing(scene)
    return [
        (front, back)
        for front, back in product(places, repeat=2)
        if places[front][0].name == places[back][0].name
        and places[front][0].role == "shelf"
        and places[front][1][1, 3] < places[back][1][1, 3]
        and abs(places[front][1][0, 3] - places[back][1][0, 3]) < 0.05
    ]


def test_each_has_what_a_soup_needs_and_no_carrot(scenes):
    for scene in scenes:
        types = [fixture.type for fixture in scene.map.fixtures.values()]
        assert [types.count(name) for name in ("fridge", "sink", "stove")] == [1, 1, 1]
        assert {"left_counter", "right_counter", "cabinet"} <= set(scene.map.fixtures)
        assert INGREDIENTS | {"pot", "pot_lid"} <= set(scene.world.items)
        assert "carrot" not in {item.kind for item in scene.world.items.values()}
    assert {len(scene.map.stores) for scene in scenes} == {3, 4, 5, 6}
    assert len({tuple(scene.map.fixtures) for scene in scenes}) > 90


def test_doors_are_narrow_hinged_either_way_and_have_room_at_the_hinge(scenes):
    hinges = set()
    for scene in scenes:
        fronts = {
            joint: span([solid.at(joint.frame) for solid in joint.solids])
            for joint in scene.map.joints.values()
            if not joint.is_switch
        }
        for door, (left, right) in ((joint, front) for joint, front in fronts.items() if joint.role == "door"):
            assert right - left <= 0.6 or door.fixture == "fridge"
            hinge = door.frame[0, 3]
            hinges.add((door.fixture == "fridge", hinge < left))
            others = [front for joint, front in fronts.items() if joint.fixture != door.fixture]
            assert min(apart((hinge, hinge), front) for front in others) >= 0.5
    assert len(hinges) == 4


def test_no_cabinet_hangs_over_the_sink_or_the_stove_and_shelves_are_in_reach(scenes):
    for scene in scenes:
        spans = {name: span(fixture.solids) for name, fixture in scene.map.fixtures.items()}
        cupboards = [name for name in scene.map.stores if not name.startswith("drawer")]
        assert all(apart(spans[a], spans[b]) >= 0.25 for a, b in product(cupboards, ("sink", "stove")))
        for region in scene.map.regions.values():
            assert region.role != "shelf" or 0.65 <= region.pose[2, 3] <= (1.35 if region.owner == "fridge" else 1.25)


def test_objects_stand_where_a_hand_reaches(scenes):
    for scene in scenes:
        places, rows = standing(scene), hidden_behind(scene)
        for name, (region, pose, corners) in places.items():
            (x, y, _), (width, depth, height) = pose[:3, 3], region.size
            assert corners[:, 2].min() == pytest.approx(0, abs=1e-9)
            if region.role == "container":
                assert math.hypot(x, y) < 0.03
                continue
            assert abs(x) <= width / 2 - 0.1
            assert corners[:, 2].max() <= height
            if name in {back for _, back in rows}:
                assert region.pose[2, 3] <= 1.15
                assert y + depth / 2 <= 0.23
            elif region.role == "drawer":
                assert y + depth / 2 >= 0.09
                assert corners[:, 1].max() + depth / 2 <= 0.3
            else:
                assert 0.09 <= y + depth / 2 <= (0.15 if region.role == "shelf" else 0.2)
        for a, b in combinations(places, 2):
            if places[a][0].name == places[b][0].name and not {(a, b), (b, a)} & set(rows):
                assert math.dist(places[a][1][:2, 3], places[b][1][:2, 3]) >= 0.12


def test_a_third_hide_an_ingredient_and_never_the_chicken_in_the_pot(scenes):
    behind = [back for scene in scenes for _, back in hidden_behind(scene)]
    potted = [name for scene in scenes for name, (region, *_) in standing(scene).items() if region.name == "pot"]
    assert set(behind) == INGREDIENTS
    assert set(potted) == INGREDIENTS - {"chicken_leg"}
    assert 20 <= len(behind) + len(potted) <= 47


def test_a_cereal_box_that_is_too_wide_to_grasp_has_room_to_slide(scenes):
    face_on = 0
    for scene in (scene for scene in scenes if "cereal_box" in scene.world.items):
        places = standing(scene)
        region, pose, corners = places.pop("cereal_box")
        if abs(pose[0, 1]) <= math.sin(math.radians(20)):
            continue
        face_on += 1
        beside = [c[:, 0] for r, p, c in places.values() if r.name == region.name and abs(p[0, 3] - pose[0, 3]) > 0.05]
        xs = np.concatenate([[-region.size[0] / 2, region.size[0] / 2], *beside])
        left, right = corners[:, 0].min() - xs[xs < pose[0, 3]].max(), xs[xs > pose[0, 3]].min() - corners[:, 0].max()
        assert min(left, right) >= 0.12
        assert max(left, right) >= 0.25
    assert face_on >= 3


def test_the_counters_have_room_for_the_lid_and_an_occluder(scenes):
    for scene in scenes:
        counters = [scene.map.regions[name] for name, f in scene.map.fixtures.items() if f.type == "counter"]
        taken = sum(np.ptp(c[:, 0]) for region, _, c in standing(scene).values() if region.role == "surface")
        assert sum(counter.size[0] >= 1.0 for counter in counters) >= 2
        assert sum(counter.size[0] for counter in counters) - taken >= 1.5


def test_the_robot_starts_clear_of_everything(scenes):
    for scene in scenes[:5]:
        with Simulation(scene, PR2, 0) as simulation:
            simulation.robot.drive(np.array([scene.start, np.add(scene.start, (0, 0, math.tau))]))
            assert simulation.truth().collisions == 0
