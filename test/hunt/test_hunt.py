"""The checker catches each kind of wrong word, and the first generated episodes have none."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hunt import play
from hunt_checker import faults_of
from hunt_episodes import FAMILIES, Episode, draw

from eafg_sim import load_scene

TO_THE_SINK = Episode("", {}, needs=[(1, ["tomato"])], ends=[(1, ["tomato"], "sink")])


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    places = {"fridge": "in: fridge", "sink": "in: sink", "counter": "on: left_counter", "floor": "on: floor"}
    path, loaded = tmp_path_factory.mktemp("hunt") / "scene.yaml", {}
    for name, where in places.items():
        path.write_text(f"extends: kitchen\nobjects:\n  tomato: {{{where}}}\n")
        loaded[name] = load_scene(path, 0)
    return loaded


def faults(scenes, outcome, start, end, *, in_view=(), collisions=0, side_effects=(), joints=None):
    truth = SimpleNamespace(collisions=collisions, facts=side_effects)
    result = SimpleNamespace(outcome=outcome, cause="", truth=truth, assumptions=("Some.",), side_effects=side_effects)
    scene = scenes[start]
    items = {**scene.world.items, "tomato": scenes[end].world.items["tomato"]}
    after = replace(scene.world, items=items, joints={**scene.world.joints, **(joints or {})})
    return " ".join(faults_of(TO_THE_SINK, result, scene.map, scene.world, after, set(in_view)))


def test_a_halt_is_false_if_the_thing_is_in_a_place_of_the_map_or_was_in_view(scenes):
    assert "false halt" in faults(scenes, "halted", "fridge", "fridge")
    assert "false halt" in faults(scenes, "halted", "floor", "floor", in_view=["tomato"])
    assert not faults(scenes, "halted", "floor", "floor")


def test_completed_is_false_unless_the_thing_is_where_it_was_to_go(scenes):
    assert "false completion" in faults(scenes, "completed", "fridge", "fridge")
    assert not faults(scenes, "completed", "fridge", "sink")


def test_a_collision_and_a_change_left_unsaid_are_faults(scenes):
    assert "1 collisions" in faults(scenes, "completed", "fridge", "sink", collisions=1)
    assert "unreported: tomato" in faults(scenes, "failed", "fridge", "counter")
    assert not faults(scenes, "failed", "fridge", "counter", side_effects=("on(tomato, left_counter)",))
    assert "unreported: fridge_door" in faults(scenes, "failed", "fridge", "fridge", joints={"fridge_door": 0.4})


def test_a_seed_always_draws_the_same_episode(tmp_path):
    assert draw(3, tmp_path)[0] == draw(3, tmp_path)[0] != draw(3 + len(FAMILIES), tmp_path)[0]


@pytest.mark.parametrize("seed", range(len(FAMILIES)))
def test_a_generated_episode_has_no_wrong_word(seed, tmp_path):
    assert play(seed, tmp_path)["faults"] == []
