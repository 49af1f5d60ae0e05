"""Whole episodes in Gazebo, with the `offline` reasoner."""

import eafg

SOUP = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)", "filled(pot)"}


def test_the_soup_is_cooked(tmp_path):
    result = eafg.run("make chicken soup", sim="gazebo", seed=5, out=tmp_path)
    assert result.outcome == "completed" and SOUP | {"heated(pot)"} <= set(result.truth.facts)
    assert result.truth.collisions == 0


def test_a_missing_carrot_halts_the_run(tmp_path):
    result = eafg.run("make chicken soup with salt, pepper, and carrot", sim="gazebo", seed=5, out=tmp_path)
    assert (result.outcome, result.missing, result.uninspected) == ("halted", ("carrot",), ())
    assert result.truth.collisions == 0
