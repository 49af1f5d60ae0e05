"""Choosing where to look from, by what the view would reveal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eafg_core.world.map import Region
from eafg_core.world.state import WorldState, regions, solids_by_name
from eafg_core.world.transforms import Array, apply, invert, upright
from eafg_tamp.geometry.kinematics import BASE, TORSO
from eafg_tamp.geometry.sight import Screens, in_sight
from eafg_tamp.manipulation.carrying import empty_handed
from eafg_tamp.manipulation.gaze import aimed
from eafg_tamp.manipulation.stances import Check, on_the_floor, seconds_to, torso_levels
from eafg_tamp.manipulation.strokes import FREE
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.workspace import Workspace

_CELLS = 300
_STANCES = 260
_VIEWS = 70
_WORTH_OF_A_SECOND = 0.006
"""The share of the cells that a view must show more, to be worth a second more of travel."""


@dataclass(frozen=True, eq=False)
class View:
    stance: Stance
    target: Array
    """The point that the camera is aimed at."""
    share: float
    """Of the wanted cells, the share that it should show."""


def cells_of(workspace: Workspace, world: WorldState, names: Sequence[str], kinds: Sequence[str] | None) -> Array:
    """The middles of the regions' cells where those kinds could hide, or with None of all their unseen cells."""
    coverage, now = workspace.request.coverage, regions(workspace.map, world)
    found = [np.zeros((0, 3))]
    for name in names:
        grid = coverage.grids[name]
        mask = ~grid.seen if kinds is None else coverage.hiding(workspace.map, workspace.world, name, kinds)
        found.append(grid.centres(now[name])[mask])
    return np.vstack(found)


def best_views(workspace: Workspace, world: WorldState, region: Region, cells: Array) -> list[View]:
    """Views of cells in or near a region, the best first, with things standing as in `world`."""
    model, rng, carry = workspace.model, workspace.rng("views"), empty_handed(workspace.model)
    cells = cells[rng.permutation(len(cells))[:_CELLS]]
    middle = cells.mean(axis=0)
    layout = {name: world.joints.get(name, value) for name, value in workspace.layout.items() if name in _names(world)}
    standing = Check(model.chain, model.body(FREE._replace(itself=False)), workspace.obstacles(layout))
    stances = [s for s in _stances(workspace, region, middle, rng) if standing.passes(carry.at(Stance(s))[None])]
    solids = solids_by_name(workspace.map, world)
    held = solids.pop(world.held.name) if world.held else []
    around = Screens.of([solid for group in solids.values() for solid in group])
    # The robot's own folded arms hide what is at its feet.
    links = model.description.link_poses(replace(model.state(model.rest), joints=workspace.request.belief.robot.joints))
    own = [s.at(links[link]) for link, group in model.description.solids.items() for s in group]
    own = [solid for solid in own if solid.vertices[:, 2].max() < model.shoulder[2] + workspace.q[TORSO] + 0.2]
    itself = Screens.of(own + [s.at(invert(_footing(workspace.q, workspace.q))) for s in held])
    views = []
    for stance in stances[:_VIEWS]:
        q = carry.at(Stance(stance))
        eye, inward = model.camera(aimed(model, q, middle))[:3, 3].copy(), invert(_footing(q, workspace.q))
        shown = cells[in_sight(around, eye, cells)]
        shown = shown[in_sight(itself, apply(inward, eye), apply(inward, shown))]
        if len(shown):
            target, count = max(((aim, _framed(workspace, q, aim, shown)) for aim in _aims(shown)), key=lambda x: x[1])
            views.append(View(Stance(stance), target, count / len(cells)))
    seconds = seconds_to(workspace, np.reshape([view.stance.values for view in views], (-1, 4)))
    best = max((view.share for view in views), default=0.0)
    scores = [view.share - best * _WORTH_OF_A_SECOND * cost for view, cost in zip(views, seconds, strict=True)]
    return [views[i] for i in np.argsort(scores)[::-1] if views[i].share > 0]


def _names(world: WorldState) -> set[str]:
    return {*world.joints, *world.items}


def _footing(q: Array, reference: Array) -> Array:
    """The base's pose, raised by as much as the torso is higher than in `reference`."""
    x, y, heading = q[BASE]
    return upright(x, y, q[TORSO] - reference[TORSO], heading)


def _stances(workspace: Workspace, region: Region, middle: Array, rng: np.random.Generator) -> Array:
    """The robot's own stance, then others on the side from which the region is open."""
    spread = 1.0 if region.role == "shelf" else math.pi
    bearing = math.atan2(region.pose[1, 1], region.pose[0, 1]) + rng.uniform(-spread, spread, _STANCES)
    distance = 0.45 + 1.65 * rng.random(_STANCES) ** 1.7
    # Beside furniture the base gets nearest when it is square to it.
    fixture = min(workspace.map.fixtures.values(), key=lambda f: math.dist(f.pose[:2, 3], middle[:2]))
    square = math.atan2(fixture.pose[1, 1], fixture.pose[0, 1])
    heading = np.where(rng.random(_STANCES) < 0.5, square, bearing)
    x, y = middle[0] - distance * np.cos(bearing), middle[1] - distance * np.sin(bearing)
    stances = np.column_stack([x, y, heading, torso_levels(workspace, rng, _STANCES)])
    return np.vstack([workspace.stance.values, on_the_floor(workspace, stances)])


def _aims(points: Array) -> tuple[Array, Array]:
    return (points.min(axis=0) + points.max(axis=0)) / 2, np.median(points, axis=0)


def _framed(workspace: Workspace, q: Array, target: Array, points: Array) -> int:
    """How many of the points fall within the image and the depth range."""
    camera = workspace.model.description.spec.camera
    x, y, z = apply(invert(workspace.model.camera(aimed(workspace.model, q, target))), points).T
    half_width, half_height = (0.49 * pixels / camera.focal for pixels in camera.size)
    in_range = (z > camera.range[0] + 0.05) & (z < camera.range[1])
    return int(np.count_nonzero(in_range & (np.abs(x) < half_width * z) & (np.abs(y) < half_height * z)))
