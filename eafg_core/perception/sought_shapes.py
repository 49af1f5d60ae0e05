"""The shapes that coverage searches for. Each goes by a name: a kind's, or a least size such as `120x50x38 mm`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from eafg_core.perception.stencils import ANY_SIDE_UP, THIN
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.solids import Solid, box
from eafg_core.world.transforms import shift

UNKNOWN_KIND = Kind("", (box((-0.015, -0.015, 0.0), (0.015, 0.015, 0.03)),), symmetry=4)
_SIZE = re.compile(r"([1-9]\d{0,2})x([1-9]\d{0,2})x([1-9]\d{0,2}) mm")


def size_name(size: Sequence[float]) -> str:
    """The name of three extents in metres."""
    return "x".join(str(min(max(round(1000 * each), 1), 999)) for each in sorted(size, reverse=True)) + " mm"


def is_size(name: str) -> bool:
    return _SIZE.fullmatch(name) is not None


def kinds_named(world_map: Map, names: Sequence[str]) -> list[Kind]:
    """No names stand for all of the map's kinds. Any other name, and a map with no kinds, gives a 3 cm cube."""
    shapes = (world_map.kinds.get(name) or _of_size(name) for name in names or world_map.kinds)
    return list(dict.fromkeys(shapes)) or [UNKNOWN_KIND]


@lru_cache(maxsize=256)
def _of_size(name: str) -> Kind:
    """An ellipsoid, since a thing need not fill the corners of its extents. Of a thin one only the outline counts."""
    if not (extents := _SIZE.fullmatch(name)):
        return UNKNOWN_KIND
    x, y, z = sorted((int(each) / 1000 for each in extents.groups()), reverse=True)
    solid = Solid("cylinder" if z < THIN else "ellipsoid", (x, y, z), shift(z=z / 2))
    return Kind(name, (solid,), frozenset({ANY_SIDE_UP} if z >= THIN else ()), symmetry=0 if x == y else 2)
