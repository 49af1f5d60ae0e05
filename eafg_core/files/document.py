"""A YAML file's content and the line of each key, within limits on its size."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import Node, ScalarNode, SequenceNode

from eafg_core.errors import InputError
from eafg_core.files.names import canonical
from eafg_core.files.text import read_text

MAX_NESTING = 32
MAX_VALUES = 100_000
"""With every alias written out."""

COMMA = "Write decimals with a point, not a comma."
_TOO_DEEP = f"nested more than {MAX_NESTING} deep"
_TOO_MANY = f"more than {MAX_VALUES:,} values, with the aliases written out"

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_REAL = re.compile(r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|(?P<special>\.nan|\.inf))")

Keys = Sequence[str | int]
"""The path to a value: keys of mappings and indices of lists."""


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. Keys are always text, and `on`, `off`, `yes` and `no` are words, as in YAML 1.2."""
    return Document(path).content


def spelt(keys: Keys) -> tuple[str, ...]:
    return tuple(canonical(str(key)) for key in keys)


def located(path: Path, line: int, keys: Keys, message: str) -> str:
    """A message with its file, its line unless that is 0, and its keys."""
    dotted = ".".join(text if text.isprintable() else repr(text) for text in (str(key)[:80] for key in keys))
    return ": ".join(filter(None, (f"{path}, line {line}" if line else str(path), dotted, message)))


