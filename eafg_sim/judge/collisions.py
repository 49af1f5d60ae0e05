"""Which contacts count as collisions, and how often."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array, apply
from eafg_sim.bodies import Bodies, Body

GRAZE = 0.001
"""Metres. A shallower penetration is resting contact."""
BLOCKING = 0.01
"""The penetration depth, in metres, at which the robot stalls."""
_ROLLING = 0.06
"""Metres. Links that reach this low, such as wheels, may touch the floor."""

Overlaps: TypeAlias = Mapping[tuple[Body, Body], float]
"""Penetration depths in metres, by pairs of bodies in the order of their indices."""


@dataclass(frozen=True)
class Contact:
    """A collision."""

    first: str
    second: str
    """Each is a link of the robot, an object, a joint, a fixture or `floor`."""
    time: float
    """When it began, on the robot's clock."""


def colliding_pairs(bodies: Bodies, robot: RobotDescription, poses: Array) -> NDArray[np.bool_]:
    """The collision matrix: for each two parts, whether their contact counts while the hand is empty."""
    still = np.array([body.role in ("floor", "fixture") for body in bodies.all])
    pairs = ~(np.outer(still, still) | np.eye(len(still), dtype=np.bool_))
    links = [link for link in bodies.links.values() if link.solids]
    harmless = [(a, b) for a, b in combinations(links, 2) if frozenset((a.name, b.name)) in robot.harmless]
    harmless += [(bodies.links[joint.parent], bodies.links[joint.child]) for joint in robot.joints.values()]
    harmless += combinations(bodies.hand, 2)
    harmless += [(bodies.joints[name], bodies.fixtures[joint.fixture]) for name, joint in bodies.map.joints.items()]
    harmless += [(link, bodies.floor) for link in rolling_links(bodies, poses)]
    for a, b in harmless:
        pairs[a.index, b.index] = pairs[b.index, a.index] = False
    return np.ascontiguousarray(pairs[np.ix_(bodies.owners, bodies.owners)])


def rolling_links(bodies: Bodies, poses: Array) -> list[Body]:
    """The links that may touch the floor, such as wheels and casters."""
    return [
        link
        for link in bodies.links.values()
        if any(apply(poses[link.index], solid.vertices)[:, 2].min() < _ROLLING for solid in link.solids)
    ]


class CollisionCounter:
    """Counts collisions. A continuous contact counts once, however many of the robot's links it passes along."""

    def __init__(self) -> None:
        self.contacts: list[Contact] = []
        self._allowed: dict[tuple[Body | None, Body], float] = {}
        """The contacts that last, and how deep each may be."""

    def admits(self, overlaps: Overlaps, time: float) -> bool:
        """Count the contacts that begin at `time`. False if a penetration is so deep that the robot must stall."""
        if not overlaps and not self._allowed:
            return True
        depths: dict[tuple[Body | None, Body], float] = {}
        for (a, b), depth in overlaps.items():
            key = _key(a, b)
            if key not in self._allowed:
                self._allowed[key] = BLOCKING
                self.contacts.append(Contact(a.name, b.name, time))
            depths[key] = max(depths.get(key, 0.0), depth)
        if any(depth > self._allowed[key] + GRAZE for key, depth in depths.items()):
            return False
        self._allowed = {key: min(self._allowed[key], max(BLOCKING, depth)) for key, depth in depths.items()}
        return True

    def excuse(self, overlaps: Overlaps) -> None:
        """Let these contacts last uncounted until the bodies part."""
        for (a, b), depth in overlaps.items():
            self._allowed[_key(a, b)] = max(self._allowed.get(_key(a, b), BLOCKING), depth)


def _key(a: Body, b: Body) -> tuple[Body | None, Body]:
    return None if a.role == "link" and b.role != "link" else a, b
