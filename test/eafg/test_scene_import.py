"""`eafg scene import`, on layouts that were written for these tests in RoboCasa's format."""

import math

import numpy as np
import pytest

from eafg.cli import main
from eafg_core.world.robot import load_robot
from eafg_core.world.transforms import yaw_of
from eafg_sim import Simulation, load_scene

ROOM = """\
shell:
  parts:
    - {name: north, type: wall, size: [2.5, 1.3, 0.02], pos: [2.5, 0, 1.3]}
    - {name: north_skin, type: wall, backing: true, size: [2.5, 1.3, 0.1], pos: [2.5, 0, 1.3]}
    - {name: west, type: wall, wall_side: left, size: [2, 1.3, 0.02], pos: [0, -2, 1.3]}
    - {name: ground, type: floor, size: [2.5, 2, 0.02], pos: [2.5, -2, 0]}
    - {name: pane, type: window, attach_to: north, pos: [1, null, 1.6]}
"""
RUN = """\
run:
  low:
    - {name: basin, type: sink}
    - {name: top, type: counter, interior_obj: basin, size: [2, 0.65, 0.92], pos: [1.7, -0.325, 0.46]}
    - {name: a, type: stack, size: [0.6, 0.6, 0.84], pos: [1, -0.3, 0.47], levels: [single_cabinet, [drawer, drawer]],
       percentages: [0.75, 0.25], configs: {single_cabinet: {orientation: left, handle_type: knob}}}
    - {name: b, type: stack, size: [0.8, 0.6, 0.84], align_to: a, side: right, alignment: top_back,
       levels: [hinge_cabinet, drawer], percentages: [0.7, 0.3], configs: none}
    - {name: washer, type: dishwasher, size: [0.6, 0.6, 0.89], align_to: b, side: right, alignment: top_back}
    - {name: cooker, type: stove, align_to: top, side: right, alignment: bottom_back}
    - {name: cold, type: fridge_french_door, size: [0.8, 0.8, 1.8]}
    - {name: niche, type: housing_cabinet, interior_obj: cold, padding: [[0.03, 0.03], [0, 0.02], [0, 0.02]],
       align_to: cooker, side: right, alignment: bottom_back}
  high:
    - {name: loft, type: hinge_cabinet, size: [niche, 0.5, null], stack_height: 2.3, stack_fixtures: [niche],
       align_to: niche, side: top, alignment: back}
    - {name: zapper, type: microwave, size: [cooker, 0.4, null], align_to: cooker, side: top, alignment: back,
       offset: [0, 0, 0.5]}
    - {name: rack, type: open_cabinet, num_levels: 3, size: [0.6, 0.3, 0.9], pos: [1, -0.15, 1.85]}
    - {name: kettle, type: electric_kettle, placement: {fixture: top_run, size: [obj, 1]}}
    - {name: mixer, type: stand_mixer, enable: false}
"""
CHEST = "{name: chest, type: stack, size: [0.8, 0.6, 0.84], levels: [drawer, drawer], percentages: [0.5, 0.5]"


