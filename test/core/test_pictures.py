"""Annotated frames and mosaics."""

import cv2
import numpy as np
import pytest

from eafg_core.errors import InputError
from eafg_core.perception.frame import Box, Frame, Intrinsics
from eafg_core.perception.pictures import annotate, encode_png, mosaic
from eafg_core.world.state import RobotState

GREY = 128


def grey_frame():
    colour, depth = np.full((480, 640, 3), GREY, dtype=np.uint8), np.ones((480, 640), dtype=np.float32)
    return Frame(colour, depth, Intrinsics(525, 525, 319.5, 239.5), np.eye(4), RobotState((0, 0, 0), {}, 0))


def ink(image):
    return int((image.max(axis=2) < 60).sum())


@pytest.mark.parametrize("top", [0, 200, 450])
def test_crowded_names_cover_neither_each_other_nor_small_objects(top):
    frame = grey_frame()
    boxes = [Box(f"long_object_name_{n}", 250 + 30 * n, top, 270 + 30 * n, top + 29) for n in range(6)]
    image = annotate(frame, boxes)
    assert ink(image) > 0.9 * sum(ink(annotate(frame, [box])) for box in boxes) > 0
    for box in boxes:
        assert np.mean(image[box.top : box.bottom, box.left : box.right] == GREY) > 0.7
    assert (frame.colour == GREY).all()


@pytest.mark.parametrize("name", ["zanahoria_ñ", "にんじん", "a\x00b\n\x1b[31m", "\ud800", "", "x" * 5000])
def test_any_name_is_drawn_without_harm(name):
    image = mosaic([(name, annotate(grey_frame(), [Box(name, 600, 440, 639, 479)]))])
    assert image.shape == (510, 640, 3)
    assert (image[30:300] == GREY).all()


def test_a_mosaic_stacks_its_panels_in_order_and_survives_png():
    red, blue = np.full((40, 200, 3), (255, 0, 0), np.uint8), np.full((20, 100, 3), (0, 0, 255), np.uint8)
    png = encode_png(mosaic([("first", red), ("second", blue)]))
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    assert image.shape == (120, 200, 3)
    assert (image[30:70] == red).all() and (image[100:, :100] == blue).all()
    assert image[:30].max() > 200 and image[70:100].max() > 200


def test_a_mosaic_of_nothing_is_refused():
    with pytest.raises(InputError, match="at least one"):
        mosaic([])
