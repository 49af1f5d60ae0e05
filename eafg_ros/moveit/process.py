"""MoveIt in a child process, which can be killed.

In ours, its planner would hold the GIL, it would take Ctrl-C over, a dead controller would hang it for good, and it
would crash at exit.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from eafg_core.errors import DeviceError
from eafg_ros.moveit.failures import Result, complaint, is_unconnected, result_of
from eafg_ros.moveit.protocol import Execute, Limit, Start, Stop

_POLL = 0.02
_PATIENCE = 300.0
"""Seconds for a reply. Loading and planning take a few, so only a hang comes near it."""
_DISCOVERY = 10.0
"""Seconds for a MoveIt that has just started to find the controller."""
_ENDING = 1.0
_LOGGING = {
    "RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{severity}] {message}",
    "RCUTILS_COLORIZED_OUTPUT": "0",
    "RCUTILS_LOGGING_USE_STDOUT": "0",
}


def within(seconds: float, check_cancel: Callable[[], None], otherwise: str) -> Callable[[], None]:
    """`check_cancel`, which after so many seconds also raises a `DeviceError`."""
    deadline = time.monotonic() + seconds

    def check() -> None:
        check_cancel()
        if time.monotonic() > deadline:
            raise DeviceError(otherwise)

    return check


class Process:
    def __init__(self, start: Start, check_cancel: Callable[[], None]) -> None:
        """`check_cancel` is called again and again during a wait, and ends it by raising."""
        ours, theirs = socket.socketpair()
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._read = 0
        with theirs:
            # In a session of its own, a terminal's Ctrl-C reaches it only as our request to stop.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "eafg_ros.moveit.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env=os.environ | _LOGGING,
                start_new_session=True,
            )
        self._connection, self._sending = Connection(ours.detach()), threading.Lock()
        self.log: list[str] = []
        """What MoveIt wrote during the last request."""
        self.limits: Mapping[str, Limit] = self.ask(start, check_cancel)

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, request: object, check_cancel: Callable[[], None]) -> Any:
        """The reply. If none comes, or the wait is broken off, the process is killed."""

        try:
            self.send(request)
            return self.reply(within(_PATIENCE, check_cancel, f"MoveIt gave no answer in {_PATIENCE:g} s"))
        except BaseException:
            self.kill()
            raise

    def send(self, request: object) -> None:
        # A process that has died is noticed where its reply is due.
        with self._sending, suppress(OSError):
            self._connection.send(request)

    def reply(self, check_cancel: Callable[[], None]) -> Any:
        try:
            while not self._connection.poll(_POLL):
                check_cancel()
            reply = self._connection.recv()
        except (EOFError, OSError):
            raise DeviceError(f"MoveIt's process has died: {complaint(self._news())}") from None
        self.log = self._news()
        if isinstance(reply, DeviceError):
            raise DeviceError(f"MoveIt failed with {reply}: {complaint(self.log)}")
        return reply

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def close(self) -> None:
        """Let it leave the ROS graph in good order."""
        self._connection.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_ENDING)
        self.kill()
        self._output.close()

    def _news(self) -> list[str]:
        descriptor = self._output.fileno()
        written = os.pread(descriptor, os.fstat(descriptor).st_size - self._read, self._read)
        self._read += len(written)
        return written.decode(errors="replace").splitlines()


class Execution:
    """A trajectory under way, with the face of a controller's goal."""

    def __init__(self, process: Process, goal: Any) -> None:
        self._process, self._request, self._unwanted = process, Execute(goal.trajectory), False
        self._order = threading.Lock()
        """Keeps a stop from overtaking the trajectory that it is meant for."""
        self._result = Result()
        self.error: DeviceError | None = None
        self.over = threading.Event()
        self.failed = False
        threading.Thread(target=self._run, daemon=True).start()

    def result(self, check_cancel: Callable[[], None]) -> Result:
        while not self.over.wait(_POLL):
            check_cancel()
        if self.error:
            raise self.error
        return self._result

    def cancel(self) -> None:
        with self._order:
            if not self._unwanted and not self.over.is_set():
                self._process.send(Stop())
            self._unwanted = True

    def _run(self) -> None:
        deadline = time.monotonic() + _DISCOVERY
        try:
            while is_unconnected(self._attempt()) and time.monotonic() < deadline:
                time.sleep(0.2)
                # Its time to start has passed, and a controller would jump to the middle of the path.
                self._request.trajectory.header.stamp.sec = self._request.trajectory.header.stamp.nanosec = 0
        except DeviceError as error:
            self.error = error
        self.failed = bool(self.error or self._result.error_code)
        self.over.set()

    def _attempt(self) -> list[str]:
        with self._order:
            if self._unwanted:
                self._result = result_of("PREEMPTED", [])
                return []
            self._process.send(self._request)
        self._result = result_of(self._process.reply(lambda: None), self._process.log)
        return self._process.log
