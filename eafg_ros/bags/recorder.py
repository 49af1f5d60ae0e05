"""The listener that writes a run's bag."""

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from eafg_core import events
from eafg_core.world.plans import Plan
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array
from eafg_ros.bags.motion import row_of, sampled
from eafg_ros.bags.robot_state import RobotStatePublisher
from eafg_ros.bags.writer import BagWriter, serialised
from eafg_ros.conversions.basics import NANO
from eafg_ros.conversions.event_encoder import EventEncoder
from eafg_ros.conversions.message_builder import Fields
from eafg_ros.conversions.topics import Topic


class Recorder:
    """Writes each event before it returns. `settings` are the result's `options`, and must hold no key.

    When the bag cannot be written, it is cut back to its last whole event, and `failure` says why.
    """

    def __init__(self, folder: Path, robot: RobotDescription, settings: Mapping[str, Any]) -> None:
        self.failure = ""
        self._folder, self._robot, self._stream = folder, robot, EventEncoder(robot, settings)
        self._bag: BagWriter | None = None
        self._robot_state: RobotStatePublisher | None = None
        # A KeyboardInterrupt comes to the main thread only, so here it cannot tear an event in two.
        self._scribe = ThreadPoolExecutor(1, "recorder")
        self._closed = False
        self._epoch, self._stamp = time.time_ns() - time.monotonic_ns(), 0
        self._plan = Plan(())
        self._row: Array | None = None

    def __call__(self, event: events.Event) -> None:
        self._try(lambda: self._write(event))

    def finish(self, result: Mapping[str, Any]) -> None:
        """Add the content of `result.json`, and close."""
        self._try(lambda: self._send(self._stream.result(result, self._tick())))
        self.close()

    def close(self) -> None:
        self._try(lambda: self._bag.close() if self._bag else None)
        self._closed = True
        self._scribe.shutdown()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def _try(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                if not self.failure:
                    work()
            except OSError as error:
                self.failure = f"the bag cannot be written: {error.strerror or error}"
                if self._bag:
                    self._bag.abandon()

        if not self._closed:
            self._scribe.submit(guarded).result()

    def _write(self, event: events.Event) -> None:
        opening = []
        if self._robot_state is None:
            self._robot_state = RobotStatePublisher(self._robot)
            self._bag = BagWriter(self._folder)
            opening = self._robot_state.constants(self._tick())
        if isinstance(event, events.ExecutionAnswered) and self._row is not None:
            self._move(*sampled(self._robot, self._row, self._plan, event.execution))
        self._tick()
        if isinstance(event, events.ExecutionAsked):
            self._plan = event.plan
        elif isinstance(event, events.FrameAnswered):
            self._move(np.zeros(1), row_of(self._robot, event.frame.robot)[None])
        self._send([*opening, *self._stream.messages(event, self._stamp)])

    def _tick(self) -> int:
        """The bag's clock is the wall's, put forward by what a simulator saved on the motions."""
        now = time.monotonic_ns()
        self._stamp = max(self._stamp + 1, self._epoch + now)
        self._epoch = self._stamp - now
        return self._stamp

    def _move(self, seconds: Array, rows: Array) -> None:
        assert self._bag and self._robot_state
        stamps = self._stamp + (seconds * NANO).astype(np.int64)
        for topic, stamp, data in self._robot_state.moves(stamps, rows):
            self._bag.write(topic, stamp, data)
        self._stamp, self._row = int(stamps[-1]), rows[-1]

    def _send(self, messages: Iterable[tuple[Topic, Fields]]) -> None:
        if self._bag:
            for topic, fields in messages:
                self._bag.write(topic, self._stamp, serialised(topic, fields))
            self._bag.checkpoint()
