"""The messages that make MoveIt's scene, and what is done with its paths. None of it needs MoveIt or ROS."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore
from scipy.spatial import ConvexHull

from eafg_core.errors import DeviceError
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import Known
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Follow, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_core.world.state import Hold, Item, WorldState, regions, solids_by_name
from eafg_core.world.transforms import apply, invert, shift, upright
from eafg_ros.conversions.basics import decode_pose, decode_vector, encode_pose
from eafg_ros.conversions.message_builder import build
from eafg_ros.moveit.collision_objects import scene_of, unseen_of
from eafg_ros.moveit.move_group_scene import foreign_of
from eafg_ros.moveit.paths import beyond_limits, densified, slowed, unwound
from eafg_ros.moveit.protocol import Found, Limit
from eafg_sim.scenes.scene import load_scene

TYPES = get_typestore(Stores.ROS2_JAZZY).types
PR2, KITCHEN, PANTRY = load_robot("pr2"), load_scene("kitchen", 0).map, load_scene("pantry", 0).map
TOOL = upright(1.0, -0.5, 1.0, 0.4)
POT = Item("pot", "pot", upright(3.9, 0.3, 0.85, 0.3))
LID = Item("pot_lid", "pot_lid", POT.pose @ shift(z=KITCHEN.kinds["pot"].cavity.rim))
MOTION = Trajectory(PR2.spec.arm.joints, np.zeros((2, 7)), np.array([0.0, 1.0]))


def knowing(*items, world_map=KITCHEN, held=None, **joints):
    world = WorldState({item.name: item for item in items}, WorldState.closed(world_map).joints | joints, held)
    return Known(world_map, Belief(world, PR2.at_rest((0.0, 0.0, 0.0))), Coverage({}))


def scene(known, *action, constrained=True, **effect):
    step = Step(literal(*action or ("move", "arm")), Follow(MOTION, constrained), Effect(**effect))
    return scene_of(known, step, PR2, TOOL)


def pose_message(matrix):
    return build(TYPES["geometry_msgs/msg/Pose"], encode_pose(matrix))


def corners(fields, frame=None):
    """Of a collision object's shapes, as the standard messages have them."""

    def placed(points, pose):
        own, whole = (decode_pose(build(TYPES["geometry_msgs/msg/Pose"], each)) for each in (pose, fields["pose"]))
        return apply((np.eye(4) if frame is None else frame) @ whole @ own, points)

    found, signs = [], np.array(np.meshgrid(*[(-0.5, 0.5)] * 3)).reshape(3, -1).T
    for shape, pose in zip(fields["primitives"], fields["primitive_poses"], strict=True):
        box = build(TYPES["shape_msgs/msg/SolidPrimitive"], shape)
        assert box.type == box.BOX
        found.append(placed(signs * box.dimensions, pose))
    for shape, pose in zip(fields["meshes"], fields["mesh_poses"], strict=True):
        mesh = build(TYPES["shape_msgs/msg/Mesh"], shape)
        points = np.array([decode_vector(vertex) for vertex in mesh.vertices])
        a, b, c = points[np.array([triangle.vertex_indices for triangle in mesh.triangles])].transpose(1, 0, 2)
        assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(ConvexHull(points).area)
        found.append(placed(points, pose))
    return np.vstack(found)


def assert_same_shape(points, solids):
    truth = np.vstack([solid.vertices for solid in solids])
    gaps = np.linalg.norm(points[:, None] - truth, axis=2)
    assert gaps.min(axis=0).max() < 1e-6 and gaps.min(axis=1).max() < 1e-6


def test_every_fixture_door_and_object_is_where_the_belief_has_it():
    known = knowing(POT, LID, fridge_door=0.9)
    shown, solids = scene(known), solids_by_name(KITCHEN, known.belief.world)
    assert shown.objects.keys() == {f"eafg/{name}" for name in solids} and not shown.attached and not shown.contacts
    for name, own in solids.items():
        assert shown.objects[f"eafg/{name}"]["header"] == {"frame_id": "scene"}
        assert_same_shape(corners(shown.objects[f"eafg/{name}"]), own)


def test_a_held_pot_goes_with_the_hand_and_its_lid_with_it():
    known = knowing(POT, LID, held=Hold("pot", shift(x=0.15)))
    shown = scene(known)
    assert shown.attached.keys() == {"eafg/pot", "eafg/pot_lid"} and not shown.attached.keys() & shown.objects.keys()
    assert shown.contacts == {("eafg/pot", "eafg/pot_lid")}
    now = solids_by_name(KITCHEN, known.belief.measured(KITCHEN, known.belief.robot, TOOL).world)
    for name, each in shown.attached.items():
        assert each["link_name"] == each["object"]["header"]["frame_id"] == PR2.spec.gripper.tool
        assert set(PR2.spec.gripper.pads) <= set(each["touch_links"]) <= set(PR2.hand)
        assert_same_shape(corners(each["object"], TOOL), now[name.removeprefix("eafg/")])


def test_a_drawer_that_is_pulled_goes_with_the_hand_and_its_contents_with_it():
    drawer = next(joint for joint in PANTRY.joints.values() if joint.slides)
    tray = next(region for region in PANTRY.regions.values() if region.doors == (drawer.name,))
    known = knowing(Item("salt", "salt_shaker", tray.pose), world_map=PANTRY)
    shown = scene(known, "pull", drawer.name, joint=(drawer.name, drawer.travel))
    assert shown.attached.keys() == {f"eafg/{drawer.name}", "eafg/salt"}
    assert (f"eafg/{drawer.name}", f"eafg/{drawer.fixture}") in shown.contacts
    assert not [pair for pair in shown.contacts if pair[0] in PR2.hand and pair[1] != f"eafg/{drawer.name}"]
    solids = solids_by_name(PANTRY, known.belief.world)[drawer.name]
    assert_same_shape(corners(shown.attached[f"eafg/{drawer.name}"]["object"], TOOL), solids)


