"""A bag and a result of format 1, which every later release must open. Never make them again: add a newer pair.

They came from these commands, in an empty folder, with CHECKOUT for the repository:

    sed 's/640, 480/320, 240/; s/focal: 525/focal: 262/' CHECKOUT/eafg_core/data/robots/pr2.yaml > small.yaml
    eafg run "put the chicken leg on the left counter" --robot small.yaml --out run
    cp -r run/bag CHECKOUT/test/records/format_1/
    sed 's|"folder": ".*"|"folder": "run"|' run/result.json > CHECKOUT/test/records/format_1/result.json
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import pydantic
from record_checks import messages_of, of_kind

import eafg
from eafg.replaying import result_of
from eafg_core import events
from eafg_core.migrations import upgrade_result
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Verdict
from eafg_ros.bags import open_record

KEPT = Path(__file__).parent / "format_1"


def test_the_result_opens_and_is_the_one_in_the_bag():
    stored = json.loads((KEPT / "result.json").read_text())
    written = pydantic.TypeAdapter(eafg.Result).validate_python(upgrade_result(stored))
    assert (stored["format"], written.outcome, written.cause) == (1, "completed", "achieved")
    assert "on(chicken_leg, left_counter)" in written.truth.facts
    assert result_of(open_record(KEPT)) == replace(written, folder=KEPT.absolute())


def test_what_it_left_open_or_on_becomes_its_side_effects():
    stored = json.loads((KEPT / "result.json").read_text())
    assert upgrade_result(stored)["side_effects"] == []
    stored["truth"]["facts"].append("opened(fridge_door)")
    stored["reason"] += " LEFT ON: perhaps left_knob. Turn it off by hand."
    assert upgrade_result(stored)["side_effects"] == ["opened(fridge_door)", "turned_on(left_knob)"]


def test_every_event_and_frame_opens():
    record = open_record(KEPT)
    heard = list(record.events())
    assert len(heard) == sum(topic == "/events" for topic, *_ in messages_of(KEPT)) - 1
    assert (heard[0].goal, heard[-1].conclusion.outcome) == ("put the chicken leg on the left counter", "completed")
    assert "fridge_door" in record.map.joints
    assert record.robot.spec.camera.size == (320, 240)
    frames = [event.frame for event in of_kind(heard, events.FrameAnswered)]
    assert {frame.depth.shape for frame in frames} == {(240, 320)}
    assert "chicken_leg" in {label.name for frame in frames for label in frame.legend}


def test_it_replays_whatever_a_later_detector_makes_of_it():
    class Ready(OfflineReasoner):
        def assess(self, situation):
            assert situation.pictures[0].image.shape == (240, 320, 3)
            return Assessment(Verdict.READY)

    again = eafg.replay(KEPT, model=Ready(), gate="paper")
    assert (again.agrees, again.verdicts, again.recorded_outcome) == (True, (Verdict.READY,), "completed")


def test_it_names_no_folder_of_a_machine():
    texts = [data for topic, *_, data in messages_of(KEPT) if topic in ("/events", "/robot_description")]
    texts += [(KEPT / name).read_bytes() for name in ("result.json", "bag/metadata.yaml")]
    assert not re.search(rb"/(home|root|tmp|work|usr|opt|Users)/|site-packages", b" ".join(texts))
