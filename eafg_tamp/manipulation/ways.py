"""Whether the base gets from one stance to some others, as it must between two strokes of a door and after the last."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from eafg_core.world.map import Joint
from eafg_core.world.transforms import Array, apply
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.manipulation.base_placement import Checker, on_the_floor
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.floor_sides import floor_sides
from eafg_tamp.manipulation.handles import door_frame
from eafg_tamp.manipulation.motions import base_path
from eafg_tamp.manipulation.values import Carry, Layout, Stance
from eafg_tamp.manipulation.workspace import Workspace

_GOALS = 2
_SEARCHES, _FAILURES = 2, 6
"""For the stances of one grasp, and in a row for all. A search that fails is the dearest part of opening a door."""


@dataclass(eq=False)
class Destination:
    """Stances of which the robot must be able to get to one, with things as in a layout."""

    workspace: Workspace
    layout: Layout
    stances: Array
    _failures: int = 0

    @property
    def is_hopeless(self) -> bool:
        return not len(self.stances) or self._failures >= _FAILURES

    def is_reached(self, start: Stance, carry: Carry | None = None) -> bool:
        """By a short path search to the nearest few. By default the hand is empty."""
        model, obstacles, goals = self.workspace.model, self.workspace.obstacles(self.layout), self._open_to(start)
        carry = carry or empty_handed(model)
        for goal in goals[np.argsort(np.linalg.norm(goals[:, :2] - start.values[:2], axis=1))[:_GOALS]]:
            ends = np.array([carry.at(start), model.near(carry.at(Stance(goal)), carry.at(start))])
            ends[:, TORSO] = ends[:, TORSO].max()
            if base_path(self.workspace, carry, obstacles, ends[0], ends[1], hastily=True) is not None:
                self._failures = 0
                return True
        self._failures += 1
        return False

    def test(self) -> Callable[[Stance], bool]:
        """As `is_reached`, but it passes no stance once a few searches have failed."""
        searches = count()

        def passes(start: Stance) -> bool:
            worth_a_search = not self.is_hopeless and len(self._open_to(start)) > 0 and next(searches) < _SEARCHES
            return worth_a_search and self.is_reached(start)

        return passes

    def _open_to(self, start: Stance) -> Array:
        floor = floor_sides(self.workspace.model, self.workspace.map, self.layout)
        return self.stances[~floor.walled_off(self.stances, start.values)]


def standing_at(workspace: Workspace, layout: Layout, spots: Array, heading: float, carry: Carry) -> Destination:
    """One stance for each spot (x, y) where the robot has room, square to a heading and with its torso as it is."""
    model, found = workspace.model, []
    check = Checker(model.chain, model.body(FREE._replace(itself=False), carry.hand.load), workspace.obstacles(layout))
    for spot in on_the_floor(workspace, spots):
        stances = (np.array([*spot[:2], heading + turn * math.pi / 2, workspace.q[TORSO]]) for turn in (0, 1, -1, 2))
        found += next(([stance] for stance in stances if check.passes(carry.at(Stance(stance))[None])), [])
    return Destination(workspace, layout, np.reshape(found, (-1, 4)))


def before_the_opening(workspace: Workspace, joint: Joint, position: float) -> Destination:
    """Where the robot faces what a side door closes, on the inner side of the door at a position."""
    layout, shut, leaf = {**workspace.fixed, joint.name: position}, door_frame(joint, 0.0), door_frame(joint, position)
    across = np.arange(0.2, math.hypot(*joint.handle.pose[:2, 3]) + 0.65, 0.1)
    spots = apply(shut, np.array([(x, -y, 0.0) for x, y in product(across, np.arange(0.4, 1.25, 0.1))]))
    spots = spots[(spots - leaf[:3, 3]) @ leaf[:3, 1] > 0.1]
    spots = spots[~floor_sides(workspace.model, workspace.map, {}).walled_off(spots, workspace.q)]
    return standing_at(workspace, layout, spots, math.atan2(shut[1, 1], shut[0, 1]), empty_handed(workspace.model))
