"""The schema of a scene file."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

import pydantic

from eafg_core.files import Spec, one_or_many
from eafg_core.world.fixtures import AnyFixture
from eafg_core.world.kinds import KindSpec

MAX_ENTRIES = 200
"""Of fixtures, of kinds and of objects."""
ALL = "all"

Chance = Annotated[float, pydantic.Field(ge=0, le=1)]
Coordinate = Annotated[float, pydantic.Field(ge=-50, le=50)]
Angle = Annotated[float, pydantic.Field(ge=-360, le=360)]


class SceneError(Exception):
    """A value that is well formed but wrong. The loader adds its file and line."""

    def __init__(self, message: object, *keys: str | int) -> None:
        super().__init__(str(message))
        self.keys = keys


OnError = Callable[[SceneError], None]
"""An error callback. If it returns, loading goes on without the wrong entry."""


class Faults(Spec):
    unknown: Annotated[tuple[str, ...], one_or_many(str)] = ()
    """The kinds that the robot is not told of, by name or by shape, or `all`."""
    jammed: Annotated[tuple[str, ...], one_or_many(str)] = ()
    """Joints that never move."""
    slip: Chance = 0.0
    """That a grasp of an object or a handle fails."""
    pose_noise: Annotated[float, pydantic.Field(ge=0, le=0.1)] = 0.0
    """The standard deviation, in metres, of where an object shows in a frame."""
    missed_detections: Chance = 0.0
    """That a visible object has no label in a frame."""
    labels: bool = True
    """Whether frames have a label image, which no real camera gives."""
    markers: bool = False
    """Whether objects and furniture bear the markers that `eafg markers` prints."""
    unmarked: Annotated[tuple[str, ...], one_or_many(str)] = ()
    """The objects, joints and fixtures that bear no marker all the same."""
    depth_noise: Annotated[float, pydantic.Field(ge=0, le=0.02)] = 0.0
    """The standard deviation, in metres, of depth at 1 m. It grows with the square of the distance."""
    depth_holes: Annotated[float, pydantic.Field(ge=0, le=0.9)] = 0.0
    """The share of a depth image that is lost in blots. Behind edges more is."""
    depth_unit: Literal["m", "mm"] = "m"
    """With mm, depth comes in whole millimetres."""
    blur: Annotated[float, pydantic.Field(ge=0, le=10)] = 0.0
    """The standard deviation, in pixels, of a Gaussian blur of the colour image."""
    colour_noise: Annotated[float, pydantic.Field(ge=0, le=0.3)] = 0.0
    """The standard deviation of noise in the colour image, as a share of white."""
    light: Annotated[float, pydantic.Field(ge=0.05, le=1)] = 1.0
    """The brightness of the colour image, as a share of that in good light."""

    def hides(self, kind: str) -> bool:
        """Whether the robot is not told of a kind."""
        return ALL in self.unknown or kind in self.unknown


class ObjectSpec(Spec):
    kind: str | None = None
    """By default the object's own name."""
    inside: str | None = pydantic.Field(None, alias="in")
    """A store, one of its regions, a container, or `random` for any shelf or drawer that is 0.45 to 1.35 high."""
    on: str | None = None
    """A fixture, one of its regions, `floor`, another object to be stacked on, or `random` for any surface."""
    behind: str | None = None
    """Another object, which then stands at the front of its place."""
    side: Literal["left", "right"] | None = None
    """The half of its place to draw its spot from."""
    at: tuple[Coordinate, Coordinate] | None = None
    """Right of the place's middle, and behind its front edge. In or on an object, both are from its middle.

    On the floor they are x and y.
    """
    yaw: float | None = None
    """Degrees, from the place's own x axis."""
    lying: bool = False
    """Whether it lies on its broadest side."""
    rpy: tuple[Angle, Angle, Angle] | None = None
    """Roll, pitch and yaw in degrees, about the place's x, y and z. If it cannot rest so, it tips over until it can."""

    @pydantic.model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(place is not None for place in (self.inside, self.on, self.behind)) != 1:
            raise ValueError("an object takes exactly one of in, on and behind")
        if self.behind is not None and (self.at or self.side):
            raise ValueError("behind sets the spot, so it goes with neither at nor side")
        if self.at and self.side:
            raise ValueError("at sets the spot, so it does not go with side")
        if self.lying and self.rpy:
            raise ValueError("rpy sets the turn, so it does not go with lying")
        return self

    @property
    def key(self) -> str:
        """The key that names its place."""
        return "in" if self.inside is not None else "on" if self.on is not None else "behind"

    @property
    def place(self) -> str:
        return self.inside or self.on or self.behind or ""


class StartSpec(Spec):
    """Where the robot starts. Each key is a number, or a range to draw from."""

    x: tuple[Coordinate, Coordinate]
    y: tuple[Coordinate, Coordinate]
    heading: tuple[float, float] = (90.0, 90.0)
    """Degrees. At 90 the robot faces +y."""

    @pydantic.field_validator("x", "y", "heading", mode="before", json_schema_input_type=float | tuple[float, float])
    @classmethod
    def _number_or_range(cls, value: object) -> object:
        return value if isinstance(value, list | tuple) else (value, value)


class PoseSpec(Spec):
    """Where the scene's origin lies in the map that a robot localises in."""

    at: tuple[Annotated[float, pydantic.Field(ge=-1000, le=1000)], Annotated[float, pydantic.Field(ge=-1000, le=1000)]]
    """x and y in that map."""
    yaw: Angle = 0.0
    """Degrees from the map's x axis to the scene's, anticlockwise."""


class _Search(Spec):
    search: bool


class Searches(Spec):
    """The entries of `fixtures` that only say whether a unit, a store or a region is to be searched."""

    fixtures: dict[str, _Search]

    @property
    def by_name(self) -> dict[str, bool]:
        return {name: entry.search for name, entry in self.fixtures.items()}


class SceneSpec(Spec):
    """A scene: the fixtures, which the robot is told about, and the objects, which it has to find."""

    extends: str | None = None
    """A bundled scene, or a file from this one's folder. This file is merged into it, and null removes an entry."""
    floor: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    """Where the robot may drive: least x, least y, greatest x, greatest y."""
    start: StartSpec
    pose: PoseSpec = PoseSpec(at=(0.0, 0.0))
    fixtures: dict[str, AnyFixture] = pydantic.Field(min_length=1, max_length=MAX_ENTRIES)
    """The furniture and the walls, by name."""
    mesh_folder: str | None = None
    """The folder that this file's meshes are in, from its own. A file that extends this one may name another."""
    kinds: dict[str, KindSpec] = pydantic.Field({}, max_length=MAX_ENTRIES)
    """Shapes of objects, besides the bundled ones."""
    objects: dict[str, ObjectSpec] = pydantic.Field({}, max_length=MAX_ENTRIES)
    """What can be moved, by name."""
    clutter: Annotated[int, pydantic.Field(ge=0, le=MAX_ENTRIES)] = 0
    """This many more things, drawn from the seed, in any store or on any surface."""
    located: Annotated[tuple[str, ...], one_or_many(str)] = ()
    """The objects whose places the robot is told: it searches only the regions that they are in."""
    faults: Faults = Faults()
    """What the simulator makes go wrong."""

    @pydantic.field_validator("floor")
    @classmethod
    def _least_first(cls, floor: tuple[float, ...]) -> tuple[float, ...]:
        if floor[0] >= floor[2] or floor[1] >= floor[3]:
            raise ValueError("expected least x, least y, greatest x and greatest y")
        return floor
