import numpy as np

from eafg_core.perception.bit_columns import LAYERS, THROUGH, inside
from eafg_core.perception.frame import Frame, Intrinsics
from eafg_core.perception.point_cloud import space_behind
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.visible_cells import visible_cells
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.world.map import Region
from eafg_core.world.solids import Solid
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import apply, invert, transform


def wall_with_gaps(rng):
    """A near wall, with far patches down to the two pixels square through which a point can show."""
    depth = np.full((120, 161), 0.3, np.float32)
    for size in (2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 9, 30):
        row, column = rng.integers(-1, depth.shape).clip(0)
        depth[row : row + size, column : column + size] = rng.uniform(0.6, 2.0)
    lens, robot = Intrinsics(130.0, 130.0, 80.0, 59.5), RobotState((0.0, 0.0, 0.0), {}, 0.0)
    return Frame(np.zeros((*depth.shape, 3), np.uint8), depth, lens, np.eye(4), robot)


def test_culling_hidden_blocks_loses_no_cell_that_shows():
    rng, shown = np.random.default_rng(0), 0
    for _ in range(150):
        frame, pose = (
            wall_with_gaps(rng),
            transform(rng.uniform((-0.6, -0.5, -0.1), (0.6, 0.5, 1.2)), rng.uniform(-3, 3, 3)),
        )
        grid = VoxelGrid.blank(Region("shelf", "unit", "shelf", pose, tuple(rng.uniform(0.02, 0.7, 3))))
        each = space_behind(frame, grid.own_centres.reshape(-1, 3), pose, sure=False) > THROUGH
        assert np.array_equal(visible_cells(grid, pose, frame, frame.steady.bridged).ravel(), each)
        shown += each.any()
    assert shown > 50


def test_a_lattice_point_is_inside_exactly_when_it_is_in_one_of_the_solids():
    rng, step = np.random.default_rng(1), 0.005
    for count in (0, 1, 7, 13, 40):
        solids = tuple(
            Solid(
                shape,
                tuple(rng.uniform(0.05, 0.2, 3)),
                transform(rng.uniform(-0.05, 0.1, 3), tilt * rng.normal(size=3)),
            )
            for shape, tilt in (("box", 0), ("box", 1), ("cylinder", 0), ("ellipsoid", 1))
        )
        xs, ys, zs = np.linspace(-0.1, 0.15, count), np.linspace(-0.1, 0.15, 11), (np.arange(LAYERS) + 0.5) * step
        points = np.stack(np.meshgrid(xs, ys, zs, indexing="ij"), axis=-1)
        gaps = np.min([solid.outside(points) for solid in solids], axis=0)
        bits = inside(shape_of(solids), np.eye(4), 0.0, xs, ys, step)[..., None] >> np.arange(LAYERS) & 1
        assert bits[gaps < -0.001].all() and not bits[gaps > 0.0].any()
    assert 0.05 < bits.mean() < 0.95


def test_a_points_gap_is_the_least_over_the_solids_and_infinite_beyond_the_reach():
    rng = np.random.default_rng(2)
    places = [transform(rng.uniform(-0.3, 0.3, 3), rng.normal(size=3)) for _ in range(9)]
    solids = tuple(Solid(("box", "ellipsoid")[n % 2], (0.1, 0.2, 0.15), place) for n, place in enumerate(places))
    # In order along x, so that each batch of points is near only some solids.
    points, pose = np.array(sorted(rng.uniform(-0.6, 0.6, (3000, 3)).tolist())), transform((0.1, 0, 0), (0, 0, 0.2))
    own = apply(invert(pose), points)
    boxed = [np.maximum(s.vertices.min(axis=0) - own, own - s.vertices.max(axis=0)).max(axis=1) for s in solids]
    least = np.maximum([solid.outside(own) for solid in solids], boxed).min(axis=0)
    for reach in (-0.01, 0.0, 0.05, np.inf):
        assert np.allclose(shape_of(solids).gaps(points, reach, pose), np.where(least <= reach, least, np.inf))
    assert (least < -0.01).sum() > 5
