"""What a halt rests on without having seen it."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from eafg_core.evidence.instances import described, is_scored
from eafg_core.evidence.lexicon import sense_of
from eafg_core.evidence.places import exempt_places
from eafg_core.evidence.recognition import ERROR_RATE
from eafg_core.evidence.words import listed, some_of
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.perception.sought_shapes import UNKNOWN_KIND, kinds_named
from eafg_core.reasoning.port import Need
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
    items = [item for _, item in sorted(world.items.items())]
    packages = [described(item) for item in items if any(_could_wrap(item.shape_in(world_map), s) for s in shapes)]
    such = f", such as {listed(packages, 'or')}" if packages else ""
    said.append(f"{none} is inside a closed package{such}.")
    said.append(f"{none} is in a place that is not on the map.")
    others = [item for item in items if item.kind and item.kind not in kinds]
    if strange := [item.name for item in others if not (sense_of(item.name).thing or sense_of(item.kind).thing)]:
        said.append(f"{none} goes by a name that is not understood: {listed(strange, 'or')}.")
    if scored := [described(item) for item in items if is_scored(item)]:
        said.append(
            f"{none} is among what was ruled out by its looks: {some_of(scored, 'or')}. "
            f"The true name was wrongly ruled out in {ERROR_RATE}."
        )
    if unnamed := [item.name for item in items if not item.kind and not is_scored(item)]:
        said.append(f"{none} is among or under what was ruled out by its shape alone: {some_of(unnamed, 'or')}.")
    if unseen:
        said.append(f"{none} is in what was not seen of {listed(unseen, 'or')}.")
    if UNKNOWN_KIND in shapes:
        size = round(100 * UNKNOWN_KIND.size.min())
        said.append(f"What is missing and has no known shape is at least as big as a cube of {size} cm.")
    return tuple(said)


def of_sizes(needs: Sequence[Need]) -> tuple[str, ...]:
    """A sentence for each least size that the search went by."""
    return tuple(
        f"Any {need.name} measures at least {' by '.join(f'{100 * each:.3g}' for each in need.least_size)} cm."
        for need in needs
        if need.least_size
    )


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
