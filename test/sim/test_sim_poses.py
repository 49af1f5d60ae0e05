"""Scenes whose objects lie, are turned, are stacked, or are on the floor."""

import time
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from eafg_core.errors import InputError
from eafg_core.world.facts import facts
from eafg_core.world.robot import load_robot
from eafg_core.world.state import with_joint, with_pose
from eafg_core.world.transforms import apply, shift
from eafg_sim import Simulation, load_scene
from eafg_sim.gazebo.export import export_world
from eafg_sim.scenes.scene import salvage_scene

KINDS = """
kinds:
  can: {cylinder: [0.066, 0.11]}
  plate: {cylinder: [0.24, 0.02]}
  key: {box: [0.045, 0.02, 0.006]}
  bowl: {vessel: {diameter: 0.16, height: 0.07}}
"""


@pytest.fixture
def load(tmp_path):
    def load(objects, seed=0, more=""):
        (tmp_path / "poses.yaml").write_text(f"extends: pantry{KINDS}objects: {{{objects}}}\n{more}")
        return load_scene(tmp_path / "poses.yaml", seed)

    return load


def corners(scene, name):
    item = scene.world.items[name]
    return apply(item.pose, scene.map.kinds[item.kind].vertices)


def about(scene, name, world=None):
    return {str(fact) for fact in facts(scene.map, world or scene.world) if fact.args[0] == name}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kind", "height"), [("milk_carton", 0.07), ("cereal_box", 0.06), ("salt_shaker", 0.05), ("key", 0.006)]
)
def test_what_lies_is_on_its_broadest_side_and_fits_a_drawer(load, kind, height, seed):
    scene = load(f"onion: null, it: {{kind: {kind}, in: drawer, lying: true}}", seed)
    heights = corners(scene, "it")[:, 2]
    assert (heights.min(), np.ptp(heights)) == pytest.approx((scene.map.regions["drawer_bottom"].pose[2, 3], height))
    assert {"in(it, drawer)", "on(it, drawer_bottom)"} <= about(scene, "it")


@pytest.mark.parametrize("rpy", [[0, 0, 40], [90, 0, 30], [0, -90, 0], [180, 0, 10]])
def test_rpy_is_in_degrees_and_at_is_the_middle_of_the_footprint(load, rpy):
    scene = load(f"milk: {{on: end_counter, at: [0.1, 0.14], rpy: {rpy}}}")
    turn = Rotation.from_euler("xyz", rpy, degrees=True).as_matrix()
    assert scene.world.items["milk"].pose[:3, :3] == pytest.approx(turn)
    assert apply(scene.world.items["milk"].pose, np.array([0, 0, 0.1]))[:2] == pytest.approx([5.61, 0.14])
    assert corners(scene, "milk")[:, 2].min() == pytest.approx(0.85)


@pytest.mark.parametrize(("roll", "height"), [(10, 0.2), (40, 0.07)])
def test_a_turn_that_is_not_stable_tips_over_to_one_that_is(load, roll, height):
    scene = load(f"milk: {{on: end_counter, rpy: [{roll}, 0, 0]}}")
    assert np.ptp(corners(scene, "milk")[:, 2]) == pytest.approx(height)


@pytest.mark.parametrize("seed", range(3))
def test_a_stack_counts_as_in_the_place_that_holds_it(load, seed):
    tower = "corn: {kind: can, on: end_counter}, beans: {kind: can, on: corn}, peas: {kind: can, on: beans}"
    scene = load(
        f"{tower}, key: {{on: peas}}, plate: {{in: drawer}}, onion: {{on: plate}}, tomato: {{on: plate}}", seed
    )
    assert about(scene, "key") == {"on(key, peas)", "on(key, end_counter)"}
    assert corners(scene, "key")[:, 2].min() == pytest.approx(0.85 + 0.33)
    opened = with_joint(scene.map, scene.world, "drawer_slide", 0.3)
    assert {"on(onion, plate)", "on(onion, drawer_bottom)", "in(onion, drawer)"} <= about(scene, "onion", opened)
    assert "on(tomato, plate)" in about(scene, "tomato", opened)
    assert about(scene, "pot_lid") == {"on(pot_lid, pot)"}


def test_a_thin_thing_bears_what_hides_it(load):
    scene = load("key: {on: end_counter}, cereal_box: {on: key, lying: true}")
    assert about(scene, "key") == {"on(key, end_counter)"}
    assert about(scene, "cereal_box") == {"on(cereal_box, key)", "on(cereal_box, end_counter)"}


def test_a_container_takes_along_what_lies_in_it_and_on_its_lid(load):
    scene = load("milk: {in: pot, lying: true}, key: {on: milk}, can: {on: pot_lid}")
    moved = with_pose(scene.map, scene.world, "pot", shift(0.05) @ scene.world.items["pot"].pose)
    assert about(scene, "key", moved) == {"in(key, pot)", "on(key, milk)"}
    for name in ("milk", "key", "pot_lid", "can"):
        assert (moved.items[name].pose - scene.world.items[name].pose)[:3, 3] == pytest.approx([0.05, 0, 0])


