"""The hold-up skill: streams for arm poses that show a load to the camera, and for a stance with room for them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial import ConvexHull

from eafg_core.world.literals import literal
from eafg_core.world.transforms import Array, apply, invert, upright, wrap
from eafg_tamp.geometry.kinematics import ARM, TORSO, solve
from eafg_tamp.geometry.model import NO_OBSTACLES
from eafg_tamp.geometry.raycast import Occluders, in_sight
from eafg_tamp.manipulation import motions
from eafg_tamp.manipulation.base_placement import Checker, on_the_floor, seconds_to
from eafg_tamp.manipulation.bearings import bearing_of, novelty, outline_points
from eafg_tamp.manipulation.camera_aiming import aimed, in_frustum
from eafg_tamp.manipulation.carry_pose import carrying, random_arm
from eafg_tamp.manipulation.cartesian import FREE, upwards
from eafg_tamp.manipulation.values import Carry, Grasp, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Fluents, Performance, Streams
from eafg_tamp.solver import from_gen_fn

_SIDES = 6
"""How many are shown, evenly all round, so that a label faces the camera in one frame."""
_DRAWS, _ENOUGH = 700, 6
"""How many poses of the load are drawn for a side, and after how many good ones that ends."""
_ASKEW = math.radians(8), math.radians(30)
"""How far a side may be turned from the camera, at the first draw and at the last."""
_APART = math.radians(42)
_LEAST_SHARE = 0.6
_BEYOND_THE_NEAREST = 0.025, 0.2
"""Metres from the camera's least range to the load."""
_ASIDE, _DOWN = (-0.9, 0.9), (0.0, 0.9)
"""Radians: where a head looks."""
_STANCES, _MOST_STANCES = 200, 6


@dataclass(frozen=True, eq=False)
class Display:
    name: str
    carry: Carry
    stance: Stance
    rows: Array
    """The configuration for each frame."""


class _Side(NamedTuple):
    q: Array
    bearing: float
    worth: float
    """The solid angle of the load, less for what the robot itself hides."""


def streams(workspace: Workspace) -> Streams:
    def displays(name: str, grasp: Grasp) -> Iterator[tuple[Stance, Display]]:
        model, rng = workspace.model, workspace.rng("display")
        carry = carrying(model, workspace.load(name), grasp)
        if carry is None or not (sides := _sides(workspace, name, grasp, carry, rng)):
            return
        obstacles = workspace.obstacles(workspace.staying, {name: None})
        check = Checker(model.chain, model.body(FREE, carry.hand.load), obstacles)
        rows = np.array([carry.q, *(side.q for side in sides)])
        every = (np.hstack([np.tile(each, (len(rows), 1)), rows[:, 4:]]) for each in _stances(workspace, name, rng))
        for placed in islice(filter(check.passes, every), _MOST_STANCES):
            yield (stance := Stance(placed[0, :4])), Display(name, carry, stance, placed[1:])

    def paths(display: Display, fluents: Fluents) -> Iterator[tuple[Performance]]:
        action, layout = literal("look", display.name), workspace.layout_in(fluents)
        if steps := motions.hold_up(workspace, display.carry, display.stance, display.rows, layout):
            yield (Performance(action, steps),)

    return {"solve-hold-up": from_gen_fn(displays), "plan-display-paths": from_gen_fn(paths)}


def _sides(workspace: Workspace, name: str, grasp: Grasp, carry: Carry, rng: Generator) -> list[_Side]:
    """The best of each side that can be shown. The newest comes first, since a frame may cut the plan short."""
    kind, views, chosen = workspace.kind(name), workspace.world.items[name].views, list[_Side]()
    # A label is mostly on a broad face.
    broad = math.pi / 2 if kind.size[0] >= kind.size[1] else 0.0
    for bearing in broad + np.arange(_SIDES) * math.tau / _SIDES:
        found = _showing(workspace, name, grasp, carry, float(bearing), rng)
        apart = (side for side in found if all(abs(wrap(side.bearing - each.bearing)) >= _APART for each in chosen))
        chosen += sorted(islice(apart, _ENOUGH), key=lambda side: -side.worth)[:1]
    camera = workspace.model.description.spec.camera
    near = (camera.range[0] + kind.radius + _BEYOND_THE_NEAREST[1]) / camera.focal
    first = max(chosen, key=lambda side: novelty(views, side.bearing, near), default=None)
    return sorted(chosen, key=lambda side: (side.bearing - first.bearing) % math.tau) if first else []


