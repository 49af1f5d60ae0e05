"""Data association: which of a frame's unexplained pixels show which instance, and which a new one. In metres."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from eafg_core.perception.clustering import concavity, may_be_clump, spread_over
from eafg_core.perception.instances.proposals import FEWEST, Cloud, Pixels
from eafg_core.perception.instances.scan import VOXEL
from eafg_core.perception.instances.track import Track
from eafg_core.perception.point_cloud import slack_of
from eafg_core.perception.pose_estimation.signed_distance import filling_of, shape_of
from eafg_core.perception.segments import Segment
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.transforms import Array, apply, invert
from eafg_core.world.views import Score

_IN_HAND = 0.015
_CONVEX, _CONCAVE = 0.02, 0.1
"""Shares of the chords between two parts that cross free space."""
_FOOT, _STEP = 0.008, 0.025
"""A low thing lies this far beside a tall one's outline, and so much lower."""
_LEAST_AREA = 3e-4
"""Square metres, as the camera sees them. A smaller patch beside an instance is taken to be more of it."""
_MUCH_FINER = 0.6


@dataclass(frozen=True, eq=False)
class Part:
    """The pixels of one object."""

    pixels: Pixels
    name: str = ""
    """The instance's, or empty for a new one."""
    scores: tuple[Score, ...] = ()
    parent: str = ""
    """The instance that it was wrongly taken to be a part of."""
    absorbs: tuple[str, ...] = ()
    """The instances that turn out to be fragments of it."""


@dataclass(frozen=True, eq=False)
class Group:
    """Parts that touch in the picture, or that share an instance."""

    parts: tuple[Part, ...]
    in_doubt: bool
    """Whether depth alone may have parted them wrongly, or failed to."""

    @property
    def pixels(self) -> Pixels:
        return np.concatenate([part.pixels for part in self.parts])


