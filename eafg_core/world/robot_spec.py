"""The keys of a robot file, and files that extend one another. Metres, radians and seconds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat

from eafg_core.files import DATA, Spec, canonical, layers_of, one_or_many, path_from, read_yaml, validate
from eafg_core.world.interfaces import Interfaces

_Offset = Annotated[float, Field(ge=-3, le=3)]
_Angle = Annotated[float, Field(ge=-6.3, le=6.3)]
_Pixels = Annotated[int, Field(ge=16, le=4096)]
_Depth = Annotated[float, Field(gt=0, le=30)]


class BaseSpec(Spec):
    type: Literal["holonomic", "differential"]
    """A differential base drives forwards and backwards and turns about the URDF's root, but never moves sideways."""
    speed: Annotated[float, Field(gt=0, le=5)]
    """Metres a second."""
    turn_rate: Annotated[float, Field(gt=0, le=10)]
    """Radians a second."""


class ArmSpec(Spec):
    joints: Annotated[tuple[str, ...], Field(min_length=6)]
    """From the shoulder to the wrist."""
    carry: tuple[float, ...]
    """The arm's pose while the base drives."""
    acceleration: PositiveFloat
    """Of a joint, in radians a second squared."""
    reach: Annotated[float, Field(gt=0, le=3)]
    """The farthest that the tool gets from the arm's first joint."""


class GripperSpec(Spec):
    tool: str
    """The link between the fingertips: x points out of the hand, and the fingers close along y."""
    joint: str
    """The joint that the other finger joints mimic."""
    positions: tuple[float, float]
    """Of that joint, when closed and when fully open."""
    width: Annotated[float, Field(gt=0, le=0.5)]
    """Between the pads, when fully open."""
    speed: Annotated[float, Field(gt=0, le=2)]
    """At which that width changes, in metres a second."""
    pads: tuple[str, str]
    """The two links that press on an object."""


class CameraSpec(Spec):
    link: str
    """A link of the head, of the hand, or of the base or the torso."""
    xyz: tuple[_Offset, _Offset, _Offset] = (0.0, 0.0, 0.0)
    """Its place in that link."""
    rpy: tuple[_Angle, _Angle, _Angle] = (0.0, 0.0, 0.0)
    """Its turn in that link. Unturned, it looks along the link's x, with z up."""
    size: tuple[_Pixels, _Pixels]
    """Width and height in pixels."""
    focal: Annotated[float, Field(ge=10)]
    """Pixels."""
    range: tuple[_Depth, _Depth]
    """The least and the greatest depth that it measures."""


class FrameSpec(Spec):
    parent: str
    """The link that it is fixed to."""
    xyz: tuple[_Offset, _Offset, _Offset] = (0.0, 0.0, 0.0)
    """Its place in that link."""
    rpy: tuple[_Angle, _Angle, _Angle] = (0.0, 0.0, 0.0)
    """Its turn in that link."""


class RobotSpec(Spec):
    urdf: str
    """A URDF or xacro file: a path from this file's folder, or a `package://` address."""
    srdf: str | None = None
    """The SRDF, for its pairs of links that may touch. Without one, they are the links that a joint joins."""
    arguments: Mapping[str, str | bool | int | float] = {}
    """For the xacro files."""
    frames: Mapping[str, FrameSpec] = {}
    """Links to add to the URDF, such as a tool frame that it lacks."""
    base: BaseSpec
    """How the robot drives."""
    torso: str | None = None
    """The joint that lifts the arm, if there is one."""
    head: tuple[str, str] | None = None
    """The pan and the tilt joint, if the camera is on a head."""
    arm: ArmSpec
    """The one arm that works."""
    gripper: GripperSpec
    """Its two fingers."""
    camera: CameraSpec
    """The RGB-D camera."""
    parked: Mapping[str, float] = {}
    """Joints that are never moved, where not at 0."""
    harmless: Mapping[str, Annotated[tuple[str, ...], one_or_many(str)]] = {}
    """For a link, further links whose contact with it is no collision."""
    interfaces: Interfaces = Interfaces()
    """Its ROS topics, actions and types."""


def bundled_robots() -> dict[str, Path]:
    return {path.stem: path for path in (DATA / "robots").glob("*.yaml")}


def read_spec(path: Path) -> tuple[RobotSpec, list[Path]]:
    """A robot file with all that it extends, and the files that it came from, the outermost first."""
    keys, content = {"extends", *RobotSpec.model_fields}, dict[str, Any]()
    layers = layers_of("robot", path, bundled_robots(), lambda file: _respelt(read_yaml(file), keys))
    for file, layer in reversed(layers.items()):
        for key in ("urdf", "srdf") if file != path else ():
            if isinstance(address := layer.get(key), str) and "://" not in address:
                layer[key] = str(path_from(file.parent.absolute(), address))
        content = _merged(content, layer)
    return validate(RobotSpec, content, *layers), list(layers)


def _respelt(content: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """The format's own keys in their one spelling, so that layers meet. The URDF's names keep their case."""
    found: dict[str, Any] = {}
    for written, value in content.items():
        key = canonical(written)
        key = key if key in keys and key not in content and key not in found else written
        part = RobotSpec.model_fields[key].annotation if key in RobotSpec.model_fields else None
        nested = isinstance(value, dict) and isinstance(part, type) and issubclass(part, Spec)
        found[key] = _respelt(value, set(getattr(part, "model_fields", ()))) if nested else value
    return found


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, a null takes its key away, and any other value replaces the old one."""
    result = dict(base)
    for key, value in changes.items():
        if value is None and key in result:
            del result[key]
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = _merged(result[key], value)
        else:
            result[key] = value
    return result
