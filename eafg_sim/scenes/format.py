"""The keys of a scene file."""

from typing import Annotated, Literal, Self

import pydantic

from eafg_core.files import Spec
from eafg_core.world.fixtures import AnyFixture
from eafg_core.world.kinds import KindSpec

MAX_ENTRIES = 200
"""Of fixtures, of kinds and of objects."""

Chance = Annotated[float, pydantic.Field(ge=0, le=1)]
Coordinate = Annotated[float, pydantic.Field(ge=-50, le=50)]


class SceneError(Exception):
    """A value that is well formed but wrong. The loader adds its file and line."""

    def __init__(self, message: object, *keys: str) -> None:
        super().__init__(str(message))
        self.keys = keys


class Faults(Spec):
    jammed: tuple[str, ...] = ()
    """Joints that never move."""
    slip: Chance = 0.0
    """That a grasp of an object or a handle fails."""
    pose_noise: Annotated[float, pydantic.Field(ge=0, le=0.1)] = 0.0
    """The standard deviation, in metres, of where an object shows in a frame."""
    missed_detections: Chance = 0.0
    """That a visible object has no label in a frame."""

    @pydantic.field_validator("jammed", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value


class ObjectSpec(Spec):
    kind: str | None = None
    """By default the object's own name."""
    inside: str | None = pydantic.Field(None, alias="in")
    on: str | None = None
    behind: str | None = None
    side: Literal["left", "right"] | None = None
    """The half of its place to draw its spot from."""
    at: tuple[Coordinate, Coordinate] | None = None
    """Right of the place's middle, and behind its front edge. In a container, both are from its middle."""
    yaw: float | None = None
    """Degrees, from the place's own x axis."""

    @pydantic.model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(place is not None for place in (self.inside, self.on, self.behind)) != 1:
            raise ValueError("an object takes exactly one of in, on and behind")
        if self.behind is not None and (self.at or self.side):
            raise ValueError("behind sets the spot, so it goes with neither at nor side")
        if self.at and self.side:
            raise ValueError("at sets the spot, so it does not go with side")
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

    @pydantic.field_validator("x", "y", "heading", mode="before")
    @classmethod
    def _number_or_range(cls, value: object) -> object:
        return value if isinstance(value, list | tuple) else (value, value)


class SceneSpec(Spec):
    extends: str | None = None
    floor: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    """Least x, least y, greatest x, greatest y."""
    start: StartSpec
    fixtures: dict[str, AnyFixture] = pydantic.Field(min_length=1, max_length=MAX_ENTRIES)
    kinds: dict[str, KindSpec] = pydantic.Field({}, max_length=MAX_ENTRIES)
    objects: dict[str, ObjectSpec] = pydantic.Field({}, max_length=MAX_ENTRIES)
    faults: Faults = Faults()
