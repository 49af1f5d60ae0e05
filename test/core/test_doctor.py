"""`eafg doctor`, with a loopback server in the model's place."""

import base64
import re
from importlib import metadata
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from vlm_loopback import KEY, VARIABLES, VENDORS, error, refusing, says, serving

from eafg.cli import main
from eafg.doctor import installation

STOCK = {"fruit": "apple", "pieces": 3, "verdict": "in_stock"}
WORDS = {"first": "Walnut", "second": "harbour", "third": "violin"}
SOUND = (STOCK, {"colour": "green"}, {"colour": "yellow"}, WORDS)


@pytest.fixture
def doctor(monkeypatch, capfd):
    def doctor(*options):
        status, out = main(["doctor", *options]), capfd.readouterr().out
        return status, {subject.strip(): state for state, subject in re.findall(r"^(\w+) +(.{16})", out, re.M)}, out

    for name in (*VARIABLES, "PDDLSTREAM_PATH"):
        monkeypatch.delenv(name, raising=False)
    return doctor


def test_what_is_missing_has_a_remedy_and_is_no_failure(doctor, monkeypatch):
    def version(package, real=metadata.version):
        return real("no such package" if package == "distributed" else package)

    monkeypatch.setattr(metadata, "version", version)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    status, states, out = doctor()
    assert status == 0
    assert (states["simulator"], states["Gemini's key"], states["OpenAI's key"]) == ("ok", "ok", "missing")
    assert {"ROS 2", "Gazebo", "MoveIt", "PDDLStream"} <= set(states)
    assert out.count("->") == list(states.values()).count("missing")
    assert "-> pip install distributed" in out
    assert KEY not in out


@pytest.mark.parametrize("package", ["eafg_msgs", "control_msgs", "nav2_msgs", "tf2_msgs"])
def test_ros_is_not_ready_without_a_package_that_the_executor_imports(monkeypatch, package):
    def imported(name):
        if name.startswith(package):
            raise ImportError(name)
        return SimpleNamespace(__file__=name, __version__="1")

    monkeypatch.setattr(installation, "find_spec", bool)
    monkeypatch.setattr(installation, "import_module", imported)
    finding = next(each for each in installation.findings({}) if each.subject == "ROS 2")
    assert finding.state == "missing" and package in finding.detail


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_sound_model_passes(doctor, vendor):
    with serving(*(says(vendor, reply) for reply in SOUND)) as server:
        status, states, _ = doctor("--model", f"{vendor}:m", "--base-url", server.url)
    assert (status, states) == (0, {"schema": "ok", "images": "ok", "request size": "ok"})


def test_the_requests_hold_what_the_answers_are_judged_by(doctor):
    with serving(*(says("openai", reply) for reply in SOUND)) as server:
        doctor("--model", "openai:m", "--base-url", server.url, "--max-images", "3", "--image-size", "512")
    stock, green, _, large = (str(request.body["messages"]) for request in server.received)
    shown, *sheets = (
        cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), cv2.IMREAD_COLOR)
        for data in re.findall(r"base64,([^']+)", green + large)
    )
    assert "pieces" not in stock
    assert "green" not in green
    assert shown[0, 0].argmax() == 1
    assert [sheet.shape for sheet in sheets] == [(512, 512, 3)] * 3
    assert large.index("violin") - large.index("walnut") > 12_000


@pytest.mark.parametrize(
    ("replies", "failed", "advice"),
    [
        (("Three apples.", *SOUND), "schema", "enforces JSON schemas"),
        (("Three apples.", "Still three.", *SOUND[1:]), "schema", "enforces JSON schemas"),
        ((STOCK, {"colour": "green"}, {"colour": "green"}, WORDS), "images", "takes images"),
        ((STOCK, error(400, "no image input"), WORDS), "images", "takes images"),
        ((*SOUND[:3], WORDS | {"first": "shelf"}), "request size", "lost the start"),
        ((*SOUND[:3], error(400, "the context is exceeded")), "request size", "context is exceeded"),
    ],
)
def test_each_weakness_fails_its_own_test_only(doctor, replies, failed, advice):
    with serving(*(says("openai", each) if isinstance(each, str | dict) else each for each in replies)) as server:
        status, states, out = doctor("--model", "openai:m", "--base-url", server.url)
    assert (status, len(states), [name for name in states if states[name] != "ok"]) == (1, 3, [failed])
    assert advice in out


def test_a_server_that_does_not_answer_is_not_taken_for_a_weak_model(doctor):
    with refusing() as url:
        status, states, out = doctor("--model", "openai:m", "--base-url", url, "--model-retries", "0")
    assert (status, states) == (1, {"server": "FAILED"})
    assert "-> Check that the server is running" in out


@pytest.mark.parametrize("options", [("--model", "openai:m"), ("--model", "gpt"), ("--temperature", "1")])
def test_a_model_that_cannot_be_asked_is_bad_input(doctor, options):
    assert doctor(*options)[:2] == (2, {})
