"""Where something could still hide, by the names that `inspected` takes."""

from collections.abc import Sequence

from eafg_core.perception.coverage import Coverage
from eafg_core.world.map import Map, Region
from eafg_core.world.state import WorldState, regions, regions_named


def uncleared(
    world_map: Map, world: WorldState, coverage: Coverage, kinds: Sequence[str], within: str = ""
) -> list[Region]:
    """The regions, of one place or of all, where an object of those kinds (or with none, any) could rest unseen."""
    asked = regions_named(world_map, world, within) if within else regions(world_map, world).values()
    return [region for region in asked if not coverage.cleared(world_map, world, region.name, kinds)]


def places_of(found: Sequence[Region]) -> list[str]:
    """The regions' names, with a store's shelves under the store's."""
    return list(dict.fromkeys(region.store or region.name for region in found))
