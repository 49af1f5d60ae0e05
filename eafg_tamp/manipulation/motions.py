"""Free-space motion planning for the arm and the base, in the state where the paths will run."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Grip
from eafg_core.world.state import centre
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.hulls import Obstacles, ignoring
from eafg_tamp.geometry.kinematics import ARM, BASE, FINGERS, HEAD, TORSO, track
from eafg_tamp.geometry.model import Margins
from eafg_tamp.geometry.rrt_connect import Space, find_path
from eafg_tamp.manipulation.base_placement import Checker, Checkers, EndCheckers
from eafg_tamp.manipulation.camera_aiming import aimed, glance
from eafg_tamp.manipulation.cartesian import CLOSE, FREE, IkPath, backwards, line, upwards
from eafg_tamp.manipulation.diff_drive import steered_path
from eafg_tamp.manipulation.navigation import by_open_floor
from eafg_tamp.manipulation.next_best_view import View
from eafg_tamp.manipulation.sampling_log import Drive, Tally
from eafg_tamp.manipulation.values import Carry, Hand, Layout, Motion, RawStep, Stance, Steps
from eafg_tamp.manipulation.ways import lattice_among
from eafg_tamp.manipulation.workspace import Workspace

DRIVING, FOLDING = literal("move", "base"), literal("move", "arm")

_ARM_SAMPLES = 1200
_BASE_SAMPLES = 300
_SHRINKING = (1.0, 0.6, 0.3, 0.1)
"""Shares of the margins, for leaving a pose that a new frame has shown to be tight."""


def perform(workspace: Workspace, ik: IkPath, layout: Layout) -> Steps | None:
    """An action's steps from the carry pose and back to it, or None when it is infeasible in this layout."""
    tally = workspace.ledger.tally("paths", ik.primitive.action)
    if (steps := _perform(workspace, ik, layout, tally)) is None:
        tally.failed_iks.append((ik, layout))
    return steps


def _perform(workspace: Workspace, ik: IkPath, layout: Layout, tally: Tally) -> Steps | None:
    primitive, model, touched = ik.primitive, workspace.model, workspace.untouched()
    checks = Checkers.of(workspace, primitive, layout)
    if not checks.allow(ik, touched):
        return None
    if touched.any():
        tally.note(workspace.blockers(touched))
        return None
    start, steps = primitive.before.at(ik.start), list[RawStep]()
    watch, aimed_by = Capture(primitive.watched), model.description.aimed_by
    if primitive.watched and aimed_by != "arm":
        looking = aimed(model, start, centre(workspace.map, primitive.watched[0]))
        turned = glance(checks.approach.folded, start, looking, watch)
        if turned is None and aimed_by == "head":
            return None
        # A base with no room to turn makes do with what is before it.
        steps += turned or [RawStep(watch)]
    unfold = _to_carry(workspace, checks.approach, ik.approach[-1], tally)
    fold = None if unfold is None else _to_carry(workspace, checks.retreat, ik.retreat[-1], tally)
    if unfold is None or fold is None:
        return None
    if primitive.approach.hand.width != primitive.before.hand.width:
        steps.append(RawStep(Grip(primitive.approach.hand.width)))
    steps.append(RawStep(Motion(unfold[::-1])))
    if primitive.watched and aimed_by == "arm":
        steps.append(RawStep(watch))
    steps += [RawStep(Motion(ik.approach[::-1], True)), *primitive.first]
    if primitive.work:
        steps.append(RawStep(Motion(ik.work, True, primitive.work.pace), primitive.effect))
    steps += [*primitive.then, RawStep(Motion(ik.retreat, True)), RawStep(Motion(fold))]
    if primitive.retreat.hand.width != primitive.after.hand.width:
        steps.append(RawStep(Grip(primitive.after.hand.width)))
    if primitive.revisited is not None and aimed_by != "arm":
        end = primitive.after.at(ik.end)
        steps += glance(checks.retreat.folded, end, aimed(model, end, primitive.revisited), Capture()) or ()
    tally.succeeded = True
    return tuple(steps)


def look(workspace: Workspace, view: View, carry: Carry, layout: Layout) -> Steps | None:
    """Aim the camera from the view's stance, take a frame and return to the carry pose."""
    model, q, obstacles = workspace.model, carry.at(view.stance), workspace.obstacles(layout)
    looking = q.copy()
    if model.description.aimed_by != "arm":
        looking[HEAD] = view.looking[HEAD]
        return glance(Checker(model.chain, model.body(CLOSE, carry.hand.load), obstacles), q, looking, Capture())
    looking[ARM], check = view.looking[ARM], Checker(model.chain, model.body(FREE, carry.hand.load), obstacles)
    # Another load would be tipped by this aim, or hide what the view is for.
    if not np.array_equal(carry.hand.load.points, view.hand.load.points) or not check.passes(np.array([q, looking])):
        return None
    path = _arm_path(workspace, check, carry.hand, q, model.near(looking, q), _ARM_SAMPLES, Tally(FOLDING))
    return None if path is None else (RawStep(Motion(path)), RawStep(Capture()), RawStep(Motion(path[::-1])))