def test_only_the_hand_may_touch_only_the_target_and_only_on_a_constrained_path():
    known = knowing(POT, LID)
    links, objects = zip(*scene(known, "pick", "pot_lid").contacts, strict=True)
    assert set(objects) == {"eafg/pot_lid"} and set(PR2.spec.gripper.pads) <= set(links) <= set(PR2.hand)
    assert not scene(known, "pick", "pot_lid", constrained=False).contacts


def test_an_object_that_is_being_slid_is_left_out():
    shown = scene(knowing(POT), "slide", "pot", puts=replace(POT, pose=shift(x=0.1) @ POT.pose))
    assert "eafg/pot" not in shown.objects and not shown.attached


def test_unseen_space_is_boxed_in_its_own_region():
    known = replace(knowing(), coverage=Coverage.empty(KITCHEN))
    boxes, shelf = {each["id"]: each for each in unseen_of(known)}, regions(KITCHEN, known.belief.world)["fridge_shelf"]
    points = apply(invert(shelf.pose), corners(boxes["eafg/unseen/fridge_shelf"]))
    assert np.allclose(np.ptp(points, axis=0), shelf.size, atol=0.01) and abs(points[:, 2].min()) < 0.01


def their_scene(frame, robot_at=None):
    """With a lamp 1 m along x, which may touch a wheel."""
    lamp = SimpleNamespace(id="lamp", header=SimpleNamespace(frame_id=frame), pose=pose_message(shift(x=1.0)))
    stands = [] if robot_at is None else [pose_message(robot_at)]
    transforms = [SimpleNamespace(translation=each.position, rotation=each.orientation) for each in stands]
    virtual = SimpleNamespace(header=SimpleNamespace(frame_id=frame), transforms=transforms)
    rows = [SimpleNamespace(enabled=row) for row in ([False, True, False], [True, False, True], [False, True, False])]
    return SimpleNamespace(
        world=SimpleNamespace(collision_objects=[lamp], octomap=SimpleNamespace(octomap=SimpleNamespace(data=[]))),
        robot_state=SimpleNamespace(multi_dof_joint_state=virtual, attached_collision_objects=[]),
        allowed_collision_matrix=SimpleNamespace(entry_names=["lamp", "wheel", "hand"], entry_values=rows),
    )


@pytest.mark.parametrize(
    ("frame", "robot_at", "expected"),
    [("base", None, (2, 1, 0)), ("odom", shift(x=9), (6, 0, 0)), ("world", shift(x=3), (2, -2, 0))],
)
def test_a_move_groups_obstacles_are_moved_into_our_frame(frame, robot_at, expected):
    frames = {"base": upright(2, 0, 0, math.pi / 2), "odom": shift(x=5)}
    foreign = foreign_of(their_scene(frame, robot_at), frames, "base")
    (lamp,) = foreign.world.collision_objects
    assert lamp.header.frame_id == "scene" and np.allclose(decode_vector(lamp.pose.position), expected)
    assert foreign.contacts == {("lamp", "wheel")}


def test_obstacles_that_cannot_be_placed_are_not_passed_over():
    with pytest.raises(DeviceError, match="'ceiling'"):
        foreign_of(their_scene("ceiling"), {"base": np.eye(4)}, "base")


LIMITS = {"elbow": Limit(-1.0, 1.0, 0.5), "roll": Limit(-math.inf, math.inf, 2.0)}


def path(*rows):
    return Trajectory(("elbow", "roll"), np.array(rows, dtype=float), np.arange(len(rows), dtype=float))


def test_checked_rows_lie_a_centimetre_apart_and_include_the_waypoints():
    rows = densified(path((0, 0), (0.5, -1), (0.5, -1), (0.2, 0)).positions)
    assert np.abs(np.diff(rows, axis=0)).max() <= 0.01 + 1e-12
    assert rows[[0, 100, -1]].tolist() == [[0, 0], [0.5, -1], [0.2, 0]]


def test_a_joint_may_come_back_from_beyond_its_limit_but_not_go_there():
    assert beyond_limits(path((0, 0), (1.1, 0), (0, 0)), LIMITS) == "elbow"
    assert beyond_limits(path((1.01, 0), (0, 99)), LIMITS) == ""


def test_a_path_is_slowed_to_the_velocity_limits_and_never_sped_up():
    assert slowed(path((0, 0), (1, 1), (1, 2)), LIMITS).times.tolist() == [0, 2, 4]
    assert slowed(path((0, 0), (0.1, 1)), LIMITS).times.tolist() == [0, 1]


def test_a_path_of_the_base_alone_keeps_its_pace():
    pull = Trajectory((), np.empty((2, 0)), np.array([0.0, 2.0]), np.array([[0.0, 0.0, 0.0], [-0.3, 0.0, 0.0]]))
    assert slowed(pull, LIMITS).times.tolist() == [0, 2]


def test_a_planned_path_gets_its_turns_back():
    turning = np.linspace(8.0, 11.0, 7)
    wrapped = np.column_stack([np.zeros(7), (turning + math.pi) % math.tau - math.pi])
    found = Found(1, wrapped.tolist(), list(range(7)))
    assert np.allclose(unwound(found, ("elbow", "roll"), np.array([0.0, 8.0]), LIMITS).positions[:, 1], turning)
