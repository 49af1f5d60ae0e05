"""Writing a file so that it appears whole or not at all."""

from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
