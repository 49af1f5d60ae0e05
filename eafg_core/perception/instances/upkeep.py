"""Decisions about one instance: whether a frame adds to it, and what is left when a part proves to be another thing."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.frame import Frame
from eafg_core.perception.instances.proposals import ROUGH
from eafg_core.perception.instances.scan import LOW, VOXEL, Scan, groups_of
from eafg_core.perception.instances.thin_parts import jutting
from eafg_core.perception.instances.track import Track
from eafg_core.perception.point_cloud import space_behind
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.map import Map
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, apply, invert

_FEWEST_POINTS = 20
_NEW_SHARE, _TIP = 0.04, 8
"""A share of the points that were never seen before, and a number of them that stick out of the shape."""
_FINER = 0.7
_NECK = 0.015
_MAY_BE = 0.01
_WIDEST_NECK, _NARROWING = 0.07, 0.65
"""Of a bottle's neck: its diagonal in metres, and as a share of the body's."""
_SLENDER, _IN_LINE = 2.0, 0.03
"""The least ratio of length to width at which a thing points somewhere, and how far off that line another may be."""
_SAME_COLOUR, _SAME_SIZE = 0.15, 0.25


def is_news(track: Track, frame: Frame, points: Array) -> bool:
    """Whether a frame sees through what was guessed, or its `points` of the instance are new or much finer."""
    pose, scan = track.item.pose, track.scan
    guesses = [solid.vertices for solid in track.shape.solids if solid.guessed]
    if guesses:
        inward = [each.mean(axis=0) - each for each in guesses]
        corners = np.vstack(guesses) + 0.006 * np.vstack([v / np.linalg.norm(v, axis=1, keepdims=True) for v in inward])
        corners = corners[space_behind(frame, corners, pose) > 0.004]
        if np.count_nonzero(~scan.is_free(corners)) >= 2:
            return True
    if not len(points):
        return False
    distance = float(np.median(apply(invert(frame.pose), points)[:, 2]))
    error = math.hypot(frame.steady.doubt * distance**2, distance / frame.intrinsics.fx)
    tip = apply(invert(pose), points[track.gaps(points, VOXEL + error) > VOXEL + error])
    if np.count_nonzero(~scan.is_free(tip) & (scan.tree.query(tip)[0] > VOXEL + error)) >= _TIP:
        return True
    some = apply(invert(pose), points[:: 1 + len(points) // 400])
    new = np.isinf(scan.tree.query(some, distance_upper_bound=2 * VOXEL + error)[0])
    return bool(new.mean() >= _NEW_SHARE) or error < _FINER * min(s.error for s in scan.sights if len(s.points))


def goes_on(track: Track, thin: Array) -> bool:
    """Whether the points of thin parts stick out of an instance's shape."""
    return len(thin) >= _TIP and int(np.count_nonzero(track.gaps(thin, 2 * VOXEL) > 2 * VOXEL)) >= _TIP


def without_known(world_map: Map, track: Track, known: Sequence[Item]) -> Track | None:
    """An instance less the points that objects of known kinds explain: the same if they explain none."""
    points, gaps = None, np.full(len(track.scan.points), np.inf)
    for item in known:
        kind = item.shape_in(world_map)
        if math.dist(item.pose[:3, 3], track.item.pose[:3, 3]) <= kind.reach + track.shape.reach:
            points = apply(track.item.pose, track.scan.points) if points is None else points
            gaps = np.minimum(gaps, shape_of(kind.solids).gaps(points, 2 * ROUGH, item.pose))
    if np.mean(gaps <= 0.006) < 0.1 and np.mean(gaps <= 0.012) < 0.6:
        return track
    left = gaps > 0.012 + track.scan.best.error
    if max(map(len, groups_of(track.scan.points[left], 0.015)), default=0) < 2 * _FEWEST_POINTS:
        return None
    return track.with_crops(()).with_scan(track.scan.only(left))


def parted(track: Track, clouds: Sequence[Array], names: Sequence[str]) -> list[Track | None]:
    """One instance for each of some clouds of the world, of the scan's points that are nearest to it."""
    pose, numbers = track.item.pose, np.repeat(np.arange(len(clouds)), [len(cloud) for cloud in clouds])
    nearest = numbers[KDTree(np.vstack(clouds)).query(apply(pose, track.scan.points))[1]]
    tracks: list[Track | None] = []
    for number, name in enumerate(names):
        scan = track.scan.only(nearest == number)
        own = Track.begun(name, scan, pose, track.colour) if len(scan.points) >= _FEWEST_POINTS else None
        tracks.append(own and replace(own, apart=track.apart | set(names) - {name}))
    return tracks


def merged(track: Track, fragments: Sequence[Track]) -> Scan:
    """An instance's scan with those of its fragments. They were each other's obstacles: only the furniture stays."""
    moved = (other.scan.moved(invert(track.item.pose) @ other.item.pose) for other in fragments)
    sights = (sight for scan in (track.scan, *moved) for sight in scan.sights)
    return Scan(tuple(replace(sight, obstacles=sight.obstacles[:1]) for sight in sights))


