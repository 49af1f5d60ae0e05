"""Ray casting of a frame into the voxel grids: free space, and depth points that no known body explains."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.bit_columns import LAYERS, TESTED, THROUGH, carve_free, inside
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.depth_filter import MOST_SLACK
from eafg_core.perception.frame import Frame
from eafg_core.perception.instances.tracker import Instances
from eafg_core.perception.open_space import OpenDepth
from eafg_core.perception.point_cloud import may_show, off_shape, points_within, project, slack_of, space_behind
from eafg_core.perception.pose_estimation.signed_distance import bulk_of, furniture_of, shape_of
from eafg_core.perception.stencils import FLAT, is_thin
from eafg_core.perception.supports import Top, layers_over, tops_in
from eafg_core.perception.thin_things import with_surfaces
from eafg_core.perception.visible_cells import visible_cells
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.map import Map, Region
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import Item, WorldState, regions
from eafg_core.world.transforms import Array, apply, invert, shift

_ON_FURNITURE = 0.008
_ON_MOVING = 0.02
"""Metres from a joint, the robot or a believed object within which a depth point is explained by it."""
_NEIGHBOURS = 8
_FOOT = 0.03
_BESIDE = 0.01
_SURELY_INSIDE = 0.008
"""The error allowed for in a believed pose, in metres."""
_CORNERS = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0.0, 1.0))))


def loose_points(world_map: Map, robot: RobotDescription, world: WorldState, frame: Frame) -> tuple[Array, Mask]:
    """The point cloud in the regions, without furniture, the robot and what is labelled as a believed object.

    The mask is true for those that are labelled as an object.
    """
    known = {*world_map.fixtures, *world_map.joints, *world.items}
    named = np.array([False, *(label.name in known for label in frame.legend)])
    corners = [apply(region.pose, _CORNERS * region.size) for region in regions(world_map, world).values()]
    bounds = np.array([(each.min(axis=0), each.max(axis=0)) for each in corners]).reshape(-1, 2, 3)
    points, values = points_within(frame, named, bounds)
    labelled = np.isin(values, [n + 1 for n, label in enumerate(frame.legend) if label.kind])
    # A thin object is as near to the furniture as the furniture's own depth is.
    keep = labelled | off_shape(frame, furniture_of(world_map), points, _ON_FURNITURE)
    points, labelled = points[keep], labelled[keep]
    if len(points):
        links = robot.link_poses(frame.robot)
        # A drawer's bottom is as exact as furniture, and a flat object on it must show.
        parts = [
            (joint.solids, joint.pose(world.joints[name]), _ON_FURNITURE if joint.slides else _ON_MOVING)
            for name, joint in world_map.joints.items()
        ]
        parts += [(solids, links[link], _ON_MOVING) for link, solids in robot.solids.items()]
        for solids, pose, reach in parts:
            keep = labelled | off_shape(frame, shape_of(solids), points, reach, pose)
            if not keep.all():
                points, labelled = points[keep], labelled[keep]
    return points, labelled


def covered(
    world_map: Map,
    robot: RobotDescription,
    world: WorldState,
    coverage: Coverage,
    frame: Frame,
    loose: tuple[Array, Mask],
    instances: Instances | None = None,
) -> Coverage:
    """The coverage after a frame. `world` is the belief with that frame in it, and `loose` its `loose_points`."""
    grids, everything = {}, list(world.items.values())
    places = np.array([item.pose[:3, 3] for item in everything]).reshape(-1, 3)
    reaches = np.array([max(k.radius, k.size[2]) for k in (item.shape_in(world_map) for item in everything)])
    depth, thin = OpenDepth(world_map, robot, world, frame), any(map(is_thin, world_map.kinds.values()))
    for name, region in regions(world_map, world).items():
        items = [everything[n] for n in np.flatnonzero(_beyond(region, places) <= 1.5 * reaches + _ON_MOVING)]
        before = coverage.grids.get(name) or VoxelGrid.blank(region)
        tops = tops_in(world_map, world, region, before)
        grid = _with_objects(world_map, items, region, _with_free_space(world_map, frame, depth, region, tops, before))
        if instances:
            tracks = [
                instances.tracks[i.name] for i in items if i.shape and i.name != name and not world.is_held(i.name)
            ]
            grid = instances.occupancy.marked(region, grid, tracks, holding=world.held is not None)
        if thin and may_show(frame, apply(region.pose, _CORNERS * region.size)):
            grid = with_surfaces(world_map, frame, region, tops, grid)
        strays = _strays(world_map, items, region, grid, frame, loose)
        same = strays is before.strays or np.array_equal(strays, before.strays)
        grids[name] = before if grid is before and same else replace(grid, strays=strays)
    return Coverage(grids)


def carved(world_map: Map, robot: RobotDescription, world: WorldState, coverage: Coverage, frame: Frame) -> Coverage:
    """The coverage with only the free space that a frame shows."""
    grids, depth = dict(coverage.grids), OpenDepth(world_map, robot, world, frame)
    for name, region in regions(world_map, world).items():
        tops = tops_in(world_map, world, region, grids[name])
        grids[name] = _with_free_space(world_map, frame, depth, region, tops, grids[name])
    return Coverage(grids)


def with_surfaces_seen(world_map: Map, world: WorldState, coverage: Coverage, frame: Frame) -> Coverage:
    """The coverage with the surfaces that a frame shows from close by, for a thin thing that is no kind of the map."""
    grids = dict(coverage.grids)
    for name, region in regions(world_map, world).items():
        if may_show(frame, apply(region.pose, _CORNERS * region.size)):
            tops = tops_in(world_map, world, region, grids[name])
            grids[name] = with_surfaces(world_map, frame, region, tops, grids[name])
    return Coverage(grids)


def _beyond(region: Region, points: Array) -> Array:
    """How far points of the world lie beyond the sides of a region's box."""
    own = (points - region.pose[:3, 3]) @ region.pose[:3, :3] - (0.0, 0.0, region.size[2] / 2)
    x, y, z = (np.abs(own) - np.array(region.size) / 2).T
    return np.maximum(np.maximum(x, y), z)


