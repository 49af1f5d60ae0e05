"""Cancels, second goals, dead nodes, any start order and Ctrl-C.

A cancel must end what would otherwise outlast the test: a crawling motion, a frozen search or a model that hangs.
"""

import json
import signal
import socket
import time
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from eafg_msgs.action import AchieveGoal, ExecutePlan
from eafg_msgs.msg import Event
from ros_graph import CONTROLLER, FETCH, NODES, PATIENCE, Graph, Sent, fetch_scene, graph_in, until
from sensor_msgs.msg import JointState

CRAWL = 0.001
"""A real-time factor at which no motion ends before a test does."""
Result = AchieveGoal.Result


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with graph_in(folder, scene=fetch_scene(folder)) as graph:
        graph.moving = graph.watch(CONTROLLER)
        yield graph


def pursue(graph: Graph) -> Sent:
    return graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal=FETCH))


def crawling(graph: Graph) -> Sent:
    """A goal whose robot is on the move."""
    graph.start(*NODES[:-1])
    graph.start("simulator", real_time_factor=CRAWL)
    sent = pursue(graph)
    until(graph.moving, "a motion")
    return sent


def assert_stops(graph: Graph) -> None:
    until(lambda: not graph.moving(), "the robot to stop")
    states = graph.listen(JointState, "joint_states")
    until(lambda: len(states) >= 10, "joint states")
    assert states[2].position == states[-1].position


def assert_ends(sent: Sent, code: int, outcome: str) -> Result:
    result = sent.result()
    assert (result.error_code, result.run.outcome) == (code, outcome), result.error_msg
    assert json.loads((Path(result.run.folder) / "result.json").read_text())["outcome"] == outcome
    assert list(Path(result.run.folder).glob("bag/*.mcap"))
    return result


def test_nodes_may_start_after_the_goal_and_in_any_order(graph):
    graph.start("evidence_planner")
    sent = pursue(graph)
    for name in ("executor", "tamp_server", "simulator", "feasibility_gate"):
        time.sleep(0.5)
        graph.start(name)
    result = assert_ends(sent, Result.NONE, "completed")
    assert sent.status == GoalStatus.STATUS_SUCCEEDED
    assert "on(mug, right_counter)" in result.run.truth[0].facts


def test_each_goal_finds_a_fresh_scene_even_after_one_that_left_the_hand_full(graph):
    graph.start(*NODES)
    first = assert_ends(pursue(graph), Result.NONE, "completed").run
    steps = graph.listen(ExecutePlan.Impl.FeedbackMessage, "execute_plan/_action/feedback")
    sent = pursue(graph)
    until(lambda: any(each.feedback.action.startswith("place") for each in steps), "the mug to be carried")
    sent.cancel()
    sent.result()
    again = assert_ends(pursue(graph), Result.NONE, "completed").run
    assert (again.truth, again.seconds.robot_motion) == (first.truth, first.seconds.robot_motion)


def test_a_second_goal_is_rejected_with_a_reason_and_one_after_a_cancel_works(graph):
    graph.start(*NODES[:-1])
    graph.start("simulator", real_time_factor=20.0)
    first = pursue(graph)
    until(graph.moving, "a motion")
    second = pursue(graph).result()
    first.cancel()
    assert second.error_code == Result.BUSY and FETCH in second.error_msg
    assert_ends(first, Result.CANCELLED, "cancelled")
    assert "on(mug, right_counter)" in assert_ends(pursue(graph), Result.NONE, "completed").run.truth[0].facts


def test_a_goal_that_makes_no_sense_is_bad_input(graph):
    graph.start(*NODES)
    for goal in ("", "juggle\x1b[2J the moon"):
        result = graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal=goal)).result()
        assert result.error_code == Result.BAD_INPUT and result.error_msg and not result.run.folder
    assert "\x1b[2J" not in graph.log("evidence_planner")


def test_a_cancel_stops_a_motion(graph):
    sent = crawling(graph)
    sent.cancel()
    assert assert_ends(sent, Result.CANCELLED, "cancelled").run.cause == "cancelled"
    assert sent.status == GoalStatus.STATUS_CANCELED
    assert_stops(graph)


