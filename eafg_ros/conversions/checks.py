"""What a decoded value must satisfy beyond its type."""

from collections.abc import Callable
from typing import Any

from eafg_core.errors import InputError, unknown
from eafg_core.perception.frame import Frame
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map, Region
from eafg_core.world.plans import Grip
from eafg_core.world.solids import Solid
from eafg_ros.conversions.basics import finite

_SHAPES = ("box", "cylinder", "ellipsoid", "hull")


def _check_solid(solid: Solid) -> None:
    if solid.shape not in _SHAPES:
        raise unknown("shape", solid.shape, _SHAPES)


def _check_region(region: Region) -> None:
    if min(region.size) <= 0:
        raise InputError("it has no size")


def _check_kind(kind: Kind) -> None:
    if all(solid.paint for solid in kind.solids):
        raise InputError("it has no solid that collides")


def _check_map(world_map: Map) -> None:
    finite(world_map.bounds, "the map's bounds")
    for region in world_map.regions.values():
        for name in (*region.doors, region.control):
            if name and name not in world_map.joints:
                raise InputError(f"the region {region.name!r}: {unknown('joint', name, world_map.joints)}")


def _check_frame(frame: Frame) -> None:
    labels, size = frame.labels, frame.depth.shape
    if frame.colour.shape[:2] != size or (labels is not None and labels.shape != size):
        raise InputError("a frame's images are not all of one size")
    if labels is not None and labels.max() > len(frame.legend):
        raise InputError(f"a label image has the value {labels.max()}, and its legend only {len(frame.legend)} entries")


CHECKS: dict[type, Callable[[Any], object]] = {
    Solid: _check_solid,
    Region: _check_region,
    Kind: _check_kind,
    Map: _check_map,
    Grip: lambda grip: finite([grip.width, grip.expected or 0.0, grip.slack], "a grip"),
    Frame: _check_frame,
}
