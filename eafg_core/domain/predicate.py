"""The one protocol for predicates, bundled or a user's own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from eafg_core.world.literals import Literal
from eafg_core.world.map import Joint, Map
from eafg_core.world.state import WorldState

Rule: TypeAlias = Callable[[Map, WorldState], Iterable[Literal]]
"""The literals that a state makes true in this instant."""

PROVIDERS = {"water": "sink", "heat": "stove"}
"""What a predicate may need, and the type of fixture that provides it."""


@dataclass(frozen=True)
class Effects:
    """What achieving a literal does besides, for plan validation. Numbers are the positions of arguments, from 0.

    It is plain data, so that a gate in another node and a replay can check a plan without a user's code.
    """

    moves: tuple[int, ...] = ()
    """The objects that are picked up, and so leave the places where they were."""
    opens: tuple[int, ...] = ()
    """The places whose doors may be left open."""
    uncovers: tuple[int, ...] = ()
    """The containers whose lids come off."""
    places: bool = False
    """Whether the first argument comes to rest at the last."""
    adds: bool = False
    """Whether something gets into the last argument. The requirements must then call for it."""
    frees_hand: bool = True
    """Whether what the robot holds is put down first."""
    passive: bool = False
    """Whether it comes true of any container that stands where what the predicate `needs` is turned on."""
    lasts: bool = True
    """Whether it stays true once its rule has found it. Otherwise it holds only while the rule finds it."""
    opposite: str = ""
    """The predicate that it ends, for the same arguments."""
    stage: int = 0
    """Where it comes in a task for one arm. Things are put in place at 0, and the hand is filled last, at 80."""


HANDLING = Effects(moves=(0,), opens=(-1,), uncovers=(-1,))
"""Of a predicate that states none: it handles its first argument, and works in its last."""


@dataclass(frozen=True)
class Predicate:
    """A word that subgoals may use."""

    name: str
    parameters: tuple[str, ...]
    """The type of each argument: `door`, `switch`, `place`, `surface`, `space`, `object`, `container`, a kind or a
    trait."""
    meaning: str
    """One line for a prompt."""
    evidence: bool = False
    """Whether it may be used to gather evidence."""
    effects: Effects | None = None
    needs: str = ""
    """What a fixture must provide for it to come true: `water` or `heat`."""


class Definition(Protocol):
    """A predicate with its rule. A user's action is one, and so is each module beside this one."""

    @property
    def predicate(self) -> Predicate: ...

    def rule(self) -> Rule:
        """It is asked for once in each simulation, so it may keep a history."""


def joint_rule(predicate: Predicate, holds: Callable[[Joint, float], bool]) -> Rule:
    """For a predicate of one `door` or one `switch`, which `holds` of a joint at a position."""
    of_switches = predicate.parameters == ("switch",)
    return lambda world_map, state: (
        Literal(predicate.name, (name,))
        for name, joint in world_map.joints.items()
        if joint.is_switch == of_switches and holds(joint, state.joints[name])
    )
