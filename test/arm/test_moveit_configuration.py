"""MoveIt's parameters, from the bundled files and from a user's package. None of it needs MoveIt or ROS."""

import shutil
import sys
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from eafg_core.errors import InputError
from eafg_core.files import read_yaml
from eafg_core.world.robot import load_robot
from eafg_core.world.urdf import harmless_pairs, joints_of
from eafg_ros.moveit import chosen_arm
from eafg_ros.moveit.configuration import BUNDLED, Controller, parameters_of

PR2 = load_robot("pr2")
((ACTION, JOINTS),) = PR2.controllers().items()
BODY = Controller(f"/robot/{ACTION}", JOINTS)
MANAGER = "moveit_simple_controller_manager"


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    return shutil.copytree(BUNDLED / "pr2", tmp_path / "share" / "mine" / "config")


def test_moveits_robot_stands_where_ours_does_and_its_meshes_exist():
    urdf = fromstring(parameters_of(PR2, "", BODY)["robot_description"])
    state, poses = PR2.at_rest((1.0, -2.0, 7.0)), {"scene": np.eye(4)}
    positions = PR2.positions(state) | dict(zip(PR2.spec.interfaces.base_joints, state.base, strict=True))
    for name, joint in joints_of(urdf).items():
        poses[joint.child] = poses[joint.parent] @ joint.pose(positions.get(name, 0.0))
    assert np.allclose(poses[PR2.spec.gripper.tool], PR2.tool_pose(state))
    meshes = [Path(unquote(mesh.get("filename").removeprefix("file://"))) for mesh in urdf.iter("mesh")]
    assert meshes and all(map(Path.is_file, meshes))


def test_the_bundled_files_agree_with_the_robot_file():
    parameters, arm = parameters_of(PR2, "", BODY), PR2.spec.arm
    srdf = fromstring(parameters["robot_description_semantic"])
    chain = srdf.find("group[@name='left_arm']/chain")
    assert PR2.movers(chain.get("tip_link"))[len(PR2.movers(chain.get("base_link"))) :] == arm.joints
    assert {each.get("name") for each in srdf.iter("link")} <= set(PR2.hand)
    carry = {joint.get("name"): float(joint.get("value")) for joint in srdf.find("group_state")}
    assert carry == dict(zip(arm.joints, arm.carry, strict=True))
    assert {pair for pair in PR2.harmless if pair <= PR2.solids.keys()} <= harmless_pairs(srdf)
    limits = read_yaml(BUNDLED / "pr2" / "joint_limits.yaml")["joint_limits"]
    assert {name: each["max_acceleration"] for name, each in limits.items()} == dict.fromkeys(carry, arm.acceleration)
    listed = read_yaml(BUNDLED / "pr2" / "moveit_controllers.yaml")[MANAGER]
    (name,) = listed["controller_names"]
    assert (f"{name}/{listed[name]['action_ns']}", tuple(listed[name]["joints"])) == (ACTION, PR2.driven)
    request, ompl = parameters["plan_request_params"], parameters["ompl"]
    assert request["planning_pipeline"] in parameters["planning_pipelines"]["pipeline_names"]
    assert request["planner_id"] in ompl["planner_configs"].keys() & set(ompl["left_arm"]["planner_configs"])
    assert "left_arm" in parameters["robot_description_kinematics"]


def test_a_robot_with_no_configuration_gets_one_from_its_robot_file():
    robot = load_robot(Path(__file__).parents[2] / "examples" / "robots" / "porter.yaml")
    parameters = parameters_of(robot, "", Controller("/arm/follow", robot.driven))
    group = fromstring(parameters["robot_description_semantic"]).find("group[@name='eafg_arm']")
    assert tuple(joint.get("name") for joint in group) == robot.spec.arm.joints
    assert tuple(parameters["robot_description_planning"]["joint_limits"]) == robot.spec.arm.joints
    assert parameters[MANAGER]["controller_names"] == ["/arm"] and parameters[MANAGER]["/arm"]["action_ns"] == "follow"


def test_a_package_is_found_by_name_or_by_folder_and_made_fit_for_moveit(package):
    (package / "joint_limits.yaml").write_text("joint_limits: {l_elbow_flex_joint: {max_velocity: 1}, other: {}}")
    (package / "pr2.srdf").write_text(
        '<robot name="x"><virtual_joint name="w"/><group name="base"><joint name="w"/></group></robot>'
    )
    parameters = parameters_of(PR2, "mine", BODY)
    assert parameters == parameters_of(PR2, str(package.parent), BODY) == parameters_of(PR2, str(package), BODY)
    limits = parameters["robot_description_planning"]["joint_limits"]
    assert repr(limits["l_elbow_flex_joint"]["max_velocity"]) == "1.0" and "other" not in limits
    srdf = fromstring(parameters["robot_description_semantic"])
    assert srdf.get("name") == "pr2" and srdf.find(".//*[@name='w']") is None
    assert parameters[MANAGER]["/robot/body_controller"]["joints"] == list(JOINTS)


def test_another_controller_manager_is_left_as_it_is(package):
    (package / "moveit_controllers.yaml").write_text("moveit_controller_manager: some/Ros2ControlManager")
    parameters = parameters_of(PR2, "mine", BODY)
    assert parameters["moveit_controller_manager"] == "some/Ros2ControlManager" and MANAGER not in parameters


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("pr2.srdf", None, "has no SRDF"),
        ("pr2.srdf", "<robot", "cannot read"),
        ("other.srdf", "<robot/>", "both other.srdf and pr2.srdf"),
        ("joint_limits.yaml", "joint_limits: [1]", "joint_limits must hold keys"),
        ("moveit_cpp.yaml", "planning_pipelines: {pipeline_names: [stomp]}", "no stomp_planning.yaml"),
        ("moveit_controllers.yaml", f"{MANAGER}: {{arm: {{action_ns: go}}}}", "lacks /robot/body_controller.*/arm/go"),
    ],
)
def test_a_broken_package_is_refused_with_the_cause(package, name, text, cause):
    (package / name).write_text(text) if text else (package / name).unlink()
    with pytest.raises(InputError, match=cause):
        parameters_of(PR2, "mine", BODY)


@pytest.mark.parametrize("name", ["no_such_moveit_config", "no/such/folder"])
def test_a_package_that_is_not_there_is_named(name):
    with pytest.raises(InputError, match=name):
        parameters_of(PR2, name, BODY)


def test_without_moveit_auto_is_direct_and_asking_for_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "moveit_msgs", None)
    assert chosen_arm("auto") == chosen_arm("direct") == "direct"
    with pytest.raises(InputError, match=r"apt install .*ros-jazzy-moveit-py"):
        chosen_arm("moveit")
