"""What passes between the executor and MoveIt's process. Each request but `Stop` gets a reply or a `DeviceError`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from eafg_core.world.transforms import Array
from eafg_ros.conversions.message_builder import Fields, Message

NODE = "eafg_moveit"
OURS = "eafg/"
"""Begins the names of the collision objects that come from the belief."""
ARM_GROUP, DRIVEN_GROUP = "eafg_arm", "eafg_driven"
"""Added to every SRDF: the arm's joints, and those with the torso's and the head's."""


class Limit(NamedTuple):
    lower: float
    upper: float
    velocity: float


@dataclass(frozen=True)
class Start:
    """The reply is a `Limit` for each driven joint."""

    parameters: Fields
    namespace: str


@dataclass(frozen=True)
class Scene:
    objects: Mapping[str, Fields] = field(default_factory=dict)
    """Each a `moveit_msgs/CollisionObject`, by its id."""
    attached: Mapping[str, Fields] = field(default_factory=dict)
    """Each a `moveit_msgs/AttachedCollisionObject`: what moves with the hand."""
    contacts: frozenset[tuple[str, str]] = frozenset()
    """The pairs of links and objects that the step means to touch."""


@dataclass(frozen=True)
class Foreign:
    """The scene of a `move_group`, in our frames."""

    world: Message
    attached: tuple[Message, ...]
    contacts: frozenset[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Query:
    """A path in a scene."""

    scene: Scene
    foreign: Foreign | None
    positions: Mapping[str, float]
    """Of every joint, with the base's."""
    joints: tuple[str, ...]
    rows: Array


@dataclass(frozen=True, eq=False)
class Check:
    """The reply is whether every row is free of collisions."""

    query: Query
    parting: tuple[str, ...] | None = None
    """For a constrained path, the hand's links. What they and their load touch in the first row, they may leave."""


@dataclass(frozen=True, eq=False)
class Search:
    """For a path of the arm between the first row and the last. The reply is a `Found`."""

    query: Query
    unseen: tuple[Fields, ...]
    """More collision objects, for the space that no frame has shown."""


class Found(NamedTuple):
    code: int
    """Of `moveit_msgs/MoveItErrorCodes`."""
    rows: list[list[float]]
    times: list[float]


@dataclass(frozen=True)
class Execute:
    """The reply is MoveIt's execution status, such as SUCCEEDED."""

    trajectory: Message


class Stop:
    """Ends the execution under way."""
