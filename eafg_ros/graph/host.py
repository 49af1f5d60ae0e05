"""One node in one process.

A single thread spins, and no callback blocks it: slow work runs in other threads while its callback awaits the result.
That serves a cancel at once, at a fraction of the cost of rclpy's multi-threaded executor.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

_T = TypeVar("_T")
_GRACE = 3.0
"""Seconds for the work under way to end when the process is told to. `ros2 launch` waits five."""


class Host:
    def __init__(self, name: str, closing: threading.Event) -> None:
        self.node = rclpy.create_node(name)
        self.closing = closing
        """Set when the process is to end. All work takes it as a cancel."""
        self.exit_status = 0
        self.offers: list[str] = []
        """The full names of this node's actions and services."""
        self.jobs = 0
        """How many callbacks await other threads."""
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self._group = ReentrantCallbackGroup()
        # Watchdogs must run while simulated time stands still, and must not race when it races.
        self._wall = Clock(clock_type=ClockType.STEADY_TIME)

    def every(self, seconds: float, callback: Callable[[], object]) -> None:
        self.node.create_timer(seconds, callback, clock=self._wall)

    def log(self, line: str, *, fault: bool = False) -> None:
        """A user's or a model's text cannot steer the terminal."""
        line = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
        if fault:
            self.node.get_logger().error(line)
        else:
            self.node.get_logger().info(line)

    def soon(self, callback: Callable[[], object]) -> None:
        """Run something in the spinning thread. Any thread may call this."""
        self.executor.create_task(callback)

    def publisher(self, kind: Any, topic: str, delivery: Any) -> Any:
        # rclpy's default handlers only log a subscriber's mismatch, and each one slows every turn of the spin.
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return self.node.create_publisher(kind, topic, delivery, event_callbacks=quiet)

    def offer_service(self, kind: Any, name: str, answer: Callable[[Any, Any], object]) -> None:
        self.node.create_service(kind, name, answer, callback_group=self._group)
        self.offers.append(self.node.resolve_service_name(name))

    def offer_action(self, kind: Any, name: str, execute: Callable[[Any], object], keep_results: int = 900) -> None:
        """Every goal is accepted, since a rejection can carry no reason. So is every cancel."""
        # Jazzy does not apply remapping rules to the name of an action.
        name = self.node.resolve_topic_name(name)
        ActionServer(
            self.node,
            kind,
            name,
            execute,
            callback_group=self._group,
            cancel_callback=lambda goal: CancelResponse.ACCEPT,
            result_timeout=keep_results,
        )
        self.offers.append(name)

    async def in_thread(self, work: Callable[[], _T], pool: futures.Executor | None = None) -> _T:
        """What `work` returns or raises, in a new thread or in one of the pool's."""
        over, outcome = Future(), futures.Future[_T]()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)
            finally:
                self.soon(finish)

        def finish() -> None:
            over.set_result(None)
            self.executor.wake()

        self.jobs += 1
        if pool:
            pool.submit(run)
        else:
            threading.Thread(target=run, daemon=True).start()
        await over
        self.jobs -= 1
        return outcome.result(timeout=0)

    def spin(self) -> None:
        """Serve until told to close, and then until the work under way has ended and its results are sent."""
        # A signal's handler runs only when the spin wakes.
        self.every(0.5, lambda: None)
        while not self.closing.is_set():
            self.executor.spin_once()
        deadline = time.monotonic() + _GRACE
        while self.jobs and time.monotonic() < deadline:
            self.executor.spin_once()
        deadline = time.monotonic() + 0.1
        while time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=0.02)


@contextmanager
def hosted(name: str, closing: threading.Event, arguments: Sequence[str] | None = None) -> Iterator[Host]:
    """A node in a fresh ROS context. Signals are the caller's: rclpy's own handlers would cut off the last messages."""
    if "FASTDDS_DEFAULT_PROFILES_FILE" not in os.environ:
        os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(Path(__file__).with_name("fastdds.xml")))
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    host = Host(name, closing)
    try:
        yield host
    finally:
        # A thread that is still at work may be using the node.
        if not host.jobs:
            host.executor.remove_node(host.node)
            host.node.destroy_node()
            rclpy.shutdown()


def end_goal(goal: Any, *, succeeded: bool, cancelled: bool = False) -> None:
    """Put a goal into its last state. Only one whose client asked for it can be cancelled."""
    if succeeded:
        goal.succeed()
    elif cancelled and goal.is_cancel_requested:
        goal.canceled()
    else:
        goal.abort()
