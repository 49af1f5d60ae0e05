"""Where something could still hide, by the names that `inspected` takes."""

from collections.abc import Sequence

from eafg_core.evidence.bindings import kinds_of
from eafg_core.perception.coverage import Coverage
from eafg_core.reasoning.port import Need
from eafg_core.world.map import Map, Region
from eafg_core.world.state import WorldState, regions, regions_named


def uncleared(
    world_map: Map, world: WorldState, coverage: Coverage, kinds: Sequence[str], within: str = ""
) -> list[Region]:
    """The regions to search, of one place or of all, where one of those kinds (or with none, any) could rest unseen."""
    asked = to_search(world_map, world, within)
    return [region for region in asked if not coverage.cleared(world_map, world, region.name, kinds)]


def uncleared_for(world_map: Map, world: WorldState, coverage: Coverage, needs: Sequence[Need]) -> list[Region]:
    """Those where one of the needs could. The goal's word on where a thing is outweighs the map's `search: false`."""
    places = ["", *(place for need in needs for place in need.at)]
    found = {r.name: r for place in places for r in uncleared(world_map, world, coverage, kinds_of(needs), place)}
    return list(found.values())


def to_search(world_map: Map, world: WorldState, within: str = "") -> list[Region]:
    """The regions, of one place or of all, that are not exempt. A place that is named and wholly exempt is searched."""
    if within:
        named = regions_named(world_map, world, within)
        return [region for region in named if not region.exempt] or named
    now = list(regions(world_map, world).values())
    if not any(region.exempt for region in now):
        return now
    return [region for region in now if not _is_exempt(now, region)]


def _is_exempt(now: Sequence[Region], region: Region) -> bool:
    """A container is left out with the innermost place that it stands in: a microwave, not the worktop under that."""
    if region.role != "container":
        return region.exempt
    around = (each for each in now if each.role != "container" and each.contains(region.pose[:3, 3]))
    return max(around, key=lambda each: each.pose[2, 3], default=region).exempt


def exempt_places(world_map: Map) -> list[str]:
    """What a search leaves out: a store by its own name, unless some of it is searched."""
    searched = {region.store for region in world_map.regions.values() if not region.exempt}
    exempt = (region for region in world_map.regions.values() if region.exempt)
    return list(dict.fromkeys(r.name if r.store in searched else r.store or r.name for r in exempt))


def places_of(found: Sequence[Region]) -> list[str]:
    """The regions' names, with a store's shelves under the store's."""
    return list(dict.fromkeys(region.store or region.name for region in found))
