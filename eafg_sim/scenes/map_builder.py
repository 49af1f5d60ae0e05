"""Builds and validates the map from a scene file's fixtures and kinds."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scipy.spatial import QhullError

from eafg_core.errors import InputError, unknown
from eafg_core.files import checked_name
from eafg_core.world.fixtures import AnyFixture, FixtureError, Piece, map_of
from eafg_core.world.kinds import Built, KindSpec, bundled_kinds
from eafg_core.world.map import Map
from eafg_sim.assets.mesh_files import surfaces_of
from eafg_sim.assets.surfaces import Appearance
from eafg_sim.scenes.scene_spec import OnError, SceneError, SceneSpec

_BEYOND_FLOOR = 2.0
"""A fixture farther off the floor than this was not measured in metres."""
_LONGEST_OBJECT = 2.0
_ROOMIEST, _ALL_ROOM = 6.0, 60.0
"""Cubic metres in the regions of one fixture, and of all. The robot keeps a voxel grid of each region."""

_MOST_FIXTURES = 400
"""Counting each store of a run."""


class BuiltMap(NamedTuple):
    map: Map
    entries: dict[str, tuple[str, ...]]
    """For each fixture, the keys that lead to its description."""
    lost: tuple[str, ...]
    """How the names begin that a wrong entry would have brought."""
    appearances: dict[str, Appearance]
    """Of the kinds that have meshes."""


def map_from_spec(spec: SceneSpec, on_error: OnError) -> BuiltMap:
    pieces, lost, room = list[Piece](), list[str](), 0.0
    owners: dict[str, Piece] = {}
    for name, fixture in spec.fixtures.items():
        try:
            own = _pieces_of(name, fixture)
            if len(pieces) + len(own) > _MOST_FIXTURES:
                raise SceneError(f"with it the scene has more than {_MOST_FIXTURES} stores and tops", "fixtures", name)
            _claim_names(own, owners)
            _check_place(name, fixture, own, spec)
            for piece in own:
                room += _room_in(piece, room)
            pieces += own
        except SceneError as error:
            on_error(error)
            lost += fixture.stems(name)
    kinds, appearances = dict(bundled_kinds()), {}
    for name, kind in spec.kinds.items():
        try:
            built = _built(name, kind)
            if built.meshes:
                appearances[name] = _appearance(built, spec.faults.hides(name))
            kinds[name] = built.kind
        except SceneError as error:
            on_error(error)
    entries = {piece.name: piece.keys for piece in pieces}
    return BuiltMap(map_of(pieces, kinds, spec.floor), entries, tuple(lost), appearances)


def with_searches(built: BuiltMap, searches: Mapping[str, bool], on_error: OnError) -> Map:
    """The map with the units, stores and regions of these names searched or left out. The smallest part decides."""
    regions, known = dict(built.map.regions), set[str]()
    for label, region in regions.items():
        names = (label, region.owner, built.entries[region.owner][-1])
        known.update(names)
        if said := [searches[name] for name in names if name in searches]:
            regions[label] = replace(region, exempt=not said[0])
    for name in (name for name in searches if name not in known and not name.startswith(built.lost)):
        on_error(SceneError(unknown("unit, store or region", name, known), "fixtures", name))
    return replace(built.map, regions=regions)


def misspelt(names: Iterable[str], *keys: str) -> Iterator[SceneError]:
    for name in names:
        try:
            checked_name(name)
        except ValueError as error:
            yield SceneError(error, *keys)


def _pieces_of(name: str, fixture: AnyFixture) -> list[Piece]:
    """An entry's fixtures, with their keys from the top of the file."""
    try:
        return [replace(piece, keys=("fixtures", name, *piece.keys)) for piece in fixture.pieces(name)]
    except InputError as error:
        raise SceneError(error, "fixtures", name, *(error.keys if isinstance(error, FixtureError) else ())) from error


def _check_place(name: str, fixture: AnyFixture, pieces: list[Piece], spec: SceneSpec) -> None:
    left, near, right, far = spec.floor
    origin = fixture.pose, ("fixtures", name, "from" if fixture.type == "run" else "at")
    # A width in centimetres takes the rest of a run out of the room.
    for pose, keys in (origin, *((piece.pose, piece.keys) for piece in pieces if piece.keys[2:])):
        x, y = pose[:2, 3]
        if max(left - x, x - right, near - y, y - far) > _BEYOND_FLOOR:
            raise SceneError("this is far outside the floor. Lengths are in metres.", *keys)


def _room_in(piece: Piece, before: float) -> float:
    """The volume of a fixture's regions. `before` is that of the fixtures before it."""
    room = sum(math.prod(region.size) for region in piece.parts.regions)
    if room > _ROOMIEST:
        message = (
            f"it has {room:.1f} cubic metres to search, and a fixture may have {_ROOMIEST:g}. Lengths are in metres."
        )
        raise SceneError(message, *piece.keys, "size")
    if before + room > _ALL_ROOM:
        raise SceneError(f"with it the scene has more than {_ALL_ROOM:g} cubic metres to search", *piece.keys)
    return room


def _claim_names(pieces: list[Piece], owners: dict[str, Piece]) -> None:
    for piece in pieces:
        joints = [joint.name for joint in piece.parts.joints]
        names = [piece.name, *joints, *(region.name for region in piece.parts.regions)]
        for wrong in misspelt(names, *piece.keys):
            raise wrong
        for part in names:
            if (owner := owners.setdefault(part, piece)) is not piece:
                remedies = {"sink": ". Give it a faucet of another name", "stove": ". Give it a prefix"}
                remedy = remedies.get(piece.type, "") * (part != piece.name)
                other = owner.keys[-1] if owner.keys[-1] != piece.keys[-1] else ".".join(owner.keys[1:])
                other = f"the worktop of {other}" if owner.keys == piece.keys[:2] != piece.keys else other
                raise SceneError(f"{piece.keys[-1]} and {other} both use the name {part!r}{remedy}", *piece.keys)
        if piece.name in joints:
            raise SceneError("its joint needs a name of its own", *piece.keys)


def _built(name: str, spec: KindSpec) -> Built:
    for wrong in misspelt([name], "kinds", name):
        raise wrong
    try:
        changed = [_changed_at(part.mesh) for part in (spec, *spec.parts) if part.mesh]
        built = _built_once(name, spec, tuple(changed)) if changed else spec.built(name, Path())
        longest = max(built.kind.size.max(), abs(built.kind.vertices).max())
    except InputError as error:
        raise SceneError(error, "kinds", name) from error
    except (QhullError, ValueError) as error:
        raise SceneError("its shape has no volume", "kinds", name) from error
    if longest > _LONGEST_OBJECT:
        raise SceneError(f"it is {longest:g} long. Lengths are in metres.", "kinds", name)
    return built


@lru_cache(maxsize=64)
def _built_once(name: str, spec: KindSpec, changed: tuple[int, ...]) -> Built:
    """A scan takes a while to read and measure, and a sweep loads its scene again and again."""
    return spec.built(name, Path())


def _changed_at(path: str) -> int:
    try:
        return os.stat(path).st_ctime_ns
    except (OSError, ValueError):
        return 0


def _appearance(built: Built, unknown_kind: bool) -> Appearance:
    """The robot can tell an unknown kind by its looks alone, so none of its files may be missing."""
    try:
        surfaces = [surface for mesh in built.meshes for surface in surfaces_of(mesh, strict=unknown_kind)]
    except InputError as error:
        raise SceneError(error, "kinds", built.kind.name) from error
    return Appearance(built.primitives, tuple(surfaces))
