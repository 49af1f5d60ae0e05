"""A whole episode with the real models, among generated things that the robot is not told of."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import eafg

sys.path.append(str(Path(__file__).parents[1] / "sim"))
from textured_shapes import kinds_in

WITHOUT_MODELS = """
import sys

class Absent:
    def find_spec(self, name, *where):
        if name in ("torch", "transformers", "huggingface_hub"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
from eafg.cli import main
sys.exit(main(["replay", sys.argv[1], "--json"]) or main(["report", sys.argv[1], "--out", sys.argv[2]]))
"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("open")
    scene = {
        "floor": [-1.0, -2.5, 2.5, 0.6],
        "start": {"x": 0.6, "y": -1.1, "heading": 90},
        "fixtures": {
            "counter": {"type": "counter", "at": [0.6, 0], "size": [0.8, 0.5, 0.85]},
            "wall": {"type": "wall", "at": [0.6, 0.5], "size": [3.0, 0.1, 2.5]},
        },
        "kinds": kinds_in(folder, "banana", "soup_can"),
        "objects": {"banana": {"on": "counter"}, "soup_can": {"on": "counter"}},
        "faults": {"unknown": "all", "depth_noise": 0.002, "depth_holes": 0.05, "depth_unit": "mm"},
    }
    (folder / "scene.yaml").write_text(json.dumps(scene))
    return eafg.run("pick up the banana", scene=folder / "scene.yaml", detector="open", out=folder / "run")


def test_the_thing_that_is_asked_for_is_picked(result):
    assert result.outcome == "completed" and "holding(banana)" in result.truth.facts and not result.truth.collisions
    assert [each.names[0].name for each in result.instances if each.meets] == ["banana"]


def test_its_replay_and_its_report_need_no_torch(result):
    command = [sys.executable, "-c", WITHOUT_MODELS, str(result.folder), str(result.folder / "page.html")]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    again = json.JSONDecoder().raw_decode(ran.stdout)[0]
    assert again["agrees"] and again["instances"] == json.loads(result.to_json())["instances"]
    assert "banana: yes" in (result.folder / "page.html").read_text()
