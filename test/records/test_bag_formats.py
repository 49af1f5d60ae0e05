"""Records outlive the messages that they were written with, the tool that stored them, and a cut."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pydantic
import pytest
import yaml
from record_checks import assert_alike, messages_of, of_kind, write_bag
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Writer

import eafg
from eafg.cli import main
from eafg.replaying import result_of
from eafg_core import events
from eafg_core.migrations import FORMAT, upgrade_result
from eafg_ros.bags import Recorder, open_record
from eafg_ros.conversions.typestore import DEFINITIONS, typestore

HERE = Path(__file__).parent
KEPT = sorted(folder.parent for folder in HERE.glob("format_*/bag"))
SMALL = HERE / "format_1_markers_halt"
each_kept = pytest.mark.parametrize("kept", KEPT, ids=lambda folder: folder.name)

WITH_OTHER_MESSAGES = """
import json, pathlib, sys
from eafg_ros.conversions import typestore
typestore.DEFINITIONS = pathlib.Path(sys.argv[1])
import eafg
from eafg_ros.bags import open_record
from eafg_ros.bags.index import catalogue_of
for folder in map(pathlib.Path, sys.argv[2:]):
    record, [run] = open_record(folder), catalogue_of(folder).runs.values()
    state = next(event.frame[0].robot for event in run.values() if event.frame)
    added = state.base.roll, state.battery.charge, state.spares
    print(json.dumps([added, record.robot.name, len(list(record.events())), record.result]))
"""


def stored_result(folder):
    return json.loads((folder / "result.json").read_text())


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A small run's folder in today's format, and the size of its file after each event."""
    folder, old, sizes = tmp_path_factory.mktemp("recorded"), open_record(SMALL), []
    with Recorder(folder / "bag", old.robot, old.settings) as recorder:
        for event in old.events():
            recorder(event)
            sizes.append((folder / "bag/bag.mcap").stat().st_size)
        recorder.finish(json.loads(result_of(old).to_json()))
    return folder, sizes


@each_kept
def test_a_kept_record_opens_with_its_result_and_causes(kept):
    record = open_record(kept)
    written = pydantic.TypeAdapter(eafg.Result).validate_python(upgrade_result(stored_result(kept)))
    assert result_of(record) == replace(written, folder=kept.absolute())
    assert written.cause == {"completed": "achieved", "halted": "object_absent"}[written.outcome]
    heard = list(record.events())
    assert len(heard) == sum(topic == "/events" for topic, *_ in messages_of(kept)) - 1
    assert heard[-1].conclusion.cause is written.cause


@each_kept
def test_a_kept_record_replays(kept, capfd):
    assert main(["replay", str(kept), "--json"]) == 0
    again, stored = json.loads(capfd.readouterr().out), stored_result(kept)
    assert [again[key] for key in ("outcome", "verdicts")] == [stored["outcome"], stored["verdicts"]]


@each_kept
def test_a_kept_record_gives_a_report(kept, tmp_path):
    assert main(["report", str(kept), "--out", str(tmp_path / "report.html")]) == 0
    page, stored = (tmp_path / "report.html").read_text(encoding="utf-8"), stored_result(kept)
    assert all(text in page for text in (stored["goal"], stored["subgoals"][-1]["subgoal"], "data:image/"))


@each_kept
@pytest.mark.parametrize("also_wanted", [[], ["heated(pot)"]])
def test_a_kept_record_is_scored_by_its_true_facts(kept, also_wanted, tmp_path, capfd):
    stored, suite = stored_result(kept), tmp_path / "suite.yaml"
    scenario = {key: stored[key] for key in ("goal", "outcome")} | {"scene": {"extends": "kitchen"}}
    scenario["facts"] = stored["truth"]["facts"] + also_wanted
    suite.write_text(yaml.safe_dump({"scenarios": {Path(stored["options"]["scene"]).stem: scenario}}))
    assert main(["eval", str(suite), "--bags", str(kept), "--out", str(tmp_path / "out"), "--json"]) == 0
    [run] = json.loads(capfd.readouterr().out)["runs"]
    assert (run["outcome"], run["scores"]["success"]) == (stored["outcome"], not also_wanted)


