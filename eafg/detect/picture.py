"""The picture of `eafg detect`: each object's mask, number, name and best grasp, over the colour image."""

from collections.abc import Sequence

import cv2
import numpy as np

from eafg.detect.objects import Found, ToolPose
from eafg_core.perception.annotation import Image, drawable
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import project
from eafg_core.perception.tag_placement import beside, deepest_pixel, middle
from eafg_core.world.transforms import apply
from eafg_core.world.views import Box

_WIDTH = 1024
_FONT, _SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.55
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_FINGER, _WRIST, _ROOM = 0.045, 0.035, 0.006
"""Metres, of the hand as it is drawn."""


def picture(frame: Frame, objects: Sequence[Found], captions: Sequence[str]) -> Image:
    """RGB. A small frame is enlarged, so that the captions have room."""
    zoom = max(1.0, _WIDTH / frame.colour.shape[1])
    image = np.asarray(cv2.resize(frame.colour, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), np.uint8)
    colours, masks = [_colour(number) for number in range(len(objects))], []
    for found, colour in zip(objects, colours, strict=True):
        own = cv2.resize(found.segment.whole(frame.depth.shape).astype(np.uint8), image.shape[1::-1])
        masks.append(own > 0)
        image[own > 0] = 0.7 * image[own > 0] + 0.3 * np.array(colour)
        cv2.drawContours(image, cv2.findContours(own, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0], -1, colour, 2)
    for found in objects:
        for grasp in found.grasps[:1]:
            _draw_hand(image, frame, grasp, zoom)
    sides = [(box.left, box.top, box.right, box.bottom) for box in (found.segment.box for found in objects)]
    boxes, tags = [Box("", *(round(zoom * side) for side in each)) for each in sides], list[Box]()
    for caption, box, mask, colour in zip(captions, boxes, masks, colours, strict=True):
        text = drawable(caption)[:48]
        size = cv2.getTextSize(text, _FONT, _SCALE, 1)[0][0] + 8, 22
        tags.append(beside(text, size, box, tags, boxes, image.shape))
        spot = deepest_pixel(mask)[0]
        cv2.line(image, middle(tags[-1]), spot, colour, 1, cv2.LINE_AA)
        cv2.circle(image, spot, 3, colour, cv2.FILLED, cv2.LINE_AA)
    for tag, colour in zip(tags, colours, strict=True):
        cv2.rectangle(image, (tag.left, tag.top), (tag.right, tag.bottom), colour, cv2.FILLED)
        cv2.putText(image, tag.name, (tag.left + 4, tag.bottom - 6), _FONT, _SCALE, _BLACK, 1, cv2.LINE_AA)
    return image


def _colour(number: int) -> list[int]:
    """Hues a golden angle apart, so that neighbours differ."""
    return cv2.cvtColor(np.array([[((25 + 69 * number) % 180, 150, 255)]], np.uint8), cv2.COLOR_HSV2RGB)[0, 0].tolist()


def _draw_hand(image: Image, frame: Frame, grasp: ToolPose, zoom: float) -> None:
    half = grasp.width / 2 + _ROOM
    fork = [(0.0, -half, 0.0), (-_FINGER, -half, 0.0), (-_FINGER, half, 0.0), (0.0, half, 0.0)]
    wrist = [(-_FINGER, 0.0, 0.0), (-_FINGER - _WRIST, 0.0, 0.0)]
    lines = [np.rint(zoom * project(frame, apply(grasp.pose, np.array(each)))[:, :2]) for each in (fork, wrist)]
    for colour, thickness in ((_BLACK, 6), (_WHITE, 3)):
        cv2.polylines(
            image, [line.clip(-1e4, 1e4).astype(np.int32) for line in lines], False, colour, thickness, cv2.LINE_AA
        )
