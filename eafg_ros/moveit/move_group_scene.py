"""The planning scene of a `move_group` that runs beside us, moved into our frame. Nothing is ever sent back."""

from collections.abc import Mapping
from types import SimpleNamespace

from eafg_core.errors import DeviceError
from eafg_core.world.transforms import Transform, invert
from eafg_ros.conversions.basics import decode_pose, encode_pose
from eafg_ros.conversions.message_builder import Message, build
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.moveit.protocol import Foreign

SERVICE = "get_planning_scene"
COMPONENTS = 2 | 4 | 16 | 32 | 128
"""Of `PlanningSceneComponents`: the robot, what is attached to it, the objects, the octomap and the allowed pairs."""


def foreign_of(scene: Message, frames: Mapping[str, Transform], root: str) -> Foreign:
    """From a `PlanningScene`, which is changed. `frames` has the robot's links and the other known frames."""
    world, virtual = scene.world, scene.robot_state.multi_dof_joint_state
    places = dict(frames)
    if virtual.transforms:
        # A planning frame that we do not know lies where move_group's robot stands in it.
        stands = SimpleNamespace(position=virtual.transforms[0].translation, orientation=virtual.transforms[0].rotation)
        places.setdefault(virtual.header.frame_id, frames[root] @ invert(decode_pose(stands)))

    def place(header: Message, pose: Message) -> Message:
        if header.frame_id not in places:
            raise DeviceError(f"move_group has obstacles in the frame {header.frame_id!r}, which cannot be placed")
        moved = places[header.frame_id] @ decode_pose(pose)
        header.frame_id = SCENE_FRAME
        return build(type(pose), encode_pose(moved))

    for each in world.collision_objects:
        each.pose = place(each.header, each.pose)
    if len(world.octomap.octomap.data):
        world.octomap.origin = place(world.octomap.header, world.octomap.origin)
    attached = tuple(each for each in scene.robot_state.attached_collision_objects if each.link_name in frames)
    theirs = {each.id for each in world.collision_objects} | {each.object.id for each in attached}
    matrix = scene.allowed_collision_matrix
    contacts = frozenset(
        (name, other)
        for name, row in zip(matrix.entry_names, matrix.entry_values, strict=True)
        if name in theirs
        for other, allowed in zip(matrix.entry_names, row.enabled, strict=True)
        if allowed
    )
    return Foreign(world, attached, contacts)
