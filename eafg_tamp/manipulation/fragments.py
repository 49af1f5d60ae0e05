"""Instances that may be one object, since depth does not show a thin neck on a shelf. Lengths are in metres."""

import math

import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.instances.scan import LOW
from eafg_core.world.kinds import Kind
from eafg_core.world.state import Item, WorldState
from eafg_core.world.transforms import Array, apply, invert

_ONE_LEVEL, _LONGEST_NECK = 0.01, 0.09
_SLENDER = 1.7
"""The least ratio of length to width at which a shape points somewhere."""
_ASIDE = 0.035
"""How far from that line the other's middle may be."""


def fragments_of(world: WorldState, name: str) -> list[str]:
    """The low instances that lie in line with a low instance, and so may come along when it is lifted."""
    if not _is_low(item := world.items[name]) or world.is_held(name):
        return []
    others = (other for other in world.items.values() if other is not item and not world.is_held(other.name))
    return [other.name for other in others if _is_low(other) and _may_be_joined(item, other)]


def _is_low(item: Item) -> bool:
    return item.shape is not None and item.shape.size[2] <= LOW


def _may_be_joined(a: Item, b: Item) -> bool:
    assert a.shape and b.shape
    inward = invert(a.pose) @ b.pose
    if abs(inward[2, 3]) > _ONE_LEVEL or math.hypot(*inward[:2, 3]) > a.shape.radius + b.shape.radius + _LONGEST_NECK:
        return False
    gap = KDTree(a.shape.vertices).query(apply(inward, b.shape.vertices))[0].min()
    return gap <= _LONGEST_NECK and (_points_at(a.shape, inward[:2, 3]) or _points_at(b.shape, invert(inward)[:2, 3]))


def _points_at(shape: Kind, spot: Array) -> bool:
    corners = shape.vertices[:, :2]
    middle = corners.mean(axis=0)
    axes = np.linalg.eigh(np.cov(corners.T))[1]
    width, length = np.ptp(corners @ axes, axis=0)
    return bool(length >= _SLENDER * width and abs((spot - middle) @ axes[:, 0]) <= _ASIDE)
