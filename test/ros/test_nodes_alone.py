"""Each node with no evidence planner, as another project would use it."""

import math

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from eafg_msgs.action import ExecutePlan, PlanSubgoal
from eafg_msgs.msg import Need, Requirements, Step
from eafg_msgs.srv import CheckFeasibility, GetTruth, Observe
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters, ListParameters
from ros_graph import CONTROLLER, FETCH, NODES, fetch_scene, graph_in, until
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectoryPoint


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    with graph_in(folder, scene=fetch_scene(folder)) as graph:
        graph.start(*NODES[1:])
        yield graph


def observe(graph):
    response = graph.call(Observe, "observe")
    assert not response.error_code, response.error_msg
    return response.frame


def follow(graph, seconds, **positions):
    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = list(positions)
    goal.trajectory.points = [
        JointTrajectoryPoint(positions=list(positions.values()), time_from_start=Duration(sec=seconds))
    ]
    return graph.send(FollowJointTrajectory, CONTROLLER, goal).result()


def matrix(position, turn):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    pose[:3, 3] = position.x, position.y, position.z
    return pose


def test_the_gate_judges_frames_from_another_planner(graph):
    request = CheckFeasibility.Request()
    assert graph.call(CheckFeasibility, "check_feasibility", request).error_code == CheckFeasibility.Response.BAD_INPUT
    request.knowledge.frames = [observe(graph)]
    verdicts = []
    for goal, kind in (FETCH, "mug"), ("put the carrot on the right counter", "carrot"):
        request.situation.goal = goal
        request.situation.requirements = [Requirements(needs=[Need(name=kind, kinds=[kind])])]
        verdicts.append(graph.call(CheckFeasibility, "check_feasibility", request).decision.verdict)
    assert verdicts == ["ready_to_plan", "need_more_evidence"]


def test_another_model_can_plan_and_execute_a_subgoal(graph):
    goal = PlanSubgoal.Goal()
    goal.query.subgoal, goal.knowledge.frames = "opened(fridge_door)", [observe(graph)]
    planned = graph.send(PlanSubgoal, "plan_subgoal", goal).result()
    assert not planned.error_code, planned.error_msg
    motions = ExecutePlan.Goal()
    motions.plan.steps = [step for step in planned.plan.steps if step.command != Step.CAPTURE]
    sent = graph.send(ExecutePlan, "execute_plan", motions)
    assert sent.result().execution.done == len(motions.plan.steps) == sent.feedback[-1].steps
    reply = graph.call(GetTruth, "get_truth")
    truth, mug = reply.truth, next(each for each in reply.objects if each.name == "mug")
    assert mug.low[2] == pytest.approx(0.85, abs=0.001) and mug.high[2] > 0.9
    assert "opened(fridge_door)" in truth.facts and truth.collisions == 0


def test_tf_places_the_camera_where_the_frame_says(graph):
    moving, fixed = graph.listen(TFMessage, "tf"), graph.listen(TFMessage, "tf_static", latched=True)
    description = graph.listen(String, "robot_description", latched=True)
    frame = observe(graph)
    until(lambda: len(moving) > 2 and len(fixed) > 1 and description, "tf")
    links = {each.child_frame_id: each for message in (*fixed, moving[-1]) for each in message.transforms}
    pose, name = np.eye(4), frame.color.header.frame_id
    while name != "map":
        pose = matrix(links[name].transform.translation, links[name].transform.rotation) @ pose
        name = links[name].header.frame_id
    assert np.allclose(pose, matrix(frame.camera_pose.position, frame.camera_pose.orientation))
    assert "package://" not in description[0].data and 'mesh filename="file://' in description[0].data


def test_the_clock_runs_through_a_motion_and_the_controller_refuses_nonsense(graph):
    clock, codes = graph.listen(Clock, "clock"), FollowJointTrajectory.Result
    before = until(lambda: clock and clock[-1], "the clock").clock.sec
    assert follow(graph, 3600, head_pan_joint=0.3).error_code == codes.SUCCESSFUL
    until(lambda: clock[-1].clock.sec >= before + 3600, "an hour to pass")
    assert follow(graph, 1, tail_joint=0.3).error_code == codes.INVALID_JOINTS
    assert follow(graph, 1, head_pan_joint=math.nan).error_code == codes.INVALID_GOAL


def test_a_velocity_moves_the_base_in_its_own_frame_until_it_lapses(tmp_path):
    with graph_in(tmp_path) as graph:
        graph.start("simulator")
        odometry, commands = graph.listen(Odometry, "odom"), graph.node.create_publisher(Twist, "cmd_vel", 1)
        start = until(lambda: odometry and odometry[-1], "odometry").pose.pose

        def moved():
            now = odometry[-1].pose.pose
            return (np.linalg.inv(matrix(start.position, start.orientation)) @ matrix(now.position, now.orientation))[
                :2, 3
            ]

        backwards = Twist()
        backwards.linear.x = -0.2
        until(lambda: commands.publish(backwards) or moved()[0] < -0.1, "the base to move")
        until(lambda: all(each.twist.twist.linear.x == 0 for each in odometry[-5:]), "the base to stop")
        assert abs(moved()[1]) < 1e-6 and min(each.twist.twist.linear.x for each in odometry) < -0.05


@pytest.mark.parametrize("node", NODES[1:])
def test_every_parameter_is_described(graph, node):
    names = set(graph.call(ListParameters, f"{node}/list_parameters").result.names) - {"use_sim_time"}
    described = graph.call(
        DescribeParameters, f"{node}/describe_parameters", DescribeParameters.Request(names=[*names])
    )
    assert "robot" in names and all(each.description for each in described.descriptors)
