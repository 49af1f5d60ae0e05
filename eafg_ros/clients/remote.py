"""All the nodes that a run uses, watched together: the loss of any ends whatever call is under way."""

import time
from collections.abc import Callable

import numpy as np
from eafg_msgs.srv import GetTruth
from std_srvs.srv import Trigger

from eafg_core.errors import DeviceError, cancel_check
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array
from eafg_ros.clients.ports import ExecutorClient, GateClient, PlannerClient, sound
from eafg_ros.graph.calls import Service
from eafg_ros.graph.watchdog import NodeLost, Watch, Watchdog

_LAST_WORD = 1.0
"""Seconds that a closing node waits for the truth, from a simulator that is likely closing too."""


class Remote:
    def __init__(
        self, watchdog: Watchdog, robot: RobotDescription, *, gated: bool, simulated: bool, resets: bool
    ) -> None:
        self._host, self._check_run = watchdog.host, cancel_check(self.is_cancelled)
        self.gate = GateClient(watchdog, self._check_run) if gated else None
        self.planner = PlannerClient(watchdog, self._check_run)
        self.executor = ExecutorClient(watchdog, self._check_run, robot)
        self._judge = Service(watchdog, GetTruth, "get_truth", "simulator") if simulated else None
        self._reset = Service(watchdog, Trigger, "reset_simulation", "simulator") if simulated and resets else None
        peers = [peer for client in (self.gate, self.planner, self.executor) if client for peer in client.peers]
        self._watch = Watch([*peers, *(service.peer for service in (self._judge, self._reset) if service)])
        self._cancelled: Callable[[], bool] = lambda: False

    def gather(self, timeout: float, cancelled: Callable[[], bool]) -> None:
        """Begin a run, by waiting for its nodes and for a fresh scene."""
        self._cancelled = cancelled
        self._watch.gather(timeout, cancel_check(cancelled))
        if self._reset and not (response := self._reset.call(Trigger.Request(), self._check_run)).success:
            raise DeviceError(f"{self._reset.peer} reports: {response.message}")

    def truth(self) -> tuple[tuple[str, ...], int, tuple[str, ...], dict[str, Array]] | None:
        """The simulator's facts, its count of collisions, what collided and the objects' bounds, unless it is gone."""
        if (judge := self._judge) is None:
            return None
        deadline = time.monotonic() + _LAST_WORD

        def check_cancel() -> None:
            if (self._host.closing.is_set() and time.monotonic() > deadline) or not judge.peer.is_alive():
                raise NodeLost("the simulator is gone")

        try:
            check_cancel()
            reply = sound(judge.call(GetTruth.Request(), check_cancel), judge.peer)
        except DeviceError:
            return None
        bounds = {each.name: np.array([each.low, each.high]) for each in reply.objects}
        return tuple(reply.truth.facts), reply.truth.collisions, tuple(reply.truth.contacts), bounds

    def is_cancelled(self) -> bool:
        """For a wait of another kind, such as a model's. The loss of a node ends that too, by raising."""
        if self._cancelled():
            return True
        self._watch.check()
        return False
