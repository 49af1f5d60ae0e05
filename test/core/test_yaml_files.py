"""YAML files as people save them."""

from typing import Literal

import pytest

from eafg_core.errors import InputError
from eafg_core.files import Spec, path_from, read_yaml, validate

TEXT = "crème:\n  on: off\n  noise: 1e-3\n  sizes: [010, -.5, +2., '7']\n  kept: TRUE\n  gone:\n"
CONTENT = {"crème": {"on": "off", "noise": 0.001, "sizes": [10, -0.5, 2.0, "7"], "kept": True, "gone": None}}
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a file.yaml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_give_the_same_content(path, encoding, ending):
    path.write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_yaml(path) == CONTENT


@pytest.mark.parametrize(
    ("name", "encoding"), [("молоко", "cp1251"), ("crème", "cp1252"), ("milk", "utf-32"), ("milk", "utf-32-be")]
)
def test_another_encoding_is_refused_and_never_guessed(path, name, encoding):
    path.write_bytes(f"{name}: 1\n".encode(encoding))
    with pytest.raises(InputError, match=r"a file\.yaml: .*save it as UTF-8"):
        read_yaml(path)


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("a:\n\xa0\xa0b:\xa01\n", {"b": 1}),
        ("a:\t1\t# one\n\t\n\t# two\n", 1),
        ('{\n\t"a": [\n\t\t1,\n\t\t"\\ud83c\\udf4b"\n\t]\n}', [1, "\N{LEMON}"]),
        ("a: [2024-05-01, 1_2, 0x10, !!str 5, \N{MINUS SIGN}.5e1]", ["2024-05-01", "1_2", "0x10", "5", -5.0]),
        ("a: >\n \n  two\n  lines\n", "\ntwo lines\n"),
        ("%YAML 1.1\n---\na: {on: no, 7: }", {"on": "no", "7": None}),
    ],
)
def test_white_space_and_scalars_are_read_as_they_were_meant(path, text, content):
    path.write_text(text, encoding="utf-8")
    assert read_yaml(path) == {"a": content}


def test_a_backslash_always_parts_folders(tmp_path):
    (tmp_path / "parts\\tofu.stl").touch()
    assert path_from(tmp_path, "parts\\tofu.stl") == tmp_path / "parts" / "tofu.stl"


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
        ("a: &a [*a]\n", "nested more than 32 deep"),
        ("a: *b\n", "line 1: .*undefined alias"),
        ('a: "\\U99999999"', "not valid YAML"),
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
