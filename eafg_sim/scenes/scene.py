"""Loading a scene."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from scipy.spatial import QhullError

from eafg_core.errors import InputError, unknown
from eafg_core.files import error_at, validate
from eafg_core.randomness import keyed
from eafg_core.world.fixtures import build_map
from eafg_core.world.kinds import Kind, bundled_kinds
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState
from eafg_sim.scenes.format import Faults, SceneError, SceneSpec
from eafg_sim.scenes.layers import merged_layers
from eafg_sim.scenes.overlaps import refuse_overlaps
from eafg_sim.scenes.placement import place_objects

_NAME = re.compile(r"\w[\w.'-]{0,63}")
_BEYOND_FLOOR = 2.0
"""A fixture farther off the floor than this was not measured in metres."""


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    map: Map
    """All that the robot may be told."""
    world: WorldState
    """The truth at the start."""
    start: tuple[float, float, float]
    """The robot's x, y and heading."""
    faults: Faults


def load_scene(name_or_path: str | Path, seed: int) -> Scene:
    """A bundled scene or the one in a file, with the objects' spots and the robot's start drawn from `seed`."""
    content, paths = merged_layers(name_or_path, seed)
    spec = validate(SceneSpec, content, *paths)
    try:
        world_map = _map(spec)
        refuse_overlaps(world_map)
        _check_names(spec, world_map)
        world = replace(WorldState.closed(world_map), items=place_objects(world_map, spec.objects, seed))
        return Scene(paths[0].stem, world_map, world, _start(spec, seed), spec.faults)
    except SceneError as error:
        raise error_at(error.keys, error, *paths) from error


def _map(spec: SceneSpec) -> Map:
    left, near, right, far = spec.floor
    if left >= right or near >= far:
        raise SceneError("expected least x, least y, greatest x and greatest y", "floor")
    for name, fixture in spec.fixtures.items():
        x, y = fixture.at
        if max(left - x, x - right, near - y, y - far) > _BEYOND_FLOOR:
            raise SceneError("this is far outside the floor. Lengths are in metres.", "fixtures", name, "at")
        try:
            parts = fixture.parts(name)
        except InputError as error:
            raise SceneError(str(error).removeprefix(f"{name}: "), "fixtures", name) from error
        _check_spelling([name, *(joint.name for joint in parts.joints)], "fixtures", name)
    try:
        return build_map(spec.fixtures, bundled_kinds() | _kinds(spec), spec.floor)
    except InputError as error:
        raise SceneError(error, "fixtures") from error


def _kinds(spec: SceneSpec) -> dict[str, Kind]:
    kinds = {}
    for name, kind in spec.kinds.items():
        _check_spelling([name], "kinds", name)
        try:
            kinds[name] = kind.build(name, Path())
            size = kinds[name].size
        except InputError as error:
            raise SceneError(error, "kinds", name) from error
        except (QhullError, ValueError) as error:
            raise SceneError("its shape has no volume", "kinds", name) from error
        if size.max() > 2:
            raise SceneError(f"it is {size.max():g} long. Lengths are in metres.", "kinds", name)
    return kinds


def _check_spelling(names: Iterable[str], *keys: str) -> None:
    for name in names:
        if not _NAME.fullmatch(name):
            raise SceneError(f"{name!r:.80} is no name: use up to 64 letters, digits, spaces and _ . ' -", *keys)


def _check_names(spec: SceneSpec, world_map: Map) -> None:
    for name, item in spec.objects.items():
        _check_spelling([name], "objects", name)
        for what, taken in ("fixture", world_map.fixtures), ("joint", world_map.joints), ("region", world_map.regions):
            if name in taken:
                raise SceneError(f"a {what} has this name already", "objects", name)
        if (item.kind or name) not in world_map.kinds:
            raise SceneError(unknown("kind", item.kind or name, world_map.kinds), "objects", name, "kind")
    for name in spec.faults.jammed:
        if name not in world_map.joints:
            raise SceneError(unknown("joint", name, world_map.joints), "faults", "jammed")


def _start(spec: SceneSpec, seed: int) -> tuple[float, float, float]:
    left, near, right, far = spec.floor
    area, rng = spec.start, keyed(seed, "start")
    if min(area.x) < left or max(area.x) > right or min(area.y) < near or max(area.y) > far:
        raise SceneError("the robot must start on the floor", "start")
    x, y, heading = (rng.uniform(min(limits), max(limits)) for limits in (area.x, area.y, area.heading))
    return x, y, math.radians(heading)
