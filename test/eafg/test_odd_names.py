"""Names that are PDDL's keywords, the planner's own words or not English, through a run and all that it leaves."""

import csv
import json

import pytest

from eafg.cli import main

SUITE = """\
runs: 1
scenarios:
  "{thing}":
    goal: put the {thing} on the {place}
    facts: "on({thing}, {place})"
    scene:
      floor: [-1, -2.5, 3, 0.6]
      start: {{x: 1, y: -1.5}}
      fixtures:
        "{store}": {{type: cabinet, at: [0.3, 0], size: [0.6, 0.5, 1.4], shelves: 0.9}}
        "{place}": {{type: counter, at: [1.2, 0], size: [1, 0.6, 0.85]}}
      objects:
        "{thing}": {{kind: mug, in: "{store}"}}
"""


@pytest.mark.parametrize(
    ("thing", "store", "place"),
    [("Bob's crème", "冷蔵庫", "Plan-de-travail"), ("object", "floor", "7")],
)
def test_a_name_is_only_a_name(tmp_path, monkeypatch, thing, store, place):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "suite.yaml").write_text(SUITE.format(thing=thing, store=store, place=place), encoding="utf-8")
    assert main(["eval", "suite.yaml", "--out", "out"]) == 0
    (path,) = tmp_path.glob("out/runs/*/*/0/result.json")
    name, result = thing.replace(" ", "_"), json.loads(path.read_text(encoding="utf-8"))
    assert result["outcome"] == "completed", result["reason"]
    assert f"on({name}, {place})".lower() in result["truth"]["facts"]
    with (tmp_path / "out" / "runs.csv").open(encoding="utf-8") as file:
        assert [row["scenario"] for row in csv.DictReader(file)] == [name]
    assert main(["report", str(path.parent)]) == 0
    assert store in (path.parent / "report.html").read_text(encoding="utf-8")
