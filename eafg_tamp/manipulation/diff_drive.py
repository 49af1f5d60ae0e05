"""Planning for a differential drive: a bidirectional RRT of turns in place and straight runs, and arcs at doors."""

import math
from collections.abc import Callable
from itertools import cycle, islice, pairwise, product

import numpy as np

from eafg_core.world.transforms import Array, apply, invert, upright, wrap
from eafg_tamp.geometry.collision import free_rows
from eafg_tamp.geometry.kinematics import BASE
from eafg_tamp.geometry.model import STRICT
from eafg_tamp.geometry.rrt_connect import Space

Route = list[Array]
"""Poses (x, y, heading). From one to the next the base either turns or goes straight."""

_EXITS = (0.15, 0.3, 0.5, 0.8)
"""How far the base tries going straight from a stance, to where it has room to turn."""
_STRIDE, _LEAST_STRIDE = 0.8, 0.04
_REVERSING = 1.6
"""What a metre backwards costs, since the robot does not see where it goes."""
_TURNING = 0.6
"""What a radian costs."""
_COARSE = 8
_ARCS = 4


def steered_path(
    space: Space, start: Array, goal: Array, bounds: Array, rng: np.random.Generator, samples: int
) -> Array | None:
    """As `find_path`, for two configurations that differ in the base alone. It may end whole turns from `goal`."""
    floor = _BaseSpace(space, start, bounds[:, :2])
    trees = [floor.exits(start[BASE]), floor.exits(goal[BASE])]
    pairs = sorted(
        product(*trees), key=lambda pair: _cost(_joined(pair[0], _hops(pair[0][-1], pair[1][-1])[0], pair[1]))
    )
    route = next(filter(None, (floor.join(*pair) for pair in pairs)), None)
    for index in range(0 if route else samples):
        own, other = trees[index % 2], trees[1 - index % 2]
        target = rng.uniform(bounds[0, :2], bounds[1, :2])
        if branch := floor.grown(_nearest(own, target, rng), target):
            own.append(branch)
            far = _nearest(other, branch[-1], rng)
            if route := floor.join(far, branch) if index % 2 else floor.join(branch, far):
                route = floor.shortened(route)
                break
    if route is None:
        return None
    return floor.rows(np.array([route[0], *(b for a, b in pairwise(route) if np.abs(b - a).max() > 1e-9)]))


def along_arcs(
    follow: Callable[[Array, np.random.Generator], Array], hand: Array, base: Array, rng: np.random.Generator
) -> Array:
    """In place of `follow`: arcs that take the point `hand` of the base to about where its ways would."""
    return np.array([_arc(way, hand, base, rng) for way in islice(cycle(follow(base, rng)), _ARCS)])


def _arc(wanted: Array, hand: Array, base: Array, rng: np.random.Generator) -> Array:
    """The arm makes up for the difference from the `wanted` way."""
    start = upright(base[0], base[1], 0.0, base[2])
    before = apply(invert(start), hand)
    after = apply(invert(start) @ upright(wanted[-1, 0], wanted[-1, 1], 0.0, wanted[-1, 2]), before)
    (x, y), (to_x, to_y) = before[:2], after[:2] + rng.normal(0.0, 0.12 * math.dist(before, after), 2)
    # Seen along the arc's chord, the point ends as far to the side as it began.
    half = math.atan((to_y - y) / ((to_x + x) or 1e-9))
    chord = (to_x - x) * math.cos(half) + (to_y + y) * math.sin(half)
    shares = np.arange(1, len(wanted) + 1) / len(wanted)
    chords = chord * shares * np.sinc(shares * half / math.pi) / np.sinc(half / math.pi)
    bearings = base[2] + shares * half
    return base + np.column_stack([chords * np.cos(bearings), chords * np.sin(bearings), 2 * shares * half])


