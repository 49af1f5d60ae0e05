"""The evaluation's folder: who may use it, for which settings, and where each run goes."""

import fcntl
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eafg.atomic_write import write_whole
from eafg.evaluation.condition import DEFAULT, Condition
from eafg.evaluation.settings import DEFAULTS, Settings
from eafg.evaluation.suite import slug
from eafg_core.errors import InputError

_SETTINGS, _LOCK, _LEASE = "settings.json", ".lock", ".running-"


@contextmanager
def claimed(out: Path, settings: Settings) -> Iterator[Path]:
    """Take a new folder, or one that was begun with the same settings. Runs go on while the yielded file exists."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        if not (out / _SETTINGS).exists() and any(path.name != _LOCK for path in out.iterdir()):
            raise InputError(f"{out} is neither empty nor the folder of an evaluation")
        lock = (out / _LOCK).open("w")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot use {out} as the evaluation's folder: {error}") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another evaluation is running in {out}") from None
        lease = out / f"{_LEASE}{uuid.uuid4().hex}"
        try:
            write_whole(out / _SETTINGS, json.dumps(_joined(out, settings), indent=2) + "\n")
            for stale in out.glob(f"{_LEASE}*"):
                stale.unlink()
            lease.touch()
        except OSError as error:
            raise InputError(f"cannot write in {out}: {error.strerror}") from error
        try:
            yield lease
        finally:
            lease.unlink(missing_ok=True)


def run_folder(out: Path, condition: Condition, seed: int, under: str = "runs") -> Path:
    parts = [slug(condition.gate), slug(condition.model), *[condition.options] * (condition.options != DEFAULT)]
    return out / under / condition.scenario / "+".join(parts) / str(seed)


def _joined(out: Path, settings: Settings) -> Settings:
    """An axis may gain entries, but an entry never changes."""
    try:
        before = json.loads((out / _SETTINGS).read_bytes())
        changes = [
            f"{entry} had {key} {json.dumps(had)} and now has {json.dumps(value)}"
            for entry, now in settings.items()
            for key, value in now.items()
            if entry in before and (had := before[entry].get(key, DEFAULTS.get(key))) != value
        ]
        joined: Settings = before | settings
    except FileNotFoundError:
        return settings
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{out / _SETTINGS} is damaged, so this folder cannot be resumed: {error}") from error
    if changes:
        raise InputError(f"cannot resume {out} with changed settings, so give another --out: {'; '.join(changes)}")
    return joined
