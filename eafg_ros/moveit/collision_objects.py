"""The belief as MoveIt's collision objects, and the contacts that a step intends."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, product

import numpy as np
from scipy.spatial import ConvexHull

from eafg_core.ports import Known
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Fixture, Joint
from eafg_core.world.plans import Follow, Step
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Solid, box
from eafg_core.world.state import regions, riders
from eafg_core.world.transforms import Transform, invert
from eafg_ros.conversions.basics import encode_pose, encode_vector
from eafg_ros.conversions.message_builder import Fields
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.moveit.protocol import OURS, Scene

_BOX = 1
"""Of `shape_msgs/SolidPrimitive`."""


def scene_of(known: Known, step: Step, robot: RobotDescription, tool: Transform) -> Scene:
    """How things stand during a step, which begins with the tool at `tool`."""
    world_map, world, link = known.map, known.belief.world, robot.spec.gripper.tool
    things: dict[str, tuple[Fixture | Joint | Kind, Transform]] = {
        **{name: (fixture, np.eye(4)) for name, fixture in world_map.fixtures.items()},
        **{name: (joint, joint.pose(world.joints[name])) for name, joint in world_map.joints.items()},
        **{name: (item.shape_in(world_map), item.pose) for name, item in world.items.items()},
    }
    moved = [
        name for name, item in known.after(step.effect).belief.world.items.items() if item is not world.items[name]
    ]
    carried, neighbours = dict[str, Transform](), list[str]()
    if world.held:
        inward = world.held.grasp @ invert(world.items[world.held.name].pose)
        names = (world.held.name, *riders(world_map, world, world.held.name))
        carried = {name: inward @ things[name][1] for name in names}
    elif step.effect.joint:
        # The hand holds the handle, so the door goes with it, and so does all that is in a drawer.
        worked = world_map.joints[step.effect.joint[0]]
        carried = {name: invert(tool) @ things[name][1] for name in (worked.name, *moved)}
        neighbours = [worked.fixture, *(name for name, j in world_map.joints.items() if j.fixture == worked.fixture)]
    hand = [name for name in robot.hand if name in robot.solids]
    contacts = {(OURS + a, OURS + b) for a, b in (*combinations(carried, 2), *product(carried, neighbours)) if a != b}
    if isinstance(step.command, Follow) and step.command.constrained:
        targets = [name for name in step.action.args[:1] if name in world.items or name in world_map.joints]
        contacts |= {(name, OURS + target) for name, target in product(hand, targets)}
    # What the step pushes aside is at no one place meanwhile.
    standing = {name: thing for name, thing in things.items() if name not in carried and name not in moved}
    objects = (_object(name, _shapes_of(thing), pose, SCENE_FRAME) for name, (thing, pose) in standing.items())
    loads = (_object(name, _shapes_of(things[name][0]), pose, link) for name, pose in carried.items())
    return Scene(
        {each["id"]: each for each in objects if each["primitives"] or each["meshes"]},
        {each["id"]: {"link_name": link, "object": each, "touch_links": hand} for each in loads},
        frozenset(contacts),
    )


def unseen_of(known: Known) -> Iterator[Fields]:
    """The cells that our planner keeps out of, as a collision object for each region."""
    from eafg_tamp.manipulation.unseen import unseen_boxes

    world = known.belief.world
    for name, region in regions(known.map, world).items():
        if name in known.coverage.grids and not world.is_held(name):
            corners = unseen_boxes(known.coverage.grids[name]).points.reshape(-1, 8, 3)
            if len(corners):
                solids = map(box, corners.min(axis=1), corners.max(axis=1))
                yield _object(f"unseen/{name}", _shapes(solids), region.pose, SCENE_FRAME)


def _object(name: str, shapes: Fields, pose: Transform, frame: str) -> Fields:
    return {"header": {"frame_id": frame}, "id": OURS + name, "pose": encode_pose(pose), **shapes}


@lru_cache(maxsize=256)
def _shapes_of(thing: Fixture | Joint | Kind) -> Fields:
    return _shapes(solid for solid in thing.solids if not solid.paint)


def _shapes(solids: Iterable[Solid]) -> Fields:
    """A round solid goes as a mesh of the very hull that the planner and the simulator use."""
    shapes: Fields = {"primitives": [], "primitive_poses": [], "meshes": [], "mesh_poses": []}
    for solid in solids:
        if solid.shape == "box":
            shapes["primitives"].append({"type": _BOX, "dimensions": list(solid.size)})
            shapes["primitive_poses"].append(encode_pose(solid.pose))
        else:
            triangles = [{"vertex_indices": corners} for corners in ConvexHull(solid.own_vertices).simplices.tolist()]
            shapes["meshes"].append({"vertices": [*map(encode_vector, solid.own_vertices)], "triangles": triangles})
            shapes["mesh_poses"].append(encode_pose(solid.pose))
    return shapes
