"""RViz markers for the map, the belief, the unseen space and the planned path."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from eafg_core.evidence.instances import described
from eafg_core.perception.coverage import Coverage
from eafg_core.world.belief import Belief
from eafg_core.world.map import Map
from eafg_core.world.plans import Drive, Follow, Plan
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Colour, Solid, triangles_of
from eafg_core.world.state import RobotState, regions
from eafg_core.world.transforms import Array, shift
from eafg_ros.graph.standard_messages import point, pose, vector

_SHAPES = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER, "ellipsoid": Marker.SPHERE}
_BLOCK = 4
"""Cells along each edge of one drawn cube. Single cells would be too many to draw."""
_TOOL_POINTS = 12
_WHITE, _UNSEEN, _BASE, _TOOL = (1.0, 1.0, 1.0), (0.9, 0.4, 0.1), (0.1, 0.6, 1.0), (0.2, 0.9, 0.3)


def of_map(world_map: Map) -> Any:
    """Faint, so that what is inside the furniture shows."""
    return _array(_solid(name, solid, 0.45) for name, each in world_map.fixtures.items() for solid in each.solids)


def of_belief(world_map: Map, belief: Belief) -> Any:
    """Doors, drawers and knobs as they are believed to stand, and the objects with their names. A guess is faint."""
    world, markers = belief.world, list[Any]()
    for name, joint in world_map.joints.items():
        markers += [_solid(name, solid.at(joint.pose(world.joints[name])), 0.6) for solid in joint.solids]
    for name, item in world.items.items():
        kind = item.shape_in(world_map)
        markers += [_solid(name, solid.at(item.pose), 0.3 if solid.guessed else 1.0) for solid in kind.solids]
        label = _marker(name, Marker.TEXT_VIEW_FACING, (0.0, 0.0, 0.05), _WHITE, 1.0)
        label.text, label.pose = described(item), pose(shift(z=kind.size[2] + 0.05) @ item.pose)
        markers.append(label)
    return _array(markers)


def of_unseen(world_map: Map, belief: Belief, coverage: Coverage) -> Any:
    """For each region, the blocks that are mostly unseen."""
    markers = []
    for name, region in regions(world_map, belief.world).items():
        if (grid := coverage.grids.get(name)) is None:
            continue
        counts = np.maximum(1, np.round(np.array(grid.seen.shape) / _BLOCK).astype(int))
        shares = (~grid.seen).astype(float)
        for axis, count in enumerate(counts):
            starts = np.arange(count) * shares.shape[axis] // count
            sizes = np.add.reduceat(np.ones_like(shares), starts, axis)
            shares = np.add.reduceat(shares, starts, axis) / sizes
        edges = np.array(region.size) / counts
        cubes = _marker(name, Marker.CUBE_LIST, 0.9 * edges, _UNSEEN, 0.3)
        cubes.pose = pose(region.pose)
        centres = (np.argwhere(shares > 0.5) + 0.5 - counts * (0.5, 0.5, 0.0)) * edges
        cubes.points = [point(centre) for centre in centres.tolist()]
        markers += [cubes] if cubes.points else []
    return _array(markers)


def of_plan(robot: RobotDescription, start: RobotState, plan: Plan, caption: str = "") -> Any:
    """The base's route on the floor, and the tool's wherever the arm moves."""
    words = _marker("caption", Marker.TEXT_VIEW_FACING, (0.0, 0.0, 0.1), _WHITE, 1.0)
    words.text, words.pose = caption, pose(shift(start.base[0], start.base[1], 2.0))
    lines = [line for line in _lines(robot, start, plan) if len(line.points) > 1]
    return _array([*lines, words] if caption else lines)


def _lines(robot: RobotDescription, state: RobotState, plan: Plan) -> Iterator[Any]:
    for step in plan.steps:
        if isinstance(step.command, Drive):
            yield _line("base", step.command.path * (1.0, 1.0, 0.0), _BASE)
            state = replace(state, base=tuple(step.command.path[-1]))
        elif isinstance(step.command, Follow):
            motion, tool = step.command.trajectory, []
            for row in np.unique(np.linspace(0, len(motion.times) - 1, _TOOL_POINTS).round().astype(int)):
                state = state.with_joints(motion.joints, motion.positions[row])
                state = state if motion.base is None else replace(state, base=tuple(motion.base[row]))
                tool.append(robot.tool_pose(state)[:3, 3])
            if np.ptp(tool, axis=0).any():
                yield _line("tool", np.array(tool), _TOOL)
            if motion.base is not None:
                yield _line("base", motion.base * (1.0, 1.0, 0.0), _BASE)


def _line(name: str, points: Array, colour: Colour) -> Any:
    line = _marker(name, Marker.LINE_STRIP, (0.015, 0.0, 0.0), colour, 1.0)
    line.points = [point(each) for each in points.tolist()]
    return line


def _solid(name: str, solid: Solid, opacity: float) -> Any:
    if solid.shape in _SHAPES and solid.taper == 1.0:
        marker = _marker(name, _SHAPES[solid.shape], solid.size, solid.colour, opacity)
        marker.pose = pose(solid.pose)
    else:
        marker = _marker(name, Marker.TRIANGLE_LIST, (1.0, 1.0, 1.0), solid.colour, opacity)
        marker.points = [point(corner) for corner in triangles_of(solid).reshape(-1, 3).tolist()]
    return marker


def _marker(name: str, shape: int, scale: Any, colour: Colour, opacity: float) -> Any:
    red, green, blue = map(float, colour)
    return Marker(ns=name, type=shape, scale=vector(scale), color=ColorRGBA(r=red, g=green, b=blue, a=opacity))


def _array(markers: Iterable[Any]) -> Any:
    """It replaces all that its topic showed before."""
    array = MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers])
    for number, marker in enumerate(array.markers):
        marker.id = number
    return array
