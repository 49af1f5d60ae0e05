"""SDF for rigid bodies that are made of convex solids."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import Element

import cv2
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from trimesh.exchange.obj import export_obj

from eafg_core.world.solids import Colour, Solid, triangles_of
from eafg_core.world.transforms import Array, Transform
from eafg_sim.assets.surfaces import Surface

Content: TypeAlias = Element | str | float | Sequence[float] | Array
CONTACTS = "/eafg/contacts"
EVERYTHING, FLOOR, ROLLING = 0xFF, 0x01, 0x02
"""Collision bitmasks: two shapes collide when theirs share a bit."""


def tag(label: str, /, *content: Content, **attributes: str) -> Element:
    """An element with children, or with text."""
    element = Element(label, attributes)
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif isinstance(part, bool):
            element.text = str(part).lower()
        else:
            element.text = part if isinstance(part, str) else " ".join(f"{x:.9g}" for x in np.ravel(part))
    return element


def fields(label: str, /, **values: Content) -> Element:
    """An element with a child for each keyword."""
    return tag(label, *(tag(key, value) for key, value in values.items()))


def pose(matrix: Transform) -> Element:
    turn = Rotation.from_matrix(matrix[:3, :3]).as_quat()
    return tag("pose", np.concatenate([matrix[:3, 3], turn]), rotation_format="quat_xyzw")


def plugin(name: str, filename: str, /, **values: Content) -> Element:
    return tag("plugin", *fields("plugin", **values), filename=filename, name=name)


def system(name: str, library: str, **values: Content) -> Element:
    return plugin(f"gz::sim::systems::{name}", f"gz-sim-{library}-system", **values)


def plain(name: str, taken: set[str]) -> str:
    """A unique name that is valid in SDF, topics and file systems. It is added to `taken`."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    word = re.sub(r"\W+", "_", letters).strip("_") or "unnamed"
    while word in taken or word == "world":
        word += "_"
    taken.add(word)
    return word


def mass_properties(solids: Sequence[Solid], mass: float) -> tuple[Array, Array]:
    """The centre of mass and the inertia tensor of solids of uniform density."""
    if not solids:
        return np.zeros(3), np.zeros((3, 3))
    measured = trimesh.triangles.mass_properties(np.vstack([triangles_of(solid) for solid in solids]))
    return measured["center_mass"], measured["inertia"] * mass / measured["mass"]


def inertial(solids: Sequence[Solid], mass: float, least: float = 0.0, *, balanced: bool = False) -> Element:
    """The `inertial` element, with `least` (kg m^2) added to each principal moment.

    A `balanced` body has its centre of mass on its z axis, as if by a counterweight, and is as hard to turn about it.
    """
    centre, inertia = mass_properties(solids, mass)
    if balanced:
        arm = centre * (1.0, 1.0, 0.0)
        centre, inertia = centre - arm, inertia + mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    inertia = inertia + least * np.eye(3)
    moments = {f"i{'xyz'[a]}{'xyz'[b]}": inertia[a, b] for a in range(3) for b in range(a, 3)}
    return tag("inertial", tag("pose", [*centre, 0, 0, 0]), tag("mass", mass), fields("inertia", **moments))


def contact_sensor(link: Element) -> Element:
    """A contact sensor on all of a link's collision shapes."""
    shapes = (tag("collision", shape.attrib["name"]) for shape in link.findall("collision"))
    return tag("sensor", tag("contact", *shapes, tag("topic", CONTACTS)), name="touch", type="contact")


class Shapes:
    """Builds `collision` and `visual` elements, and writes their meshes into `meshes`, beside the world's file."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._count = folder, 0
        (folder / "meshes").mkdir(exist_ok=True)

    def collision(self, name: str, solid: Solid, friction: float, mask: int = EVERYTHING) -> Element:
        if solid.shape == "box":
            placing, geometry = solid.pose, tag("geometry", fields("box", size=solid.size))
        elif solid.shape == "ellipsoid" and len(set(solid.size)) == 1:
            placing, geometry = solid.pose, tag("geometry", fields("sphere", radius=solid.size[0] / 2))
        else:
            placing, geometry = np.eye(4), self._mesh(triangles_of(solid))
        rubbing = tag("friction", fields("ode", mu=friction, mu2=friction))
        surface = tag("surface", rubbing, fields("contact", collide_bitmask=mask))
        return tag("collision", pose(placing), geometry, surface, name=name)

    def visuals(self, solids: Sequence[Solid]) -> list[Element]:
        """One for each colour."""
        return [
            self.visual(np.vstack([triangles_of(solid) for solid in solids if solid.colour == colour]), colour)
            for colour in dict.fromkeys(solid.colour for solid in solids)
        ]

    def visual(self, triangles: Array, colour: Colour) -> Element:
        # Gazebo takes colours as linear, and applies the screen's gamma itself.
        linear = [*np.power(colour, 2.2), 1.0]
        material = fields("material", ambient=linear, diffuse=linear, specular=[0.02, 0.02, 0.02, 1])
        return tag("visual", self._mesh(triangles), material, name=f"visual_{self._count}")

    def textured(self, surface: Surface) -> Element:
        """A mesh's own triangles, normals and colours."""
        self._count += 1
        name, (image, uv) = f"meshes/{self._count}", surface.baked()
        (self._folder / f"{name}.png").write_bytes(cv2.imencode(".png", image[..., ::-1])[1].tobytes())
        corners = surface.vertices[surface.faces].reshape(-1, 3)
        mesh = trimesh.Trimesh(
            corners,
            np.arange(len(corners)).reshape(-1, 3),
            vertex_normals=surface.normals.reshape(-1, 3),
            visual=trimesh.visual.TextureVisuals(uv.reshape(-1, 2)),
            process=False,
        )
        text = export_obj(mesh, include_normals=True, digits=6)
        # The material is the SDF's, below.
        (self._folder / f"{name}.obj").write_text(re.sub(r"(?m)^(mtllib|usemtl) .*\n", "", text))
        material = fields("material", ambient=[1, 1, 1, 1], diffuse=[1, 1, 1, 1], specular=[0.02, 0.02, 0.02, 1])
        material.append(tag("pbr", fields("metal", albedo_map=f"{name}.png", metalness=0.0, roughness=1.0)))
        material.append(tag("double_sided", True))
        geometry = tag("geometry", fields("mesh", uri=f"{name}.obj"))
        return tag("visual", geometry, material, name=f"visual_{self._count}")

    def _mesh(self, triangles: Array) -> Element:
        self._count += 1
        name, corners = f"meshes/{self._count}.stl", triangles.reshape(-1, 3)
        trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False).export(self._folder / name)
        return tag("geometry", fields("mesh", uri=name))
