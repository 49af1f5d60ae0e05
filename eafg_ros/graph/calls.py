"""Calls of actions and services, from threads other than the one that spins.

Every request is sent by the spinning thread: rclpy drops a reply that arrives before its sender has noted the request.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from eafg_core.errors import DeviceError
from eafg_ros.graph.watchdog import Peer, Watchdog

CancelCheck = Callable[[], None]
"""Called again and again during a wait. It ends the wait by raising."""

_POLL = 0.02
_ACCEPTANCE = 60.0
"""Seconds after which a goal that was neither accepted nor rejected counts as lost."""


class Goal:
    """A goal under way."""

    def __init__(self, action: "Action", message: Any) -> None:
        self._action, self._sent = action, time.monotonic()
        self.handle: Any = None
        """None until the server has accepted or rejected it."""
        self._result: Any = None
        self._unwanted = False
        self.over = threading.Event()
        self.failed = False
        """Whether it is over and did not succeed."""
        action.host.soon(lambda: action.client.send_goal_async(message).add_done_callback(self._answered))

    @property
    def last_word(self) -> Any:
        """The server's result, even after the wait for it was broken off. None until it has come."""
        return self._result

    def result(self, check_cancel: CancelCheck) -> Any:
        """Wait for the end. If the wait is broken off, the goal is cancelled."""
        try:
            while not self.over.wait(_POLL):
                check_cancel()
                if self.handle is None and time.monotonic() - self._sent > _ACCEPTANCE:
                    raise DeviceError(f"{self._action.peer} did not answer a goal")
        except BaseException:
            self.cancel()
            raise
        if self._result is None:
            raise DeviceError(f"{self._action.peer} rejected a goal")
        return self._result

    def cancel(self) -> None:
        self._action.host.soon(self._cancel)

    def _cancel(self) -> None:
        if self.handle and not self._unwanted and not self.over.is_set():
            self.handle.cancel_goal_async()
        self._unwanted = True

    def _answered(self, future: Any) -> None:
        self.handle = future.result()
        if not self.handle.accepted:
            self.failed = True
            self.over.set()
            return
        self.handle.get_result_async().add_done_callback(self._ended)
        if self._unwanted:
            self.handle.cancel_goal_async()

    def _ended(self, future: Any) -> None:
        self._result = future.result().result
        self.failed = future.result().status != GoalStatus.STATUS_SUCCEEDED
        self.over.set()


class Action:
    def __init__(self, watchdog: Watchdog, kind: Any, name: str, role: str) -> None:
        """`role` is what to call the server until it has told its name."""
        self.host = watchdog.host
        name = self.host.node.resolve_topic_name(name)
        self.client = ActionClient(self.host.node, kind, name)
        self.peer = Peer(watchdog, role, name, self.client.server_is_ready)

    def send(self, message: Any) -> Goal:
        return Goal(self, message)


class Service:
    def __init__(self, watchdog: Watchdog, kind: Any, name: str, role: str) -> None:
        self._host = watchdog.host
        self._client = self._host.node.create_client(kind, name)
        self.peer = Peer(watchdog, role, self._host.node.resolve_service_name(name), self._client.service_is_ready)

    def call(self, request: Any, check_cancel: CancelCheck) -> Any:
        """The response. One that comes after the wait was broken off is dropped."""
        answered = Future[Any]()
        self._host.soon(lambda: self._client.call_async(request).add_done_callback(answered.set_result))
        while not wait([answered], _POLL).done:
            check_cancel()
        return answered.result().result()
