"""Exceptions. A failure that is expected is a value; these mean misuse, a broken device or an interruption."""

import difflib
from collections.abc import Iterable


class EafgError(Exception):
    """The root of this project's errors."""


class InputError(EafgError):
    """A goal, an option or a file is wrong. The message names the cause."""


class ModelError(EafgError):
    """A model gave no usable reply."""


class DeviceError(EafgError):
    """The robot, the camera or the simulator broke."""


class Cancelled(EafgError):
    """The run was told to stop."""


class Withheld(Cancelled):
    """A plan was not let through to the robot. The message is the run's reason."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest valid name and the others."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"unknown {what} {name!r}.{hint} Known: {', '.join(names) or 'none'}.")
