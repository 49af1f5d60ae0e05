"""Reading the YAML files that users write, however their editor saved them."""

import codecs
import difflib
import math
import re
import typing
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml
from pydantic_core import ErrorDetails

from eafg_core.errors import InputError

DATA = Path(__file__).parent / "data"

MAX_BYTES = 1_000_000
MAX_NESTING = 32
MAX_VALUES = 100_000
"""With every alias written out."""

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


class Spec(pydantic.BaseModel):
    """The base of every part of a file: no unknown key, no NaN. Keys and keywords may be in any letter case."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        found = {}
        for written, value in content.items():
            key = canonical(str(written))
            if key not in fields or key in found or key in content:
                key = written
            if key in fields and isinstance(value, str) and value.lower() in typing.get_args(fields[key].annotation):
                value = value.lower()
            found[key] = value
        return found


_Spec = TypeVar("_Spec", bound=Spec)


def canonical(name: str) -> str:
    """The one spelling of a name: lower case, composed accents, and underscores for spaces."""
    return "_".join(unicodedata.normalize("NFKC", name).lower().split())


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. Keys are always text, and `on`, `off`, `yes` and `no` are words, as in YAML 1.2."""
    return _Document(path).content


def validate(spec: type[_Spec], content: object, path: Path, *bases: Path) -> _Spec:
    """Check what was read from `path`, and from the `bases` that it extends, against `spec`."""
    try:
        return spec.model_validate(content)
    except pydantic.ValidationError as error:
        # A misspelt key also makes one go missing, and the misspelling is the cause.
        problems = error.errors()
        first = next((problem for problem in problems if problem["type"] == "extra_forbidden"), problems[0])
        raise error_at(_keys_of(first, content), _explain(first, spec), path, *bases) from error


def error_at(keys: Keys, message: object, path: Path, *bases: Path) -> InputError:
    """The error for a value, with the file and line that set it: `path`, or else one of the `bases`."""
    wanted = tuple(canonical(str(key)) for key in keys)
    files = [(file, _Document(file).lines) for file in (path, *bases) if file.is_file()]
    places = (
        f"{file}, line {lines[wanted[:length]]}"
        for length in range(len(wanted), 0, -1)
        for file, lines in files
        if wanted[:length] in lines
    )
    return InputError(": ".join(filter(None, (next(places, str(path)), _dotted(keys), str(message)))))


def _dotted(keys: Keys) -> str:
    return ".".join(text if text.isprintable() else repr(text) for text in (str(key)[:80] for key in keys))


def _keys_of(problem: ErrorDetails, content: Any) -> Keys:
    """Where a problem lies, without the names that pydantic puts in for the members of a union."""
    keys: list[str | int] = []
    for key in problem["loc"]:
        if isinstance(content, dict):
            content = {canonical(str(name)): value for name, value in content.items()}
            if canonical(str(key)) in content:
                content = content[canonical(str(key))]
                keys.append(key)
        elif isinstance(content, list) and isinstance(key, int) and key < len(content):
            content = content[key]
            keys.append(key)
    return [*keys, problem["loc"][-1]] if problem["type"] == "missing" else keys


def _explain(problem: ErrorDetails, spec: type[Spec]) -> str:
    kind, value, message = problem["type"], problem["input"], problem["msg"].removeprefix("Value error, ")
    comma = "Write decimals with a point, not a comma."
    if kind == "missing":
        return "this is required"
    if kind == "extra_forbidden":
        key = str(problem["loc"][-1])
        nearest = difflib.get_close_matches(key.lower(), _all_keys(spec) - {key}, n=1)
        return "unknown key." + (f" {comma}" if key.isdigit() else f" Did you mean {nearest[0]!r}?" if nearest else "")
    if kind == "too_long" and isinstance(value, list) and any(isinstance(part, int) for part in value):
        return f"{message}. {comma}"
    if isinstance(value, dict | list) or kind == "value_error":
        return message
    message = f"{message}, not {value!r:.60}."
    if isinstance(value, str) and re.fullmatch(r"[-+]?\d+,\d+", value):
        return f"{message} {comma}"
    return f"{message} Lengths are in metres, and chances from 0 to 1." if kind == "less_than_equal" else message


def _all_keys(annotation: Any) -> set[str]:
    if isinstance(annotation, type) and issubclass(annotation, Spec):
        fields = annotation.model_fields
        inner = (_all_keys(field.annotation) for field in fields.values())
        return {field.alias or name for name, field in fields.items()}.union(*inner)
    return set().union(*map(_all_keys, typing.get_args(annotation)))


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


class _Document:
    """A file's content and the line of each key. It is built from the parser's events, so limits act at once."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self._path = path
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._count = self._deepest = 0
        text = _text_of(path)
        self._events: Iterator[Any] = yaml.parse(text, _Loader)
        try:
            found = [self._value(event, ()) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            tabbed = re.match(r" *\t", "".join(text.split("\n")[line : line + 1]))
            problem = "indent with spaces, not tabs" if tabbed else f"not valid YAML: {error.problem}"
            raise InputError(f"{path}, line {line + 1}: {problem}") from error
        except yaml.YAMLError as error:
            raise InputError(f"{path}: this is not text: {str(error).splitlines()[0]}") from error
        documents = [document for document in found if document is not None]
        if not documents:
            raise InputError(f"{path}: the file is empty")
        if len(documents) > 1 or not isinstance(documents[0], dict):
            raise InputError(f"{path}: expected one document of keys and values")
        self.content: dict[str, Any] = documents[0]

    def _refuse(self, event: Any, keys: Keys, message: str) -> InputError:
        place = f"{self._path}, line {event.start_mark.line + 1}"
        return InputError(": ".join(filter(None, (place, _dotted(keys[:6]), message))))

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
            value = [self._value(item, (*keys, str(index))) for index, item in enumerate(self._members())]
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
            if event.value != "<<":
                own[event.value] = value
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise self._refuse(event, here, "only keys and values can be merged")
                merged = base | merged
        return merged | own
