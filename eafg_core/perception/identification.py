"""Whether a mask shows one of the map's kinds, and at which pose: by a model's word, or by its shape and colours."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.evidence.matching import Match as Recognition
from eafg_core.evidence.recognition import best_names, recognised
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import may_show, off_shape, points_at
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS, patch_of
from eafg_core.perception.pose_estimation.shape_fitting import fit, supports_at
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.pose_estimation.template_matching import Match, matched
from eafg_core.perception.pose_estimation.verification import agreement, could_show
from eafg_core.perception.segments import Segment
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.state import Item
from eafg_core.world.transforms import apply
from eafg_core.world.views import View

ON_SHAPE = 0.008
_SHOWN = 0.6
"""The share of an object that must show for depth alone to tell it. A lid hides half of a container."""
_EXPLAINED = 0.7
"""The share of a mask's depth that a named kind's shape must explain. Otherwise the name is not believed."""
_EXACT, _COLOURED = 0.9, 0.85
"""The shares of a mask's depth, and of its colours, that agree with a kind which it shows."""
_SEEN_THROUGH = 0.05
_FEWEST_TO_TELL = 6 * FEWEST_PIXELS


class Posed(NamedTuple):
    item: Item
    match: Match


def phrase_of(kind: str) -> str:
    return kind.replace("_", " ").lower()


def refined(world_map: Map, frame: Frame, item: Item, around: Sequence[Item]) -> Posed | None:
    """An object at the pose near its own that the depth supports, if any. It may rest on those `around`."""
    kind = item.shape_in(world_map)
    if not may_show(frame, apply(item.pose, kind.vertices)):
        return None
    supports = supports_at(world_map, item.pose[:3, 3], around)
    match = matched(world_map, kind, shape_of(kind.solids), frame, [item.pose], supports)
    return match and Posed(Item(item.name, item.kind, match.pose), match)


def shows_enough(kind: Kind, match: Match) -> bool:
    return match.share >= (_SHOWN / 2 if kind.cavity else _SHOWN)


def as_named(world_map: Map, frame: Frame, segment: Segment, around: Sequence[Item]) -> Posed | None:
    """An object of the segment's `kind`, if that shape explains its depth."""
    kind, mask = world_map.kinds[segment.kind], _largest_component(frame, segment)
    if np.count_nonzero(mask) < FEWEST_PIXELS or not (posed := _fitted(world_map, frame, mask, kind, around)):
        return None
    off = off_shape(frame, shape_of(kind.solids), points_at(frame, *np.nonzero(mask)), ON_SHAPE, posed.item.pose)
    return posed if off.mean() <= 1 - _EXPLAINED else None


def by_appearance(
    world_map: Map, frame: Frame, segment: Segment, views: Sequence[View], around: Sequence[Item]
) -> tuple[Posed | None, set[str]]:
    """The known object that a segment shows, if that is sure, and the kinds that it could be.

    The kind's shape must explain it exactly. Then the views must name the kind, or else it must be the only one with
    that shape and those colours, and the views must not rule it out.
    """
    said = {name: recognised(views, [phrase_of(name)]) for name in world_map.kinds}
    named = {name for name, match in said.items() if match is Recognition.YES}
    shaped = {posed.item.kind: (posed, alike) for posed, alike in _shaped(world_map, frame, segment, named, around)}
    named, alike = named & shaped.keys(), {name for name, (_, coloured) in shaped.items() if coloured}
    # Where the name and the colours point at different kinds, neither is believed.
    if len(chosen := named & alike if named and alike else named or alike) != 1:
        return None, named | alike
    (name,) = chosen
    # Many things have a plain shape in one colour, so then a sure name for something else counts too.
    plain = len({solid.colour for solid in world_map.kinds[name].solids}) == 1
    other = plain and recognised(views, [score.name for score in best_names(views)[:1]]) is Recognition.YES
    belied = name not in named and (said[name] is Recognition.NO or other)
    return None if belied else shaped[name][0], named | alike


def _shaped(
    world_map: Map, frame: Frame, segment: Segment, named: Collection[str], around: Sequence[Item]
) -> Iterator[tuple[Posed, bool]]:
    """The kinds that explain the segment's depth exactly, each with whether it has the right colours too."""
    whole, lidded = _largest_component(frame, segment), False
    if np.count_nonzero(whole) < _FEWEST_TO_TELL:
        return
    points = points_at(frame, *np.nonzero(whole))
    for name, kind in sorted(world_map.kinds.items(), key=lambda each: "lid" not in each[1].traits):
        # A lid is the top of a mask that takes in its container, which is what is left once the lid is found.
        own = points[:, 2] >= (points[:, 2].max() - kind.size[2] - 0.003 if "lid" in kind.traits else -np.inf)
        mask = whole.copy()
        mask[whole] = own
        sized = 0.3 * kind.size.max() <= np.ptp(points[own], axis=0).max() <= np.linalg.norm(kind.size) + 0.03
        likely = sized and not (lidded and kind.cavity) and (name in named or could_show(kind, frame.colour[mask]))
        if likely and (posed := _fitted(world_map, frame, mask, kind, around)):
            depth, through, colour = agreement(frame, mask, kind, posed.item.pose)
            # A container's mask may take in its contents.
            exact = depth >= (_EXACT / 2 if kind.cavity else _EXACT) and through <= _SEEN_THROUGH
            if exact and shows_enough(kind, posed.match):
                coloured = colour is None or colour >= _COLOURED
                lidded |= coloured and "lid" in kind.traits
                yield posed, coloured


def _fitted(world_map: Map, frame: Frame, mask: NDArray[np.bool_], kind: Kind, around: Sequence[Item]) -> Posed | None:
    if (patch := patch_of(frame, mask, Segment.of(mask).box, kind.size)) is None:
        return None
    pose = fit(kind, patch, supports_at(world_map, patch.points.mean(axis=0), around))[0]
    return refined(world_map, frame, Item("", kind.name, pose), around)


def _largest_component(frame: Frame, segment: Segment) -> NDArray[np.bool_]:
    """The largest connected part that has depth, bridging small holes and thin occluders, as a mask of the frame."""
    own, mask = segment.mask & (frame.steady.depth[segment.window] > 0), np.zeros(frame.depth.shape, np.bool_)
    components = cv2.connectedComponents(cv2.dilate(own.astype(np.uint8), np.ones((5, 5), np.uint8)))[1]
    mask[segment.window] = own & (components == np.bincount(components[own], minlength=1).argmax())
    return mask
