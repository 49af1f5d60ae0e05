"""Data association: which of a frame's unexplained pixels show which instance, and which a new one. In metres."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.clustering import may_be_clump
from eafg_core.perception.instances.parting import low_things
from eafg_core.perception.instances.proposals import EXACT, FEWEST, Cloud, Pixels, Surroundings
from eafg_core.perception.instances.scan import VOXEL
from eafg_core.perception.instances.track import Track
from eafg_core.perception.instances.upkeep import concavity_between
from eafg_core.perception.point_cloud import slack_of
from eafg_core.world.transforms import Array, apply, invert
from eafg_core.world.views import Score

_NEAR = 0.015
"""How far off its shape an instance's pixels may lie. All that are so near a held one are its own."""
_CONVEX, _CONCAVE = 0.02, 0.1
"""Shares of the chords between two parts that cross free space."""
_JOINED = 0.022
"""The gap that the depth may leave between an object and its handle."""
_MUCH_FINER = 0.6
_SUPPORTED = 0.25
"""The score from which a piece may well be what a phrase asks for."""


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
    """Parts that hang together in depth, or that share an instance."""

    parts: tuple[Part, ...]
    in_doubt: bool
    """Whether depth alone may have parted them wrongly, or failed to."""

    @property
    def pixels(self) -> Pixels:
        return np.concatenate([part.pixels for part in self.parts])


