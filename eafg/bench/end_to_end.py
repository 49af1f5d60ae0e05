"""A whole run of the paper's first scenario, in a process of its own, so that start-up and memory are its own."""

import io
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from eafg.tuning import tune_process

_GOAL = "make chicken soup with salt and pepper"


@dataclass(frozen=True)
class WholeRun:
    seed: int
    outcome: str
    first_progress_cpu: float
    first_progress_wall: float
    """Seconds from the start of the process."""
    megabytes: float
    tamp: float
    """As in the run's result, on the wall clock."""
    robot_motion: float
    subgoal_cpu: list[float]
    subgoal_wall: list[float]
    """For each subgoal, all the planning for it."""


def whole_run(seed: int) -> WholeRun:
    with tempfile.TemporaryDirectory(prefix="eafg-") as folder:
        command = [sys.executable, "-m", __name__, str(seed), f"{folder}/run", repr(time.time())]
        child = subprocess.run(command, capture_output=True, text=True, check=False)
    if child.returncode:
        raise RuntimeError(f"the run with seed {seed} broke: {child.stderr.strip().rpartition(chr(10))[2]}")
    return WholeRun(**json.loads(child.stdout.splitlines()[-1]))


def peak_megabytes() -> float:
    """Of this process alone. `getrusage` would give its parent's peak, where that is greater."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


class _Terminal(io.StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.writes: list[tuple[float, float]] = []

    def write(self, text: str) -> int:
        self.writes.append((time.process_time(), time.time()))
        return len(text)


def _measured(seed: int, out: str, launched: float) -> WholeRun:
    from eafg import run
    from eafg_core import events

    cpu: list[float] = []
    wall: list[float] = []

    def listen(event: Any) -> None:
        if isinstance(event, events.SubgoalBegun):
            cpu.append(0.0)
            wall.append(0.0)
        elif isinstance(event, events.PlanAsked):
            cpu[-1] -= time.thread_time()
        elif isinstance(event, events.PlanAnswered):
            cpu[-1] += time.thread_time()
            wall[-1] += event.seconds

    with redirect_stderr(_Terminal()) as terminal:
        result = run(_GOAL, seed=seed, out=out, progress=True, listeners=[listen])
    peak = peak_megabytes()
    seconds, planned = result.seconds, [i for i, spent in enumerate(wall) if spent]
    cpu, wall = [cpu[i] for i in planned], [wall[i] for i in planned]
    first_cpu, first_at = terminal.writes[0]
    return WholeRun(
        seed, result.outcome, first_cpu, first_at - launched, peak, seconds.tamp, seconds.robot_motion, cpu, wall
    )


if __name__ == "__main__":
    tune_process()
    run = _measured(int(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
    sys.stdout.write(f"\n{json.dumps(asdict(run))}\n")
