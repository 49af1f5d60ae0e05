"""Jobs on Dask: a cluster of this machine's own, or the user's."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dask
from distributed import Client, Future, KilledWorker, LocalCluster

from eafg.evaluation import worker
from eafg.evaluation.worker import DEATHS, Ended, Job
from eafg_core.errors import DeviceError, InputError

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_LOCAL = {
    "distributed.scheduler.allowed-failures": DEATHS - 1,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Both cost a run time: the profiler takes the interpreter's lock, and trimming makes every array fault anew.
    "distributed.worker.profile.enabled": False,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "logging.distributed": "error",
}


@contextmanager
def local(jobs: int) -> Iterator["DaskPool"]:
    """Workers of one thread each, with one BLAS thread as Dask sets by itself. Nothing listens beyond loopback."""
    with (
        dask.config.set(_LOCAL),
        LocalCluster(
            n_workers=jobs,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            preload=[worker.__name__],
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield DaskPool(client, jobs)


@contextmanager
def remote(address: str, jobs: int | None, lease: Path) -> Iterator["DaskPool"]:
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        sees = client.run(os.path.exists, str(lease), on_error="ignore")
        if blind := sorted(name for name, found in sees.items() if not found):
            raise InputError(f"the worker {blind[0]} cannot see {lease.parent}: put --out on a shared file system")
        yield DaskPool(client, jobs)


class DaskPool:
    """Dask gives a dead worker's job to another."""

    def __init__(self, client: Client, most: int | None) -> None:
        self._client, self._most = client, most
        self._jobs: dict[Future[str], Job] = {}

    def slots(self) -> int:
        try:
            workers = len(self._client.nthreads())
        except (OSError, RuntimeError, AttributeError) as error:
            raise DeviceError(f"the Dask scheduler is gone ({error})") from error
        return min(workers, self._most or workers)

    def start(self, job: Job) -> None:
        self._jobs[self._client.submit(worker.work, job, pure=False)] = job

    def ended(self, seconds: float) -> list[Ended]:
        # Dask's own `wait` needs a default client, and this one is not the default.
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not any(future.done() for future in self._jobs):
            time.sleep(0.02)
        return [self._ended(future) for future in list(self._jobs) if future.done()]

    def _ended(self, future: "Future[str]") -> Ended:
        job = self._jobs.pop(future)
        try:
            return Ended(job, refusal=future.result(timeout=_CONNECT_SECONDS))
        except KilledWorker as error:
            return Ended(job, death=f"Its worker died {error.allowed_failures + 1} times.")
        except Exception as error:
            return Ended(job, refusal=f"Dask could not run it: {type(error).__name__}: {error}")
