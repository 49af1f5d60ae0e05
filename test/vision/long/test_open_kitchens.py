"""Whole kitchens with the real models."""

import json
import sys
from pathlib import Path

import eafg

sys.path.append(str(Path(__file__).parents[2] / "sim"))
from textured_shapes import kinds_in


def test_a_halt_rules_out_every_thing_that_was_never_described(tmp_path):
    described = dict.fromkeys(("chicken_leg", "salt_shaker", "pepper_shaker", "pot", "pot_lid"))
    scene = {
        "extends": "kitchen",
        "kinds": kinds_in(tmp_path, "apple", "soup_can"),
        "objects": described | {"apple": {"in": "fridge_shelf"}, "soup_can": {"in": "cabinet"}},
        "faults": {"unknown": "all", "depth_noise": 0.002, "depth_holes": 0.05, "depth_unit": "mm"},
    }
    (tmp_path / "scene.yaml").write_text(json.dumps(scene))
    goal = "put the banana on the left counter"
    result = eafg.run(goal, scene=tmp_path / "scene.yaml", detector="open", out=tmp_path / "run")
    assert (result.outcome, result.missing, result.truth.collisions) == ("halted", ("banana",), 0)
    assert [fit.match for each in result.instances for fit in each.matches] == ["no", "no"]
    assert result.assumptions and eafg.replay(result.folder).agrees


def test_known_kinds_are_told_by_sight_well_enough_to_cook(tmp_path):
    result = eafg.run("make chicken soup", detector="open", out=tmp_path)
    steps = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)", "heated(pot)"}
    assert result.outcome == "completed" and steps <= {*result.truth.facts} and not result.truth.collisions