def _showing(
    workspace: Workspace, name: str, grasp: Grasp, carry: Carry, bearing: float, rng: Generator
) -> Iterator[_Side]:
    """Configurations, with the base at the origin, in which the whole load is upright in the picture.

    The first are as near as the depth allows and square to the bearing, and the later ever less so.
    """
    model, kind, robot = workspace.model, workspace.kind(name), workspace.model.description
    check = Checker(model.chain, model.body(FREE, carry.hand.load), NO_OBSTACLES)
    points, half = outline_points(kind), upwards(kind.size[2] / 2)
    for eased, seed in zip(np.linspace(0.0, 1.0, _DRAWS), random_arm(model, rng, _DRAWS), strict=True):
        q = carry.q.copy()
        q[ARM], camera = seed, model.camera(carry.q)
        if robot.aimed_by == "head":
            aside, down = rng.uniform(*_ASIDE), rng.uniform(*_DOWN)
            way = np.array([math.cos(aside) * math.cos(down), math.sin(aside) * math.cos(down), -math.sin(down)])
            # The camera moves as the head turns.
            q = aimed(model, q, camera[:3, 3] + way)
            camera = model.camera(q)
            way = camera[:3, 2]
        else:
            way = camera[:3, :3] @ (*rng.uniform(-0.25, 0.25, 2), 1.0)
        askew = rng.uniform(-1, 1) * np.interp(eased**2, (0, 1), _ASKEW)
        pose = upright(0.0, 0.0, 0.0, math.atan2(-way[1], -way[0]) - bearing + askew)
        bulge = float(((half - apply(pose, kind.vertices)) @ camera[:3, 2]).max())
        beyond = np.interp(eased * rng.random(), (0, 1), _BEYOND_THE_NEAREST)
        pose[:3, 3] = camera[:3, 3] + way * (robot.spec.camera.range[0] + bulge + beyond) - half
        placed = apply(pose, points)
        if not solve(model.chain, q, pose @ invert(grasp.matrix), 48):
            continue
        if check.passes(q[None]) and in_frustum(model, camera, placed).all():
            links, eye = robot.link_poses(model.state(q)), camera[:3, 3].copy()
            shown = (link for link in robot.solids if link not in robot.camera_housing)
            own = Occluders.of([solid.at(links[link]) for link in shown for solid in robot.solids[link]])
            if (share := float(in_sight(own, eye, placed).mean())) >= _LEAST_SHARE:
                seen = apply(invert(camera) @ pose, kind.vertices)
                area = ConvexHull(seen[:, :2] / seen[:, 2:], qhull_options="QJ").volume
                yield _Side(q, bearing_of(pose, eye), share**3 * area)


def _stances(workspace: Workspace, name: str, rng: Generator) -> Array:
    """About where the object is, the nearest first. The torso stays as it is."""
    place = workspace.world.items[name].pose[:2, 3]
    bearing, distance = rng.uniform(0, math.tau, _STANCES), rng.uniform(0.7, 1.7, _STANCES)
    x, y = place[0] - distance * np.cos(bearing), place[1] - distance * np.sin(bearing)
    drawn = np.column_stack([x, y, bearing + rng.uniform(-2.0, 2.0, _STANCES), np.full(_STANCES, workspace.q[TORSO])])
    drawn = on_the_floor(workspace, drawn)
    return drawn[np.argsort(seconds_to(workspace, drawn))]
