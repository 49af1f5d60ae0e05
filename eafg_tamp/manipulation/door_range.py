"""How far this robot can open a door or a drawer, found once for a map by trying it in the empty kitchen."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from eafg_core.perception.coverage import Coverage
from eafg_core.ports import PlanRequest
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import apply
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.manipulation.cartesian import CLOSE, STEP
from eafg_tamp.manipulation.floor_sides import floor_sides
from eafg_tamp.manipulation.handles import door_frame, own_parts, swings
from eafg_tamp.manipulation.strokes import STYLES, Arrival, Strokes, Style, getting_inside, opening_strokes, performed
from eafg_tamp.manipulation.workspace import Workspace, hulls_of

_DOOR = math.radians(30), math.radians(10)
_DRAWER = 0.1, 0.05
"""The least opening that is of any use, and the step between two that are tried."""
_ENOUGH, _MOST = math.pi / 2, math.radians(125)
"""Past the first a door seldom shows more, and past the second never."""
_SHORT_OF = 0.04
"""Metres that a door's edge stays from what it would hit."""
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Opening:
    """A position to which the robot can open a door, with strokes that do it in the empty kitchen."""

    position: float
    style: Style
    strokes: Strokes


class DoorRange:
    """Positions are in radians, or in metres for a drawer. All other doors are taken to be shut."""

    def __init__(self, model: RobotModel, world_map: Map, name: str, side: int) -> None:
        """`side` is the part of the floor that the robot is on."""
        self._model, self._map, self._side, self._joint = model, world_map, side, world_map.joints[name]
        least, self._step = _DRAWER if self._joint.slides else _DOOR
        self.least = min(least, self._joint.travel)
        """The least opening that is of any use."""

    @cached_property
    def limit(self) -> float:
        """How far it goes before its joint ends or it nears other furniture."""
        joint, workspace = self._joint, self._empty_kitchen("limit")
        lever = 1.0 if joint.slides else float(np.linalg.norm(hulls_of(joint).points[:, :2], axis=1).max())
        positions = np.linspace(0.0, joint.travel, 2 + int(joint.travel * lever / STEP))[1:]
        obstacles = workspace.obstacles(workspace.layout, {joint.name: None}, own_parts(workspace, joint))
        path = np.array([joint.pose(position) for position in positions])
        free = free_poses(rigid(hulls_of(joint), CLOSE.load, load=True), obstacles, path, STRICT)
        return joint.travel if free == len(path) else max(float(positions[free]) - _SHORT_OF / lever, 0.0)

    @cached_property
    def usual(self) -> Opening | None:
        """A right angle or a drawer's whole way, if there is room. None if the robot cannot open it at all."""
        joint = self._joint
        top = self.limit if joint.slides else min(self.limit, _ENOUGH)
        if top < self.least:
            return None
        rungs = [*np.arange(top, self.least + self._step / 2, -self._step).tolist(), self.least]
        if swings(joint) and self.parts_the_floor(top):
            # If it can be open and leave a way past it, it need not be shut each time.
            passable = next((at for at in rungs if joint.is_active(at) and not self.parts_the_floor(at)), None)
            if passable and (opening := self._opening(passable, 1)):
                return opening
        return self._widest_of(rungs)

    @cached_property
    def widest(self) -> Opening | None:
        """For when the usual opening does not show or reach enough."""
        if (usual := self.usual) is None or self._joint.slides:
            return usual
        rungs = np.arange(min(self.limit, _MOST), usual.position + self._step / 2, -self._step).tolist()
        return self._widest_of(rungs) or usual

    def parts_the_floor(self, position: float) -> bool:
        """Whether a door that has swung this far may leave the robot no way from its outer side to its inner."""
        frame, width = door_frame(self._joint, position), math.hypot(*self._joint.handle.pose[:2, 3])
        edge = apply(frame, np.array([width, 0.0, 0.0]))
        around = floor_sides(self._model, self._map, {}).spots(self._side)
        around = around[np.linalg.norm(around - edge[:2], axis=1) < 1.0]
        sides = floor_sides(self._model, self._map, {self._joint.name: position}).of(around)
        return len(np.unique(sides)) > 1

    def arrival(self, workspace: Workspace, position: float) -> Arrival | None:
        """What the stance at the end of a pull must pass, so that the door does not shut the robot out."""
        return getting_inside(workspace, self._joint, position) if swings(self._joint) else None

    def _widest_of(self, rungs: list[float]) -> Opening | None:
        """By bisection, the widest of some descending positions. The ends come first, as most doors go to one."""
        if not rungs or (best := self._opening(rungs[0], 1)):
            return best if rungs else None
        if (best := self._opening(rungs[-1], _ROUNDS)) is None:
            return None
        fails, works = -1, len(rungs) - 1
        while works - fails > 1:
            middle = (fails + works) // 2
            if opening := self._opening(rungs[middle], 1, "again"):
                best, works = opening, middle
            else:
                fails = middle
        return best

    def _opening(self, position: float, rounds: int, *purpose: str) -> Opening | None:
        joint, workspace = self._joint, self._empty_kitchen(*purpose)
        arrives, floor = self.arrival(workspace, position), floor_sides(self._model, self._map, {})
        styles = [style for style in STYLES if style.strokes == 1 or position > self.least]
        for style in styles * rounds:
            strokes = opening_strokes(workspace, "pull", joint, (0.0, position), style, arrives)
            in_reach = strokes and floor.of(strokes.start.values) == self._side
            if strokes and in_reach and performed(workspace, strokes, workspace.layout):
                return Opening(position, style, strokes.as_action("pull"))
        return None

    def _empty_kitchen(self, *purpose: str) -> Workspace:
        """With the robot by the handle. Nothing of a request is in it, so no plan depends on an earlier one."""
        joint, robot = self._joint, self._model.description
        handle = joint.frame @ joint.handle.pose
        x, y = floor_sides(self._model, self._map, {}).spot(self._side, handle[:3, 3] - 0.7 * handle[:3, 0])
        belief = Belief(WorldState.closed(self._map), robot.at_rest((x, y, math.atan2(handle[1, 0], handle[0, 0]))))
        request = PlanRequest(self._map, belief, Coverage({}), literal("opened", joint.name), len(purpose))
        return Workspace(self._model, request)


def door_range(workspace: Workspace, name: str) -> DoorRange:
    side = int(floor_sides(workspace.model, workspace.map, {}).of(workspace.q))
    return _cached(workspace.model, workspace.map, name, side)


_cached = lru_cache(maxsize=256)(DoorRange)
