"""Rims, flat things and scans are picked up and put down in whole episodes, by the simulator's truth."""

import lathe
import pytest

import eafg

TABLE = """
floor: [-1.4, -3.6, 5.4, 0.6]
fixtures:
  table: {type: table, at: [4.3, -2.2], yaw: 180, size: [1.2, 0.75, 0.74]}
"""
MESHES = {"bowl": lambda: lathe.turned(lathe.BOWL), "mug": lathe.mug, "banana": lathe.banana}


@pytest.fixture
def run(tmp_path):
    def run(goal, name, shape, place="on: left_counter, at: [0, 0.17]"):
        if name in MESHES:
            MESHES[name]().export(tmp_path / "scan.stl")
        things = f"kinds: {{{name}: {{{shape}}}}}\nobjects: {{{name}: {{{place}}}}}"
        (tmp_path / "scene.yaml").write_text(f"extends: kitchen{TABLE}{things}")
        result = eafg.run(goal, scene=tmp_path / "scene.yaml", out=tmp_path / "run", seed=1)
        assert result.truth.collisions == 0
        return result

    return run


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("plate", "cylinder: [0.24, 0.02]"),
        ("fork", "box: [0.19, 0.025, 0.006]"),
        *((name, "mesh: scan.stl") for name in MESHES),
    ],
)
def test_it_reaches_the_table(run, name, shape):
    result = run(f"put the {name} on the table", name, shape)
    assert result.outcome is eafg.Outcome.COMPLETED and f"on({name}, table)" in result.truth.facts, result.reason


def test_a_mesh_bowl_takes_the_salt(run):
    result = run("put the salt in the bowl", "bowl", "mesh: scan.stl")
    assert result.outcome is eafg.Outcome.COMPLETED and "in(salt_shaker, bowl)" in result.truth.facts, result.reason


def test_a_mesh_that_may_not_be_gripped_is_left_alone(run):
    result = run("pick up the banana", "banana", "mesh: scan.stl, grip: false")
    assert "banana has no part that may be gripped" in result.reason and "holding(banana)" not in result.truth.facts
