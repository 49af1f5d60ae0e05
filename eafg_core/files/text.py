"""Reading a text file that a user wrote."""

import re
from pathlib import Path

from ruamel.yaml.reader import Reader, ReaderError

from eafg_core.errors import InputError

MAX_BYTES = 1_000_000


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, or in UTF-16 with a BOM. Its lines end in LF."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than {MAX_BYTES:,} bytes")
    try:
        text = Reader(raw).prefix(len(raw))
    except ReaderError as error:
        cause = f"{error.reason}: {error.character:#04x} at position {error.position}"
        raise InputError(f"{path}: this is not text in UTF-8 ({cause}): save it as UTF-8") from error
    return re.sub(r"\r{1,2}\n|\r", "\n", text.strip("\ufeff\0"))