class Document:
    """A file's `content`, and the `lines` of its keys."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self.commas: set[tuple[str, ...]] = set()
        """The lists in which a comma stands right before a whole number, as a decimal comma would."""
        self.blanks: list[tuple[str, ...]] = []
        """The keys after which nothing is written. They read as null."""
        self._path, self._count = path, 0
        # Text pasted from a web page has no-break spaces, and ruamel.yaml refuses even a tab that indents nothing.
        text = read_text(path).replace("\xa0", " ")
        text = re.sub(r"(?m)^[ \t]*(#.*)?$|\S.*", lambda part: part[0].replace("\t", " "), text)
        # It also refuses a line of spaces at the start of a block of text.
        text = re.sub(r"(?m)^ +$", "", text)
        self._rows = text.split("\n")
        try:
            found = [self._value(node, ()) for node in _parse(text)]
        except MarkedYAMLError as error:
            raise self._malformed(error) from error
        except (ValueError, OverflowError, AssertionError) as error:  # an escape that is no character, or `%YAML 1.3`
            raise InputError(f"{path}: not valid YAML: {error}") from error
        documents = [document for document in found if document is not None]
        if not documents:
            raise InputError(f"{path}: the file is empty")
        if len(documents) > 1 or not isinstance(documents[0], dict):
            raise InputError(f"{path}: expected one document of keys and values")
        self.content: dict[str, Any] = documents[0]

    def _malformed(self, error: MarkedYAMLError) -> InputError:
        line = error.problem_mark.line if error.problem_mark else 0
        text, problem = "".join(self._rows[line : line + 1]), f"not valid YAML: {error.problem or error.context:.200}"
        keys: Keys = ()
        if isinstance(error, MaxDepthExceededError) or error.problem == _TOO_MANY:
            problem = _TOO_MANY if error.problem == _TOO_MANY else _TOO_DEEP
        elif re.match(r" *\t", text):
            keys, problem = re.findall(r"^[\s-]*([^:#]{1,80}):", text), "indent with spaces, not tabs"
        elif text.startswith("```"):
            problem = "take out the lines of backticks, which are Markdown and not YAML"
        elif "mapping values" in problem:
            problem += ". Check the line's indentation, and put text that holds a colon in quotes."
        elif "escape" in problem:
            problem += ". Put a path with backslashes in single quotes."
        elif error.context_mark and error.context_mark.line < line and re.search("flow|quoted", error.context or ""):
            problem += f". A bracket or a quote of line {error.context_mark.line + 1} may not be closed."
        return InputError(located(self._path, line + 1, keys, problem))

    def _refuse(self, node: Node, keys: Keys, message: str) -> InputError:
        return InputError(located(self._path, node.start_mark.line + 1, keys[:6], message))

    def _value(self, node: Node, keys: tuple[str, ...]) -> Any:
        self._count += 1
        if self._count > MAX_VALUES or len(keys) > MAX_NESTING:
            raise self._refuse(node, keys, _TOO_MANY if self._count > MAX_VALUES else _TOO_DEEP)
        if node.ctag.handle and node.tag != "tag:yaml.org,2002:str":
            raise self._refuse(node, keys, f"the tag {node.tag!r} is not supported")
        if not isinstance(node, ScalarNode):
            return self._sequence(node, keys) if isinstance(node, SequenceNode) else self._mapping(node, keys)
        value = _scalar(node.value, plain=not (node.style or node.ctag.handle))
        if isinstance(value, float) and not math.isfinite(value):
            raise self._refuse(node, keys, f"{node.value:.20} is not a finite number")
        return value

    def _sequence(self, node: Node, keys: tuple[str, ...]) -> list[Any]:
        items = []
        for index, item in enumerate(node.value):
            self.lines[*keys, str(index)] = item.start_mark.line + 1
            items.append(self._value(item, (*keys, str(index))))
        gaps = (after.start_mark.index - before.end_mark.index for before, after in pairwise(node.value))
        if any(gap == 1 and type(item) is int for gap, item in zip(gaps, items[1:], strict=True)):
            self.commas.add(keys)
        return items

    def _mapping(self, node: Node, keys: tuple[str, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, ScalarNode):
                raise self._refuse(key, keys, "a key must be text")
            name = _scalar(key.value, plain=False)
            here = (*keys, _canonical(name))
            if name in own:
                raise self._refuse(key, here, f"this key is given twice, first on line {self.lines[here]}")
            self.lines[here] = key.start_mark.line + 1
            value = self._value(item, here)
            if item.start_mark.index == item.end_mark.index == key.end_mark.index:
                # To YAML, `{slip: 0,2}` is a slip of 0, and a key `2` with no value.
                advice = (
                    "Put a space after the colon." if ":" in name else "Inside { }, text with a comma needs quotes."
                )
                advice = COMMA if name.isdigit() else advice
                raise self._refuse(key, keys, f"{name!r:.60} is no key with a value. {advice}")
            if value is None and not item.value:
                self.blanks.append(here)
            if name != "<<":
                own[name] = value
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise self._refuse(key, here, "only keys and values can be merged")
                merged = base | merged
        return merged | own


class _Counting(Composer):
    """Stops at the limit, so that a long file is not parsed to its end before it is refused."""

    values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.values += index is not None or parent is None
        if self.values > MAX_VALUES:
            raise MarkedYAMLError(problem=_TOO_MANY, problem_mark=self.parser.peek_event().start_mark)
        return super().compose_node(parent, index)


@lru_cache(16)
def _parse(text: str) -> tuple[Node, ...]:
    """Cached, since a sweep reads a scene for each seed, and an error reads its file again to find the line."""
    yaml = YAML(typ="base", pure=True)
    yaml.Composer, yaml.max_depth = _Counting, MAX_NESTING + 1
    yaml.composer.warn_double_anchors = False
    return tuple(yaml.compose_all(text))


# The caches keep a long text from being gone through again at each of its aliases.
_canonical = lru_cache(4096)(canonical)


@lru_cache(4096)
def _scalar(text: str, *, plain: bool) -> Any:
    """Only decimal numbers are numbers: `2024-05-01`, `1_2` and `0x10` may be names."""
    word = text.lower().replace("\N{MINUS SIGN}", "-")
    if plain and (real := _REAL.fullmatch(word)):
        return int(word) if _INTEGER.fullmatch(word) else math.nan if real["special"] else float(word)
    # JSON escapes a character beyond U+FFFF as a surrogate pair.
    return _WORDS[word] if plain and word in _WORDS else text.encode("utf-16", "surrogatepass").decode("utf-16")
