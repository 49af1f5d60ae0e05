"""The paper's scenarios across five processes, against the same in one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from eafg_msgs.action import AchieveGoal
from eafg_msgs.msg import Event
from ros_graph import NODES, PATIENCE, environment, graph_in, until
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from eafg_ros.bags import open_record

S2, S3 = "make chicken soup", "make chicken soup with salt, pepper, and carrot"


def alone(goal: str, out: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen([sys.executable, "-m", "eafg", "run", goal, "--out", str(out)], env=environment())


def assert_same(graph: Path, single: Path) -> dict:
    ours, theirs = (json.loads((folder / "result.json").read_text()) for folder in (graph, single))
    for field in ("outcome", "side_effects", "missing", "uninspected", "verdicts", "truth", "subgoals", "options"):
        assert ours[field] == theirs[field], field
    return ours


def test_the_soup_is_made_as_in_one_process(tmp_path):
    with alone(S2, tmp_path / "single") as single, graph_in(tmp_path) as graph:
        graph.start(*NODES, out="run", goal=S2, exit_when_done=True)
        assert graph.processes["evidence_planner"].wait(2 * PATIENCE) == single.wait() == 0
    result = assert_same(tmp_path / "run", tmp_path / "single")
    soup = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)", "heated(pot)"}
    assert soup | {"filled(pot)"} <= set(result["truth"]["facts"])
    assert result["truth"]["collisions"] == 0


@pytest.fixture(scope="module")
def halted(tmp_path_factory):
    """S3 through the action, with all that was published meanwhile."""
    folder = tmp_path_factory.mktemp("halt")
    with alone(S3, folder / "single"), graph_in(folder) as graph:
        graph.start(*NODES, out="run")
        heard = {"diagnostics": graph.listen(DiagnosticArray, "diagnostics")}
        sent = graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal=S3))
        result = sent.result()
        # These subscribe late on purpose.
        heard |= {"events": graph.listen(Event, "events", latched=True)}
        heard |= {"mosaic": graph.listen(Image, "mosaic", latched=True)}
        for name in ("map", "belief", "unseen", "path"):
            heard[name] = graph.listen(MarkerArray, f"markers/{name}", latched=True)
        until(lambda: all(heard.values()) and heard["events"][-1].kind == Event.RESULT, "the topics")
        topics = [name for name, _ in graph.node.get_topic_names_and_types()]
        yield folder, result, sent.feedback, heard, [name for name in topics if not name.startswith("/test_")]


def test_a_missing_carrot_halts_as_in_one_process(halted):
    folder, result, *_ = halted
    until((folder / "single" / "result.json").exists, "the run in one process")
    written = assert_same(folder / "run", folder / "single")
    assert (result.error_code, result.run.outcome, result.run.missing) == (result.HALTED, "halted", ["carrot"])
    assert result.error_msg == written["reason"]
    assert result.run.truth[0].facts == written["truth"]["facts"]


def test_feedback_tells_the_phase_the_round_and_the_subgoal(halted):
    _, result, feedback, *_ = halted
    told = [(each.phase, each.round, each.subgoal) for each in feedback]
    assert ("evidence", 1, result.run.subgoals[0].subgoal) in told
    assert [number for phase, number, _ in told if phase == "gate"] == list(range(1, len(result.run.verdicts) + 1))


def test_a_late_subscriber_gets_every_event_that_the_bag_holds(halted):
    folder, _, _, heard, _ = halted
    record = open_record(folder / "run")
    assert [event.sequence for event in heard["events"]] == list(range(len(heard["events"])))
    assert len(heard["events"]) == len(list(record.events(images=False))) + 1
    assert record.result["outcome"] == "halted"


def test_the_run_can_be_watched(halted):
    *_, heard, _ = halted
    names = {name: {marker.ns for marker in heard[name][-1].markers} for name in ("map", "belief", "unseen", "path")}
    assert {"fridge", "stove"} <= names["map"]
    assert {"fridge_door", "chicken_leg", "pot"} <= names["belief"]
    assert names["unseen"] - {""} and names["path"] & {"base", "tool"}
    assert len(set(heard["mosaic"][-1].data)) > 100
    assert {status.name.rpartition("/")[2] for each in heard["diagnostics"] for status in each.status} == set(NODES)


def test_a_replay_through_the_gate_agrees_and_can_command_no_robot(halted, tmp_path):
    folder, result, *_ = halted
    with graph_in(tmp_path) as graph:
        graph.start("feasibility_gate", gate="auto", answers_from=str(folder / "run"), use_sim_time=False)
        graph.start("replayer", bag=str(folder / "run"), exit_when_done=False, use_sim_time=False)
        events = graph.listen(Event, "events", latched=True)
        until(lambda: events and events[-1].kind == Event.RESULT, "the replay")
        assert events[-1].result[0].verdicts == result.run.verdicts
        calls = graph.node.get_client_names_and_types_by_node("replayer", graph.namespace)
        assert [name for name, _ in calls] == [f"{graph.namespace}/check_feasibility"]
        assert graph.end("replayer") == [0]


def test_no_name_escapes_the_namespace(halted):
    assert set(halted[-1]) <= {"/rosout", "/parameter_events"}
