"""One contender on one problem with one seed."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

OURS, UPSTREAM, USUAL = "ours", "upstream", "usual"


@dataclass
class Trial:
    problem: str
    contender: str
    seed: int
    solved: bool = False
    cpu: float = 0.0
    """Seconds, those of child processes included."""
    wall: float = 0.0
    length: float = 0.0
    """Of the paths in metres, or the cost of an example's plan."""
    motion: float = 0.0
    """Seconds, at the robot's speed limits."""

    @contextmanager
    def timed(self) -> Iterator[None]:
        cpu, wall = cpu_seconds(), time.perf_counter()
        try:
            yield
        finally:
            self.cpu += cpu_seconds() - cpu
            self.wall += time.perf_counter() - wall


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