def test_records_open_after_nested_messages_have_gained_fields(recorded, tmp_path):
    grown, folders = shutil.copytree(DEFINITIONS, tmp_path / "definitions"), [*KEPT, recorded[0]]
    (grown / "msg/Battery.msg").write_text("float64 charge 0.5\n")
    # In front, where they shift all that follows them.
    for name, lines in ("BasePose", "float64 roll 0.25\n"), ("RobotState", "Battery battery\nBattery[] spares\n"):
        file = grown / f"msg/{name}.msg"
        file.write_text(lines + file.read_text())
    printed = subprocess.check_output([sys.executable, "-c", WITH_OTHER_MESSAGES, grown, *folders], text=True)
    for folder, line in zip(folders, printed.splitlines(), strict=True):
        record = open_record(folder)
        before = json.loads(json.dumps([record.robot.name, len(list(record.events())), record.result]))
        assert json.loads(line) == [[0.25, 0.5, []], *before]


@pytest.mark.parametrize(
    "forgetting",
    [
        "DROP TABLE message_definitions",
        "UPDATE message_definitions SET encoding = 'unknown', encoded_message_definition = ''",
    ],
)
@pytest.mark.parametrize("number", [1, FORMAT])
def test_a_sqlite_bag_with_no_definitions_opens(recorded, tmp_path, number, forgetting):
    folder = recorded[0] if number == FORMAT else SMALL
    [file] = write_bag(tmp_path / "other", messages_of(folder)).glob("*.db3")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(forgetting)
    record = open_record(file.parent)
    assert_alike(list(record.events())[1:], list(open_record(folder).events())[1:])
    assert result_of(record).cause == "object_absent"


def test_a_bag_compressed_by_message_opens_and_one_compressed_by_file_names_the_remedy(recorded, tmp_path):
    for mode in CompressionMode.MESSAGE, CompressionMode.FILE:
        writer = Writer(tmp_path / mode.name, version=9)
        writer.set_compression(mode, CompressionFormat.ZSTD)
        messages = messages_of(recorded[0])
        with writer:
            kinds = {topic: kind for topic, kind, *_ in messages}
            ends = {topic: writer.add_connection(topic, kind, typestore=typestore()) for topic, kind in kinds.items()}
            for topic, _, time, data in messages:
                writer.write(ends[topic], time, data)
    assert_alike(open_record(tmp_path / "MESSAGE").frame(0), open_record(recorded[0]).frame(0))
    with pytest.raises(eafg.InputError, match="zstd -d"):
        open_record(tmp_path / "FILE")


def test_a_cut_file_keeps_exactly_the_events_that_were_written_whole(recorded, tmp_path):
    folder, sizes = recorded
    whole, cut = (folder / "bag/bag.mcap").read_bytes(), tmp_path / "cut.mcap"
    kinds = [type(event) for event in open_record(folder).events()]
    for count in range(1, len(sizes)):
        # At an event's end, in the next one's header, and in its data.
        for size in sizes[count - 1], sizes[count - 1] + 3, sizes[count - 1] + 80:
            cut.write_bytes(whole[:size])
            record = open_record(cut)
            left = list(record.events())
            assert ([type(event) for event in left], record.whole) == (kinds[:count], False)
            assert all(event.frame.depth.any() for event in of_kind(left, events.FrameAnswered))
    assert result_of(record).cause == "interrupted"


def test_a_frame_that_was_not_localized_keeps_its_depth_and_says_so(tmp_path):
    old = open_record(SMALL)
    heard = list(old.events())
    seen = of_kind(heard, events.FrameAnswered)[0]
    with Recorder(tmp_path / "bag", old.robot, old.settings) as recorder:
        recorder(heard[0])
        recorder(replace(seen, frame=replace(seen.frame, localized=False)))
    frame = open_record(tmp_path).frame(0)
    assert seen.frame.localized and not frame.localized
    assert (frame.depth == seen.frame.depth).all() and not frame.usable().depth.any()
