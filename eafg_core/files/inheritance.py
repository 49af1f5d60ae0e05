"""Files that extend one another."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from eafg_core.errors import InputError
from eafg_core.files.errors import error_at
from eafg_core.files.paths import find_file

LONGEST_CHAIN = 32


def layers_of(
    what: str, path: Path, bundled: Mapping[str, Path], read: Callable[[Path], dict[str, Any]]
) -> dict[Path, dict[str, Any]]:
    """What `read` gives for a file and for each that it extends, the outermost first, without the key `extends`."""
    layers = {path: read(path)}
    while (name := layers[path].pop("extends", None)) is not None:
        try:
            path = _base(what, name, bundled, list(layers))
        except InputError as error:
            raise error_at(["extends"], error, path) from error
        layers[path] = read(path)
    return layers


def _base(what: str, name: object, bundled: Mapping[str, Path], paths: list[Path]) -> Path:
    if not isinstance(name, str):
        raise InputError(f"expected the name of one {what} or file")
    base = find_file(what, name, bundled, paths[-1].parent)
    if base.resolve() in [path.resolve() for path in paths]:
        raise InputError("a cycle: " + " extends ".join(path.name for path in (*paths, base)))
    if len(paths) >= LONGEST_CHAIN:
        raise InputError(f"more than {LONGEST_CHAIN} files extend one another")
    return base
