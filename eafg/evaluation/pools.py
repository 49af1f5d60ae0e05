"""Where jobs run. Even a single one has a process of its own, so that a crash in compiled code ends only that run."""

import multiprocessing
from contextlib import AbstractContextManager, closing, suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Protocol

from eafg.evaluation.worker import DEATHS, Ended, Job, serve
from eafg_core.errors import InputError


class Pool(Protocol):
    def slots(self) -> int:
        """How many jobs may be under way at this moment."""

    def start(self, job: Job) -> None: ...

    def ended(self, seconds: float) -> list[Ended]:
        """Wait at most this long for a job to end."""


def check_pool(jobs: int | None, scheduler: str | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}")
    if (scheduler is not None or (jobs or 1) > 1) and not find_spec("distributed"):
        raise InputError("--jobs and --scheduler need Dask: run pip install distributed")


def open_pool(jobs: int | None, scheduler: str | None, lease: Path) -> AbstractContextManager[Pool]:
    if scheduler is None and (jobs or 1) == 1:
        return closing(OneProcess())
    from eafg.evaluation import cluster

    return cluster.local(jobs or 1) if scheduler is None else cluster.remote(scheduler, jobs, lease)


class OneProcess:
    def __init__(self) -> None:
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._job: Job | None = None
        self._deaths = 0

    def slots(self) -> int:
        return 1

    def start(self, job: Job) -> None:
        self._job, self._deaths = job, 0
        self._send(job)

    def ended(self, seconds: float) -> list[Ended]:
        if self._job is None or self._worker is None or not self._worker[1].poll(seconds):
            return []
        process, pipe = self._worker
        try:
            ended = Ended(self._job, refusal=pipe.recv())
        except (EOFError, OSError):
            process.join(5)
            status = process.exitcode
            self.close()
            self._deaths += 1
            if self._deaths < DEATHS:
                self._send(self._job)
                return []
            ended = Ended(self._job, death=f"Its worker died {DEATHS} times, the last with status {status}.")
        self._job = None
        return [ended]

    def close(self) -> None:
        if self._worker:
            process, pipe = self._worker
            self._worker = None
            pipe.close()
            process.kill()
            process.join()

    def _send(self, job: Job) -> None:
        if self._worker is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs,), name="eafg worker")
            process.start()
            theirs.close()
            self._worker = process, ours
        # A worker that died while idle shows as the end of its pipe.
        with suppress(OSError):
            self._worker[1].send(job)