class Association:
    def __init__(self, cloud: Cloud, tracks: Mapping[str, Track], held: str) -> None:
        self._cloud, self._tracks, self._held, self._names = cloud, tracks, held, list(tracks)
        self.owners = np.full(len(cloud.points), -1)
        """For each pixel, the number of the instance that was seen to have a surface there before."""
        nearest = np.full(len(cloud.points), np.inf)
        for number, (name, track) in enumerate(tracks.items()):
            shape, pose = shape_of(track.shape.solids), track.item.pose
            gaps = shape.gaps(cloud.points, _IN_HAND, pose)
            if not len(near := np.flatnonzero(gaps <= _IN_HAND)):
                continue
            reach = VOXEL + track.scan.best.error + float(slack_of(cloud.frame, cloud.points[near[:1]])[0]) / 2
            apart = track.scan.tree.query(apply(invert(pose), cloud.points[near]), distance_upper_bound=reach)[0]
            if name == held:
                apart = np.minimum(apart, _IN_HAND)
            self.owners[near[apart < nearest[near]]] = number
            nearest[near] = np.minimum(nearest[near], apart)

    def groups(self) -> list[Group]:
        """What depth alone makes of the frame."""
        groups: list[Group] = []
        for pixels in self._cloud.clusters(np.arange(len(self.owners))):
            group = self._group(pixels)
            # What hides the middle of an instance parts it in the picture.
            for other in [g for g in groups if {p.name for p in g.parts} & {p.name for p in group.parts} - {""}]:
                groups.remove(other)
                group = Group(_joined([*other.parts, *group.parts]), other.in_doubt or group.in_doubt)
            groups.append(group)
        return [replace(g, in_doubt=True) if self._may_be_fragment(g, groups) else g for g in groups]

    def resegmented(self, parts: tuple[Part, ...], segments: Sequence[Segment]) -> list[Part]:
        """Some parts anew, by a segmenter's masks. What none of them covers stays as depth had it."""
        cloud, free, pieces = self._cloud, np.zeros(len(self.owners), np.bool_), list[Part]()
        group = Group(parts, True)
        free[group.pixels] = True
        for segment in sorted(segments, key=lambda each: int(each.mask.sum())):
            under = cloud.under(segment)
            if len(own := under[free[under]]) >= max(FEWEST, len(under) / 2):
                free[own] = False
                pieces.append(Part(own, scores=segment.scores))
        if not pieces:
            return list(group.parts)
        pieces += [Part(part.pixels) for part in parts if free[part.pixels].all()]
        free[np.concatenate([piece.pixels for piece in pieces])] = False
        pieces += [
            Part(own) for own in cloud.clusters(np.flatnonzero(free)) if self._is_much(own) and self._is_wide(own)
        ]
        pieces = [each for piece in self._spread(pieces, group.pixels) for each in self._stepped(piece)]
        return self._named(pieces, group)

    def _group(self, pixels: Pixels) -> Group:
        owners, cloud = self.owners[pixels], self._cloud
        numbers, counts = np.unique(owners[owners >= 0], return_counts=True)
        # An instance's edge takes a few pixels of whatever touches it.
        numbers = [n for n, c in zip(numbers, counts, strict=True) if c >= min(len(pixels) / 2, self._least_of(n))]
        parts = [Part(pixels[owners == n], self._names[n]) for n in numbers]
        if not parts:
            if host := next((name for name in self._names if self._lies_on(name, pixels)), None):
                return Group((Part(pixels, host),), False)
            parts = list(self._stepped(Part(pixels)))
            return Group(tuple(parts), len(parts) > 1 or may_be_clump(cloud.frame, cloud.segment(pixels)))
        known, in_doubt = list(parts), False
        for fresh in (own for own in cloud.clusters(pixels[~np.isin(owners, numbers)], FEWEST) if self._is_much(own)):
            if host := next((part.name for part in known if self._lies_on(part.name, fresh)), None):
                parts.append(Part(fresh, host))
                continue
            bend, host = min((self._concavity(part.pixels, fresh), part.name) for part in known)
            is_more = bend <= _CONCAVE or host == self._held or self._continues(host, fresh)
            parts.append(Part(fresh, host if is_more else ""))
            in_doubt |= host != self._held and (bend > _CONCAVE or self._outgrows(host, fresh))
        parts = self._merged(list(_joined(self._spread(parts, pixels))))
        in_doubt |= any(self._is_much_finer(part) for part in parts if part.name)
        return Group(tuple(parts), in_doubt)

    def _may_be_fragment(self, group: Group, groups: Sequence[Group]) -> bool:
        """Whether a new part touches another in the picture, which may hide the rest of it or be that rest."""
        if group.in_doubt or any(part.name for part in group.parts):
            return False
        points, own = self._cloud.points, self._cloud.segment(group.pixels).box
        near = (g for g in groups if math.dist(points[g.pixels].mean(axis=0), points[group.pixels].mean(axis=0)) < 0.25)
        boxes = (self._cloud.segment(other.pixels).box for other in near if other is not group)
        return any(
            max(b.left - own.right, own.left - b.right, b.top - own.bottom, own.top - b.bottom) < 3 for b in boxes
        )

    def _least_of(self, number: int) -> float:
        return max(FEWEST / 2, np.count_nonzero(self.owners == number) / 10)

    def _is_much(self, pixels: Pixels) -> bool:
        frame = self._cloud.frame
        pitch = frame.steady.depth[self._cloud.rows[pixels[0]], self._cloud.columns[pixels[0]]] / frame.intrinsics.fx
        return bool(len(pixels) >= FEWEST and len(pixels) * pitch**2 >= _LEAST_AREA)

    def _is_wide(self, pixels: Pixels) -> bool:
        """False for the fringe that a mask leaves round an object."""
        mask = np.pad(self._cloud.segment(pixels).mask, 1).view(np.uint8)
        return bool(cv2.erode(mask, np.ones((5, 5), np.uint8)).sum() >= 0.15 * len(pixels))

    def _gaps(self, name: str, pixels: Pixels) -> Array:
        track = self._tracks[name]
        return shape_of(track.shape.solids).gaps(self._cloud.points[pixels], 0.05, track.item.pose)

    def _lies_on(self, name: str, pixels: Pixels) -> bool:
        """Whether pixels lie where an instance's surface was guessed to be."""
        return bool(np.mean(np.abs(self._gaps(name, pixels[:: 1 + len(pixels) // 100])) <= 0.007) >= 0.85)

    def _outgrows(self, name: str, pixels: Pixels) -> bool:
        return bool(np.mean(self._gaps(name, pixels) > 0.015) * len(pixels) > 0.3 * len(self._of(name)))

    def _continues(self, name: str, pixels: Pixels) -> bool:
        """Whether a patch at an angle to an instance is more of it: not in its hollow, nor standing beside it."""
        track, points = self._tracks[name], self._cloud.points[pixels]
        if (
            track.shape.cavity
            and np.mean(shape_of(filling_of(track.shape)).gaps(points, 0.0, track.item.pose) <= 0) > 0.5
        ):
            return bool(np.mean(self._gaps(name, pixels) <= 0.008) >= 0.7)
        own = apply(invert(track.item.pose), points)
        return bool(np.quantile(own[:, 2], 0.02) > 0.025 or np.mean(self._gaps(name, pixels) <= 0.005) >= 0.7)

    def _of(self, name: str) -> Pixels:
        return np.flatnonzero(self.owners == self._names.index(name))

    def _is_much_finer(self, part: Part) -> bool:
        """Whether this view could show a seam between two things that the earlier ones did not."""
        cloud, track = self._cloud, self._tracks[part.name]
        pitch = np.linalg.norm(cloud.points[part.pixels[0]] - cloud.frame.pose[:3, 3]) / cloud.frame.intrinsics.fx
        finest = min((crop.view.pixel_size for crop in track.crops), default=0.0)
        is_finer = pitch < _MUCH_FINER * finest and part.name != self._held
        return bool(is_finer) and may_be_clump(cloud.frame, cloud.segment(part.pixels))

    def _concavity(self, a: Pixels, b: Pixels) -> float:
        frame = self._cloud.frame
        return concavity(frame, *(spread_over(frame, self._cloud.segment(each), 48) for each in (a, b)))

    def _spread(self, parts: Sequence[Part], pixels: Pixels) -> list[Part]:
        """The parts, with each other of some pixels given to the nearest."""
        taken = np.concatenate([part.pixels for part in parts])
        if not len(left := np.setdiff1d(pixels, taken, assume_unique=True)):
            return list(parts)
        numbers = np.repeat(np.arange(len(parts)), [len(part.pixels) for part in parts])
        nearest = np.zeros(len(left), np.intp)
        if len(parts) > 1:
            nearest = numbers[::3][KDTree(self._cloud.points[taken[::3]]).query(self._cloud.points[left])[1]]
        return [replace(p, pixels=np.concatenate([p.pixels, left[nearest == n]])) for n, p in enumerate(parts)]

    def _merged(self, parts: list[Part]) -> list[Part]:
        """Instances that touch, and are convex together or of which one lies on the other's surface, are one."""
        named = sorted((p for p in parts if p.name and p.name != self._held), key=lambda part: -len(part.pixels))
        for number, a in enumerate(named):
            for b in (b for b in named[number + 1 :] if b.name not in self._tracks[a.name].apart):
                if (
                    self._lies_on(a.name, b.pixels)
                    or self._concavity(*[np.append(a.pixels, b.pixels)] * 2) <= _CONVEX / 4
                ):
                    both = Part(np.append(a.pixels, b.pixels), a.name, absorbs=(*a.absorbs, b.name, *b.absorbs))
                    return self._merged([both, *(part for part in parts if part not in (a, b))])
        return parts

    def _stepped(self, part: Part) -> Iterator[Part]:
        """A part less the low things that lie beside it, and each of those. The scores were for them all."""
        low = _beside_and_low(self._cloud.points[part.pixels])
        things = [own for own in self._cloud.clusters(part.pixels[low], FEWEST) if self._is_much(own)]
        if not things:
            yield part
            return
        yield Part(np.setdiff1d(part.pixels, np.concatenate(things)))
        yield from map(Part, things)

    def _named(self, pieces: Sequence[Part], group: Group) -> list[Part]:
        """Each instance goes on as the piece that has most of its pixels. Others that have many split from it."""
        parts, was = list(pieces), np.full(len(self.owners), -1)
        olds = [part for part in group.parts if part.name]
        for number, old in enumerate(olds):
            was[old.pixels[self.owners[old.pixels] >= 0]] = number
        counts = np.array([np.bincount(was[piece.pixels] + 1, minlength=len(olds) + 1)[1:] for piece in pieces])
        for number, old in sorted(enumerate(olds), key=lambda pair: -counts[:, pair[0]].max()):
            heir = int(counts[:, number].argmax())
            if parts[heir].name:
                # One mask over two instances: depth has told them apart, and the scores are of neither.
                rest, own = np.setdiff1d(parts[heir].pixels, old.pixels), np.intersect1d(parts[heir].pixels, old.pixels)
                parts[heir] = replace(parts[heir], pixels=rest, scores=())
                parts.append(replace(old, pixels=own))
            else:
                parts[heir] = replace(parts[heir], name=old.name, absorbs=old.absorbs)
        for number, part in enumerate(parts[: len(pieces)]):
            if not part.name and olds and counts[number].max() >= max(FEWEST, 0.3 * len(part.pixels)):
                parts[number] = replace(part, parent=olds[int(counts[number].argmax())].name)
        return [part for part in parts if len(part.pixels)]


def _joined(parts: Sequence[Part]) -> tuple[Part, ...]:
    """With one part for each instance."""
    names = {absorbed: part.name for part in parts for absorbed in part.absorbs}
    by_name: dict[str, list[Part]] = {}
    for part in parts:
        by_name.setdefault(names.get(part.name, part.name), []).append(part)
    new = by_name.pop("", [])
    absorbed = {name: tuple(each for each, host in names.items() if host == name) for name in by_name}
    return *(Part(np.concatenate([p.pixels for p in own]), n, absorbs=absorbed[n]) for n, own in by_name.items()), *new


def _beside_and_low(points: Array) -> Mask:
    """Which points lie outside the outline, from above, of something that rises steeply beside them."""
    z, best = points[:, 2] - points[:, 2].min(), np.zeros(len(points), np.bool_)
    plan = (1000 * (points[:, :2] - points[0, :2])).astype(np.float32)
    for level in np.arange(0.01, z.max() - _STEP, 0.01):
        upper: NDArray[np.float32] = plan[z > level + 0.004]
        beyond = _beyond(cv2.convexHull(upper)[:, 0], plan) > 1000 * _FOOT
        if beyond.sum() <= max(1.25 * best.sum(), FEWEST):
            continue
        # A cone's foot is beyond its upper part too, but there the outline shrinks with the height.
        taller = _beyond(cv2.convexHull(plan[z > level + _STEP])[:, 0], plan) > 1000 * _FOOT
        has_foot = np.sum(~beyond & (z < level - 0.01)) >= 0.05 * np.sum(z < level - 0.01)
        if taller.sum() <= 1.25 * beyond.sum() and (has_foot or level < min(0.05, z.max() / 3)):
            best = beyond
    return best


def _beyond(outline: NDArray[np.float32], spots: NDArray[np.float32]) -> Array:
    """How far each spot lies beyond a convex polygon, whose corners run anticlockwise."""
    edges = np.roll(outline, -1, axis=0) - outline
    normals = edges[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-9)
    return (spots @ normals.T - (outline * normals).sum(axis=1)).max(axis=1)
