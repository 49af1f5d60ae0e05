"""The examples across five processes: each node loads its share of a user's parts."""

import json

from eafg_msgs.action import AchieveGoal
from ros_graph import NODES, PATIENCE, ROOT, graph_in

EXAMPLES = ROOT / "examples"
GATE = f"{EXAMPLES}/checklist_gate.py:ChecklistGate"


def test_the_counter_is_wiped_and_the_bag_does_not_load_its_gate(tmp_path):
    own = {
        "scene": f"{EXAMPLES}/sponge.yaml",
        "cookbook": f"{EXAMPLES}/cookbook.yaml",
        "actions": f"{EXAMPLES}/wipe.py:Wipe",
        "detector": f"{EXAMPLES}/colour_detector.py:ColourDetector",
    }
    with graph_in(tmp_path) as graph:
        graph.start(*NODES, **own, gate=GATE, goal="wipe the left counter", out="run", exit_when_done=True)
        assert graph.processes["evidence_planner"].wait(2 * PATIENCE) == 0
        graph.start("feasibility_gate", gate="auto", answers_from="run")
        assert graph.processes["feasibility_gate"].wait(PATIENCE) == 2
        assert "not one of ours" in graph.log("feasibility_gate")
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    assert "wiped(sponge, left_counter)" in result["truth"]["facts"]
    assert result["rounds"][-1]["reason"] == "Everything on the list has been seen."


def test_the_simulator_s_disagreement_and_the_side_effects_reach_the_caller(tmp_path):
    (tmp_path / "hovering.py").write_text((EXAMPLES / "wipe.py").read_text().replace("FOAM / 2", "0.03"))
    own = {
        "scene": f"{EXAMPLES}/sponge.yaml",
        "cookbook": f"{EXAMPLES}/cookbook.yaml",
        "actions": f"{tmp_path}/hovering.py:Wipe",
        "tidying": "false",
    }
    with graph_in(tmp_path) as graph:
        graph.start(*NODES, **own, out="run")
        run = graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal="wipe the left counter")).result().run
        assert run.reason in graph.log("evidence_planner")
    assert "simulator disagrees: wiped(sponge, left_counter) does not hold" in run.reason
    assert set(run.side_effects) == {fact for fact in run.truth[0].facts if fact.startswith("opened")} != set()
