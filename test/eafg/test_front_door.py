"""`eafg run` and `eafg.run` on the real simulator, with goals that need no motion."""

import io
import json
import os
import signal
import socket
import subprocess
import sys
import threading

import cv2
import pytest

import eafg
from eafg.cli import main
from eafg.terminal import say
from eafg_core import events
from eafg_core.errors import ModelError
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Exchange, Proposal, Verdict

NO_OVEN = "put the pot in the oven"
COMMAND = (sys.executable, "-m", "eafg", "run")


class Talker(OfflineReasoner):
    """Asks for one thing that is not allowed, and then halts, or raises what it was given."""

    def __init__(self, error=None):
        super().__init__()
        self.error = error

    def propose(self, situation):
        exchange = Exchange("../propose", "a prompt", "a reply", (situation.pictures[0].image,), 100, 7)
        return Proposal(("heated(pot)",), exchanges=(exchange,))

    def assess(self, situation):
        if self.error:
            raise self.error
        return Assessment(Verdict.HALT, "No \x1b[2J leek.", missing=("leek",), exchanges=(Exchange("assess", "", ""),))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "empty"),
        ([" ?! "], "empty"),
        (["soup " * 500], "at most 2000"),
        (["dance a jig"], "does not understand"),
        ([NO_OVEN, "--scene", "kitchn"], "kitchen"),
        ([NO_OVEN, "--scene", "absent.yaml"], "absent.yaml"),
        ([NO_OVEN, "--robot", "r2d2"], "r2d2"),
        ([NO_OVEN, "--gate", "strict"], "unknown gate 'strict'"),
        ([NO_OVEN, "--seed", "-1"], "seed"),
        ([NO_OVEN, "--seed", "x"], "--seed"),
        ([NO_OVEN, "--rounds", "0"], "rounds"),
        ([NO_OVEN, "--model", "oracle"], "oracle"),
        ([NO_OVEN, "--model", "openai:some-model"], "OPENAI_API_KEY"),
        ([NO_OVEN, "--temperature", "0.2"], "--model"),
        ([NO_OVEN, "--model-extra", "{"], "not JSON"),
        (["make", "chicken", "soup"], "quotes"),
        ([], "GOAL"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(arguments, cause, tmp_path, capfd):
    assert main(["run", *arguments]) == 2
    out, err = capfd.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("out", [".", "kept.txt", "kept.txt/run"])
def test_a_run_overwrites_nothing(out, tmp_path):
    (tmp_path / "kept.txt").write_text("mine")
    with pytest.raises(eafg.InputError, match="folder"):
        eafg.run(NO_OVEN, out=out)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.txt", "mine")]


def test_json_is_all_that_reaches_standard_output_and_the_folder_holds_the_same(tmp_path):
    done = subprocess.run([*COMMAND, NO_OVEN, "--json", "--out", "my run"], capture_output=True, text=True)
    result = json.loads(done.stdout)
    assert result == json.loads((tmp_path / "my run/result.json").read_text())
    assert (done.returncode, result["format"], result["outcome"], result["missing"]) == (3, 2, "halted", ["oven"])
    assert (result["verdicts"], result["subgoals"], result["truth"]["collisions"]) == (["halt"], [], 0)
    assert "closed(fridge_door)" in result["truth"]["facts"]
    assert set(result["seconds"]) == {"model", "tamp", "perception", "simulation", "robot_motion"}
    assert "not a VLM" in done.stderr.splitlines()[0]
    assert cv2.imread(str(tmp_path / "my run/mosaics/round-01.png")).std() > 10


def test_each_run_gets_a_folder_of_its_own_under_runs(tmp_path, capfd):
    folders = {eafg.run(NO_OVEN).folder for _ in range(2)}
    assert folders == set((tmp_path / "runs").iterdir())
    assert len(folders) == 2
    assert capfd.readouterr() == ("", "")


def test_a_reasoners_exchanges_are_kept_and_counted(capfd):
    result = eafg.run("anything", model=Talker(), gate="paper", findings=False, progress=True)
    assert (result.outcome, result.exit_code, result.refused) == ("halted", 3, 1)
    assert (result.tokens.input, result.tokens.output, result.tokens.requests) == (100, 7, 2)
    assert (result.options["gate"], result.options["findings"]) == ("paper", False)
    assert "fridge_shelf" in result.uninspected
    kept = result.folder / "model/001-propose"
    assert ((kept / "request.txt").read_text(), (kept / "reply.txt").read_text()) == ("a prompt", "a reply")
    assert (kept / "image-1.png").exists()
    assert "\x1b" not in capfd.readouterr().err


@pytest.mark.parametrize("error", [ModelError("no reply"), ZeroDivisionError("a bug")])
def test_an_error_leaves_a_failed_result(error):
    heard = []
    result = eafg.run("anything", model=Talker(error), gate="paper", listeners=[heard.append])
    assert (result.outcome, result.verdicts) == ("failed", ())
    assert str(error) in json.loads((result.folder / "result.json").read_text())["reason"]
    assert (result.folder / "error.txt").exists() == isinstance(error, ZeroDivisionError)
    assert isinstance(heard[-1], events.Ended)


def test_a_keyboard_interrupt_reaches_the_caller_after_the_result_is_written(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        eafg.run("anything", model=Talker(KeyboardInterrupt()), gate="paper", out="run")
    assert json.loads((tmp_path / "run/result.json").read_text())["outcome"] == "cancelled"


def test_a_cancel_is_an_outcome():
    cancel = threading.Event()
    result = eafg.run(NO_OVEN, cancel=cancel, listeners=[lambda event: cancel.set()])
    assert (result.outcome, result.exit_code) == ("cancelled", 130)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_the_model_is_silent_exits_130_with_the_folder_whole_and_no_key_in_it(number, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        model = ["--model", "openai:silent", "--base-url", url, "--model-extra", '{"token": "hush-hush"}']
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*COMMAND, "make soup", *model, "--json", "--out", "run"], **pipes) as process:
            try:
                with server.accept()[0]:
                    process.send_signal(number)
                    out, err = process.communicate(timeout=120)
            finally:
                process.kill()
    assert (process.returncode, json.loads(out)["outcome"]) == (130, "cancelled")
    assert json.loads((tmp_path / "run/result.json").read_text()) == json.loads(out)
    assert "Traceback" not in err
    assert "hush-hush" not in out + err


def test_text_cannot_steer_the_terminal():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    say(stream, "a\x1b[31m\r\nb\u202e\xf1")
    assert stream.buffer.getvalue() == b"a\\x1b[31m  b\\u202e\xc3\xb1\n"


def test_what_a_terminal_cannot_show_is_spelt_out(tmp_path):
    command = sys.executable, "-m", "eafg", "scene", "show", "kitchen", "--out", tmp_path / "crème.png"
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True)
    assert done.stdout.endswith(b"cr\\xe8me.png\n")


@pytest.mark.parametrize("flag", ["--scene", "--robot", "--cookbook"])
def test_a_file_in_a_legacy_encoding_is_refused(tmp_path, capsys, flag):
    (tmp_path / "mine.yaml").write_text("# crème\n", encoding="cp1252")
    assert main(["run", NO_OVEN, flag, str(tmp_path / "mine.yaml"), "--out", str(tmp_path / "run")]) == 2
    assert "save it as UTF-8" in capsys.readouterr().err


def test_the_package_loads_nothing_heavy_until_it_is_used():
    code = "import sys, eafg.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
