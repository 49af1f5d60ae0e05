"""Simulated time: it keeps pace with the wall clock, but for the robot's motions."""

import threading
import time


class SimulatedClock:
    def __init__(self) -> None:
        self._offset = -time.monotonic()
        self._held: float | None = None
        self._lock = threading.RLock()

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def now(self) -> float:
        with self._lock:
            return time.monotonic() + self._offset if self._held is None else self._held

    def reach(self, seconds: float) -> None:
        """Jump ahead to a time, unless that has passed."""
        with self._lock:
            if self._held is None:
                self._offset = max(self._offset, seconds - time.monotonic())
            else:
                self._held = max(self._held, seconds)

    def hold(self) -> None:
        """From now on it moves only by `reach`."""
        with self._lock:
            self._held = self.now()

    def release(self) -> None:
        with self._lock:
            self._offset, self._held = self.now() - time.monotonic(), None
