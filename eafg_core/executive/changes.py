"""What the robot has changed, by its own belief: where each thing was before it was first moved."""

from collections.abc import Iterator, Sequence

from eafg_core.world.belief import Belief
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.plans import Step
from eafg_core.world.state import WorldState, riders, stacked_on

WHEREABOUTS = ("on", "in", "holding")
_FOUND_SO = (*WHEREABOUTS, "opened", "closed", "turned_on", "turned_off")
"""Predicates that hold of things which the robot never touched."""


class Changes:
    def __init__(self, world_map: Map) -> None:
        self._map = world_map
        self.origins: dict[str, frozenset[Literal]] = {}
        """By object or joint, in the order first moved: the facts about it just before that."""
        self.possible: frozenset[Literal] = frozenset()
        """What the steps that were cut short may have made true."""

    def begin(self, world: WorldState, steps: Sequence[Step]) -> None:
        """Note where the things stand that these steps will move."""
        moved = (each for step in steps for name in _moved_by(step) for each in (*self._borne(world, name), name))
        if first := [name for name in moved if name not in self.origins]:
            now = self._state(world)
            for name in first:
                self.origins[name] = frozenset(f for f in now if f.args[:1] == (name,) and f.predicate in _FOUND_SO)

    def cut_short(self, belief: Belief, steps: Sequence[Step]) -> None:
        """Any number of these steps may have been done."""
        certain = self.made_true(belief.world)
        for step in steps:
            belief = belief.after(self._map, step.effect)
            self.possible |= self.made_true(belief.world) - certain

    def made_true(self, world: WorldState) -> frozenset[Literal]:
        """The literals that hold by the robot's doing. An object that it moved and that is in no place is `dropped`."""
        now = self._state(world)
        found = {f for f in now if f.predicate not in _FOUND_SO or f not in self.origins.get(f.args[0], (f,))}
        placed = {fact.args[0] for fact in now if fact.predicate in WHEREABOUTS} | set(self._map.joints)
        return frozenset(found | {literal("dropped", n) for n, was in self.origins.items() if was and n not in placed})

    def _borne(self, world: WorldState, name: str) -> list[str]:
        """What lies in or on an object, and so moves with it or falls off it."""
        return [*riders(self._map, world, name), *stacked_on(self._map, world, name)] if name in world.items else []

    def _state(self, world: WorldState) -> frozenset[Literal]:
        """The facts, with a door that is ajar taken as open."""
        doors = [name for name, joint in self._map.joints.items() if not joint.is_switch]
        ajar = [name for name in doors if not self._map.joints[name].is_at_rest(world.joints[name])]
        return facts(self._map, world) | {literal("opened", name) for name in ajar}


def _moved_by(step: Step) -> Iterator[str]:
    effect = step.effect
    yield from (moved.name for moved in (effect.takes, effect.puts) if moved)
    if effect.joint:
        yield effect.joint[0]
