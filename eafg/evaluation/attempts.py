"""The folders of one run's tries: `1000`, then `1000.2` and so on. They are all the state that a sweep has."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from eafg.atomic_write import new_folder, numbered, write_whole
from eafg.evaluation.condition import Condition
from eafg.evaluation.run_result import RunResult, crash

_ERROR = "error.txt"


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
    """Of all its tries."""

    @property
    def counts(self) -> bool:
        return self.run_result is not None and self.run_result.counts


def read_run(condition: Condition, seed: int, first: Path) -> Run:
    ended = list(_ended(first))
    return run_of(condition, seed, ended) if ended else Run(condition, seed, first)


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
    (folder / _ERROR).write_text(text.rstrip() + "\n", encoding="utf-8", errors="backslashreplace")
    if not (folder / "result.json").exists():
        write_whole(folder / "result.json", json.dumps(crash(text).model_dump(), indent=2) + "\n")


def _ended(first: Path) -> Iterator[tuple[Path, RunResult]]:
    for folder in itertools.takewhile(Path.exists, numbered(first, ".")):
        try:
            yield folder, RunResult.model_validate(json.loads((folder / "result.json").read_bytes()))
        except (FileNotFoundError, ValueError):
            # In a sweep of format 1, a crash left only its traceback.
            if (folder / _ERROR).is_file():
                yield folder, crash((folder / _ERROR).read_text(encoding="utf-8", errors="replace"))
