"""Annotated images and mosaics for a VLM or a person. All images are RGB."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.frame import Box, Frame
from eafg_core.perception.tag_placement import area, beside, deepest_pixel, middle, within
from eafg_core.world.map import Map

Image: TypeAlias = NDArray[np.uint8]
_Colour: TypeAlias = tuple[int, int, int]

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_UNICODE = hasattr(cv2, "FontFace")
"""OpenCV 5 has outline fonts. OpenCV 4 draws ASCII only."""
_BLACK, _WHITE, _SLATE = (0, 0, 0), (255, 255, 255), (60, 70, 90)
_BRIGHT = ((255, 225, 0), (0, 235, 255), (120, 255, 90), (255, 150, 235), (255, 175, 70), (190, 190, 255))
_PAD, _BAR, _LONGEST = 3, 30, 40
_LARGE, _SMALL = 0.52, 0.42
_SPECK, _FIXTURE_SLIVER, _JOINT_SLIVER = 1 / 14, 1 / 50, 1 / 200
"""Shares of the image's width: an object's longer side, and the depth of the deepest pixel of a fixture or a joint."""
_INSETS, _ZOOM = 4, 3


class _Tag(NamedTuple):
    place: Box
    scale: float
    colour: _Colour


def worth_naming(world_map: Map, frame: Frame, boxes: Sequence[Box]) -> list[Box]:
    """The boxes without those of slivers of furniture, and of fixtures with no region or joint, such as walls."""
    used = {region.owner for region in world_map.regions.values()} | {j.fixture for j in world_map.joints.values()}
    masks, width = _furniture_masks(frame, boxes), frame.colour.shape[1]

    def shows(name: str) -> bool:
        least = width * (_JOINT_SLIVER if name in world_map.joints else _FIXTURE_SLIVER)
        return name not in masks or deepest_pixel(masks[name])[1] >= least

    return [box for box in boxes if (box.name in used or box.name not in world_map.fixtures) and shows(box.name)]


def annotate(frame: Frame, boxes: Sequence[Box]) -> Image:
    """The colour image with a bounding box and a name for each object, and a small name on each fixture and joint."""
    image, masks = frame.colour.copy(), _furniture_masks(frame, boxes)
    objects = sorted((box for box in boxes if box.name not in masks), key=area)
    fixtures = sorted((box for box in boxes if box.name in masks), key=area)
    keep_clear = [*objects, *(box for box in fixtures if area(box) < image.shape[0] * image.shape[1] / 100)]
    tags: list[_Tag] = []
    for number, box in enumerate(objects):
        text, size = _tag_text(box.name, _LARGE, image)
        place = beside(text, size, box, [tag.place for tag in tags], keep_clear, image.shape)
        colour, (x, y) = _BRIGHT[number % len(_BRIGHT)], middle(place)
        end = min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
        cv2.line(image, (x, y), end, colour, 2, cv2.LINE_AA)
        cv2.rectangle(image, (box.left - 2, box.top - 2), (box.right + 2, box.bottom + 2), colour, 2)
        tags.append(_Tag(place, _LARGE, colour))
    for box in fixtures:
        text, size = _tag_text(box.name, _SMALL, image)
        taken, (x, y) = [tag.place for tag in tags], deepest_pixel(masks[box.name])[0]
        spot = within(text, size, masks[box.name], (x, y), [*taken, *keep_clear])
        if spot is None:
            # The name does not fit on the thing, so a line leads from it to a dot there.
            keep_clear.append(Box(box.name, x - 10, y - 10, x + 10, y + 10))
            spot = beside(text, size, keep_clear[-1], taken, keep_clear, image.shape)
            for colour, thickness in ((_WHITE, 3), (_SLATE, 1)):
                cv2.line(image, middle(spot), (x, y), colour, thickness, cv2.LINE_AA)
                cv2.circle(image, (x, y), 2 + thickness // 2, colour, cv2.FILLED, cv2.LINE_AA)
        tags.append(_Tag(spot, _SMALL, _SLATE))
    if frame.labels is not None:
        bare = ~np.isin(frame.labels, [value for value, label in enumerate(frame.legend, 1) if label.name in masks])
        specks = [(box, tag.colour) for box, tag in zip(objects, tags, strict=False) if _is_speck(box, image)]
        for box, colour in specks[:_INSETS]:
            if inset := _inset(image, frame.colour, box, colour, bare, [*keep_clear, *(tag.place for tag in tags)]):
                keep_clear.append(inset)
                tags.append(_Tag(Box(inset.name, inset.left, inset.top, inset.right, inset.top + 16), _SMALL, colour))
    for place, scale, colour in tags:
        cv2.rectangle(image, (place.left, place.top), (place.right, place.bottom), colour, cv2.FILLED)
        ink = _WHITE if colour == _SLATE else _BLACK
        cv2.putText(image, place.name, (place.left + _PAD, place.bottom - _PAD - 2), _FONT, scale, ink, 1, cv2.LINE_AA)
    return image


def mosaic(panels: Sequence[tuple[str, Image]]) -> Image:
    """Captioned images from top to bottom, numbered from 1. Each has a bar of 30 pixels above it."""
    if not panels:
        raise InputError("a mosaic needs at least one image")
    width = max(image.shape[1] for _, image in panels)
    rows = []
    for number, (caption, image) in enumerate(panels, start=1):
        row = np.zeros((_BAR + image.shape[0], width, 3), dtype=np.uint8)
        text = _truncated(f"{number}. {drawable(caption)}", 0.6, width - 16)
        cv2.putText(row[:_BAR], text, (8, _BAR - 9), _FONT, 0.6, _WHITE, 1, cv2.LINE_AA)
        row[_BAR:, : image.shape[1]] = image
        rows.append(row)
    return np.vstack(rows)


def encode_png(image: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def drawable(text: str) -> str:
    """Printable text that OpenCV can draw. Under OpenCV 4 accents go, and other characters but ASCII become `?`."""
    letters = unicodedata.normalize("NFC" if _UNICODE else "NFKD", text[:200])
    return "".join(
        letter if letter.isprintable() and (_UNICODE or letter.isascii()) else " " if letter.isspace() else "?"
        for letter in letters
        if _UNICODE or not unicodedata.combining(letter)
    )


def _furniture_masks(frame: Frame, boxes: Sequence[Box]) -> dict[str, NDArray[np.bool_]]:
    """The segmentation mask of each fixture and joint among the boxes."""
    if frame.labels is None:
        return {}
    names = {box.name for box in boxes}
    legend = enumerate(frame.legend, start=1)
    return {label.name: frame.labels == value for value, label in legend if not label.kind and label.name in names}


def _is_speck(box: Box, image: Image) -> bool:
    return bool(max(box.right - box.left, box.bottom - box.top) < _SPECK * image.shape[1])


def _inset(
    image: Image, source: Image, box: Box, colour: _Colour, bare: NDArray[np.bool_], taken: Sequence[Box]
) -> Box | None:
    """Draw a magnified inset of an object, if there is a place where it hides nothing named."""
    crop = source[max(0, box.top - 4) : box.bottom + 5, max(0, box.left - 4) : box.right + 5]
    large = cv2.resize(np.ascontiguousarray(crop), None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
    text, (width, bar) = _tag_text(f"zoom: {box.name}", _SMALL, image)
    size = max(width, large.shape[1] + 4), bar + large.shape[0] + 2
    place = within(text, size, bare, (middle(box)[0], 0), taken, share=1.0)
    if place:
        cv2.rectangle(image, (place.left, place.top), (place.right, place.bottom), colour, cv2.FILLED)
        left, top = place.left + (size[0] - large.shape[1]) // 2, place.top + bar
        image[top : top + large.shape[0], left : left + large.shape[1]] = large
    return place


def _tag_text(name: str, scale: float, image: Image) -> tuple[str, tuple[int, int]]:
    """A name as it can be drawn, and the width and height of its tag in pixels."""
    text = _truncated(drawable(name)[:_LONGEST], scale, image.shape[1] - 2 * _PAD)
    return text, (cv2.getTextSize(text, _FONT, scale, 1)[0][0] + 2 * _PAD, round(24 * scale) + 2 * _PAD)


def _truncated(text: str, scale: float, width: int) -> str:
    while len(text) > 3 and cv2.getTextSize(text, _FONT, scale, 1)[0][0] > width:
        text = text[:-4] + "..."
    return text
