"""What this machine has of what the product can use. Nothing is sent anywhere, and no key is shown."""

import os
import platform
import sys
from collections.abc import Callable, Iterator
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any

from eafg.doctor.finding import Finding, State
from eafg_core.errors import InputError
from eafg_core.perception.segmenters import loading
from eafg_ros import moveit

_EXTRAS = {
    "OpenAI's SDK": ("--model openai:ID", "openai"),
    "Gemini's SDK": ("--model gemini:ID", "google-genai"),
    "Dask": ("eafg eval --jobs", "distributed"),
    "Matplotlib": ("the plot of eafg eval", "matplotlib"),
    "Fast Downward": ("another task search", "up-fast-downward"),
}
"""What each is for, and its package."""
_KEYS = {
    "OpenAI's key": ("OpenAI's own server", ("OPENAI_API_KEY",)),
    "Gemini's key": ("Google's own server", ("GOOGLE_API_KEY", "GEMINI_API_KEY")),
}
_INTERFACES = ("eafg_msgs.action", "control_msgs.action", "nav2_msgs.action", "tf2_msgs.msg")


def findings(options: dict[str, Any]) -> Iterator[Finding]:
    yield Finding("Python", State.OK, f"{platform.python_version()} at {sys.executable}")
    core = _core()
    yield core
    for subject, (use, package) in _EXTRAS.items():
        try:
            yield Finding(subject, State.OK, f"{package} {metadata.version(package)}")
        except metadata.PackageNotFoundError:
            yield Finding(subject, State.MISSING, f"needed for {use}", f"pip install {package}")
    yield from _vision()
    for subject, (use, variables) in _KEYS.items():
        if found := [name for name in variables if os.environ.get(name, "").strip()]:
            yield Finding(subject, State.OK, f"{found[0]} is set. `eafg doctor --model` tries it")
        else:
            yield Finding(subject, State.MISSING, f"needed for {use}", f"set {' or '.join(variables)}")
    yield _ros()
    if moveit.is_installed():
        yield Finding("MoveIt", State.OK, "moveit_py is there, so arm:=auto uses it")
    else:
        yield Finding("MoveIt", State.MISSING, "needed for arm:=moveit", moveit.MISSING)
    if core.state is State.OK:
        yield from _programs()


def _core() -> Finding:
    try:
        from eafg_core.world.robot import load_robot
        from eafg_sim import load_scene

        for module in ("eafg.running", "eafg_tamp.manipulation.planner"):
            import_module(module)
        load_scene("kitchen", 0), load_robot("pr2")
    except Exception as error:  # a broken library may raise anything as it is imported
        remedy = "install EAFG again, into a new virtual environment"
        return Finding("simulator", State.FAILED, f"{type(error).__name__}: {error}", remedy)
    versions = ", ".join(f"{name} {import_module(name).__version__}" for name in ("numpy", "numba", "cv2"))
    return Finding("simulator", State.OK, f"PyBullet, the kitchen and the PR2 load, with {versions}")


def _vision() -> Iterator[Finding]:
    try:
        loading.check_installed()
    except InputError:
        yield Finding("vision", State.MISSING, "needed for --detector open and eafg detect", loading.INSTALL)
        return
    try:
        versions = ", ".join(f"{name} {import_module(name).__version__}" for name in ("torch", "transformers"))
        device, dtype = loading.placement()
    except Exception as error:  # a broken library may raise anything as it is imported
        yield Finding("vision", State.FAILED, f"{type(error).__name__}: {error}", "install PyTorch and the extra again")
        return
    yield Finding("vision", State.OK, f"{versions}, on {device} in {dtype}")
    for subject, model in (("SAM", loading.SAM), ("SigLIP", loading.SIGLIP)):
        if folder := loading.downloaded(model):
            yield Finding(subject, State.OK, str(folder))
        else:
            yield Finding(subject, State.MISSING, "its first use downloads it", f"hf download {model}")


def _ros() -> Finding:
    if not find_spec("rclpy"):
        remedy = "install ROS 2 Jazzy and source /opt/ros/jazzy/setup.bash: see docs/ros.md"
        return Finding("ROS 2", State.MISSING, "needed for the nodes and a real robot", remedy)
    try:
        import_module("rclpy.node")
    except Exception as error:  # built for another Python, or its libraries are not on the path
        remedy = "source ROS's setup.bash, and make the virtual environment from ROS's own Python: see docs/ros.md"
        return Finding("ROS 2", State.FAILED, f"rclpy does not load: {error}", remedy)
    for module in _INTERFACES:
        if not _has(module):
            remedy = "run rosdep install and colcon build in the clone, and source install/setup.bash: see docs/ros.md"
            return Finding("ROS 2", State.MISSING, f"rclpy is there, and {module.partition('.')[0]} is not", remedy)
    return Finding("ROS 2", State.OK, f"rclpy and eafg_msgs ({os.environ.get('ROS_DISTRO', 'ROS_DISTRO is not set')})")


def _has(module: str) -> bool:
    """In the clone, an unbuilt folder of definitions imports too, as a package with no file."""
    try:
        return getattr(import_module(module), "__file__", None) is not None
    except ImportError:
        return False


def _programs() -> Iterator[Finding]:
    from eafg_sim.bullet.viewer import require_display
    from eafg_sim.gazebo.install import find_gazebo
    from eafg_tamp.upstream import checkout

    yield _found("Gazebo", "--sim gazebo", find_gazebo)
    yield _found("PDDLStream", "--solver pddlstream", checkout)
    yield _found("display", "--gui", require_display)


def _found(subject: str, use: str, find: Callable[[], object]) -> Finding:
    try:
        return Finding(subject, State.OK, str(find() or "it can be opened"))
    except InputError as error:
        return Finding(subject, State.MISSING, f"needed for {use}", str(error))
