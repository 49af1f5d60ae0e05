"""Places a scene's objects by seeded rejection sampling."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eafg_core.errors import unknown
from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map, Region
from eafg_core.world.state import Item, WorldState, regions, solids_by_name
from eafg_core.world.transforms import Array, Transform, apply, invert, shift
from eafg_sim.scenes.scene_spec import ObjectSpec, OnError, SceneError
from eafg_sim.scenes.spots import Spot, drawn_spot, exact_spot, has_sliding_room, spot_behind

_REACHABLE = (0.6, 1.36)
"""The heights of the shelves that an arm can work on."""
_REACHABLE_DEEP = 1.15
"""The highest shelf on which it reaches behind something."""
_TRIES = 40
_ROUNDS = 25
"""With room for a hand around each object. As many follow with room for a finger only."""


def place_objects(world_map: Map, specs: Mapping[str, ObjectSpec], seed: int, on_error: OnError) -> dict[str, Item]:
    """The objects by name. Each fixture and container is filled by itself, in the order of `specs`."""
    while True:
        try:
            return _Placement(world_map, specs, seed).items()
        except SceneError as error:
            on_error(error)
            specs = without(specs, {error.keys[1]})


def without(specs: Mapping[str, ObjectSpec], names: set[str]) -> dict[str, ObjectSpec]:
    """The objects but for those named, and for all that is in, on or behind one of them."""
    while more := {name for name, spec in specs.items() if spec.place in names} - names:
        names = names | more
    return {name: spec for name, spec in specs.items() if name not in names}


class _Placement:
    def __init__(self, world_map: Map, specs: Mapping[str, ObjectSpec], seed: int) -> None:
        self._map, self._specs, self._seed = world_map, specs, seed
        self._closed = WorldState.closed(world_map)
        solids = [solid for body in solids_by_name(world_map, self._closed).values() for solid in body]
        self._into_solids = np.array([invert(solid.pose) for solid in solids])
        self._halves = np.array([solid.size for solid in solids]) / 2
        self._placed: dict[str, Item] = {}

    def items(self) -> dict[str, Item]:
        groups: dict[str, list[str]] = {}
        for name, spec in self._specs.items():
            self._check(name)
            if spec.behind is None:
                owner = spec.place if spec.place in self._specs else self._regions(name)[0].owner
                groups.setdefault(owner, []).append(name)
        while groups:
            owner = next(owner for owner in groups if owner in self._placed or owner not in self._specs)
            names = groups.pop(owner)
            lids = [name for name in names if owner in self._specs and self._specs[name].on]
            self._fill(sorted((name for name in names if name not in lids), key=lambda n: self._specs[n].at is None))
            if lids:
                self._cover(owner, lids)
        return {name: self._placed[name] for name in sorted(self._specs)}

    def _kind(self, name: str) -> Kind:
        return self._map.kinds[self._specs[name].kind or name]

    def _error(self, name: str, message: object) -> SceneError:
        return SceneError(message, "objects", name, self._specs[name].key)

    def _check(self, name: str) -> None:
        spec, chain = self._specs[name], [name]
        if spec.behind is not None and spec.place not in self._specs:
            raise self._error(name, unknown("object", spec.place, self._specs))
        while (outer := self._specs[chain[-1]].place) in self._specs:
            if outer in chain:
                raise self._error(name, "a cycle of places: " + ", ".join([*chain, outer]))
            chain.append(outer)
        if spec.place not in self._specs:
            return
        other = self._specs[spec.place]
        if spec.behind is None and self._kind(spec.place).cavity is None:
            raise self._error(name, f"{spec.place} is no container, so nothing can be {spec.key} it")
        if spec.behind is not None and other.on in self._specs:
            raise self._error(name, f"nothing can stand behind {spec.place}, which lies on {other.on}")

    def _regions(self, name: str) -> list[Region]:
        """The regions that an object's place stands for."""
        spec = self._specs[name]
        if spec.place in self._placed:
            return [regions(self._map, replace(self._closed, items={spec.place: self._placed[spec.place]}))[spec.place]]
        if spec.place in self._map.regions:
            return [self._map.regions[spec.place]]
        owned = [region for region in self._map.regions.values() if region.owner == spec.place]
        if not owned:
            owners = {region.owner for region in self._map.regions.values()}
            containers = {other for other in self._specs if self._kind(other).cavity}
            raise self._error(name, unknown("place", spec.place, {*self._map.regions, *owners, *containers}))
        found = [region for region in owned if bool(region.doors) == (spec.key == "in")]
        if not found:
            raise self._error(
                name, f"nothing can be {spec.key} {spec.place}. It has: {', '.join(r.name for r in owned)}"
            )
        return [region for region in found if _REACHABLE[0] <= region.pose[2, 3] <= _REACHABLE[1]] or found

    def _row(self, name: str) -> list[str]:
        """An object and those behind it, from the front."""
        hidden = [other for other, spec in self._specs.items() if spec.behind == name]
        return [name, *(member for other in hidden for member in self._row(other))]

    def _fill(self, names: list[str]) -> None:
        # Only when the earlier objects leave no room for a later one are they all drawn again.
        for attempt in range(2 * _ROUNDS):
            taken: dict[str, tuple[Region, Spot]] = {}
            unplaced = next((name for name in names if not self._add(name, attempt, taken)), None)
            if unplaced is None:
                for name, (region, spot) in taken.items():
                    self._placed[name] = Item(name, spot.kind.name, region.pose @ spot.pose)
                return
        spec, size = self._specs[unplaced or ""], " x ".join(f"{x:.2f}" for x in self._kind(unplaced or "").size)
        hidden = self._row(unplaced or "")[1:]
        message = f"at {size}, it does not fit {spec.key} {spec.place}"
        message += f" with {', '.join(hidden)} behind it" if hidden else ""
        message += f", beside {', '.join(taken)}" if taken else ""
        if spec.at:
            message += f". Its spot is {spec.at[0]:g} m right of the middle and {spec.at[1]:g} m back"
        raise self._error(unplaced or "", message)

    def _add(self, name: str, attempt: int, taken: dict[str, tuple[Region, Spot]]) -> bool:
        spec, kind, row = self._specs[name], self._kind(name), self._row(name)
        rng, occludes = keyed(self._seed, "spot", name, attempt), len(row) > 1
        choices, tight = self._regions(name), attempt >= _ROUNDS
        if occludes:
            choices = [region for region in choices if region.pose[2, 3] <= _REACHABLE_DEEP] or choices
        elif spec.at is None:
            choices = [choices[index] for index in rng.permutation(len(choices))]
        for region in sorted(choices, key=lambda region: occludes and not has_sliding_room(kind, region)):
            others = [spot for where, spot in taken.values() if where.name == region.name]
            for trial in range(1 if spec.at else _TRIES):
                if spec.at:
                    spots = [exact_spot(kind, spec, region, occludes)]
                else:
                    spots = [drawn_spot(kind, spec, region, rng, occludes=occludes, spread=trial / _TRIES)]
                for hidden in row[1:]:
                    own = keyed(self._seed, "spot", hidden, attempt, trial)
                    spots.append(spot_behind(self._kind(hidden), self._specs[hidden], spots[-1], own))
                if all(self._fits(spot, region, others, exact=bool(spec.at), tight=tight) for spot in spots):
                    taken.update({member: (region, spot) for member, spot in zip(row, spots, strict=True)})
                    return True
        return False

    def _fits(self, spot: Spot, region: Region, others: list[Spot], *, exact: bool, tight: bool) -> bool:
        if not spot.lies_within(region):
            return False
        if any(spot.overlaps(other) if exact else spot.crowds(other, region, tight=tight) for other in others):
            return False
        return not self._meets_fixture(spot.kind, region.pose @ spot.pose)

    def _meets_fixture(self, kind: Kind, pose: Transform) -> bool:
        # Part by part: a lid's knob may stand before a wall cabinet while its rim lies under it.
        return any(self._box_meets_fixture(apply(pose, solid.vertices)) for solid in kind.body)

    def _box_meets_fixture(self, points: Array) -> bool:
        own = self._into_solids[:, :3, :3] @ points.T + self._into_solids[:, :3, 3:]
        inner = self._halves - 1e-6
        return bool(((own.min(axis=2) < inner) & (own.max(axis=2) > -inner)).all(axis=1).any())

    def _cover(self, container: str, lids: list[str]) -> None:
        name, cavity = lids[-1], self._kind(container).cavity
        kind = self._kind(name)
        if len(lids) > 1:
            raise self._error(name, f"{lids[0]} lies on {container} already")
        if cavity is None or kind.radius <= cavity.radius:
            raise self._error(name, f"it is too small to lie on {container}. Did you mean `in: {container}`?")
        for other, spec in self._specs.items():
            if spec.inside == container and cavity.floor + self._kind(other).size[2] > cavity.rim:
                raise self._error(other, f"it is too tall to fit in {container} under {name}")
        pose = self._placed[container].pose @ shift(z=cavity.rim - float(kind.vertices[:, 2].min()))
        if self._meets_fixture(kind, pose):
            raise self._error(name, f"there is no room for it on {container}")
        self._placed[name] = Item(name, kind.name, pose)
