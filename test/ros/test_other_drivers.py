"""The executor on drivers laid out as a real robot's are, unlike the simulator's.

There are two controllers, a camera that streams in millimetres and BGR, and odometry that is not at the map's origin.
"""

import math

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand
from eafg_msgs.action import ExecutePlan
from eafg_msgs.srv import Observe
from geometry_msgs.msg import TransformStamped
from rclpy.action import ActionServer
from rclpy.duration import Duration
from ros_graph import graph_in, until
from sensor_msgs.msg import CameraInfo, Image, JointState
from tf2_msgs.msg import TFMessage

from eafg_core.world.literals import literal
from eafg_core.world.plans import Follow, Plan, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.messages import decode_frame, encode

ROBOT = """
extends: pr2
interfaces: {controllers: {wheels: [x, y, yaw], upper_body: []}, base_joints: [x, y, yaw], camera: {}}
"""


class Drivers:
    """They jump to the end of each trajectory."""

    def __init__(self, node):
        robot = load_robot("pr2")
        self.positions = {"x": 0.0, "y": 0.0, "yaw": 0.0} | robot.positions(robot.at_rest((0.0, 0.0, 0.0)))
        self.trajectories, self._clock, self.lag = [], node.get_clock(), Duration()
        for name in ("wheels", "upper_body"):
            ActionServer(node, FollowJointTrajectory, name, self._follow)
        ActionServer(node, GripperCommand, "gripper_controller/gripper_cmd", lambda goal: GripperCommand.Result())
        origin = TransformStamped(child_frame_id="odom")
        origin.header.frame_id, origin.transform.translation.x = "map", 2.0
        origin.transform.rotation.z = origin.transform.rotation.w = math.sqrt(0.5)
        messages = {
            "joint_states": JointState(),
            "tf": TFMessage(transforms=[origin]),
            "camera/color/image_raw": Image(height=1, width=1, step=3, encoding="bgr8", data=[1, 2, 3]),
            "camera/depth/image_raw": Image(height=1, width=1, step=2, encoding="16UC1", data=[0xDC, 0x05]),
            "camera/color/camera_info": CameraInfo(k=[500.0, 0.0, 0.0, 0.0, 500.0, 0.0, 0.0, 0.0, 1.0]),
        }
        self._streams = [(node.create_publisher(type(each), name, 1), each) for name, each in messages.items()]
        node.create_timer(0.05, self._publish)

    def _follow(self, goal):
        trajectory = goal.request.trajectory
        self.trajectories.append(trajectory)
        self.positions |= zip(trajectory.joint_names, trajectory.points[-1].positions, strict=True)
        goal.succeed()
        return FollowJointTrajectory.Result()

    def _publish(self):
        for publisher, message in self._streams:
            if isinstance(message, JointState):
                message.name, message.position = list(self.positions), list(self.positions.values())
            if hasattr(message, "header"):
                message.header.stamp = (self._clock.now() - self.lag).to_msg()
            publisher.publish(message)


def test_a_motion_is_split_among_controllers_and_put_into_the_odometry_frame(tmp_path):
    with graph_in(tmp_path, start_timeout=10.0) as graph:
        drivers = Drivers(graph.node)
        (tmp_path / "robot.yaml").write_text(ROBOT)
        graph.start("executor", use_sim_time=False, sim="none", robot="robot.yaml", locate=False, stale_timeout=8.0)
        frame = decode_frame(graph.call(Observe, "observe").frame)
        assert frame.colour.tolist() == [[[3, 2, 1]]] and frame.depth.tolist() == [[1.5]]
        assert np.allclose(frame.robot.base, (2.0, 0.0, math.pi / 2))

        base = np.array([[2.0, 0.0, math.pi / 2], [2.0, -1.0, math.pi / 2]])
        motion = Trajectory(("head_pan_joint",), np.array([[0.0], [0.5]]), np.array([0.0, 2.0]), base)
        goal = build(ExecutePlan.Goal, {"plan": encode(Plan((Step(literal("move", "all"), Follow(motion)),)))})
        result = graph.send(ExecutePlan, "execute_plan", goal).result()
        assert (result.error_code, result.execution.done) == (0, 1), result.error_msg
        assert np.allclose([drivers.positions[name] for name in ("x", "y", "yaw", "head_pan_joint")], [-1, 0, 0, 0.5])
        first, second = drivers.trajectories
        assert first.header.stamp == second.header.stamp and first.header.stamp.sec > 0
        assert sorted(map(len, (first.joint_names, second.joint_names))) == [3, 10]

        drivers.lag = Duration(seconds=60)
        until(lambda: graph.call(Observe, "observe").error_code, "the late stamps to tell")
        assert "off this machine's clock" in graph.send(ExecutePlan, "execute_plan", goal).result().error_msg
        assert len(drivers.trajectories) == 2
