"""The simulator behind a real robot's interfaces: the doctor's checks of it, and whole goals on it."""

import subprocess
import sys

import numpy as np
import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from eafg_msgs.action import AchieveGoal
from eafg_msgs.srv import Observe
from ros_graph import FETCH, FETCH_SCENE, NODES, PATIENCE, ROOT, environment, graph_in, until
from sensor_msgs.msg import JointState

from eafg_ros.conversions.messages import decode_frame

EXAMPLES = ROOT / "examples" / "hardware"
REAL = {"hardware": True, "confirm": False, "speed": 1.0}
WRONG = f"""
extends: {EXAMPLES / "robot.yaml"}
camera: {{xyz: [-0.147, 0.0125, 0.32], focal: 600}}
parked: {{r_elbow_flex_joint: -1.9}}
interfaces:
  gripper: {{type: GripperCommand}}
  velocity: {{type: Twist}}
  navigation: {{action: navigate}}
"""
DIFFERENTIAL = f"""
extends: {ROOT / "examples" / "robots" / "porter.yaml"}
interfaces: {{navigation: {{radius: 0.6}}}}
"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {"robot": str(EXAMPLES / "robot.yaml"), "scene": str(EXAMPLES / "scene.yaml")}
    with graph_in(tmp_path_factory.mktemp("real"), **files, **REAL) as graph:
        graph.start("simulator")
        graph.states = graph.listen(JointState, "joint_states")
        yield graph


def doctor(graph, robot, scene):
    """The exit status, and the lines that tell of a failure, each with its remedy."""
    command = [
        sys.executable,
        "-m",
        "eafg",
        "doctor",
        "--robot",
        robot,
        "--scene",
        scene,
        "--namespace",
        graph.namespace,
    ]
    ran = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=PATIENCE)
    lines = ran.stdout.splitlines()
    assert len(lines) > 15, ran.stderr
    return ran.returncode, [line + lines[n + 1] for n, line in enumerate(lines) if line.startswith("FAILED")]


def test_the_doctor_passes_a_robot_that_fits_its_file_and_names_what_does_not(graph):
    until(lambda: graph.states, "the simulator")
    assert doctor(graph, EXAMPLES / "robot.yaml", EXAMPLES / "scene.yaml") == (0, [])
    (graph.folder / "wrong.yaml").write_text(WRONG)
    status, failures = doctor(graph, graph.folder / "wrong.yaml", "kitchen")
    wanted = ["is a control_msgs/action/ParallelGripperCommand", "is a geometry_msgs/msg/TwistStamped"]
    wanted += [
        "navigate_to_pose",
        "r_elbow_flex_joint is at -2.08",
        "camera.focal to 525",
        "is 28 mm",
        "pose: {at: [12.",
    ]
    assert status == 1 and all(words in line for words, line in zip(wanted, failures, strict=True)), failures
    assert graph.states[0].position == graph.states[-1].position


def test_a_door_is_opened_by_markers_with_a_wrong_localisation_and_a_base_that_arrives_off(graph):
    graph.start(*NODES)
    goal = AchieveGoal.Goal(goal="pick up the chicken leg")
    run = graph.send(AchieveGoal, "achieve_goal", goal).result().run
    assert run.outcome == "completed", run.reason
    assert "holding(chicken_leg)" in run.truth[0].facts and run.truth[0].collisions == 0
    frame = decode_frame(graph.call(Observe, "observe").frame)
    assert frame.labels is None and 0.02 < np.mean(frame.depth == 0) < 1


def test_a_differential_base_fetches_by_nav2_and_plain_twists(tmp_path):
    (tmp_path / "robot.yaml").write_text(DIFFERENTIAL)
    (tmp_path / "scene.yaml").write_text(FETCH_SCENE + "pose: {at: [-3, 8], yaw: -100}\n")
    with graph_in(tmp_path, robot="robot.yaml", scene="scene.yaml") as graph:
        graph.start(*NODES)
        navigations = graph.listen(GoalStatusArray, "navigate_to_pose/_action/status", latched=True)
        run = graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal=FETCH)).result().run
    assert run.outcome == "completed", run.reason
    assert "on(mug, right_counter)" in run.truth[0].facts and run.truth[0].collisions == 0
    assert any(each.status == GoalStatus.STATUS_SUCCEEDED for array in navigations for each in array.status_list)
