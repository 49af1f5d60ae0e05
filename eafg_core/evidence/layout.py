"""What a model is told about the map."""

from eafg_core.evidence.places import exempt_places
from eafg_core.reasoning.port import Layout, NamedFixture, NamedJoint, NamedKind, NamedRegion
from eafg_core.world.map import Map


def layout_of(world_map: Map) -> Layout:
    """The map's names, without its geometry."""
    regions = world_map.regions.values()
    serves = {door: region.store for region in regions for door in region.doors}
    serves |= {region.control: region.name for region in regions if region.control}
    return Layout(
        tuple(NamedFixture(fixture.name, fixture.type) for fixture in world_map.fixtures.values()),
        tuple(NamedJoint(name, joint.role, serves.get(name, "")) for name, joint in world_map.joints.items()),
        tuple(NamedRegion(region.name, region.role, region.store) for region in regions),
        world_map.stores,
        tuple(exempt_places(world_map)),
    )


def traits_of(world_map: Map) -> tuple[NamedKind, ...]:
    return tuple(
        NamedKind(name, tuple(sorted(kind.traits | ({"container"} if kind.cavity else set()))))
        for name, kind in sorted(world_map.kinds.items())
    )
