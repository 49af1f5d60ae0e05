"""Builds and validates the map from a scene file's fixtures and kinds."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from scipy.spatial import QhullError

from eafg_core.errors import InputError
from eafg_core.files import checked_name
from eafg_core.world.fixtures import AnyFixture, build_map
from eafg_core.world.kinds import Kind, KindSpec, bundled_kinds
from eafg_core.world.map import Map
from eafg_sim.scenes.scene_spec import OnError, SceneError, SceneSpec

_BEYOND_FLOOR = 2.0
"""A fixture farther off the floor than this was not measured in metres."""
_LONGEST_OBJECT = 2.0
_ROOMIEST, _ALL_ROOM = 6.0, 60.0
"""Cubic metres in the regions of one fixture, and of all. The robot keeps a voxel grid of each region."""


def map_from_spec(spec: SceneSpec, on_error: OnError) -> Map:
    fixtures: dict[str, AnyFixture] = {}
    owners, room = {name: name for name in spec.fixtures}, 0.0
    for name, fixture in spec.fixtures.items():
        try:
            _claim_names(name, fixture, owners)
            _check_place(name, fixture, spec)
            room += _room_in(name, fixture, room)
            fixtures[name] = fixture
        except SceneError as error:
            on_error(error)
    kinds = dict(bundled_kinds())
    for name, kind in spec.kinds.items():
        try:
            kinds[name] = _built(name, kind)
        except SceneError as error:
            on_error(error)
    return build_map(fixtures, kinds, spec.floor)


def misspelt(names: Iterable[str], *keys: str) -> Iterator[SceneError]:
    for name in names:
        try:
            checked_name(name)
        except ValueError as error:
            yield SceneError(error, *keys)


def _check_place(name: str, fixture: AnyFixture, spec: SceneSpec) -> None:
    (left, near, right, far), (x, y) = spec.floor, fixture.at
    if max(left - x, x - right, near - y, y - far) > _BEYOND_FLOOR:
        raise SceneError("this is far outside the floor. Lengths are in metres.", "fixtures", name, "at")


def _room_in(name: str, fixture: AnyFixture, before: float) -> float:
    """The volume of a fixture's regions. `before` is that of the fixtures before it."""
    room = sum(math.prod(region.size) for region in fixture.parts(name).regions)
    if room > _ROOMIEST:
        message = (
            f"it has {room:.1f} cubic metres to search, and a fixture may have {_ROOMIEST:g}. Lengths are in metres."
        )
        raise SceneError(message, "fixtures", name, "size")
    if before + room > _ALL_ROOM:
        raise SceneError(f"with it the scene has more than {_ALL_ROOM:g} cubic metres to search", "fixtures", name)
    return room


def _claim_names(name: str, fixture: AnyFixture, owners: dict[str, str]) -> None:
    try:
        parts = fixture.parts(name)
    except InputError as error:
        raise SceneError(str(error).removeprefix(f"{name}: "), "fixtures", name) from error
    names = [name, *(joint.name for joint in parts.joints), *(region.name for region in parts.regions)]
    for wrong in misspelt(names, "fixtures", name):
        raise wrong
    for part in names:
        if owners.setdefault(part, name) != name:
            remedy = {"sink": ". Give it a faucet of another name", "stove": ". Give it a prefix"}.get(fixture.type, "")
            raise SceneError(f"{name} and {owners[part]} both use the name {part!r}{remedy}", "fixtures", name)
    if any(joint.name == name for joint in parts.joints):
        raise SceneError("its joint needs a name of its own", "fixtures", name)


def _built(name: str, spec: KindSpec) -> Kind:
    for wrong in misspelt([name], "kinds", name):
        raise wrong
    try:
        kind = spec.build(name, Path())
        longest = max(kind.size.max(), abs(kind.vertices).max())
    except InputError as error:
        raise SceneError(error, "kinds", name) from error
    except (QhullError, ValueError) as error:
        raise SceneError("its shape has no volume", "kinds", name) from error
    if longest > _LONGEST_OBJECT:
        raise SceneError(f"it is {longest:g} long. Lengths are in metres.", "kinds", name)
    return kind
