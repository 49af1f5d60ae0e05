"""Runs of units: the geometry of each front, the names, the errors and the limits."""

import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scripted_robot import PR2, scripted

from eafg_core.errors import InputError
from eafg_core.world.facts import facts
from eafg_core.world.state import region_of, regions, with_joint
from eafg_core.world.transforms import apply
from eafg_sim import load_scene
from eafg_sim.bodies import Bodies
from eafg_sim.gazebo.world import SdfWorld

ROOM = "floor: [-2, -4, 5, 1.5]\nstart: {x: 1, y: -2}\nfixtures:\n"
FRIDGE = "  fridge: {type: fridge, at: [0.3, 0], size: [0.6, 0.6, 1.8], freezer: 0.6, shelves: 1.1, bins: [0.9, 1.3]}\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "room.yaml").write_text(ROOM + text)
        return load_scene(tmp_path / "room.yaml", 0)

    return load


def run(*units, keys=""):
    return f"  row:\n    type: run\n    from: [0, 0]\n    {keys}\n    units:\n" + "".join(f"      {u}\n" for u in units)


def extent(solids, pose=None):
    points = np.vstack([solid.vertices for solid in solids if not solid.paint])
    points = points if pose is None else apply(pose, points)
    return points.min(axis=0), points.max(axis=0)


def panel(joint, position=0.0):
    return extent([max(joint.solids, key=lambda s: s.size[0] * s.size[2])], joint.pose(position))


def handle(joint, position=0.0):
    return (joint.pose(position) @ joint.handle.pose)[:3, 3]


def near(value):
    return pytest.approx(value, abs=0.005)


def test_a_stack_fills_its_unit_from_the_top_and_its_drawers_come_straight_out(load):
    world_map = load(run("a: {width: 0.4, stack: door}", "b: {width: 0.6, stack: [drawer: 0.18, drawer, drawer]}")).map
    assert world_map.stores == ("a", "b_drawer", "b_drawer_2", "b_drawer_3")
    for store, (low, high) in zip(world_map.stores[1:], [(0.7, 0.88), (0.4, 0.7), (0.1, 0.4)], strict=True):
        slide = world_map.joints[f"{store}_slide"]
        assert [*panel(slide)[0], *panel(slide)[1]] == near([0.4, -0.02, low, 1.0, 0.0, high])
        assert handle(slide, 0.3) - handle(slide) == near([0, -0.3, 0])
    top = world_map.regions["row"]
    assert [*top.pose[:3, 3], *top.size[:2]] == near([0.5, 0.3, 0.91, 1.0, 0.6])


@pytest.mark.parametrize(("hinge", "x", "side"), [("left", 0.0, -1), ("right", 0.5, 1)])
def test_a_side_door_swings_out_about_its_hinge_as_far_as_it_opens(load, hinge, x, side):
    door = load(run(f"a: {{width: 0.5, stack: door, hinge: {hinge}}}", keys="opens: 120")).map.joints["a_door"]
    assert door.travel == pytest.approx(math.radians(120)) and not door.drops
    low, high = panel(door, door.travel)
    assert (low if side < 0 else high)[0] == near(x + side * 0.25) and low[1] == pytest.approx(-0.46, abs=0.01)


@pytest.mark.parametrize("word", ["oven", "dishwasher"])
def test_a_drop_down_door_lies_level_before_its_store(load, word):
    door = load(run(f"a: {{width: 0.6, stack: {word}}}", keys="opens: 120")).map.joints["a_door"]
    low, high = panel(door, door.travel)
    assert door.drops and [*low, *high] == near([0.0, -0.8, 0.1, 0.6, -0.02, 0.12])
    assert extent(door.solids, door.pose(door.travel))[0][2] > 0


def test_a_sink_and_a_hob_cut_the_worktop_and_have_stores_under_them(load):
    units = "a: {width: 0.5, stack: door}", "sink: {width: 0.8, top: sink, stack: door, hinge: both}"
    world_map = load(run(*units, "b: {width: 0.4, stack: panel}", "hob: {width: 0.6, top: hob, stack: oven}")).map
    places = world_map.regions
    assert [places[name].pose[0, 3] for name in ("row", "sink", "row_2")] == near([0.25, 0.9, 1.5])
    assert places["sink_cupboard_shelf"].doors == ("sink_cupboard_left_door", "sink_cupboard_right_door")
    assert extent(world_map.fixtures["sink_cupboard"].solids)[1][2] < places["sink"].pose[2, 3]
    assert panel(world_map.joints["hob_oven_door"])[1][2] < handle(world_map.joints["left_knob"])[2] - 0.04


def test_wall_units_have_no_worktop_and_open_shelves_no_door(load):
    units = (
        "a: {width: 0.5, stack: door}",
        "window: {width: 1, stack: gap}",
        "b: {width: 0.8, stack: shelves, shelves: 1.7}",
    )
    scene = load(run(*units, keys="bottom: 1.3") + "objects: {mug: {in: b}, onion: {on: b}}")
    assert list(scene.map.fixtures) == ["a", "b"] and scene.map.stores == ("a",)
    assert [*np.hstack(extent(scene.map.fixtures["b"].solids))] == near([1.5, 0, 1.3, 2.3, 0.35, 2.0])
    assert {"on(mug, b_shelf_2)", "on(onion, b_shelf_2)"} <= {*map(str, facts(scene.map, scene.world))}


