"""Reading a robot's links and joints from URDF or xacro, and its harmless pairs of links from SRDF."""

import importlib.metadata
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.spatial import QhullError

from eafg_core.errors import InputError, unknown
from eafg_core.files import path_from
from eafg_core.world.meshes import read_mesh
from eafg_core.world.solids import Solid, coarse_hull
from eafg_core.world.transforms import Array, Transform, Vector, rotation, shift, transform

_JOINT_TYPES = ("fixed", "revolute", "continuous", "prismatic")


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
    """The file at a path relative to `folder`, or at a `package://` address."""
    if not address.startswith("package://"):
        return path_from(folder, address.removeprefix("file://"))
    package, _, rest = address.removeprefix("package://").partition("/")
    return _package(package, folder) / rest


def read_xml(path: Path, arguments: Mapping[str, object] | None = None) -> ElementTree.Element:
    """The content of a file. One named `*.xacro` is expanded, with these arguments."""
    try:
        if ".xacro" in (suffix.lower() for suffix in path.suffixes):
            return ElementTree.fromstring(_expanded(path, arguments or {}))
        return ElementTree.parse(path).getroot()
    except (OSError, ValueError, ElementTree.ParseError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def add_frame(urdf: ElementTree.Element, name: str, parent: str, xyz: Vector, rpy: Vector) -> None:
    """Fix a new link, which has no shape, to one that is there."""
    links = [link.get("name", "") for link in urdf.findall("link")]
    if parent not in links:
        raise unknown("link", parent, links)
    if name in links:
        raise InputError(f"the URDF already has a link {name!r}")
    ElementTree.SubElement(urdf, "link", name=name)
    joint = ElementTree.SubElement(urdf, "joint", name=f"{name}_joint", type="fixed")
    ElementTree.SubElement(joint, "parent", link=parent)
    ElementTree.SubElement(joint, "child", link=name)
    ElementTree.SubElement(joint, "origin", xyz=" ".join(map(str, xyz)), rpy=" ".join(map(str, rpy)))


def joints_of(urdf: ElementTree.Element) -> dict[str, RobotJoint]:
    """The joints by name, each after its parent's."""
    waiting = []
    for element in urdf.findall("joint"):
        with _reading(element):
            waiting.append(_joint(element))
    children = {joint.child for joint in waiting}
    reached = ({joint.parent for joint in waiting} | {link.get("name", "") for link in urdf.findall("link")}) - children
    if len(reached) != 1 or not waiting:
        roots = ", ".join(sorted(reached)) or "none"
        raise InputError(f"its links and joints must form one tree, but its roots are: {roots}")
    ordered: dict[str, RobotJoint] = {}
    while ready := [joint for joint in waiting if joint.parent in reached and joint.name not in ordered]:
        ordered |= {joint.name: joint for joint in ready}
        reached |= {joint.child for joint in ready}
    if not len(ordered) == len(children) == len(waiting):
        raise InputError("its links and joints must form one tree, but it has a loop or names a joint twice")
    return ordered


def solids_of(urdf: ElementTree.Element, folder: Path) -> dict[str, tuple[Solid, ...]]:
    """The collision shapes of the links that have any, in each link's frame. A mesh counts as its convex hull."""
    found = {}
    for link in urdf.findall("link"):
        with _reading(link):
            if solids := tuple(solid_of(collision, folder) for collision in link.findall("collision")):
                found[link.attrib["name"]] = solids
    return found


def harmless_pairs(srdf: ElementTree.Element) -> frozenset[frozenset[str]]:
    """The pairs of links whose contact is no collision."""
    with _reading(srdf):
        return frozenset(
            frozenset((pair.attrib["link1"], pair.attrib["link2"])) for pair in srdf.iter("disable_collisions")
        )


def joined_pairs(joints: Iterable[RobotJoint], shaped: Iterable[str]) -> Iterator[frozenset[str]]:
    """The pairs of `shaped` links with one movable joint between them, or with nothing that has a shape."""
    heads: dict[str, str] = {}
    above: dict[str, str] = {}
    for joint in joints:
        parent = heads.setdefault(joint.parent, joint.parent)
        heads[joint.child] = parent if joint.type == "fixed" else joint.child
        if joint.type != "fixed":
            above[joint.child] = parent
    bodies: dict[str, list[str]] = {}
    for link in shaped:
        bodies.setdefault(heads[link], []).append(link)
    for head, links in bodies.items():
        upper = above.get(head, "")
        while upper and upper not in bodies:
            upper = above.get(upper, "")
        yield from map(frozenset, product(links, bodies.get(upper, ())))


def _package(name: str, folder: Path) -> Path:
    """A package's folder: around `folder` or beside it in a source tree, in a sourced ROS workspace, or from pip."""
    above = (folder.absolute(), *folder.absolute().parents)
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    places = [parent for parent in above if parent.name == name]
    places += [Path(prefix) / "share" / name for prefix in prefixes]
    places += [parent / name for parent in above if os.path.isfile(parent / name / "package.xml")]
    if found := next(filter(os.path.isdir, places), None):
        return found
    try:
        return Path(str(importlib.metadata.distribution(name).locate_file(f"cmeel.prefix/share/{name}")))
    except (importlib.metadata.PackageNotFoundError, ValueError):
        raise InputError(f"cannot find the package {name!r}: source the ROS workspace that has it") from None


def _expanded(path: Path, arguments: Mapping[str, object]) -> str:
    import xacro
    import xacro.substitution_args

    def find(package: str) -> str:
        return str(_package(package, path.parent))

    words = {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in arguments.items()}
    # xacro's own $(find) needs ROS, and has no hook.
    original, xacro.substitution_args._eval_find = xacro.substitution_args._eval_find, find
    try:
        return str(xacro.process_file(str(path.absolute()), mappings=words).toxml())
    except Exception as error:  # a macro's expression can raise anything
        raise ValueError(" ".join(str(error).split())) from error
    finally:
        xacro.substitution_args._eval_find = original


@contextmanager
def _reading(element: ElementTree.Element) -> Iterator[None]:
    what = f"the {element.tag} {element.get('name', '')!r}"
    try:
        yield
    except KeyError as error:
        raise InputError(f"{what} lacks {error}") from error
    except QhullError as error:
        raise InputError(f"{what} has a collision mesh with no volume") from error
    except (ValueError, IndexError) as error:
        raise InputError(f"{what} cannot be read: {error}") from error


def _attributes(element: ElementTree.Element, tag: str) -> dict[str, str]:
    child = element.find(tag)
    return {} if child is None else child.attrib


def _numbers(text: str) -> Array:
    numbers = np.array([float(word) for word in text.split()])
    if len(numbers) != 3 or not np.isfinite(numbers).all():
        raise ValueError(f"{text!r} is not three numbers")
    return numbers


def origin_of(element: ElementTree.Element) -> Transform:
    origin = _attributes(element, "origin")
    return transform(_numbers(origin.get("xyz", "0 0 0")), _numbers(origin.get("rpy", "0 0 0")))


def _joint(element: ElementTree.Element) -> RobotJoint:
    limit, safety, mimic = (_attributes(element, tag) for tag in ("limit", "safety_controller", "mimic"))
    lower = max(float(limit.get("lower", 0)), float(safety.get("soft_lower_limit", -math.inf)))
    upper = min(float(limit.get("upper", 0)), float(safety.get("soft_upper_limit", math.inf)))
    if element.attrib["type"] == "continuous":
        lower, upper = -math.inf, math.inf
    axis = _numbers(_attributes(element, "axis").get("xyz", "1 0 0"))
    if element.attrib["type"] not in _JOINT_TYPES:
        raise ValueError(f"its type is {element.attrib['type']}, and not one of {', '.join(_JOINT_TYPES)}")
    if element.attrib["type"] != "fixed" and not axis.any():
        raise ValueError("its axis has no direction")
    return RobotJoint(
        element.attrib["name"],
        element.attrib["type"],
        _attributes(element, "parent")["link"],
        _attributes(element, "child")["link"],
        origin_of(element),
        axis / (np.linalg.norm(axis) or 1.0),
        lower,
        upper,
        float(limit.get("velocity", 1)),
        (mimic["joint"], float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0))) if mimic else None,
    )


def solid_of(element: ElementTree.Element, folder: Path) -> Solid:
    """A link's `collision` or `visual` element, in the link's frame."""
    shape = element.findall("geometry/*")[0]
    diameter = 2 * float(shape.get("radius", 0))
    if shape.tag == "box":
        x, y, z = _numbers(shape.attrib["size"]).tolist()
        solid = Solid("box", (x, y, z))
    elif shape.tag == "cylinder":
        solid = Solid("cylinder", (diameter, diameter, float(shape.attrib["length"])))
    elif shape.tag == "sphere":
        solid = Solid("ellipsoid", (diameter, diameter, diameter))
    else:
        vertices, _ = read_mesh(locate(shape.attrib["filename"], folder))
        solid = coarse_hull(vertices * _numbers(shape.get("scale", "1 1 1")))
    return solid.at(origin_of(element))
