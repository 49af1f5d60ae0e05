"""A scene's `clutter`: household things, drawn from the seed and left wherever they fit."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from eafg_core.files import read_yaml, validate
from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind, KindSpec, bundled_kinds
from eafg_core.world.map import Map
from eafg_core.world.resting import lying, upright_rest
from eafg_core.world.state import Item
from eafg_core.world.transforms import Transform
from eafg_sim.scenes.free_spots import Room, lying_choices, shuffled
from eafg_sim.scenes.furniture import Furniture
from eafg_sim.scenes.scene_spec import ALL, OnError, SceneError, SceneSpec

_FILE = Path(__file__).parent.parent / "data" / "kinds" / "clutter.yaml"
_BUNDLED = ("mug", "milk_carton", "cereal_box")
_TOGETHER = 0.3
"""The share of things that join another in its place, as people put things with others."""


def with_clutter(
    spec: SceneSpec, world_map: Map, items: Mapping[str, Item], seed: int, on_error: OnError
) -> tuple[Map, dict[str, Item]]:
    """The map with every kind that clutter may be of, drawn or not, and the objects with the clutter after them."""
    placed = dict(items)
    if not spec.clutter:
        return world_map, placed
    kinds = _kinds_beside(spec, items)
    world_map = replace(world_map, kinds={**world_map.kinds, **kinds})
    taken = {*spec.objects, *world_map.fixtures, *world_map.joints, *world_map.regions}
    furniture, left = Furniture(world_map), list(kinds)
    for number, kind in enumerate(_dealt(left, seed)):
        pose = _pose(world_map, furniture, kinds[kind], placed, keyed(seed, "clutter", number))
        if pose is None:
            left.remove(kind)
            continue
        names = (f"{kind}_{copy}" if copy > 1 else kind for copy in count(1))
        name = next(name for name in names if name not in taken and name not in placed)
        placed[name] = Item(name, kind, pose)
        if len(placed) == len(items) + spec.clutter:
            return world_map, placed
    why = f"only {len(placed) - len(items)} more things fit" if kinds else "the scene itself uses each kind of clutter"
    on_error(SceneError(f"{why}, not {spec.clutter}", "clutter"))
    return world_map, placed


def _kinds_beside(spec: SceneSpec, items: Mapping[str, Item]) -> dict[str, Kind]:
    """Without those that the scene uses, so that a goal's "the mug" stays the scene's own."""
    hides = spec.faults.hides
    # What the scene calls an unknown thing must change nothing that shows.
    own = {name for name, item in spec.objects.items() if not hides(item.kind or name)}
    own |= {item.kind for item in items.values() if item.kind not in spec.kinds}
    kinds = {}
    for name, kind in clutter_kinds().items():
        if name in own or (name in spec.kinds and ALL not in spec.faults.unknown):
            continue
        free = next(other for copy in count() if (other := "other_" * copy + name) not in spec.kinds)
        kinds[free] = kind if free == name else replace(kind, name=free)
    return kinds


@cache
def clutter_kinds() -> dict[str, Kind]:
    own = {name: validate(KindSpec, spec, _FILE).build(name, _FILE.parent) for name, spec in read_yaml(_FILE).items()}
    return {name: bundled_kinds()[name] for name in _BUNDLED} | own


def _dealt(kinds: list[str], seed: int) -> Iterator[str]:
    """Each kind once before any comes again, for as long as the caller leaves one in the list."""
    rng = keyed(seed, "clutter kinds")
    while kinds:
        yield from [kinds[index] for index in rng.permutation(len(kinds))]


def _pose(
    world_map: Map, furniture: Furniture, kind: Kind, placed: Mapping[str, Item], rng: np.random.Generator
) -> Transform | None:
    regions = shuffled([region for region in world_map.regions.values() if not region.provides], rng)
    if placed and rng.random() < _TOGETHER:
        other = list(placed.values())[rng.integers(len(placed))]
        regions.sort(key=lambda region: not region.contains(other.pose[:3, 3]))
    rests = [lying(kind) if lies else upright_rest(kind) for lies in lying_choices(kind, rng)]
    for region in regions:
        room = Room(world_map, furniture, region, placed.values())
        for rest in rests:
            if (pose := room.draw(rest.kind, None, rng)) is not None:
                return pose @ rest.offset
    return None