def test_an_islands_back_row_opens_the_other_way(load):
    keys = "depth: 1.2\n    back: {c: {width: 0.4, stack: drawer}, d: {width: 0.6, stack: drawer}}"
    world_map = load(run("a: {width: 1.0, stack: drawer}", keys=keys)).map
    assert handle(world_map.joints["c_slide"], 0.3)[:2] == near([0.8, 1.575])
    assert world_map.regions["row"].size[:2] == near((1.0, 1.2))


def test_a_blind_corner_has_a_narrow_door_on_a_wide_shelf(load):
    world_map = load(run("a: {width: 1.1, stack: door, blind: {right: 0.65}}")).map
    assert panel(world_map.joints["a_door"])[1][0] == near(0.45) and world_map.regions["a_shelf"].size[0] == near(1.06)


@pytest.mark.parametrize(
    ("keys", "size"),
    [("type: knob", [0.03, 0.03]), ("level: true, length: 0.12", [0.12, 0.02]), ("length: 0.2", [0.02, 0.2])],
)
def test_a_handle_is_where_the_file_says(load, keys, size):
    door = load(run(f"a: {{width: 0.5, stack: door, handle: {{{keys}, height: 0.6, edge: 0.1}}}}")).map.joints["a_door"]
    low, high = extent([solid for solid in door.solids if solid.grip], door.frame)
    assert ((low + high) / 2)[::2] == near([0.4, 0.6]) and handle(door)[::2] == near([0.4, 0.6])
    assert (high - low)[::2] == near(size)


def test_a_bin_and_what_is_in_it_swing_with_the_door_and_clear_the_carcass(load):
    scene = load(FRIDGE + "objects: {carrot: {in: fridge_bin}, tomato: {in: fridge}}")
    door, fixed = scene.map.joints["fridge_door"], scene.map.fixtures["fridge"].solids
    assert scene.map.stores == ("fridge", "fridge_freezer")
    for angle in np.linspace(0, door.travel, 30):
        corners = apply(door.pose(angle), np.vstack([solid.vertices for solid in door.solids]))
        assert min(solid.outside(corners).min() for solid in fixed) > -1e-6
    world = with_joint(scene.map, scene.world, door.name, door.travel)
    assert world.items["carrot"].pose[1, 3] < -0.05 and world.items["tomato"] is scene.world.items["tomato"]
    assert region_of(scene.map, world, "carrot").name == "fridge_bin"
    assert regions(scene.map, world)["fridge_bin"].pose[:2, 1] == near([-1, 0])


def test_the_judge_carries_a_bins_contents_along_with_no_collision(load):
    with scripted(load(FRIDGE + "objects: {salt_shaker: {in: fridge_bin_2}}")) as script:
        script.take_handle("fridge_door")
        script.swing(np.array([0.0, -0.02]), -1.3)
        assert script.place_of("salt_shaker")[1] < -0.05 and script.contacts == []
        assert {"opened(fridge_door)", "in(salt_shaker, fridge_bin_2)", "in(salt_shaker, fridge)"} <= script.facts


def test_in_gazebo_gravity_does_not_turn_a_drop_down_door(tmp_path):
    scene = load_scene("galley", 0)
    models = ElementTree.parse(SdfWorld(scene, Bodies(scene, PR2), tmp_path).write()).findall("world/model")
    links = {model.get("name"): model.find("link") for model in models}
    for name in ("oven_door", "dishwasher_door"):
        x, y, *_ = map(float, links[name].findtext("inertial/pose").split())
        assert (x, y) == (0, 0) and float(links[name].findtext("inertial/inertia/izz")) > 0.1
    assert len(links["fridge_door"].findall("collision")) == 1 + 3 + 2 * 4


def test_search_false_holds_for_a_unit_a_front_or_a_name_in_an_overlay(load, tmp_path):
    load(
        run(
            "a: {width: 0.5, stack: door, search: false}",
            "b: {width: 0.5, stack: [drawer, {type: door, search: false}]}",
        )
    )
    (tmp_path / "more.yaml").write_text("extends: room.yaml\nfixtures: {a: {search: true}, b_drawer: {search: false}}")
    for name, exempt in ("room", "a_shelf"), ("more", "b_drawer_bottom"):
        places = load_scene(tmp_path / f"{name}.yaml", 0).map.regions
        assert {name for name, region in places.items() if region.exempt} == {exempt, "b_cupboard_shelf"}


