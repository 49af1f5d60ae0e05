"""From a YAML file's bytes to its content, with the line of each key."""

import codecs
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from eafg_core.errors import InputError
from eafg_core.files.names import canonical

MAX_BYTES = 1_000_000
MAX_NESTING = 32
MAX_VALUES = 100_000
"""With every alias written out."""

COMMA = "Write decimals with a point, not a comma."

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_REAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(nan|inf)")
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Keys = Sequence[str | int]
"""The way to a value: keys of mappings and indices of lists."""


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. Keys are always text, and `on`, `off`, `yes` and `no` are words, as in YAML 1.2."""
    return Document(path).content


def spelt(keys: Keys) -> tuple[str, ...]:
    return tuple(canonical(str(key)) for key in keys)


def located(path: Path, line: int, keys: Keys, message: str) -> str:
    """A message with its file, its line unless that is 0, and its keys."""
    dotted = ".".join(text if text.isprintable() else repr(text) for text in (str(key)[:80] for key in keys))
    return ": ".join(filter(None, (f"{path}, line {line}" if line else str(path), dotted, message)))


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than {MAX_BYTES:,} bytes")
    unmarked = "utf-16-be" if raw[:1] == b"\0" else "utf-16-le" if raw[1:2] == b"\0" else "utf-8"
    marked = [encoding for mark, encoding in _MARKS if raw.startswith(mark)]
    for encoding in marked[:1] or (unmarked, "cp1252"):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        # Text pasted from a web page is indented with no-break spaces, and DOS ends a file with Ctrl-Z.
        return re.sub(r"\r+\n|\r", "\n", text).replace("\xa0", " ").lstrip("\ufeff").rstrip("\x1a")
    raise InputError(f"{path}: this is not text in UTF-8 or UTF-16")


class Document:
    """A file's content and the line of each key. It is built from the parser's events, so limits act at once."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self.commas: set[tuple[str, ...]] = set()
        """The lists in which a comma stands right before a whole number, as a decimal comma would."""
        self._path = path
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._count = self._deepest = 0
        text = _text_of(path)
        self._rows = re.split("[\n\x85\u2028\u2029]", text)
        self._events: Iterator[Any] = yaml.parse(text, _Loader)
        try:
            found = [self._value(event, ()) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            raise self._malformed(error) from error
        except yaml.YAMLError as error:
            raise InputError(f"{path}: this is not text: {str(error).splitlines()[0]}") from error
        documents = [document for document in found if document is not None]
        if not documents:
            raise InputError(f"{path}: the file is empty")
        if len(documents) > 1 or not isinstance(documents[0], dict):
            raise InputError(f"{path}: expected one document of keys and values")
        self.content: dict[str, Any] = documents[0]

    def _malformed(self, error: yaml.MarkedYAMLError) -> InputError:
        line = error.problem_mark.line if error.problem_mark else 0
        text, problem = "".join(self._rows[line : line + 1]), f"not valid YAML: {error.problem}"
        if re.match(r"[ -]*\t", text):
            key = re.match(r"[\s-]*([^:#]{1,80}):", text)
            return InputError(
                located(self._path, line + 1, key.groups() if key else (), "indent with spaces, not tabs")
            )
        if text.startswith("```"):
            problem = "take out the lines of backticks, which are Markdown and not YAML"
        elif "mapping values" in problem:
            problem += ". Check the line's indentation, and put text that holds a colon in quotes."
        elif "escape" in problem or "hexdecimal" in problem:
            problem += ". Put a path with backslashes in single quotes."
        elif error.context_mark and error.context_mark.line < line and re.search("flow|quoted", error.context or ""):
            problem += f". A bracket or a quote of line {error.context_mark.line + 1} may not be closed."
        return InputError(located(self._path, line + 1, (), problem))

    def _refuse(self, event: Any, keys: Keys, message: str) -> InputError:
        return InputError(located(self._path, event.start_mark.line + 1, keys[:6], message))

    def _value(self, event: Any, keys: tuple[str, ...]) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refuse(event, keys, f"the alias *{event.anchor} has no finished anchor before it")
            value, count, depth = self._anchors[event.anchor]
            self._grow(event, keys, count, depth)
            return value
        before, deepest, self._deepest = self._count, self._deepest, 0
        self._grow(event, keys, 1, 0)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._refuse(event, keys, f"the tag {event.tag!r} is not supported")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else self._plain(event, keys)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(keys)
        else:
            value = self._mapping(keys)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before, self._deepest - len(keys)
        self._deepest = max(self._deepest, deepest)
        return value

    def _grow(self, event: Any, keys: Keys, count: int, depth: int) -> None:
        self._count += count
        self._deepest = max(self._deepest, len(keys) + depth)
        if self._count > MAX_VALUES:
            raise self._refuse(event, keys, f"more than {MAX_VALUES:,} values, with the aliases written out")
        if self._deepest > MAX_NESTING:
            raise self._refuse(event, keys, f"nested more than {MAX_NESTING} deep")

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _plain(self, event: Any, keys: Keys) -> Any:
        word = event.value.lower().replace("\N{MINUS SIGN}", "-")
        if _INTEGER.fullmatch(word):
            return int(word)
        if _REAL.fullmatch(word) and math.isfinite(float(word)):
            return float(word)
        if _REAL.fullmatch(word) or _NOT_FINITE.fullmatch(word):
            raise self._refuse(event, keys, f"{event.value:.20} is not a finite number")
        return _WORDS.get(word, event.value)

    def _sequence(self, keys: tuple[str, ...]) -> list[Any]:
        items: list[Any] = []
        gaps, end = set(), None
        for event in self._members():
            here = (*keys, str(len(items)))
            self.lines[here] = event.start_mark.line + 1
            items.append(self._value(event, here))
            if end is not None and type(items[-1]) is int:
                gaps.add(event.start_mark.index - end)
            end = event.end_mark.index
        if 1 in gaps:
            self.commas.add(keys)
        return items

    def _mapping(self, keys: tuple[str, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._members():
            if not isinstance(event, yaml.ScalarEvent) or event.start_mark is None:
                raise self._refuse(event, keys, "a key must be text")
            here = (*keys, canonical(event.value))
            if event.value in own:
                raise self._refuse(event, here, f"this key is given twice, first on line {self.lines[here]}")
            self.lines[here] = event.start_mark.line + 1
            value = self._value(next(self._events), here)
            if value is None:
                self._refuse_bare(event, keys)
            if event.value != "<<":
                own[event.value] = value
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise self._refuse(event, here, "only keys and values can be merged")
                merged = base | merged
        return merged | own

    def _refuse_bare(self, key: Any, keys: Keys) -> None:
        """To YAML, `{slip: 0,2}` is a slip of 0, and a key `2` with no value."""
        if not self._rows[key.end_mark.line][key.end_mark.column :].lstrip().startswith(":"):
            advice = "Inside { }, text with a comma needs quotes."
            advice = COMMA if key.value.isdigit() else "Put a space after the colon." if ":" in key.value else advice
            raise self._refuse(key, keys, f"{key.value!r:.60} is no key with a value. {advice}")
