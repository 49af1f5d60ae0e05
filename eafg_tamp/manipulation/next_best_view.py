"""Next best view: samples viewpoints, and ranks them by the unseen points that they reveal and by travel time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import islice, product

import numpy as np

from eafg_core.perception.thin_things import is_resolved
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Region
from eafg_core.world.state import WorldState, regions, solids_by_name
from eafg_core.world.transforms import Array, apply, invert, upright
from eafg_tamp.geometry.kinematics import BASE, TORSO
from eafg_tamp.geometry.raycast import Occluders, in_sight
from eafg_tamp.manipulation.base_placement import Checker, on_the_floor, seconds_to, torso_levels
from eafg_tamp.manipulation.camera_aiming import aimed, aimed_by_arm, in_frustum
from eafg_tamp.manipulation.carry_pose import carried_solids
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.unseen import off_limits
from eafg_tamp.manipulation.values import Carry, Hand, Stance
from eafg_tamp.manipulation.ways import walled_off
from eafg_tamp.manipulation.workspace import Workspace

_POINTS = 250
_DRAWS = 240
_VIEWS = 50
_NUDGES = 24
_WORTH_OF_A_SECOND = 0.004
"""The further fraction of the points that a view must reveal to be worth a second more of travel."""
FARTHEST = 2.8
"""The longest useful range, in metres. Beyond it a pixel is too coarse to rule anything out."""
_SURELY = 0.95
_POOR = 0.3
"""When no view shows this share of the points, far and oblique ones are sought too."""
_GRAZING_DRAWS, _SIFTED, _GRAZING_POINTS = 1200, 400, 40
"""How many stances are drawn, how many free ones are sifted, and by how many rays each."""
_BY_THE_FRONT = 0.36, 0.75
"""Metres from a region's front edge to the middle of a base that stands close before its furniture."""
_STOOP, _ONE_LEVEL = 0.3, 0.12
"""Metres: by which a low shelf's roof is under the camera, and within which points lie on one floor."""
_LOW_IN_THE_IMAGE = 0.62
"""As a share of half the vertical field of view."""
_SLACKS = 1.25
"""Of the depth's uncertainty, since the nearest of four readings counts."""
_PIXELS = 1.3
"""By how much a ray must clear an edge, since a point counts as free only if the four pixels around it agree."""


class Aim(Enum):
    """What the points of a view are. A ray ends this many metres before its point, and so many over it."""

    NEAR_THINGS = 0.012, 0.0
    """On or beside a surface, which must not occlude them."""
    FREE_SPACE = 0.002, 0.0
    """They count only where the camera sees through them, so not within the skin of an object."""
    FLAT_THINGS = 0.0, 0.003
    """Where a flat thing could lie. They count only from close by and from above."""


@dataclass(frozen=True, eq=False)
class View:
    stance: Stance
    looking: Array
    """The configuration in which the frame is taken."""
    hand: Hand
    """The gripper's opening and load that were assumed."""
    shows: Mask
    """Which of the sampler's points are predicted to be visible."""

    @property
    def share(self) -> float:
        return float(self.shows.mean())


def points_of(workspace: Workspace, world: WorldState, names: Sequence[str], kinds: Sequence[str] | None) -> Array:
    """Unseen points of the regions where those kinds could hide, or with None the cells that the arm must avoid."""
    coverage, now = workspace.request.coverage, regions(workspace.map, world)
    found = [np.zeros((0, 3))]
    for name in names:
        grid = coverage.grids[name]
        if kinds is None:
            found.append(grid.centres(now[name])[off_limits(grid)])
        else:
            found.append(apply(now[name].pose, coverage.worth_a_look(workspace.map, workspace.world, name, kinds)))
    return np.vstack(found)


def is_under_the_eye(workspace: Workspace, region: Region) -> bool:
    """Whether it is a shelf whose roof is well below the camera, which then sees only a wedge along its floor."""
    eye = workspace.model.camera(workspace.model.rest)[2, 3]
    return region.role == "shelf" and bool(region.pose[2, 3] + region.size[2] < eye - _STOOP)


