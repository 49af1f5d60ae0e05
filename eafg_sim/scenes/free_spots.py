"""Draws spots anywhere that an object fits, with no regard for the robot. Lengths are in metres."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map, Region
from eafg_core.world.state import Item
from eafg_core.world.transforms import Transform, apply, invert, shift, upright
from eafg_sim.scenes.furniture import Furniture
from eafg_sim.scenes.spots import Spot, is_too_tall

RANDOM = "random"
"""The place that stands for any shelf or drawer, or with `on` for any surface."""
HEIGHTS = (0.45, 1.35)
"""Of the floors of the places that `random` stands for."""
_LYING = 1 / 3
"""The share of objects that lie although they could stand."""
_TOUCHING = 1 / 3
"""The share of objects that are pushed up against a neighbour, where there is one."""
_PLAY = 0.001
"""What is left between two that touch, and between an object and a wall."""
_TRIES = 25


def random_regions(world_map: Map, key: str) -> list[Region]:
    """The regions that `in: random` or `on: random` stands for."""
    roles = ("shelf", "drawer") if key == "in" else ("surface",)
    low, high = HEIGHTS[0] - 1e-9, HEIGHTS[1] + 1e-9
    searched = (region for region in world_map.regions.values() if not region.exempt)
    return [region for region in searched if region.role in roles and low <= region.pose[2, 3] <= high]


def lying_choices(kind: Kind, rng: np.random.Generator) -> tuple[bool, ...]:
    """Whether an object lies on its broadest side: first as drawn, then for where it does not fit so."""
    if kind.cavity:
        return (False,)
    return (True, False) if rng.random() < _LYING and "upright" not in kind.traits else (False, True)


class Room:
    """The free space of a region. Its spots are in the region's frame."""

    def __init__(self, world_map: Map, furniture: Furniture, region: Region, items: Iterable[Item]) -> None:
        self._furniture, self._region = furniture, region
        inward = invert(region.pose)
        spots = (Spot(world_map.kinds[item.kind], inward @ item.pose) for item in items)
        self._others = [spot for spot in spots if self._reaches_in(spot)]

    def draw(self, shape: Kind, yaw: float | None, rng: np.random.Generator) -> Transform | None:
        """A pose in the world, uniform over the spots and yaws that fit. `yaw`, in degrees, sets the turn."""
        spot = next(filter(self.is_free, self._candidates(shape, yaw, rng)), None)
        if spot and self._others and rng.random() < _TOUCHING:
            spot = self._pushed(spot, self._others[rng.integers(len(self._others))])
        return self._region.pose @ spot.pose if spot else None

    def is_free(self, spot: Spot) -> bool:
        if not spot.lies_within(self._region) or any(map(spot.overlaps, self._others)):
            return False
        return not self._furniture.meets(spot.kind, self._region.pose @ spot.pose)

    def _reaches_in(self, spot: Spot) -> bool:
        width, depth, height = self._region.size
        low, high = np.array([-width / 2, -depth / 2, _PLAY]), np.array([width / 2, depth / 2, height])
        if math.dist(np.clip(spot.pose[:3, 3], low, high), spot.pose[:3, 3]) > spot.kind.reach:
            return False
        corners = apply(spot.pose, spot.kind.vertices)
        return bool((corners.min(axis=0) < high).all() and (corners.max(axis=0) > low).all())

    def _candidates(self, shape: Kind, yaw: float | None, rng: np.random.Generator) -> Iterator[Spot]:
        if self._region.role != "surface" and is_too_tall(shape, self._region):
            return
        half, lift = np.array(self._region.size[:2]) / 2 - _PLAY, -float(shape.vertices[:, 2].min())
        for number in range(_TRIES):
            # What only just fits does so square to the walls, and a drawn yaw is never that.
            drawn = rng.uniform(0, 360) if number < _TRIES - 4 else number * 90.0
            turned = Spot(shape, upright(0.0, 0.0, lift, math.radians(drawn if yaw is None else yaw)))
            low, high = -half - turned.box[0], half - turned.box[1]
            if (low <= high).all():
                yield Spot(shape, shift(*rng.uniform(low, high)) @ turned.pose)

    def _pushed(self, spot: Spot, neighbour: Spot) -> Spot:
        """Moved towards a neighbour, until it touches that or something on the way."""
        way = neighbour.box.mean(axis=0) - spot.box.mean(axis=0)
        length = float(np.linalg.norm(way))

        def moved(distance: float) -> Spot:
            return Spot(spot.kind, shift(*way * distance / length) @ spot.pose)

        free, blocked = 0.0, length
        while blocked - free > _PLAY / 2:
            middle = (free + blocked) / 2
            free, blocked = (middle, blocked) if self.is_free(moved(middle)) else (free, middle)
        return next(filter(self.is_free, (moved(max(0.0, free - _PLAY / 2)), moved(free))))


def shuffled(regions: Sequence[Region], rng: np.random.Generator) -> list[Region]:
    return [regions[index] for index in rng.permutation(len(regions))]
