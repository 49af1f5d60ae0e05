"""Making the runs that a folder still lacks."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from eafg.evaluation import attempts
from eafg.evaluation.folder import run_folder
from eafg.evaluation.informed import informed_folder, informed_scene
from eafg.evaluation.pools import Pool
from eafg.evaluation.run_result import RunResult
from eafg.evaluation.scenes import scene_of
from eafg.evaluation.suite import Suite
from eafg.evaluation.sweep_progress import Key, SweepProgress
from eafg.evaluation.worker import Ended, Job
from eafg.plugins.loader import from_anywhere
from eafg_core.errors import DeviceError

TRIES = 3
"""Of one run in one sweep, while the model is out or the disk is full."""
STRIKES = 6
"""After this many tries in a row that could not be scored, a model is left for a later sweep."""
_POLL = 0.25
_GRACE = 10.0
"""Seconds in which cancelled runs may finish their records."""


@dataclass(frozen=True)
class Sweep:
    suite: Suite
    out: Path
    lease: Path
    note: Callable[[str], None]
    cancel: threading.Event
    run: Callable[..., object] | None = None
    """In place of `eafg.run`."""


def sweep(setup: Sweep, ledger: SweepProgress, pool: Pool) -> str:
    """Run until all is done, and return an empty string, or else why the sweep stopped short."""
    try:
        return _Sweeper(setup, ledger, pool).run()
    except DeviceError as error:
        return str(error)
    except OSError as error:
        return f"cannot write in {setup.out}: {error.strerror or error}"


class _Sweeper:
    def __init__(self, setup: Sweep, ledger: SweepProgress, pool: Pool) -> None:
        self._setup, self._ledger, self._pool = setup, ledger, pool
        self._scenes = {name: scene_of(setup.suite, name, setup.out / "scenes") for name in setup.suite.scenarios}
        self._informed = {
            name: informed_scene(
                self._scenes[name], scenario.sought, setup.out / "scenes" / "informed" / f"{name}.yaml"
            )
            for name, scenario in setup.suite.scenarios.items()
            if scenario.sought
        }
        self._queue = deque(ledger.unfinished())
        self._under_way: dict[Job, Key] = {}
        self._tries: Counter[Key] = Counter()
        self._strikes: Counter[str] = Counter()
        self._trouble = ""

    def run(self) -> str:
        setup, had_workers = self._setup, True
        while (self._queue or self._under_way) and not setup.cancel.is_set():
            slots = self._pool.slots()
            if had_workers and not slots:
                setup.note("waiting for a worker")
            had_workers = slots > 0
            if not self._fill(slots) and not self._under_way:
                return f"the next run would pass the cap of {setup.suite.token_cap:,} tokens"
            if self._queue or self._under_way:
                self._collect()
        if not setup.cancel.is_set():
            return self._trouble if self._ledger.unfinished() else ""
        setup.lease.unlink()
        deadline = time.monotonic() + _GRACE
        while self._under_way and time.monotonic() < deadline:
            self._collect()
        return "it was cancelled"

    def _fill(self, slots: int) -> bool:
        """Start what there is room for, and tell whether the token cap allowed it."""
        while self._queue and len(self._under_way) < slots:
            key = self._queue[0]
            if self._strikes[key[0].model] < STRIKES:
                if not self._ledger.affords([*self._under_way.values(), key]):
                    return False
                job = self._job(key)
                self._under_way[job] = key
                self._pool.start(job)
            self._queue.popleft()
        return True

    def _collect(self) -> None:
        for ended in self._pool.ended(_POLL):
            self._settle(self._under_way.pop(ended.job), ended)

    def _settle(self, key: Key, ended: Ended) -> None:
        folder, cancelled = ended.job.folder, self._setup.cancel.is_set()
        if ended.death and not cancelled and not attempts.is_settled(folder):
            attempts.record_crash(attempts.fresh_try(folder), ended.death)
        run, model = self._ledger.refresh(key), key[0].model
        if run.counts:
            self._strikes[model] = 0
            self._setup.note(self._ledger.line(key))
        elif not cancelled:
            self._tries[key] += 1
            self._strikes[model] += 1
            self._trouble = ended.refusal or _trouble_of(run.run_result)
            self._setup.note(self._ledger.line(key, self._trouble))
            if self._tries[key] < TRIES and not ended.refusal:
                # At the back, so that the outage has time to pass.
                self._queue.append(key)

    def _job(self, key: Key) -> Job:
        (condition, seed), setup = key, self._setup
        model, variant = setup.suite.models[condition.model], setup.suite.options[condition.options]
        arguments = {
            "goal": setup.suite.scenarios[condition.scenario].goal,
            "scene": self._scenes[condition.scenario],
            "gate": from_anywhere(condition.gate),
            **model.keywords(),
            "model": from_anywhere(model.model),
            "actions": [from_anywhere(name) for name in setup.suite.actions],
            "seed": seed,
            **variant.model_dump(),
            "detector": from_anywhere(variant.detector),
        }
        informed = None
        if folder := informed_folder(setup.suite, setup.out, *key):
            informed = Job(folder, setup.lease, arguments | {"scene": self._informed[condition.scenario]}, setup.run)
        return Job(run_folder(setup.out, *key), setup.lease, arguments, setup.run, informed)


def _trouble_of(run_result: RunResult | None) -> str:
    if run_result is None:
        return "a run left no result: check that the disk is not full"
    return "; ".join(run_result.unstored) or run_result.reason
