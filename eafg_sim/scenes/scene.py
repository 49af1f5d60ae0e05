"""Loads and validates a scene."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product
from pathlib import Path
from typing import Any

from eafg_core.errors import InputError, unknown
from eafg_core.files import Keys, error_at, mistakes_in, setter_of
from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState, region_of
from eafg_sim.assets.surfaces import Appearance
from eafg_sim.scenes.clutter import clutter_kinds, with_clutter
from eafg_sim.scenes.inheritance import merged_layers
from eafg_sim.scenes.map_builder import map_from_spec, misspelt, with_searches
from eafg_sim.scenes.overlaps import overlaps
from eafg_sim.scenes.placement import place_objects, without
from eafg_sim.scenes.random_keys import anonymous_keys
from eafg_sim.scenes.scene_spec import ALL, Faults, SceneError, SceneSpec, Searches


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    map: Map
    """The prior: all that the robot may be told."""
    world: WorldState
    """The ground truth at the start."""
    start: tuple[float, float, float]
    """The robot's x, y and heading."""
    faults: Faults
    files: tuple[Path, ...] = ()
    """Those that it was read from, the outermost first."""
    extreme_starts: tuple[tuple[float, float, float], ...] = ()
    """The corners of the area that the start is drawn from."""
    pose: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The x, y and heading of its origin in the map of a robot under ROS."""
    clutter: frozenset[str] = frozenset()
    """The objects that no file names."""
    entries: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each fixture, the keys that lead to its description in the files."""
    unknown_kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Those that `map` lacks."""
    anonymous: Mapping[str, str] = field(default_factory=dict)
    """The objects of those kinds, each with what keys its random draws in place of its name."""
    appearances: Mapping[str, Appearance] = field(default_factory=dict)
    """The ground truth of how the kinds with meshes look."""

    @cached_property
    def true_map(self) -> Map:
        """The ground truth's map, which has every kind of `world`."""
        return replace(self.map, kinds={**self.map.kinds, **self.unknown_kinds}) if self.unknown_kinds else self.map

    @property
    def known_objects(self) -> list[str]:
        """The names of the objects whose kinds the robot is told of."""
        return [name for name in self.world.items if name not in self.anonymous]

    def revealed(self) -> "Scene":
        """The same world, with the robot told of every kind."""
        faults = self.faults.model_copy(update={"unknown": ()})
        return replace(self, map=self.true_map, faults=faults, unknown_kinds={}, anonymous={})

    def error_at(self, keys: Keys, message: object) -> InputError:
        """The error for an entry of the scene, with its file and line."""
        return error_at(keys, message, *self.files or [Path(self.name)])


def load_scene(name_or_path: str | Path, seed: int) -> Scene:
    """A bundled scene or the one in a file, with the objects' spots and the robot's start drawn from `seed`."""

    def refuse(error: InputError) -> None:
        raise error

    scene = salvage_scene(name_or_path, seed, refuse)
    assert scene is not None
    return scene


def salvage_scene(name_or_path: str | Path, seed: int, report: Callable[[InputError], None]) -> Scene | None:
    """As `load_scene`, but reports each error and leaves its entry out. None if the file fails the schema."""
    content, paths = merged_layers(name_or_path, seed)
    searches, malformed = {"fixtures": _take_searches(content)}, False
    for mistake in chain(mistakes_in(SceneSpec, content, *paths), mistakes_in(Searches, searches, *paths)):
        malformed = True
        report(mistake)
    if malformed:
        return None

    def on_error(error: SceneError) -> None:
        report(error_at(error.keys, error, *paths))

    spec = SceneSpec.model_validate(content)
    built = map_from_spec(spec, on_error)
    world_map = with_searches(built, Searches.model_validate(searches).by_name, on_error)
    for first, second, depth in overlaps(world_map):
        # The fixture that the user's own file sets, or sets last, is the likelier mistake.
        blamed = min(built.entries[second], built.entries[first], key=lambda keys: setter_of(keys, *paths)[0])
        on_error(SceneError(f"{first} and {second} overlap by {depth:.2f} m", *blamed))
    wrong = _lost_places(spec, world_map, built.lost)
    for error in _wrong_names(spec, world_map):
        on_error(error)
        wrong |= {str(error.keys[1])} if error.keys[0] == "objects" else set()
    wrong |= {name for name, item in spec.objects.items() if (item.kind or name) not in world_map.kinds}
    objects = without(spec.objects, wrong)
    anonymous = anonymous_keys(objects, spec.faults)
    named = place_objects(world_map, objects, seed, on_error, spec.start, anonymous)
    world_map, items = with_clutter(spec, world_map, named, seed, on_error)
    world = replace(WorldState.closed(world_map), items=items)
    if spec.located:
        world_map = _searched_only_at(spec.located, world_map, world)
    if not _starts_on_the_floor(spec):
        on_error(SceneError("the robot must start on the floor", "start"))
    start = _start(spec, seed)
    corners = tuple(product(spec.start.x, spec.start.y, start[2:]))
    pose = (*spec.pose.at, math.radians(spec.pose.yaw))
    clutter = frozenset(items.keys() - named.keys())
    hidden = {name: kind for name, kind in world_map.kinds.items() if spec.faults.hides(name)}
    prior = replace(world_map, kinds={name: kind for name, kind in world_map.kinds.items() if name not in hidden})
    keys = {name: anonymous.get(name, f"clutter #{n}") for n, name in enumerate(items) if items[name].kind in hidden}
    return Scene(
        paths[0].stem,
        prior,
        world,
        start,
        spec.faults,
        tuple(paths),
        corners,
        pose,
        clutter,
        built.entries,
        hidden,
        keys,
        built.appearances,
    )


