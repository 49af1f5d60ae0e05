"""Simulated time: it keeps pace with the wall clock, and runs ahead of it only while the robot moves."""

import threading
import time


class SimulatedClock:
    def __init__(self) -> None:
        self._offset = -time.monotonic()
        self._lock = threading.Lock()

    def now(self) -> float:
        return time.monotonic() + self._offset

    def reach(self, seconds: float) -> None:
        """Jump ahead to a time, unless that has passed."""
        with self._lock:
            self._offset = max(self._offset, seconds - time.monotonic())
