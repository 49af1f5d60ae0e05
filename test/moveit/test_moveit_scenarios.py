"""The paper's S2 and S3, with MoveIt driving the arm of the simulated PR2."""

import json
import re

from ros_graph import NODES, PATIENCE, graph_in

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
