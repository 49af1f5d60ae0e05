"""Writing a file so that it appears whole or not at all."""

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
