"""Random kitchens, against what the manual promises of them and against Bullet's collision test."""

import math
from itertools import product

import numpy as np
import pybullet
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


@pytest.mark.parametrize("seed", range(20))
def test_nothing_overlaps_and_each_door_and_drawer_opens_fully(scenes, seed):
    scene, client = scenes[seed], pybullet.connect(pybullet.DIRECT)

    def hull(solid):
        shape = pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=solid.vertices, physicsClientId=client)
        return shape, solid.vertices.min(axis=0), solid.vertices.max(axis=0)

    def hulls(solids, pose):
        return [hull(solid.at(pose)) for solid in solids if not solid.paint]

    def overlap(first, second):
        # Bullet pads each hull by 1 mm, so two that only touch are 2 mm deep in each other.
        return any(
            point[8] < -0.003
            for (a, low, high), (b, other_low, other_high) in product(first, second)
            if (low < other_high).all() and (other_low < high).all()
            for point in pybullet.getClosestPoints(
                -1, -1, 0.0, collisionShapeA=a, collisionShapeB=b, physicsClientId=client
            )
        )

    try:
        objects = {name: hulls(scene.map.kinds[i.kind].solids, i.pose) for name, i in scene.world.items.items()}
        bodies = {name: hulls(joint.solids, joint.pose(0.0)) for name, joint in scene.map.joints.items()} | objects
        bodies |= {name: hulls(fixture.solids, np.eye(4)) for name, fixture in scene.map.fixtures.items()}
        assert overlap(objects["pot"], objects["pot"])
        assert not [(a, b) for a, b in product(objects, bodies) if a != b and overlap(bodies[a], bodies[b])]
        for name, joint in scene.map.joints.items():
            riders = {item for item, (region, *_) in standing(scene).items() if joint.slides and name in region.doors}
            swept = [part for at in np.linspace(0, joint.travel, 8) for part in hulls(joint.solids, joint.pose(at))]
            others = bodies.keys() - {name, joint.fixture, *riders}
            assert not [(name, other) for other in others if overlap(swept, bodies[other])]
    finally:
        pybullet.disconnect(client)


def test_a_third_hide_an_ingredient_and_never_the_chicken_in_the_pot(scenes):
    behind = [back for scene in scenes for _, back in hidden_behind(scene)]
    potted = [name for scene in scenes for name, (region, *_) in standing(scene).items() if region.name == "pot"]
    assert set(behind) == INGREDIENTS
    assert set(potted) == INGREDIENTS - {"chicken_leg"}
    assert 20 <= len(behind) + len(potted) <= 47


def test_two_counters_are_wide_and_the_pot_has_one_to_itself(scenes):
    for scene in scenes:
        widths = [np.ptp(span(f.solids)) for f in scene.map.fixtures.values() if f.type == "counter"]
        regions = {name: region.name for name, (region, *_) in standing(scene).items()}
        assert sum(width > 0.999 for width in widths) >= 2 and [*regions.values()].count(regions["pot"]) == 1


def test_the_robot_starts_clear_of_everything(scenes):
    for scene in scenes[:5]:
        with Simulation(scene, PR2, 0) as simulation:
            simulation.robot.drive(np.array([scene.start, np.add(scene.start, (0, 0, math.tau))]))
            assert simulation.truth().collisions == 0
