"""From the names that a user gives to the goal, reasoner, gate and detector that they stand for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from eafg.loading import build, find, names_code
from eafg.replies import Checked
from eafg_core.errors import InputError, unknown
from eafg_core.evidence.layout import layout_of
from eafg_core.evidence.requirements import review
from eafg_core.evidence.vocabulary import PREDICATES
from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.paper import PaperGate
from eafg_core.gate.port import Gate
from eafg_core.perception.boxes import BoxDetector
from eafg_core.perception.detector import LabelDetector
from eafg_core.perception.markers.detector import MarkerDetector
from eafg_core.ports import Detector, Tracker
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Predicate, Reasoner, RequirementsRequest
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner
from eafg_core.reasoning.vlm.vendors import VENDORS
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_sim import Scene

_Port = TypeVar("_Port")
Part: TypeAlias = str | _Port | Callable[..., _Port]
"""A bundled part's name, `module:Class`, `file.py:Class`, an object, or a class or function that makes one."""

LONGEST_GOAL = 2000
GATES: Mapping[str, Callable[[Reasoner], Gate] | None] = {"audited": AuditedGate, "paper": PaperGate, "off": None}
DETECTORS = ("labels", "markers", "vlm")
_MODELS = ("offline", *(f"{vendor}:ID" for vendor in VENDORS))


def checked_goal(goal: str) -> str:
    if not isinstance(goal, str) or not any(character.isalnum() for character in goal):
        raise InputError('the goal is empty: say in words what the robot should do, such as "make chicken soup"')
    if len(goal) > LONGEST_GOAL:
        raise InputError(f"the goal has {len(goal)} characters, and at most {LONGEST_GOAL} are allowed")
    if any("\ud800" <= character <= "\udfff" for character in goal):
        raise InputError("the goal is not valid text: check the terminal's encoding")
    return " ".join(goal.split())


def is_vlm(model: object) -> bool:
    """Whether this names a vendor's model. A module cannot go by a vendor's name."""
    return isinstance(model, str) and model.partition(":")[0] in VENDORS


def reasoner_for(
    model: Part[Reasoner],
    goal: str | None,
    world_map: Map,
    base_url: str | None,
    settings: ModelSettings | None,
    prompts: str | Path | None,
    cancelled: Callable[[], bool],
    *,
    cookbook: str | Path | None = None,
    predicates: Sequence[Predicate] = PREDICATES,
) -> Reasoner:
    """With a goal, one that the offline reasoner does not understand is refused at once."""
    if cookbook is not None and model != "offline":
        raise InputError("a cookbook is for --model offline: tell another model the recipe in the goal")
    if is_vlm(model):
        folder = None if prompts is None else Path(prompts)
        return VlmReasoner(str(model), base_url=base_url, settings=settings, prompts=folder, cancelled=cancelled)
    reasoner = OfflineReasoner(cookbook) if model == "offline" else own_reasoner(model)
    if base_url is not None or prompts is not None or settings not in (None, ModelSettings()):
        raise InputError("a base URL, prompts and model settings need --model openai:ID or --model gemini:ID")
    if isinstance(reasoner, OfflineReasoner) and goal is not None:
        reasoner.check_goal(goal, layout_of(world_map))
        if cookbook is not None:
            _check_recipe(reasoner, goal, world_map, predicates, cookbook)
    return reasoner


def own_reasoner(model: Part[Reasoner]) -> Reasoner:
    _check_name("model", model, _MODELS)
    try:
        find("model", model)
    except InputError as error:
        # `vendor:ID` looks just like `module:Class`.
        raise InputError(f"{error}; the bundled models are {', '.join(_MODELS)}") from error
    return _own("model", model, Reasoner)


def gate_for(gate: Part[Gate], reasoner: Reasoner) -> Gate | None:
    if isinstance(gate, str) and gate in GATES:
        return make(reasoner) if (make := GATES[gate]) else None
    _check_name("gate", gate, GATES)
    return _own("gate", gate, Gate, reasoner=reasoner)


def audits(gate: Part[Gate]) -> bool:
    """Whether a gate runs in the audited loop, with requirements. It does unless its `audit` is false."""
    _check_name("gate", gate, GATES)
    found = GATES[gate] if isinstance(gate, str) and gate in GATES else find("gate", gate)
    return found is not None and bool(getattr(found, "audit", True))


def detector_for(
    detector: Part[Detector], world_map: Map, robot: RobotDescription, reasoner: Reasoner | None
) -> Detector | Tracker:
    if detector == "vlm":
        if not isinstance(reasoner, VlmReasoner):
            raise InputError("the detector vlm needs a model that sees: --model openai:ID or --model gemini:ID")
        return BoxDetector(world_map, robot, reasoner.spotter(world_map.kinds).spot)
    if detector in ("labels", "markers"):
        return LabelDetector(world_map) if detector == "labels" else MarkerDetector(world_map)
    _check_name("detector", detector, DETECTORS)
    return _own("detector", detector, Detector, world_map=world_map)


def seen_by(detector: Part[Detector], scene: Scene) -> Scene:
    """The scene as the simulator shows it to a detector. Those that are for a real camera get no labels."""
    needs = {"markers": {"labels": False, "markers": True}, "vlm": {"labels": False}}
    if isinstance(detector, str) and detector in needs:
        return replace(scene, faults=scene.faults.model_copy(update=needs[detector]))
    if detector == "labels" and not scene.faults.labels:
        raise InputError("the scene turns the labels off: use the detector markers or vlm")
    return scene


def _check_recipe(
    reasoner: Reasoner, goal: str, world_map: Map, predicates: Sequence[Predicate], cookbook: str | Path
) -> None:
    request = RequirementsRequest(goal, layout_of(world_map), tuple(predicates), tuple(world_map.kinds))
    if faults := review(world_map, predicates, reasoner.requirements(request).requirements)[1]:
        hint = ". A predicate of your own comes with --action" if "there is no predicate" in faults[0] else ""
        raise InputError(f"{cookbook}: the recipe for {goal!r} cannot be followed: {faults[0]}{hint}")


def _check_name(what: str, part: object, bundled: Collection[str]) -> None:
    if isinstance(part, str) and part not in bundled and not names_code(part):
        raise InputError(f"{unknown(what, part, bundled)} Your own goes by module:Class or file.py:Class.")


def _own(what: str, part: object, port: type, **offered: object) -> Any:
    return part if isinstance(part, Checked) else Checked(build(what, part, port, **offered), port)
