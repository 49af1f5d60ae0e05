"""What a request says is known, with the blanks filled in that a caller with no loop of ours may leave."""

from dataclasses import dataclass, replace

import numpy as np

from eafg_core.errors import InputError, unknown
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.fusion import perceive
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.perception.markers.detector import MarkerDetector
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.world.belief import Belief, Sighting
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState, WorldState, regions
from eafg_ros.conversions.basics import finite
from eafg_ros.conversions.frames import decode_frame
from eafg_ros.conversions.interning import same_grid
from eafg_ros.conversions.maps import decode_map, encode_map
from eafg_ros.conversions.message_builder import Fields, Message
from eafg_ros.conversions.world import decode_belief, decode_grid, encode_belief, encode_grid


@dataclass(frozen=True, eq=False)
class Knowledge:
    map: Map
    belief: Belief
    coverage: Coverage
    looks: tuple[tuple[Frame, Detections], ...]
    """The request's frames, which are in the belief and the coverage by now."""


def encode_coverage(coverage: Coverage) -> Fields:
    return {"grids": [encode_grid(name, grid) for name, grid in coverage.grids.items()]}


def encode_knowledge(world_map: Map, belief: Belief, coverage: Coverage) -> Fields:
    return {"map": encode_map(world_map), "belief": encode_belief(belief), "coverage": encode_coverage(coverage)}


def decode_knowledge(m: Message, robot: RobotDescription, own_map: Map | None) -> Knowledge:
    world_map = decode_map(m.map) if m.map.fixtures or m.map.kinds else own_map
    if world_map is None:
        raise InputError("the request has no map, and the server has none of its own")
    belief = _completed(decode_belief(m.belief), world_map)
    coverage = _decode_coverage(m.coverage, world_map, belief.world)
    first = max((sighting.last_frame + 1 for sighting in belief.sightings.values()), default=0)
    looks = []
    for index, frame in enumerate(map(decode_frame, m.frames), start=first):
        check_state(frame.robot, robot)
        belief = belief.measured(world_map, frame.robot, robot.tool_pose(frame.robot))
        detector = MarkerDetector if frame.labels is None else LabelDetector
        looks.append((frame, detector(world_map).detect(frame)))
        belief, coverage = perceive(world_map, robot, belief, coverage, *looks[-1], index)
    return Knowledge(world_map, belief, coverage, tuple(looks))


def check_state(state: RobotState, robot: RobotDescription) -> None:
    if lacking := [name for name in robot.driven if name not in state.joints]:
        raise InputError(f"the robot's state lacks {', '.join(lacking)}: send the state, or a frame from Observe")
    finite([*state.base, state.width, *state.joints.values()], "the robot's state")


def _completed(belief: Belief, world_map: Map) -> Belief:
    world = belief.world
    for what, names, known in (
        ("kind", [item.kind for item in world.items.values()], world_map.kinds),
        ("joint", world.joints, world_map.joints),
        ("held object", [world.held.name] if world.held else [], world.items),
    ):
        if wrong := [name for name in names if name not in known]:
            raise unknown(what, wrong[0], known)
    world = replace(world, joints=dict.fromkeys(world_map.joints, 0.0) | dict(world.joints))
    sightings = {name: Sighting(0, 0, 1.0) for name in world.items} | dict(belief.sightings)
    return Belief(world, belief.robot, sightings)


def _decode_coverage(m: Message, world_map: Map, world: WorldState) -> Coverage:
    grids, now = {grid.region: decode_grid(grid) for grid in m.grids}, regions(world_map, world)
    if m.rest_is_seen:
        blank = {name: VoxelGrid.blank(region) for name, region in now.items() if name not in grids}
        grids |= {
            name: same_grid(replace(grid, free=~grid.taken, ruled_out=grid.ruled_out | -1))
            for name, grid in blank.items()
        }
    elif not grids.keys() >= world_map.regions.keys():
        grids = {**Coverage.empty(world_map).grids, **grids}
    for name, grid in grids.items():
        if name not in now:
            raise unknown("region", name, now)
        if not np.allclose(np.multiply(grid.cell, grid.free.shape), now[name].size, atol=1e-3):
            raise InputError(f"the cells of the grid of {name!r} do not fill that region")
    return Coverage(grids)
