"""Resolving the paths and the names of bundled files that users write."""

import os
from collections.abc import Mapping
from pathlib import Path

from eafg_core.errors import InputError, unknown
from eafg_core.files.names import canonical

DATA = Path(__file__).parent.parent / "data"


def path_from(folder: Path, written: str | Path) -> Path:
    """A path that may begin with `~`, or have been written on Windows. It need not exist."""
    return folder / os.path.expanduser(str(written).replace("\\", "/"))


def find_file(what: str, written: str | Path, bundled: Mapping[str, Path], folder: Path = Path()) -> Path:
    """The bundled file of that name, in any letter case, or else the user's own, from `folder`."""
    if (name := canonical(str(written))) in bundled:
        return bundled[name]
    if os.path.isfile(path := path_from(folder, written)):
        return path
    if str(written) and os.path.isdir(path):
        raise InputError(f"{path} is a folder, and a {what} is a YAML file")
    beside = [str(Path(written).with_name(other.name)) for other in _alike(path)]
    raise unknown(f"{what} or file", str(written), [*bundled, *beside])


def _alike(path: Path) -> list[Path]:
    """The YAML files in its folder that begin as it does."""
    try:
        start = path.name[:3].lower()
        return [other for other in path.parent.glob("*.y*ml") if start and other.name.lower().startswith(start)][:10]
    except (OSError, ValueError):
        return []