def _take_searches(content: dict[str, Any]) -> dict[str, Any]:
    """Remove the entries of `fixtures` that only say whether a unit, a store or a region is to be searched."""
    fixtures = content.get("fixtures")
    if not isinstance(fixtures, dict):
        return {}
    bare = [name for name, entry in fixtures.items() if isinstance(entry, dict) and list(entry) == ["search"]]
    return {name: fixtures.pop(name) for name in bare}


def _searched_only_at(objects: tuple[str, ...], world_map: Map, world: WorldState) -> Map:
    """The map with every region exempt from search but those that hold these objects, or their containers."""
    places = set()
    for name in objects:
        while name in world.items and (region := region_of(world_map, world, name)):
            places.add(name := region.name)
    regions = {name: replace(region, exempt=name not in places) for name, region in world_map.regions.items()}
    return replace(world_map, regions=regions)


def _lost_places(spec: SceneSpec, world_map: Map, lost: tuple[str, ...]) -> set[str]:
    """The places that may belong to a fixture that was left out. Their objects are no further mistake."""
    known = {*world_map.fixtures, *world_map.regions, *spec.objects}
    return {item.place for item in spec.objects.values() if item.place.startswith(lost)} - known


def _wrong_names(spec: SceneSpec, world_map: Map) -> Iterator[SceneError]:
    kinds = {*world_map.kinds, *spec.kinds}
    for name, item in spec.objects.items():
        yield from misspelt([name], "objects", name)
        taken = {"fixture": world_map.fixtures, "joint": world_map.joints, "region": world_map.regions}
        if what := next((what for what, names in taken.items() if name in names), None):
            yield SceneError(f"a {what} has this name already", "objects", name)
        elif (item.kind or name) not in kinds:
            remedy = "Give one of these as its `kind`, or describe a new one under `kinds`."
            yield SceneError(f"{unknown('kind', item.kind or name, kinds)} {remedy}", "objects", name, "kind")
    for name in spec.located:
        if name not in spec.objects:
            yield SceneError(unknown("object", name, spec.objects), "located")
    for name in spec.faults.unknown:
        if name not in (hideable := {ALL, *kinds, *(clutter_kinds() if spec.clutter else ())}):
            its_kind = spec.objects[name].kind if name in spec.objects else None
            why = f"{name} is an object. Name its kind, {its_kind}" if its_kind else unknown("kind", name, hideable)
            yield SceneError(why, "faults", "unknown")
    for name in spec.faults.jammed:
        if name not in world_map.joints:
            yield SceneError(unknown("joint", name, world_map.joints), "faults", "jammed")
    for name in spec.faults.unmarked:
        if name not in (bearers := [*spec.objects, *world_map.joints, *world_map.fixtures]):
            yield SceneError(unknown("object, joint or fixture", name, bearers), "faults", "unmarked")


def _starts_on_the_floor(spec: SceneSpec) -> bool:
    (left, near, right, far), area = spec.floor, spec.start
    return all(left <= x <= right for x in area.x) and all(near <= y <= far for y in area.y)


def _start(spec: SceneSpec, seed: int) -> tuple[float, float, float]:
    area, rng = spec.start, keyed(seed, "start")
    x, y, heading = (rng.uniform(min(limits), max(limits)) for limits in (area.x, area.y, area.heading))
    return x, y, math.radians(heading)
