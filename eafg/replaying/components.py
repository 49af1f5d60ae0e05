"""The components of a replay. A bag may come from anyone, so only the bundled ones are taken on its word."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from eafg.config import RunConfig
from eafg.goals import check_understood
from eafg.plugins.components import DETECTORS, GATES, audits, detector_for, gate_for
from eafg.plugins.loader import Part, name_of
from eafg.plugins.models import reasoner_for
from eafg_core.errors import InputError
from eafg_core.gate.port import Gate
from eafg_core.ports import Detector, Tracker
from eafg_core.reasoning.port import Reasoner
from eafg_ros.bags import Record
from eafg_ros.bags.playback import Playback


@dataclass(frozen=True)
class Components:
    asked: Reasoner | None
    """None when the recorded answers stand in for the model."""
    gate: Gate | None
    audited: bool
    """Whether the gate gets requirements."""
    detector: Detector | Tracker


def components_for(
    record: Record,
    playback: Playback,
    model: RunConfig | None,
    gate: Part[Gate] | None,
    detector: Part[Detector] | None,
    cancelled: Callable[[], bool],
) -> Components:
    """What is not given is the recorded run's. Of `model`, only the options of the model are read."""
    if (model, gate) != (None, None) and not playback.decisions:
        raise InputError(f"the run in {record.path} has no round of the gate to ask about again")
    if gate == "off":
        raise InputError("--gate off gives no verdicts to compare: use audited or paper")
    asked = reasoner_for(model, cancelled) if model else None
    if asked:
        check_understood(asked, record.goal, record.map, record.options.predicates, None)
    judging = recorded_gate(record, playback) if gate is None else gate
    judge, audited = gate_for(judging, asked or playback.reasoner()), audits(judging)
    if audited and playback.decisions and not (asked or playback.frozen):
        why = "needs the goal's requirements, which this run lacks: add --model"
        raise InputError(f"the gate {name_of(judging)} {why}")
    reading = (
        _bundled("detector", record.settings.get("detector", "labels"), DETECTORS) if detector is None else detector
    )
    # A model is asked about the frames again only on request, like a model that judges.
    eyes = playback if detector is None and reading == "vlm" else detector_for(reading, record.map, record.robot, asked)
    return Components(asked, judge, audited, eyes)


def is_free_to_ask(record: Record) -> bool:
    """What the offline reasoner said under one gate is not what it says under another, and it costs nothing to ask."""
    return record.settings.get("model") == "offline" and "cookbook" not in record.settings


def recorded_gate(record: Record, playback: Playback) -> str:
    unnamed = "audited" if record.options.audit else "paper" if playback.decisions else "off"
    return _bundled("gate", record.settings.get("gate", unnamed), GATES)


def _bundled(what: str, name: object, bundled: Collection[str]) -> str:
    if not isinstance(name, str) or name not in bundled:
        raise InputError(
            f"the run had the {what} {name!r:.200}, which is not one of ours, and no code is loaded on a bag's word: "
            f"name the {what} to replay it with (--{what})"
        )
    return name