def hold_up(workspace: Workspace, carry: Carry, stance: Stance, rows: Array, layout: Layout) -> Steps | None:
    """From the carry pose to each configuration for a frame of the load, and back."""
    model, folded = workspace.model, carry.at(stance)
    check = Checker(model.chain, model.body(FREE, carry.hand.load), workspace.obstacles(layout))
    q, steps = folded, list[RawStep]()
    for number, row in enumerate((*rows, folded)):
        looking, goal = model.near(row, q), model.near(row, q)
        goal[HEAD] = folded[HEAD]
        if not check.passes(np.array([q, goal])):
            return None
        if (path := _arm_path(workspace, check, carry.hand, q, goal, _ARM_SAMPLES, Tally(FOLDING))) is None:
            return None
        if (frame := glance(check, goal, looking, Capture()) if number < len(rows) else ()) is None:
            return None
        q, steps = goal, [*steps, RawStep(Motion(path)), *frame]
    return tuple(steps)


def drive(workspace: Workspace, carry: Carry, start: Stance, goal: Stance, layout: Layout) -> Steps | None:
    """From one stance to another with the arm folded. The torso moves at one end, where there is room."""
    model, a = workspace.model, carry.at(start)
    b = model.near(carry.at(goal), a)
    if np.allclose(a, b, atol=1e-9):
        return ()
    tally = workspace.ledger.tally("paths", DRIVING)
    obstacles = _leavable(workspace, workspace.obstacles(layout), carry.hand, a)
    if not Checker(model.chain, model.body(FREE, carry.hand.load), obstacles).passes(b[None]):
        tally.failed_drives.append(Drive(carry, start, goal, layout))
        return None
    for height in sorted({a[TORSO], b[TORSO]}, reverse=True):
        leave, arrive = a.copy(), b.copy()
        leave[TORSO] = arrive[TORSO] = height
        ends = np.vstack([np.linspace(a, leave, 25), np.linspace(arrive, b, 25)])
        if not (check := _widest(workspace, FREE._replace(itself=False), carry.hand, obstacles, ends)):
            continue
        space = Space(*check, model.levers(carry.hand.load), np.zeros(3), 0.05)
        find, both = partial(_base_path, workspace, space, tally), np.array([leave, arrive])
        if (path := by_open_floor(workspace, both, find)) is not None or (path := find(both)) is not None:
            tally.succeeded, tally.arrivals = True, tally.arrivals + 1
            return tuple(RawStep(Motion(rows)) for rows in (np.array([a, leave]), path, np.array([arrive, b])))
    tally.failed_drives.append(Drive(carry, start, goal, layout))
    return None


def base_path(workspace: Workspace, carry: Carry, obstacles: Obstacles, start: Array, goal: Array) -> Array | None:
    """A path between two configurations that differ only in the base's pose, among the given obstacles."""
    ends = np.array([start, goal])
    if not (check := _widest(workspace, FREE._replace(itself=False), carry.hand, obstacles, ends)):
        return None
    return _driven(workspace, ends, Space(*check, workspace.model.levers(carry.hand.load), np.zeros(3), 0.05))


def recover(workspace: Workspace, carry: Carry) -> Steps | None:
    """The steps from the robot's present configuration to the carry pose, or None."""
    model, q = workspace.model, workspace.q.copy()
    q[HEAD] = carry.q[HEAD]
    steps = [RawStep(Motion(np.array([workspace.q, q])))]
    goal = model.near(carry.at(workspace.stance), q)
    obstacles = _leavable(workspace, workspace.obstacles(workspace.layout), carry.hand, q)
    if np.abs(goal[ARM] - q[ARM]).max() > 0.02:
        if not workspace.world.held:
            openings = [np.append(q[:FINGERS], width) for width in np.linspace(carry.hand.width, q[FINGERS], 6)]
            snug = Checker(model.chain, model.body(_scaled(CLOSE, 0.3)), obstacles)
            q = next((row for row in openings if snug.passes(row[None])), openings[0])
            steps.append(RawStep(Grip(float(q[FINGERS]))))
        backing = _backing_out(workspace, carry.hand, obstacles, q)
        goal[FINGERS] = q[FINGERS]
        check = _widest(workspace, FREE, carry.hand, obstacles, np.array([backing[-1], goal]))
        if check is None:
            return None
        hand = carry.hand.from_or_to(model.tool(backing[-1]))
        path = _arm_path(workspace, check, hand, backing[-1], goal, 4 * _ARM_SAMPLES, Tally(FOLDING))
        if path is None:
            return None
        steps += [RawStep(Motion(backing, True)), RawStep(Motion(path))]
    if not workspace.world.held and abs(q[FINGERS] - carry.hand.width) > 0.002:
        steps.append(RawStep(Grip(carry.hand.width)))
    return tuple(steps)


