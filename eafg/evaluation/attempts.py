"""The folders of one run's tries: `1000`, then `1000.2` and so on. They are all the state that a sweep has."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from eafg.atomic_write import new_folder, numbered, write_whole
from eafg.evaluation.condition import Condition
from eafg.evaluation.run_result import RunResult, crash

_ERROR = "error.txt"
_DISK_FULL = re.compile(r"^OSError: \[Errno (27|28|122)\]", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    """A run, as far as it has got."""

    condition: Condition
    seed: int
    folder: Path
    run_result: RunResult | None = None
    """Of the try that counts, or else of the last that ended."""
    outages: int = 0
    """How many tries met one."""
    tokens: int = 0
    """Of all its tries, and of its informed run's."""
    informed: RunResult | None = None
    """Of the same run with the robot told where the sought objects are."""

    @property
    def counts(self) -> bool:
        return self.run_result is not None and self.run_result.counts


def read_run(condition: Condition, seed: int, first: Path, informed: Path | None = None) -> Run:
    """`first` and `informed` are the folders of the first tries."""
    ended = list(_ended(first))
    run = run_of(condition, seed, ended) if ended else Run(condition, seed, first)
    if informed is None:
        return run
    other = read_run(condition, seed, informed)
    return replace(run, tokens=run.tokens + other.tokens, informed=other.run_result)


def run_of(condition: Condition, seed: int, ended: Sequence[tuple[Path, RunResult]]) -> Run:
    folder, run_result = next((each for each in ended if each[1].counts), ended[-1])
    outages, tokens = sum(each.outage for _, each in ended), sum(each.token_total for _, each in ended)
    return Run(condition, seed, folder, run_result, outages, tokens)


def is_settled(first: Path) -> bool:
    return any(run_result.counts for _, run_result in _ended(first))


def fresh_try(first: Path) -> Path:
    """Make the next try's folder. No two processes get the same one."""
    return new_folder(numbered(first, "."))


def record_crash(folder: Path, text: str) -> None:
    """The last line of `text` is the reason."""
    write_whole(folder / _ERROR, text.rstrip() + "\n")
    if not (folder / "result.json").exists():
        write_whole(folder / "result.json", json.dumps(crash(text).model_dump(), indent=2) + "\n")


def result_in(folder: Path) -> RunResult | None:
    """How a try ended, if its folder tells."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return RunResult.model_validate(json.loads((folder / "result.json").read_bytes()))
    # In a sweep of format 1 a crash left only its traceback, and a full disk may have left that empty or cut.
    text = (folder / _ERROR).read_text(encoding="utf-8", errors="replace") if (folder / _ERROR).is_file() else ""
    return crash(text) if text.endswith("\n") and not _DISK_FULL.search(text) else None


def _ended(first: Path) -> Iterator[tuple[Path, RunResult]]:
    for folder in itertools.takewhile(Path.exists, numbered(first, ".")):
        if run_result := result_in(folder):
            yield folder, run_result
