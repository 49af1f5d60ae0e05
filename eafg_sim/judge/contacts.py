"""Classifies the contacts that a physics engine reports as collisions or as allowed.

An engine with physics lets nothing sink in, so depth tells nothing. Every touch counts, unless it is one that the
rules allow: fingers on what they grip or push, a load that is lifted off or set down, and things lying or falling.
"""

from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from eafg_core.world.state import WorldState, centre, region_of, riders
from eafg_sim.bodies import Bodies, Body
from eafg_sim.judge.collisions import Overlaps

_LEVEL = 0.7
"""The least vertical part of a supporting contact's normal."""
_PARTED = 0.5
"""Seconds without a touch after which two bodies have parted. Contacts flicker."""


@dataclass(frozen=True)
class ContactPoint:
    first: Body
    second: Body
    """In the order of their indices."""
    height: float
    upright: float
    """The vertical part of the normal, from 0 to 1."""


@dataclass(frozen=True)
class Gripper:
    """The gripper's activity, which decides the contacts that are allowed."""

    gripping: AbstractSet[Body]
    """What its fingers are closing on, hold, or open from."""
    pushing: bool
    slow: bool


class ContactClassifier:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._lasting: dict[tuple[Body, Body, bool], tuple[bool, float]] = {}
        """Whether a touch is a collision, which is settled when it begins, and when it was last reported.

        One that bears an object is kept apart from others of the same bodies: a load may stand on a cabinet's shelf,
        and yet not hit its side.
        """

    def collisions(self, touches: Iterable[ContactPoint], world: WorldState, hand: Gripper, time: float) -> Overlaps:
        """The collisions that last."""
        for touch in touches:
            key = (
                touch.first,
                touch.second,
                self._bears(touch, touch.first, world) or self._bears(touch, touch.second, world),
            )
            known = self._lasting.get(key)
            self._lasting[key] = known[0] if known else not self._allows(touch, world, hand), time
        self._lasting = {key: entry for key, entry in self._lasting.items() if time - entry[1] < _PARTED}
        return {(a, b): 0.0 for (a, b, _), (counts, _) in self._lasting.items() if counts}

    def _bears(self, touch: ContactPoint, body: Body, world: WorldState) -> bool:
        level = body.role == "object" and touch.upright > _LEVEL
        return level and touch.height < centre(self._bodies.map, world.items[body.name])[2]

    def _allows(self, touch: ContactPoint, world: WorldState, hand: Gripper) -> bool:
        bodies, a, b = self._bodies, touch.first, touch.second
        names = [world.held.name, *riders(bodies.map, world, world.held.name)] if world.held else []
        load = {bodies.objects[name] for name in names}
        if a.role == "link":
            pushed = hand.pushing and b.role == "object" and touch.upright < _LEVEL
            return (a in bodies.hand and b in load) or (a in bodies.fingers and (b in hand.gripping or pushed))
        if b.role != "object":
            return a.role == "fixture" and bodies.map.joints[b.name].fixture == a.name
        if hand.pushing:
            load |= {other for link, other, _ in self._lasting if link in bodies.fingers and other.role == "object"}
        if (a in load) != (b in load):
            return hand.slow and self._bears(touch, a if a in load else b, world)
        return a.role != "joint" or b in load or self._is_in_drawer(a, b, touch, world)

    def _is_in_drawer(self, joint: Body, thing: Body, touch: ContactPoint, world: WorldState) -> bool:
        region = region_of(self._bodies.map, world, thing.name)
        inside = region is not None and region.carrier == joint.name
        return inside or (touch.upright > _LEVEL and self._bodies.map.joints[joint.name].slides)
