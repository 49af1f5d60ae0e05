import shutil
from pathlib import Path

import pytest


@pytest.fixture
def variant(tmp_path):
    """Writes a robot file that extends another, beside a copy of the porter's files."""
    for source in Path(__file__).parents[2].glob("examples/robots/porter.*"):
        shutil.copy(source, tmp_path)

    def write(changes="", extends="porter.yaml"):
        (tmp_path / "robot.yaml").write_text(f"extends: {extends}\n{changes}\n")
        return tmp_path / "robot.yaml"

    return write
