"""What a halt rests on without having seen it."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from eafg_core.evidence.lexicon import sense_of
from eafg_core.evidence.places import exempt_places
from eafg_core.evidence.words import listed, some_of
from eafg_core.perception.coverage import UNKNOWN_KIND, kinds_named
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Fixture, Map
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import apply, invert

_SPOTS = (0.15, 0.5, 0.85)
_OVER = (0.005, 0.015)
"""Metres over a top at which a board that lies on it is met."""


def of_absent_fixtures(names: Sequence[str]) -> tuple[str, ...]:
    return (f"There is no {listed(names, 'or')} that is not on the map: the robot did not look for one.",)


def of_absent_objects(
    world_map: Map, world: WorldState, names: Sequence[str], kinds: Sequence[str], unseen: Sequence[str]
) -> tuple[str, ...]:
    """Sentences on the places that no search covers. `unseen` are the regions that this one did not clear."""
    none = f"No {listed(names, 'or')}" if names else "Nothing that the goal needs"
    shapes = kinds_named(world_map, kinds)
    said = [f"{none} lies on the floor, which was not searched."]
    if tops := _tops(world_map):
        said.append(f"{none} lies on a top that is out of sight or is no place of the map: {some_of(tops, 'or')}.")
    if exempt := exempt_places(world_map):
        said.append(f"{none} is in or on {listed(exempt, 'or')}, which the scene says not to search.")
    packages = [
        name for name, item in world.items.items() if any(_could_wrap(item.shape_in(world_map), s) for s in shapes)
    ]
    such = f", such as {listed(sorted(packages), 'or')}" if packages else ""
    said.append(f"{none} is inside a closed package{such}.")
    said.append(f"{none} is in a place that is not on the map.")
    strange = [name for name, item in world.items.items() if not (sense_of(name).thing or sense_of(item.kind).thing)]
    if strange := [name for name in strange if world.items[name].kind not in kinds]:
        said.append(f"{none} goes by a name that is not understood: {listed(sorted(strange), 'or')}.")
    if unseen:
        said.append(f"{none} is in what was not seen of {listed(unseen, 'or')}.")
    if UNKNOWN_KIND in shapes:
        size = round(100 * UNKNOWN_KIND.size.min())
        said.append(f"What is missing and has no known shape is at least as big as a cube of {size} cm.")
    return tuple(said)


def _tops(world_map: Map) -> list[str]:
    """The fixtures' upper sides, or the parts of them, that are in no region."""
    tops = []
    for name, fixture in world_map.fixtures.items():
        roles = {region.role for region in world_map.regions.values() if region.owner == name}
        if "basin" in roles:
            tops.append(f"the rim of {name}")
        elif "burner" in roles:
            tops.append(f"the back of {name}")
        elif "surface" not in roles and fixture.type != "wall" and _has_bare_top(world_map, fixture):
            tops.append(f"the top of {name}")
    return tops


def _has_bare_top(world_map: Map, fixture: Fixture) -> bool:
    """Whether some of its top bears no other fixture, as that of a drawer in a stack does."""
    corners = apply(invert(fixture.pose), np.vstack([solid.vertices for solid in fixture.solids]))
    low, high = corners.min(axis=0), corners.max(axis=0)
    over = np.array(
        [(*(low + (high - low) * (x, y, 0))[:2], high[2] + z) for x, y, z in product(_SPOTS, _SPOTS, _OVER)]
    )
    free = furniture_of(world_map).gaps(apply(fixture.pose, over), 0.0) > 0.0
    return bool(free.reshape(-1, len(_OVER)).all(axis=1).any())


def _could_wrap(package: Kind, content: Kind) -> bool:
    """Whether a kind with no opening is big enough to have another inside it."""
    closed = package.cavity is None and "lid" not in package.traits
    return closed and bool((np.sort(package.size) > np.sort(content.size)).all())
