from dataclasses import replace

import numpy as np

from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.world.map import Region
from eafg_tamp.manipulation.unseen import unseen_boxes

BLANK = VoxelGrid.blank(Region("shelf", "store", "shelf", np.eye(4), (0.4, 0.3, 0.3)))


def covered(grid):
    boxes = unseen_boxes(grid).boxes
    return (np.abs(grid.own_centres[..., None, :] - boxes[:, :3]) <= boxes[:, 3:]).all(axis=-1).any(axis=-1)


def test_every_unseen_cell_that_stands_on_the_floor_is_in_a_box_and_no_seen_column_is():
    heights = np.random.default_rng(0).integers(-8, 16, BLANK.free.shape[:2])
    unseen = np.arange(15) < heights[..., None]
    inside = covered(replace(BLANK, free=~unseen))
    assert inside[unseen].all() and not inside[heights <= 0].any()


def test_the_shadow_under_the_shelf_above_is_no_obstacle():
    free = np.ones_like(BLANK.free)
    free[..., -3:] = False
    assert not covered(replace(BLANK, free=free)).any()
