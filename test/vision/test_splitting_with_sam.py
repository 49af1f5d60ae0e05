"""The real SAM 2.1 and SigLIP 2 on generated frames: touching things are parted, and print is not."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from eafg.cli import main
from eafg_core.errors import InputError
from eafg_core.perception.clustering import clusters
from eafg_core.perception.segmenters.loading import SIGLIP
from eafg_core.perception.segmenters.open_vocabulary import OpenSegmenter
from eafg_core.perception.segmenters.sam import Sam
from eafg_core.perception.segmenters.splitting import split
from eafg_core.perception.segments import Prompts, Segment

sys.path.append(str(Path(__file__).parents[1] / "core"))
from tabletop_frames import Thing, overlaps, photograph

RED, GREEN, BLUE, YELLOW = (200, 50, 40), (50, 170, 70), (40, 80, 200), (230, 200, 40)
SCENES = {
    "a printed box": [Thing((0, 0, 0), (0.07, 0.16, 0.2), RED, 0.5, label="OAT")],
    "boxes that stand flush": [
        Thing((0, 0.05, 0), (0.05, 0.1, 0.17), YELLOW, label="TEA"),
        Thing((0, -0.04, 0), (0.05, 0.08, 0.12), BLUE, label="RICE"),
    ],
    "like cans in a row": [Thing((0, y, 0), (0.07, 0.07, 0.1), RED, round=True) for y in (-0.07, 0, 0.07)],
    "a pile": [
        Thing((0, 0, 0), (0.18, 0.26, 0.05), YELLOW, 0.2),
        Thing((0.02, 0.05, 0.05), (0.05, 0.1, 0.14), BLUE, -0.4, label="TEA"),
        Thing((0, -0.06, 0.05), (0.07, 0.07, 0.09), GREEN, round=True),
        Thing((-0.13, 0.02, 0), (0.06, 0.06, 0.08), RED, round=True),
    ],
}


@pytest.mark.parametrize("scene", SCENES)
def test_each_thing_is_one_segment(scene):
    frame, shown = photograph(SCENES[scene], distance=1.1, noise=0.002, rows=480)
    found = [part.segment for part in split(frame, clusters(frame, shown > 0), Sam().masks)]
    assert len(found) == shown.max() and min(overlaps(found, shown)) > 0.8


def test_a_silhouette_has_what_the_depth_missed():
    frame, shown = photograph([Thing((0, 0, 0), (0.08, 0.08, 0.16), BLUE, round=True)], rows=480)
    frame.depth[: Segment.of(shown > 0).box.top + 35] = 0
    [part] = split(frame, clusters(frame, shown > 0), Sam().masks)
    assert overlaps([part.segment], shown)[0] < 0.85 < 0.93 < overlaps([part.silhouette], shown)[0]


def test_singles_stay_as_they_are_and_every_segment_is_scored():
    frame, shown = photograph([Thing((0, 0.25, 0), (0.06, 0.06, 0.06)), *SCENES["boxes that stand flush"]], rows=480)
    single = Segment.of(shown == 1, "object_1")
    found = OpenSegmenter().segment(frame, Prompts((single,), (Segment.of(shown > 1),), ("carrot",))).segments
    assert len(found) == 3 and found[0].box == single.box and np.array_equal(found[0].mask, single.mask)
    assert all({score.name: score.probability for score in each.scores}["carrot"] < 0.2 for each in found)


def test_the_command_draws_and_lists_a_pile(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    frame, shown = photograph(SCENES["a pile"], noise=0.002, bend=0.01, rows=480)
    cv2.imwrite("colour.png", frame.colour[..., ::-1])
    cv2.imwrite("depth.png", np.rint(1000 * frame.depth).astype(np.uint16))
    assert main(["detect", "colour.png", "depth.png", "--find", "Banana", "--json"]) == 0
    result = json.loads(capfd.readouterr().out)
    assert len(result["objects"]) == 4 and any(each["grasps"] for each in result["objects"])
    assert all(each["name"] and each["matches"]["banana"] != "yes" for each in result["objects"])
    drawn = cv2.resize(cv2.imread(result["picture"])[..., ::-1], shown.shape[::-1]).astype(int)
    changed = np.abs(drawn - frame.colour).sum(axis=2) > 25
    assert changed[shown > 0].mean() > 0.7 and changed[shown == 0].mean() < 0.1


def test_a_wrong_or_damaged_model_is_refused_before_any_frame(tmp_path):
    with pytest.raises(InputError, match="is no SAM 2"):
        Sam(SIGLIP)
    (tmp_path / "config.json").write_text('{"model_type": "sam2"}')
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        Sam(str(tmp_path))
