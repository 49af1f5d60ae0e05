"""Writing lines that may hold a user's or a model's text."""

import contextlib
from typing import TextIO

_LONGEST = 1000


def say(stream: TextIO, line: str) -> None:
    """Write one line, with control characters spelt out. A reader that has gone away does not stop the run."""
    text = "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in line[:_LONGEST])
    encoding = getattr(stream, "encoding", None) or "utf-8"
    with contextlib.suppress(OSError):
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "..." * (len(line) > _LONGEST) + "\n")
        stream.flush()
