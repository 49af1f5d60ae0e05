"""What setuptools builds. The tests run from the clone, where a file that a wheel lacks would not be missed."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("eafg", "eafg_core", "eafg_ros", "eafg_sim", "eafg_tamp")


def files_of(folder):
    return {path.relative_to(folder) for name in PACKAGES for path in (folder / name).rglob("*") if path.is_file()}


def test_the_build_holds_every_module_and_data_file(tmp_path):
    # In a copy, since the list of files that an earlier install has left in the clone would hide a gap.
    source, built = tmp_path / "source", tmp_path / "built"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for name in ("pyproject.toml", "setup.py", "setup.cfg", "README.md"):
        shutil.copy(ROOT / name, source)
    wanted = files_of(source)
    # This step gathers the packages for a wheel and for colcon alike.
    subprocess.run([sys.executable, "setup.py", "--quiet", "build_py", "--build-lib", built], cwd=source, check=True)
    assert Path("eafg_ros/definitions/msg/Frame.msg") in wanted
    assert files_of(built) == wanted
