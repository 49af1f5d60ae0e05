"""What MoveIt refuses and what it plans around: the belief's objects, and those that only it knows."""

import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from ament_index_python.packages import get_package_prefix
from bench_robot import ACTION, ARM, END, PR2, START, state_at, sweep, tool_at
from moveit_msgs.msg import CollisionObject, PlanningScene
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from ros_graph import until
from shape_msgs.msg import SolidPrimitive

from eafg_core.perception.coverage import Coverage
from eafg_core.ports import Known
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.state import Hold, Item, WorldState
from eafg_core.world.transforms import apply, invert, shift
from eafg_ros.graph.standard_messages import pose
from eafg_ros.moveit.configuration import Controller, parameters_of
from eafg_sim.scenes.scene import load_scene

KITCHEN = load_scene("kitchen", 0).map
MIDWAY = tool_at((START + END) / 2)
SIDE = 0.1


def cube(frame, centre):
    box = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[SIDE] * 3)
    made = CollisionObject(id="lamp", pose=pose(shift(*centre)), primitives=[box], primitive_poses=[pose(np.eye(4))])
    made.header.frame_id = frame
    return made


def believing(*items, held=None):
    world = replace(WorldState.closed(KITCHEN), items={item.name: item for item in items}, held=held)
    return Known(KITCHEN, Belief(world, state_at(START)), Coverage.empty(KITCHEN))


def assert_refused(bench, step, obstacle, known=None):
    result = bench.run(step, known)
    assert (result.error_code, result.execution.setback[0].reason) == (result.BLOCKED, "blocked"), result.error_msg
    assert not bench.trail and obstacle in bench.graph.log("executor").rpartition("MoveIt refused")[2]


def assert_goes_around(bench, known=None):
    result = bench.run(sweep(), known)
    assert result.error_code == result.NONE, result.error_msg
    assert np.allclose(bench.arm, END, atol=1e-3)
    assert np.abs(np.diff([START, *(arm for arm, _ in bench.trail)], axis=0)).max() < 0.25
    assert min(np.abs(tool_at(arm) - MIDWAY).max() for arm, _ in bench.trail) > SIDE / 2


def test_a_believed_object_blocks_a_step_unless_the_step_means_to_touch_it(bench):
    known = believing(Item("mug", "mug", shift(*MIDWAY) @ shift(z=-0.04)))
    assert_refused(bench, sweep(constrained=True), "mug", known)
    assert bench.run(replace(sweep(constrained=True), action=literal("pick", "mug")), known).error_code == 0
    bench.reset()
    assert bench.run(sweep(constrained=True), believing()).error_code == 0


def test_what_is_held_is_checked_too(bench):
    grasp = shift(z=-0.3)
    midway, start = (PR2.tool_pose(state_at(arm)) @ grasp for arm in ((START + END) / 2, START))
    pot, mug = Item("pot", "pot", midway), Item("mug", "mug", start)
    assert_refused(bench, sweep(constrained=True), "pot", believing(pot, mug, held=Hold("mug", grasp)))
    assert bench.run(sweep(constrained=True), believing(pot)).error_code == 0


def test_an_obstacle_on_moveits_own_topic_is_respected(bench):
    publisher = bench.graph.node.create_publisher(CollisionObject, "collision_object", 1)
    shown = bench.graph.listen(PlanningScene, "eafg_moveit/monitored_planning_scene")
    bench.run(sweep())
    bench.reset()
    until(publisher.get_subscription_count, "MoveIt to listen")

    def publish(message):
        shown.clear()
        publisher.publish(message)
        until(lambda: any(o.id == "lamp" for each in shown for o in each.world.collision_objects), "the scene")

    publish(cube("scene", MIDWAY))
    try:
        assert_refused(bench, sweep(constrained=True), "lamp")
        assert_goes_around(bench, believing())
    finally:
        publish(CollisionObject(id="lamp", operation=CollisionObject.REMOVE))


@pytest.fixture
def move_group(bench):
    """With the PR2's own URDF root, so that it plans in the base's frame and not in ours."""
    graph, parameters = bench.graph, parameters_of(PR2, "", Controller(ACTION, ARM))
    urdf = ElementTree.fromstring(parameters["robot_description"])
    urdf[:] = [each for each in urdf if each.get("name") in {*PR2.joints, *PR2.beyond(PR2.root)}]
    parameters |= {"robot_description": ElementTree.tostring(urdf, encoding="unicode"), "planning_pipelines": ["ompl"]}
    (graph.folder / "move_group.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
    program = Path(get_package_prefix("moveit_ros_move_group")) / "lib" / "moveit_ros_move_group" / "move_group"
    command = [program, "--ros-args", "-r", f"__ns:={graph.namespace}", "--params-file", "move_group.yaml"]
    with (graph.folder / "move_group.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=graph.folder, stdout=log, stderr=log)
    yield
    process.kill()
    process.wait()


def test_a_move_group_beside_us_has_its_obstacles_respected_and_keeps_its_scene(bench, move_group):
    graph, request, everything = bench.graph, ApplyPlanningScene.Request(), GetPlanningScene.Request()
    in_base = apply(invert(PR2.link_poses(state_at(START))[PR2.root]), MIDWAY)
    request.scene.is_diff = request.scene.robot_state.is_diff = True
    request.scene.world.collision_objects = [cube(PR2.root, in_base)]
    assert graph.call(ApplyPlanningScene, "apply_planning_scene", request).success
    before = graph.call(GetPlanningScene, "get_planning_scene", everything).scene
    # Our MoveIt starts after it, which is when a scene would be wiped.
    graph.end(*graph.processes)

    grasp = shift(x=0.02)
    holding = believing(Item("mug", "mug", PR2.tool_pose(state_at(START)) @ grasp), held=Hold("mug", grasp))
    assert_refused(bench, sweep(constrained=True), "lamp", holding)
    assert_goes_around(bench, believing())

    after = graph.call(GetPlanningScene, "get_planning_scene", everything).scene
    assert [each.id for each in after.world.collision_objects] == ["lamp"]
    assert (after.world, after.allowed_collision_matrix) == (before.world, before.allowed_collision_matrix)
    assert not after.robot_state.attached_collision_objects
