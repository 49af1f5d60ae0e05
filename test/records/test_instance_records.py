"""Runs among things that were never described: their options, bags, replays and reports. A loopback VLM names."""

import json
import sys
from pathlib import Path

import pytest
from mcap.reader import make_reader
from record_checks import assert_alike, sent

import eafg
from eafg.cli import main
from eafg_core import events
from eafg_core.world.state import Item
from eafg_ros.bags import open_record
from eafg_ros.bags.formats import read_event
from eafg_ros.conversions.messages import decode, encode

sys.path.append(str(Path(__file__).parents[1] / "core"))
from vlm_loopback import VARIABLES, says, serving

GOAL, KEY, NAME = "pick up the mustard", "k3y-0f-the-url", "<b>bottle</b>"
SCENE = {
    "floor": [-1.0, -2.5, 2.5, 0.6],
    "start": {"x": 0.6, "y": -1.1, "heading": 90},
    "fixtures": {
        "counter": {"type": "counter", "at": [0.6, 0], "size": [0.8, 0.5, 0.85]},
        "wall": {"type": "wall", "at": [0.6, 0.5], "size": [3.0, 0.1, 2.5]},
    },
    "kinds": {"thing": {"cylinder": [0.055, 0.15], "colour": [0.9, 0.8, 0.1]}},
    "objects": {"thing": {"on": "counter"}},
    "faults": {"unknown": "all"},
}


def scene_in(folder):
    (folder / "scene.yaml").write_text(json.dumps(SCENE))
    return folder / "scene.yaml"


def run(folder, **said):
    """The model boxes the whole picture, and says the same of it each time."""
    box, heard = {"kind": "other", "left": 0, "top": 0, "right": 1000, "bottom": 1000, **said}, []
    with pytest.MonkeyPatch.context() as patch, serving(says("openai", {"objects": [box]})) as server:
        for name in VARIABLES:
            patch.delenv(name, raising=False)
        spotter = {"detector_model": "openai:m", "detector_url": server.url.replace("//", f"//me:{KEY}@")}
        options = {"scene": scene_in(folder), "out": folder / "run", "listeners": [heard.append]}
        return eafg.run(GOAL, detector="vlm", **spotter, **options), heard


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    return run(tmp_path_factory.mktemp("fetched"), name="mustard", is_a=["mustard"])


def test_offline_reasons_while_another_model_names(fetched):
    result, _ = fetched
    assert result.outcome == "completed" and "holding(thing)" in result.truth.facts and result.tokens.requests
    (instance,) = json.loads((result.folder / "result.json").read_text())["instances"]
    assert (instance["label"], instance["meets"]) == ("object_1", ["mustard"])
    assert instance["matches"] == [{"need": "mustard", "match": "yes"}]
    assert "sees object_1: mustard 0.99" in (result.folder / "log.txt").read_text()


def test_the_detector_s_key_reaches_no_record(fetched):
    result, _ = fetched
    record = open_record(result.folder)
    assert record.settings["detector_url"].startswith("http://") and KEY not in str([record.settings, record.result])
    assert not any(KEY.encode() in path.read_bytes() for path in result.folder.rglob("*") if path.is_file())


def test_a_bag_holds_a_shape_only_when_it_changes_and_gives_every_event_back(fetched):
    result, heard = fetched
    with (result.folder / "bag/bag.mcap").open("rb") as file:
        stored = [read_event(m.data, "") for _, _, m in make_reader(file).iter_messages(topics=["/events"])]
    believed = [item for event in stored for belief in event.belief for item in belief.items]
    assert sum(not item.shape for item in believed) > len(believed) / 2
    for got, event in zip(open_record(result.folder).events(), heard, strict=True):
        if isinstance(event, events.Segmented | events.Perceived | events.PlanAnswered):
            assert_alike(got, event)
        elif isinstance(event, events.PlanAsked):
            assert_alike(got.request.belief, event.request.belief)


def test_equal_shapes_decode_to_one_object(fetched):
    item = next(event.instances[0] for event in fetched[1] if isinstance(event, events.Perceived) and event.instances)
    first, second = (decode(Item, sent("Item", encode(item))) for _ in range(2))
    assert first.shape is second.shape and first.views == item.views


@pytest.mark.parametrize("other", [{}, {"model": "offline"}, {"gate": "paper"}])
def test_a_replay_answers_from_the_bag(fetched, other):
    result, again = fetched[0], eafg.replay(fetched[0].folder, **other)
    assert again.agrees and again.verdicts == result.verdicts and not again.tokens.requests
    assert [each.names for each in again.instances] == [each.names for each in result.instances]


def test_an_inconclusive_run_shows_the_crops_in_doubt(tmp_path):
    result, _ = run(tmp_path, name=NAME, may_be=["mustard"])
    assert (result.outcome, result.in_doubt) == ("inconclusive", ("object_1",))
    assert main(["report", str(result.folder)]) == 0
    page, crops = (result.folder / "report.html").read_text(), list(result.folder.glob("in_doubt/object_1-*.png"))
    assert crops and page.count('alt="object_1 in frame') > len(crops) and "mustard: unsure" in page
    assert NAME not in page and "&lt;b&gt;bottle" in page


def test_the_default_detector_leaves_an_unknown_thing_in_doubt_and_says_what_names_it(tmp_path):
    result = eafg.run(GOAL, scene=scene_in(tmp_path), out=tmp_path / "run")
    assert (result.outcome, result.in_doubt, result.instances[0].names) == ("inconclusive", ("object_1",), ())
    assert "--detector open" in (result.folder / "log.txt").read_text() and eafg.replay(result.folder).agrees


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--detector", "open", "--segmentation-model", "a/b"], "the extra `vision`"),
        (["--detector", "vlm", "--naming-model", "a/b"], "--naming-model is for --detector open"),
        (["--detector", "vlm", "--detector-model", "offline"], "unknown detector model"),
        (["--detector", "vlm", "--detector-url", "http://127.0.0.1:9"], "--detector-model, which is not given"),
    ],
)
def test_bad_options_are_refused_before_a_folder_is_made(flags, cause, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert main(["run", GOAL, "--scene", str(scene_in(tmp_path)), "--out", str(tmp_path / "run"), *flags]) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "run").exists()
