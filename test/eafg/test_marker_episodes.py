"""Whole runs by markers, under depth with noise and holes."""

import eafg

CAMERA = "extends: kitchen\nfaults: {{depth_noise: 0.002, depth_holes: 0.05, depth_unit: mm, unmarked: [{}]}}\n"


def run(goal, folder, seed, unmarked=""):
    scene = folder / "scene.yaml"
    scene.write_text(CAMERA.format(unmarked))
    return eafg.run(goal, scene=scene, detector="markers", seed=seed, out=folder / "run")


def test_a_missing_carrot_halts_and_the_bag_replays(tmp_path):
    result = run("make chicken soup with salt, pepper, and carrot", tmp_path, seed=2)
    assert result.outcome == "halted" and result.missing == ("carrot",) and not result.truth.collisions
    assert eafg.replay(tmp_path / "run").agrees


def test_an_unmarked_chicken_is_no_reason_to_halt(tmp_path):
    result = run("make chicken soup", tmp_path, seed=3, unmarked="chicken_leg")
    assert result.outcome == "inconclusive" and "may or may not be one" in result.reason
    assert result.in_doubt
