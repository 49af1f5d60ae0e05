"""The map and the robot's description: what a run is given."""

from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

import pydantic

from eafg_core.errors import InputError, unknown
from eafg_core.world import urdf
from eafg_core.world.kinds import Cavity, Kind
from eafg_core.world.map import Fixture, Handle, Joint, Map, Region
from eafg_core.world.robot import RobotDescription
from eafg_core.world.robot_spec import RobotSpec
from eafg_core.world.solids import Solid
from eafg_ros.conversions.basics import (
    decode_points,
    decode_pose,
    decode_settings,
    decode_vector,
    encode_pose,
    encode_settings,
    encode_vector,
    finite,
    maybe,
    optional,
)
from eafg_ros.conversions.interning import same_map
from eafg_ros.conversions.message_builder import Fields, Message, Reused

_SHAPES = ("box", "cylinder", "ellipsoid", "hull")


@lru_cache(maxsize=8)
def encode_map(world_map: Map) -> Fields:
    return Reused(
        fixtures=[_encode_fixture(fixture) for fixture in world_map.fixtures.values()],
        joints=[_encode_joint(joint) for joint in world_map.joints.values()],
        regions=[_encode_region(region) for region in world_map.regions.values()],
        kinds=[_encode_kind(kind) for kind in world_map.kinds.values()],
        bounds=world_map.bounds,
    )


def decode_map(message: Message) -> Map:
    """An equal message gives the same object."""
    left, near, right, far = finite(message.bounds, "the map's bounds").tolist()
    world_map = Map(
        {f.name: Fixture(f.name, f.type, decode_pose(f.pose), _decode_solids(f)) for f in message.fixtures},
        {joint.name: _decode_joint(joint) for joint in message.joints},
        {region.name: _decode_region(region) for region in message.regions},
        {kind.name: _decode_kind(kind) for kind in message.kinds},
        (left, near, right, far),
    )
    for region in world_map.regions.values():
        for name in (*region.doors, region.control):
            if name and name not in world_map.joints:
                raise InputError(f"the region {region.name!r}: {unknown('joint', name, world_map.joints)}")
    return same_map(world_map)


def encode_robot(robot: RobotDescription) -> Fields:
    pairs = sorted(sorted(pair) for pair in robot.harmless)
    links = [
        {
            "name": name,
            "solids": [_encode_solid(solid) for solid in solids],
            "harmless": [pair[-1] for pair in pairs if pair[0] == name and pair[-1] in robot.solids],
        }
        for name, solids in robot.solids.items()
    ]
    # The frames are in the URDF's text, and a record has no use for the drivers' names.
    settings = encode_settings(robot.spec.model_dump(exclude={"frames", "interfaces"}))
    return {"name": robot.name, "urdf": robot.urdf, "settings": settings, "links": links}


def decode_robot(message: Message) -> RobotDescription:
    """The description's `urdf_path` is as the robot's file gave it, and need not exist."""
    try:
        spec = RobotSpec.model_validate(decode_settings(message.settings))
        joints = urdf.joints_of(ElementTree.fromstring(message.urdf))
    except (pydantic.ValidationError, ElementTree.ParseError) as error:
        raise InputError(f"the robot's description cannot be read: {error}") from error
    solids = {link.name: _decode_solids(link) for link in message.links}
    harmless = frozenset(frozenset((link.name, other)) for link in message.links for other in link.harmless)
    return RobotDescription(message.name, spec, Path(spec.urdf), joints, solids, harmless, message.urdf)


def _encode_solid(solid: Solid) -> Fields:
    return {
        "shape": solid.shape,
        "size": encode_vector(solid.size),
        "pose": encode_pose(solid.pose),
        "color": solid.colour,
        "taper": solid.taper,
        "points": solid.points,
        "grip": solid.grip,
        "paint": solid.paint,
    }


def _decode_solids(owner: Message) -> tuple[Solid, ...]:
    return tuple(_decode_solid(solid, f"a solid of {owner.name!r}") for solid in owner.solids)


def _decode_solid(m: Message, what: str) -> Solid:
    if m.shape not in _SHAPES:
        raise InputError(f"{what}: {unknown('shape', m.shape, _SHAPES)}")
    red, green, blue = m.color.tolist()
    points = tuple((x, y, z) for x, y, z in decode_points(m.points, what).tolist()) if len(m.points) else ()
    size, pose = decode_vector(m.size), decode_pose(m.pose)
    return Solid(m.shape, size, pose, (red, green, blue), m.taper, points, m.grip, m.paint)


def _encode_fixture(fixture: Fixture) -> Fields:
    solids = [_encode_solid(solid) for solid in fixture.solids]
    return {"name": fixture.name, "type": fixture.type, "pose": encode_pose(fixture.pose), "solids": solids}


def _encode_joint(joint: Joint) -> Fields:
    bar = joint.handle
    return {
        "name": joint.name,
        "fixture": joint.fixture,
        "role": joint.role,
        "frame": encode_pose(joint.frame),
        "travel": joint.travel,
        "solids": [_encode_solid(solid) for solid in joint.solids],
        "handle": {"pose": encode_pose(bar.pose), "width": bar.width, "slide": bar.slide, "swivel": bar.swivel},
    }


def _decode_joint(m: Message) -> Joint:
    handle = Handle(decode_pose(m.handle.pose), m.handle.width, m.handle.slide, m.handle.swivel)
    return Joint(m.name, m.fixture, m.role, decode_pose(m.frame), m.travel, _decode_solids(m), handle)


def _encode_region(region: Region) -> Fields:
    return {
        "name": region.name,
        "owner": region.owner,
        "role": region.role,
        "pose": encode_pose(region.pose),
        "size": encode_vector(region.size),
        "doors": region.doors,
        "control": region.control,
        "spot": region.spot,
    }


def _decode_region(m: Message) -> Region:
    x, y = m.spot.tolist()
    size = decode_vector(m.size)
    if min(size) <= 0:
        raise InputError(f"the region {m.name!r} has no size")
    return Region(m.name, m.owner, m.role, decode_pose(m.pose), size, tuple(m.doors), m.control, (x, y))


def _encode_kind(kind: Kind) -> Fields:
    return {
        "name": kind.name,
        "solids": [_encode_solid(solid) for solid in kind.solids],
        "traits": sorted(kind.traits),
        "cavity": maybe(lambda c: {"radius": c.radius, "floor": c.floor, "rim": c.rim}, kind.cavity),
        "symmetry": kind.symmetry,
        "mass": kind.mass,
    }


def _decode_kind(m: Message) -> Kind:
    if all(solid.paint for solid in m.solids):
        raise InputError(f"the kind {m.name!r} has no solid that collides")
    cavity = optional(lambda c: Cavity(c.radius, c.floor, c.rim), m.cavity)
    return Kind(m.name, _decode_solids(m), frozenset(m.traits), cavity, m.symmetry, m.mass)
