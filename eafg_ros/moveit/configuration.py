"""MoveIt's parameters, from the bundled configuration or from a user's package."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eafg_core.errors import InputError
from eafg_core.files import read_yaml
from eafg_core.world.robot import RobotDescription
from eafg_core.world.urdf import locate, read_xml
from eafg_ros.conversions.message_builder import Fields
from eafg_ros.moveit.model import name_of, srdf_of, urdf_of

BUNDLED = Path(__file__).with_name("config")

_SIMPLE = "moveit_simple_controller_manager"
_MANAGER = f"{_SIMPLE}/MoveItSimpleControllerManager"
_PADDING = 0.008
"""Metres that MoveIt's own paths keep from obstacles, unless joint_limits.yaml sets default_robot_padding."""
_UNWATCHED = {"allowed_start_tolerance": 0.0, "execution_duration_monitoring": False}
"""The executor checks each motion's start, duration and end itself, so MoveIt needs no joint states and no clock."""


class Controller(NamedTuple):
    """The `FollowJointTrajectory` action that has the arm."""

    action: str
    """Its full name."""
    joints: Sequence[str]


def parameters_of(robot: RobotDescription, package: str, controller: Controller) -> Fields:
    """`package` is a MoveIt configuration's name or folder, or empty for the bundled one."""
    folder = _folder(package) if package else BUNDLED / name_of(robot).replace("/", "_")
    srdf = _one(folder, "*.srdf", "*.srdf.xacro")
    if package and srdf is None:
        raise InputError(f"{folder} has no SRDF, so it is no MoveIt configuration")
    settings = _layered(folder, "moveit_cpp.yaml")
    pipelines = _section(settings, "planning_pipelines", folder).get("pipeline_names")
    if not isinstance(pipelines, list) or not pipelines:
        raise InputError(f"{folder / 'moveit_cpp.yaml'}: planning_pipelines.pipeline_names must be a list of names")
    planners = {str(name): _layered(folder, f"{name}_planning.yaml") for name in pipelines}
    if lacking := [name for name, content in planners.items() if not content]:
        raise InputError(f"{folder} has no {lacking[0]}_planning.yaml for the pipeline that its moveit_cpp.yaml names")
    parameters = {
        "robot_description": urdf_of(robot),
        "robot_description_semantic": srdf_of(robot, read_xml(srdf, robot.spec.arguments) if srdf else None),
        "robot_description_kinematics": _layered(folder, "kinematics.yaml"),
        "robot_description_planning": _limits(folder, robot),
        "planning_pipelines": settings["planning_pipelines"],
        "plan_request_params": _section(settings, "plan_request_params", folder),
        **planners,
        **_execution(folder, controller, strict=bool(package)),
    }
    return _settable(parameters)


def _folder(package: str) -> Path:
    given = Path(package).expanduser()
    if not given.is_dir() and "/" in package:
        raise InputError(f"moveit_config: there is no folder {package}")
    root = given if given.is_dir() else locate(f"package://{package}/", Path())
    return root / "config" if (root / "config").is_dir() else root


def _one(folder: Path, *patterns: str) -> Path | None:
    """The file that the first pattern with any match names."""
    found = next(filter(None, (sorted(folder.glob(pattern)) for pattern in patterns)), None)
    if found and len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}: keep one of them")
    return found[0] if found else None


def _layered(folder: Path, name: str) -> Fields:
    """A file's keys, over those of the default that every robot gets."""
    default, own = (read_yaml(path) if path.is_file() else {} for path in (BUNDLED / name, folder / name))
    return default | own


def _section(content: Mapping[str, Any], key: str, source: Path) -> Fields:
    section = content.get(key) or {}
    if not isinstance(section, dict):
        raise InputError(f"{source}: {key} must hold keys and values")
    return dict(section)


def _limits(folder: Path, robot: RobotDescription) -> Fields:
    """MoveIt cannot time a path without acceleration limits, and aborts on a whole number in place of a real one."""
    path = folder / "joint_limits.yaml"
    content = {"default_robot_padding": _PADDING} | _layered(folder, path.name)
    given = _section(content, "joint_limits", path)
    limits = {name: _reals(_section(given, name, path)) for name in (*robot.spec.arm.joints, *given)}
    for name in robot.spec.arm.joints:
        if not limits[name].get("has_acceleration_limits"):
            limits[name] |= {"has_acceleration_limits": True, "max_acceleration": float(robot.spec.arm.acceleration)}
    return _reals(content) | {"joint_limits": limits}


def _reals(content: Fields) -> Fields:
    return {key: float(value) if type(value) is int else value for key, value in content.items()}


def _execution(folder: Path, controller: Controller, *, strict: bool) -> Fields:
    """Of the simple manager's controllers only the arm's is kept, with the joints that the robot file gives it."""
    path = _one(folder, "moveit_controllers.yaml", "moveit2_controllers.yaml", "*moveit_controllers.yaml")
    content = {"moveit_controller_manager": _MANAGER} | (read_yaml(path) if path else {})
    source = path or folder
    content["trajectory_execution"] = _reals(_section(content, "trajectory_execution", source)) | _UNWATCHED
    if content["moveit_controller_manager"] != _MANAGER:
        return content
    listed = _section(content, _SIMPLE, source)
    entries = {
        f"/{name}/{entry.get('action_ns', '')}".replace("//", "/"): entry
        for name, entry in listed.items()
        if isinstance(entry, dict)
    }
    entry = next((entry for action, entry in entries.items() if controller.action.endswith(action)), None)
    if strict and entries and entry is None:
        raise InputError(
            f"{source} lacks {controller.action}, which drives the arm according to the robot file. "
            f"It has {', '.join(entries)}."
        )
    name, _, action = controller.action.rpartition("/")
    own = {"type": "FollowJointTrajectory", "action_ns": action, "default": True, "joints": list(controller.joints)}
    return content | {_SIMPLE: {"controller_names": [name], name: (entry or {}) | own}}


def _settable(content: Fields) -> Fields:
    """A ROS parameter file can hold nothing that is empty."""
    inner = {key: _settable(value) if isinstance(value, dict) else value for key, value in content.items()}
    return {key: value for key, value in inner.items() if value not in (None, [], {})}
