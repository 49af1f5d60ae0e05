"""Markers, drawn by the simulator's camera and read by OpenCV, under noisy depth with holes."""

import math
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from camera_stand import MAP, MARKED, NOISY, OPEN, capture, facing, standing, world_of

from eafg.cli import main
from eafg_core.errors import InputError
from eafg_core.perception.localization import locate_scene
from eafg_core.perception.markers.detector import MarkerDetector
from eafg_core.perception.markers.layout import MARGIN, bearers, cards_of
from eafg_core.world.state import Item
from eafg_core.world.transforms import apply, invert, transform, upright, yaw_of

SHUT = dict.fromkeys(MAP.joints, 0.0)
COUNTER = (3.96, 0.2, 0.9)


def found_in(world, state, faults=MARKED):
    return {each.item.name: each.item for each in MarkerDetector(MAP).detect(capture(world, state, faults)).objects}


@pytest.mark.parametrize("kind", MAP.kinds)
def test_each_kind_is_posed_within_5_mm(kind):
    rng = np.random.default_rng(list(kind.encode()))
    item = standing(kind, "right_counter", rng.uniform(-0.2, 0.2), -0.1, rng.uniform(0, math.tau))
    found = found_in(world_of(item), facing(COUNTER, back=0.6))
    assert list(found) == [kind] and MAP.kinds[kind].displacement(found[kind].pose, item.pose) < 0.005


def test_two_of_a_kind_are_told_apart_and_an_unmarked_one_is_not_named():
    spots = {"mug": -0.25, "blue_mug": 0.0, "bare_mug": 0.25}
    world = world_of(*(replace(standing("mug", "right_counter", x), name=name) for name, x in spots.items()))
    found = found_in(world, facing(COUNTER, back=0.6), MARKED.model_copy(update={"unmarked": ("bare_mug",)}))
    assert {name: round(item.pose[0, 3] - COUNTER[0], 2) for name, item in found.items()} == {"mug": -0.25, "mug_3": 0}


def test_a_carton_on_its_side_is_posed_so():
    lying = Item("milk_carton", "milk_carton", transform((3.9, 0.2, 0.885), (0.0, math.pi / 2, 0.3)))
    pose = found_in(world_of(lying), facing(COUNTER, back=0.6))["milk_carton"].pose
    axis = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 0.2]])
    assert np.abs(apply(pose, axis) - apply(lying.pose, axis)).max() < 0.008


def test_a_marker_of_the_wrong_size_names_nothing():
    frame = capture(world_of(standing("milk_carton", "right_counter")), facing(COUNTER, back=0.6), MARKED)
    assert not MarkerDetector(MAP).detect(replace(frame, depth=frame.depth * np.float32(0.7))).objects


@pytest.mark.parametrize(
    ("name", "position", "aside"),
    [("fridge_door", 0.0, 0.0), ("fridge_door", 0.6, 0.0), ("fridge_door", 1.5, 0.9), ("drawer_slide", 0.17, 0.0)],
)
def test_a_door_is_read_from_either_side_and_a_drawer_from_its_front(name, position, aside):
    joint = MAP.joints[name]
    target = apply(joint.pose(position), joint.handle.pose[:3, 3])
    frame = capture(world_of(joints=SHUT | {name: position}), facing(target, aside, back=1.4), MARKED)
    assert MarkerDetector(MAP).detect(frame).joints[name] == pytest.approx(
        position, abs=0.005 if joint.slides else 0.02
    )


@pytest.mark.parametrize("joints", [SHUT, OPEN])
def test_a_reference_marker_locates_the_scene(joints):
    origin, world, state = upright(4.0, -7.0, 0.0, 2.0), world_of(joints=joints), facing((2.8, 0.0, 1.0), back=1.7)
    frame = capture(world, state, MARKED)
    error = invert(origin) @ locate_scene(MAP, replace(frame, pose=origin @ frame.pose))
    assert np.abs(apply(error, np.array([2.8, 0.0, 1.0])) - (2.8, 0.0, 1.0)).max() < 0.003
    assert abs(yaw_of(error)) < 0.002
    assert locate_scene(MAP, capture(world, state, NOISY)) is None


def test_more_kinds_than_markers_is_bad_input():
    with pytest.raises(InputError, match="113 kinds"):
        MarkerDetector(replace(MAP, kinds={f"mug{n}": MAP.kinds["mug"] for n in range(114)}))


def test_the_printed_cards_are_of_true_size_and_read_as_their_things(tmp_path):
    out, names = tmp_path / "markers.html", ["stove", "fridge_door", "pot_lid", "carrot_2"]
    assert main(["markers", "pantry", "--only", *names, "--out", str(out)]) == 0
    reader, read = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)), []
    for edge, path in re.findall(
        r'<svg width="([\d.]+)mm"[^>]* viewBox="-0.5 -0.5 7.0 7.0"><path d="(.*?)"', out.read_text()
    ):
        paper = np.full((160, 160), 255, np.uint8)
        for column, row in np.array(re.findall(r"M(\d) (\d)h1v1h-1z", path), dtype=int) * 20 + 20:
            paper[row : row + 20, column : column + 20] = 0
        read.append((bearers(MAP)[int(np.ravel(reader.detectMarkers(paper)[1])[0])].name, float(edge)))
    things = {bearer.name: bearer for bearer in bearers(MAP).values()}
    assert read == [
        (name, round(1000 * MARGIN * card.side, 2)) for name in names for card in cards_of(MAP, things[name])
    ]


@pytest.mark.parametrize(("arguments", "words"), [(["--only", "carot"], "carrot"), (["--out", "a.pdf"], ".html")])
def test_bad_input_to_the_printer_is_exit_2(arguments, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["markers", *arguments]) == 2
    assert words in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_cards_that_have_been_printed_keep_their_numbers():
    """A kind that is bundled later must not take the numbers of these, nor of users' own kinds."""
    own = replace(MAP, kinds={**MAP.kinds, "tin": replace(MAP.kinds["mug"], name="tin")})
    firsts = [bearers(own)[number].name for number in range(96, 200, 8)]
    assert " ".join(firsts) == (
        "chicken_leg salt_shaker pepper_shaker pot pot_lid carrot onion potato tomato milk_carton cereal_box mug tin"
    )
