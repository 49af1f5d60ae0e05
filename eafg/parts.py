"""From the names that a user gives to the goal, the reasoner and the gate that they stand for."""

from collections.abc import Callable
from pathlib import Path

from eafg_core.errors import InputError, unknown
from eafg_core.evidence.layout import layout_of
from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.paper import PaperGate
from eafg_core.gate.port import Gate
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner
from eafg_core.world.map import Map

LONGEST_GOAL = 2000
_GATES: dict[str, Callable[[Reasoner], Gate | None]] = {
    "audited": AuditedGate,
    "paper": PaperGate,
    "off": lambda reasoner: None,
}


def checked_goal(goal: str) -> str:
    if not isinstance(goal, str) or not any(character.isalnum() for character in goal):
        raise InputError('the goal is empty: say in words what the robot should do, such as "make chicken soup"')
    if len(goal) > LONGEST_GOAL:
        raise InputError(f"the goal has {len(goal)} characters, and at most {LONGEST_GOAL} are allowed")
    if any("\ud800" <= character <= "\udfff" for character in goal):
        raise InputError("the goal is not valid text: check the terminal's encoding")
    return " ".join(goal.split())


def reasoner_for(
    model: str | Reasoner,
    goal: str,
    world_map: Map,
    base_url: str | None,
    settings: ModelSettings | None,
    prompts: str | Path | None,
    cancelled: Callable[[], bool],
) -> Reasoner:
    if isinstance(model, str) and model != "offline":
        folder = None if prompts is None else Path(prompts)
        return VlmReasoner(model, base_url=base_url, settings=settings, prompts=folder, cancelled=cancelled)
    if base_url is not None or prompts is not None or settings not in (None, ModelSettings()):
        raise InputError("a base URL, prompts and model settings need --model openai:ID or --model gemini:ID")
    if not isinstance(model, str):
        return model
    offline = OfflineReasoner()
    offline.check_goal(goal, layout_of(world_map))
    return offline


def gate_for(gate: str | Gate, reasoner: Reasoner) -> Gate | None:
    if not isinstance(gate, str):
        return gate
    if gate not in _GATES:
        raise unknown("gate", gate, _GATES)
    return _GATES[gate](reasoner)


def name_of(part: object) -> str:
    """How the record names a part that was given by name or path, or as an object."""
    return str(part) if isinstance(part, str | Path) else f"{type(part).__module__}:{type(part).__qualname__}"
