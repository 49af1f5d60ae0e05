import numpy as np
import pybullet
import pytest
from scipy.optimize import linprog

from eafg_core.world.robot import load_robot
from eafg_core.world.solids import Solid, box
from eafg_core.world.transforms import transform
from eafg_tamp.geometry.aabb import aabb_gap
from eafg_tamp.geometry.broadphase import blank_shortlist, has_hull, shortlisted
from eafg_tamp.geometry.collision import first_free, free_poses, free_rows
from eafg_tamp.geometry.edge_checking import no_hits, step_is_free
from eafg_tamp.geometry.hulls import IGNORED, NO_HULLS, Hulls, alone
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


@pytest.mark.parametrize("offset", [0.0, 5000.0])
def test_the_shortlist_has_every_pair_of_near_boxes_and_few_others(offset):
    rng, shortlist = np.random.default_rng(4), blank_shortlist(300)
    for hulls in (1, 33, 70):
        boxes = np.hstack([rng.uniform(-0.5, 0.5, (hulls + 1, 3)) + offset, rng.uniform(0.0, 0.1, (hulls + 1, 3))])
        others = np.hstack([rng.uniform(-1.0, 1.0, (300, 3)) + offset, rng.uniform(0.0, 0.3, (300, 3))])
        room, padding = rng.uniform(-0.02, 0.2, hulls), rng.choice([IGNORED, -0.003, 0.0, 0.01], (300, 2))
        room[0] = 0.1
        count = shortlisted(boxes, room, others, padding, shortlist)
        masks = dict(zip(shortlist.numbers[:count], shortlist.hulls[:count], strict=True))
        pairs = [(i, j) for i in np.flatnonzero(room >= 0) for j in range(300)]
        near = [(i, j) for i, j in pairs if aabb_gap(boxes, i, others, j) <= room[i] + padding[j].max()]
        assert near and all(has_hull(masks[j], i) for i, j in near)
        assert list(masks) == sorted(masks) and count <= len({j for _, j in near}) + 3


def scattered(model, rng):
    places = rng.uniform((-1.5, -1.5, 0.3), (1.5, 1.5, 1.5), (40, 3))
    low, high = np.nan_to_num(model.chain.limits, neginf=-1.5, posinf=1.5)
    rows = model.rest + rng.random((400, 1)) * (rng.uniform(low, high, (400, len(low))) - model.rest)
    return alone(
        Hulls.of([any_solid(rng).at(transform(place)) for place in places if np.hypot(*place[:2]) > 0.8])
    ), rows


def test_remembered_hits_change_no_answer_about_an_edge(model):
    (obstacles, ends), hits = scattered(model, np.random.default_rng(5)), no_hits()
    body = model.body(Margins(0.02, 0.015, 0.01, 0.005))
    space = Space(model.chain, body, obstacles, model.levers(NO_HULLS), np.zeros(3), 0.05)
    answers = [line_is_free(space, model.rest, end) for end in ends]
    assert [step_is_free(space, model.rest, end, hits) for end in ends] == answers
    assert 40 < sum(answers) < 360 and (hits[:10, 1] >= 0).all()


def test_the_first_free_row_is_the_first_that_passes_alone_and_has_only_its_own_notes(model):
    obstacles, rows = scattered(model, np.random.default_rng(6))
    obstacles = obstacles._replace(owner=np.arange(len(obstacles.owner)) % 4 - 1)
    check, notes = (model.chain, model.body(Margins(0.02, 0.015, 0.01, 0.005)), obstacles), np.zeros((400, 3), np.int64)
    free = np.flatnonzero([free_rows(*check, row[None], own) for row, own in zip(rows, notes, strict=True)])
    assert 40 < len(free) < 380 and notes[free].any()
    for start in range(free[-1]):
        touched, expected = np.ones(3, np.int64), free[free >= start][0]
        assert start + first_free(*check, rows[start:], touched) == expected and (touched == notes[expected]).all()
    assert first_free(*check, np.delete(rows, free, axis=0), touched) == 400 - len(free)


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