def _with_free_space(
    world_map: Map, frame: Frame, depth: OpenDepth, region: Region, tops: Sequence[Top], grid: VoxelGrid
) -> VoxelGrid:
    over, aloft = (layers_over(tops, grid, base) for base in (0, LAYERS))
    corners = apply(region.pose, _CORNERS * (*region.size[:2], region.size[2] * (1 + aloft.any())))
    if not may_show(frame, corners):
        return grid
    image = frame.steady.bridged if region.store else depth.around(corners)
    # What can hide is decided on the lattice, with the slack. With it here, no far view would show a cell by a wall.
    shown = visible_cells(grid, region.pose, frame, image)
    if not shown.any() and not over.any() and not aloft.any():
        return grid
    # The fine lattice costs time, so it is tested only where a cell of the same column, or of the next, shows.
    nearby = cv2.dilate(np.array(shown.any(axis=2), dtype=np.uint8), np.ones((3, 3), np.uint8)) > 0
    wanted = nearby.repeat(grid.split, axis=0).repeat(grid.split, axis=1) * TESTED | over
    ruled_out = carve_free(grid.ruled_out, wanted, grid.lattice, region.pose, frame, image)
    if aloft.any():
        pose, (xs, ys, step) = region.pose @ shift(z=LAYERS * grid.step[2]), grid.lattice
        before = grid.aloft if grid.aloft.size else inside(furniture_of(world_map), invert(pose), 0.0, xs, ys, step)
        aloft = carve_free(before, aloft, grid.lattice, pose, frame, image)
    else:
        aloft = grid.aloft
    free = grid.free | (shown & ~grid.taken)
    if all(map(np.array_equal, (free, ruled_out, aloft), (grid.free, grid.ruled_out, grid.aloft))):
        return grid
    return replace(grid, free=free, ruled_out=ruled_out, aloft=aloft)


