"""Completes what a caller with no loop of ours may leave out of a request, and perceives the frames that it sends."""

from dataclasses import dataclass, replace

import numpy as np

from eafg_core.domain.bundled import PREDICATES
from eafg_core.errors import InputError, unknown
from eafg_core.evidence.layout import layout_of
from eafg_core.executive.options import Options
from eafg_core.gate.port import GateRequest
from eafg_core.perception.annotation import annotate, worth_naming
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.fusion import perceive
from eafg_core.perception.instances.tracker import Instances
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.perception.markers.detector import MarkerDetector
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.ports import Known, PlanRequest
from eafg_core.reasoning.port import Layout, Picture
from eafg_core.world.belief import Belief, Sighting
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState, WorldState, regions
from eafg_ros.conversions.basics import finite
from eafg_ros.conversions.interning import same_grid
from eafg_ros.conversions.message_builder import Message
from eafg_ros.conversions.messages import decode, decode_fields


@dataclass(frozen=True, eq=False)
class Knowledge(Known):
    looks: tuple[tuple[Frame, Detections], ...]
    """The request's frames, which are in the belief and the coverage by now."""


def knowledge_of(m: Message, robot: RobotDescription, own_map: Map | None) -> Knowledge:
    world_map = decode(Map, m.map) if m.map.fixtures or m.map.kinds else own_map
    if world_map is None:
        raise InputError("the request has no map, and the server has none of its own")
    belief = _completed_belief(decode(Belief, m.belief), world_map)
    coverage = _completed_coverage(m.coverage, world_map, belief.world)
    first = max((sighting.last_frame + 1 for sighting in belief.sightings.values()), default=0)
    looks, instances = [], Instances()
    for index, frame in enumerate((decode(Frame, each).usable() for each in m.frames), start=first):
        _check_state(frame.robot, robot)
        belief = belief.measured(world_map, frame.robot, robot.tool_pose(frame.robot))
        detector = MarkerDetector if frame.labels is None else LabelDetector
        found = detector(world_map).detect(frame)
        belief, coverage = perceive(world_map, robot, belief, coverage, frame, found, index, instances)
        looks.append((frame, replace(found, boxes=instances.boxes)))
    return Knowledge(world_map, belief, coverage, tuple(looks))


def gate_request(m: Message, robot: RobotDescription, own_map: Map | None = None) -> GateRequest:
    """With the blanks filled in as `CheckFeasibility` says."""
    if not m.situation.goal.strip():
        raise InputError("situation.goal is empty")
    known = knowledge_of(m.knowledge, robot, own_map)
    request = decode_fields(GateRequest, m, map=known.map, belief=known.belief, coverage=known.coverage)
    given, predicates, world = request.situation, request.predicates or PREDICATES, known.belief.world
    named = ((frame, worth_naming(known.map, frame, found.boxes)) for frame, found in known.looks)
    pictures = given.pictures or tuple(
        Picture("now", annotate(frame, boxes), tuple(sorted({box.name for box in boxes}))) for frame, boxes in named
    )
    situation = replace(
        given,
        layout=layout_of(known.map) if given.layout == Layout() else given.layout,
        predicates=given.predicates or tuple(each for each in predicates if each.evidence),
        pictures=pictures,
        round=given.round or 1,
        rounds=given.rounds or Options().rounds,
        # The paper's gate goes by the pictures alone.
        objects=given.objects or (tuple(sorted(world.items)) if given.requirements else ()),
        holding=given.holding or (world.held.name if world.held else ""),
    )
    return replace(request, situation=situation, predicates=predicates)


def plan_request(m: Message, robot: RobotDescription, own_map: Map | None = None) -> PlanRequest:
    """Of a `PlanSubgoal` goal."""
    known = knowledge_of(m.knowledge, robot, own_map)
    _check_state(known.belief.robot, robot)
    driven = {name: known.belief.robot.joints[name] for name in robot.driven}
    belief = replace(known.belief, robot=replace(known.belief.robot, joints=driven))
    return decode_fields(PlanRequest, m.query, map=known.map, belief=belief, coverage=known.coverage)


def _check_state(state: RobotState, robot: RobotDescription) -> None:
    if lacking := [name for name in robot.driven if name not in state.joints]:
        raise InputError(f"the robot's state lacks {', '.join(lacking)}: send the state, or a frame from Observe")
    finite([*state.base, state.width, *state.joints.values()], "the robot's state")


def _completed_belief(belief: Belief, world_map: Map) -> Belief:
    world = belief.world
    for what, names, known in (
        ("kind", [item.kind for item in world.items.values() if not item.shape], world_map.kinds),
        ("joint", world.joints, world_map.joints),
        ("held object", [world.held.name] if world.held else [], world.items),
    ):
        if wrong := [name for name in names if name not in known]:
            raise unknown(what, wrong[0], known)
    world = replace(world, joints=dict.fromkeys(world_map.joints, 0.0) | dict(world.joints))
    sightings = {name: Sighting(0, 0, 1.0) for name in world.items} | dict(belief.sightings)
    return replace(belief, world=world, sightings=sightings)


def _completed_coverage(m: Message, world_map: Map, world: WorldState) -> Coverage:
    given, now = decode(Coverage, m), regions(world_map, world)
    grids = dict(given.grids)
    if m.rest_is_seen:
        blank = {name: VoxelGrid.blank(region) for name, region in now.items() if name not in grids}
        grids |= {name: same_grid(grid.all_seen()) for name, grid in blank.items()}
    elif not grids.keys() >= world_map.regions.keys():
        grids = {**Coverage.empty(world_map).grids, **grids}
    for name, grid in grids.items():
        if name not in now:
            raise unknown("region", name, now)
        if not np.allclose(np.multiply(grid.cell, grid.free.shape), now[name].size, atol=1e-3):
            raise InputError(f"the cells of the grid of {name!r} do not fill that region")
    return replace(given, grids=grids)
