"""Writing a file so that it appears whole or not at all, and making a folder that no other process gets."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from eafg_core.errors import InputError


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_output(out: Path, content: str | bytes) -> Path:
    """Write the file that a command's `--out` names, and give its absolute path."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, content)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}; name another file with --out") from error
    return out.absolute()


def numbered(first: Path, mark: str) -> Iterator[Path]:
    """The path, and then the same with the mark and 2, 3 and so on."""
    return (first if number == 1 else first.with_name(f"{first.name}{mark}{number}") for number in count(1))


def new_folder(candidates: Iterator[Path]) -> Path:
    """Make the first of them that does not exist."""
    while True:
        with suppress(FileExistsError):
            (folder := next(candidates)).mkdir(parents=True)
            return folder
