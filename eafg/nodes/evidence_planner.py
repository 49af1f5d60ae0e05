"""Wires the `evidence_planner` node: the loop, the reasoner and the detector here, the other ports in their nodes."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eafg.goals import check_understood, checked_goal
from eafg.nodes.model import model_of
from eafg.plugins.actions import ActionPlugins
from eafg.plugins.components import audits, detector_for
from eafg.result import Truth
from eafg.run_folder import check_unused
from eafg.session import conduct, heading
from eafg.terminal import say
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, DeviceError
from eafg_core.executive.loop import CANCELLED, run_episode
from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.port_calls import Ports
from eafg_core.world.robot import load_robot
from eafg_ros.clients.remote import Remote
from eafg_ros.conversions.requests import Code
from eafg_ros.drivers.soft_stop import STOPPED, StopSwitch
from eafg_ros.graph.host import Host
from eafg_ros.graph.standard_messages import SCENE
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.evidence_planner import EvidencePlannerNode
from eafg_ros.nodes.supervision import Supervisor
from eafg_ros.visualization.event_publisher import EventPublisher
from eafg_ros.visualization.rviz_publisher import RvizPublisher
from eafg_sim.scenes.scene import load_scene

_RECORDED = (
    "scene",
    "robot",
    "model",
    "gate",
    "detector",
    "sim",
    "solver",
    "seed",
    "rounds",
    "mosaic",
    "findings",
    "labels",
)
_CODES = {
    Outcome.COMPLETED: Code.NONE,
    Outcome.HALTED: Code.HALTED,
    Outcome.INCONCLUSIVE: Code.INCONCLUSIVE,
    Outcome.CANCELLED: Code.CANCELLED,
}
_FAILURES = {
    Cause.MODEL_FAILED: Code.MODEL_FAILED,
    Cause.MODEL_UNAVAILABLE: Code.MODEL_FAILED,
    Cause.DEVICE_FAILED: Code.DEVICE_FAILED,
    Cause.DISK_FULL: Code.DEVICE_FAILED,
    Cause.NODE_FAILED: Code.NODE_FAILED,
    Cause.INTERNAL_ERROR: Code.INTERNAL_ERROR,
}


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    watchdog = Watchdog(host, values["silence_timeout"])
    node = EvidencePlannerNode(watchdog, _Runs(watchdog, values).pursue)
    if values["goal"]:
        node.begin_with(values["goal"], then_exit=values["exit_when_done"])
    yield


class _Runs:
    def __init__(self, watchdog: Watchdog, values: Mapping[str, Any]) -> None:
        self._values, model = values, model_of(values)
        ablations = {name: values[name] for name in ("rounds", "mosaic", "findings", "labels")}
        self._map, self._robot = load_scene(values["scene"], values["seed"]).map, load_robot(values["robot"])
        own = ActionPlugins.named(values["actions"], self._map, self._robot)
        self._options = Options(values["seed"], audits(values["gate"]), **ablations, predicates=own.predicates)
        self._reasoner = model.reasoner(lambda: self._remote.is_cancelled())
        self._detector = detector_for(values["detector"], self._map, self._robot, self._reasoner)
        self._record = {name: values[name] for name in _RECORDED}
        self._record |= model.record() | own.record
        self._numbers = itertools.count(1)
        if values["out"]:
            check_unused(Path(values["out"]))
        gated, simulated = values["gate"] != "off", values["sim"] != "none"
        self._remote = Remote(watchdog, self._robot, gated=gated, simulated=simulated, resets=values["reset"])
        self._records = EventPublisher(watchdog.host, self._robot, self._record, SCENE)
        self._views = RvizPublisher(watchdog.host, self._map, self._robot, SCENE)
        self._switch = StopSwitch(watchdog.host, self._remote.executor.brake)
        says = {"confirms": values["confirm"], "dry_run": values["dry_run"]}
        self._supervisor = Supervisor(watchdog, self._remote.executor, self._views, self._remote.is_cancelled, **says)

    def pursue(self, goal: str, tell: events.Listener, revoked: Callable[[], bool]) -> tuple[Mapping[str, Any], Code]:
        goal, remote, presses = checked_goal(goal), self._remote, self._switch.presses

        def cancelled() -> bool:
            return revoked() or self._switch.presses != presses

        check_understood(self._reasoner, goal, self._map, self._options.predicates)
        ports = Ports(self._reasoner, remote.gate, remote.planner, self._supervisor, self._detector)

        def episode(emit: events.Listener) -> Conclusion:
            try:
                if self._switch.is_pressed:
                    raise DeviceError(STOPPED)
                remote.gather(self._values["start_timeout"], cancelled)
            except (Cancelled, DeviceError) as error:
                conclusion = (
                    CANCELLED
                    if cancelled()
                    else Conclusion(Outcome.FAILED, error.cause, f"The run could not begin: {error}")
                )
                emit(events.Started(goal, self._map, self._options))
                emit(events.Ended(conclusion))
                return conclusion
            return run_episode(goal, self._map, self._robot, ports, self._options, emit, cancelled)

        def truth() -> Truth | None:
            judged = remote.truth()
            return Truth(*judged) if judged else None

        say(sys.stderr, heading(goal, self._record))
        result = conduct(
            goal,
            self._robot,
            self._record,
            self._out(),
            episode=episode,
            truth=truth,
            streams=[sys.stderr],
            listeners=[self._records, self._views, self._supervisor, tell],
            cancelled=cancelled,
        )
        document = json.loads(result.to_json())
        self._records.finish(document)
        return document, _CODES.get(result.outcome, _FAILURES.get(result.cause, Code.TASK_FAILED))

    def _out(self) -> Path | None:
        if not self._values["out"]:
            return None
        out, number = Path(self._values["out"]).absolute(), next(self._numbers)
        out = out if number == 1 else out.with_name(f"{out.name}-{number}")
        check_unused(out)
        return out
