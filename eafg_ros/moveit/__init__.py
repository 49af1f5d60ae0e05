"""MoveIt 2 behind the `Arm` port. Only `worker` and `planning_scene` import it, in a process of their own."""

from importlib.machinery import PathFinder
from importlib.util import find_spec

from eafg_core.errors import InputError

MISSING = (
    "MoveIt's moveit_py is not installed. Install it with `sudo apt install ros-jazzy-moveit ros-jazzy-moveit-py` "
    "and source ROS again, or do without it: arm:=direct"
)


def is_installed() -> bool:
    # PyPI has an unrelated package named moveit, and a stray folder of that name would be found too.
    spec = find_spec("moveit_msgs") and find_spec("moveit")
    # Importing the bindings would load all of MoveIt.
    return bool(spec and PathFinder.find_spec("planning", list(spec.submodule_search_locations or ())))


def chosen_arm(asked: str) -> str:
    """`moveit` or `direct`, for either of those or `auto`."""
    if asked == "moveit" and not is_installed():
        raise InputError(MISSING)
    return "moveit" if asked != "direct" and is_installed() else "direct"
