"""The detector that has a model name and box the objects. The model here is a loopback server or a function."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from camera_stand import MAP, NOISY, OPEN, PR2, capture, facing, standing, world_of
from vlm_loopback import VARIABLES, error, says, serving

import eafg
from eafg.cli import main
from eafg_core.executive.port_calls import PortCalls, Ports
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.perception.known_objects import found_again
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.perception.segmenters.boxes import BoxSegmenter, Spotted
from eafg_core.reasoning.vlm import ModelSettings, NoUsableReply, VlmReasoner
from eafg_core.world.transforms import shift

STATE = facing((3.96, 0.2, 0.9), back=0.8)
POT = standing("pot", "right_counter", 0.2, 0.05, 0.4)
TABLEFUL = world_of(
    POT,
    replace(POT, name="pot_lid", kind="pot_lid", pose=POT.pose @ shift(z=0.16)),
    standing("carrot", "right_counter", 0.1, -0.2, 2.0),
    standing("mug", "right_counter", -0.15, 0.0, 1.0),
    replace(standing("mug", "right_counter", -0.3, -0.1), name="mug_2"),
)
SEEN = json.loads((Path(__file__).parent / "model_labelled/first_frame/002-detect.json").read_text())
"""Model-labelled: the boxes in the first frame of `kitchen` with seed 1000."""
BOX = SEEN["objects"][0]


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def detect(believed, world=TABLEFUL, rename=lambda kind: kind, state=STATE):
    """What is believed after a look, and how often the model was asked. Its boxes are the true ones, a little off."""
    asked = []

    def spot(image, record, phrases):
        asked.append(image)
        boxes = [box for box in LabelDetector(MAP).detect(capture(world, state)).boxes if box.name in world.items]
        boxes = [replace(b, name=rename(world.items[b.name].kind), left=b.left + 4, top=b.top - 4) for b in boxes]
        return [Spotted(box) for box in boxes]

    camera = SimpleNamespace(observe=lambda: capture(world, state, NOISY))
    calls = PortCalls(Ports(None, None, None, camera, None, BoxSegmenter(spot)), lambda event: None, lambda: False)
    estimator = StateEstimator(MAP, PR2, calls, Mock())
    estimator.belief = replace(estimator.belief, world=believed)
    estimator.look()
    return estimator.world, len(asked)


def test_boxed_objects_are_posed_by_depth():
    found, asked = detect(world_of())
    assert asked == 1 and sorted(found.items) == sorted(TABLEFUL.items)
    for item in found.items.values():
        alike = [true for true in TABLEFUL.items.values() if true.kind == item.kind]
        assert min(np.linalg.norm(item.pose[:3, 3] - true.pose[:3, 3]) for true in alike) < 0.005


def test_what_is_believed_keeps_its_name_and_costs_no_request():
    swapped = {"mug": "mug_2", "mug_2": "mug"}
    believed = world_of(*(replace(item, name=swapped.get(name, name)) for name, item in TABLEFUL.items.items()))
    found, asked = detect(believed)
    assert asked == 0 and found.items.keys() == believed.items.keys()
    assert all(np.allclose(x.pose[:3, 3], believed.items[x.name].pose[:3, 3], atol=0.005) for x in found.items.values())


def test_a_name_that_the_shape_belies_is_not_believed():
    found, _ = detect(world_of(), rename=lambda kind: {"carrot": "potato", "mug": "onion"}.get(kind, kind))
    assert sorted(item.name for item in found.items.values() if item.kind) == ["pot", "pot_lid"]


@pytest.mark.parametrize(("name", "position"), [("cabinet_left_door", 0.5), ("drawer_slide", 0.15)])
def test_a_joint_that_is_not_where_it_is_believed_is_measured(name, position):
    state = facing(MAP.fixtures[MAP.joints[name].fixture].pose[:3, 3] + (0.0, 0.0, 1.0), back=1.2)
    frame = capture(world_of(joints=OPEN | {name: position}), state, NOISY)
    found = found_again(MAP, frame, world_of())
    assert found.joints == {name: pytest.approx(position, rel=0.05)}


@pytest.mark.parametrize(
    "reply",
    [
        "nothing there",
        {},
        {"objects": None},
        {"objects": [BOX | {"kind": "kettle"}]},
        {"objects": [BOX | {"right": 1200}]},
        {"objects": [BOX | {"left": BOX["right"], "right": BOX["left"]}]},
        {"objects": [BOX | {"left": 0.1, "top": 0.1, "right": 0.6, "bottom": 0.6}]},
    ],
)
def test_a_garbled_reply_is_an_error_and_never_an_empty_picture(reply):
    with serving(says("openai", reply)) as server, pytest.raises(NoUsableReply) as failure:
        VlmReasoner("openai:m", base_url=server.url).spotter(MAP.kinds).spot(np.zeros((48, 64, 3), np.uint8), [])
    assert [exchange.purpose for exchange in failure.value.exchanges] == ["detect", "repair"]


def run(out, *answers):
    needs = {"needs": [{"name": "lid", "kinds": ["pot_lid"], "required": True}], "fixtures": []}
    with serving(says("openai", needs | {"literals": ["holding(lid)"]}), *answers) as server:
        model = {"model": "openai:m", "base_url": server.url, "model_settings": ModelSettings(retries=0)}
        return eafg.run("pick up the lid", seed=1000, detector="vlm", out=out, **model)


def test_a_run_records_the_exchanges_and_replays_without_the_model(tmp_path):
    verdict = {"summary": "", "findings": [], "missing": [], "reason": "", "verdict": "ready_to_plan", "subgoals": []}
    replies = SEEN, {"reason": "", "subgoals": []}, verdict | {"bindings": []}
    result = run(tmp_path, *(says("openai", reply) for reply in replies), error(500))
    assert result.verdicts == ("ready_to_plan",)
    assert json.loads((tmp_path / "model/002-detect/reply.txt").read_text()) == SEEN
    assert eafg.replay(tmp_path).agrees


def test_a_failed_call_fails_the_run(tmp_path):
    result = run(tmp_path, error(500))
    assert result.outcome == "failed" and "try again later" in result.reason and not result.verdicts
    assert (tmp_path / "model/002-detect").is_dir() and eafg.replay(tmp_path).reason == result.reason


def test_the_detector_needs_a_model_that_sees(tmp_path, capsys):
    assert main(["run", "make chicken soup", "--detector", "vlm", "--out", str(tmp_path / "run")]) == 2
    assert "--model openai:ID" in capsys.readouterr().err and not list(tmp_path.iterdir())