class _BaseSpace:
    """The base's SE(2) configuration space, with the rest of the robot held still."""

    def __init__(self, space: Space, q: Array, bounds: Array) -> None:
        self._space, self._q, self._bounds = space, q, bounds
        margins = space.body.margin
        # Between two checks no point strays by more than half of the least margin.
        self._step = max(float(margins[margins >= 0].min()), 0.004)

    def rows(self, poses: Array) -> Array:
        rows = np.tile(self._q, (len(poses), 1))
        rows[:, BASE] = poses
        return rows

    def exits(self, pose: Array) -> list[Route]:
        """The routes that stay at a pose, or leave it straight ahead or straight back."""
        routes = [[pose]]
        for way in (-1.0, 1.0):
            room = math.dist(pose, self._toward(pose, _ahead(pose, way * _EXITS[-1])))
            ends = (_ahead(pose, way * distance) for distance in _EXITS if distance <= room + 1e-9)
            routes += [[pose, end] for end in ends if self._is_inside(end)]
        return routes

    def grown(self, route: Route, target: Array) -> Route | None:
        """RRT's extend step: the route, then a turn toward `target` and a straight run, each as far as it is free."""
        pose, distance = route[-1], min(math.dist(route[-1][:2], target), _STRIDE)
        turn = wrap(math.atan2(target[1] - pose[1], target[0] - pose[0]) - pose[2])
        if abs(turn) > math.pi / 2:
            turn, distance = wrap(turn + math.pi), -distance
        turned = self._toward(pose, pose + np.array([0.0, 0.0, turn]))
        end = self._toward(turned, _ahead(turned, distance))
        return [*route, turned, end] if math.dist(turned, end) >= _LEAST_STRIDE and self._is_inside(end) else None

    def join(self, out: Route, back: Route) -> Route | None:
        """RRT's connect step: `out`, a turn-drive-turn hop, and `back` reversed. None if no hop is free."""
        hop = next(filter(self._is_free, _hops(out[-1], back[-1])), None)
        return _joined(out, hop, back) if hop else None

    def shortened(self, route: Route) -> Route:
        """Shortcutting: the route with a hop in place of each stretch that costs more."""
        first = 0
        while first < len(route) - 2:
            for last in range(len(route) - 1, first + 1, -1):
                cost = _cost(route[first : last + 1])
                hops = (hop for hop in _hops(route[first], route[last]) if _cost(hop) < cost - 0.01)
                if hop := next(filter(self._is_free, hops), None):
                    route = _joined(route[: first + 1], hop, route[last:][::-1])
                    break
            first += 1
        return route

    def _is_inside(self, pose: Array) -> bool:
        return bool(((self._bounds[0] <= pose[:2]) & (pose[:2] <= self._bounds[1])).all())

    def _is_free(self, route: Route) -> bool:
        poses = np.vstack([self._line(a, b) for a, b in pairwise(route)])
        return all(self._count(some) == len(some) for some in (poses[::_COARSE], poses))

    def _toward(self, a: Array, b: Array) -> Array:
        """The last free pose on the line from a free `a` to `b`."""
        poses = self._line(a, b)
        return poses[max(self._count(poses), 1) - 1]

    def _line(self, a: Array, b: Array) -> Array:
        travel = math.dist(a[:2], b[:2]) + self._space.levers[2] * abs(b[2] - a[2])
        return np.linspace(a, b, 2 + int(travel / self._step))

    def _count(self, poses: Array) -> int:
        return free_rows(self._space.chain, self._space.body, self._space.obstacles, self.rows(poses), STRICT)


def _ahead(pose: Array, distance: float) -> Array:
    return pose + distance * np.array([math.cos(pose[2]), math.sin(pose[2]), 0.0])


def _hops(a: Array, b: Array) -> list[Route]:
    """The steering function: turn, go straight and turn, forwards and backwards, the cheaper first."""
    if math.dist(a[:2], b[:2]) < 1e-7:
        return [[a, np.array([a[0], a[1], a[2] + wrap(b[2] - a[2])])]]
    bearing = math.atan2(b[1] - a[1], b[0] - a[0])
    headings = (a[2] + wrap(bearing + flip - a[2]) for flip in (0.0, math.pi))
    hops = [[a, *np.array([[*a[:2], h], [*b[:2], h], [*b[:2], h + wrap(b[2] - h)]])] for h in headings]
    return sorted(hops, key=_cost)


def _joined(out: Route, hop: Route, back: Route) -> Route:
    turns = np.array([0.0, 0.0, math.tau * round((hop[-1][2] - back[-1][2]) / math.tau)])
    return [*out, *hop[1:], *(pose + turns for pose in back[-2::-1])]


def _nearest(routes: list[Route], point: Array, rng: np.random.Generator) -> Route:
    """The nearest route, with noise, so that one that is boxed in is not chosen every time."""
    distances = np.linalg.norm([route[-1][:2] - point[:2] for route in routes], axis=1)
    return routes[int(np.argmin(distances + rng.uniform(0.0, 0.4, len(routes))))]


def _cost(route: Route) -> float:
    total = 0.0
    for (x, y, heading), (to_x, to_y, to_heading) in pairwise(pose.tolist() for pose in route):
        run = (to_x - x) * math.cos(heading) + (to_y - y) * math.sin(heading)
        total += max(run, -_REVERSING * run) + _TURNING * abs(to_heading - heading)
    return total
