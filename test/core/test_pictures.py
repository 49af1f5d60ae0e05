"""Annotated frames and mosaics."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from camera_stand import MAP

from eafg_core.errors import InputError
from eafg_core.perception.annotation import annotate, drawable, encode_png, mosaic, worth_naming
from eafg_core.perception.frame import Box, Frame, Intrinsics, Label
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


def painted(*parts):
    """A grey frame with rectangles of labels, each over those before it, and their boxes."""
    labels, boxes = np.zeros((480, 640), np.uint16), [Box(label.name, *corners) for label, corners in parts]
    for value, box in enumerate(boxes, start=1):
        labels[box.top : box.bottom + 1, box.left : box.right + 1] = value
    return replace(grey_frame(), labels=labels, legend=tuple(label for label, _ in parts)), boxes


def test_a_fixture_has_its_name_on_its_own_pixels_and_no_box():
    frame, boxes = painted((Label("rack"), (100, 100, 400, 300)), (Label("flap"), (100, 140, 400, 300)))
    drawn = (annotate(frame, boxes[:1]) != GREY).any(axis=2)
    assert drawn.sum() > 300 and (frame.labels[drawn] == 1).all()


def test_a_name_that_does_not_fit_on_its_joint_is_led_to_it():
    frame, boxes = painted((Label("a_narrow_door"), (300, 100, 311, 400)))
    drawn = (annotate(frame, boxes) != GREY).any(axis=2)
    assert cv2.connectedComponents(drawn.astype(np.uint8))[0] == 2 and (frame.labels[drawn] == 1).any()


def test_walls_and_slivers_of_furniture_go_unnamed_but_no_object_does():
    wall = next(name for name, fixture in MAP.fixtures.items() if fixture.type == "wall")
    (wide, thin, *_), joint = MAP.stores, next(iter(MAP.joints))
    frame, boxes = painted(
        (Label(wall), (0, 0, 639, 479)),
        (Label(wide), (100, 100, 300, 300)),
        (Label(thin), (630, 0, 639, 479)),
        (Label(joint), (400, 100, 411, 111)),
        (Label("straw", "mug"), (500, 100, 500, 140)),
    )
    assert [box.name for box in worth_naming(MAP, frame, boxes)] == [wide, joint, "straw"]


@pytest.mark.parametrize(("top", "magnified"), [(240, True), (0, False)])
def test_a_speck_is_magnified_only_where_that_hides_no_furniture(top, magnified):
    frame, boxes = painted((Label("rack"), (0, top, 639, 479)), (Label("bead", "mug"), (300, 400, 311, 411)))
    frame.colour[frame.labels == 2] = (200, 0, 0)
    red = (annotate(frame, boxes) == (200, 0, 0)).all(axis=2)
    assert (red[:240].sum() > 4 * 12 * 12) == magnified and red[240:].sum() <= 12 * 12


@pytest.mark.parametrize("outline_fonts", [True, False])
def test_other_letters_are_kept_where_opencv_can_draw_them(outline_fonts, monkeypatch):
    monkeypatch.setattr("eafg_core.perception.annotation._UNICODE", outline_fonts)
    assert drawable("pin\u0303a\nщит\x00") == ("piña щит?" if outline_fonts else "pina ????")
