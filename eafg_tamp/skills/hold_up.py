"""The hold-up skill: streams for arm poses that show a load to the camera, and for a stance with room for them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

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
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.values import Carry, Grasp, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Fluents, Performance, Streams
from eafg_tamp.solver import from_gen_fn

_DRAWS, _ENOUGH, _SIDES = 240, 24, 3
"""How many poses of the load are drawn, after how many good ones that ends, and how many are shown."""
_APART = math.radians(50)
_LEAST_SHARE = 0.6
_BEYOND_THE_NEAREST = 0.03, 0.2
"""Metres from the camera's least range to the load."""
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
    share: float
    """Of the load that the robot itself does not hide."""


def streams(workspace: Workspace) -> Streams:
    def displays(name: str, grasp: Grasp) -> Iterator[tuple[Stance, Display]]:
        model, rng = workspace.model, workspace.rng("display")
        carry = carrying(model, workspace.load(name), grasp)
        if carry is None or not (sides := _chosen(workspace, name, _sides(workspace, name, grasp, carry, rng))):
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
    """Configurations, with the base at the origin, in which the whole load is upright in the picture."""
    model, kind, robot = workspace.model, workspace.kind(name), workspace.model.description
    check = Checker(model.chain, model.body(FREE, carry.hand.load), NO_OBSTACLES)
    camera, points, found = model.camera(carry.q), outline_points(kind), list[_Side]()
    for seed in random_arm(model, rng, _DRAWS):
        if robot.aimed_by == "head":
            aside, down = rng.uniform((-0.2, 0.2), (0.5, 0.8))
            way = np.array([math.cos(aside) * math.cos(down), math.sin(aside) * math.cos(down), -math.sin(down)])
        else:
            way = camera[:3, :3] @ (*rng.uniform(-0.25, 0.25, 2), 1.0)
        middle = camera[:3, 3] + way * (robot.spec.camera.range[0] + kind.radius + rng.uniform(*_BEYOND_THE_NEAREST))
        pose, q = upright(middle[0], middle[1], middle[2] - kind.size[2] / 2, rng.uniform(0, math.tau)), carry.q.copy()
        q[ARM] = seed
        if not solve(model.chain, q, pose @ invert(grasp.matrix), 48):
            continue
        q = aimed(model, q, middle) if robot.aimed_by == "head" else q
        lens, placed = model.camera(q), apply(pose, points)
        if check.passes(q[None]) and in_frustum(model, lens, placed).all():
            links, eye = robot.link_poses(model.state(q)), lens[:3, 3].copy()
            shown = (link for link in robot.solids if link not in robot.camera_housing)
            own = Occluders.of([solid.at(links[link]) for link in shown for solid in robot.solids[link]])
            if (share := float(in_sight(own, eye, placed).mean())) >= _LEAST_SHARE:
                found.append(_Side(q, bearing_of(pose, eye), share))
        if len(found) == _ENOUGH:
            break
    return found


def _chosen(workspace: Workspace, name: str, sides: list[_Side]) -> list[_Side]:
    """The least hidden and newest sides that differ, in the order of one turn."""
    views, chosen = workspace.world.items[name].views, list[_Side]()
    for side in sorted(sides, key=lambda side: -side.share - 0.05 * novelty(views, side.bearing)):
        if len(chosen) < _SIDES and all(abs(wrap(side.bearing - other.bearing)) >= _APART for other in chosen):
            chosen.append(side)
    return sorted(chosen, key=lambda side: wrap(side.bearing - chosen[0].bearing))


def _stances(workspace: Workspace, name: str, rng: Generator) -> Array:
    """About where the object is, the nearest first. The torso stays as it is."""
    place = workspace.world.items[name].pose[:2, 3]
    bearing, distance = rng.uniform(0, math.tau, _STANCES), rng.uniform(0.7, 1.7, _STANCES)
    x, y = place[0] - distance * np.cos(bearing), place[1] - distance * np.sin(bearing)
    drawn = np.column_stack([x, y, bearing + rng.uniform(-2.0, 2.0, _STANCES), np.full(_STANCES, workspace.q[TORSO])])
    drawn = on_the_floor(workspace, drawn)
    return drawn[np.argsort(seconds_to(workspace, drawn))]
