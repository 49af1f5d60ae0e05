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
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.floor_sides import floor_sides
from eafg_tamp.manipulation.handles import swings
from eafg_tamp.manipulation.strokes import STYLES, Strokes, Style, opening_strokes, performed
from eafg_tamp.manipulation.swing import free_travel
from eafg_tamp.manipulation.ways import before_the_opening, beside, room_of
from eafg_tamp.manipulation.workspace import Workspace

_ANGLES = tuple(map(math.radians, (110, 100, 80, 70, 60, 45, 30)))
_SHARES = (0.85, 0.7, 0.5, 0.25)
"""The openings that are tried besides the widest: of a door, and as shares of a drawer's way. Less is of no use."""
_ENOUGH, _MOST = math.pi / 2, math.radians(125)
"""Past the first a door seldom shows more, and past the second never."""
_ROOMY = math.radians(70)
"""At less, a door keeps the base from before its opening."""
_STOOP = 0.55
"""The share of the arm's reach by which a handle that faces down may be below the shoulder."""


@dataclass(frozen=True, eq=False)
class Opening:
    """A position to which the robot can open a door, with strokes that do it in the empty kitchen."""

    position: float
    style: Style
    strokes: Strokes


class DoorRange:
    """Positions are in radians, or in metres for a drawer. All other doors are taken to be shut."""

    def __init__(self, model: RobotModel, world_map: Map, name: str, room: Lattice) -> None:
        """`room` is where the robot can drive."""
        self._model, self._map, self._room, self._joint = model, world_map, room, world_map.joints[name]
        joint = self._joint
        self._rungs = [share * joint.travel for share in _SHARES] if joint.slides else list(_ANGLES)
        self.least = min(self._rungs[-1], joint.travel)
        """The least opening that is of any use."""
        self.limit = free_travel(world_map, joint)

    @cached_property
    def usual(self) -> Opening | None:
        """A right angle or a drawer's whole way, if there is room. None if the robot cannot open it at all."""
        joint = self._joint
        top = self.limit if joint.slides else min(self.limit, _ENOUGH)
        rungs, kitchen = self._down_from(top), self._empty_kitchen()
        if not swings(joint):
            rungs = [at for at in rungs if not (joint.drops and self._is_underfoot(at))] or rungs
            return self._first_of(kitchen, [*rungs, *rungs[-2:]])
        inner = [at for at in rungs if not before_the_opening(self._room, joint, at).is_empty]
        passable = [at for at in rungs if not self.parts_the_floor(at)]
        # If it can be well open and leave a way past it, it need not be shut each time.
        best = [at for at in inner if at in passable and at >= min(_ROOMY, top)][:1]
        # With no room on its inner side, the robot can still look over it or past its edge.
        return self._first_of(kitchen, [*best, *inner, *(at for at in passable if at not in inner)])

    @cached_property
    def widest(self) -> Opening | None:
        """For when the usual opening does not show or reach enough."""
        if (usual := self.usual) is None:
            return None
        rungs = [at for at in self._down_from(min(self.limit, _MOST)) if 0.92 * at > usual.position]
        return self._first_of(self._empty_kitchen(), rungs) or usual

    def parts_the_floor(self, position: float) -> bool:
        """Whether, open this far, it may leave the robot no way from one side of it to the other."""
        edge = (self._joint.pose(position) @ self._joint.handle.pose)[:2, 3]
        floor = floor_sides(self._model, self._map, {})
        around = floor.spots(int(floor.of(self._by_the_handle)))
        around = around[np.linalg.norm(around - edge, axis=1) < 1.0]
        sides = floor_sides(self._model, self._map, {self._joint.name: position}).of(around)
        return len(np.unique(sides)) > 1

    def inner_side(self, position: float, room: Lattice) -> Lattice:
        """Where in a room the robot may end a pull, so that the door does not shut it out."""
        if swings(self._joint):
            inside = before_the_opening(room, self._joint, position)
            if not inside.is_empty or self.parts_the_floor(position):
                return inside
        return beside(room, self._joint, position)

    def _down_from(self, top: float) -> list[float]:
        return [top, *(at for at in self._rungs if at < 0.95 * top)] if top >= self.least else []

    def _first_of(self, kitchen: Workspace, positions: list[float]) -> Opening | None:
        for position in positions:
            if (opening := self._opening(kitchen, position)) or not self._budges:
                return opening
        return None

    @cached_property
    def _budges(self) -> bool:
        """Whether the robot can pull it at all, wherever that leaves the robot."""
        kitchen, then, way = self._empty_kitchen(), beside(self._room, self._joint, self.least), (0.0, self.least)
        styles = [Style(1, slanted) for slanted in (False, True, True, True)]
        return any(opening_strokes(kitchen, "pull", self._joint, way, style, self._room, then) for style in styles)

    def _is_underfoot(self, position: float) -> bool:
        """Whether a drop-down door's handle is so low that the hand, which comes from below it, seldom gets there."""
        model, height = self._model, (self._joint.pose(position) @ self._joint.handle.pose)[2, 3]
        lowest = model.shoulder[2] + model.chain.limits[0, TORSO]
        return bool(lowest - height > _STOOP * model.description.spec.arm.reach)

    def _opening(self, kitchen: Workspace, position: float) -> Opening | None:
        then = self.inner_side(position, self._room)
        for style in (style for style in STYLES if style.strokes == 1 or position > self.least):
            strokes = opening_strokes(kitchen, "pull", self._joint, (0.0, position), style, self._room, then)
            if strokes and performed(kitchen, strokes, kitchen.layout):
                return Opening(position, style, strokes.as_action("pull"))
        return None

    @cached_property
    def _by_the_handle(self) -> Array:
        handle = self._joint.frame @ self._joint.handle.pose
        x, y, _ = handle[:3, 3] - 0.7 * handle[:3, 0]
        return self._room.nearest(np.array([x, y, math.atan2(handle[1, 0], handle[0, 0])]))

    def _empty_kitchen(self) -> Workspace:
        """With the robot by the handle. Nothing of a request is in it, so no plan depends on an earlier one."""
        joint, (x, y, heading) = self._joint, self._by_the_handle.tolist()
        belief = Belief(WorldState.closed(self._map), self._model.description.at_rest((x, y, heading)))
        request = PlanRequest(self._map, belief, Coverage({}), literal("opened", joint.name), 0)
        return Workspace(self._model, request)


def door_range(workspace: Workspace, name: str) -> DoorRange:
    return _cached(workspace.model, workspace.map, name, room_of(workspace))


_cached = lru_cache(maxsize=256)(DoorRange)
