"""How far a sweep has got, what it has spent, and what the rest will cost."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from eafg.evaluation.attempts import Run, read_run
from eafg.evaluation.condition import DEFAULT, Condition
from eafg.evaluation.folder import run_folder
from eafg.evaluation.informed import informed_folder
from eafg.evaluation.metrics import score
from eafg.evaluation.suite import Suite

Key = tuple[Condition, int]
"""A condition and a seed."""


class SweepProgress:
    def __init__(self, suite: Suite, out: Path) -> None:
        self._suite, self._out, self._start = suite, out, time.monotonic()
        # Seed by seed, so that a sweep that stops early has as many runs of each condition.
        keys = [(condition, seed) for seed in suite.seeds for condition in suite.conditions]
        self.runs = {key: self._read(key) for key in keys}
        self._left_at_start = len(self.unfinished())

    def refresh(self, key: Key) -> Run:
        self.runs[key] = self._read(key)
        return self.runs[key]

    def _read(self, key: Key) -> Run:
        return read_run(*key, run_folder(self._out, *key), informed_folder(self._suite, self._out, *key))

    def unfinished(self) -> list[Key]:
        return [key for key, run in self.runs.items() if not run.counts]

    def spent(self) -> int:
        """The tokens of every try, those that met an outage too."""
        return sum(run.tokens for run in self.runs.values())

    def projected(self, keys: Sequence[Key]) -> int:
        """The tokens spent once these runs have ended too, going by the finished runs that are most like each."""
        costs: defaultdict[Condition | str, list[int]] = defaultdict(list)
        for run in self.runs.values():
            if run.run_result and run.counts and not run.run_result.crashed:
                cost = run.run_result.token_total + (run.informed.token_total if run.informed else 0)
                costs[run.condition].append(cost)
                costs[run.condition.model].append(cost)
        means = {alike: fmean(each) for alike, each in costs.items()}
        return self.spent() + round(sum(means.get(like, means.get(like.model, 0)) for like, _ in keys))

    def affords(self, keys: Sequence[Key]) -> bool:
        cap = self._suite.token_cap
        return cap is None or (self.spent() < cap and self.projected(keys) <= cap)

    def line(self, key: Key, trouble: str = "") -> str:
        """The progress line for a run that has just ended."""
        (condition, seed), run_result, left = key, self.runs[key].run_result, self.unfinished()
        names = [condition.scenario, condition.gate, condition.model, condition.options]
        head = f"[{len(self.runs) - len(left)}/{len(self.runs)}] {' '.join(n for n in names if n != DEFAULT)} {seed}"
        notes = []
        if self.spent():
            notes.append(f"{self.spent():,} tokens, {self.projected(left):,} projected")
        if left and (made := self._left_at_start - len(left)):
            notes.append(f"{math.ceil((time.monotonic() - self._start) / made * len(left) / 60)} min left")
        tail = f" ({'; '.join(notes)})" if notes else ""
        if trouble or run_result is None:
            return f"{head}: not scored{tail}. {trouble}"
        if score(self._suite.scenarios[condition.scenario], condition.gate, run_result)["success"]:
            return f"{head}: success, {run_result.outcome}{tail}"
        return f"{head}: FAILURE, {'crashed' if run_result.crashed else run_result.outcome}{tail}. {run_result.reason}"