class ViewSampler:
    """Samples and ranks views of points in a region, with things as in `world` and the arm in one of `carries`."""

    def __init__(
        self,
        workspace: Workspace,
        world: WorldState,
        region: Region,
        points: Array,
        carries: Sequence[Carry],
        aim: Aim = Aim.NEAR_THINGS,
        *,
        close: bool = False,
    ) -> None:
        """With `close`, more views are drawn and all from near by, for a choice among sides."""
        model, self._aim, self._spread = workspace.model, aim, 0.9 if close else 1.7
        self._workspace, self._region, self._carries, self._rng = workspace, region, carries, workspace.rng("views")
        self._points = points[self._rng.permutation(len(points))[:_POINTS]]
        standing = {name: pose for name, pose in workspace.layout.items() if name in world.items} | dict(world.joints)
        obstacles = workspace.obstacles(standing)
        self._checks = [Checker(model.chain, model.body(FREE, c.hand.load), obstacles) for c in carries]
        solids = solids_by_name(workspace.map, world)
        self._around = Occluders.of([solid for name in solids if not world.is_held(name) for solid in solids[name]])
        self._itself = Occluders.of([solid for carry in carries for solid in carried_solids(model, carry)])
        # Other doors can be shut to get past them.
        self._walled_off = walled_off(workspace, {door: world.joints[door] for door in region.doors})
        self._grazing = is_under_the_eye(workspace, region) and bool(np.ptp(self._points[:, 2]) < _ONE_LEVEL)
        self._views = self._views_from(self._stances(), _VIEWS * (1 + close))

    @property
    def points(self) -> Array:
        """The sample of the points that each view's `shows` is about."""
        return self._points

    def best(self, done: Sequence[View] = ()) -> list[View]:
        """The views that add to those `done`, the best first. What each `shows` is only what it adds."""
        wanted = np.logical_not(np.any([np.zeros(len(self._points), bool), *(view.shows for view in done)], axis=0))
        if wanted.any() and max((view.share for view in self._ranked(wanted)), default=0.0) < _POOR * wanted.mean():
            self._views += self._views_from(self._grazing_stances(self._points[wanted]), _NUDGES // 2)
        # The last few centimetres decide whether the floor behind a rim shows, so the best views are nudged about.
        for spread in (0.15, 0.07, 0.03):
            ranked = self._ranked(wanted)
            if not ranked or (ranked[0].shows == wanted).all():
                break
            stances = np.array([ranked[i % min(3, len(ranked))].stance.values for i in range(2 * _NUDGES)])
            stances[:, :2] += self._rng.normal(0.0, spread, (len(stances), 2))
            stances[::4, TORSO] = self._workspace.model.chain.limits[1, TORSO]
            self._views += self._views_from(stances, _NUDGES // 2)
        return self._ranked(wanted)

    def _ranked(self, wanted: Mask) -> list[View]:
        views = [replace(v, shows=v.shows & wanted) for v in self._views if (v.shows & wanted).any()]
        shares = np.array([view.share for view in views])
        seconds = seconds_to(self._workspace, np.reshape([view.stance.values for view in views], (-1, 4)))
        return [views[i] for i in np.argsort(shares.max(initial=0.0) * _WORTH_OF_A_SECOND * seconds - shares)]

    def _stances(self) -> Array:
        """The robot's own stance, then others on the side from which the region is open."""
        workspace, rng, middle = self._workspace, self._rng, self._points.mean(axis=0)
        spread = 1.1 if self._region.role == "shelf" else math.pi
        fixture = min(workspace.map.fixtures.values(), key=lambda f: math.dist(f.pose[:2, 3], middle[:2]))
        inward = self._region.pose if self._region.role != "container" else fixture.pose
        square = math.atan2(inward[1, 1], inward[0, 1])
        bearing = square + rng.uniform(-spread, spread, _DRAWS)
        distance = 0.4 + self._spread * rng.random(_DRAWS) ** self._spread
        # Beside furniture the base gets nearest when it is square to it.
        heading = np.where(rng.random(_DRAWS) < 0.6, square + rng.choice([0, 0, -1, 1], _DRAWS) * math.pi / 2, bearing)
        x, y = middle[0] - distance * np.cos(bearing), middle[1] - distance * np.sin(bearing)
        drawn = np.column_stack([x, y, heading, torso_levels(workspace, rng, _DRAWS)])
        # A head behind the base's middle gets nearest when the robot backs up to the furniture.
        ways = product((0.0, -0.15, 0.15), (0.0, math.pi)) if self._region.lip else ()
        pressed = [self._closest_stance(middle, square, aside, turn) for aside, turn in ways]
        return np.vstack([workspace.stance.values, *pressed, drawn])

    def _grazing_stances(self, points: Array) -> Array:
        """Stances from which some of the points are in line of sight, the best first.

        The back of a low shelf, or what is just under a board, shows only from far off with the torso down, and what
        is behind a wide thing only from the side. Few stances do that, so many are sifted by a few rays each.
        """
        model, rng, count = self._workspace.model, self._rng, _GRAZING_DRAWS
        if model.description.aimed_by == "arm" or self._region.lip:
            return np.zeros((0, 4))
        points, square = points[:_GRAZING_POINTS], math.atan2(self._region.pose[1, 1], self._region.pose[0, 1])
        bearing = square + rng.uniform(-1.0, 1.0, count) * (1.4 if self._region.role == "shelf" else math.pi)
        ways = np.column_stack([np.cos(bearing), np.sin(bearing)]) * rng.uniform(0.6, FARTHEST - 0.2, (count, 1))
        torso = rng.choice((self._lowest_torso(), model.chain.limits[1, TORSO]), count, p=(0.7, 0.3))
        drawn = np.column_stack([points.mean(axis=0)[:2] - ways, bearing, torso])
        # The most oblique views are from right by the furniture, where the base fits only when square to it.
        aside = apply(invert(self._region.pose), points.mean(axis=0))[0] + rng.uniform(-2.0, 2.0, count // 3)
        out = -self._region.size[1] / 2 - rng.uniform(*_BY_THE_FRONT, len(aside))
        drawn[: len(aside), :2] = apply(self._region.pose, np.column_stack([aside, out, 0 * out]))[:, :2]
        drawn[: len(aside), 2] = square
        drawn[-len(aside) :, 2] = square
        stances = self._standable(drawn)
        height = model.camera(model.rest)[2, 3] - model.rest[TORSO]
        shown = np.array([self._clear(np.array([x, y, height + z]), points).sum() for x, y, _, z in stances], dtype=int)
        return stances[np.argsort(-shown, kind="stable")[: np.count_nonzero(shown)]]

    def _standable(self, stances: Array) -> Array:
        """Some of the stances that are free and can be driven to, in a random order."""
        stances = on_the_floor(self._workspace, self._rng.permutation(stances))
        stances = stances[~self._walled_off(stances)]
        rows = np.tile(self._carries[0].q, (len(stances), 1))
        rows[:, :4] = stances
        return stances[[index for index, _ in islice(self._checks[0].each_free(rows), _SIFTED)]]

    def _lowest_torso(self) -> float:
        """At the end of its travel, the folded arms may be too near the base."""
        *base, now = self._workspace.stance.values
        levels = np.arange(self._workspace.model.chain.limits[0, TORSO], now, 0.01)
        return float(next((level for level in levels if self._can_stand(Stance(np.array([*base, level])))), now))

    def _clear(self, eye: Array, points: Array) -> Mask:
        """Which points no furniture and no object hides."""
        focal = self._workspace.model.description.spec.camera.focal
        clearance = _PIXELS * math.dist(eye, points[0]) / focal if self._aim is Aim.FREE_SPACE else 0.0
        return in_sight(self._around, eye, self._ends(eye, points), clearance)

    def _ends(self, eye: Array, points: Array) -> Array:
        short, over = self._aim.value
        distances = np.linalg.norm(eye - points, axis=1, keepdims=True)
        # In noisy depth a point counts as free only if the reading lies well behind it.
        slack = self._workspace.request.depth_doubt * distances**2 * (self._aim is Aim.FREE_SPACE)
        return points + (short - _SLACKS * slack) * (eye - points) / distances + (0, 0, over)

    def _closest_stance(self, middle: Array, heading: float, aside: float, turn: float) -> Array:
        """The nearest free stance with the torso at its top, found by bisection, to look down over a lip."""
        top, facing = self._workspace.model.chain.limits[1, TORSO], upright(middle[0], middle[1], 0.0, heading)
        near, far = 0.0, 1.5
        while True:
            distance = (near + far) / 2 if far - near > 0.002 else far
            stance = Stance(np.array([*apply(facing, np.array([-distance, aside, 0.0]))[:2], heading + turn, top]))
            if distance == far:
                return stance.values
            near, far = (near, distance) if self._can_stand(stance) else (distance, far)

    def _can_stand(self, stance: Stance) -> bool:
        return all(check.passes(c.at(stance)[None]) for check, c in zip(self._checks, self._carries, strict=True))

    def _views_from(self, stances: Array, most: int) -> list[View]:
        views: list[View] = []
        stances = stances[~self._walled_off(stances)]
        for stance in map(Stance, on_the_floor(self._workspace, stances)):
            if len(views) < most and self._can_stand(stance) and (view := self._view(stance)):
                views.append(view)
        return views

    def _view(self, stance: Stance) -> View | None:
        model, points, view = self._workspace.model, self._points, None
        # The camera swings as it is aimed, so what it sees is worked out again for the final aim.
        target = points.mean(axis=0)
        for final in (False, True):
            if (q := self._aimed(stance, target)) is None:
                break
            camera = model.camera(q)
            eye, inward = camera[:3, 3].copy(), self._inward(q, camera)
            past_itself = in_sight(self._itself, apply(inward, eye), apply(inward, self._ends(eye, points)))
            shows = self._clear(eye, points) & past_itself
            if self._aim is Aim.FLAT_THINGS:
                shows &= is_resolved(points, eye, _SURELY * model.description.spec.camera.focal)
            view = View(Stance(q[:4]), q, self._carries[0].hand, shows & in_frustum(model, camera, points, FARTHEST))
            if final or not shows.any() or (view.shows == shows).all():
                break
            target = np.median(points[shows], axis=0)
        return view

    def _aimed(self, stance: Stance, target: Array) -> Array | None:
        model, carry = self._workspace.model, self._carries[0]
        if model.description.aimed_by == "arm":
            return aimed_by_arm(model, self._checks[0], carry, stance, target, self._rng)
        q = aimed(model, carry.at(stance), target)
        if self._grazing and model.description.aimed_by == "head":
            # A head that tilts less keeps the camera farther back, from where it sees deeper under a roof.
            camera, lens = model.camera(q), model.description.spec.camera
            over = _LOW_IN_THE_IMAGE * lens.size[1] / 2 / lens.focal * math.dist(camera[:3, 3], target)
            q = aimed(model, q, target - camera[:3, 1] * over)
        return q if model.description.aimed_by == "head" or self._can_stand(Stance(q[:4])) else None

    def _inward(self, q: Array, camera: Array) -> Array:
        """The transform from the world to the frame of the robot's own occluders."""
        model, (x, y, heading) = self._workspace.model, q[BASE]
        if model.description.aimed_by == "arm":
            return model.camera(self._carries[0].at(Stance(model.rest[:4]))) @ invert(camera)
        return invert(upright(x, y, q[TORSO] - model.rest[TORSO], heading))
