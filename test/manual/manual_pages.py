"""The manual's pages, read as a user would follow them. CONTRIBUTING.md gives the conventions."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

_BLOCK = re.compile(
    r"^(?:<!-- needs:(?P<needs>.*)-->\n+)?(?P<indent> *)```(?P<language>\w*)\n(?P<text>(?s:.*?))^ *```", re.M
)
_FILE_NAME = re.compile(r"(?:#|;+) *([\w./-]+\.\w+) *\n")
_COMMENT = re.compile(r"""((?:[^#'"]|'[^']*'|"[^"]*"|(?<=\S)#)*)(?:#(.*))?""")


@dataclass(frozen=True)
class Command:
    text: str
    status: int
    runs: bool


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    runs: bool
    """Whether it needs nothing that CI lacks."""

    @property
    def file_name(self) -> str | None:
        named = self.language not in ("bash", "text") and _FILE_NAME.match(self.text)
        return named[1] if named else None

    @property
    def commands(self) -> list[Command]:
        found = []
        for line in self.text.replace("\\\n", " ").splitlines() if self.language == "bash" else ():
            text, comment = _COMMENT.match(line).groups("")
            status = re.search(r"\bexits (?:with )?(\d+)", comment)
            runs = self.runs and not re.search(r"\bneeds\b", comment)
            found += [Command(text.strip(), int(status[1]) if status else 0, runs)] * bool(text.strip())
        return found


def blocks_of(page: Path) -> list[Block]:
    return [
        Block(found["language"], re.sub(f"(?m)^{found['indent']}", "", found["text"]), found["needs"] is None)
        for found in _BLOCK.finditer(page.read_text(encoding="utf-8"))
    ]


def prose_of(page: Path) -> str:
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))
