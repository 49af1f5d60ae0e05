"""Scene inheritance: a file is merged with those that it `extends`."""

import difflib
import os
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from eafg_core.files import Keys, canonical, error_at, find_file, layers_of, path_from
from eafg_core.files.document import Document
from eafg_sim.scenes.ordinary_kitchen import ordinary_kitchen
from eafg_sim.scenes.random_kitchen import random_kitchen

_DATA = Path(__file__).parent.parent / "data"
_GENERATED = {_DATA / "random": random_kitchen, _DATA / "ordinary": ordinary_kitchen}
"""The scenes that are drawn from the seed, by the paths that stand for them."""
_SECTIONS = {
    "fixtures": "{type: table, at: [2, -2], size: [1, 0.7, 0.75]}",
    "kinds": "{box: [0.1, 0.05, 0.05]}",
    "objects": "{in: fridge}",
}
"""Each with an example of an entry."""
_PLACES = {"in", "on", "behind"}
_SPOT = {"at", "side", "yaw"}
_TURNS = {"lying", "rpy"}
_SHAPES = {"box", "cylinder", "ellipsoid", "mesh", "parts"}


def merged_layers(source: str | Path, seed: int) -> tuple[dict[str, Any], list[Path]]:
    """A scene's content with all that it extends, and the files that it came from, the outermost first."""
    bundled = {path.stem: path for path in (*_DATA.glob("*.yaml"), *_GENERATED)}
    layers = layers_of("scene", find_file("scene", source, bundled), bundled, lambda path: _read(path, seed))
    content: dict[str, Any] = {}
    mesh_folder = _mesh_folder(layers)
    for path, written in reversed(layers.items()):
        layer = _with_mesh_paths(written, mesh_folder if written.get("mesh_folder") else path.parent.absolute())
        # A heading whose entries are all commented out removes nothing.
        changes = {key: value for key, value in layer.items() if value is not None or key not in _SECTIONS}
        content = _merged(_rehomed(content, changes.get("objects")), changes, (), path)
    return content, list(layers)


def _read(path: Path, seed: int) -> dict[str, Any]:
    if path in _GENERATED:
        return _GENERATED[path](seed)
    document = Document(path)
    # An entry that was left unfinished would read as null, and be taken out without a word.
    for keys in document.blanks:
        if len(keys) == 2 and keys[0] in _SECTIONS:
            raise error_at(keys, f"it has no value. Give one such as {_SECTIONS[keys[0]]}, or null to remove it.", path)
    content: dict[str, Any] = _canonical(document.content, (), path)
    return content


def _canonical(value: Any, keys: Keys, path: Path) -> Any:
    """The value with its keys and names in canonical spelling. Paths stay as they are."""
    if isinstance(value, list):
        return [_canonical(item, (*keys, index), path) for index, item in enumerate(value)]
    if isinstance(value, dict):
        found: dict[str, Any] = {}
        for written, item in value.items():
            if (key := canonical(written)) in found:
                raise error_at((*keys, key), "this key is given twice, in two spellings", path)
            found[key] = _canonical(item, (*keys, key), path)
        return found
    if not isinstance(value, str) or keys in (("extends",), ("mesh_folder",)) or keys[-1] == "mesh":
        return value
    return canonical(value)


def _mesh_folder(layers: Mapping[Path, dict[str, Any]]) -> Path:
    """The outermost `mesh_folder`."""
    for path, layer in layers.items():
        if isinstance(written := layer.get("mesh_folder"), str) and written:
            if not os.path.isdir(folder := path_from(path.parent.absolute(), written)):
                raise error_at(
                    ["mesh_folder"], f"there is no folder {folder}. Name the one that holds the meshes.", path
                )
            return folder
    return Path()


def _with_mesh_paths(value: Any, folder: Path, key: str = "") -> Any:
    """The value with each `mesh` resolved against a folder."""
    if isinstance(value, list):
        return [_with_mesh_paths(item, folder) for item in value]
    if isinstance(value, dict):
        return {name: _with_mesh_paths(item, folder, name) for name, item in value.items()}
    return str(path_from(folder, value)) if key == "mesh" and isinstance(value, str) else value


def _rehomed(content: dict[str, Any], changes: object) -> dict[str, Any]:
    """The content with whatever is in, on or behind an object that is taken out moved to that object's place."""
    objects = content.get("objects")
    if not isinstance(objects, dict) or not isinstance(changes, dict):
        return content
    objects = {name: dict(entry) if isinstance(entry, dict) else entry for name, entry in objects.items()}
    entries = {name: entry for name, entry in objects.items() if isinstance(entry, dict)}
    for gone in (name for name in entries if name in changes and changes[name] is None):
        for name, entry in entries.items():
            if name != gone and gone in [entry.get(key) for key in _PLACES]:
                for key in _PLACES | _SPOT:
                    entry.pop(key, None)
                entry |= {key: value for key, value in entries[gone].items() if key in _PLACES}
    return {**content, "objects": objects}


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any], keys: tuple[str, ...], path: Path) -> dict[str, Any]:
    result = {key: value for key, value in base.items() if key not in _superseded(base, changes, keys)}
    for key, value in changes.items():
        if keys == ("fixtures",) and key not in base:
            _refuse_loose_unit(key, value, base, path)
        if value is None:
            _refuse_misspelling(key, base, keys, path)
            result.pop(key, None)
        elif isinstance(value, dict):
            # An object that moves goes last, so that those already there keep their spots.
            old = result.pop(key, None) if keys == ("objects",) and _PLACES & set(value) else result.get(key)
            result[key] = _merged(old if isinstance(old, dict) else {}, value, (*keys, key), path)
        else:
            result[key] = value
    return result


def _superseded(base: Mapping[str, Any], changes: Mapping[str, Any], keys: tuple[str, ...]) -> set[str]:
    """The keys of an entry that lose their meaning by these changes."""
    section = keys[0] if len(keys) == 2 else ""
    given = {key for key, value in changes.items() if value is not None}
    if section == "objects" and given & _PLACES:
        return _PLACES | _SPOT | _TURNS
    if section == "objects":
        return {key for rivals in ({"at", "side"}, _TURNS) if given & rivals for key in rivals}
    if section == "kinds" and given & _SHAPES:
        return _SHAPES
    if section == "fixtures" and "type" in given and changes["type"] != base.get("type"):
        return set(base) - ({"yaw"} if changes["type"] == "run" else {"at", "yaw", "size"})
    return set()


def _refuse_loose_unit(name: str, change: object, fixtures: Mapping[str, Any], path: Path) -> None:
    """A unit is changed or removed within its run. Only `search` goes by its name alone."""
    if isinstance(change, dict) and ("type" in change or list(change) == ["search"]):
        return
    for (label, run), row in product(fixtures.items(), ("units", "back")):
        if isinstance(run, dict) and isinstance(run.get(row), dict) and name in run[row]:
            nested = f"{label}: {{{row}: {{{name}: {'null' if change is None else '{...}'}}}}}"
            raise error_at(("fixtures", name), f"this is a unit of the run {label}. Write `{nested}`", path)


def _refuse_misspelling(key: str, base: Mapping[str, Any], keys: tuple[str, ...], path: Path) -> None:
    if key not in base and len(keys) == 1 and (nearest := difflib.get_close_matches(key, base, n=1, cutoff=0.85)):
        raise error_at((*keys, key), f"there is nothing of this name to remove. Did you mean {nearest[0]!r}?", path)
