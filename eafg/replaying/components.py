"""The components of a replay. A bag may come from anyone, so only the bundled ones are taken on its word."""

from collections.abc import Callable, Collection
from dataclasses import replace

from eafg.config import RunConfig
from eafg.goals import check_understood
from eafg.plugins.components import (
    DETECTORS,
    GATES,
    SEGMENTERS,
    audits,
    detector_for,
    gate_for,
    reasoner_for,
    segmenter_for,
)
from eafg.plugins.loader import Part, name_of
from eafg_core.errors import InputError
from eafg_core.gate.port import Gate
from eafg_core.ports import Detector
from eafg_core.reasoning.port import Reasoner
from eafg_ros.bags.playback import Playback, RecordedModel


class Components:
    """What is not given is the recorded run's. `config` has the options of the model and of the detector."""

    def __init__(
        self,
        playback: Playback,
        config: RunConfig,
        model: Part[Reasoner] | None,
        gate: Part[Gate] | None,
        detector: Part[Detector] | None,
        cancelled: Callable[[], bool],
    ) -> None:
        record = playback.record
        if (model, gate) != (None, None) and not playback.decisions:
            raise InputError(f"the run in {record.path} has no round of the gate to ask about again")
        if gate == "off":
            raise InputError("--gate off gives no verdicts to compare: use audited or paper")
        config = config if model is None else replace(config, model=model)
        config = config if detector is None else replace(config, detector=detector)
        self.asked = asked = None if model is None else reasoner_for(config, cancelled)
        """None when the recorded answers stand in for the model."""
        if asked:
            predicates, names_any = record.options.predicates, record.options.open_vocabulary
            check_understood(asked, record.goal, record.map, predicates, None, open_vocabulary=names_any)
        judging = recorded_gate(playback) if gate is None else gate
        self.gate, self.audited = gate_for(judging, asked or RecordedModel(playback.decisions)), audits(judging)
        if self.audited and playback.decisions and not (asked or playback.frozen):
            why = "needs the goal's requirements, which this run lacks: add --model"
            raise InputError(f"the gate {name_of(judging)} {why}")
        recorded = record.settings.get("detector", "labels")
        reading = _bundled("detector", recorded, DETECTORS) if detector is None else detector
        # A model is asked about the frames again only on request, like a model that judges.
        self.detector = detector_for(reading, record.map)
        self.segmenter = segmenter_for(config, record.map, asked, cancelled)
        if detector is None and reading in SEGMENTERS:
            # In format 1 the detector vlm gave posed objects.
            self.detector, self.segmenter = (playback, None) if playback.has_detections else (None, playback)


def recorded_gate(playback: Playback) -> str:
    unnamed = "audited" if playback.record.options.audit else "paper" if playback.decisions else "off"
    return _bundled("gate", playback.record.settings.get("gate", unnamed), GATES)


def _bundled(what: str, name: object, bundled: Collection[str]) -> str:
    if not isinstance(name, str) or name not in bundled:
        raise InputError(
            f"the run had the {what} {name!r:.200}, which is not one of ours, and no code is loaded on a bag's word: "
            f"name the {what} to replay it with (--{what})"
        )
    return name
