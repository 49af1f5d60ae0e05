"""A fiducial detector. An ArUco marker gives an object's identity and initial pose, which depth refines."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from eafg_core.perception.frame import Box, Detection, Detections, Frame
from eafg_core.perception.markers.layout import Card, bearers, cards_of
from eafg_core.perception.markers.reading import Marker, read_markers
from eafg_core.perception.pose_estimation.shape_fitting import SEATED, supports_at
from eafg_core.perception.pose_estimation.signed_distance import Shape, shape_of
from eafg_core.perception.pose_estimation.template_matching import Match, matched
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Joint, Map
from eafg_core.world.resting import Rest, rest_of, toppled, upright_rest
from eafg_core.world.state import Item
from eafg_core.world.transforms import Transform, apply, invert, shift, tilt_of, upright, wrap, yaw_of

_LEANING = math.radians(25)
"""Radians. A marker's tilt is noisy, so an object that leans less is first taken to rest on that side."""
_MOSTLY_UPRIGHT = 0.05
"""Most things stand, so another side down must explain this much more of the depth."""
_CARD_TOLERANCE = 0.05
"""The tolerance on where a door's card is stuck, in metres."""


class MarkerDetector:
    """Finds the objects, doors and drawers whose markers it can read. It keeps no state, and reads no labels."""

    def __init__(self, world_map: Map) -> None:
        self._map = world_map
        bearers(world_map)

    def detect(self, frame: Frame) -> Detections:
        kinds = self._map.kinds
        readings = [reading for reading in read_markers(self._map, frame) if reading.bearer.role != "fixture"]
        # Containers first, since the rest may stand on them.
        readings.sort(key=lambda each: each.bearer.kind not in kinds or kinds[each.bearer.kind].cavity is None)
        objects: dict[str, Detection] = {}
        joints: dict[str, float] = {}
        boxes: list[Box] = []
        for reading in readings:
            name, kind = reading.bearer.name, reading.bearer.kind
            cards = cards_of(self._map, reading.bearer)
            if name in objects or name in joints:
                continue
            if not kind:
                if (position := _position(self._map.joints[name], cards, reading)) is not None:
                    joints[name] = position
            elif match := self._match(kinds[kind], cards, reading, frame, list(objects.values())):
                objects[name] = Detection(Item(name, kind, match.pose), match.weight)
                boxes.append(Box(name, *match.extent))
        return Detections(
            tuple(objects[name] for name in sorted(objects)), joints, tuple(sorted(boxes, key=lambda box: box.name))
        )

    def _match(
        self, kind: Kind, cards: tuple[Card, ...], reading: Marker, frame: Frame, found: list[Detection]
    ) -> Match | None:
        """Refine an object's pose against depth. Any of its cards may be the one that was detected."""
        poses = [(card, reading.pose @ invert(card.pose)) for card in cards if reading.could_be(card.side)]
        supports = supports_at(self._map, reading.pose[:3, 3], [each.item for each in found])
        resting: dict[Rest, list[Transform]] = {}
        for card, pose in poses:
            if rest := _nearest_rest(kind, pose):
                resting.setdefault(rest, []).append(_made_level(rest, card, pose, reading))

        def best(starts: Mapping[Rest, list[Transform]]) -> Match | None:
            matches = []
            for rest, each in starts.items():
                if match := matched(self._map, rest.kind, _with_cards(rest, cards), frame, each, supports):
                    match = match._replace(pose=match.pose @ rest.offset)
                    # One object misread as another would be found twice in one place.
                    if not any(math.dist(match.pose[:3, 3], other.item.pose[:3, 3]) < 0.007 for other in found):
                        matches.append((match.share + _MOSTLY_UPRIGHT * rest.is_upright, match))
            return max(matches, key=lambda pair: pair[0])[1] if matches else None

        # A side's card that faces up looks like the top's, but only one of the two puts the object on a support.
        seated = {
            rest: starts
            for rest, starts in resting.items()
            if any(abs(start[2, 3] - z) <= SEATED for start in starts for z in supports)
        }
        hanging = {rest: starts for rest, starts in resting.items() if rest not in seated}
        return best(seated) or best(hanging) or best({upright_rest(kind): [pose for _, pose in poses]})


def _nearest_rest(kind: Kind, pose: Transform) -> Rest | None:
    """The stable side that is nearly down at a pose, if there is one."""
    if tilt_of(pose) < _LEANING:
        return upright_rest(kind)
    rest = rest_of(kind, toppled(kind, pose))
    return rest if tilt_of(rest.footing(pose)) < _LEANING else None


def _made_level(rest: Rest, card: Card, pose: Transform, reading: Marker) -> Transform:
    """The rest's frame for a pose, made level about the card's middle."""
    turned = upright(0.0, 0.0, 0.0, yaw_of(rest.footing(pose)))
    return shift(*(reading.pose[:3, 3] - apply(turned @ rest.offset, card.pose[:3, 3]))) @ turned


@lru_cache(maxsize=256)
def _with_cards(rest: Rest, cards: tuple[Card, ...]) -> Shape:
    return shape_of((*rest.kind.solids, *(card.solid.at(rest.offset) for card in cards)))


def _position(joint: Joint, cards: Sequence[Card], reading: Marker) -> float | None:
    """A joint's position from its card's centre. The noisier normal only tells the front from the back."""
    seen = invert(joint.frame) @ reading.pose
    for card in cards:
        (x, y, z), (a, b, c) = seen[:3, 3], card.pose[:3, 3]
        position = z - c if joint.slides else wrap(math.atan2(y, x) - math.atan2(b, a))
        expected, play = joint.pose(position) @ card.pose, 0.02 if joint.slides else math.radians(5)
        there = math.dist(expected[:3, 3], reading.pose[:3, 3]) <= _CARD_TOLERANCE
        faces = expected[:3, 2] @ reading.pose[:3, 2] > 0.9
        if reading.could_be(card.side) and there and faces and -play <= position <= joint.travel + play:
            return float(np.clip(position, 0.0, joint.travel))
    return None
