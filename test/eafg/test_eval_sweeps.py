"""Resuming, outages, crashes, the token cap and Dask, with a stand-in for the run."""

import csv
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import cv2
import psutil
import pytest
from stand_in_runs import run as stand_in

from eafg.evaluation import cluster, outputs
from eafg.evaluation.evaluate import evaluate
from eafg.evaluation.suite import Choices, load_suite
from eafg.evaluation.worker import Job
from eafg_core.errors import InputError


def evaluated(folder: Path, goal="soup", runs=4, out="out", token_cap=None, model="", **keywords):
    """Nothing is sent to the model's address: the stand-in is all that runs."""
    path = folder / "suite.yaml"
    path.write_text(
        f"models: [{{model: 'openai:m', base_url: 'http://127.0.0.1:9/v1', {model}}}]\n"
        f"scenarios: {{water: {{goal: '{goal}', steps: {{water: filled(pot)}}}}}}\n"
    )
    return evaluate(load_suite(path, Choices(runs=runs, token_cap=token_cap)), folder / out, run=stand_in, **keywords)


def tries_in(folder: Path) -> list[str]:
    return sorted(path.parent.name for path in folder.glob("out/runs/*/*/*/pid"))


def appearing(folder: Path, pattern: str) -> Path:
    for _ in range(2400):
        if found := list(folder.glob(pattern)):
            return found[0]
        time.sleep(0.05)
    raise AssertionError(f"{pattern} never appeared")


@pytest.fixture(autouse=True)
def no_plots(request, monkeypatch):
    """A plot takes longer than all else here."""
    if "files" not in request.node.name:
        monkeypatch.setattr(outputs, "find_spec", lambda name: None)


def test_the_files_agree_with_the_runs_and_hold_no_formula(tmp_path):
    evaluated(tmp_path, runs=5)
    out = tmp_path / "out"
    (row,) = json.loads((out / "results.json").read_text())["conditions"]
    assert (row["runs"], row["measures"]["recipe_cr"]["value"], row["measures"]["collisions"]["value"]) == (5, 0.6, 2)
    assert "| water | audited | openai:m | 5 | 0.60 [0.23, 0.88] |" in (out / "table.md").read_text()
    table = {line["measure"]: line for line in csv.DictReader((out / "table.csv").read_text().splitlines())}
    assert float(table["robot_seconds"]["value"]) == 20
    runs = list(csv.DictReader((out / "runs.csv").read_text().splitlines()))
    assert [(each["seed"], each["success"]) for each in runs] == list(zip("01234", "10101", strict=True))
    assert runs[0]["reason"] == '\'=HYPERLINK("x"),@y +z'
    assert cv2.imread(str(out / "plot.png")).std() > 0


def test_a_later_call_only_adds_seeds_in_a_warm_worker(tmp_path):
    evaluated(tmp_path, runs=2)
    assert evaluated(tmp_path, runs=4).rows[0].runs == 4
    assert evaluated(tmp_path, runs=3).rows[0].runs == 3
    assert tries_in(tmp_path) == ["0", "1", "2", "3"]
    first, second, third, fourth = (path.read_text() for path in sorted(tmp_path.glob("out/runs/*/*/*/pid")))
    assert first == second != third == fourth


def test_changed_settings_are_refused_but_more_patience_is_not(tmp_path):
    evaluated(tmp_path, runs=1)
    with pytest.raises(InputError, match='scenario water had goal "soup" and now has "stew"'):
        evaluated(tmp_path, "stew")
    with pytest.raises(InputError, match=r"had temperature null and now has 0\.2"):
        evaluated(tmp_path, model="temperature: 0.2")
    with pytest.raises(InputError, match="neither empty nor"):
        evaluated(tmp_path, out=".")
    assert evaluated(tmp_path, runs=1, model="timeout: 900").rows[0].runs == 1
    assert tries_in(tmp_path) == ["0"]


def test_a_crash_is_a_failure_and_is_not_run_again(tmp_path):
    for _ in range(2):
        done = evaluated(tmp_path, "raise:0 die:2 once_die:4", runs=5)
        (row,) = done.rows
        assert (row.runs, row.crashed, row.measures["success"].value, row.measures["collisions"].n) == (5, 2, 0.2, 3)
        assert tries_in(tmp_path) == ["0", "1", "2", "2.2", "3", "4", "4.2"]
    assert done.runs[0].run_result.reason == "RuntimeError: it broke"
    assert "died 2 times" in done.runs[2].run_result.reason


