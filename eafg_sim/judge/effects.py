"""The ground truth of effects such as filling: the robot's rules, and a free line of fall for what is poured."""

from collections.abc import Iterator, Sequence

import numpy as np

from eafg_core.domain import filled, sprinkled
from eafg_core.domain.predicate import Rule
from eafg_core.world.facts import with_effects
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import Array, apply
from eafg_sim.bodies import Bodies, Body
from eafg_sim.judge.rays import crossing

_DOWN = np.array([0.0, 0.0, -1.0])


class Effects:
    def __init__(self, bodies: Bodies, poses: Array, rules: Sequence[Rule] = ()) -> None:
        """`poses` is read anew at each call, and must show the state that is passed. `rules` are a user's own."""
        self._rules = (self._water, self._seasoning, *rules)
        self._bodies, self._poses = bodies, poses
        self._centres = np.array([solid.pose[:, 3] for _, solid in bodies.parts])
        self._radii = np.linalg.norm([solid.size for _, solid in bodies.parts], axis=1) / 2
        basins = [region for region in bodies.map.regions.values() if region.role == "basin"]
        self._outlets = [basin.spot_in_world - _DOWN * (basin.size[2] + filled.UNDER_SPOUT) for basin in basins]

    def applied(self, world: WorldState) -> WorldState:
        return with_effects(self._bodies.map, world, self._rules)

    def _water(self, world_map: Map, world: WorldState) -> Iterator[Literal]:
        for effect in set(filled.rule()(world_map, world)) - world.marks:
            place = world.items[effect.args[0]].pose[:3, 3]
            outlet = self._outlets[int(np.linalg.norm(self._outlets - place, axis=1).argmin())]
            if self._falls_freely(world, outlet, effect.args[0], []):
                yield effect

    def _seasoning(self, world_map: Map, world: WorldState) -> Iterator[Literal]:
        for effect in set(sprinkled.rule()(world_map, world)) - world.marks:
            shaker = world.items[effect.args[0]]
            holes = apply(shaker.pose, np.array([0.0, 0.0, world_map.kinds[shaker.kind].size[2]]))
            # Grains spill past the fingers that hold the shaker.
            if self._falls_freely(
                world, holes, effect.args[1], [self._bodies.objects[shaker.name], *self._bodies.hand]
            ):
                yield effect

    def _falls_freely(self, world: WorldState, source: Array, container: str, ignored: list[Body]) -> bool:
        """Whether nothing is between a point and the mouth of a container below it."""
        vessel = world.items[container]
        cavity = self._bodies.map.kinds[vessel.kind].cavity
        fall = source[2] - vessel.pose[2, 3] - (cavity.rim if cavity else 0.0)
        centres = np.einsum("pij,pj->pi", self._poses[self._bodies.owners, :2], self._centres)
        for part in np.flatnonzero(np.linalg.norm(centres - source[:2], axis=1) <= self._radii):
            body, solid = self._bodies.parts[part]
            span = None if body in ignored else crossing(solid, self._poses[body.index], source[None], _DOWN)
            # What is in the container, or sticks out of it, keeps nothing out.
            if span and 0 < span[1] <= fall + 0.002:
                return False
            if span and span[0] < fall and span[1] > 0 and body.role not in ("object", "link"):
                return False
        return True
