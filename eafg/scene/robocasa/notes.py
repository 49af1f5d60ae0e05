"""What an import guessed or left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator


class Notes:
    """Each remark is made once, with all the fixtures that it is true of."""

    def __init__(self) -> None:
        self._remarks: dict[str, defaultdict[str, Counter[str]]] = {
            "Guessed": defaultdict(Counter),
            "Left out": defaultdict(Counter),
        }

    def guess(self, remark: str, name: str = "") -> None:
        self._remarks["Guessed"][remark].update([name] if name else [])

    def omit(self, remark: str, name: str = "") -> None:
        self._remarks["Left out"][remark].update([name] if name else [])

    def lines(self) -> Iterator[str]:
        for heading, remarks in self._remarks.items():
            yield from [f"{heading}:"] * bool(remarks)
            for remark, names in remarks.items():
                listed = ", ".join(printable(name) + f" ({count})" * (count > 1) for name, count in names.items())
                yield f"  - {remark}: {listed}" if names else f"  - {remark}"


def printable(name: str) -> str:
    """A name from a file, as it may stand in a line of a terminal or in a comment."""
    return "".join(letter if letter.isprintable() else "?" for letter in name[:80])
