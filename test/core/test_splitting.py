"""What splitting promises whatever masks it is given. test/vision has the real model's."""

import numpy as np
import pytest
from tabletop_frames import Thing, overlaps, photograph

from eafg_core.perception.segmenters.splitting import split
from eafg_core.perception.segments import Segment

PILE = [
    Thing((0, 0, 0), (0.2, 0.26, 0.05)),
    Thing((0, 0.06, 0.05), (0.05, 0.08, 0.12), (40, 90, 200), 0.5),
    Thing((0, -0.06, 0.05), (0.07, 0.07, 0.09), (40, 180, 70), round=True),
]


def discs(radius):
    """Masks that know nothing of objects."""

    def propose(colour, points):
        offsets = np.moveaxis(np.indices(colour.shape[:2]), 0, -1) - points[:, None, None]
        return (radius - np.linalg.norm(offsets, axis=3)).astype(np.float32), np.full(len(points), 0.8, np.float32)

    return propose


@pytest.mark.parametrize("radius", [-1, 8, 15])
def test_depth_parts_a_pile_whose_masks_are_empty_or_mere_patches(radius):
    frame, shown = photograph(PILE, noise=0.001)
    parts = [part.segment for part in split(frame, [Segment.of(shown > 0)], discs(radius))]
    assert len(parts) == 3 and min(overlaps(parts, shown)) > 0.8


@pytest.mark.parametrize("seed", range(8))
def test_every_pixel_of_any_clumps_ends_in_just_one_segment(seed):
    random, (frame, shown) = np.random.default_rng(seed), photograph(PILE, noise=0.002, seed=seed)
    frame.depth[random.random(shown.shape) < (0.05, 0.3, 0.7, 1.0)[seed % 4]] = 0
    speck, line = np.zeros((2, *shown.shape), bool)
    speck[0, 0] = line[200, 5:60] = True
    masks = [speck, line, shown > 0][: 1 + seed % 3]
    parts = split(frame, [Segment.of(mask) for mask in masks], discs(random.choice([5, 30, 900])))
    assert np.array_equal(sum(part.segment.whole(shown.shape).astype(int) for part in parts), sum(masks))


def test_no_clump_asks_no_model():
    assert split(photograph([])[0], [], None) == []