@pytest.mark.parametrize("seed", range(4))
def test_what_is_on_the_floor_is_clear_of_the_start_and_the_furniture(load, seed):
    scene = load("milk: {on: floor, lying: true}, can: {on: floor, at: [6, -2]}, key: {on: can}", seed)
    assert about(scene, "milk") == {"on(milk, floor)"}
    assert about(scene, "key") == {"on(key, can)", "on(key, floor)"}
    assert scene.world.items["can"].pose[:3, 3] == pytest.approx([6, -2, 0])
    assert np.linalg.norm(corners(scene, "milk")[:, :2] - scene.start[:2], axis=1).min() > 0.9
    with Simulation(scene, load_robot("pr2"), seed) as simulation:
        assert not simulation.truth().collisions


def test_an_export_for_gazebo_has_each_object_as_it_rests(load, tmp_path):
    scene = load(
        "milk: {in: drawer, lying: true}, onion: null, mug: {on: end_counter, rpy: [180, 0, 40]}, "
        "can: {on: floor, rpy: [0, 90, 20]}, plate: {on: left_counter}, tomato: {on: plate}"
    )
    world = ElementTree.parse(export_world(scene, load_robot("pr2"), tmp_path))
    supports = {"milk": scene.map.regions["drawer_bottom"].pose[2, 3], "mug": 0.85, "can": 0.0, "tomato": 0.87}
    for name, support in supports.items():
        model, true = world.find(f"world/model[@name='{name}']"), scene.world.items[name].pose
        pose = np.array(model.findtext("pose").split(), float)
        turn = Rotation.from_quat(pose[3:])
        assert turn.as_matrix() == pytest.approx(true[:3, :3], abs=1e-4)
        assert pose[:3] == pytest.approx(true[:3, 3], abs=0.001)
        balls = [each for each in model.iter("collision") if each.findtext("geometry/sphere/radius") == "0.002"]
        balls = turn.apply([np.array(ball.findtext("pose").split()[:3], float) for ball in balls]) + pose[:3]
        feet = balls[np.abs(balls[:, 2] - 0.002 - support) < 1e-4, :2]
        balance = turn.apply(np.array(model.findtext("link/inertial/pose").split()[:3], float)) + pose[:3]
        assert Delaunay(feet).find_simplex(balance[:2]) >= 0, f"{name} would tip or roll off its feet"


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ("can: {on: potato}", "objects.can.on: it cannot rest on potato, which has no level top"),
        ("can: {on: end_counter, lying: true}, key: {on: can}", "cannot rest on can"),
        ("can: {on: end_counter}, plate: {on: can, at: [0.05, 0]}", "it would fall off can"),
        ("can: {on: end_counter}, mug: {on: can}, tomato: {on: can}", "does not fit on can|fall off can"),
        ("can: {in: drawer}, tomato: {on: can}", r"x 0.17 with tomato on it, it does not fit in drawer"),
        ("can: {on: end_counter}, key: {on: can, side: left}", "no side"),
        ("bowl: {on: end_counter, rpy: [180, 0, 0]}, key: {in: bowl}", "bowl does not stand upright"),
        ("can: {in: pot}, mug: {on: can}", "too tall to fit in pot under pot_lid"),
        ("can: {on: floor, at: [0.4, 0.3]}", "does not fit on floor. Its spot is at x 0.4, y 0.3"),
        ("can: {on: floor, at: [30, 0]}", "does not fit on floor"),
        ("can: {on: flor}", "Did you mean 'floor'"),
        ("can: {on: floor}, key: {behind: can}", "the floor has no front"),
        ("can: {on: floor, lying: true, rpy: [0, 0, 1]}", "does not go with lying"),
    ],
)
def test_what_cannot_rest_or_fit_is_refused(load, objects, message):
    with pytest.raises(InputError, match=message):
        load(objects)


def test_a_counter_the_size_of_a_hall_is_refused(load):
    with pytest.raises(InputError, match=r"fixtures.hall.size: it has 108.3 cubic metres to search"):
        load("", more="fixtures: {hall: {type: counter, at: [0, 1], size: [19, 19, 0.85]}}")


def test_sixty_mugs_on_one_counter_are_refused_at_once(tmp_path):
    mugs = "".join(f"  mug_{n}: {{kind: mug, on: left_counter}}\n" for n in range(60))
    (tmp_path / "mugs.yaml").write_text(f"extends: kitchen\nobjects:\n{mugs}")
    began, errors = time.thread_time(), []
    scene = salvage_scene(tmp_path / "mugs.yaml", 0, errors.append)
    assert time.thread_time() - began < 5
    assert len(errors) > 45
    assert len(errors) + sum(name.startswith("mug_") for name in scene.world.items) == 60
