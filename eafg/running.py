"""`run`: one episode in one process, with the simulator behind the ports."""

import inspect
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ParamSpec

from eafg.assemble import Assembly
from eafg.config import RunConfig
from eafg.correspondence import Bounds, bounds_of
from eafg.goals import checked_goal
from eafg.result import Result, Truth
from eafg.run_folder import check_unused
from eafg.session import conduct, heading
from eafg.terminal import say
from eafg_core import events
from eafg_core.executive.loop import run_episode
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_sim.simulation import check_engine

_P = ParamSpec("_P")


@dataclass(frozen=True, kw_only=True)
class _Arguments(RunConfig):
    goal: str = field(kw_only=False)
    progress: bool = False
    listeners: Sequence[events.Listener] = ()
    cancel: threading.Event | None = None


def _with_signature_of(cls: Callable[_P, object]) -> Callable[[Callable[..., Result]], Callable[_P, Result]]:
    """Give a function a dataclass's fields as its parameters, for `help()` and type checkers."""

    def decorate(function: Callable[..., Result]) -> Callable[_P, Result]:
        vars(function)["__signature__"] = inspect.signature(cls).replace(return_annotation=Result)
        return function

    return decorate


@_with_signature_of(_Arguments)
def run(*args: Any, **keywords: Any) -> Result:
    """Pursue a goal in a simulated scene, and return the result, which the run's folder holds too.

    The options are those of `eafg run`. With `progress`, it reports on standard error. Each of `listeners` is called
    with every event. Setting `cancel`, from any thread, stops the robot and gives the outcome `cancelled`.

    Bad input raises `InputError` before anything moves or a folder is made. A `KeyboardInterrupt` is raised again
    once the robot has stopped and the folder is whole.
    """
    given = _Arguments(**inspect.signature(run).bind(*args, **keywords).arguments)
    goal, cancelled = checked_goal(given.goal), (given.cancel or threading.Event()).is_set
    assembly, out = Assembly(given, cancelled), None if given.out is None else Path(given.out)
    assembly.prepare("solver", "options", "simulated_scene", "gate", "detector")
    assembly.check_goal(goal)
    check_engine(given.sim, gui=given.gui)
    if out is not None:
        check_unused(out)
    assembly.prepare("segmenter")  # last, since its models take seconds to load
    if given.progress:
        say(sys.stderr, heading(goal, assembly.record))

    with assembly.simulation() as simulation:

        def episode(emit: events.Listener) -> Conclusion:
            ports = assembly.ports(assembly.executor(simulation.robot, cancelled))
            return run_episode(goal, assembly.map, assembly.robot, ports, assembly.options, emit, cancelled)

        def truth() -> tuple[Truth, Bounds]:
            judged = simulation.truth()
            facts, bounds = tuple(sorted(map(str, judged.facts))), bounds_of(assembly.scene.true_map, judged.world)
            return Truth(facts, judged.collisions, judged.colliding_pairs), bounds

        result = conduct(
            goal,
            assembly.robot,
            assembly.record,
            out,
            episode=episode,
            truth=truth,
            streams=[sys.stderr] if given.progress else [],
            listeners=given.listeners,
            cancelled=cancelled,
        )
    if result.outcome is Outcome.CANCELLED and not cancelled():
        raise KeyboardInterrupt
    return result