def test_the_smallest_parts_search_key_holds(load, tmp_path):
    units = "a: {width: 0.5, stack: door, shelves: 0.5, search: true}", "b: {width: 0.5, stack: door}"
    load(run(*units, "c: {width: 0.5, stack: [drawer, {type: door, search: true}]}", keys="search: false"))
    (tmp_path / "more.yaml").write_text("extends: room.yaml\nfixtures: {a_shelf: {search: yes}, a: {search: no}}")
    for name, own in ("room", {"a_shelf", "a_shelf_2"}), ("more", {"a_shelf"}):
        places = load_scene(tmp_path / f"{name}.yaml", 0).map.regions
        assert {name for name, region in places.items() if not region.exempt} == {*own, "c_cupboard_shelf"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("null", "row: {units: {a: null}}"),
        ("{hinge: right}", "this is a unit of the run row"),
        ("{search: never}", "a.search: expected true or false"),
    ],
)
def test_an_overlay_that_misses_a_unit_is_refused(load, tmp_path, change, message):
    load(run("a: {width: 0.5, stack: door}"))
    (tmp_path / "more.yaml").write_text(f"extends: room.yaml\nfixtures:\n  a: {change}")
    with pytest.raises(InputError, match=f"line 3: .*{re.escape(message)}"):
        load_scene(tmp_path / "more.yaml", 0)


def test_a_tall_bottle_stands_in_a_cupboard_that_is_taller(load):
    text = run("a: {width: 0.5, stack: door}") + "kinds: {oil: {cylinder: [0.07, %s]}}\nobjects: {oil: {in: a}}"
    scene = load(text % 0.7)
    assert region_of(scene.map, scene.world, "oil").name == "a_shelf"
    with pytest.raises(InputError, match="it does not fit in a"):
        load(text % 0.76)


def test_the_height_of_a_wall_units_top_is_not_taken_for_its_own(load):
    with pytest.raises(InputError, match=r"row\.height: its top would be 3\.50 high"):
        load(run("a: {width: 0.5, stack: door}", keys="bottom: 1.4\n    height: 2.1"))


@pytest.mark.parametrize(
    ("unit", "message"),
    [
        ("width: 0.5, stack: [drawer: 0.2, door: 0.7]", r"a.stack: the heights come to 0.90, and there is 0.78"),
        ("width: 0.5, stack: [drawr, door]", r"'drawr'.*Did you mean 'drawer'"),
        ("width: 0.5, stack: door, shelves: 1.2", r"a.shelves: it has no door or open shelves at a height of 1.2"),
        ("width: 0.5, stack: door, shelves: [0.4, 0.43]", r"shelves must lie between .* 0.07 apart"),
        ("width: 0.5, stack: door, handle: {height: 1.1}", r"its handle.* is not wholly on its front"),
        ("width: 0.5, stack: oven, bins: 0.5", r"only a side door can have bins"),
        ("width: 0.1, stack: door", r"a store needs 0.12"),
        ("width: 0.5, stack: door, blind: {left: 0.6}", r"a store needs 0.12"),
        ("width: 60, stack: door", r"a.width: .*20"),
        ("width: 15, stack: door", r"units.a: this is far outside the floor"),
        ("width: 0.5, stack: [hob, oven]", r"Write `top: hob`"),
        ("width: 0.5, stack: cupboard", r"Write `door`"),
        ("width: 0.5, stack: [drawer 0.15, door]", r"`drawer: 0.15`"),
        ("width: 0.5, stack: [door: {hinge: right}]", r"`{type: drawer"),
        ("width: 0.5, stack: {drawer: 0.15, door: 0.63}", r"several as a list"),
        ("width: 0.5, stack: drawer, hinge: left", r"a drawer has no hinge"),
        ("width: 0.1, stack: panel, top: hob", r"too small for a hob"),
        ("width: 0.5, stack: door, bottom: 1.2", r"would begin at a height of 1.20, and end at 0.88"),
        ("width: 0.5, stack: door, opens: 200", r"a.opens: .*180"),
        ("width: 0.5, stack: {type: door, name: row}", r"both use the name 'row'"),
    ],
)
def test_a_wrong_unit_is_refused_at_its_line_with_the_cause(load, unit, message):
    with pytest.raises(InputError, match=f"line 9: .*{message}"):
        load(run(f"a: {{{unit}}}"))


def test_a_unit_may_not_take_the_name_of_its_runs_worktop(load):
    with pytest.raises(InputError, match="row and the worktop of row both use"):
        load(run("row: {width: 0.5, stack: door}"))


def test_rows_of_an_island_must_be_of_one_length(load):
    with pytest.raises(InputError, match=r"row.back: these units come to 0.60, and those in front to 0.50"):
        load(run("a: {width: 0.5, stack: door}", keys="back: {b: {width: 0.6, stack: door}}"))


def test_too_many_stores_are_refused(load):
    stack = ", ".join(["{type: drawer, across: 8}"] * 7)
    with pytest.raises(InputError, match="more than 400 stores"):
        load(run(*(f"u{n}: {{width: 1.6, stack: [{stack}]}}" for n in range(8))))


@pytest.mark.parametrize("name", ["galley", "l_shape"])
def test_a_bundled_kitchen_loads_with_every_object_in_a_region(name):
    for seed in range(3):
        scene = load_scene(name, seed)
        assert len(scene.map.stores) >= 20
        assert all(region_of(scene.map, scene.world, each) for each in scene.world.items)
