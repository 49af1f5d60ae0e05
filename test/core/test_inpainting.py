"""What is painted over before a crop is named, and what is left as it is."""

import numpy as np
import pytest

from eafg_core.perception.frame import Frame, Intrinsics
from eafg_core.perception.segmenters.inpainting import inpainted
from eafg_core.perception.segments import Segment
from eafg_core.world.robot import load_robot

YELLOW, GREY = (230, 200, 30), (70, 70, 80)
BOX, NOTCH = np.s_[40:200, 100:200], np.s_[100:120, 150:200]


def notched(depth_in_the_notch):
    """A yellow box at 0.6 m before a wall, with something grey in a notch of its mask."""
    colour, depth = np.full((240, 320, 3), 150, np.uint8), np.full((240, 320), 2.0, np.float32)
    colour[BOX], depth[BOX] = YELLOW, 0.6
    colour[NOTCH], depth[NOTCH] = GREY, depth_in_the_notch
    state = load_robot("pr2").at_rest((0.0, 0.0, 0.0))
    return Frame(colour, depth, Intrinsics(525, 525, 159.5, 119.5), np.eye(4), state)


def segment_of(frame, colour):
    return Segment.of((frame.colour == colour).all(axis=2))


def test_a_finger_is_painted_over_in_the_things_own_colour():
    frame = notched(0.58)
    colour, [whole] = inpainted(frame, [segment_of(frame, YELLOW)])
    assert whole.mask.mean() > 0.995 and np.abs(colour[100:120, 150:195] - np.array(YELLOW)).max() < 12
    assert (frame.colour[NOTCH] == GREY).all()


@pytest.mark.parametrize("depth", [2.0, 0.598, 0.0])
def test_a_hole_through_it_or_a_table_beside_it_is_left(depth):
    frame = notched(depth)
    colour, [same] = inpainted(frame, [segment := segment_of(frame, YELLOW)])
    assert np.array_equal(colour, frame.colour) and np.array_equal(same.mask, segment.mask)


def test_another_object_before_it_keeps_its_pixels():
    frame = notched(0.58)
    assert np.array_equal(inpainted(frame, [segment_of(frame, YELLOW), segment_of(frame, GREY)])[0], frame.colour)
