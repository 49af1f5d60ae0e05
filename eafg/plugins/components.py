"""Making the gate and the detector that a run's options name."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from eafg.config import OPTIONS
from eafg.plugins.loader import Part, build, find, name_of, names_code
from eafg.plugins.reply_validation import Checked
from eafg_core.errors import InputError, unknown
from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.paper import PaperGate
from eafg_core.gate.port import Gate
from eafg_core.perception.box_detector import BoxDetector
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.perception.markers.detector import MarkerDetector
from eafg_core.ports import Detector, Tracker
from eafg_core.reasoning.port import Reasoner
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription

if TYPE_CHECKING:
    from eafg_sim import Scene

GATES: Mapping[str, Callable[[Reasoner], Gate] | None] = {"audited": AuditedGate, "paper": PaperGate, "off": None}
DETECTORS = OPTIONS["detector"].choices


def gate_for(gate: Part[Gate], reasoner: Reasoner) -> Gate | None:
    if isinstance(gate, str) and gate in GATES:
        return make(reasoner) if (make := GATES[gate]) else None
    check_name("gate", gate, GATES)
    return own_part("gate", gate, Gate, reasoner=reasoner)


def audits(gate: Part[Gate]) -> bool:
    """Whether a gate runs in the audited loop, with requirements. It does unless its `audit` is false."""
    check_name("gate", gate, GATES)
    found = GATES[gate] if isinstance(gate, str) and gate in GATES else find("gate", gate)
    return found is not None and bool(getattr(found, "audit", True))


def detector_for(
    detector: Part[Detector], world_map: Map, robot: RobotDescription, reasoner: Reasoner | None
) -> Detector | Tracker:
    if detector == "vlm":
        if (spotter := getattr(reasoner, "spotter", None)) is None:
            raise InputError("the detector vlm needs a model that sees: --model openai:ID or --model gemini:ID")
        return BoxDetector(world_map, robot, spotter(world_map.kinds).spot)
    if detector in ("labels", "markers"):
        return LabelDetector(world_map) if detector == "labels" else MarkerDetector(world_map)
    check_name("detector", detector, DETECTORS)
    return own_part("detector", detector, Detector, world_map=world_map)


def seen_by(detector: Part[Detector], scene: "Scene") -> "Scene":
    """The scene as the simulator shows it to a detector. Those that are for a real camera get no labels."""
    needs = {"markers": {"labels": False, "markers": True}, "vlm": {"labels": False}}
    if isinstance(detector, str) and detector in needs:
        return replace(scene, faults=scene.faults.model_copy(update=needs[detector]))
    if detector == "labels" and not scene.faults.labels:
        raise InputError("the scene turns the labels off: use the detector markers or vlm")
    return scene


def check_name(what: str, part: object, bundled: Collection[str]) -> None:
    if isinstance(part, str) and part not in bundled and not names_code(part):
        raise InputError(f"{unknown(what, part, bundled)} Your own goes by module:Class or file.py:Class.")


def own_part(what: str, part: object, port: type, **offered: object) -> Any:
    return Checked(build(what, part, port, **offered), port, name_of(part))
