"""Errors that point at a file's line."""

from pathlib import Path

from eafg_core.errors import InputError
from eafg_core.files.document import Document, Keys, located, spelt


class Mistake(InputError):
    """A wrong value in a file. `keys` and `cause` are its message's parts, for a file that is quoted in another."""

    keys: Keys = ()
    cause = ""


def error_at(keys: Keys, message: object, path: Path, *bases: Path) -> Mistake:
    """The error for a value, with the file and line that set it: `path`, or else one of the `bases`."""
    index, line = setter_of(keys, path, *bases)
    mistake = Mistake(located((path, *bases)[index], line, keys, str(message)))
    mistake.keys, mistake.cause = keys, str(message)
    return mistake


def setter_of(keys: Keys, *paths: Path) -> tuple[int, int]:
    """The index of the first file that sets a value, or the most of the way to it, and the line there, or else 0."""
    files = [Document(path).lines if path.is_file() else {} for path in paths]
    ways = (spelt(keys[:length]) for length in range(len(keys), 0, -1))
    return next(((index, lines[way]) for way in ways for index, lines in enumerate(files) if way in lines), (0, 0))
