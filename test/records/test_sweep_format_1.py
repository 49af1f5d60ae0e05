"""A sweep's folder as the first release left it, without its bags: its settings lack the newer options."""

import json
import shutil
from pathlib import Path

import pytest

from eafg.cli import main
from eafg.version import version


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "sweep_format_1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    # Another version is refused by a rule of its own.
    settings = json.loads(Path("sweep/settings.json").read_text())
    settings["suite"]["version"] = version()
    Path("sweep/settings.json").write_text(json.dumps(settings))


def test_it_resumes_and_is_summed_up(stored, capfd):
    assert main(["eval", "tiny.yaml", "--out", "sweep", "--json"]) == 0
    out, err = capfd.readouterr()
    assert "0 of 2 runs to make" in err
    runs = [(run["options"], run["outcome"]) for run in json.loads(out)["runs"]]
    assert runs == [("full", "completed"), ("last_image", "completed")]


def test_a_newer_option_that_differs_from_its_default_is_a_change(stored, capfd):
    Path("tiny.yaml").write_text(Path("tiny.yaml").read_text().replace("full: {}", "full: {tidying: false}"))
    assert main(["eval", "tiny.yaml", "--out", "sweep"]) == 2
    assert "options full had tidying null and now has false" in capfd.readouterr().err
