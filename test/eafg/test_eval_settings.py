"""An edit to a file that the runs depend on changes the settings by which a sweep is resumed."""

import shutil
from pathlib import Path

import pytest

from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import load_suite

ROBOTS = Path(__file__).parents[2] / "examples" / "robots"
SUITE = """\
models: [{model: "openai:m", base_url: "http://127.0.0.1:1/v1", prompts: prompts}]
options: {own: {robot: robots/porter.yaml}}
scenarios: {lid: {goal: pick up the pot lid, outcome: completed}}
"""


@pytest.mark.parametrize(
    ("file", "old", "new", "entry"),
    [
        ("prompts/propose.txt", "Look", "Search", "model openai-m"),
        ("robots/porter.urdf.xacro", "</robot>", '<material name="paint"/></robot>', "options own"),
    ],
)
def test_an_edited_prompt_or_urdf_is_noticed(tmp_path, file, old, new, entry):
    shutil.copytree(ROBOTS, tmp_path / "robots")
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "propose.txt").write_text("Look for what $goal needs.")
    (tmp_path / "suite.yaml").write_text(SUITE)
    before = checked_settings(load_suite(tmp_path / "suite.yaml"))
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    after = checked_settings(load_suite(tmp_path / "suite.yaml"))
    assert [name for name in before if before[name] != after[name]] == [entry]