def _backing_out(workspace: Workspace, hand: Hand, obstacles: Obstacles, q: Array) -> Array:
    """An empty hand draws back, and a full one lifts, as far as there is room."""
    model = workspace.model
    poses = line(model.tool(q), upwards(0.04)) if len(hand.load.counts) else backwards(model.tool(q), 0.14)
    rows = np.vstack([q, track(model.chain, q, poses, np.tile(q[BASE], (len(poses), 1)))])
    # The first rows may still be as close to the target as the failed step left them.
    check = Checker(model.chain, model.body(_scaled(CLOSE, 0.3), hand.load), obstacles)
    spared = 0 if check.passes(q[None]) else min(5, len(rows))
    return rows[: spared + check.count(rows[spared:])]


def _to_carry(workspace: Workspace, end: EndCheckers, q: Array, tally: Tally) -> Array | None:
    goal = workspace.model.near(end.carry.at(Stance(q[:4])), q)
    goal[FINGERS] = q[FINGERS]
    hand = end.segment.hand.from_or_to(workspace.model.tool(q))
    return _arm_path(workspace, end.outer, hand, q, goal, _ARM_SAMPLES, tally)


def _base_path(workspace: Workspace, space: Space, tally: Tally, ends: Array) -> Array | None:
    if (path := _driven(workspace, ends, space)) is None:
        _blame(workspace, space, partial(_driven, workspace, ends), tally)
    return path


def _driven(workspace: Workspace, ends: Array, space: Space) -> Array | None:
    """By a short search near the ends. The lattice has the ways round an island or with a turn in them, or none."""
    model, rng, (a, b), bounds = workspace.model, workspace.rng("path"), ends, ends[[0, 0]]
    find = steered_path if model.differential and not np.array_equal(a[BASE], b[BASE]) else find_path
    bounds[0, :2] = np.maximum(workspace.floor[0], np.minimum(a[:2], b[:2]) - 1.3)
    bounds[1, :2] = np.minimum(workspace.floor[1], np.maximum(a[:2], b[:2]) + 1.3)
    bounds[:, 2] = min(a[2], b[2]) - 1.0, max(a[2], b[2]) + 1.0
    if (path := find(space, a, b, bounds, rng, _BASE_SAMPLES)) is not None:
        return path
    lattice = lattice_among(workspace, space.body, a, space.obstacles)
    if not model.differential:
        return lattice.path(space, a, b, rng)
    bounds[:, :2] = workspace.floor
    return find(space, a, b, bounds, rng, _BASE_SAMPLES) if lattice.connected_to(a).is_near(b) else None


def _arm_path(
    workspace: Workspace, check: Checker, hand: Hand, start: Array, goal: Array, samples: int, tally: Tally
) -> Array | None:
    model, middle = workspace.model, (start + goal) / 2
    bounds = np.array([start, start])
    around = np.array([middle - math.pi, middle + math.pi])
    bounds[:, ARM] = np.where(model.endless, around, model.chain.limits)[:, ARM]
    space = Space(*check, model.levers(hand.load), np.zeros(3) if hand.up is None else hand.up, 0.06)
    rng = workspace.rng("path")
    if (path := find_path(space, start, goal, bounds, rng, samples)) is None:
        _blame(workspace, space, lambda bare: find_path(bare, start, goal, bounds, rng, samples // 2), tally)
    return path


def _blame(workspace: Workspace, space: Space, find: Callable[[Space], Array | None], tally: Tally) -> None:
    """After a search has failed, note as blockers the movable obstacles on a path that ignores them."""
    obstacles = space.obstacles
    if tally.succeeded or not (movable := obstacles.owner >= 0).any():
        return
    if (direct := find(space._replace(obstacles=ignoring(obstacles, movable)))) is not None:
        touched, rows = workspace.untouched(), np.vstack([np.linspace(a, b, 60) for a, b in pairwise(direct)])
        Checker(space.chain, space.body, obstacles).count(rows, touched)
        if touched.any():
            tally.note(workspace.blockers(touched))


def _scaled(margins: Margins, share: float) -> Margins:
    trunk, arm, hand, load = (margin * share for margin in margins[:4])
    return margins._replace(trunk=trunk, arm=arm, hand=hand, load=load)


def _widest(workspace: Workspace, margins: Margins, hand: Hand, obstacles: Obstacles, rows: Array) -> Checker | None:
    """The check with the widest margins that the rows pass."""
    model = workspace.model
    checks = (Checker(model.chain, model.body(_scaled(margins, share), hand.load), obstacles) for share in _SHRINKING)
    return next((check for check in checks if check.passes(rows)), None)


def _leavable(workspace: Workspace, obstacles: Obstacles, hand: Hand, q: Array) -> Obstacles:
    """The obstacles without the unseen voxels that the robot is already in, so that it can leave them."""
    model, touched = workspace.model, workspace.untouched()
    Checker(model.chain, model.body(_scaled(FREE, _SHRINKING[-1]), hand.load), obstacles).count(q[None], touched)
    return workspace.without(obstacles, touched)
