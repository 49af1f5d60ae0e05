"""Wires the `evidence_planner` node: the loop, the reasoner and the detector here, the other ports in their nodes."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eafg.assemble import Assembly
from eafg.atomic_write import numbered
from eafg.goals import checked_goal
from eafg.nodes.parameters import config_of
from eafg.result import Truth
from eafg.run_folder import check_unused
from eafg.session import conduct, heading
from eafg.terminal import say
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, DeviceError
from eafg_core.evidence.sentences import sentence
from eafg_core.executive.loop import CANCELLED, run_episode
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_ros.clients.remote import Remote
from eafg_ros.conversions.requests import Code
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.drivers.soft_stop import STOPPED, StopSwitch
from eafg_ros.graph.host import Host
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.evidence_planner import EvidencePlannerNode
from eafg_ros.nodes.supervision import Supervisor
from eafg_ros.visualization.event_publisher import EventPublisher
from eafg_ros.visualization.rviz_publisher import RvizPublisher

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
        self._values, self._assembly = values, Assembly(config_of(values), lambda: self._remote.is_cancelled())
        self._assembly.prepare("options", "reasoner", "detector", "segmenter")
        world_map, robot = self._assembly.map, self._assembly.robot
        self._folders = numbered(Path(values["out"]).absolute(), "-") if values["out"] else None
        if values["out"]:
            check_unused(Path(values["out"]))
        gated, simulated = values["gate"] != "off", values["sim"] != "none"
        self._remote = Remote(watchdog, robot, gated=gated, simulated=simulated, resets=values["reset"])
        self._records = EventPublisher(watchdog.host, robot, self._assembly.record, SCENE_FRAME)
        self._views = RvizPublisher(watchdog.host, world_map, robot, SCENE_FRAME)
        self._switch = StopSwitch(watchdog.host, self._remote.executor.brake)
        says = {"confirms": values["confirm"], "dry_run": values["dry_run"]}
        self._supervisor = Supervisor(watchdog, self._remote.executor, self._views, self._remote.is_cancelled, **says)

    def pursue(self, goal: str, tell: events.Listener, revoked: Callable[[], bool]) -> tuple[Mapping[str, Any], Code]:
        goal, assembly, remote, presses = checked_goal(goal), self._assembly, self._remote, self._switch.presses

        def cancelled() -> bool:
            return revoked() or self._switch.presses != presses

        assembly.check_goal(goal)
        ports = assembly.ports(self._supervisor, remote)

        def episode(emit: events.Listener) -> Conclusion:
            try:
                if self._switch.is_pressed:
                    raise DeviceError(STOPPED)
                remote.gather(self._values["start_timeout"], cancelled)
            except (Cancelled, DeviceError) as error:
                conclusion = (
                    CANCELLED
                    if cancelled()
                    else Conclusion(Outcome.FAILED, error.cause, sentence(f"The run could not begin: {error}"))
                )
                emit(events.Started(goal, assembly.map, assembly.options))
                emit(events.Ended(conclusion))
                return conclusion
            return run_episode(goal, assembly.map, assembly.robot, ports, assembly.options, emit, cancelled)

        say(sys.stderr, heading(goal, assembly.record))
        if out := next(self._folders) if self._folders else None:
            check_unused(out)
        result = conduct(
            goal,
            assembly.robot,
            assembly.record,
            out,
            episode=episode,
            truth=lambda: (Truth(*judged[:3]), judged[3]) if (judged := remote.truth()) else None,
            streams=[sys.stderr],
            listeners=[self._records, self._views, self._supervisor, tell],
            cancelled=cancelled,
        )
        document = json.loads(result.to_json())
        self._records.finish(document)
        return document, _CODES.get(result.outcome, _FAILURES.get(result.cause, Code.TASK_FAILED))
