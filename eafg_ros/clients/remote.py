"""All the nodes that a run uses, watched together: the loss of any ends whatever call is under way."""

import time
from collections.abc import Callable

from eafg_core.errors import Cancelled
from eafg_core.world.robot import RobotDescription
from eafg_ros.clients.ports import ExecutorClient, GateClient, PlannerClient, SimulatorClient
from eafg_ros.graph.watchdog import Watch, Watchdog

_LAST_WORD = 1.0
"""Seconds that a closing node waits for the truth, from a simulator that is likely closing too."""


class Remote:
    def __init__(
        self, watchdog: Watchdog, robot: RobotDescription, *, gated: bool, simulated: bool, resets: bool
    ) -> None:
        self._host = watchdog.host
        self.gate = GateClient(watchdog, self._check_run) if gated else None
        self.planner = PlannerClient(watchdog, self._check_run)
        self.executor = ExecutorClient(watchdog, self._check_run, robot)
        self._simulator = SimulatorClient(watchdog, resets=resets) if simulated else None
        clients = (self.gate, self.planner, self.executor, self._simulator)
        self._watch = Watch(peer for client in clients if client for peer in client.peers)
        self._cancelled: Callable[[], bool] = lambda: False

    def gather(self, timeout: float, cancelled: Callable[[], bool]) -> None:
        """Begin a run, by waiting for its nodes and for a fresh scene."""
        self._cancelled = cancelled
        self._watch.gather(timeout, self._check_cancel)
        if self._simulator:
            self._simulator.prepare(self._check_run)

    def truth(self) -> tuple[tuple[str, ...], int, tuple[str, ...]] | None:
        deadline = time.monotonic() + _LAST_WORD
        if self._simulator is None:
            return None
        return self._simulator.truth(lambda: self._host.closing.is_set() and time.monotonic() > deadline)

    def is_cancelled(self) -> bool:
        """For a wait of another kind, such as a model's. The loss of a node ends that too, by raising."""
        if self._cancelled():
            return True
        self._watch.check()
        return False

    def _check_run(self) -> None:
        self._check_cancel()
        self._watch.check()

    def _check_cancel(self) -> None:
        if self._cancelled():
            raise Cancelled("the run was cancelled")
