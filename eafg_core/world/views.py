"""What an object looked like in a frame: where its crop is, how good it is, and which names it scored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Box:
    """Where something named shows in a frame, in pixels."""

    name: str
    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Score:
    name: str
    probability: float
    """Against a broad list of household names."""


@dataclass(frozen=True)
class View:
    frame_index: int
    box: Box
    pixels: int
    """How many show the object."""
    hidden: float
    """The share of its outline that something nearer hides, or the edge of the picture."""
    pixel_size: float
    """The metres that a pixel spans at the object."""
    bearing: float
    """From where it was seen: radians about the z axis of the object's frame."""
    scores: tuple[Score, ...] = ()
    """For every phrase that was asked about and for the likeliest names, the best first. None without a model."""
