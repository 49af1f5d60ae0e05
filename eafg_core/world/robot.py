"""Loading a robot from a YAML file and the URDF that it names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

from eafg_core.errors import InputError
from eafg_core.files import error_at, find_file
from eafg_core.world import urdf
from eafg_core.world.robot_checks import misfits
from eafg_core.world.robot_description import RobotDescription
from eafg_core.world.robot_spec import bundled_robots, read_spec

__all__ = ["RobotDescription", "load_robot"]


def load_robot(name: str | Path) -> RobotDescription:
    """A bundled robot by name, or the one in a file."""
    path = find_file("robot", name, bundled_robots())
    return _read_once(path) if path in bundled_robots().values() else _read(path)


def _read(path: Path) -> RobotDescription:
    spec, paths = read_spec(path)

    @contextmanager
    def under(*keys: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise error_at(keys, error, *paths) from error

    with under("urdf"):
        source = urdf.locate(spec.urdf, path.parent)
        model = urdf.read_xml(source, spec.arguments)
    for name, frame in spec.frames.items():
        with under("frames", name):
            urdf.add_frame(model, name, frame.parent, frame.xyz, frame.rpy)
    with under("urdf"):
        joints, solids = urdf.joints_of(model), urdf.solids_of(model, source.parent)
    text = ElementTree.tostring(model, encoding="unicode")
    robot = RobotDescription(path.stem, spec, source, joints, solids, frozenset(), text)
    if misfit := next(misfits(robot), None):
        raise error_at(*misfit, *paths)
    with under("interfaces", "controllers"):
        robot.controllers()
    if spec.srdf is None:
        harmless = _always_close(robot)
    else:
        with under("srdf"):
            harmless = urdf.harmless_pairs(urdf.read_xml(urdf.locate(spec.srdf, path.parent), spec.arguments))
    listed = {frozenset((link, other)) for link, others in spec.harmless.items() for other in others if other != link}
    return replace(robot, harmless=harmless | listed)


def _always_close(robot: RobotDescription) -> frozenset[frozenset[str]]:
    """The pairs of links that a joint joins, and those that never move against each other."""
    movers = {link: robot.movers(link) for link in robot.solids}
    rigid = (frozenset((a, b)) for a, b in combinations(robot.solids, 2) if movers[a] == movers[b])
    return frozenset((*rigid, *urdf.joined_pairs(robot.joints.values(), robot.solids)))


_read_once = cache(_read)
