"""`run`: one episode in one process, with the simulator behind the ports."""

import contextlib
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from eafg.folder import RunFolder, check_unused
from eafg.parts import checked_goal, gate_for, name_of, reasoner_for
from eafg.progress import Progress
from eafg.result import Result, Tally, Truth
from eafg_core import events
from eafg_core.episode.loop import CANCELLED, run_episode
from eafg_core.episode.options import Options
from eafg_core.episode.outcome import Conclusion, Outcome
from eafg_core.episode.wiring import Ports
from eafg_core.errors import unknown
from eafg_core.execution.executor import StepExecutor
from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.port import Gate
from eafg_core.perception.detector import LabelDetector
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import ModelSettings, public_url
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation, load_scene


def run(
    goal: str,
    *,
    scene: str | Path = "kitchen",
    robot: str | Path = "pr2",
    model: str | Reasoner = "offline",
    base_url: str | None = None,
    gate: str | Gate = "audited",
    sim: str = "pybullet",
    solver: str = "builtin",
    seed: int = 0,
    out: str | Path | None = None,
    gui: bool = False,
    rounds: int = 5,
    mosaic: bool = True,
    findings: bool = True,
    labels: bool = True,
    prompts: str | Path | None = None,
    model_settings: ModelSettings | None = None,
    progress: bool = False,
    listeners: Sequence[events.Listener] = (),
    cancel: threading.Event | None = None,
) -> Result:
    """Pursue a goal in a simulated scene, and return the result, which the run's folder holds too.

    The options are those of `eafg run`. With `progress`, it reports on standard error. Each of `listeners` is called
    with every event. Setting `cancel`, from any thread, stops the robot and gives the outcome `cancelled`.

    Bad input raises `InputError` before anything moves or a folder is made. A `KeyboardInterrupt` is raised again
    once the robot has stopped and the folder is whole.
    """
    goal, cancelled = checked_goal(goal), (cancel or threading.Event()).is_set
    for what, name, known in (("simulator", sim, "pybullet"), ("solver", solver, "builtin")):
        if name != known:
            raise unknown(what, name, [known])
    audit = gate == "audited" or isinstance(gate, AuditedGate)
    options = Options(seed, audit, rounds, mosaic, findings, labels)
    world, description = load_scene(scene, seed), load_robot(robot)
    reasoner = reasoner_for(model, goal, world.map, base_url, model_settings, prompts, cancelled)
    judge = gate_for(gate, reasoner)
    if out is not None:
        check_unused(Path(out))
    parts = {"scene": scene, "robot": robot, "model": model, "gate": gate, "sim": sim, "solver": solver}
    record: dict[str, object] = {what: name_of(part) for what, part in parts.items()}
    record |= {"seed": seed, "rounds": rounds, "mosaic": mosaic, "findings": findings, "labels": labels}
    record |= _model_record(base_url, prompts, model_settings)

    with Simulation(world, description, seed, gui) as simulation, contextlib.ExitStack() as files:
        folder, tally = RunFolder(None if out is None else Path(out), goal), Tally()
        files.callback(_close, folder)
        display = Progress([folder.log, sys.stderr] if progress else [folder.log])
        audience: list[events.Listener] = [tally, display, folder, *listeners]

        def emit(event: events.Event) -> None:
            for listener in audience:
                listener(event)

        def episode() -> Conclusion:
            note = " (a set of rules, not a VLM)" if model == "offline" else ""
            display.note(f'"{goal}" in {scene}, seed {seed}, gate {record["gate"]}, model {record["model"]}{note}')
            from eafg_tamp import TampPlanner  # the slowest import, so it comes after the first line

            planner = TampPlanner(description, cancelled=cancelled)
            executor = StepExecutor(simulation.robot, description, cancelled=cancelled)
            ports = Ports(reasoner, judge, planner, executor, LabelDetector(world.map))
            return run_episode(goal, world.map, description, ports, options, emit, cancelled)

        conclusion = _come_what_may(episode, emit, folder, cancelled)
        truth = simulation.truth()
        judged = Truth(tuple(sorted(map(str, truth.facts))), truth.collisions)
        result = tally.result(goal, conclusion, judged, record, folder.path)
        folder.write("result.json", result.to_json() + "\n")
        display.note(f"{result.outcome}: {result.reason}")
        display.note(f"record: {folder.path}")
    if conclusion.outcome is Outcome.CANCELLED and not cancelled():
        raise KeyboardInterrupt
    return result


def _come_what_may(
    episode: Callable[[], Conclusion], emit: events.Listener, folder: RunFolder, cancelled: Callable[[], bool]
) -> Conclusion:
    """The episode's conclusion, even if it is interrupted or breaks. The executor has stopped the robot by then."""
    try:
        return episode()
    except (KeyboardInterrupt, Exception) as error:
        # An interrupt inside compiled code comes out as some other error.
        if isinstance(error, KeyboardInterrupt) or cancelled():
            conclusion = CANCELLED
        else:
            reason = f"The run broke, as error.txt shows: {type(error).__name__}: {error}"
            conclusion = Conclusion(Outcome.FAILED, reason)
            with contextlib.suppress(OSError):
                folder.write("error.txt", traceback.format_exc())
    # It may be a listener that broke, and the result must be written all the same.
    with contextlib.suppress(Exception):
        emit(events.Ended(conclusion))
    return conclusion


def _model_record(
    base_url: str | None, prompts: str | Path | None, settings: ModelSettings | None
) -> dict[str, object]:
    record: dict[str, object] = {}
    if base_url is not None:
        record["base_url"] = public_url(base_url)
    if prompts is not None:
        record["prompts"] = str(prompts)
    if settings is not None:
        # The value of an extra field may be a key.
        record["model_settings"] = {**asdict(settings), "extra": sorted(settings.extra)}
    return record


def _close(folder: RunFolder) -> None:
    with contextlib.suppress(OSError):
        folder.log.close()
