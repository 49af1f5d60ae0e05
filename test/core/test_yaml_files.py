"""YAML files as people save them."""

from typing import Literal

import pytest

from eafg_core.errors import InputError
from eafg_core.files import Spec, read_yaml, validate

TEXT = "crème:\n  on: off\n  noise: 1e-3\n  sizes: [010, -.5, +2., '7']\n  kept: TRUE\n  gone:\n"
CONTENT = {"crème": {"on": "off", "noise": 0.001, "sizes": [10, -0.5, 2.0, "7"], "kept": True, "gone": None}}
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a file.yaml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_give_the_same_content(path, encoding, ending):
    path.write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_yaml(path) == CONTENT


def test_anchors_and_merge_keys_work(path):
    path.write_text("---\na: &box {x: 1, y: 2}\nb: {<<: *box, y: 3}\n---\n")
    assert read_yaml(path) == {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# only this\n", "empty"),
        ("- 1\n", "keys and values"),
        ("a: 1\n---\na: 2\n", "one document"),
        ("a:\n\tb: 1\n", "line 2: b: indent with spaces"),
        ("a:\n  b: 1\n  b: 2\n", "line 3: a.b: this key is given twice, first on line 2"),
        ("a:\n  b: [1, .NaN]\n", "line 2: a.b.1: .NaN is not a finite number"),
        ("a: 1e999\n", "not a finite number"),
        ("a: [1, 2\nb: 3\n", "line 2: not valid YAML"),
        ("a: !!python/name:os.getcwd ''\n", "tag .* is not supported"),
        ("a: &a [*a]\n", "no finished anchor"),
        ("a: \x01\n", "not text"),
        (BOMB, "more than 100,000 values"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: " + "[" * 40 + "]" * 40, "nested more than 32 deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(40)), "nested more than"),
        ("#" * 1_000_001, "larger than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=f"a file.yaml.*{message}"):
        read_yaml(path)


class Door(Spec):
    hinge: Literal["left", "right"]
    width: float


class Room(Spec):
    front_door: Door


def test_keys_and_keywords_may_be_in_any_case(path):
    path.write_text("Front Door: {HINGE: Left, Width: 1}")
    assert validate(Room, read_yaml(path), path).front_door == Door(hinge="left", width=1.0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("width: NaN", "line 3: front_door.width: .*finite"),
        ("width: 0,8", "line 3: front_door.width: .*point, not a comma"),
        ("widht: 0.8", "line 3: front_door.widht: unknown key. Did you mean 'width'"),
        ("", "line 1: front_door.width: this is required"),
    ],
)
def test_a_wrong_value_is_refused_with_its_key_and_line(path, line, message):
    path.write_text(f"front_door:\n  hinge: left\n  {line}\n")
    with pytest.raises(InputError, match=message):
        validate(Room, read_yaml(path), path)
