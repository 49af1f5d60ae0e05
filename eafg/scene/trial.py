"""Executes subgoals in simulation with a run's planner and perception, but no model or gate."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.evidence.places import uncleared
from eafg_core.execution.executor import StepExecutor
from eafg_core.executive.keyframes import Keyframes
from eafg_core.executive.options import Options
from eafg_core.executive.port_calls import PortCalls, Ports
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.executive.subgoal_execution import SubgoalExecutive
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.ports import Planner
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Status
from eafg_core.world.literals import literal
from eafg_core.world.plans import Unsolved
from eafg_core.world.robot import RobotDescription
from eafg_sim import Scene, Simulation


class Trial:
    """Each method returns the reason for failure, or an empty string on success."""

    def __init__(self, scene: Scene, robot: RobotDescription, ports: Ports, seed: int) -> None:
        self._map, options = scene.map, Options(seed=seed, labels=False)
        wiring = PortCalls(ports, self._note, lambda: False)
        self._estimator = StateEstimator(scene.map, robot, wiring, Keyframes(scene.map, options))
        self._executive = SubgoalExecutive(scene.map, options, wiring, self._estimator)
        self.cause: Cause | None = None
        """Of the planner's last refusal."""
        self._estimator.look()

    def achieve(self, predicate: str, name: str) -> str:
        ending = self._executive.pursue(literal(predicate, name), lambda: (), evidence=False)
        return "" if ending.status is Status.DONE else ending.reason

    def clear(self, region: str) -> str:
        """Inspect a region until no object could rest in it unseen."""
        ending = self._executive.pursue(literal("inspected", region), lambda: (), evidence=True)
        if not uncleared(self._map, self._estimator.world, self._estimator.coverage, (), region):
            return ""
        return f"it sees {self._estimator.coverage.share_seen(region):.0%} of it, and {ending.reason}"

    def find(self, name: str, kind: str, places: list[str]) -> str:
        """Look into the places, the outermost first, until an object shows."""
        reason = ""
        for place, wanted in zip(places, [*places[1:], name], strict=True):
            sought = partial(self._until_seen, wanted, (kind,) if wanted == name else ())
            ending = self._executive.pursue(literal("inspected", place), sought, evidence=True)
            reason = reason or ending.reason
        return "" if name in self._estimator.world.items else reason or "it does not show in any view"

    def _until_seen(self, name: str, kinds: tuple[str, ...]) -> tuple[str, ...] | None:
        return None if name in self._estimator.world.items else kinds

    def _note(self, event: events.Event) -> None:
        if isinstance(event, events.PlanAnswered) and isinstance(event.plan, Unsolved):
            self.cause = event.plan.code


@contextmanager
def trial_in(scene: Scene, robot: RobotDescription, planner: Planner, seed: int) -> Iterator[Trial]:
    with Simulation(scene, robot, seed) as simulation:
        executor = StepExecutor(simulation.robot, robot)
        yield Trial(scene, robot, Ports(OfflineReasoner(), None, planner, executor, LabelDetector(scene.map)), seed)
