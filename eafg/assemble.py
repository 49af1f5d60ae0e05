"""From a `RunConfig` to the components behind the loop's ports, for one process and for the ROS nodes alike."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from eafg.config import RunConfig
from eafg.goals import check_understood
from eafg.plugins.actions import ActionPlugins
from eafg.plugins.components import SEGMENTERS, audits, detector_for, gate_for, reasoner_for, seen_by, segmenter_for
from eafg.plugins.loader import name_of
from eafg_core.execution.executor import StepExecutor
from eafg_core.executive.options import Options
from eafg_core.executive.port_calls import Ports
from eafg_core.gate.port import Gate
from eafg_core.option import options_of
from eafg_core.ports import Arm, Detector, Executor, Planner, Robot, Segmenter
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import public_url
from eafg_core.world.robot import load_robot
from eafg_sim import Scene, Simulation, load_scene

if TYPE_CHECKING:
    from eafg_ros.clients.remote import Remote
    from eafg_tamp.solvers import Solver


class Assembly:
    """Each component is made when it is first asked for, so a node makes only those that it serves.

    Making one raises `InputError` if its options are bad. `cancelled` ends a call of the model.
    """

    def __init__(self, config: RunConfig, cancelled: Callable[[], bool] = lambda: False) -> None:
        self.config, self._cancelled = config, cancelled
        self.scene, self.robot = load_scene(config.scene, config.seed), load_robot(config.robot)
        self.map = self.scene.map

    def ports(self, executor: Executor, remote: "Remote | None" = None) -> Ports:
        """The loop's ports. The gate and the planner are in this process, or else in the nodes behind `remote`."""
        gate, planner = (remote.gate, remote.planner) if remote else (self.gate, self.planner(self._cancelled))
        return Ports(self.reasoner, gate, planner, executor, self.detector, self.segmenter)

    def prepare(self, *components: str) -> None:
        """Make these now, so that bad input shows before anything moves."""
        for name in components:
            getattr(self, name)

    def check_goal(self, goal: str) -> None:
        names, names_any = self.scene.known_objects, self.options.open_vocabulary
        check_understood(self.reasoner, goal, self.map, self.actions.predicates, names, open_vocabulary=names_any)

    @cached_property
    def actions(self) -> ActionPlugins:
        return ActionPlugins(self.config.actions, self.map, self.robot)

    @cached_property
    def options(self) -> Options:
        audit, names_any = audits(self.config.gate), self.config.detector in SEGMENTERS
        chosen = self.config.in_effect(audit)
        return Options(
            **chosen,
            audit=audit,
            open_vocabulary=names_any,
            all_described=not self.scene.faults.unknown,
            predicates=self.actions.predicates,
        )

    @cached_property
    def reasoner(self) -> Reasoner:
        return reasoner_for(self.config, self._cancelled)

    @cached_property
    def gate(self) -> Gate | None:
        return gate_for(self.config.gate, self.reasoner)

    @cached_property
    def detector(self) -> Detector | None:
        return detector_for(self.config.detector, self.map)

    @cached_property
    def segmenter(self) -> Segmenter | None:
        return segmenter_for(self.config, self.map, self.reasoner, self._cancelled)

    @cached_property
    def solver(self) -> "Solver":
        from eafg_tamp.solvers import solver_named

        return solver_named(self.config.solver)

    @cached_property
    def simulated_scene(self) -> Scene:
        """With the labels or the markers that the detector needs."""
        return seen_by(self.config.detector, self.scene)

    def planner(self, cancelled: Callable[[], bool]) -> Planner:
        from eafg_tamp import TampPlanner  # the slowest import, which only a process that plans should wait for

        return TampPlanner(self.robot, cancelled, self.solver, self.actions.skills)

    def executor(self, driver: Robot, cancelled: Callable[[], bool], arm: Arm | None = None) -> StepExecutor:
        return StepExecutor(driver, self.robot, arm, cancelled=cancelled)

    def simulation(self, *, reference_markers: bool = False, **more: Any) -> Simulation:
        """A new one. With `reference_markers`, the fixtures carry markers whatever the detector."""
        scene, config = self.simulated_scene, self.config
        if reference_markers and not scene.faults.markers:
            only_fixtures = {"markers": True, "unmarked": (*scene.world.items, *scene.map.joints)}
            scene = replace(scene, faults=scene.faults.model_copy(update=only_fixtures))
        rules = self.actions.rules()
        return Simulation(scene, self.robot, config.seed, config.gui, engine=config.sim, rules=rules, **more)

    @cached_property
    def record(self) -> dict[str, object]:
        """A result's `options`: those in effect that have a value, with no API key."""
        config, record = self.config, dict[str, object]()
        values = vars(config) | config.in_effect(self.options.audit)
        for name, each in options_of(RunConfig).items():
            if each.recorded and (value := values[name]) not in (None, (), []):
                named = [*map(name_of, value)] if each.kind is list else name_of(value) if each.kind is str else value
                record[name] = named
        record |= {name: public_url(values[name]) for name in ("base_url", "detector_url") if name in record}
        if settings := config.model_settings:
            record["model_settings"] = {**asdict(settings), "extra": sorted(settings.extra)}
        return record
