"""A machine that fails to store a run: the run says so, and a sweep makes it again."""

import errno
import json
import os
import resource
import subprocess
import sys

import pytest
from stand_in_runs import run as stand_in

import eafg
from eafg import run_folder
from eafg.cli import main
from eafg.evaluation import attempts, outputs, worker
from eafg.evaluation.evaluate import evaluate
from eafg.evaluation.suite import Choices, load_suite
from eafg_core import events
from eafg_core.causes import Cause
from eafg_ros.bags.writer import BagWriter

FETCH = "pick up the pot"
SUITE = f"scenarios: {{pot: {{goal: {FETCH}, facts: holding(pot)}}}}\n"
FULL = "No space left on device"


def failing(number=errno.ENOSPC):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_sweep_on_a_full_disk_scores_nothing_and_is_resumed(tmp_path, capfd):
    (tmp_path / "suite.yaml").write_text(SUITE)
    suite, out = str(tmp_path / "suite.yaml"), str(tmp_path / "out")
    arguments = ["eval", suite, "--runs", "1", "--out", out, "--json"]
    full = subprocess.run(
        [sys.executable, "-m", "eafg", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    (row,) = json.loads(full.stdout)["conditions"]
    assert (full.returncode, row["runs"], row["not_run"]) == (1, 0, 1)
    assert "not scored. the bag cannot be written: File too large" in full.stderr
    for again in arguments, ["eval", suite, "--bags", out, "--out", str(tmp_path / "rescored"), "--json"]:
        assert main(again) == 0
        (row,) = json.loads(capfd.readouterr().out)["conditions"]
        assert (row["runs"], row["crashed"], row["measures"]["success"]["value"]) == (1, 0, 1)


def test_a_disk_that_fills_midway_leaves_the_kitchen_tidy_and_the_result_whole(tmp_path, monkeypatch):
    def fill_the_disk(event):
        if isinstance(event, events.SubgoalEnded) and event.attempt.subgoal == "inspected(fridge)":
            monkeypatch.setattr(BagWriter, "checkpoint", failing())
            monkeypatch.setattr(run_folder, "write_whole", failing())

    result = eafg.run("put the chicken in the sink", out=tmp_path, listeners=[fill_the_disk])
    assert (result.outcome, result.cause) == ("failed", Cause.DISK_FULL)
    assert result.reason.startswith(f"The run was stopped, since the bag cannot be written: {FULL}")
    assert "closed(fridge_door)" in {each.subgoal for each in result.tidying} & set(result.truth.facts)
    assert "in(chicken_leg, fridge)" in result.truth.facts and not result.truth.collisions
    assert json.loads((tmp_path / "result.json").read_text()) == json.loads(result.to_json())


@pytest.mark.parametrize("number", [errno.EDQUOT, errno.EIO, errno.EROFS])
def test_any_failure_to_write_a_picture_is_the_machines(tmp_path, monkeypatch, number):
    monkeypatch.setattr(run_folder, "write_whole", failing(number))
    result = eafg.run(FETCH, out=tmp_path)
    assert result.cause is Cause.DISK_FULL and os.strerror(number) in result.reason
    assert not attempts.is_settled(tmp_path)


def test_a_run_whose_record_fails_at_the_very_end_keeps_its_outcome_and_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(BagWriter, "close", failing())
    result = eafg.run(FETCH, out=tmp_path)
    assert (result.outcome, result.unstored) == ("completed", (f"the bag cannot be written: {FULL}",))
    assert attempts.result_in(tmp_path).outcome == "completed" and not attempts.is_settled(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "settled"),
    [
        ("error.txt", "", False),
        ("error.txt", "Traceback (most rec", False),
        ("error.txt", f"Traceback\nOSError: [Errno 28] {FULL}\n", False),
        ("error.txt", "Traceback\nKeyError: 28\n", True),
        ("result.json", '{"outcome": "fai', False),
        ("result.json", '{"outcome": "failed", "reason": "A device failed: the bag cannot be written: x"}', False),
        ("result.json", '{"outcome": "failed", "reason": "A device failed: the arm is off"}', True),
    ],
)
def test_what_a_full_disk_left_of_an_older_sweep_is_made_again(tmp_path, name, text, settled):
    (tmp_path / name).write_text(text)
    assert attempts.is_settled(tmp_path) is settled


def test_a_full_disk_around_a_run_is_no_crash(tmp_path):
    (tmp_path / "lease").touch()
    assert FULL in worker.work(worker.Job(tmp_path / "0", tmp_path / "lease", {}, failing()))
    assert not attempts.is_settled(tmp_path / "0")


def test_tables_that_cannot_be_written_are_still_shown(tmp_path, monkeypatch):
    (tmp_path / "suite.yaml").write_text(SUITE)
    monkeypatch.setattr(outputs, "write_whole", failing())
    evaluation = evaluate(load_suite(tmp_path / "suite.yaml", Choices(runs=2)), tmp_path / "out", run=stand_in)
    assert evaluation.rows[0].runs == 2 and FULL in evaluation.stopped
