"""The `GraspSampler` seam, and the grasps that the samplers give for a shape that stands on a level floor, alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.grasping.antipodal import AntipodalSampler
from eafg_tamp.grasping.low_shapes import is_long_and_low
from eafg_tamp.grasping.primitives import PrimitiveSampler, is_square
from eafg_tamp.manipulation.values import Grasp


class GraspSampler(Protocol):
    def __call__(self, model: RobotModel, kind: Kind) -> Iterable[Grasp]:
        """Grasps of a shape whose underside is at z = 0. The same arguments give the same grasps."""


_SURFACE = AntipodalSampler(bite=0.012)
_ON_A_FLOOR = (PrimitiveSampler(), _SURFACE, PrimitiveSampler(pinching=True), AntipodalSampler(bite=0.0))
"""Deep grasps before those with the fingers' very ends, and of each the few that are square on before the many."""
_FLAT, _SURE_BITE = 0.04, 0.009
"""Metres. A measured shape that is any higher is not taken with the fingers' very ends, if that can be helped."""
_AT_AN_EDGE = AntipodalSampler(bite=0.022, at_edge=True)


def grasps_of(model: RobotModel, kind: Kind) -> tuple[Grasp, ...]:
    """Those of the first sampler that has any. Empty when the shape is too wide or too flat."""
    samplers = _for_measured(kind) if kind.is_measured else _ON_A_FLOOR
    return next(filter(None, (_sampled(sampler, model, kind) for sampler in samplers)), ())


def odd_grasps_of(model: RobotModel, kind: Kind) -> tuple[Grasp, ...]:
    """Further grasps, askew or off the middle, for when none of `grasps_of` is within reach."""
    if kind.is_measured:
        best = next((sampler for sampler in _for_measured(kind) if _sampled(sampler, model, kind)), None)
        if best is None or best.thorough:
            return ()
        return _sampled(replace(best, bite=min(best.bite, _least_bite(kind)), thorough=True), model, kind)
    if _sampled(_ON_A_FLOOR[0], model, kind) and all(is_square(solid) for solid in kind.body if solid.grip):
        return ()
    found = _sampled(_SURFACE, model, kind)
    return () if found is grasps_of(model, kind) else found


def edge_grasps_of(model: RobotModel, kind: Kind) -> tuple[Grasp, ...]:
    """For a shape with no other grasp, such as a plate: those with a finger under it, where it juts over an edge."""
    return () if grasps_of(model, kind) else _sampled(_AT_AN_EDGE, model, kind)


def is_grasp_of(model: RobotModel, kind: Kind, grasp: Grasp) -> bool:
    """Whether a grasp is one of those for this shape with this side down."""
    sets = (each(model, kind) for each in (grasps_of, odd_grasps_of, edge_grasps_of))
    return any((np.abs([g.matrix - grasp.matrix for g in own]).max(axis=(1, 2)) < 1e-5).any() for own in sets if own)


def _for_measured(kind: Kind) -> Iterator[AntipodalSampler]:
    """Parallel faces before the others, and deep grasps before shallow ones."""
    yield replace(_SURFACE, parallel=True, by_outline=True)
    yield AntipodalSampler(_least_bite(kind), thorough=True, parallel=True, by_outline=True)
    # What tapers on a long, low shape is a blade's shoulder, or a hull that bridges it.
    is_long = is_long_and_low(kind)
    for parallel in (True,) if is_long else (True, False):
        yield replace(_SURFACE, parallel=parallel)
        yield AntipodalSampler(_least_bite(kind), thorough=True, parallel=parallel)
    yield AntipodalSampler(bite=0.0, parallel=is_long)


def _least_bite(kind: Kind) -> float:
    return _SURE_BITE if kind.size[2] > _FLAT else 0.002


@lru_cache(maxsize=512)
def _sampled(sampler: GraspSampler, model: RobotModel, kind: Kind) -> tuple[Grasp, ...]:
    return tuple(sampler(model, kind))
