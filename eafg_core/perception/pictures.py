"""Pictures for a model or a person. All images are RGB."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.frame import Box, Frame

Image: TypeAlias = NDArray[np.uint8]

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_BLACK, _WHITE, _SLATE = (0, 0, 0), (255, 255, 255), (60, 70, 90)
_BRIGHT = ((255, 225, 0), (0, 235, 255), (120, 255, 90), (255, 150, 235), (255, 175, 70), (190, 190, 255))
_PAD, _BAR, _LONGEST = 3, 30, 40


def annotate(frame: Frame, boxes: Sequence[Box]) -> Image:
    """The colour image with a bright box and name for each object, and a quiet name on each fixture and joint."""
    image = frame.colour.copy()
    height, width = image.shape[:2]
    furniture = {label.name: value for value, label in enumerate(frame.legend, start=1) if not label.kind}
    objects = sorted((box for box in boxes if box.name not in furniture), key=_area)
    fixtures = sorted((box for box in boxes if box.name in furniture), key=_area)
    small = [box for box in (*objects, *fixtures) if _area(box) < width * height / 100]
    tags: list[tuple[Box, float, tuple[int, int, int], tuple[int, int, int]]] = []
    for number, box in enumerate((*objects, *fixtures)):
        quiet = box.name in furniture
        scale, colour = (0.42, _SLATE) if quiet else (0.52, _BRIGHT[number % len(_BRIGHT)])
        text = _fitted(_plain(box.name)[:_LONGEST], scale, width - 2 * _PAD)
        anchor = _heart(frame, furniture[box.name], box) if quiet and box not in small else None
        tag = _place(text, scale, box, anchor, [tag for tag, *_ in tags], {*small, *objects}, (width, height))
        tags.append((tag, scale, colour, _WHITE if quiet else _BLACK))
        start = ((tag.left + tag.right) // 2, (tag.top + tag.bottom) // 2)
        end = anchor or (min(max(start[0], box.left), box.right), min(max(start[1], box.top), box.bottom))
        cv2.line(image, start, end, colour, 1 if quiet else 2, cv2.LINE_AA)
        # A wall's box would only cut across everything else.
        if not quiet or _area(box) < width * height / 8:
            cv2.rectangle(
                image, (box.left - 2, box.top - 2), (box.right + 2, box.bottom + 2), colour, 1 if quiet else 2
            )
    for tag, scale, colour, ink in tags:
        cv2.rectangle(image, (tag.left, tag.top), (tag.right, tag.bottom), colour, cv2.FILLED)
        cv2.putText(image, tag.name, (tag.left + _PAD, tag.bottom - _PAD - 2), _FONT, scale, ink, 1, cv2.LINE_AA)
    return image


def mosaic(panels: Sequence[tuple[str, Image]]) -> Image:
    """Captioned images from top to bottom, numbered from 1. Each has a bar of 30 pixels above it."""
    if not panels:
        raise InputError("a mosaic needs at least one image")
    width = max(image.shape[1] for _, image in panels)
    rows = []
    for number, (caption, image) in enumerate(panels, start=1):
        row = np.zeros((_BAR + image.shape[0], width, 3), dtype=np.uint8)
        text = _fitted(f"{number}. {_plain(caption)}", 0.6, width - 16)
        cv2.putText(row[:_BAR], text, (8, _BAR - 9), _FONT, 0.6, _WHITE, 1, cv2.LINE_AA)
        row[_BAR:, : image.shape[1]] = image
        rows.append(row)
    return np.vstack(rows)


def encode_png(image: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def _plain(text: str) -> str:
    """Printable ASCII, which is all that OpenCV 4 draws. Accents go, and other characters become `?`."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text[:200]) if not unicodedata.combining(letter))
    return "".join(letter if " " <= letter <= "~" else " " if letter.isspace() else "?" for letter in letters)


def _fitted(text: str, scale: float, width: int) -> str:
    while len(text) > 3 and cv2.getTextSize(text, _FONT, scale, 1)[0][0] > width:
        text = text[:-4] + "..."
    return text


def _area(box: Box) -> int:
    return (box.right - box.left + 1) * (box.bottom - box.top + 1)


def _heart(frame: Frame, value: int, box: Box) -> tuple[int, int] | None:
    """The pixel deepest inside a label. A fixture's box holds much else, so its name goes there."""
    if frame.labels is None:
        return None
    mask = frame.labels[box.top : box.bottom + 1 : 4, box.left : box.right + 1 : 4] == value
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)
    row, column = np.unravel_index(int(np.argmax(depth)), depth.shape)
    return (box.left + 4 * int(column - 1), box.top + 4 * int(row - 1)) if mask.any() else None


def _place(
    text: str,
    scale: float,
    box: Box,
    anchor: tuple[int, int] | None,
    tags: Sequence[Box],
    precious: Collection[Box],
    size: tuple[int, int],
) -> Box:
    """The place nearest to a box, or to an anchor in it, where a name covers no other name and no object."""
    width, height = cv2.getTextSize(text, _FONT, scale, 1)[0][0] + 2 * _PAD, round(24 * scale) + 2 * _PAD
    x, y = anchor or ((box.left + box.right) // 2, box.top - height // 2 - 4)
    left, top = np.meshgrid(np.arange(0, max(1, size[0] - width), 6), np.arange(0, max(1, size[1] - height), 3))
    cost = np.hypot(left + width / 2 - x, top + height / 2 - y)
    if anchor is None:
        across = np.maximum(0, np.maximum(box.left - left - width, left - box.right))
        cost = cost / 4 + np.hypot(across, np.maximum(0, np.maximum(box.top - top - height, top - box.bottom)))
    for others, penalty in ((tags, 1e6), (precious, 1e4)):
        for other in others:
            across = (left[0] <= other.right + 3) & (left[0] + width >= other.left - 3)
            down = (top[:, 0] <= other.bottom + 3) & (top[:, 0] + height >= other.top - 3)
            # A name may lie on a large object, rather than far from its own.
            cost[np.ix_(down, across)] += 60 if others is precious and _area(other) > 10 * width * height else penalty
    best = int(cost.argmin())
    x, y = int(left.flat[best]), int(top.flat[best])
    return Box(text, x, y, x + width, y + height)
