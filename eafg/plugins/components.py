"""Making the gate, the detector and the reasoner that a run's options name."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from eafg.config import DETECTOR_OPTIONS, NEEDS_A_VLM, OPTIONS, RunConfig
from eafg.plugins.loader import Part, build, find, name_of, names_code
from eafg.plugins.reply_validation import Checked
from eafg_core.errors import InputError, unknown
from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.paper import PaperGate
from eafg_core.gate.port import Gate
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.perception.markers.detector import MarkerDetector
from eafg_core.perception.segmenters.boxes import BoxSegmenter
from eafg_core.ports import Detector, Segmenter
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner
from eafg_core.reasoning.vlm.vendors import VENDORS
from eafg_core.world.map import Map

if TYPE_CHECKING:
    from eafg_sim import Scene

GATES: Mapping[str, Callable[[Reasoner], Gate] | None] = {"audited": AuditedGate, "paper": PaperGate, "off": None}
DETECTORS = OPTIONS["detector"].choices
SEGMENTERS = ("open", "vlm")
"""The detectors that give masks, and leave poses and data association to fusion."""
MODELS = ("offline", *(f"{vendor}:ID" for vendor in VENDORS))


def gate_for(gate: Part[Gate], reasoner: Reasoner) -> Gate | None:
    if isinstance(gate, str) and gate in GATES:
        return make(reasoner) if (make := GATES[gate]) else None
    return _own("gate", gate, GATES, Gate, reasoner=reasoner)


def audits(gate: Part[Gate]) -> bool:
    """Whether a gate runs in the audited loop, with requirements. It does unless its `audit` is false."""
    check_name("gate", gate, GATES)
    found = GATES[gate] if isinstance(gate, str) and gate in GATES else find("gate", gate)
    return found is not None and bool(getattr(found, "audit", True))


def detector_for(detector: Part[Detector], world_map: Map) -> Detector | None:
    """None for those that are segmenters."""
    if detector in SEGMENTERS:
        return None
    if detector in ("labels", "markers"):
        return LabelDetector(world_map) if detector == "labels" else MarkerDetector(world_map)
    own: Detector = _own("detector", detector, DETECTORS, Detector, world_map=world_map)
    return own


def segmenter_for(
    config: RunConfig, world_map: Map, reasoner: Reasoner | None, cancelled: Callable[[], bool] = lambda: False
) -> Segmenter | None:
    """A missing extra, model or key shows now."""
    check_detector_options(config)
    if config.detector == "open":
        from eafg_core.perception.segmenters.open_vocabulary import OpenSegmenter

        sam, siglip = (None if each is None else str(each) for each in (config.segmentation_model, config.naming_model))
        return OpenSegmenter(sam, siglip)
    if config.detector != "vlm":
        return None
    if (model := config.detector_model) is not None:
        # Another vendor's server does not speak this one's API.
        shared = not is_vlm(config.model) or str(config.model).partition(":")[0] == model.partition(":")[0]
        url, settings = config.detector_url or (config.base_url if shared else None), config.model_settings
        reasoner = VlmReasoner(model, base_url=url, settings=settings, prompts=config.prompts, cancelled=cancelled)
    if (spotter := getattr(reasoner, "spotter", None)) is None:
        raise InputError(
            "the detector vlm needs a model that sees: --model openai:ID or gemini:ID, or the same as --detector-model"
        )
    return BoxSegmenter(spotter(world_map.kinds).spot)


def check_detector_options(config: RunConfig) -> None:
    """An option that the detector does not read must not be passed over in silence."""
    for name, detector in DETECTOR_OPTIONS.items():
        if getattr(config, name) is not None and config.detector != detector:
            raise InputError(f"--{name.replace('_', '-')} is for --detector {detector}")
    if config.detector_model is None and config.detector_url is not None:
        raise InputError("--detector-url is the server of --detector-model, which is not given")
    if config.detector_model is not None and not is_vlm(config.detector_model):
        raise unknown("detector model", str(config.detector_model)[:80], MODELS[1:])


def seen_by(detector: Part[Detector], scene: "Scene") -> "Scene":
    """The scene as the simulator shows it to a detector. Those that are for a real camera get no labels."""
    needs = {
        "markers": {"labels": False, "markers": True},
        "open": {"labels": False, "markers": False},
        "vlm": {"labels": False},
    }
    if isinstance(detector, str) and detector in needs:
        return replace(scene, faults=scene.faults.model_copy(update=needs[detector]))
    if detector == "labels" and not scene.faults.labels:
        raise InputError("the scene turns the labels off: use the detector markers, open or vlm")
    return scene


def check_name(what: str, part: object, bundled: Collection[str]) -> None:
    if isinstance(part, str) and part not in bundled and not names_code(part):
        raise InputError(f"{unknown(what, part, bundled)} Your own goes by module:Class or file.py:Class.")


def _own(what: str, part: object, bundled: Collection[str], port: type, **offered: object) -> Any:
    check_name(what, part, bundled)
    return Checked(build(what, part, port, **offered), port, name_of(part))


def is_vlm(model: object) -> bool:
    """Whether this names a vendor's model. A module cannot go by a vendor's name."""
    return isinstance(model, str) and model.partition(":")[0] in VENDORS


def reasoner_for(config: RunConfig, cancelled: Callable[[], bool] = lambda: False) -> Reasoner:
    """A missing key or a setting that does not suit the model shows now. Nothing is sent."""
    model, url, prompts, settings = config.model, config.base_url, config.prompts, config.model_settings
    if config.cookbook is not None and model != "offline":
        raise InputError("a cookbook is for --model offline: tell another model the recipe in the goal")
    if is_vlm(model):
        return VlmReasoner(str(model), base_url=url, settings=settings, prompts=prompts, cancelled=cancelled)
    reasoner = OfflineReasoner(config.cookbook) if model == "offline" else _own_model(model, cancelled)
    given = url is not None or prompts is not None or settings not in (None, ModelSettings())
    if given and config.detector_model is None:
        raise InputError(NEEDS_A_VLM)
    return reasoner


def _own_model(model: Part[Reasoner], cancelled: Callable[[], bool]) -> Reasoner:
    check_name("model", model, MODELS)
    try:
        find("model", model)
    except InputError as error:
        # `vendor:ID` looks just like `module:Class`.
        raise InputError(f"{error}; the bundled models are {', '.join(MODELS)}") from error
    return _own("model", model, MODELS, Reasoner, cancelled=cancelled)
