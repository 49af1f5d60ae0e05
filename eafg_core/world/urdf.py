"""Reading a robot's links and joints from URDF, and its harmless pairs of links from SRDF."""

import importlib.metadata
import math
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from eafg_core.errors import InputError
from eafg_core.world.kinds import mesh_vertices
from eafg_core.world.solids import Solid, hull
from eafg_core.world.transforms import Array, Transform, rotation, shift, transform


@dataclass(frozen=True, eq=False)
class RobotJoint:
    name: str
    type: str
    """`fixed`, `revolute`, `continuous` or `prismatic`."""
    parent: str
    child: str
    origin: Transform
    axis: Array
    lower: float
    upper: float
    """The soft limits, where the URDF has them; infinite for a continuous joint."""
    velocity: float
    mimic: tuple[str, float, float] | None
    """The joint that it follows, a multiplier and an offset."""

    def pose(self, position: float) -> Transform:
        """The child link in the parent's frame."""
        if self.type == "fixed":
            return self.origin
        return self.origin @ (
            shift(*self.axis * position) if self.type == "prismatic" else rotation(self.axis, position)
        )


def locate(address: str, folder: Path) -> Path:
    """The file at a path relative to `folder`, or at a `package://` address of an installed package."""
    if not address.startswith("package://"):
        return folder / address.removeprefix("file://")
    package, _, rest = address.removeprefix("package://").partition("/")
    roots = [parent for parent in (folder, *folder.parents) if parent.name == package]
    if not roots:
        try:
            roots = [Path(str(importlib.metadata.distribution(package).locate_file(f"cmeel.prefix/share/{package}")))]
        except importlib.metadata.PackageNotFoundError:
            raise InputError(f"cannot find the package {package!r}, which {address} is in") from None
    return roots[0] / rest


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def joints_of(urdf: ElementTree.Element) -> dict[str, RobotJoint]:
    """The joints by name, each after its parent's."""
    waiting = [_joint(element) for element in urdf.findall("joint")]
    reached = {joint.parent for joint in waiting} - {joint.child for joint in waiting}
    ordered: dict[str, RobotJoint] = {}
    while ready := [joint for joint in waiting if joint.parent in reached and joint.name not in ordered]:
        ordered |= {joint.name: joint for joint in ready}
        reached |= {joint.child for joint in ready}
    return ordered


def solids_of(urdf: ElementTree.Element, folder: Path) -> dict[str, tuple[Solid, ...]]:
    """The collision shapes of the links that have any, in each link's frame. A mesh counts as its convex hull."""
    found = {
        link.attrib["name"]: tuple(_solid(collision, folder) for collision in link.findall("collision"))
        for link in urdf.findall("link")
    }
    return {name: solids for name, solids in found.items() if solids}


def harmless_pairs(srdf: ElementTree.Element) -> frozenset[frozenset[str]]:
    """The pairs of links whose contact is no collision."""
    return frozenset(
        frozenset((pair.attrib["link1"], pair.attrib["link2"])) for pair in srdf.iter("disable_collisions")
    )


def _attributes(element: ElementTree.Element, tag: str) -> dict[str, str]:
    child = element.find(tag)
    return {} if child is None else child.attrib


def _numbers(text: str) -> Array:
    return np.array([float(word) for word in text.split()])


def _origin(element: ElementTree.Element) -> Transform:
    origin = _attributes(element, "origin")
    return transform(_numbers(origin.get("xyz", "0 0 0")), _numbers(origin.get("rpy", "0 0 0")))


def _joint(element: ElementTree.Element) -> RobotJoint:
    limit, safety, mimic = (_attributes(element, tag) for tag in ("limit", "safety_controller", "mimic"))
    lower = max(float(limit.get("lower", 0)), float(safety.get("soft_lower_limit", -math.inf)))
    upper = min(float(limit.get("upper", 0)), float(safety.get("soft_upper_limit", math.inf)))
    if element.attrib["type"] == "continuous":
        lower, upper = -math.inf, math.inf
    return RobotJoint(
        element.attrib["name"],
        element.attrib["type"],
        _attributes(element, "parent")["link"],
        _attributes(element, "child")["link"],
        _origin(element),
        _numbers(_attributes(element, "axis").get("xyz", "1 0 0")),
        lower,
        upper,
        float(limit.get("velocity", 1)),
        (mimic["joint"], float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0))) if mimic else None,
    )


def _solid(collision: ElementTree.Element, folder: Path) -> Solid:
    shape = collision.findall("geometry/*")[0]
    diameter = 2 * float(shape.get("radius", 0))
    if shape.tag == "box":
        x, y, z = _numbers(shape.attrib["size"]).tolist()
        solid = Solid("box", (x, y, z))
    elif shape.tag == "cylinder":
        solid = Solid("cylinder", (diameter, diameter, float(shape.attrib["length"])))
    elif shape.tag == "sphere":
        solid = Solid("ellipsoid", (diameter, diameter, diameter))
    else:
        solid = hull(mesh_vertices(locate(shape.attrib["filename"], folder)) * _numbers(shape.get("scale", "1 1 1")))
    return solid.at(_origin(collision))
