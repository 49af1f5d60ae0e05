"""`eafg scene check` and `eafg scene show`."""

import re

import cv2
import numpy as np
import pytest

from eafg.cli import main

ROOM = """\
floor: [-1, -2.5, 3, 0.6]
start: {x: 1, y: -1.5}
fixtures:
  bench: {type: counter, at: [0.5, 0], size: [1, 0.6, 0.85]}
"""


@pytest.fixture
def scene(tmp_path, monkeypatch, capfd):
    def scene(action, text, *options):
        (tmp_path / "my room.yaml").write_text(text, encoding="utf-8")
        status = main(["scene", action, "my room.yaml", *options])
        out, err = capfd.readouterr()
        return status, out, {int(n): told for n, told in re.findall(r"my room.yaml, line (\d+): (.*)", err)}

    monkeypatch.chdir(tmp_path)
    return scene


def test_a_sound_scene_passes_and_what_cannot_be_grasped_is_only_noted(scene):
    melon = "kinds: {melon: {ellipsoid: [0.2, 0.2, 0.2]}}\nobjects:\n  melon: {on: bench}\n  mug: {on: bench}\n"
    status, out, told = scene("check", ROOM + melon)
    assert (status, list(told)) == (0, [7])
    assert "too wide for the hand" in told[7]
    assert "reaches and sees every place" in out


def test_each_mistake_is_told_at_its_line(scene):
    text = """\
  hob: {type: stove, at: [1.2, 0], size: [0.6, 0.6, 0.85]}
  lost: {type: cabinet, at: [200, 0], size: [0.6, 0.6, 1.2]}
kinds: {barrel: {cylinder: [0.9, 0.9]}}
objects:
  mug: {on: bnch}
  tomatoe: {on: bench}
  barrel: {on: bench}
  onion: {in: lost_shelf}
  potato: {behind: mug}
faults: {jammed: left_nob}
"""
    status, _, told = scene("check", ROOM.replace("y: -1.5", "y: [-1.5, 0]") + text, "--quick")
    causes = {
        2: "starts inside",
        5: "bench and hob overlap by 0.10 m",
        6: "far outside the floor",
        9: "Did you mean 'bench'",
        10: "Did you mean 'tomato'",
        11: "does not fit on bench",
        14: "Did you mean 'left_knob'",
    }
    assert (status, sorted(told)) == (2, sorted(causes))
    assert all(cause in told[line] for line, cause in causes.items())


def test_every_wrong_key_is_told_at_once(scene):
    status, _, told = scene("check", ROOM.replace("size", "sise") + "objects:\n  mug: {on: bench, side: up}\n")
    assert (status, sorted(told)) == (2, [4, 6])


def test_what_the_robot_cannot_open_see_or_reach_is_told(scene):
    text = """\
  high: {type: cabinet, at: [0.5, 0.27], size: [0.5, 0.33, 0.4], bottom: 2.0}
  tower: {type: counter, at: [2, 0], size: [0.8, 0.6, 2.5]}
objects:
  tomato: {on: tower, at: [0, 0.25]}
"""
    status, _, told = scene("check", ROOM + text)
    assert (status, sorted(told)) == (2, [5, 6, 8])
    assert "cannot open high_door" in told[5]
    assert "cannot reach tower, at a height of 2.50 m" in told[6]
    assert "cannot see it" in told[8]


def test_a_scene_is_drawn_with_what_its_doors_hide_even_when_it_has_a_mistake(scene, tmp_path):
    text = """\
  box: {type: cabinet, at: [1.8, 0], size: [0.6, 0.5, 1.4], shelves: 0.8}
kinds: {ball: {ellipsoid: [0.2, 0.2, 0.2], colour: [1, 0, 1]}}
objects:
  ball: {in: box}
  mug: {on: nowhere}
"""
    status, out, told = scene("show", ROOM + text)
    assert (status, list(told), out.strip()) == (2, [9], str(tmp_path / "my room.png"))
    blue, green, red = np.moveaxis(cv2.imread(out.strip()), 2, 0)
    assert ((red > 140) & (blue > 140) & (green < 40)).sum() > 200


@pytest.mark.parametrize("options", [("--out", "a.txt"), ("--seed", "-1"), ("--robot", "r2d2")])
def test_a_bad_option_draws_nothing(scene, tmp_path, options):
    assert scene("show", ROOM, *options)[0] == 2
    assert [path.name for path in tmp_path.iterdir()] == ["my room.yaml"]


def test_the_check_says_what_stops_a_door_or_a_drawer_and_where(scene):
    text = """\
  low: {type: unit, at: [1.3, 0], size: [0.6, 0.6, 0.85], stack: door, opens: 150}
  chest: {type: unit, at: [2.0, 0], size: [0.6, 0.6, 0.85], stack: drawer}
  post: {type: wall, at: [2.0, -0.25], size: [0.1, 0.1, 2]}
  pillar: {type: wall, at: [0.75, -0.6], size: [0.1, 0.5, 2]}
"""
    status, _, told = scene("check", ROOM + text, "--quick")
    assert status == 2 and list(told) == [5, 6]
    assert re.search(r"chest_slide opens only 0.0[67] m of 0.48: it then meets post", told[6])
    degrees = int(re.search(r"low_door opens only (\d+) degrees of 150: it then meets pillar", told[5])[1])
    # The handle, 0.55 along the door and 0.065 proud of its hinge, reaches the pillar's side 0.2 to the left.
    assert abs(degrees - 104) <= 2
    status, _, told = scene("check", ROOM + text.replace("stack: drawer", "stack: drawer, search: false"), "--quick")
    assert status == 0 and list(told) == [5, 6]


def test_the_check_notes_drawers_that_cross_in_a_corner_and_passes_flush_neighbours(scene):
    text = """\
  a: {type: run, from: [1, 0], units: {b: {width: 0.5, stack: door}, c: {width: 0.5, stack: drawer}}}
  d: {type: unit, at: [2.15, -0.45], yaw: -90, size: [0.6, 0.6, 0.85], stack: drawer}
"""
    status, _, told = scene("check", ROOM + text, "--quick")
    assert status == 0 and list(told) == [5]
    assert told[5].endswith("c_slide and d_slide are in each other's way when open")


def test_the_check_blames_a_handle_and_notes_an_object_that_no_search_finds(scene):
    text = """\
  side: {type: unit, at: [2.05, -0.4], yaw: -90, size: [0.6, 0.6, 0.85], stack: door, hinge: right, search: false}
  corner: {type: unit, at: [1.75, 0], size: [0.5, 0.6, 0.85], stack: door, search: false}
objects:
  tomato: {in: corner}
"""
    status, _, told = scene("check", ROOM + text, "--quick")
    assert status == 0 and "it then meets the handle of side_door" in told[6]
    assert "corner_shelf is left out of the search" in told[8]
