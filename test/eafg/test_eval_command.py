"""`eafg eval` on the real simulator, with a goal that needs no motion, and the scoring of its bags."""

import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import eafg
from eafg.cli import main
from eafg.evaluation.run_result import RunResult
from eafg_core.world.robot import load_robot
from eafg_ros.bags import Recorder, open_record

GOAL = "put the pot in the oven"
SUITE = f"""\
runs: 2
options: {{short: {{rounds: 2}}}}
scenarios:
  no_oven:
    goal: {GOAL}
    scene: {{extends: kitchen, objects: {{mug: {{on: left_counter}}}}}}
    outcome: halted
    facts: [on(mug, left_counter)]
"""


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    (folder / "suite.yaml").write_text(SUITE)
    command = [sys.executable, "-m", "eafg", "eval", "suite.yaml", "--first-seed", "5", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return folder, json.loads(done.stdout)


@pytest.fixture
def here(swept, tmp_path, monkeypatch):
    """A folder with the suite and a copy of its runs in `bags`."""
    shutil.copy(swept[0] / "suite.yaml", tmp_path)
    shutil.copytree(swept[0] / "runs/eval-suite/runs/no_oven/audited+offline+short", tmp_path / "bags")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return tmp_path


def scored(capfd, *more):
    status = main(["eval", "suite.yaml", "--bags", "bags", "--json", *more])
    out, err = capfd.readouterr()
    return status, json.loads(out)["conditions"] if out else None, err


def test_each_run_gets_the_suites_scene_options_and_seed(swept, here):
    (row,) = swept[1]["conditions"]
    assert (row["runs"], row["measures"]["halt_sr"]["value"], swept[1]["complete"]) == (2, 1, True)
    result = json.loads((here / "bags/6/result.json").read_text())
    assert (result["options"]["seed"], result["options"]["rounds"]) == (6, 2)
    assert "on(mug, left_counter)" in result["truth"]["facts"]


def test_the_bags_alone_give_the_sweeps_rows(swept, here, capfd):
    for path in here.glob("bags/*/result.json"):
        path.unlink()
    assert scored(capfd)[:2] == (0, swept[1]["conditions"])
    assert main(["eval", "suite.yaml", "--bags", "bags"]) == 0
    assert "Halt SR 1.00 [0.34, 1.00]" in " ".join(capfd.readouterr().out.split())


def test_a_cut_bag_is_a_crash_unless_tried_again_and_a_damaged_one_is_named(here, capfd):
    shutil.copytree(here / "bags/6", here / "whole")
    (cut,) = here.glob("bags/6/bag/*.mcap")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    (here / "bags/6/bag/metadata.yaml").unlink()
    (here / "bags/junk.mcap").write_text("no bag")
    status, (row,), err = scored(capfd)
    assert (status, row["runs"], row["crashed"], row["measures"]["success"]["value"]) == (1, 2, 1, 0.5)
    assert "junk.mcap: not scored" in err
    shutil.move(here / "whole", here / "bags/6.2")
    assert [scored(capfd)[1][0][key] for key in ("runs", "crashed")] == [2, 0]


def test_a_real_robots_bag_needs_the_users_facts(here, capfd):
    record = open_record(here / "bags/5")
    recorder = Recorder(here / "bags/lab/bag", load_robot("pr2"), record.settings | {"scene": "our_lab.yaml"})
    for event in record.events():
        recorder(event)
    recorder.finish(record.result | {"truth": None})
    recorder.close()
    status, _, err = scored(capfd)
    assert status == 2 and "lab holds no simulator's judgement" in err
    for place, successes in ("left_counter", 3), ("sink", 2):
        (here / "truth.yaml").write_text(f"bags:\n  lab: {{facts: [On(Mug,{place})]}}\n")
        measures = scored(capfd, "--truth", "truth.yaml")[1][0]["measures"]
        assert (round(measures["success"]["value"] * 3), measures["collisions"]["n"]) == (successes, 2)
    (here / "truth.yaml").write_text("bags: {labs: {facts: []}}")
    assert "Did you mean 'lab'" in scored(capfd, "--truth", "truth.yaml")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["papre"], "Did you mean 'paper'"),
        (["paper", "--scenario", "S4"], "S1, S2, S3"),
        (["paper", "--runs", "0"], "--runs"),
        (["paper", "--first-seed", "-1"], "--first-seed"),
        (["paper", "--jobs", "0"], "--jobs"),
        (["paper", "--temperature", "0.2"], "--model"),
        (["paper", "--model", "openai:some-model"], "OPENAI_API_KEY"),
        (["paper", "--out", "bags"], "neither empty nor"),
        (["paper", "--truth", "truth.yaml"], "needs --bags"),
        (["paper", "--bags", "nowhere"], "there is no bag"),
        (["paper", "--bags", "bags", "--runs", "2"], "runs nothing"),
        (["paper", "--bags", "bags"], "could be scored as a scenario of paper"),
    ],
)
def test_bad_input_gets_its_cause_and_leaves_nothing(here, capfd, arguments, cause):
    assert main(["eval", *arguments]) == 2
    assert cause in capfd.readouterr().err and not (here / "runs").exists()


@pytest.mark.parametrize(
    ("status", "content", "outage"),
    [(503, "", True), (429, "", True), (401, "", True), (0, "", True), (400, "", False), (200, "no reply came", False)],
)
def test_a_servers_fault_is_an_outage_and_a_bad_answer_is_not(tmp_path, status, content, outage):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            if status:
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": content}}
                self.wfile.write(json.dumps({"choices": [choice]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, settings = f"http://127.0.0.1:{server.server_port}/v1", eafg.ModelSettings(retries=0)
        result = eafg.run(GOAL, model="openai:m", base_url=url, model_settings=settings, out=tmp_path)
        server.shutdown()
    run_result = RunResult.model_validate_json(result.to_json())
    assert (run_result.outcome, run_result.outage, run_result.crashed) == ("failed", outage, False)
