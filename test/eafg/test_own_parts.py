"""A user's own gate, reasoner and detector: how they are found and checked, and that no record can load one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import eafg
from eafg.cli import main
from eafg.gates import AuditedGate, Decision, PaperGate, Verdict
from eafg.reasoners import OfflineReasoner, Proposal

EXAMPLES = Path(__file__).parents[2] / "examples"
NO_OVEN = "put the chicken in the oven"
"""It halts before anything moves."""
PARTS = """
import pathlib
from eafg.gates import Decision, Gate, Verdict
from eafg.detectors import Detections

pathlib.Path("imported").touch()
print("Noise.")

class Halts:
    def __init__(self, reason="No."):
        self.reason = reason

    def check(self, request):
        return Decision(Verdict.HALT, self.reason)

class Blind:
    def detect(self, frame):
        return Detections()

class Stub(Gate):
    pass

class Deaf:
    def check(self): ...

class Needy(Halts):
    def __init__(self, threshold): ...

class Broken(Halts):
    def __init__(self):
        1 / 0

configured = Halts("Not today.")
number = 3

def asking(reasoner):
    return Halts(type(reasoner).__name__)
"""
SUITE = f"scenarios: {{oven: {{goal: {NO_OVEN}, outcome: halted}}}}\nruns: 1\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    Path("mine.py").write_text(PARTS)
    yield
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("mine:Halts", "No."), ("mine.py:configured", "Not today."), ("./mine.py:asking", "OfflineReasoner.")],
)
def test_a_gate_is_a_class_an_object_or_a_function_in_a_module_or_a_file(name, reason):
    result = eafg.run(NO_OVEN, gate=name)
    assert (result.outcome, result.reason, result.options["gate"]) == ("halted", reason, name)
    assert (result.requirements.fixtures, result.missing) == (("oven",), ("oven",))
    assert result.rounds[0].model_verdict is None


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [
        ("--gate", "audted", "Did you mean 'audited'"),
        ("--gate", "mine:", "module:Class"),
        ("--gate", "nowhere:Halts", "there is no module nowhere"),
        ("--gate", "json.nowhere:Halts", "there is no module json.nowhere"),
        ("--gate", "nowhere.py:Halts", "there is no file"),
        ("--gate", "mine:Halt", "Did you mean 'Halts'"),
        ("--gate", "mine:number", "lacks the method check(request)"),
        ("--gate", "mine:Blind", "lacks the method check(request)"),
        ("--gate", "mine:Stub", "lacks the method check(request)"),
        ("--gate", "mine:Deaf", "must be check(self, request)"),
        ("--gate", "mine:Needy", "threshold needs a default, since it is given only reasoner"),
        ("--gate", "mine:Broken", "mine.py, line 31"),
        ("--gate", "garbled:Halts", "SyntaxError"),
        ("--gate", "wanting:Halts", "No module named 'not_installed'"),
        ("--gate", "leaving:Halts", "SystemExit"),
        ("--detector", "mine:Halts", "lacks the method detect(frame)"),
        ("--model", "mine:Halts", "lacks the methods requirements(request), propose(situation)"),
        ("--model", "opnai:gpt4", "openai:ID"),
        ("--action", "wipe", "module:Class"),
        ("--action", "mine:Halts", "tasks(workspace, subgoal)"),
    ],
)
def test_a_wrong_part_is_refused_in_one_line_before_a_folder_is_made(option, name, cause, capfd):
    for module, text in {"garbled": "class (", "wanting": "import not_installed", "leaving": "exit(0)"}.items():
        Path(f"{module}.py").write_text(text)
    assert main(["run", NO_OVEN, option, name]) == 2
    (line,) = capfd.readouterr().err.replace("Noise.\n", "").splitlines()
    assert cause in line and name in line
    assert not Path("runs").exists()


def test_a_gate_says_by_audit_which_loop_it_runs_in():
    class Mine(PaperGate):
        pass

    assert eafg.run(NO_OVEN, gate=Mine).requirements is None
    assert eafg.run(NO_OVEN, gate=AuditedGate(OfflineReasoner())).requirements.fixtures == ("oven",)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "Says.check must be of the type Decision"),
        (Decision("stop", "No."), "must be one of ready_to_plan"),
        (Decision(Verdict.MORE, "Look.", subgoals="inspected(sink)"), "subgoals in the reply of"),
    ],
)
def test_a_reply_of_the_wrong_form_fails_the_run_and_names_the_part(reply, cause):
    class Says:
        def check(self, request):
            return reply

    result = eafg.run(NO_OVEN, gate=Says())
    assert result.outcome == "failed" and cause in result.reason


def test_a_wrong_reply_names_a_part_from_a_file_as_the_user_did(tmp_path):
    (tmp_path / "my gate.py").write_text("class Mute:\n    def check(self, request): ...\n")
    name = f"{tmp_path}/my gate.py:Mute"
    assert f"the reply of {name}.check" in eafg.run(NO_OVEN, gate=name).reason


def test_a_gate_gets_the_looks_that_it_wants_though_all_has_been_found():
    class Curious:
        def check(self, request):
            if request.situation.round == 1:
                return Decision("need_more_evidence", "Look.", subgoals=["inspected(sink)", "filled(pot)"])
            return Decision("inconclusive", "Unsure.")

    class Idle(OfflineReasoner):
        def propose(self, situation):
            return Proposal(["inspected(right_counter)"])

    result = eafg.run("pick up the pot", gate=Curious, model=Idle)
    assert [(each.subgoal, each.status) for each in result.subgoals[-2:]] == [
        ("inspected(sink)", "done"),
        ("filled(pot)", "refused"),
    ]
    assert "inspected(sink)" in result.truth.facts


def test_a_record_never_loads_the_code_that_it_names(capfd):
    eafg.run(NO_OVEN, gate="mine:Halts", detector="mine:Blind", out="bags/run")
    Path("imported").unlink()
    del sys.modules["mine"]
    Path("suite.yaml").write_text(SUITE)
    assert main(["replay", "bags/run"]) == 2
    assert "'mine:Halts', which is not one of ours" in capfd.readouterr().err
    assert main(["replay", "bags/run", "--gate", "audited"]) == 2
    assert "(--detector)" in capfd.readouterr().err
    assert main(["replay", "bags/run", "--gate", "audited", "--detector", "labels"]) == 0
    assert main(["report", "bags/run"]) == 0
    assert main(["eval", "suite.yaml", "--bags", "bags"]) == 0
    assert not Path("imported").exists()

    command = ["replay", "bags/run", "--gate", "mine:Halts", "--detector", "mine:Blind", "--json"]
    again = json.loads(subprocess.run([sys.executable, "-m", "eafg", *command], capture_output=True).stdout)
    assert again["agrees"] and again["reason"] == "No." and Path("imported").exists()


@pytest.mark.parametrize(
    "line", ["gates: [mine:Halts]", "models: [mine.py:Halts]", "options: {blind: {detector: 'mine:Blind'}}"]
)
def test_a_suite_file_loads_no_code(line, capfd):
    Path("suite.yaml").write_text(SUITE + line)
    assert main(["eval", "suite.yaml"]) == 2
    assert "on the command line" in capfd.readouterr().err
    assert not Path("imported").exists()


def test_a_sweep_s_worker_has_the_parts_and_does_not_resume_once_they_are_edited(capfd):
    Path("suite.yaml").write_text(SUITE)
    command = ["eval", "suite.yaml", "--gate", "mine.py:configured", "--gate", "paper", "--detector", "mine:Blind"]
    assert main([*command, "--out", "sweep"]) == 0
    results = [json.loads(path.read_text()) for path in sorted(Path("sweep").glob("runs/oven/*/0/result.json"))]
    assert [each["reason"] == "Not today." for each in results] == [True, False]
    assert {each["options"]["detector"] for each in results} == {"mine:Blind"}
    assert "mine.py:configured" in capfd.readouterr().out

    Path("mine.py").write_text(PARTS.replace("Not today.", "Never."))
    assert main([*command, "--out", "sweep"]) == 2
    assert "cannot resume" in capfd.readouterr().err


def test_the_example_reasoner_looks_first_and_the_example_gate_goes_on_from_there():
    gate, model = f"{EXAMPLES}/checklist_gate.py:ChecklistGate", f"{EXAMPLES}/cabinet_first.py:CabinetFirst"
    result = eafg.run("pick up the chicken", gate=gate, model=model)
    assert [each.subgoal for each in result.subgoals[:2]] == ["inspected(cabinet)", "inspected(fridge)"]
    assert result.verdicts == ("need_more_evidence", "ready_to_plan")
    assert "holding(chicken_leg)" in result.truth.facts


def test_the_example_detector_finds_the_example_kind_by_its_colour():
    Path("out.yaml").write_text(f"extends: {EXAMPLES}/sponge.yaml\nobjects: {{sponge: {{on: left_counter}}}}")
    heard = []
    result = eafg.run(
        "pick up the scourer",
        scene="out.yaml",
        cookbook=EXAMPLES / "cookbook.yaml",
        detector=f"{EXAMPLES}/colour_detector.py:ColourDetector",
        listeners=[heard.append],
    )
    assert "holding(sponge)" in result.truth.facts
    assert {name for event in heard for name in getattr(event, "new_objects", ())} == {"sponge"}
