"""A halt says what it rests on, wherever its result is shown."""

import json
from pathlib import Path

import pytest

import eafg
from eafg.cli import main
from eafg.replaying.result import result_of
from eafg_ros.bags import open_record

SCENE = """
floor: [-2, -3, 3, 0.6]
start: {x: 0.9, y: -1.6}
fixtures:
  bench: {type: counter, at: [0.6, 0], size: [1.2, 0.6, 0.85]}
  tall: {type: cabinet, at: [1.6, 0], size: [0.6, 0.6, 1.8], shelves: [1.0]}
  wall: {type: wall, at: [0.5, 0.6], size: [5, 0.1, 2.5]}
objects:
  cereal_box: {on: bench, at: [0, 0.15]}
  onion: {on: bench, at: [0.4, 0.15]}
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "scene.yaml").write_text(SCENE)
    return lambda goal, **options: eafg.run(goal, scene=tmp_path / "scene.yaml", out=tmp_path / "run", **options)


def test_a_halt_names_the_floor_the_tops_the_packages_and_the_map(run, capfd):
    result = run("pick up the carrot", progress=True)
    floor, tops, packages, unmapped = result.assumptions
    assert result.outcome == "halted" and all("carrot" in sentence for sentence in result.assumptions)
    assert "floor" in floor and "not on the map" in unmapped
    assert "tall" in tops and "bench" not in tops and "wall" not in tops
    assert "cereal_box" in packages and "onion" not in packages
    assert json.loads((result.folder / "result.json").read_text())["assumptions"] == list(result.assumptions)
    assert result_of(open_record(result.folder)).assumptions == result.assumptions
    assert main(["report", str(result.folder)]) == 0
    for shown in (capfd.readouterr().err, (result.folder / "report.html").read_text()):
        assert all(sentence in shown for sentence in result.assumptions)


def test_a_halt_for_a_fixture_assumes_only_that_the_map_is_complete(run):
    result = run("put the onion in the sink")
    (sentence,) = result.assumptions
    assert result.cause == "fixture_absent" and "not on the map" in sentence


def test_other_outcomes_and_old_halts_assume_nothing(run):
    result = run("pick up the onion")
    assert (result.outcome, result.assumptions) == ("completed", ())
    old = result_of(open_record(Path(__file__).parents[1] / "records/format_1_markers_halt"))
    assert (old.outcome, old.assumptions) == ("halted", ())
