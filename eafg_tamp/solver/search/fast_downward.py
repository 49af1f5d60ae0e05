"""Fast Downward as a task search. It is under the GPL, so it only ever runs as a subprocess."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from .pddl_writer import PddlWriter
from .task import Outcome, Task

_UNSOLVABLE = (10, 11, 12)
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class FastDownward:
    """Weighted A* on the FF heuristic, or with `optimal`, blind A*. Needs the `fast-downward` extra."""

    optimal: bool = False

    def search(self, task: Task, effort: float, poll: Callable[[], None]) -> Outcome:
        """Solve `task`. Fast Downward cannot stop at a number of states, so only `poll` bounds it."""
        binary, writer = _binary(), PddlWriter(task)
        configuration = "astar(blind())" if self.optimal else "let(h,ff(),lazy_wastar([h],preferred=[h],w=2))"
        with tempfile.TemporaryDirectory(prefix="eafg-search-") as name:
            folder = Path(name)
            (folder / "domain.pddl").write_text(writer.domain)
            (folder / "problem.pddl").write_text(writer.problem)
            translate = [sys.executable, "-m", "fast_downward.translate", "domain.pddl", "problem.pddl"]
            search = [str(binary), "--search", configuration, "--internal-plan-file", "plan"]
            if not _run(translate, folder, Path(os.devnull), poll) or not _run(
                search, folder, folder / "output.sas", poll
            ):
                return Outcome(None)
            lines = (folder / "plan").read_text().splitlines()
        return Outcome([writer.step(line) for line in lines if line.startswith("(")])


def _binary() -> Path:
    # Finding a top-level package does not import it.
    spec = find_spec("up_fast_downward")
    for folder in (spec.submodule_search_locations or ()) if spec else ():
        if (binary := Path(folder, "downward", "builds", "release", "bin", "downward")).is_file():
            return binary
    raise FileNotFoundError("Fast Downward is not installed: pip install up-fast-downward")


def _run(command: list[str], folder: Path, source: Path, poll: Callable[[], None]) -> bool:
    """Say whether the task may be solvable."""
    # The translator iterates over sets of strings.
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    log = folder / "log"
    with (
        source.open() as stdin,
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stdin=stdin, stdout=output, stderr=output) as process,
    ):
        try:
            while process.returncode is None:
                poll()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.kill()
    if process.returncode not in (0, *_UNSOLVABLE):
        raise RuntimeError(f"Fast Downward exited with {process.returncode}:\n{log.read_text()[-2000:]}")
    return process.returncode == 0
