"""Whole episodes in Gazebo, with the `offline` reasoner."""

from pathlib import Path

import pytest

import eafg

PORTER = Path(__file__).parents[3] / "examples" / "robots" / "porter.yaml"
SOUP = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)", "filled(pot)"}


def test_the_soup_is_cooked(tmp_path):
    result = eafg.run("make chicken soup", sim="gazebo", seed=5, out=tmp_path)
    assert result.outcome == "completed" and SOUP | {"heated(pot)"} <= set(result.truth.facts)
    assert result.truth.collisions == 0


def test_a_missing_carrot_halts_the_run(tmp_path):
    result = eafg.run("make chicken soup with salt, pepper, and carrot", sim="gazebo", seed=5, out=tmp_path)
    assert (result.outcome, result.missing, result.uninspected) == ("halted", ("carrot",), ())
    assert result.truth.collisions == 0


@pytest.mark.parametrize("robot", ["tiago_pro", PORTER], ids=["fingers on a linkage", "no masses in the URDF"])
def test_another_robot_opens_the_fridge_and_picks(tmp_path, robot):
    result = eafg.run("pick up the chicken leg", sim="gazebo", robot=robot, seed=2, out=tmp_path)
    assert {"opened(fridge_door)", "holding(chicken_leg)"} <= set(result.truth.facts) and result.truth.collisions == 0


def test_what_is_too_wide_to_grasp_is_pushed_aside(tmp_path):
    scene = tmp_path / "tin.yaml"
    scene.write_text(
        "extends: kitchen\nkinds: {tin: {box: [0.09, 0.17, 0.24]}}\n"
        "objects: {tin: {in: fridge}, salt_shaker: {behind: tin}}"
    )
    result = eafg.run("pick up the salt shaker", sim="gazebo", scene=scene, seed=2, out=tmp_path / "run")
    assert {"holding(salt_shaker)", "in(tin, fridge)"} <= set(result.truth.facts) and result.truth.collisions == 0
