"""`run`: one episode in one process, with the simulator behind the ports."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from eafg.goals import check_understood, checked_goal
from eafg.plugins.actions import ActionPlugins
from eafg.plugins.components import Part, audits, detector_for, gate_for, seen_by
from eafg.plugins.loader import name_of
from eafg.plugins.models import ModelChoice
from eafg.result import Result, Truth
from eafg.run_folder import check_unused
from eafg.session import conduct, heading
from eafg.terminal import say
from eafg_core import events
from eafg_core.execution.executor import StepExecutor
from eafg_core.executive.loop import run_episode
from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.port_calls import Ports
from eafg_core.gate.port import Gate
from eafg_core.ports import Detector
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import ModelSettings
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation, load_scene
from eafg_sim.simulation import check_engine
from eafg_tamp.solvers import solver_named

if TYPE_CHECKING:
    from eafg.actions import Action


def run(
    goal: str,
    *,
    scene: str | Path = "kitchen",
    robot: str | Path = "pr2",
    model: Part[Reasoner] = "offline",
    base_url: str | None = None,
    gate: Part[Gate] = "audited",
    detector: Part[Detector] = "labels",
    actions: Sequence["Part[Action]"] = (),
    cookbook: str | Path | None = None,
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
    solve = solver_named(solver)
    options = Options(seed, audits(gate), rounds, mosaic, findings, labels)
    world, description = seen_by(detector, load_scene(scene, seed)), load_robot(robot)
    own = ActionPlugins(actions, world.map, description)
    options = replace(options, predicates=own.predicates)
    choice = ModelChoice(model, base_url, prompts, model_settings, cookbook)
    reasoner = choice.reasoner(cancelled)
    check_understood(reasoner, goal, world.map, own.predicates)
    judge, eyes = gate_for(gate, reasoner), detector_for(detector, world.map, description, reasoner)
    check_engine(sim, gui=gui)
    if out is not None:
        check_unused(Path(out))
    parts = {"scene": scene, "robot": robot, "model": model, "gate": gate, "detector": detector}
    record: dict[str, object] = {what: name_of(part) for what, part in parts.items()}
    record |= {"sim": sim, "solver": solver, "seed": seed}
    record |= {"rounds": rounds, "mosaic": mosaic, "findings": findings, "labels": labels}
    record |= choice.record() | own.record
    if progress:
        say(sys.stderr, heading(goal, record))

    with Simulation(world, description, seed, gui, engine=sim, rules=own.rules()) as simulation:

        def episode(emit: events.Listener) -> Conclusion:
            from eafg_tamp import TampPlanner  # the slowest import, so it comes after the first line

            planner = TampPlanner(description, cancelled=cancelled, solver=solve, skills=own.skills)
            executor = StepExecutor(simulation.robot, description, cancelled=cancelled)
            ports = Ports(reasoner, judge, planner, executor, eyes)
            return run_episode(goal, world.map, description, ports, options, emit, cancelled)

        def truth() -> Truth:
            judged = simulation.truth()
            return Truth(tuple(sorted(map(str, judged.facts))), judged.collisions)

        result = conduct(
            goal,
            description,
            record,
            None if out is None else Path(out),
            episode=episode,
            truth=truth,
            streams=[sys.stderr] if progress else [],
            listeners=listeners,
            cancelled=cancelled,
        )
    if result.outcome is Outcome.CANCELLED and not cancelled():
        raise KeyboardInterrupt
    return result
