"""The paper's S2 and S3, and a recovery, with MoveIt driving the arm of the simulated PR2."""

import json
import re

from eafg_msgs.action import AchieveGoal
from moveit_msgs.msg import CollisionObject
from ros_graph import FETCH, NODES, PATIENCE, fetch_scene, graph_in, until
from shape_msgs.msg import SolidPrimitive

from eafg_core.world.transforms import shift
from eafg_ros.graph.standard_messages import pose

SOUP = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)", "filled(pot)"}


def run(folder, goal):
    """The result, and how many motions MoveIt executed."""
    with graph_in(folder) as graph:
        graph.start(*NODES, out="run", goal=goal, exit_when_done=True, arm="moveit")
        graph.processes["evidence_planner"].wait(4 * PATIENCE)
        assert graph.end("executor") == [0]
        executed = re.search(r"MoveIt's motions: (\d+) executed", graph.log("executor"))
    return json.loads((folder / "run" / "result.json").read_text()), int(executed[1])


def test_the_soup_is_cooked(tmp_path):
    result, executed = run(tmp_path, "make chicken soup")
    assert (result["outcome"], result["truth"]["collisions"]) == ("completed", 0)
    assert SOUP | {"heated(pot)"} <= set(result["truth"]["facts"]) and executed > 40


def test_a_missing_carrot_halts(tmp_path):
    result, executed = run(tmp_path, "make chicken soup with salt, pepper, and carrot")
    assert (result["outcome"], result["missing"], result["truth"]["collisions"]) == ("halted", ["carrot"], 0)
    assert executed > 10


def test_the_loop_plans_again_after_a_refusal(tmp_path):
    with graph_in(tmp_path, scene=fetch_scene(tmp_path)) as graph:
        publisher = graph.node.create_publisher(CollisionObject, "collision_object", 1)
        graph.start(*NODES, out="run", arm="moveit")
        until(publisher.get_subscription_count, "MoveIt to listen")
        # A passing obstacle that no camera sees, and that fills the space over the mug's counter.
        box = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[1.2, 0.6, 0.4])
        visitor = CollisionObject(id="visitor", primitives=[box], primitive_poses=[pose(shift(2.2, 0.3, 1.05))])
        visitor.header.frame_id = "scene"
        publisher.publish(visitor)
        sent = graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal=FETCH))
        until(lambda: "MoveIt refused pick(mug)" in graph.log("executor"), "a refusal")
        publisher.publish(CollisionObject(id="visitor", operation=CollisionObject.REMOVE))
        result = sent.result()
        assert "pick(mug) blocked" in graph.log("evidence_planner")
    assert (result.run.outcome, result.run.truth[0].collisions) == ("completed", 0), result.error_msg
    assert "on(mug, right_counter)" in result.run.truth[0].facts
