"""`eafg replay`, on our own bags and on those of another recorder."""

import json
import random
import shutil
import struct
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from mcap.writer import CompressionType, Writer
from record_checks import assert_alike, messages_of, of_kind, write_bag

import eafg
from eafg.cli import main
from eafg_core import events
from eafg_core.errors import ModelError
from eafg_core.migrations import FORMAT
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Verdict
from eafg_ros.bags import Recorder, open_record


class Insists(OfflineReasoner):
    """Says the same in every round."""

    def __init__(self, says):
        super().__init__()
        vars(self).update(says=says, shown=[])

    def assess(self, situation):
        self.shown.append(situation)
        if isinstance(self.says, Exception):
            raise self.says
        return self.says


@pytest.fixture(scope="module")
def documented(soup):
    """What a recorder gets of the documented topics."""
    return [message for message in messages_of(soup.result.folder) if message[0].startswith(("/events", "/frames/"))]


def refusal(capsys, *arguments):
    assert main(["replay", *map(str, arguments)]) == 2
    return capsys.readouterr().err


@pytest.mark.parametrize("scenario", ["S1", "S2", "S3"])
def test_a_replay_comes_to_the_recorded_beliefs_and_verdicts(episode, scenario):
    run, heard = episode(scenario), []
    again = eafg.replay(run.result.folder, listeners=[heard.append])
    assert (again.agrees, again.exit_code) == (True, 0)
    for field in ("verdicts", "outcome", "missing", "uninspected", "subgoals", "tidying", "truth"):
        assert getattr(again, field) == getattr(run.result, field)
    assert not any(each.unrecorded for each in again.comparison)
    for got, want in zip(of_kind(heard, events.GateAsked), of_kind(run.events, events.GateAsked), strict=True):
        assert_alike(got.request.belief, want.request.belief, tolerance=1e-6)
        assert_alike(got.request.coverage, want.request.coverage, tolerance=1e-6)


def test_the_command_needs_no_simulator_planner_or_model(soup):
    script = (
        "import sys; from eafg.cli import main; code = main(); print(*sys.modules, file=sys.stderr); sys.exit(code)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", script, "replay", soup.result.folder / "bag", "--json"], capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    assert not {"pybullet", "eafg_sim", "eafg_tamp", "openai", "rclpy"} & set(ended.stderr.split())
    printed = json.loads(ended.stdout)
    assert printed.keys() >= json.loads(soup.result.to_json()).keys()
    assert (printed["agrees"], printed["verdicts"]) == (True, list(soup.result.verdicts))


def test_erasing_a_required_object_changes_the_audited_verdict(soup, tmp_path, capsys):
    record = open_record(soup.result.folder)
    with Recorder(tmp_path / "bag", record.robot, record.settings) as recorder:
        for event in record.events():
            if isinstance(event, events.FrameAnswered):
                frame = event.frame
                gone = np.isin(
                    frame.labels, [n for n, each in enumerate(frame.legend, 1) if each.kind == "chicken_leg"]
                )
                frame.labels[gone], frame.depth[gone], frame.colour[gone] = 0, 0, 0
            recorder(event)
    again = eafg.replay(tmp_path)
    last = again.comparison[-1]
    assert (last.recorded, last.replayed) == (Verdict.READY, Verdict.MORE)
    assert last.unrecorded
    assert any("chicken" in name for name in again.missing)
    assert main(["replay", str(tmp_path)]) == 1
    assert "never recorded" in capsys.readouterr().err


def test_another_model_is_shown_the_recorded_evidence_and_its_own_notes(soup):
    model = Insists(Assessment(Verdict.MORE, summary="mine", subgoals=("turned_on( no_such_knob )",)))
    again = eafg.replay(soup.result.folder, model=model, gate="paper")
    assert (again.agrees, again.outcome) == (False, "inconclusive")
    assert again.comparison[-1].unrecorded == ("turned_on(no_such_knob)",)
    assert f"part in round {len(soup.result.verdicts)}" in again.reason
    recorded = [event.request.situation for event in of_kind(soup.events, events.GateAsked)]
    assert_alike([each.pictures for each in model.shown], [each.pictures for each in recorded])
    assert [each.evidence.summary for each in model.shown] == ["", *["mine"] * (len(recorded) - 1)]
    assert not any(each.requirements for each in model.shown)


def test_the_gates_part_over_a_model_that_gives_up(soup):
    paper, audited = (
        eafg.replay(soup.result.folder, model=Insists(Assessment(Verdict.HALT)), gate=gate)
        for gate in ("paper", "audited")
    )
    assert (paper.agrees, paper.outcome) == (False, "halted")
    assert (audited.agrees, audited.outcome) == (True, "completed")


def test_a_model_that_fails_is_no_agreement(soup):
    again = eafg.replay(soup.result.folder, model=Insists(ModelError("timed out")))
    assert (again.exit_code, again.outcome, again.comparison[0].replayed) == (1, "failed", None)