def touch(a: Track, b: Track) -> bool:
    """Whether two instances were seen to come within 2 cm of each other."""
    if math.dist(a.item.pose[:3, 3], b.item.pose[:3, 3]) > a.shape.reach + b.shape.reach + ROUGH:
        return False
    points = apply(invert(b.item.pose) @ a.item.pose, a.scan.points[::3])
    return bool(np.isfinite(b.scan.tree.query(points, distance_upper_bound=ROUGH)[0]).any())


def concavity_between(a: Track, b: Track) -> float:
    """The share of the chords from one's points to the other's that cross space which either has seen to be free."""
    starts, ends = (apply(t.item.pose, t.scan.points[:: 1 + len(t.scan.points) // 30]) for t in (a, b))
    along = np.array([0.15, 0.3, 0.5, 0.7, 0.85])[:, None, None, None]
    chords = (1 - along) * starts[:, None] + along * ends
    # Toward the middle, since noise puts half of a flat face outside it.
    inward = np.vstack([starts, ends]).mean(axis=0) - chords
    points = (chords + VOXEL * inward / np.linalg.norm(inward, axis=-1, keepdims=True)).reshape(-1, 3)
    free = np.any([t.scan.is_free(apply(invert(t.item.pose), points)) for t in (a, b)], axis=0)
    return float(free.reshape(len(along), -1).any(axis=0).mean())


def is_fragment(track: Track, of: Track) -> bool:
    """Whether a smaller instance lies all on another's surface, is its handle, or hangs on it by a thin neck."""
    near = math.dist(track.item.pose[:3, 3], of.item.pose[:3, 3]) <= track.shape.reach + of.shape.reach + _NECK
    if not near or len(track.scan.points) >= len(of.scan.points):
        return False
    points = apply(track.item.pose, track.scan.points)
    return of.bears(points) or of.has_handle(points, track.colour) or _share_a_neck(track, of)


def is_head(track: Track, of: Track, phrases: Sequence[str]) -> bool:
    """Whether a smaller instance sits on a narrow top, as a sprayer does on its bottle.

    A plum may rest on a cap too, and would be ruled out with the bottle. So it must score next to nothing as sought.
    """
    scores = [score for view in track.item.views for score in view.scores]
    if not scores or any(score.name in phrases and score.probability >= _MAY_BE for score in scores):
        return False
    if len(track.scan.points) >= len(of.scan.points):
        return False
    points, body = (apply(each.item.pose, each.scan.points) for each in (track, of))
    top = body[:, 2].max()
    if of.shape.cavity or of.shape.size[2] <= LOW or abs(points[:, 2].min() - top) > 2 * _NECK:
        return False
    neck = body[body[:, 2] >= top - _NECK]
    width, girth = (float(np.linalg.norm(np.ptp(each[:, :2], axis=0))) for each in (neck, body))
    narrow = width <= min(_WIDEST_NECK, _NARROWING * girth)
    return narrow and bool(KDTree(neck).query(points)[0].min() <= 2 * _NECK)


def _share_a_neck(a: Track, b: Track) -> bool:
    """Whether two low instances of one hue lie in line, and one or a thin part of it reaches the other."""
    if max(a.shape.size[2], b.shape.size[2]) > LOW or not a.has_hue(b.colour):
        return False
    ones, others = (apply(track.item.pose, track.scan.points) for track in (a, b))
    if not _points_at(ones, others) and not _points_at(others, ones):
        return False
    wholes = [
        apply(track.item.pose, np.vstack([track.scan.points, *jutting(track.scan.thin, track.scan.points)]))
        for track in (a, b)
    ]
    return bool(KDTree(wholes[0]).query(wholes[1])[0].min() <= _NECK)


def _points_at(points: Array, others: Array) -> bool:
    spreads, axes = np.linalg.eigh(np.cov(points[:, :2].T))
    aside = abs((others.mean(axis=0) - points.mean(axis=0))[:2] @ axes[:, 0])
    return bool(spreads[1] >= _SLENDER**2 * spreads[0] and aside <= _IN_LINE)


def looks_like(new: Track, lost: Track) -> bool:
    """Re-identification of what has toppled or dropped: the same size and colour, beside or under where it was."""
    a, b = (np.sort(track.shape.size) for track in (new, lost))
    near = math.dist(new.item.pose[:2, 3], lost.item.pose[:2, 3]) <= 0.05 + lost.shape.reach
    alike = np.abs(a - b)[1:].max() <= _SAME_SIZE * b[-1] and math.dist(new.colour, lost.colour) <= _SAME_COLOUR
    return bool(near and alike and new.item.pose[2, 3] <= lost.item.pose[2, 3] + ROUGH)
