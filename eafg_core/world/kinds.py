"""Object kinds: the shapes that the robot is told about. Which objects a scene holds, it is not told."""

import difflib
import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pydantic

from eafg_core.errors import InputError
from eafg_core.files import DATA, Spec, canonical, checked_name, one_or_many, read_yaml, validate
from eafg_core.world.cavities import Cavity, find_cavity
from eafg_core.world.decomposition import convex_pieces, symmetry_of
from eafg_core.world.meshes import read_mesh
from eafg_core.world.solids import GREY, Colour, Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, rotation, shift, transform, upright

_WALL_PIECES = 16


@dataclass(frozen=True, eq=False)
class Kind:
    """A shape. Its frame is at the middle of its underside, with z up and x along a long object."""

    name: str
    solids: tuple[Solid, ...]
    traits: frozenset[str] = frozenset()
    """`lid`, `shaker`, `upright` for what must not be tipped when carried, and any that a user's action asks for."""
    cavity: Cavity | None = None
    symmetry: int = 1
    """The shape repeats this many times in a turn about z; 0 when it is round."""
    mass: float = 0.2

    @property
    def is_measured(self) -> bool:
        """Whether it is an instance's own shape, which is some millimetres off where it was seen."""
        return not self.name

    @cached_property
    def body(self) -> tuple[Solid, ...]:
        """The solids that collide."""
        return tuple(solid for solid in self.solids if not solid.paint)

    @cached_property
    def vertices(self) -> Array:
        return np.vstack([solid.vertices for solid in self.body])

    @cached_property
    def size(self) -> Array:
        """Extents along x, y and z."""
        return np.ptp(self.vertices, axis=0)

    @cached_property
    def radius(self) -> float:
        """The farthest that the shape reaches from its z axis."""
        return float(np.hypot(self.vertices[:, 0], self.vertices[:, 1]).max())

    @cached_property
    def reach(self) -> float:
        """The farthest that the shape reaches from its origin."""
        return float(np.linalg.norm(self.vertices, axis=1).max())

    @cached_property
    def flips(self) -> tuple[Transform, ...]:
        """The half turns, about x or y through its middle, after which the shape is as before: a can's, or a box's."""
        middle = shift(*(self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2)
        turns = (middle @ rotation(axis, math.pi) @ invert(middle) for axis in np.eye(3)[:2])
        some = self.vertices[:: 1 + len(self.vertices) // 500]
        return tuple(t for t in turns if np.min([s.outside(apply(t, some)) for s in self.body], axis=0).max() < 0.001)

    def aligned(self, pose: Transform, reference: Transform) -> Transform:
        """Of the poses that look the same as `pose`, the one turned most like `reference`."""
        if pose[:3, 2] @ reference[:3, 2] < 0 and self.flips:
            return min(
                (self._spun(pose @ flip, reference) for flip in self.flips), key=lambda p: np.abs(p - reference).sum()
            )
        return self._spun(pose, reference)

    def _spun(self, pose: Transform, reference: Transform) -> Transform:
        (xx, xy), (yx, yy) = pose[:3, :2].T @ reference[:3, :2]
        turn = math.atan2(yx - xy, xx + yy)
        if self.symmetry:
            step = math.tau / self.symmetry
            turn = round(turn / step) * step
        return pose @ upright(0.0, 0.0, 0.0, turn)

    def displacement(self, a: Transform, b: Transform) -> float:
        """The farthest that a point of the shape lies from itself between two poses, symmetry aside."""
        moved = apply(self.aligned(a, b), self.vertices) - apply(b, self.vertices)
        return float(np.linalg.norm(moved, axis=1).max())


Length = Annotated[float, pydantic.Field(gt=0, le=1)]
_Share = Annotated[float, pydantic.Field(ge=0, le=1)]
_Colour = tuple[_Share, _Share, _Share]


class MeshPart(NamedTuple):
    """A mesh file in a kind, which only a simulator reads for more than its shape."""

    path: Path
    pose: Transform
    """The file's frame in the kind's."""
    colour: Colour | None
    """If one is given in place of the file's own."""


class Built(NamedTuple):
    kind: Kind
    primitives: tuple[Solid, ...]
    """The solids that stand for no mesh."""
    meshes: tuple[MeshPart, ...]


class _Part(NamedTuple):
    """In the kind's frame."""

    solids: list[Solid]
    triangles: Array
    mesh: MeshPart | None


class PartSpec(Spec):
    """One part of a kind. Exactly one of the shape keys is given."""

    box: tuple[Length, Length, Length] | None = None
    cylinder: tuple[Length, Length] | None = None
    """Diameter and height."""
    ellipsoid: tuple[Length, Length, Length] | None = None
    mesh: str | None = None
    """A mesh file in metres, from `mesh_folder` or else from this file's folder. It keeps its hollows and texture."""
    at: tuple[float, float, float] | None = None
    """The part's centre. By default the part stands on the kind's origin."""
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Degrees."""
    taper: Annotated[float, pydantic.Field(gt=0, le=1)] = 1.0
    colour: _Colour = GREY
    """Red, green and blue, from 0 to 1."""
    grip: bool = True
    paint: bool = False

    def _part(self, folder: Path) -> _Part:
        if sum(shape is not None for shape in (self.box, self.cylinder, self.ellipsoid, self.mesh)) != 1:
            raise InputError("a part takes exactly one of box, cylinder, ellipsoid and mesh")
        triangles, middle, path = np.zeros((0, 3, 3)), np.zeros(3), folder / str(self.mesh)
        if self.box:
            solids = [Solid("box", self.box)]
        elif self.cylinder:
            solids = [Solid("cylinder", (self.cylinder[0], self.cylinder[0], self.cylinder[1]), taper=self.taper)]
        elif self.ellipsoid:
            solids = [Solid("ellipsoid", self.ellipsoid)]
        else:
            vertices, faces = read_mesh(path)
            middle = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
            vertices -= middle
            solids, triangles = list(convex_pieces(vertices, faces)), vertices[faces]
        turn = transform(rpy=np.radians(self.rpy))
        lowest = min(float(apply(turn, solid.vertices)[:, 2].min()) for solid in solids)
        pose, grip = shift(*self.at or (0.0, 0.0, -lowest)) @ turn, self.grip and not self.paint
        placed = [replace(solid.at(pose), colour=self.colour, grip=grip, paint=self.paint) for solid in solids]
        given = self.colour if "colour" in self.model_fields_set else None
        return _Part(
            placed, apply(pose, triangles), MeshPart(path, pose @ shift(*-middle), given) if self.mesh else None
        )


class VesselSpec(Spec):
    """A round, open container."""

    diameter: Length
    height: Length
    wall: Length = 0.008
    colour: _Colour = GREY
    """Red, green and blue, from 0 to 1."""

    def _solids(self) -> list[Solid]:
        # The wall is hollow, so it is made of convex pieces.
        radius = (self.diameter - self.wall) / 2
        chord = self.diameter * math.tan(math.pi / _WALL_PIECES)
        piece = Solid("box", (self.wall, chord, self.height), shift(radius, 0, self.height / 2), self.colour, grip=True)
        bottom = Solid("cylinder", (2 * radius, 2 * radius, self.wall), shift(z=self.wall / 2), self.colour)
        return [bottom, *(piece.at(rotation((0, 0, 1), math.tau * i / _WALL_PIECES)) for i in range(_WALL_PIECES))]


def _trait(written: str) -> str:
    trait = checked_name(canonical(written))
    nearest = difflib.get_close_matches(trait, ("lid", "shaker", "upright"), n=1, cutoff=0.8)
    if nearest and nearest[0] != trait:
        raise ValueError(f"did you mean {nearest[0]!r}? A trait of your own must differ more from it than {trait!r}")
    return trait


class KindSpec(PartSpec):
    """A kind in a file: one shape, or `parts`, or a `vessel` with or without parts."""

    parts: tuple[PartSpec, ...] = ()
    vessel: VesselSpec | None = None
    traits: Annotated[tuple[Annotated[str, pydantic.AfterValidator(_trait)], ...], one_or_many(str)] = ()
    """`lid`, `shaker`, `upright` for what must not be tipped, or a word that an action of your own asks for."""
    symmetry: Annotated[int, pydantic.Field(ge=0)] | None = None
    mass: Annotated[float, pydantic.Field(gt=0)] = 0.2

    def build(self, name: str, folder: Path) -> Kind:
        """The kind, with mesh files looked up in `folder`."""
        return self.built(name, folder).kind

    def built(self, name: str, folder: Path) -> Built:
        """As `build`, with what it takes to draw the kind."""
        parts = self.parts if self.parts or self.vessel else (self,)
        built = [part._part(folder) for part in parts]
        solids = [solid for part in built for solid in part.solids]
        primitives = [solid for part in built if not part.mesh for solid in part.solids]
        meshes = [part.mesh for part in built if part.mesh]
        cavity, traits, symmetry = None, set(self.traits), self._own_symmetry()
        if self.vessel:
            solids, primitives = self.vessel._solids() + solids, self.vessel._solids() + primitives
            cavity = Cavity(self.vessel.diameter / 2 - self.vessel.wall, self.vessel.wall, self.vessel.height)
        elif len(parts) == 1 and parts[0].mesh and not parts[0].at:
            centring, cavity, symmetry = _centring(solids, built[0].triangles)
            solids = [solid.at(centring) for solid in solids]
            meshes = [mesh._replace(pose=centring @ mesh.pose) for mesh in meshes]
        elif any(part.mesh for part in parts) and (body := [solid for solid in solids if not solid.paint]):
            cavity, _ = find_cavity(body, np.zeros(2)) or (None, None)
        if not self.grip:
            solids = [replace(solid, grip=False) for solid in solids]
        if cavity or "shaker" in traits:
            traits.add("upright")
        symmetry = symmetry if self.symmetry is None else self.symmetry
        kind = Kind(name, tuple(solids), frozenset(traits), cavity, symmetry, self.mass)
        return Built(kind, tuple(primitives), tuple(meshes))

    def _own_symmetry(self) -> int:
        if self.parts or self.mesh or any(self.rpy) or self.at:
            return 1
        extents = self.box or self.ellipsoid
        if extents is None:
            return 0
        return 2 if extents[0] != extents[1] else 4 if self.box else 0


def _centring(pieces: list[Solid], triangles: Array) -> tuple[Transform, Cavity | None, int]:
    """What moves a mesh's middle, or its cavity's, onto the z axis, that cavity, and the mesh's symmetry."""
    middle = (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) * (0.5, 0.5, 0.0)
    symmetry = symmetry_of(triangles - middle)
    cavity, axis = find_cavity(pieces, None if symmetry == 1 else middle[:2]) or (None, middle[:2])
    return shift(*-axis), cavity, symmetry


@cache
def bundled_kinds() -> dict[str, Kind]:
    """The kinds that come with the product, by name."""
    path = DATA / "kinds.yaml"
    return {name: validate(KindSpec, spec, path).build(name, DATA) for name, spec in read_yaml(path).items()}
