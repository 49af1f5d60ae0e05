"""Which of the touches that a physics engine reports are collisions.

An engine with physics lets nothing sink in, so depth tells nothing. Every touch counts, unless it is one that the
rules allow: fingers on what they grip or push, a load that is lifted off or set down, and things lying or falling.
"""

from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from eafg_core.world.state import WorldState, centre, region_of, riders
from eafg_sim.bodies import Bodies, Body
from eafg_sim.judge.collisions import Overlaps

_LEVEL = 0.7
"""How upright the normal is where one thing rests on another."""
_PARTED = 0.5
"""Seconds without a touch after which two bodies have parted. Contacts flicker."""


@dataclass(frozen=True)
class Touch:
    height: float
    upright: float
    """The vertical part of the normal, from 0 to 1."""


@dataclass(frozen=True)
class Hand:
    """What the hand is doing."""

    gripping: AbstractSet[Body]
    """What its fingers are closing on, hold, or open from."""
    pushing: bool
    slow: bool


Touches = Mapping[tuple[Body, Body], Touch]
"""By pairs of bodies in the order of their indices."""


class Referee:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._lasting: dict[tuple[Body, Body], tuple[bool, float]] = {}
        """Whether a touch is a collision, which is settled when it begins, and when it was last reported."""

    def collisions(self, touches: Touches, world: WorldState, hand: Hand, time: float) -> Overlaps:
        """The collisions that last."""
        for pair, touch in touches.items():
            known = self._lasting.get(pair)
            self._lasting[pair] = known[0] if known else not self._allows(*pair, touch, world, hand), time
        self._lasting = {pair: entry for pair, entry in self._lasting.items() if time - entry[1] < _PARTED}
        return {pair: 0.0 for pair, (counts, _) in self._lasting.items() if counts}

    def _allows(self, a: Body, b: Body, touch: Touch, world: WorldState, hand: Hand) -> bool:
        bodies = self._bodies
        names = [world.held.name, *riders(bodies.map, world, world.held.name)] if world.held else []
        load = {bodies.objects[name] for name in names}
        if a.role == "link":
            pushed = hand.pushing and b.role == "object" and touch.upright < _LEVEL
            return (a in bodies.hand and b in load) or (a in bodies.fingers and (b in hand.gripping or pushed))
        if b.role != "object":
            return a.role == "fixture" and bodies.map.joints[b.name].fixture == a.name
        load |= {other for (link, other) in self._lasting if link in bodies.fingers and other.role == "object"}
        if (a in load) != (b in load):
            moved = world.items[(a if a in load else b).name]
            return hand.slow and touch.upright > _LEVEL and touch.height < centre(bodies.map, moved)[2]
        return a.role != "joint" or b in load or self._is_in_drawer(a, b, touch, world)

    def _is_in_drawer(self, joint: Body, thing: Body, touch: Touch, world: WorldState) -> bool:
        region = region_of(self._bodies.map, world, thing.name)
        inside = region is not None and region.role == "drawer" and joint.name in region.doors
        return inside or (touch.upright > _LEVEL and self._bodies.map.joints[joint.name].slides)
