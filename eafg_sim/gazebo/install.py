"""Finding Gazebo, which has a Python of its own, and the environment that it runs in."""

import os
import sys
import uuid
from pathlib import Path

from eafg_core.errors import InputError

VARIABLE = "EAFG_GAZEBO"
_PACKAGES = "python=3.11 gz-sim=10.1 gz-sim-python gz-transport-python gz-msgs-python gz-math-python sdformat-python"
_REMEDY = (
    f"run `make gazebo` in the checkout, or `micromamba create -p FOLDER -c conda-forge {_PACKAGES}` "
    f"and set {VARIABLE} to FOLDER"
)
_FOREIGN = ("GZ_", "IGN_", "OGRE", "PYTHON", "LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH")
"""A sourced ROS sets these for its own, older Gazebo, and OpenCV for its own Qt."""
_ACTIVATE = 'for file in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ -f "$file" ] && . "$file"; done; exec "$@"'


def find_gazebo() -> Path:
    """The folder that Gazebo Jetty and its Python bindings are installed in. The error says how to get them."""
    if named := os.environ.get(VARIABLE):
        if not _has_gazebo(Path(named)):
            raise InputError(f"{VARIABLE} is {named}, which has no Gazebo Jetty with Python bindings: {_REMEDY}")
        return Path(named).absolute()
    for prefix in (Path(sys.prefix), Path(__file__).parents[2] / ".venv-gazebo", Path("/usr")):
        if _has_gazebo(prefix):
            return prefix
    raise InputError(f"Gazebo Jetty with its Python bindings is not installed: {_REMEDY}")


def python_command(prefix: Path, *arguments: str) -> list[str]:
    return ["bash", "-c", _ACTIVATE, "gazebo", str(prefix / "bin" / "python3"), "-I", "-B", *arguments]


def environment(prefix: Path) -> dict[str, str]:
    """For one server: a partition that no other shares, on loopback."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
    return kept | {
        "CONDA_PREFIX": str(prefix),
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "GZ_PARTITION": f"eafg-{uuid.uuid4().hex}",
        "GZ_IP": "127.0.0.1",
    }


def _has_gazebo(prefix: Path) -> bool:
    # Before Jetty the module's name carried its version.
    return any(prefix.glob("lib/python3*/*-packages/gz/sim.*"))
