"""The map: all that the robot is told about a place. It holds no movable object."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, upright

FLOOR = "floor"
"""What an object that lies on the ground is `on`. It is no region, and is not searched."""
BIN_LIP = 0.06
"""The height of the rail round a door's bin."""


@dataclass(frozen=True, eq=False)
class Fixture:
    """The parts of a piece of furniture that never move."""

    name: str
    type: str
    pose: Transform
    """On the floor under the middle of its front: x to the right of someone who faces it, y into it."""
    solids: tuple[Solid, ...]
    """In the world frame."""


@dataclass(frozen=True, eq=False)
class Handle:
    """Where a joint is held."""

    pose: Transform
    """In the joint's moving frame: the gripper comes along x and closes along y, and z runs along the bar."""
    width: float
    slide: float = 0.0
    """How far from the middle a grasp may sit along the bar."""
    swivel: float = 0.0
    """How far a grasp may be turned about the bar."""


@dataclass(frozen=True, eq=False)
class Joint:
    """A door, a drawer, a knob or a faucet. Position 0 is closed or off."""

    name: str
    fixture: str
    role: str
    """`door`, `drawer`, `knob` or `faucet`."""
    frame: Transform
    """The moving frame in the world at position 0. It turns about its z axis, or slides along it."""
    travel: float
    """The position when fully open or on: radians, or metres for a drawer."""
    solids: tuple[Solid, ...]
    """In the moving frame. Those with `grip` make up the handle."""
    handle: Handle

    @property
    def slides(self) -> bool:
        return self.role == "drawer"

    @property
    def drops(self) -> bool:
        """Whether it is a door that is hinged along its lower edge."""
        return self.role == "door" and bool(abs(self.frame[2, 2]) < 0.5)

    @property
    def is_switch(self) -> bool:
        """Whether it is turned on and off, rather than opened and closed."""
        return self.role in ("knob", "faucet")

    def pose(self, position: float) -> Transform:
        """The moving frame in the world."""
        return self.frame @ (shift(z=position) if self.slides else upright(0.0, 0.0, 0.0, position))

    @property
    def opens_at(self) -> float:
        """The least position at which it counts as open or on."""
        return self._span * (0.25 if self.is_switch else 0.65)

    def is_active(self, position: float) -> bool:
        """Whether it counts as open or on."""
        return position >= self.opens_at

    def is_at_rest(self, position: float) -> bool:
        """Whether it counts as closed or off. A door that is ajar is neither open nor closed."""
        return position < self._span * (0.25 if self.is_switch else 0.05)

    @cached_property
    def _span(self) -> float:
        """A door whose hinges go beyond a right angle is open, or shut, at the same angle as any other."""
        return min(self.travel, math.pi / 2) if self.role == "door" else self.travel


@dataclass(frozen=True, eq=False)
class Region:
    """A place where objects rest: a level floor and the space above it."""

    name: str
    owner: str
    """The fixture, or the object for a container's inside."""
    role: str
    """`surface`, `shelf`, `sill`, `drawer`, `bin`, `basin`, `burner` or `container`. A container's floor is round."""
    pose: Transform
    """The middle of its floor in the world, turned like its owner."""
    size: tuple[float, float, float]
    doors: tuple[str, ...] = ()
    """The joints that close it off."""
    control: str = ""
    """The knob that heats it, or the faucet that runs into it."""
    spot: tuple[float, float] = (0.0, 0.0)
    """Where the flame or the water is, in the region's frame."""
    exempt: bool = False
    """Whether a search leaves it out, on the user's word that nothing wanted is there."""

    @property
    def carrier(self) -> str:
        """The joint that it moves with, if any: a drawer's slide, or the door that a bin is on."""
        return self.doors[0] if self.role in ("drawer", "bin") else ""

    @property
    def store(self) -> str:
        """The closed storage that it belongs to, if any."""
        return self.owner if self.doors else ""

    @property
    def provides(self) -> str:
        """`heat` or `water`, while its `control` is on, or nothing."""
        return {"burner": "heat", "basin": "water"}.get(self.role, "")

    @property
    def spaces(self) -> tuple[str, ...]:
        """What an object here is `in`: the region itself if it is hollow, and its store."""
        return tuple(filter(None, ("" if self.role in ("surface", "burner") else self.name, self.store)))

    @property
    def lip(self) -> float:
        """How high an object must be lifted to leave it."""
        if self.role == "bin":
            return BIN_LIP
        return self.size[2] if self.role in ("drawer", "basin", "container") else 0.0

    @property
    def spot_in_world(self) -> Array:
        return apply(self.pose, np.array([*self.spot, 0.0]))

    @cached_property
    def ball(self) -> tuple[list[float], float]:
        """A centre and a radius that take all of it in. Most points are asked of far regions."""
        return self.pose[:3, 3].tolist(), math.hypot(self.size[0] / 2, self.size[1] / 2, self.size[2]) + 1e-6

    def contains(self, point: Array, below: float = 0.01) -> bool:
        """Whether a point of the world lies in it, or at most `below` under its floor."""
        origin, radius = self.ball
        if math.dist(point.tolist(), origin) > radius + below:
            return False
        x, y, z = apply(invert(self.pose), point)
        if self.role == "container":
            within = np.hypot(x, y) <= self.size[0] / 2
        else:
            within = abs(x) <= self.size[0] / 2 and abs(y) <= self.size[1] / 2
        return bool(within and -below <= z <= self.size[2])


@dataclass(frozen=True, eq=False)
class Map:
    """Fixtures, their joints and their regions (with every joint at 0), and the object kinds, all by name."""

    fixtures: Mapping[str, Fixture]
    joints: Mapping[str, Joint]
    regions: Mapping[str, Region]
    kinds: Mapping[str, Kind]
    bounds: tuple[float, float, float, float]
    """The floor that the robot may use: least x, least y, greatest x, greatest y."""

    @cached_property
    def trays(self) -> tuple[Region, ...]:
        """The regions that move with a joint."""
        return tuple(region for region in self.regions.values() if region.carrier)

    @cached_property
    def stores(self) -> tuple[str, ...]:
        """The names of the closed storage."""
        return tuple(dict.fromkeys(region.store for region in self.regions.values() if region.store))
