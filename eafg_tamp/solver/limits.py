"""The solver's budget: its limits on stream calls, skeletons, states and time."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


class LimitError(Exception):
    """Unwinds the solver when the limit that it names is reached. `solve` turns it into a `Failure`."""


@dataclass
class Budget:
    """The limits of one run, and how much of each is spent."""

    max_evaluations: float
    max_skeletons: float
    max_iterations: float
    max_complexity: float
    max_states: float
    max_time: float
    cancelled: Callable[[], bool] | None
    evaluations: int = 0
    skeletons: int = 0
    iterations: int = 0
    searches: int = 0
    states: int = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def states_left(self) -> float:
        """What remains of `max_states`."""
        return self.max_states - self.states

    @property
    def elapsed(self) -> float:
        """Seconds on the wall clock."""
        return time.monotonic() - self.started

    def poll(self) -> None:
        """Stop if the caller has cancelled or the time is up."""
        if self.cancelled is not None and self.cancelled():
            raise LimitError("cancelled")
        if self.elapsed > self.max_time:
            raise LimitError("max_time")

    def evaluate(self) -> None:
        """Pay for one stream call."""
        self.poll()
        if self.evaluations >= self.max_evaluations:
            raise LimitError("max_evaluations")
        self.evaluations += 1

    def iterate(self) -> None:
        """Pay for one pass of an algorithm's main loop."""
        self.poll()
        if self.iterations >= self.max_iterations:
            raise LimitError("max_iterations")
        self.iterations += 1