@pytest.mark.parametrize("gate", ["paper", "off"])
def test_runs_under_other_gates_and_with_slips_replay(tmp_path, gate):
    scene = tmp_path / "scene.yaml"
    scene.write_text("extends: kitchen\nfaults: {slip: 0.4}\n")
    run = eafg.run("put the chicken leg on the left counter", scene=scene, gate=gate, out=tmp_path / "run")
    again = eafg.replay(run.folder)
    assert (again.agrees, again.outcome, again.subgoals) == (True, run.outcome, run.subgoals)
    if gate == "off":
        with pytest.raises(eafg.InputError, match="no round"):
            eafg.replay(run.folder, gate="audited")
    else:
        assert eafg.replay(run.folder, gate="audited").requirements.needs


def test_sqlite_in_any_order_and_under_a_namespace_replays(soup, documented, tmp_path):
    messages = [(f"/lab/robot{topic}", *rest) for topic, *rest in documented]
    random.Random(0).shuffle(messages)
    again = eafg.replay(write_bag(tmp_path / "other", messages))
    assert (again.agrees, again.outcome, again.truth) == (True, "completed", soup.result.truth)


@pytest.mark.parametrize("form", [{"compression": CompressionType.LZ4}, {"use_chunking": False}])
def test_another_writers_mcap_opens(soup, documented, tmp_path, form):
    with (tmp_path / "other.mcap").open("wb") as file:
        writer, channels = Writer(file, **form), {}
        writer.start("ros2")
        for topic, kind, time, data in sorted(documented, key=lambda message: message[0]):
            if topic not in channels:
                channels[topic] = writer.register_channel(topic, "cdr", writer.register_schema(kind, "ros2msg", b""))
            writer.add_message(channels[topic], time, data, time)
        writer.finish()
    got = of_kind(open_record(tmp_path / "other.mcap").events(), events.FrameAnswered)
    assert_alike(got, of_kind(soup.events, events.FrameAnswered))


def test_one_of_several_runs_must_be_picked(soup, documented, tmp_path, capsys):
    record = open_record(soup.result.folder)
    with Recorder(tmp_path / "bag", record.robot, record.settings) as recorder:
        recorder(replace(soup.events[0], goal="another goal"))
    both = write_bag(tmp_path / "both", documented + messages_of(tmp_path))
    assert "holds 2 runs" in refusal(capsys, both)
    assert [open_record(both, run).goal for run in (1, 2)] == [soup.result.goal, "another goal"]


@pytest.mark.parametrize(
    ("lost", "said"),
    [
        (lambda topic, number: topic == "/events", "lacks the topic events"),
        (lambda topic, number: topic == "/frames/depth", "lacks the topic /frames/depth"),
        (lambda topic, number: (topic, number) == ("/frames/color", 1), "lacks frame 1 on /frames/color"),
        (lambda topic, number: topic == "/events" and number < 3, "began too late"),
        (lambda topic, number: (topic, number) == ("/events", 9), "event 9 of the run is missing"),
    ],
)
def test_what_a_bag_lacks_is_named(documented, tmp_path, capsys, lost, said):
    kept, numbers = [], {}
    for topic, kind, time, data in documented:
        numbers[topic] = numbers.get(topic, -1) + 1
        if not lost(topic, numbers[topic]):
            kept.append((topic, kind, time, data))
    assert said in refusal(capsys, write_bag(tmp_path / "other", kept))


def test_a_newer_format_is_named_whatever_follows_its_number(tmp_path, capsys):
    message = ("/events", "eafg_msgs/msg/Event", 0, b"\0\1\0\0" + struct.pack("<I", FORMAT + 1) + b"unheard of")
    assert f"newer format {FORMAT + 1}" in refusal(capsys, write_bag(tmp_path / "other", [message]))


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 2] + bytes(64) + data[len(data) // 2 + 64 :],
        lambda data: b"text, and no bag at all",
        lambda data: b"",
    ],
)
def test_damage_is_named(soup, tmp_path, capsys, harm):
    file = shutil.copytree(soup.result.folder / "bag", tmp_path / "bag") / "bag.mcap"
    file.write_bytes(harm(file.read_bytes()))
    assert "is damaged" in refusal(capsys, tmp_path)


@pytest.mark.parametrize("run", ["monday", "runs/S1/audited+offline/0"])
def test_for_a_folder_of_runs_one_of_them_is_named(tmp_path, capsys, run):
    (tmp_path / run / "bag").mkdir(parents=True)
    assert f"such as {tmp_path / run}" in refusal(capsys, tmp_path)


def test_what_is_no_bag_is_refused(tmp_path, capsys):
    assert "does not exist" in refusal(capsys, tmp_path / "absent")
    assert "no run and no bag" in refusal(capsys, tmp_path)
    (tmp_path / "x.db3").write_text("not a database, but long enough to be looked at")
    assert "is damaged" in refusal(capsys, tmp_path)


def test_a_run_that_ended_before_it_began_is_not_called_damaged(soup, tmp_path, capsys):
    with Recorder(tmp_path / "bag", open_record(soup.result.folder).robot, {}) as recorder:
        recorder(soup.events[-1])
    assert "before it began" in refusal(capsys, tmp_path)
