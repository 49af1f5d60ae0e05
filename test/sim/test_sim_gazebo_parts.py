"""The parts of the Gazebo engine that need no Gazebo: its world, its pacing, and which touches are collisions."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scripted_robot import PR2, scene_with

from eafg.cli import main
from eafg_core.world.state import Hold
from eafg_sim import load_scene
from eafg_sim.bodies import Bodies
from eafg_sim.gazebo.export import export_world
from eafg_sim.gazebo.setpoints import set_points
from eafg_sim.judge.contacts import ContactClassifier, ContactPoint, Gripper

STEP = 0.002


def test_without_gazebo_the_message_says_how_to_install_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("EAFG_GAZEBO", str(tmp_path))
    assert main(["run", "make chicken soup", "--sim", "gazebo", "--out", str(tmp_path / "run")]) == 2
    assert "make gazebo" in capsys.readouterr().err and not (tmp_path / "run").exists()


def test_an_export_stands_alone_and_overwrites_nothing(tmp_path, capsys):
    out = tmp_path / "my world"
    assert main(["scene", "export", "pantry", "--markers", "--out", str(out)]) == 0
    assert capsys.readouterr().out == f"{out / 'world.sdf'}\n"
    world = ElementTree.parse(out / "world.sdf").find("world")
    assert all((out / uri.text).is_file() and not uri.text.startswith("/") for uri in world.iter("uri"))
    assert all(plugin.get("name").startswith("gz::sim::systems::") for plugin in world.findall("plugin"))
    for model in (model for model in world.findall("model") if model.find("static") is None):
        inertia = {each.tag: float(each.text) for each in model.find("link/inertial/inertia")}
        matrix = [[inertia["i" + "".join(sorted(a + b))] for a in "xyz"] for b in "xyz"]
        least, middle, most = np.linalg.eigvalsh(matrix)
        assert 0.02 < float(model.findtext("link/inertial/mass")) < 20 and 0 < most < least + middle
    assert main(["scene", "export", "kitchen", "--out", str(out)]) == 2
    assert "not an empty folder" in capsys.readouterr().err


def test_any_names_become_distinct_models(tmp_path):
    names = ("crème fraîche", "creme fraiche", "world", "robot", "洋葱", "土豆")
    objects = {name: {"kind": "onion", "on": "left_counter"} for name in names}
    world = ElementTree.parse(export_world(scene_with(tmp_path, objects=objects), PR2, tmp_path))
    models = [model.get("name") for model in world.iter("model")]
    assert len(set(models)) == len(models) and all(name.isascii() and name.isidentifier() for name in models)
    assert not {"world", "robot"} & set(models)


@pytest.mark.parametrize("seed", range(10))
def test_set_points_go_from_rest_to_rest_along_the_path(seed):
    rng = np.random.default_rng(seed)
    waypoints = np.cumsum(rng.uniform(-1, 1, (6, 4)) * rng.choice([0.0, 0.02, 1.0], (6, 1)), axis=0)
    waypoints[-1, :2] += 0.5
    moves = np.diff(waypoints, axis=0)
    rows = set_points(waypoints, np.maximum(np.hypot(*moves.T[:2]) / 0.5, np.abs(moves[:, 2]) / 0.8), STEP)
    assert np.allclose(rows[[0, -1]], waypoints[[0, -1]])
    velocities = np.diff(rows[:, :2], axis=0, prepend=rows[:1, :2], append=rows[-1:, :2]) / STEP
    assert np.linalg.norm(velocities, axis=1).max() < 0.501
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() / STEP < 3.0
    assert all(np.linalg.norm(rows[:, :2] - corner[:2], axis=1).min() < 0.002 for corner in waypoints)


FINGER, ARM, SIDE, BELOW = PR2.spec.gripper.pads[0], "l_forearm_link", (0.9, 0.0), (0.85, 1.0)


@pytest.mark.parametrize(
    ("first", "second", "touch", "doing", "counts"),
    [
        (ARM, "fridge", SIDE, "", True),
        (FINGER, "fridge_door", SIDE, "", True),
        (FINGER, "fridge_door", SIDE, "gripping", False),
        (ARM, "fridge_door", SIDE, "gripping", True),
        (FINGER, "pot", SIDE, "slow", True),
        (FINGER, "pot", SIDE, "pushing", False),
        (FINGER, "pot", BELOW, "pushing", True),
        ("right_counter", "pot", BELOW, "", False),
        ("right_counter", "pot", BELOW, "holding slow", False),
        ("right_counter", "pot", BELOW, "holding", True),
        ("cabinet", "pot", (1.01, 1.0), "holding slow", True),
        ("stove", "pot_lid", SIDE, "holding slow", True),
        ("pot", "pot_lid", SIDE, "holding", False),
        ("fridge_door", "pot", SIDE, "", True),
        ("sink", "fridge_door", SIDE, "", True),
        ("fridge", "fridge_door", SIDE, "", False),
    ],
)
def test_which_touches_are_collisions(first, second, touch, doing, counts):
    scene = load_scene("kitchen", 0)
    bodies = Bodies(scene, PR2)
    pair = tuple(next(body for body in bodies.all if body.name == name) for name in (first, second))
    world = replace(scene.world, held=Hold("pot", np.eye(4))) if "holding" in doing else scene.world
    hand, referee = (
        Gripper({pair[1]} if "gripping" in doing else set(), "pushing" in doing, "slow" in doing),
        ContactClassifier(bodies),
    )
    assert (pair in referee.collisions([ContactPoint(*pair, *touch)], world, hand, 0.0)) == counts
    assert (pair in referee.collisions([], world, hand, 0.1)) == counts
    assert not referee.collisions([], world, hand, 1.0)


def test_a_load_that_stands_on_a_fixture_may_not_hit_its_side():
    scene = load_scene("kitchen", 0)
    bodies, world = Bodies(scene, PR2), replace(scene.world, held=Hold("pot", np.eye(4)))
    pair, referee, hand = (
        (bodies.fixtures["right_counter"], bodies.objects["pot"]),
        ContactClassifier(bodies),
        Gripper(set(), False, True),
    )
    assert not referee.collisions([ContactPoint(*pair, *BELOW)], world, hand, 0.0)
    assert pair in referee.collisions([ContactPoint(*pair, *BELOW), ContactPoint(*pair, *SIDE)], world, hand, 0.1)


@pytest.mark.parametrize("pushing", [False, True])
def test_what_is_pushed_may_hit_nothing_but_what_was_just_let_go_may(pushing):
    scene = load_scene("kitchen", 0)
    bodies = Bodies(scene, PR2)
    leg, pot, referee = bodies.objects["chicken_leg"], bodies.objects["pot"], ContactClassifier(bodies)
    hand = Gripper(set() if pushing else {leg}, pushing, True)
    assert not referee.collisions([ContactPoint(bodies.links[FINGER], leg, *SIDE)], scene.world, hand, 0.0)
    assert bool(referee.collisions([ContactPoint(leg, pot, *SIDE)], scene.world, hand, 0.2)) == pushing
