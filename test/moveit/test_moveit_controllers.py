"""MoveIt's executions, on controllers that work and on controllers that fail."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from bench_robot import BASE, END, START, sweep
from ros_graph import until


def is_gone(pid):
    status = Path(f"/proc/{pid}/status")
    return not status.exists() or "zombie" in status.read_text()


def test_a_path_arrives_with_the_turns_of_its_endless_joints(bench):
    result = bench.run(sweep())
    assert result.error_code == result.NONE, result.error_msg
    assert np.allclose(bench.arm, END) and all(4.0 <= arm[4] <= 4.5 for arm, _ in bench.trail)


def test_a_path_beyond_a_limit_is_refused(bench):
    result = bench.run(sweep(end=START + np.array([2.1, 0, 0, 0, 0, 0, 0])))
    assert (result.error_code, result.execution.setback[0].reason) == (result.OUT_OF_REACH, "out_of_reach")
    assert not bench.trail


def test_the_base_keeps_step_with_an_arm_that_runs_late(bench):
    bench.reset(pace=0.5)
    path = np.array([BASE, np.add(BASE, (0.0, -0.3, 0.0))])
    result = bench.run(sweep(constrained=True, seconds=3.0, base=path))
    assert result.error_code == result.NONE, result.error_msg
    # By the clock, the base would be 15 cm ahead at the worst.
    gaps = [abs(BASE[1] - base[1] - 0.3 * (arm[0] - START[0]) / (END[0] - START[0])) for arm, base in bench.trail]
    assert max(gaps) < 0.03 and np.allclose(bench.base, path[-1], atol=0.01)


@pytest.mark.parametrize("fault", ["aborts", "lies", "freezes"])
def test_a_controller_that_does_not_arrive_is_a_stall(bench, fault):
    bench.reset(fault)
    result = bench.run(sweep(seconds=1.0))
    assert (result.error_code, result.execution.done) == (result.STALLED, 0), result.error_msg
    assert bench.cancels == (fault == "freezes")
    bench.reset()
    assert bench.run(sweep(seconds=1.0)).error_code == result.NONE


def test_a_cancel_stops_the_execution(bench):
    sent = bench.send(sweep(seconds=60.0))
    bench.await_motion()
    sent.cancel()
    result = sent.result()
    assert result.error_code == result.CANCELLED and bench.is_stopped_short()


def test_a_controller_that_dies_is_reported_and_its_successor_is_used(bench):
    sent = bench.send(sweep(seconds=60.0))
    bench.await_motion()
    bench.die()
    result = sent.result()
    assert result.error_code == result.DEVICE_FAILED and "arm_controller" in result.error_msg
    bench.reset()
    bench.serve()
    assert bench.run(sweep()).error_code == result.NONE


def test_the_arm_stops_when_moveit_crashes(bench):
    sent = bench.send(sweep(seconds=60.0))
    bench.await_motion()
    os.kill(bench.moveit_pid(), signal.SIGKILL)
    result = sent.result()
    assert result.error_code == result.DEVICE_FAILED and "MoveIt's process has died" in result.error_msg
    assert bench.is_stopped_short()


@pytest.mark.parametrize(("by", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_the_end_of_the_node_stops_the_arm_and_leaves_no_process(bench, by, status):
    bench.send(sweep(seconds=60.0))
    bench.await_motion()
    moveit = bench.moveit_pid()
    assert bench.graph.end("executor", by=by) == [status]
    assert bench.is_stopped_short()
    until(lambda: is_gone(moveit), "MoveIt to end")
