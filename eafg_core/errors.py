"""Exceptions. A failure that is expected is a value; these mean misuse, a broken device or an interruption."""

import difflib
import errno
from collections.abc import Callable, Iterable

from eafg_core.causes import Cause


class EafgError(Exception):
    """The root of this project's errors."""


class RunError(EafgError):
    """It ends a run, and gives the result its cause."""

    cause: Cause
    steps_done: int | None = None
    """When it cuts a plan short: how many steps had succeeded, if the executor can tell."""


class InputError(EafgError):
    """A goal, an option or a file is wrong. The message names the cause."""


class ModelError(RunError):
    """A model gave no usable reply."""

    cause = Cause.MODEL_FAILED


class InvalidRequirements(ModelError):
    """A model's requirements were still faulty after its last try."""

    cause = Cause.INVALID_REQUIREMENTS


class UnfollowableGoal(ModelError):
    """A goal that the offline rules cannot read, or that they read word for word and the map does not allow."""

    cause = Cause.GOAL_UNREACHABLE


class DeviceError(RunError):
    """The robot, the camera or the simulator broke."""

    cause = Cause.DEVICE_FAILED


class StorageError(DeviceError):
    """The machine cannot store the run. The robot is sound."""

    cause = Cause.DISK_FULL


class Cancelled(RunError):
    """The run was told to stop."""

    cause = Cause.CANCELLED


class Withheld(Cancelled):
    """A plan was not let through to the robot. The message is the run's reason."""

    cause = Cause.WITHHELD


def cancel_check(cancelled: Callable[[], bool]) -> Callable[[], None]:
    """A function for a wait to poll, which raises `Cancelled` once the test says so."""

    def check() -> None:
        if cancelled():
            raise Cancelled("the run was cancelled")

    return check


def is_disk_full(error: BaseException) -> bool:
    """A quota and a limit on a file's size count too."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest valid name and the others."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"unknown {what} {name!r}.{hint} Known: {', '.join(names) or 'none'}.")
