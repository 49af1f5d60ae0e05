"""Reading a mesh file."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.world.transforms import Array


def read_mesh(path: Path) -> tuple[Array, NDArray[np.int64]]:
    """The vertices in metres, and the triangles as rows of their indices. A COLLADA file's `<unit>` is applied."""
    import trimesh  # slow to import, and most commands read no mesh

    if not os.path.isfile(path):
        lack = "there is no such file" if os.path.isdir(path.parent) else f"there is no folder {path.parent}"
        raise InputError(f"cannot read the mesh {path}: {lack}")
    try:
        mesh = trimesh.load_mesh(path, process=False)
        if mesh.units:
            mesh.convert_units("meters")
    except Exception as error:  # each of trimesh's readers fails in a way of its own
        raise InputError(f"cannot read the mesh {path}: {error}") from error
    if mesh.is_empty:
        raise InputError(f"cannot read the mesh {path}: it holds no triangles")
    return np.array(mesh.vertices), np.array(mesh.faces)
