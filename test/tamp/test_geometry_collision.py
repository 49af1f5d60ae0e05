import numpy as np
import pybullet
import pytest
from scipy.optimize import linprog

from eafg_core.world.robot import load_robot
from eafg_core.world.solids import Solid, box
from eafg_core.world.transforms import transform
from eafg_tamp.geometry.collision import free_poses, free_rows
from eafg_tamp.geometry.hulls import NO_HULLS, Hulls, alone
from eafg_tamp.geometry.kinematics import ARM
from eafg_tamp.geometry.model import NO_OBSTACLES, STRICT, Margins, RobotModel, rigid
from eafg_tamp.geometry.raycast import Occluders, in_sight
from eafg_tamp.geometry.rrt_connect import Space, find_path, line_is_free


@pytest.fixture(scope="module")
def model():
    return RobotModel(load_robot("pr2"))


def any_solid(rng):
    shape = rng.choice(["box", "cylinder", "ellipsoid"])
    return Solid(
        str(shape), tuple(rng.uniform(0.01, 0.3, 3)), transform(rng.uniform(-0.13, 0.13, 3), rng.uniform(-3, 3, 3))
    )


def meets(a, b, margin):
    return not free_poses(rigid(Hulls.of([a]), margin), alone(Hulls.of([b])), np.eye(4)[None], STRICT)


def test_hulls_meet_exactly_when_a_linear_program_finds_a_common_point():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(150):
        a, b = any_solid(rng), any_solid(rng)
        planes = np.vstack([a.planes, b.planes])
        common = linprog(np.zeros(3), planes[:, :3], -planes[:, 3], bounds=(None, None)).success
        assert meets(a, b, 0.0) == common
        outcomes.add(common)
    assert outcomes == {True, False}


def test_the_margin_is_the_distance_that_pybullet_measures():
    rng, client, compared = np.random.default_rng(1), pybullet.connect(pybullet.DIRECT), 0
    for _ in range(60):
        solids = any_solid(rng), any_solid(rng)
        a, b = (
            pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=s.vertices.tolist(), physicsClientId=client)
            for s in solids
        )
        points = pybullet.getClosestPoints(-1, -1, 1.0, collisionShapeA=a, collisionShapeB=b, physicsClientId=client)
        if (distance := points[0][8]) > 0.005:
            # Bullet wraps each hull in a millimetre.
            assert meets(*solids, distance + 0.003) and not meets(*solids, distance - 0.001)
            compared += 1
    pybullet.disconnect(client)
    assert compared > 15


def test_the_arm_collides_with_the_robot_itself(model):
    body, folded_in = model.body(Margins(0.0, 0.0, 0.0, 0.0)), model.rest.copy()
    folded_in[ARM] = [-0.5, 1.2, 1.5, -2.1, 0.0, -0.2, 0.0]
    assert free_rows(model.chain, body, NO_OBSTACLES, np.array([model.rest, folded_in]), STRICT) == 1


def test_a_path_goes_around_a_thin_post_and_never_touches_it(model):
    start, goal = model.rest.copy(), model.rest.copy()
    start[ARM], goal[ARM] = [1.4, 0, 0, -0.2, 0, -0.2, 0], [0.0, 0, 0, -0.2, 0, -0.2, 0]
    post = alone(Hulls.of([box((0.5, 0.7, 0.0), (0.505, 0.705, 2.0))]))
    bounds = np.array([start, start])
    bounds[:, ARM] = np.nan_to_num(model.chain.limits, neginf=-3.0, posinf=3.0)[:, ARM]
    space = Space(
        model.chain, model.body(Margins(0.02, 0.015, 0.015, 0.015)), post, model.levers(NO_HULLS), np.zeros(3), 0.06
    )
    path = find_path(space, start, goal, bounds, np.random.default_rng(0), 1000)
    assert len(path) > 2 and np.allclose(path[[0, -1]], [start, goal])
    dense = np.vstack([np.linspace(path[i], path[i + 1], 1500) for i in range(len(path) - 1)])
    assert free_rows(model.chain, model.body(Margins(0.002, 0.002, 0.002, 0.002)), post, dense, STRICT) == len(dense)


@pytest.mark.parametrize("robot", ["pr2", "tiago_pro"])
def test_a_line_is_free_exactly_when_each_of_its_steps_is(robot):
    model, rng, outcomes = RobotModel(load_robot(robot)), np.random.default_rng(3), []
    load = Hulls.of([box((0.0, -0.02, -0.1), (0.06, 0.02, 0.1))])
    body, levers = model.body(Margins(0.02, 0.015, 0.01, 0.005), load), model.levers(load)
    places = rng.uniform((-1.5, -1.5, 0.3), (1.5, 1.5, 1.5), (14, 3))
    obstacles = alone(Hulls.of([any_solid(rng).at(transform(place)) for place in places]))
    low, high = np.nan_to_num(model.chain.limits, neginf=-1.5, posinf=1.5)
    while len(outcomes) < 400:
        a = model.rest + rng.random() * (rng.uniform(low, high) - model.rest)
        b = a + rng.random() * (rng.uniform(low, high) - a) * (rng.random(len(a)) < rng.random())
        if free_rows(model.chain, body, obstacles, a[None], STRICT):
            rows = np.linspace(a, b, int(levers @ np.abs(a - b) / 0.03) + 2)
            up = model.tool(a)[2, :3] * (len(outcomes) % 4 == 0)
            upright = not up.any() or all(model.tool(q)[2, :3] @ up >= np.cos(np.radians(16)) for q in rows)
            outcomes.append(upright and free_rows(model.chain, body, obstacles, rows, STRICT) == len(rows))
            assert line_is_free(Space(model.chain, body, obstacles, levers, up, 0.03), a, b) == outcomes[-1]
    assert 60 < sum(outcomes) < 340


def test_sight_lines_are_blocked_by_the_solids_that_they_cross():
    rng = np.random.default_rng(2)
    solids, eye, points = (
        [any_solid(rng) for _ in range(3)],
        np.array([1.0, 0.2, 0.3]),
        rng.uniform(-0.25, 0.25, (200, 3)),
    )
    clear = in_sight(Occluders.of(solids), eye, points)
    for point, shown in zip(points, clear, strict=True):
        nearest = min(solid.outside(np.linspace(eye, point, 1500)).min() for solid in solids)
        assert shown == (nearest > 0.003) or abs(nearest - 0.003) < 0.001
    assert 20 < clear.sum() < 180