class Association:
    def __init__(self, around: Surroundings, cloud: Cloud, tracks: Mapping[str, Track]) -> None:
        self._around, self._cloud, self._tracks, self._names = around, cloud, tracks, list(tracks)
        self._held = around.world.held.name if around.world.held else ""
        self.owners = np.full(len(cloud.points), -1)
        """For each pixel, the number of the instance that was seen to have a surface there before."""
        nearest = np.full(len(cloud.points), np.inf)
        for number, (name, track) in enumerate(tracks.items()):
            if not len(near := np.flatnonzero(track.gaps(cloud.points, _NEAR) <= _NEAR)):
                continue
            reach = VOXEL + track.scan.best.error + float(slack_of(cloud.frame, cloud.points[near[:1]])[0]) / 2
            own = apply(invert(track.item.pose), cloud.points[near])
            apart = track.scan.tree.query(own, distance_upper_bound=reach)[0]
            if name == self._held:
                apart = np.minimum(apart, _NEAR)
            self.owners[near[apart < nearest[near]]] = number
            nearest[near] = np.minimum(nearest[near], apart)
        self._counts = np.bincount(self.owners + 1, minlength=len(tracks) + 1)[1:]

    def groups(self) -> list[Group]:
        """What depth alone makes of the frame."""
        groups: list[Group] = []
        for pixels in self._cloud.clusters(np.arange(len(self.owners))):
            group = self._group(pixels)
            # What hides the middle of an instance parts it in the picture.
            for other in [g for g in groups if _names_in(g) & _names_in(group)]:
                groups.remove(other)
                group = Group(joined([*other.parts, *group.parts]), other.in_doubt or group.in_doubt)
            groups.append(group)
        return [replace(g, in_doubt=True) if self._may_be_fragment(g, groups) else g for g in groups]

    def with_appendages(self, parts: Sequence[Part], phrases: Sequence[str]) -> list[Part]:
        """The parts, with each new one that cannot stand alone joined to the one that it touches."""
        parts, points = sorted(parts, key=lambda part: -len(part.pixels)), self._cloud.points
        for number in reversed(range(1, len(parts))):
            own = points[parts[number].pixels]
            if not parts[number].name and (len(own) < FEWEST or self._is_appendage(own)):
                gaps = [_gap(own, points[part.pixels]) for part in parts[:number]]
                host = int(np.argmin(gaps))
                is_sought = len(own) >= FEWEST and stands_out(parts[number].scores, self._scores(parts[host]), phrases)
                if gaps[host] <= _JOINED and not is_sought:
                    parts[host] = replace(parts[host], pixels=np.append(parts[host].pixels, parts.pop(number).pixels))
        return parts

    def _scores(self, part: Part) -> list[Score]:
        views = self._tracks[part.name].item.views if part.name in self._tracks else ()
        return [*part.scores, *(score for view in views for score in view.scores)]

    def _is_strange(self, name: str, pixels: Pixels) -> bool:
        """Whether a patch is big enough for an object, and off an instance's surface and of another colour."""
        track, cloud = self._tracks[name], self._cloud
        return cloud.is_much(pixels) and not track.has_hue(cloud.colour(pixels)) and not self._is_own(track, pixels)

    def _strangers(self, known: Sequence[Part], pixels: Pixels) -> list[Pixels]:
        """The patches that stick out beside some instances, and have the colour of none."""
        cloud, tracks = self._cloud, [self._tracks[part.name] for part in known]
        colours = cloud.frame.colour[cloud.rows[pixels], cloud.columns[pixels]] / 255
        top = max(track.item.pose[2, 3] + track.shape.size[2] for track in tracks)

        def sticks_out(points: Array) -> bool:
            off = np.all([points[:, 2] < top, *(track.gaps(points, EXACT) > EXACT for track in tracks)], axis=0)
            return bool(np.count_nonzero(off) >= FEWEST / 3)

        patches = cloud.clusters(pixels[~np.any([track.has_hues(colours) for track in tracks], axis=0)])
        return [patch for patch in patches if sticks_out(cloud.points[patch])]

    def _group(self, pixels: Pixels) -> Group:
        owners, cloud = self.owners[pixels], self._cloud
        counts = np.bincount(owners + 1, minlength=len(self._names) + 1)[1:]
        # An instance's edge takes a few pixels of whatever touches it.
        numbers = np.flatnonzero(counts >= np.minimum(len(pixels) / 2, np.maximum(FEWEST / 2, self._counts / 10)))
        known = [Part(pixels[owners == n], self._names[n]) for n in numbers]
        if not known:
            if name := self._host_of(pixels):
                return Group((Part(pixels, name),), self._is_strange(name, pixels))
            things = tuple(stepped(cloud, Part(pixels)))
            return Group(things, len(things) > 1 or may_be_clump(cloud.frame, cloud.segment(pixels)))
        unowned = pixels[~np.isin(owners, numbers)]
        is_held = any(part.name == self._held for part in known)
        strangers = [] if is_held else self._strangers(known, unowned)
        # Too little to name stays unexplained: in a neighbour's hull, it would rule out the rest of itself.
        glimpses = np.concatenate([pixels[:0], *(each for each in strangers if not cloud.is_much(each))])
        pixels, unowned = np.setdiff1d(pixels, glimpses), np.setdiff1d(unowned, glimpses)
        low = low_things(cloud, pixels) if cloud.is_much(unowned) and not is_held else []
        # One that is mostly an instance's already is that instance.
        new = [Part(own) for each in low if len(own := np.intersect1d(each, unowned)) > 0.7 * len(each)]
        new = [part for part in new if not any(self._is_own(self._tracks[k.name], part.pixels) for k in known)]
        unowned = np.setdiff1d(unowned, np.concatenate([pixels[:0], *(part.pixels for part in new)]))
        parts, in_doubt = [*known, *new], bool(new) or any(map(cloud.is_much, strangers))
        for fresh in filter(cloud.is_much, cloud.clusters(unowned, FEWEST)):
            host = min(known, key=lambda part: _gap(cloud.points[fresh], cloud.points[part.pixels]))
            is_more, is_sure = self._is_more_of(host, fresh)
            parts.append(Part(fresh, host.name if is_more else ""))
            in_doubt |= not is_sure
        parts = self._merged(list(joined(spread(cloud, parts, pixels))))
        names = [part.name for part in parts if part.name and part.name != self._held]
        in_doubt |= any(self._tracks[a].may_be_one_with(self._tracks[b]) for a, b in combinations(names, 2))
        return Group(tuple(parts), in_doubt or any(self._is_much_finer(part) for part in parts if part.name in names))

    def _host_of(self, pixels: Pixels) -> str:
        """The instance of which a cluster is more, though they do not touch in the picture."""
        points = self._cloud.points[pixels]
        near = {name: t for name, t in self._tracks.items() if t.gaps(points[::8], _JOINED).min() <= _JOINED}
        if host := next((name for name, track in near.items() if self._is_own(track, pixels)), ""):
            return host
        gaps = {name: _gap(points, apply(track.item.pose, track.scan.points)) for name, track in near.items()}
        host = min(gaps, key=gaps.__getitem__, default="")
        return host if host and gaps[host] <= _JOINED and self._is_appendage(points) else ""

    def _is_own(self, track: Track, pixels: Pixels) -> bool:
        points = self._cloud.points[pixels]
        return track.bears(points) or track.has_handle(points, self._cloud.colour(pixels))

    def _is_appendage(self, points: Array) -> bool:
        """Whether points hang in the air, or are a sliver that is not seen to stand: a handle, or an edge."""
        support = self._around.support_under(points, (t.item for n, t in self._tracks.items() if n != self._held))
        if support is None:
            return True
        some = points[:: 1 + len(points) // 200, :2]
        is_sliver = 3.5 * math.sqrt(max(np.linalg.eigvalsh(np.cov(some.T))[1], 0.0)) < 0.03
        return bool(is_sliver and (np.ptp(points[:, 2]) > 0.08 or points[:, 2].min() - support > 0.03))

    def _may_be_fragment(self, group: Group, groups: Sequence[Group]) -> bool:
        """Whether a new part touches another in the picture, which may hide the rest of it or be that rest."""
        if group.in_doubt or _names_in(group):
            return False
        points, own = self._cloud.points, self._cloud.segment(group.pixels).box
        near = (g for g in groups if math.dist(points[g.pixels].mean(axis=0), points[group.pixels].mean(axis=0)) < 0.25)
        boxes = (self._cloud.segment(other.pixels).box for other in near if other is not group)
        return any(
            max(b.left - own.right, own.left - b.right, b.top - own.bottom, own.top - b.bottom) < 3 for b in boxes
        )

    def _is_more_of(self, host: Part, fresh: Pixels) -> tuple[bool, bool]:
        """Whether a new patch is more of the instance that it touches, and whether depth alone settles that."""
        track, points = self._tracks[host.name], self._cloud.points[fresh]
        if host.name == self._held or self._is_own(track, fresh):
            return True, True
        if track.holds(points):
            return bool(np.mean(track.gaps(points, 0.008) <= 0.008) >= 0.7), False
        if self._cloud.crease(host.pixels, fresh) <= _CONCAVE:
            was_convex = len(track.shape.solids) <= 2
            is_bent = was_convex and self._cloud.concavity(fresh, fresh) > _CONCAVE
            return True, not is_bent and not self._cloud.is_much(fresh[track.gaps(points, _NEAR) > _NEAR])
        # At an angle to it: what stands on the support and has another colour is another thing.
        stands = np.quantile(apply(invert(track.item.pose), points)[:, 2], 0.02) <= 0.025
        is_more = not stands or track.has_hue(self._cloud.colour(fresh))
        return is_more, not stands and len(fresh) < len(host.pixels) / 10 and not self._is_strange(host.name, fresh)

    def _is_much_finer(self, part: Part) -> bool:
        """Whether this view could show a seam between two things that the earlier ones did not."""
        cloud, crops = self._cloud, self._tracks[part.name].crops
        is_finer = cloud.pitch(part.pixels) < _MUCH_FINER * min((crop.view.pixel_size for crop in crops), default=0.0)
        return is_finer and may_be_clump(cloud.frame, cloud.segment(part.pixels))

    def _merged(self, parts: list[Part]) -> list[Part]:
        """Instances that touch and are convex together are one, unless a segmenter has parted them."""
        named = sorted((p for p in parts if p.name and p.name != self._held), key=lambda part: -len(part.pixels))
        for a, b in combinations(named, 2):
            both = Part(np.append(a.pixels, b.pixels), a.name, absorbs=(*a.absorbs, b.name, *b.absorbs))
            may_be = self._tracks[a.name].may_be_one_with(self._tracks[b.name])
            may_be = may_be and self._cloud.crease(a.pixels, b.pixels) <= _CONVEX
            if may_be and concavity_between(self._tracks[a.name], self._tracks[b.name]) <= _CONVEX:
                return self._merged([both, *(part for part in parts if part not in (a, b))])
        return parts


def stands_out(own: Sequence[Score], hosts: Sequence[Score], phrases: Sequence[str]) -> bool:
    """Whether a piece may be what is sought and its host not. Merged, it would be ruled out with the host."""
    ours, theirs = ({score.name for score in each if score.probability >= _SUPPORTED} for each in (own, hosts))
    return not (ours - theirs).isdisjoint(phrases)


def stepped(cloud: Cloud, part: Part) -> Iterator[Part]:
    """A part less the low things that lie beside it, and each of those. The scores were for them all."""
    if things := low_things(cloud, part.pixels):
        yield Part(np.setdiff1d(part.pixels, np.concatenate(things)))
        yield from map(Part, things)
    else:
        yield part


def spread(cloud: Cloud, parts: Sequence[Part], pixels: Pixels) -> list[Part]:
    """The parts, with each other of some pixels given to the nearest."""
    taken = np.concatenate([part.pixels for part in parts])
    if not len(left := np.setdiff1d(pixels, taken, assume_unique=True)):
        return list(parts)
    numbers = np.repeat(np.arange(len(parts)), [len(part.pixels) for part in parts])
    nearest = np.zeros(len(left), np.intp)
    if len(parts) > 1:
        nearest = numbers[::3][KDTree(cloud.points[taken[::3]]).query(cloud.points[left])[1]]
    return [replace(part, pixels=np.append(part.pixels, left[nearest == n])) for n, part in enumerate(parts)]


def joined(parts: Sequence[Part]) -> tuple[Part, ...]:
    """With one part for each instance."""
    hosts = {absorbed: part.name for part in parts for absorbed in part.absorbs}
    by_name: dict[str, list[Part]] = {}
    for part in parts:
        by_name.setdefault(hosts.get(part.name, part.name), []).append(part)
    new = by_name.pop("", [])
    absorbed = {name: tuple(each for each, host in hosts.items() if host == name) for name in by_name}
    return *(Part(np.concatenate([p.pixels for p in own]), n, absorbs=absorbed[n]) for n, own in by_name.items()), *new


def _names_in(group: Group) -> set[str]:
    return {name for part in group.parts for name in (part.name, *part.absorbs) if name}


def _gap(a: Array, b: Array) -> float:
    """Between two point clouds, if it is no wider than a handle's."""
    b = b[((a.min(axis=0) - _JOINED < b) & (b < a.max(axis=0) + _JOINED)).all(axis=1)]
    return float(KDTree(b[:: 1 + len(b) // 1000]).query(a[:: 1 + len(a) // 300])[0].min()) if len(b) else math.inf
