"""`evaluate`: make the runs of a suite that its folder lacks, and sum up all of them."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from eafg.evaluation.folder import claimed
from eafg.evaluation.outputs import Evaluation
from eafg.evaluation.pools import check_pool, open_pool
from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import Suite
from eafg.evaluation.sweep import Sweep, sweep
from eafg.evaluation.sweep_progress import SweepProgress


def evaluate(
    suite: Suite,
    out: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    note: Callable[[str], None] = lambda line: None,
    cancel: threading.Event | None = None,
    run: Callable[..., object] | None = None,
) -> Evaluation:
    """`note` gets the progress lines. `run` stands in for `eafg.run`, and must be importable in a worker."""
    check_pool(jobs, scheduler)
    settings, out, stopped = checked_settings(suite), out.absolute(), ""
    with claimed(out, settings) as lease:
        ledger = SweepProgress(suite, out)
        total, left = len(ledger.runs), len(ledger.unfinished())
        note(f"{suite.name}, seeds {suite.seeds[0]} to {suite.seeds[-1]}: {left} of {total} runs to make in {out}")
        if left:
            setup = Sweep(suite, out, lease, note, cancel or threading.Event(), run)
            with open_pool(jobs if scheduler is not None else min(jobs or 1, left), scheduler, lease) as pool:
                stopped = sweep(setup, ledger, pool)
        runs = [ledger.runs[condition, seed] for condition in suite.conditions for seed in suite.seeds]
        evaluation = Evaluation(suite, out, runs, stopped)
        try:
            note(evaluation.write())
        except OSError as error:
            unwritten = f"the tables cannot be written, until a later call with the same --out: {error.strerror}"
            evaluation = replace(evaluation, stopped=stopped or unwritten)
            note(unwritten)
    if stopped:
        note(f"{len(ledger.unfinished())} of {total} runs are left for a later call with the same --out: {stopped}")
    return evaluation
