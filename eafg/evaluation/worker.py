"""What a worker process does. It imports the simulator and the planner once, and keeps them for all its runs."""

import contextlib
import gc
import os
import signal
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import eafg
from eafg.evaluation import attempts
from eafg_core.errors import InputError, is_disk_full

DEATHS = 2
"""A job under which this many workers die has crashed. One death may be the machine's doing."""
_POLL = 0.2


@dataclass(frozen=True, eq=False)
class Job:
    folder: Path
    """Of the first try."""
    lease: Path
    """The run is cancelled when this file goes."""
    arguments: Mapping[str, Any] = field(repr=False)
    """For `eafg.run`. A base URL among them may hold a key."""
    run: Callable[..., object] | None = None
    """In place of `eafg.run`."""
    informed: "Job | None" = None
    """The run that SPL compares it with. That is made first, so that a run which has ended never lacks it."""


@dataclass(frozen=True)
class Ended:
    job: Job
    refusal: str = ""
    """Why its run could not begin."""
    death: str = ""
    """How its workers died."""


def work(job: Job) -> str:
    """Make one try, whose folder tells how it went. The answer is empty, or why it could not begin."""
    if job.informed and (refusal := work(job.informed)):
        return refusal
    try:
        # Dask gives a job out again when its worker dies, even if that was after the run's end.
        if not job.lease.exists() or attempts.is_settled(job.folder):
            return ""
        return _try(job.run or _real_run(), job, attempts.fresh_try(job.folder))
    except ImportError as error:
        return f"the worker's installation is broken: {error}"
    except OSError as error:
        return f"cannot write {job.folder}: {error}"
    finally:
        gc.collect()


def serve(pipe: Connection) -> None:
    """The life of the one worker that needs no Dask."""
    dask_setup(None)
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send(work(pipe.recv()))


def dask_setup(worker: object) -> None:
    """Dask calls this in each local worker. Ctrl-C is the sweep's to handle, and standard output is for the table."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)


def _real_run() -> Callable[..., object]:
    try:
        # A run would import the planner by itself, and take a broken installation for its own crash.
        import_module("eafg_tamp.manipulation.planner")
        return eafg.run
    except Exception as error:  # a broken library may raise anything as it is imported
        raise ImportError(f"{type(error).__name__}: {error}") from error


def _try(run: Callable[..., object], job: Job, folder: Path) -> str:
    cancel = threading.Event()

    def watch() -> None:
        while not cancel.wait(_POLL):
            if not job.lease.exists():
                cancel.set()

    threading.Thread(target=watch, name="lease", daemon=True).start()
    try:
        run(**job.arguments, out=folder, cancel=cancel)
    except InputError as error:
        with contextlib.suppress(OSError):
            folder.rmdir()
        return str(error)
    except Exception as error:
        if is_disk_full(error):
            raise
        if not cancel.is_set():
            attempts.record_crash(folder, traceback.format_exc())
    finally:
        cancel.set()
    return ""
