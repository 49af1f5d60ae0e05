"""Reads a mesh file's materials, textures and vertex colours, through trimesh."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from eafg_core.errors import InputError
from eafg_core.files import path_from
from eafg_core.world.kinds import MeshPart
from eafg_core.world.solids import GREY, Colour
from eafg_core.world.transforms import Transform, apply
from eafg_sim.assets.surfaces import Surface

_WHITE = np.full((1, 1, 3), 255, np.uint8)
_LARGEST = 2048
"""Texels along a side. A head camera resolves no more."""
_GAMMA = 2.2


def surfaces_of(part: MeshPart, *, strict: bool) -> list[Surface]:
    """One for each material. With `strict`, a file that the mesh names must be there; else it is drawn without it."""
    import trimesh  # slow to import, and most scenes have no mesh

    files: Any = _Files(part.path.parent)
    try:
        scene: Any = trimesh.load_scene(part.path, resolver=files, process=False)
        scene = scene.convert_units("meters") if scene.units else scene
        meshes = [mesh for mesh in scene.dump() if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)]
        linear = part.path.suffix.lower() in (".glb", ".gltf")
        surfaces = [_surface(mesh, part.pose, part.colour, linear=linear) for mesh in meshes]
    except Exception as error:  # each of trimesh's readers fails in a way of its own
        raise InputError(f"cannot read the colours of the mesh {part.path}: {error}") from error
    if strict and files.faults and part.colour is None:
        raise InputError(f"{part.path} needs {files.faults[0]}. Put it there, or give the kind a `colour`.")
    return surfaces


class _Files:
    """trimesh's resolver for what a mesh file names. trimesh itself passes over a missing file without a word."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.faults = folder, list[str]()

    def __getitem__(self, name: str) -> bytes:
        # A texture's name may follow options, or be a path on the machine that made it.
        written = path_from(self._folder, re.sub(r"^(-\w+( +([-+.\d]+|on|off))+ +)+", "", name.strip()))
        path = next((each for each in (written, self._folder / written.name) if each.is_file()), written)
        what = {".mtl": "material file", ".bin": "file"}.get(path.suffix.lower(), "texture")
        try:
            content = path.read_bytes()
            if what == "texture":
                from PIL import Image  # most scenes have no texture

                Image.open(io.BytesIO(content)).load()
        except OSError as error:
            self.faults.append(f"the {what} {path}, which {'cannot be read' if path.exists() else 'is missing'}")
            raise KeyError(name) from error
        return content

    get = __getitem__


def _surface(mesh: Any, pose: Transform, colour: Colour | None, *, linear: bool) -> Surface:
    """glTF's tints are `linear` in light, where a texture and all other formats have a screen's gamma."""
    faces, visual = np.array(mesh.faces, np.int64), mesh.visual
    uv, texture, tints = np.zeros((len(mesh.vertices), 2)), _WHITE, None
    if colour is None and visual.kind == "texture":
        material = visual.material
        image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
        factor = getattr(material, "baseColorFactor", None)
        # Where there is no material, trimesh makes up a picture of 2 by 2.
        if image is not None and visual.uv is not None and (image.format or image.size != (2, 2)):
            uv, texture, tints = (
                np.nan_to_num(visual.uv[:, :2]),
                _rgb(image),
                np.full(3, 255) if factor is None else factor,
            )
        elif "color" in visual.vertex_attributes:
            painted = visual.vertex_attributes["color"]
            tints = painted[faces] * (255 / np.iinfo(painted.dtype).max if painted.dtype.kind == "u" else 255)
        elif image is None:
            tints = factor if factor is not None else getattr(material, "diffuse", None)
    elif colour is None and visual.kind:
        tints = visual.vertex_colors[faces] if visual.kind == "vertex" else visual.face_colors[:, None]
    shades = np.array(colour or GREY) if tints is None else (tints[..., :3] / 255) ** (1 / _GAMMA if linear else 1)
    vertices = np.ascontiguousarray(apply(pose, np.array(mesh.vertices)))
    return Surface(vertices, faces, np.array(uv, float), texture, np.broadcast_to(shades, (len(faces), 3, 3)).copy())


def _rgb(image: Any) -> Any:
    rgb = image.convert("RGB")
    rgb.thumbnail((_LARGEST, _LARGEST))
    return np.array(rgb)
