"""Places a scene's objects by seeded rejection sampling."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eafg_core.errors import unknown
from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.map import FLOOR, Map, Region
from eafg_core.world.state import Item, WorldState, regions
from eafg_core.world.transforms import Transform, shift, tilt_of
from eafg_sim.scenes.floor_spots import floor_spots
from eafg_sim.scenes.free_spots import HEIGHTS, RANDOM, Room, lying_choices, random_regions, shuffled
from eafg_sim.scenes.furniture import Furniture
from eafg_sim.scenes.scene_spec import ObjectSpec, OnError, SceneError, StartSpec
from eafg_sim.scenes.spots import Spot, drawn_spot, exact_spot, has_sliding_room, spot_behind
from eafg_sim.scenes.stacks import Stack, is_lid, stack_on

_REACHABLE = (0.6, 1.36)
"""The heights of the shelves that an arm can work on."""
_REACHABLE_DEEP = 1.15
"""The highest shelf on which it reaches behind something."""
_TRIES = 40
_ROUNDS = 25
"""With room for a hand around each object. As many follow with room for a finger only."""
_HOPELESS = 12
"""When so many objects are left over in each of three rounds, no more rounds of that sort are tried."""


def place_objects(
    world_map: Map,
    specs: Mapping[str, ObjectSpec],
    seed: int,
    on_error: OnError,
    start: StartSpec | None = None,
    anonymous: Mapping[str, str] | None = None,
) -> dict[str, Item]:
    """The objects by name. Each fixture and container is filled by itself, in the order of `specs`.

    `anonymous` has keys for the objects whose names must decide nothing. Those come last, in its order.
    """
    while True:
        try:
            return _Placement(world_map, specs, seed, start, anonymous or {}).items()
        except* SceneError as group:
            for error in group.exceptions:
                assert isinstance(error, SceneError)
                on_error(error)
                specs = without(specs, {str(error.keys[1])})


def without(specs: Mapping[str, ObjectSpec], names: set[str]) -> dict[str, ObjectSpec]:
    """The objects but for those named, and for all that is in, on or behind one of them."""
    while more := {name for name, spec in specs.items() if spec.place in names} - names:
        names = names | more
    return {name: spec for name, spec in specs.items() if name not in names}


class _Placement:
    def __init__(
        self,
        world_map: Map,
        specs: Mapping[str, ObjectSpec],
        seed: int,
        start: StartSpec | None,
        anonymous: Mapping[str, str],
    ) -> None:
        self._anonymous = anonymous
        self._map, self._specs, self._seed, self._start = world_map, specs, seed, start
        self._closed = WorldState.closed(world_map)
        self._furniture = Furniture(world_map)
        self._placed: dict[str, Item] = {}
        for name in specs:
            self._check(name)
        self._lids = [name for name in specs if is_lid(name, specs, world_map.kinds)]
        lowest = [name for name, spec in specs.items() if spec.on not in specs or name in self._lids]
        self._stacks = {name: stack_on(name, specs, world_map.kinds, self._rng) for name in lowest}
        self._behind: dict[str | None, list[str]] = {}
        for name, spec in specs.items():
            self._behind.setdefault(spec.behind, []).append(name)

    def items(self) -> dict[str, Item]:
        groups: dict[str, list[str]] = {}
        for name in self._stacks:
            spec = self._specs[name]
            if spec.behind is None:
                direct = spec.place in self._specs or self._is_on_floor(name) or self._is_anywhere(name)
                groups.setdefault(spec.place if direct else self._regions(name)[0].owner, []).append(name)
        # Last, since what may go anywhere must leave the others their spots.
        groups = dict(sorted(groups.items(), key=lambda group: self._is_anywhere(group[1][0])))
        while groups:
            owner = next(owner for owner in groups if owner in self._placed or owner not in self._specs)
            names = sorted(groups.pop(owner), key=lambda name: self._specs[name].at is None)
            if self._is_on_floor(names[0]):
                self._scatter(names)
            elif self._is_anywhere(names[0]):
                for name in names:
                    self._put_anywhere(name)
            else:
                self._fill([name for name in names if name not in self._lids])
            if owner in self._specs:
                self._cover(owner, names)
        order = (*sorted(self._specs.keys() - self._anonymous.keys()), *self._anonymous)
        return {name: self._placed[name] for name in order if name in self._specs}

    def _rng(self, purpose: str, name: str, *counts: int) -> np.random.Generator:
        return keyed(self._seed, purpose, self._anonymous.get(name, name), *counts)

    def _put(self, name: str, pose: Transform) -> None:
        for member, own in self._stacks[name].poses.items():
            self._placed[member] = Item(member, self._kind(member).name, pose @ own)

    def _is_on_floor(self, name: str) -> bool:
        return self._specs[name].on == FLOOR and not self._is_named(FLOOR)

    def _is_anywhere(self, name: str) -> bool:
        return self._specs[name].place == RANDOM and not self._is_named(RANDOM)

    def _is_named(self, word: str) -> bool:
        return word in self._map.fixtures or word in self._map.regions or word in self._specs

    def _spec(self, name: str) -> ObjectSpec:
        """With the yaw that its `rpy` comes to."""
        spec, yaw = self._specs[name], self._stacks[name].yaw
        return spec if yaw == spec.yaw else spec.model_copy(update={"yaw": yaw})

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
        if self._is_anywhere(name) and (spec.at or spec.side):
            raise self._error(name, f"{RANDOM} draws the spot, so it goes with neither at nor side")
        if spec.place not in self._specs:
            return
        other = self._specs[spec.place]
        if spec.inside is not None and self._kind(spec.place).cavity is None:
            raise self._error(name, f"{spec.place} is no container, so nothing can be in it")
        if spec.behind is not None and self._is_on_floor(spec.place):
            raise self._error(name, f"the floor has no front, so nothing is behind {spec.place}. Give both an `at`")
        if spec.behind is not None and other.on in self._specs:
            raise self._error(name, f"nothing can stand behind {spec.place}, which lies on {other.on}")

    def _regions(self, name: str) -> list[Region]:
        """The regions that an object's place stands for."""
        spec = self._specs[name]
        if spec.place in self._placed:
            if tilt_of(self._placed[spec.place].pose) > 1e-6:
                raise self._error(name, f"{spec.place} does not stand upright, so nothing can be in it")
            return [regions(self._map, replace(self._closed, items={spec.place: self._placed[spec.place]}))[spec.place]]
        if spec.place in self._map.regions:
            return [self._map.regions[spec.place]]
        owned = [region for region in self._map.regions.values() if region.owner == spec.place]
        if not owned:
            owners = {region.owner for region in self._map.regions.values()}
            containers = {other for other in self._specs if self._kind(other).cavity}
            others = {FLOOR, *self._specs} - {name} if spec.on else containers
            raise self._error(name, unknown("place", spec.place, {*self._map.regions, *owners, *others, RANDOM}))
        roomy = [region for region in owned if region.role not in ("bin", "sill")]
        found = [region for region in roomy if bool(region.doors) == (spec.key == "in")]
        found = found or [region for region in owned if region.role == "shelf" and not region.doors]
        if not found:
            raise self._error(
                name, f"nothing can be {spec.key} {spec.place}. It has: {', '.join(r.name for r in owned)}"
            )
        return [region for region in found if _REACHABLE[0] <= region.pose[2, 3] <= _REACHABLE[1]] or found

    def _row(self, name: str) -> list[str]:
        """An object and those behind it, from the front."""
        return [name, *(member for other in self._behind.get(name, ()) for member in self._row(other))]

    def _fill(self, names: list[str]) -> None:
        # Only when the earlier objects leave no room for a later one are they all drawn again.
        for first in (0, _ROUNDS):
            fewest = len(names)
            for attempt in range(first, first + _ROUNDS):
                taken: dict[str, tuple[Region, Spot]] = {}
                failed = next((n for n, name in enumerate(names) if not self._add(name, attempt, taken)), None)
                if failed is None:
                    for name, (region, spot) in taken.items():
                        self._put(name, region.pose @ spot.pose)
                    return
                fewest = min(fewest, len(names) - failed)
                if attempt >= first + 2 and fewest >= _HOPELESS:
                    break
        assert failed is not None
        left = (name for name in names[failed:] if not self._add(name, attempt, taken))
        raise ExceptionGroup("no room", [self._no_room(name, list(taken)) for name in left])

    def _scatter(self, names: list[str]) -> None:
        taken: dict[str, Spot] = {}
        for name in names:
            shape, rng = self._stacks[name].shape, self._rng("spot", name)
            for spot in floor_spots(self._map, self._start, shape, self._spec(name), rng):
                if not (self._furniture.meets(shape, spot.pose) or any(map(spot.overlaps, taken.values()))):
                    taken[name] = spot
                    self._put(name, spot.pose)
                    break
            else:
                raise self._no_room(name, list(taken))

    def _put_anywhere(self, name: str) -> None:
        spec, rng, row = self._specs[name], self._rng("anywhere", name), self._row(name)
        stacks = self._turned(name, rng)
        for region in shuffled(random_regions(self._map, spec.key), rng):
            room = Room(self._map, self._furniture, region, self._placed.values())
            for stack in stacks:
                self._stacks[name] = stack
                if poses := self._row_in(room, region, row, rng):
                    for member, pose in zip(row, poses, strict=True):
                        self._put(member, pose)
                    return
        places = "in no shelf or drawer" if spec.key == "in" else "on no surface"
        size = " x ".join(f"{x:.2f}" for x in stacks[0].shape.size)
        raise self._error(name, f"at {size}, it fits {places} that is {HEIGHTS[0]} to {HEIGHTS[1]} m high")

    def _turned(self, name: str, rng: np.random.Generator) -> list[Stack]:
        """The ways in which an object may rest, the drawn one first. One that bears or hides another is not turned."""
        spec, stack = self._specs[name], self._stacks[name]
        if spec.model_fields_set & {"lying", "rpy"} or len(stack.poses) > 1 or name in self._behind:
            return [stack]
        turns = (spec.model_copy(update={"lying": lies}) for lies in lying_choices(self._kind(name), rng))
        return [stack_on(name, {name: turn}, self._map.kinds, self._rng) for turn in turns]

    def _row_in(self, room: Room, region: Region, row: list[str], rng: np.random.Generator) -> list[Transform]:
        """The poses of an object and of those behind it, or none when they find no room."""
        shape, spec = self._lidded(row[0]), self._spec(row[0])
        if len(row) == 1:
            return [] if (pose := room.draw(shape, spec.yaw, rng)) is None else [pose]
        for _ in range(_TRIES):
            spots = [drawn_spot(shape, spec, region, rng, occludes=True, spread=0.0)]
            for hidden in row[1:]:
                spots.append(spot_behind(self._lidded(hidden), self._spec(hidden), spots[-1], rng))
            if all(map(room.is_free, spots)):
                return [region.pose @ spot.pose for spot in spots]
        return []

    def _lidded(self, name: str) -> Kind:
        """An object's shape, with the lid that is yet to be put on it."""
        shape = self._stacks[name].shape
        for lid in (self._stacks[lid].shape for lid in self._lids if self._specs[lid].on == name):
            rim = shift(z=float(shape.vertices[:, 2].max() - lid.vertices[:, 2].min()))
            shape = replace(shape, solids=(*shape.solids, *(solid.at(rim) for solid in lid.solids)))
        return shape

    def _no_room(self, name: str, neighbours: list[str]) -> SceneError:
        spec, stack, hidden = self._specs[name], self._stacks[name], self._row(name)[1:]
        message = "at " + " x ".join(f"{x:.2f}" for x in stack.shape.size)
        message += f" with {', '.join(list(stack.poses)[1:])} on it" if len(stack.poses) > 1 else ""
        message += f", it does not fit {spec.key} {spec.place}"
        message += f" with {', '.join(hidden)} behind it" if hidden else ""
        message += f", beside {', '.join(neighbours)}" if neighbours else ""
        if spec.at and self._is_on_floor(name):
            message += f". Its spot is at x {spec.at[0]:g}, y {spec.at[1]:g}"
        elif spec.at:
            message += f". Its spot is {spec.at[0]:g} m right of the middle and {spec.at[1]:g} m back"
        return self._error(name, message)

    def _add(self, name: str, attempt: int, taken: dict[str, tuple[Region, Spot]]) -> bool:
        spec, kind, row = self._spec(name), self._stacks[name].shape, self._row(name)
        rng, occludes = self._rng("spot", name, attempt), len(row) > 1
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
                    own = self._rng("spot", hidden, attempt, trial)
                    spots.append(spot_behind(self._stacks[hidden].shape, self._spec(hidden), spots[-1], own))
                if all(self._fits(spot, region, others, exact=bool(spec.at), tight=tight) for spot in spots):
                    taken.update({member: (region, spot) for member, spot in zip(row, spots, strict=True)})
                    return True
        return False

    def _fits(self, spot: Spot, region: Region, others: list[Spot], *, exact: bool, tight: bool) -> bool:
        if not spot.lies_within(region):
            return False
        near = filter(spot.is_abreast_of, others)
        if any(spot.overlaps(other) if exact else spot.crowds(other, region, tight=tight) for other in near):
            return False
        return not self._furniture.meets(spot.kind, region.pose @ spot.pose)

    def _cover(self, container: str, names: list[str]) -> None:
        """Put a container's lid on, and check that its contents fit under whatever lies on it."""
        covers, cavity = (
            [name for name, spec in self._specs.items() if spec.on == container],
            self._kind(container).cavity,
        )
        if not covers or cavity is None:
            return
        name = covers[-1]
        if len(covers) > 1:
            raise self._error(name, f"{covers[0]} lies on {container} already")
        if name in self._lids and self._kind(name).radius <= cavity.radius:
            raise self._error(name, f"it is too small to lie on {container}. Did you mean `in: {container}`?")
        for other in (member for front in names if front != name for member in self._row(front)):
            if cavity.floor + self._stacks[other].shape.size[2] > cavity.rim:
                raise self._error(other, f"it is too tall to fit in {container} under {name}")
        if name in self._lids:
            shape = self._stacks[name].shape
            pose = self._placed[container].pose @ shift(z=cavity.rim - float(shape.vertices[:, 2].min()))
            if self._furniture.meets(shape, pose):
                raise self._error(name, f"there is no room for it on {container}")
            self._put(name, pose)
