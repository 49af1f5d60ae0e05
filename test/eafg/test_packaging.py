"""What a wheel holds. The tests run from the clone, where a file that a wheel lacks would not be missed."""

import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATTERNS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-data"]


@pytest.mark.parametrize("package", ["eafg", "eafg_core", "eafg_ros", "eafg_sim", "eafg_tamp"])
def test_every_data_file_goes_into_the_wheel(package):
    files = {path for path in (ROOT / package).rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts}
    packed = {
        path
        for name, patterns in PATTERNS.items()
        if name == "*" or name.partition(".")[0] == package
        for pattern in ("**/*.py", *patterns)
        for path in ROOT.joinpath(*(package if name == "*" else name).split(".")).glob(pattern)
    }
    assert files
    assert not files - packed
