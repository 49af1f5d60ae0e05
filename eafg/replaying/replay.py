"""`replay`: the episode loop with recorded ports."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eafg.config import NEEDS_A_VLM, RunConfig
from eafg.plugins.loader import Part, name_of
from eafg.replaying.components import Components
from eafg.replaying.replay_gate import Diverged, ReplayGate
from eafg.replaying.result import CUT_SHORT, Compared, Replay, result_of
from eafg.result import Result, Tally
from eafg.terminal import say
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, InputError, ModelError
from eafg_core.evidence.words import listed
from eafg_core.executive.agent import Agent
from eafg_core.executive.loop import CANCELLED, run_episode
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.port_calls import PortCalls, Ports
from eafg_core.executive.requirements import settle_requirements
from eafg_core.gate.port import Decision, Gate
from eafg_core.ports import Detector
from eafg_core.reasoning.port import Reasoner, Verdict
from eafg_core.reasoning.vlm import ModelSettings
from eafg_ros.bags import open_record
from eafg_ros.bags.playback import EndOfRecord, Playback


def replay(
    path: str | Path,
    *,
    model: Part[Reasoner] | None = None,
    gate: Part[Gate] | None = None,
    detector: Part[Detector] | None = None,
    segmentation_model: str | Path | None = None,
    naming_model: str | Path | None = None,
    detector_model: str | None = None,
    detector_url: str | None = None,
    base_url: str | None = None,
    prompts: str | Path | None = None,
    cookbook: str | Path | None = None,
    model_settings: ModelSettings | None = None,
    run: int | None = None,
    progress: bool = False,
    listeners: Sequence[events.Listener] = (),
    cancel: threading.Event | None = None,
) -> Replay:
    """Run perception, coverage and the gate again on a run's folder or a bag, and compare the verdicts.

    With `model` or `gate`, that one judges each recorded round instead, and with `detector` that one reads the frames.
    A part of the user's own is never loaded on the bag's word: it must be given again. `run` picks one of a bag's
    several runs, from 1. Nothing is written and nothing moves. A bag that cannot be used raises `InputError`.
    """
    record, cancelled = open_record(path, run), (cancel or threading.Event()).is_set
    playback, before = Playback(record), result_of(record)
    if model is None and detector_model is None and (base_url, prompts, model_settings) != (None, None, None):
        raise InputError(NEEDS_A_VLM)
    # What the offline reasoner said under one gate is not what it says under another, and it costs nothing to ask.
    free_to_ask = record.settings.get("model") == "offline" and "cookbook" not in record.settings
    if model is None and (cookbook is not None or (isinstance(gate, str) and free_to_ask)):
        model = "offline"
    config = RunConfig(
        segmentation_model=segmentation_model,
        naming_model=naming_model,
        detector_model=detector_model,
        detector_url=detector_url,
        base_url=base_url,
        prompts=prompts,
        model_settings=model_settings,
        cookbook=cookbook,
    )
    components = Components(playback, config, model, gate, detector, cancelled)

    tally, ports = Tally(), Ports(playback, None, playback, playback, components.detector, components.segmenter)
    judge = ReplayGate(playback, components.gate or playback, retain=record.options.findings)

    def emit(event: events.Event) -> None:
        if isinstance(event, events.GateAnswered):
            recorded, event = event.decision, replace(event, decision=judge.decisions[event.round])
        tally(event)
        for listener in listeners:
            listener(event)
        if isinstance(event, events.GateAnswered):
            for line in _lines(judge.compared(event.round), event.decision) if progress else ():
                say(sys.stderr, line)
            if recorded.verdict is not Verdict.MORE and _first_difference(judge.comparison()):
                raise Diverged

    try:
        if components.audited and components.asked:
            # The new model's, checked and sent back as in a run.
            calls = PortCalls(replace(ports, reasoner=components.asked), tally, cancelled)
            judge.requirements = settle_requirements(
                Agent(record.goal, record.map, record.robot, record.options, calls)
            )
        elif components.audited:
            judge.requirements = playback.frozen
        ports = replace(ports, gate=judge if components.gate else None)
        conclusion = run_episode(record.goal, record.map, record.robot, ports, record.options, emit, cancelled)
    except (Diverged, EndOfRecord):
        conclusion = _where_it_stopped(judge, before)
    except (Cancelled, ModelError) as error:
        conclusion = CANCELLED if cancelled() else Conclusion.of_failure(error)
    given = {"model": model, "gate": gate, "detector": detector, "cookbook": cookbook}
    changed = {what: name_of(part) for what, part in given.items() if part is not None}
    result = tally.result(record.goal, conclusion, before.truth, record.settings | changed, record.folder)
    comparison = judge.comparison()
    return Replay(
        **vars(replace(result, requirements=judge.requirements)),
        agrees=_first_difference(comparison) is None,
        comparison=comparison,
        recorded_outcome=before.outcome if record.whole else None,
    )


def _first_difference(comparison: Sequence[Compared]) -> Compared | None:
    return next((each for each in comparison if each.replayed is not each.recorded), None)


def _where_it_stopped(judge: ReplayGate, before: Result) -> Conclusion:
    parting = _first_difference(judge.comparison())
    if parting is None or parting.replayed is None:
        if before.cause is Cause.INTERRUPTED:
            return CUT_SHORT
        reason = f"The record holds no more, as the run ended there: {before.reason}"
        return Conclusion(Outcome.FAILED, Cause.INTERRUPTED, reason)
    decision = judge.decisions[parting.round]
    reason = f"The verdicts part in round {parting.round}: {parting.replayed}, where {parting.recorded} was recorded."
    return Conclusion(
        Outcome.HALTED if decision.verdict is Verdict.HALT else Outcome.INCONCLUSIVE,
        Cause.VERDICTS_DIFFER,
        reason,
        decision.missing,
    )


def _lines(compared: Compared, decision: Decision) -> list[str]:
    against = "as recorded" if compared.replayed is compared.recorded else f"but {compared.recorded} was recorded"
    lines = [f"round {compared.round}: {compared.replayed}, {against}. {decision.reason}"]
    if compared.unrecorded:
        lines.append(f"    it wants looks that were never recorded: {listed(compared.unrecorded)}")
    return lines