@pytest.fixture
def imported(tmp_path, monkeypatch, capfd):
    def imported(text, *options):
        (tmp_path / "plan.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["scene", "import", "plan.yaml", "--from", "robocasa", *(options or ["--out", "out.yaml"])])
        err = capfd.readouterr().err
        assert (tmp_path / "out.yaml").exists() == (status == 0 and not options), err
        return load_scene("out.yaml", 0) if status == 0 and not options else status, err

    monkeypatch.chdir(tmp_path)
    return imported


def bounds(scene, name):
    """Of a fixture's solids: least x, y and z, and greatest."""
    corners = np.vstack([solid.vertices for solid in scene.map.fixtures[name].solids])
    return pytest.approx([*corners.min(axis=0), *corners.max(axis=0)], abs=0.003)


def group(*entries, frame=""):
    return f"more:\n{frame}  list:\n" + "".join(f"    - {entry}\n" for entry in entries)


def test_every_store_is_where_the_layout_puts_it(imported):
    scene, _ = imported(ROOM + RUN)
    assert set(scene.map.stores) == {
        *("cabinet", "cabinet_2", "cabinet_3", "drawer", "drawer_2", "drawer_3"),
        *("dishwasher", "fridge", "freezer", "microwave"),
    }
    assert scene.map.bounds == (0, -4, 5, 0)
    assert bounds(scene, "cabinet") == [0.7, -0.58, 0, 1.3, 0, 0.68]
    assert bounds(scene, "drawer_2") == [1.0, -0.58, 0.68, 1.3, 0, 0.89]
    assert bounds(scene, "dishwasher") == [2.1, -0.58, 0, 2.7, 0, 0.89]
    assert bounds(scene, "fridge") == [3.49, -0.8, 0.65, 4.29, -0.22, 1.8]
    assert bounds(scene, "cabinet_3") == [3.46, -0.48, 1.82, 4.32, 0, 2.3]
    assert bounds(scene, "microwave") == [2.7, -0.38, 1.415, 3.46, 0, 1.835]
    assert bounds(scene, "wall_2") == [-0.1, -4, 0, 0, 0, 2.6]
    joints = scene.map.joints
    assert joints["cabinet_door"].frame[0, 3] == pytest.approx(0.7) and joints["cabinet_door"].handle.slide == 0
    assert {"fridge_left_door", "fridge_right_door", "freezer_slide", "left_knob", "faucet_handle"} <= set(joints)
    assert joints["dishwasher_door"].drops
    assert [region.doors for region in scene.map.regions.values() if region.owner == "shelves"] == [()] * 3


def test_a_sink_is_cut_into_its_worktop_and_the_stores_under_it_stay(imported):
    scene, _ = imported(ROOM + RUN)
    assert bounds(scene, "counter") == [0.7, -0.65, 0.89, 1.35, 0, 0.92]
    assert bounds(scene, "counter_2") == [2.05, -0.65, 0.89, 2.7, 0, 0.92]
    basin, tray = scene.map.regions["sink"], scene.map.regions["drawer_3_bottom"]
    assert basin.pose[0, 3] == pytest.approx(1.7) and basin.pose[2, 3] + basin.size[2] == pytest.approx(0.92)
    assert tray.pose[2, 3] + tray.size[2] < basin.pose[2, 3]


def test_it_says_what_it_guessed_and_left_out_and_the_robot_can_start(imported, tmp_path):
    scene, told = imported(ROOM + RUN)
    guessed, left_out = told.split("Left out:")
    assert (
        "a standard height 0.42: zapper_run" in guessed
        and "width 0.76, depth 0.66, height 0.915: cooker_run" in guessed
    )
    assert "window, electric_kettle" in left_out and "stand_mixer" not in told
    assert "10 closed stores" in told
    assert "#   - a standard height 0.42: zapper_run\n" in (tmp_path / "out.yaml").read_text()
    with Simulation(scene, load_robot("pr2"), 0) as simulation:
        assert simulation.truth().collisions == 0


@pytest.mark.parametrize(("turn", "front"), [(1.5709, (3.6, -2)), (-3.1412, (2, -1.4)), (math.pi / 4, None)])
def test_a_group_is_turned_about_its_origin_and_then_moved(imported, turn, front):
    frame = f"  group_origin: [1, 0]\n  group_pos: [3, {-3 if turn > 0 else -2}]\n  group_z_rot: {turn}\n"
    scene, _ = imported(ROOM + group(CHEST + ", pos: [2, -0.32, 0.47]}", frame=frame))
    pose = scene.map.fixtures["drawer"].pose
    assert tuple(pose[:2, 3]) == pytest.approx(front or (3 + 1.6 / math.sqrt(2), -3 + 0.4 / math.sqrt(2)), abs=0.002)
    assert math.cos(yaw_of(pose) - turn) == pytest.approx(1)


def test_stores_that_overlap_are_trimmed_and_one_inside_another_is_named(imported):
    entries = [
        CHEST.replace("chest", name) + f", pos: [{x}, -0.3, 0.47]}}" for name, x in (("a", 1), ("b", 1.7), ("c", 1))
    ]
    scene, told = imported(
        ROOM + group(*entries, "{name: post, type: box, size: [0.5, 0.6, 0.89], pos: [2.2, -0.3, 0.445]}")
    )
    assert len(scene.map.stores) == 4
    assert bounds(scene, "drawer_4") == [1.4, -0.58, 0.47, 2.1, 0, 0.89]
    assert bounds(scene, "panel") == [2.1, -0.6, 0, 2.45, 0, 0.89]
    assert "b_more by 0.10" in told and "inside another fixture: c_more" in told


@pytest.mark.parametrize(("width", "door", "searched"), [(1.1, 0.5, True), (0.65, 0.65, False)])
def test_a_corner_cupboard_is_blind_behind_the_other_run(imported, width, door, searched):
    corner = f"{{name: corner, type: single_cabinet, size: [{width}, 0.6, 0.8], pos: [{width / 2}, -0.3, 0.45]}}"
    scene, told = imported(ROOM + group(corner, CHEST + ", pos: [0.3, -1, 0.47], z_rot: 1.5708}"))
    leaf = max(scene.map.joints["cabinet_door"].solids, key=lambda solid: math.prod(solid.size))
    assert leaf.size[0] == pytest.approx(door, abs=0.01)
    assert scene.map.regions["cabinet_shelf"].exempt != searched
    assert "stands right before it: corner_more" in told


def test_a_hob_a_second_stove_a_loose_microwave_and_a_twin_fridge_get_places_and_names(imported):
    scene, told = imported(ROOM + group(
        "{name: hob, type: stovetop}",
        "{name: isle, type: counter, interior_obj: hob, size: [2.4, 1.1, 0.92], pos: [2.5, -2.5, 0.46]}",
        "{name: vent, type: hood, size: [hob, 0.5, null], align_to: hob, side: top, offset: [0, 0, 0.8]}",
        "{name: range, type: stove_wide, pos: [1, -0.35, 0.46]}",
        "{name: wave, type: microwave, placement: {fixture: isle_more, pos: [-0.2, 1]}}",
        "{name: twin, type: fridge_side_by_side, pos: [4, -0.4, 0.875]}",
        "{name: lost, type: oven}",
    ))  # fmt: skip
    assert {"left_burner", "stove_2_left_burner"} <= set(scene.map.regions)
    assert scene.map.fixtures["stove"].pose[:2, 3] == pytest.approx([2.5, -3.05])
    assert bounds(scene, "hood") == [2.12, -2.75, 1.72, 2.88, -2.25, 2.22]
    assert scene.map.regions["microwave_shelf"].pose[2, 3] == pytest.approx(0.94)
    assert scene.map.fixtures["freezer"].pose[0, 3] < 4 < scene.map.fixtures["fridge"].pose[0, 3]
    assert "has no place in the layout: lost_more" in told


def test_a_key_given_twice_counts_as_its_last_and_a_name_stays_a_comment(imported, tmp_path):
    chest = CHEST.replace("chest", '"x\\nclutter: 5"') + ", pos: [1, -0.3, 0.47], pos: [3, -0.3, 0.47]}"
    scene, _ = imported(ROOM + group(chest))
    assert scene.map.fixtures["drawer"].pose[0, 3] == 3 and not scene.world.items


def test_of_two_fixtures_with_one_name_only_the_later_is_built(imported):
    scene, told = imported(ROOM + group(CHEST + ", pos: [1, -0.3, 0.47]}", CHEST + ", pos: [3, -0.3, 0.47]}"))
    assert [scene.map.fixtures[name].pose[0, 3] for name in scene.map.stores] == [3, 3]
    assert "takes its place as in RoboCasa: chest_more" in told


def test_a_layout_pasted_from_a_web_page_gives_the_same_scene(imported, tmp_path):
    texts = []
    for text in ROOM + RUN, "\ufeff" + (ROOM + RUN).replace(": ", ":\xa0").replace("\n", "\r\n"):
        imported(text)
        texts.append((tmp_path / "out.yaml").read_text())
    assert texts[0] == texts[1]


def test_a_store_of_no_size_is_named_as_left_out(imported):
    _, told = imported(ROOM + RUN + group("{name: flat, type: drawer, pos: [1, -2, 1], size: [0.5, 0, 0.2]}"))
    assert "has no size: flat_more" in told


def test_the_scene_can_be_filled(imported, tmp_path):
    imported(ROOM + RUN)
    (tmp_path / "task.yaml").write_text("extends: out.yaml\nclutter: 20\nobjects: {tomato: {in: random}}\n")
    assert len(load_scene("task.yaml", 0).world.items) == 21


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "this is no RoboCasa layout"),
        ("wall: white\ncabinet: [oak]\n", "this is no RoboCasa layout"),
        ("extends: kitchen\n", "It is a scene already"),
        ("a: [b\nc: }", "line 2: not valid YAML"),
        ("a: !!python/name:os.getcwd x", "not valid YAML"),
        ("[" * 3000, "not valid YAML"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "plan.yaml"),
        (ROOM + "---\n" + RUN, "expected a single document"),
        ("a: {b: [{name: f, type: floor, size: [2, 2, 0.02], pos: [0, 0, 0]}]}", "a floor, and no furniture"),
        (ROOM + group("{name: b, type: drawer, pos: [1, -1, 1], size: [-0.5, 1, 1]}"), "more.b.size: it comes to -0.5"),
        (RUN, "no fixture of type floor"),
        (ROOM + "more: {list: 3}", "more.list: expected a list of fixtures"),
        (ROOM + group("{type: box}"), "line 10: more.name: this is required"),
        (ROOM + group("{name: c, type: hinge_cabnet}"), "line 10: more.c.type: unknown type 'hinge_cabnet'. Did you"),
        (ROOM.replace("type: wall,", "type: Wall,", 1), "shell.north.type: unknown type 'Wall'. Did you mean 'wall'?"),
        (ROOM + group(CHEST + "}"), "line 10: more.chest.pos: it has no place"),
        (ROOM + group(CHEST + ", pos: [1, 2]}"), "more.chest.pos: the list is too short"),
        (ROOM + group(CHEST + ", pos: [1, .nan, 0]}"), "more.chest.pos"),
        (ROOM + group(CHEST + ", pos: [30, 0, 0.47]}"), "it makes no valid scene"),
        (ROOM + group(CHEST + ", align_to: north}"), "align_to and side go together"),
        (ROOM + group(CHEST + ", pos: [1, -1, 0.47], percentages: [1]}"), "one of percentages for each"),
        (ROOM + group("{name: b, type: box, pos: [1, 1, 1]}"), "more.b.size: a box needs a width"),
        (ROOM + group("{name: b, type: box, pos: [2.5, -2, 0.5], size: [5, 4, 1]}"), "leaves no floor"),
        (ROOM + RUN.replace("align_to: a,", "align_to: aa,"), "run.b.align_to: "),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_read_gets_exit_2_and_the_cause(imported, text, cause):
    status, told = imported(text)
    assert status == 2 and cause in told and told.count("\n") == 1


def test_the_layout_is_never_overwritten_and_other_formats_are_refused(imported, tmp_path):
    assert imported(ROOM + RUN, "--out", "./plan.yaml")[0] == 2
    assert (tmp_path / "plan.yaml").read_text() == ROOM + RUN
    assert main(["scene", "import", "plan.yaml", "--from", "ikea"]) == 2
    assert main(["scene", "import", "absent.yaml", "--from", "robocasa"]) == 2