def _with_objects(world_map: Map, items: list[Item], region: Region, grid: VoxelGrid) -> VoxelGrid:
    others = [item for item in items if item.name != region.name and not item.shape]
    if not others:
        return grid
    taken, ruled_out, inward, (xs, ys, step) = (
        grid.taken.copy(),
        grid.ruled_out.copy(),
        invert(region.pose),
        grid.lattice,
    )
    for item in others:
        kind, pose = item.shape_in(world_map), inward @ item.pose
        extent = apply(pose, kind.vertices)
        low, high = extent.min(axis=0) - _BESIDE, extent.max(axis=0) + _BESIDE
        if high[2] < _BESIDE + 0.002 or low[2] > region.size[2]:
            continue
        i, j = (slice(*np.searchsorted(axis, (low[n], high[n]))) for n, axis in enumerate((xs, ys)))
        lowest = min(max(0, round((low[2] + _BESIDE + FLAT) / step)), LAYERS)
        ruled_out[i, j] |= inside(bulk_of(kind), pose, _SURELY_INSIDE, xs[i], ys[j], step) >> lowest << lowest
        near = np.s_[i.start // grid.split : i.stop // grid.split + 1, j.start // grid.split : j.stop // grid.split + 1]
        left = ~(grid.free[near] | taken[near])
        taken[near][left] = bulk_of(kind).gaps(grid.own_centres[near][left], _BESIDE, pose) <= _BESIDE
    if np.array_equal(taken, grid.taken) and np.array_equal(ruled_out, grid.ruled_out):
        return grid
    return replace(grid, taken=taken, ruled_out=ruled_out)


def _strays(
    world_map: Map, items: list[Item], region: Region, grid: VoxelGrid, frame: Frame, loose: tuple[Array, Mask]
) -> Array:
    """A region's unexplained points: the earlier ones that this frame does not clear, and its own."""
    inward, old = invert(region.pose), grid.strays
    if len(old):
        gone = space_behind(frame, old[:, :3], region.pose) > 2 * THROUGH
        old = old[~gone & ~_shows_one_of(frame, apply(region.pose, old[:, :3]), items)]
    within = _beyond(region, loose[0]) <= 0
    if not len(old) and not within.any():
        return old
    new, labelled = apply(inward, loose[0]), loose[1]
    if region.role == "container":
        within &= np.hypot(new[:, 0], new[:, 1]) <= region.size[0] / 2
    points, labelled = loose[0][within], labelled[within]
    new = np.column_stack([new[within], _ON_MOVING + slack_of(frame, points) / 2])
    showing = {label.name for label in frame.legend}
    for item in items:
        kind, pose = item.shape_in(world_map), inward @ item.pose
        # What is in a container is the business of its own grid.
        shape = shape_of(kind.solids) if item.name == region.name else bulk_of(kind)
        old = old[shape.gaps(old[:, :3], _ON_MOVING + MOST_SLACK, pose) > old[:, 3]]
        gaps = shape.gaps(new[:, :3], _ON_MOVING, pose)
        # An object whose label shows has its own pixels, so what is merely near it is something else.
        reach = _ON_FURNITURE if item.name in showing or item.shape else _ON_MOVING
        own = ~off_shape(frame, shape, points, reach, item.pose) & ~labelled
        if item.shape and item.name != region.name:
            # A tip or an edge that its hulls lack. Only at its foot could that be a thin thing beside it.
            own |= (gaps <= _ON_MOVING) & (new[:, 2] > pose[2, 3] + _FOOT) & ~labelled
            tips = old[:, 2] > pose[2, 3] + _FOOT
            old = old[~tips | (shape.gaps(old[:, :3], _ON_MOVING, pose) > _ON_MOVING)]
        if kind.cavity and item.name != region.name:
            own |= gaps < 0
        new[gaps <= _ON_MOVING, 3] = _ON_FURNITURE / 2
        new, points, labelled = new[~own], points[~own], labelled[~own]
    if frame.steady.doubt and len(new):
        new = new[_has_neighbours(new[:, :3])]
    strays = np.vstack([old, new])
    return strays[np.unique(grid.cells_of(strays[:, :3]), return_index=True)[1]] if len(strays) else strays


def _has_neighbours(points: Array) -> Mask:
    """Radius outlier removal: which points have enough neighbours. A few pixels are always far off."""
    distances = KDTree(points).query(points, [_NEIGHBOURS], distance_upper_bound=_ON_MOVING)[0]
    return np.isfinite(distances[:, 0])


def _shows_one_of(frame: Frame, points: Array, items: list[Item]) -> Mask:
    """Whether the frame shows one of the objects at each point, whatever pose that is believed to have."""
    if frame.labels is None:
        return np.zeros(len(points), dtype=np.bool_)
    names, (height, width) = {item.name for item in items}, frame.depth.shape
    pixels = project(frame, points)
    at = np.rint(pixels[:, 1::-1]).clip(-1, (height, width)).astype(np.intp)
    rows, columns = at.clip(0, (height - 1, width - 1)).T
    there = (rows == at[:, 0]) & (columns == at[:, 1])
    there &= np.abs(frame.steady.depth[rows, columns] - pixels[:, 2]) < _ON_MOVING
    return there & np.isin(frame.labels[rows, columns], [n + 1 for n, x in enumerate(frame.legend) if x.name in names])