@pytest.mark.parametrize("victim", ["tamp_server", "feasibility_gate", "executor"])
def test_a_killed_node_is_named_and_the_robot_stops(graph, victim):
    sent = crawling(graph)
    graph.end(victim, by=signal.SIGKILL)
    run = assert_ends(sent, Result.NODE_FAILED, "failed").run
    assert victim in run.reason and run.cause == "node_failed"
    assert_stops(graph)


def test_the_robot_stops_when_the_evidence_planner_is_killed(graph):
    crawling(graph)
    graph.end("evidence_planner", by=signal.SIGKILL)
    assert_stops(graph)
    until(lambda: "evidence_planner has died" in graph.log("executor"), "the executor to say why")


def test_a_killed_simulator_is_named(tmp_path):
    with graph_in(tmp_path, scene=fetch_scene(tmp_path)) as graph:
        graph.moving = graph.watch(CONTROLLER)
        sent = crawling(graph)
        graph.end("simulator", by=signal.SIGKILL)
        result = sent.result()
        assert result.run.outcome == "failed" and "simulator" in result.run.reason and not result.run.truth


def test_nodes_that_never_start_are_named(tmp_path):
    with graph_in(tmp_path, scene=fetch_scene(tmp_path), start_timeout=0.5) as graph:
        graph.start("evidence_planner")
        reason = assert_ends(pursue(graph), Result.NODE_FAILED, "failed").run.reason
        assert all(name in reason for name in NODES[1:])


def test_a_cancel_waits_for_neither_a_search_nor_a_model(tmp_path):
    # A frozen server is not to be taken for dead here.
    with (
        graph_in(tmp_path, scene=fetch_scene(tmp_path), silence_timeout=10 * PATIENCE) as graph,
        socket.create_server(("127.0.0.1", 0)) as model,
    ):
        model.settimeout(PATIENCE)
        url = f"http://127.0.0.1:{model.getsockname()[1]}/v1"
        hanging = {"model": "openai:any", "base_url": url, "model_timeout": 10 * PATIENCE}

        def cancel_during_the_models_call() -> None:
            sent = pursue(graph)
            with model.accept()[0]:
                sent.cancel()
                assert_ends(sent, Result.CANCELLED, "cancelled")

        graph.start("feasibility_gate", **hanging)
        graph.start("evidence_planner", "tamp_server", "executor", "simulator")
        cancel_during_the_models_call()

        events = graph.listen(Event, "events")
        graph.start("feasibility_gate")
        sent = pursue(graph)
        until(lambda: sent.feedback, "the run to begin")
        graph.processes["tamp_server"].send_signal(signal.SIGSTOP)
        until(lambda: events and events[-1].kind == Event.PLAN_ASKED, "a search")
        sent.cancel()
        assert_ends(sent, Result.CANCELLED, "cancelled")
        graph.processes["tamp_server"].send_signal(signal.SIGCONT)

        graph.start("evidence_planner", **hanging)
        graph.forget("achieve_goal")
        cancel_during_the_models_call()

        # Nor does a model that hangs hide the loss of a node.
        sent = pursue(graph)
        with model.accept()[0]:
            graph.end("tamp_server")
            assert "tamp_server" in assert_ends(sent, Result.NODE_FAILED, "failed").run.reason


def test_ctrl_c_ends_every_process_cleanly_and_leaves_a_result(tmp_path):
    with graph_in(tmp_path, scene=fetch_scene(tmp_path), out="run") as graph:
        graph.moving = graph.watch(CONTROLLER)
        crawling(graph)
        assert graph.end(*NODES) == [0] * len(NODES)
    assert json.loads((tmp_path / "run" / "result.json").read_text())["outcome"] == "cancelled"


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"gate": "strict"}, "unknown gate 'strict'"),
        ({"scene": 3}, "scene must be text"),
        ({"model": "openai:any", "base_url": "http://127.0.0.1:1/v1?key=hunter2hunter2"}, "EAFG_API_KEY"),
    ],
)
def test_a_bad_parameter_is_named_at_the_start(tmp_path, parameters, words):
    with graph_in(tmp_path) as graph:
        graph.start("feasibility_gate", **parameters)
        assert graph.processes["feasibility_gate"].wait(PATIENCE) == 2
        assert words in graph.log("feasibility_gate") and "hunter2" not in graph.log("feasibility_gate")