def test_outages_are_tried_again_and_kept_out_of_the_rates(tmp_path):
    done = evaluated(tmp_path, "once_outage:0 outage:1", runs=3)
    (row,) = done.rows
    assert (row.runs, row.outages, row.measures["success"].value) == (2, 1, 1.0)
    assert tries_in(tmp_path) == ["0", "0.2", "1", "1.2", "1.3", "2"]
    assert "HTTP 503" in done.stopped and json.loads(done.to_json())["tokens"] == 600
    evaluated(tmp_path, "once_outage:0 outage:1", runs=3)
    assert len(tries_in(tmp_path)) == 9


@pytest.mark.parametrize(("goal", "cause"), [("outage:all", "HTTP 503"), ("refuse:all", "needs a key")])
def test_a_model_that_stays_out_stops_the_sweep(tmp_path, goal, cause):
    done = evaluated(tmp_path, goal, runs=50)
    (row,) = done.rows
    assert (len(tries_in(tmp_path)), row.runs, row.outages + row.not_run) == (6, 0, 50)
    assert cause in done.stopped and row.measures["success"] is None


def test_the_token_cap_is_not_passed_and_can_be_raised(tmp_path):
    lines = []
    done = evaluated(tmp_path, runs=10, token_cap=350, note=lines.append)
    assert (done.rows[0].runs, done.rows[0].not_run) == (3, 7) and "cap of 350" in done.stopped
    assert "100 tokens, 1,000 projected" in lines[1]
    assert evaluated(tmp_path, runs=10, token_cap=1000).stopped == ""
    assert len(tries_in(tmp_path)) == 10


def test_a_cancelled_sweep_keeps_others_out_and_then_resumes(tmp_path):
    cancel = threading.Event()
    with ThreadPoolExecutor() as threads:
        sweep = threads.submit(evaluated, tmp_path, "once_wait:1", cancel=cancel)
        try:
            appearing(tmp_path, "out/runs/*/*/1/waiting")
            with pytest.raises(InputError, match="another evaluation is running"):
                evaluated(tmp_path, "once_wait:1")
        finally:
            cancel.set()
    assert [run.run_result and run.run_result.outcome for run in sweep.result().runs[:3]] == [
        "completed",
        "cancelled",
        None,
    ]
    assert evaluated(tmp_path, "once_wait:1").rows[0].runs == 4


def test_two_jobs_give_the_rows_of_one_and_listen_on_loopback_only(tmp_path):
    hosts = set()

    def listen(line):
        family = [psutil.Process(), *psutil.Process().children(recursive=True)] if line.startswith("[1/") else []
        hosts.update(c.laddr.ip for process in family for c in process.net_connections() if c.status == "LISTEN")

    script = "raise:0 once_outage:3 die:5"
    two = evaluated(tmp_path, script, runs=6, jobs=2, note=listen)
    assert two.rows == evaluated(tmp_path, script, runs=6, out="one").rows
    assert (two.rows[0].crashed, hosts) == (2, {"127.0.0.1"})


def test_a_suite_survives_a_killed_worker_on_a_real_scheduler(tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
            process = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", str(tmp_path / "scheduler.json"))
        while not (text := appearing(tmp_path, "scheduler.json").read_text()).endswith("}"):
            pass
        address = json.loads(text)["address"]
        workers = {each.pid: each for each in (start("worker", address, "--no-nanny", "--nthreads", "1") for _ in "ab")}
        threads, cancel = stack.enter_context(ThreadPoolExecutor()), threading.Event()
        stack.callback(cancel.set)
        sweep = threads.submit(evaluated, tmp_path, "once_wait:2", runs=6, scheduler=address, cancel=cancel)
        victim = workers[int((appearing(tmp_path, "out/runs/*/*/2/waiting").parent / "pid").read_text())]
        victim.kill()
        (row,) = sweep.result(120).rows
        assert victim.wait() == -signal.SIGKILL
    assert (row.runs, row.crashed, row.measures["success"].value) == (6, 0, 0.5)
    assert tries_in(tmp_path) == ["0", "1", "2", "2.2", "3", "4", "5"]


def test_the_pool_waits_for_a_job_instead_of_spinning(tmp_path):
    with cluster.local(1) as pool:
        pool.start(Job(tmp_path / "run", tmp_path / "no lease", {}))
        assert len(pool.ended(120)) == 1
