"""Scene files: overlays, drawn spots, and bad input."""

import math
import textwrap
from itertools import combinations

import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import cdist

from eafg_core.errors import InputError
from eafg_core.world.facts import facts
from eafg_core.world.transforms import apply, wrap, yaw_of
from eafg_sim import load_scene


@pytest.fixture
def load(tmp_path):
    def load(text, seed=0, base="kitchen"):
        path = tmp_path / "my scene.yaml"
        path.write_text(f"extends: {base}\n" + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return load_scene(path, seed)

    return load


def facts_of(scene):
    return {str(fact) for fact in facts(scene.map, scene.world)}


def spots(scene):
    return {name: item.pose.tolist() for name, item in scene.world.items.items()}


def test_the_kitchen_is_the_papers():
    scene = load_scene("kitchen", 0)
    assert set(scene.world.items) == {"chicken_leg", "salt_shaker", "pepper_shaker", "pot", "pot_lid"}
    assert scene.map.stores == ("fridge", "cabinet")
    doors = {"closed(fridge_door)", "closed(cabinet_left_door)", "closed(cabinet_right_door)"}
    switches = {"turned_off(left_knob)", "turned_off(right_knob)", "turned_off(faucet_handle)"}
    assert doors | switches | {"on(pot_lid, pot)", "on(pot, right_counter)"} <= facts_of(scene)


@pytest.mark.parametrize("seed", range(12))
def test_the_kitchens_spots_are_in_the_reachable_strips(seed):
    scene = load_scene("kitchen", seed)
    chicken, salt, pepper, pot = (
        scene.world.items[name].pose for name in ("chicken_leg", "salt_shaker", "pepper_shaker", "pot")
    )
    assert 0.12 <= chicken[0, 3] <= 0.68
    assert 0.09 <= chicken[1, 3] <= 0.15
    assert chicken[2, 3] == pytest.approx(1.35)
    assert abs(wrap(yaw_of(chicken) + math.pi / 2)) <= math.radians(20)
    assert 1.94 <= salt[0, 3] <= 2.14 < 2.26 <= pepper[0, 3] <= 2.46
    assert all(0.36 <= shaker[1, 3] <= 0.42 for shaker in (salt, pepper))
    assert 0.17 <= pot[1, 3] <= 0.20
    assert -2.1 <= scene.start[1] <= -1.5


def test_a_seed_fixes_the_scene_and_another_changes_it():
    first, again, other = (load_scene("pantry", seed) for seed in (1, 1, 2))
    assert (spots(first), first.start) == (spots(again), again.start)
    assert first.start != other.start
    assert all(spots(first)[name] != spots(other)[name] for name in spots(first))
    assert {"closed(drawer_slide)", "in(onion, drawer)"} <= facts_of(first)


@pytest.mark.parametrize("seed", range(8))
def test_one_object_more_moves_no_other(load, seed):
    before = spots(load_scene("kitchen", seed))
    after = spots(load("objects: {carrot: {in: fridge}, mug: {on: right_counter}, onion: {in: pot}}", seed))
    assert all(after[name] == spot for name, spot in before.items())


@pytest.mark.parametrize("seed", range(5))
def test_an_overlay_removes_moves_and_hides(load, seed):
    text = """
        objects:
          pepper_shaker: null
          salt_shaker: {in: fridge}
          milk: {kind: milk_carton, in: fridge}
          carrot: {kind: carrot, behind: milk}
          onion: {kind: onion, on: left_counter}
        faults: {jammed: [cabinet_left_door], slip: 0.2, pose_noise: 5e-3}
    """
    scene = load(text, seed)
    milk, carrot = (scene.world.items[name].pose for name in ("milk", "carrot"))
    assert "pepper_shaker" not in scene.world.items
    assert {"in(salt_shaker, fridge)", "on(onion, left_counter)", "on(carrot, fridge_shelf_2)"} <= facts_of(scene)
    assert carrot[:3, 3] - milk[:3, 3] == pytest.approx([0, 0.13, 0], abs=0.006)
    assert carrot[1, 0] > 0.99, "its thick end, -x, points at the door"
    assert (scene.faults.jammed, scene.faults.slip, scene.faults.pose_noise) == (("cabinet_left_door",), 0.2, 0.005)


def test_what_rested_on_a_removed_object_takes_its_place(load):
    assert "on(pot_lid, right_counter)" in facts_of(load("objects: {pot: null}"))
    for seed in range(12):
        before = set(load_scene("random", seed).world.items)
        after = set(load("objects: {pot: null, milk: null, cereal_box: null}", seed, "random").world.items)
        assert after == before - {"pot", "milk", "cereal_box"}


@pytest.mark.parametrize("seed", range(6))
def test_a_lidded_pot_fits_before_a_wall_cabinet(load, seed):
    assert {"on(pot, left_counter)", "on(pot_lid, pot)"} <= facts_of(load("objects: {pot: {on: left_counter}}", seed))


@pytest.mark.parametrize("seed", range(3))
def test_a_crowded_shelf_is_packed_closer_before_it_is_refused(load, seed):
    scene = load("objects: {carrot: {in: cabinet}, onion: {in: cabinet}, mug: {in: cabinet}}", seed)
    inside = [item for item in scene.world.items.values() if f"in({item.name}, cabinet)" in facts_of(scene)]
    outlines = [apply(item.pose, scene.map.kinds[item.kind].vertices)[:, :2] for item in inside]
    assert len(inside) == 5
    assert all(cdist(*pair).min() >= 0.03 for pair in combinations(outlines, 2))


def test_a_fixture_is_merged_key_by_key_and_an_exact_spot_is_kept(load):
    text = """
        fixtures:
          fridge: {hinge: right}
          island: {type: table, at: [5, -2], yaw: 90, size: [1, 0.6, 0.75]}
        objects:
          mug: {on: island, at: [0.2, 0.1], yaw: 45}
    """
    scene = load(text)
    assert scene.map.joints["fridge_door"].frame[0, 3] == pytest.approx(0.8)
    assert scene.world.items["mug"].pose[:3, 3] == pytest.approx([4.9, -1.8, 0.75])
    assert yaw_of(scene.world.items["mug"].pose) == pytest.approx(math.radians(135))


@pytest.mark.parametrize(
    "fixture",
    [
        "{type: counter, at: [4.95, 0], size: [1, 0.6, 0.85]}",
        "{type: counter, at: [4.9, -0.6], yaw: 45, size: [1, 0.3, 0.85]}",
        "{type: cabinet, at: [3.96, 0.3], size: [0.5, 0.3, 0.4], bottom: 0.85}",
        "{type: wall, at: [5.3, 0], yaw: -90, size: [1.5, 0.1, 2.5]}",
    ],
)
def test_fixtures_may_touch_and_walls_may_cross(load, fixture):
    assert "added" in load(f"fixtures: {{added: {fixture}}}\nobjects: {{pot: {{on: left_counter}}}}").map.fixtures


def test_a_base_and_its_mesh_are_found_from_the_file_that_names_them(load, tmp_path):
    (tmp_path / "Parts").mkdir()
    trimesh.creation.box((0.05, 0.04, 0.03)).export(tmp_path / "Parts" / "My Tofu.stl")
    (tmp_path / "Parts" / "Base.yaml").write_text("extends: kitchen\nkinds: {tofu: {mesh: My Tofu.stl}}")
    scene = load("objects: {tofu: {in: pot}}", base="Parts/Base.yaml")
    assert scene.map.kinds["tofu"].size == pytest.approx([0.05, 0.04, 0.03])
    assert "in(tofu, pot)" in facts_of(scene)


def test_letter_case_spaces_and_accents_do_not_matter(load):
    clean = load("objects: {crème_fraîche: {kind: mug, on: left_counter}, salt_shaker: {in: fridge}}")
    typed = load(
        "OBJECTS: {Cre\u0300me Fraîche: {Kind: Mug, ON: Left Counter}, Salt Shaker: {In: FRIDGE}}", 0, "Kitchen"
    )
    assert spots(clean) == spots(typed)


def test_a_heading_without_entries_removes_nothing(load):
    assert spots(load("objects:\n#  mug: {in: fridge}\nfaults:\n")) == spots(load_scene("kitchen", 0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("objects:\n  mug: {in: frige}", r"line 3: objects.mug.in: unknown place 'frige'. Did you mean 'fridge'"),
        ("objects:\n  cup: {in: fridge}", r"line 3: objects.cup.kind: unknown kind 'cup'"),
        ("objects:\n  carrot:", r"line 3: objects.carrot: it has no value. Give one such as \{in: fridge\}"),
        ("objects:\n  Pot:\n  mug: {in: fridge}", r"line 3: objects.pot: it has no value.*null to remove it"),
        ("kinds:\n  lemon:  # later", r"line 3: kinds.lemon: it has no value"),
        ("fixtures: {sink: }", r"line 2: fixtures.sink: it has no value"),
        ("objects:\n  peper_shaker: null", r"line 3: .*Did you mean 'pepper_shaker'"),
        ("objects:\n  stove: {kind: mug, in: fridge}", r"line 3: objects.stove: a fixture has this name"),
        ("objects:\n  left_knob: {kind: mug, in: fridge}", r"a joint has this name"),
        ("objects:\n  left_burner: {kind: mug, in: fridge}", r"a region has this name"),
        ("objects:\n  'a(b)': {kind: mug, in: fridge}", r"is no name"),
        ("objects:\n  mug: {}", r"line 3: objects.mug: an object takes exactly one of"),
        ("objects:\n  mug: {in: fridge}\n  Mug: {in: pot}", r"line 4: .*twice"),
        ("objects:\n  mug: {behind: onion}\n  onion: {behind: mug}", r"a cycle of places"),
        ("objects:\n  mug: {on: pot}\n  pot_lid: null", r"too small to lie on pot"),
        ("objects:\n  mug: {in: salt_shaker}", r"salt_shaker is no container"),
        ("objects:\n  mug: {on: fridge}", r"nothing can be on fridge"),
        ("objects:\n  milk_carton: {in: pot}", r"too tall to fit in pot"),
        ("objects:\n  mug: {on: left_counter, at: [0.7, 0.1]}", r"does not fit on left_counter"),
        ("kinds: {jug: {cylinder: [0.1, 0.3]}}\nobjects: {jug: {on: left_counter, at: [0, 0.4]}}", r"does not fit"),
        ("objects:\n  pot: null\n  onion: {in: pot}", r"line 4: objects.onion.in: unknown place 'pot'"),
        ("objects:\n" + "".join(f"  m{i}: {{kind: mug, in: cabinet}}\n" for i in range(7)), r"does not fit in cabinet"),
        ("objects:\n" + "".join(f"  m{i}: {{kind: mug, in: cabinet}}\n" for i in range(201)), r"at most 200"),
        ("faults:\n  jammed: [fridge]", r"line 3: faults.jammed: unknown joint 'fridge'. Did you mean 'fridge_door'"),
        ("faults:\n  slip: 0,2", r"line 3: faults.slip: .*point, not a comma"),
        ("faults:\n  slop: 0.2", r"line 3: faults.slop: unknown key. Did you mean 'slip'"),
        ("fixtures:\n  sink:\n    size: [80, 60, 85]", r"line 4: fixtures.sink.size.0: .*metres"),
        ("fixtures:\n  sink:\n    size: [0,8, 0,6, 0,85]", r"line 4: fixtures.sink.size: .*not a comma"),
        ("fixtures:\n  sink:\n    at: [120, 0]", r"line 4: fixtures.sink.at: .*metres"),
        (
            "fixtures:\n  oven: {type: stoves}",
            r"line 3: fixtures.oven.type: unknown type 'stoves'. Did you mean 'stove'",
        ),
        ("fixtures:\n  desk: {type: table, at: [0, 0]}", r"line 3: fixtures.desk.size: this is required"),
        ("fixtures:\n  stove: {at: [3.0, 0]}", r"line 3: fixtures.stove: left_counter and stove overlap by 0.13 m"),
        ("fixtures:\n  cabinet: {bottom: 0.7}", r"left_counter and cabinet overlap"),
        (
            "fixtures:\n  twin: {type: cabinet, at: [2.2, 0.27], size: [0.76, 0.33, 0.62], bottom: 1.08}",
            r"twin overlap",
        ),
        ("fixtures:\n  isle: {type: counter, at: [4, -0.5], yaw: 45, size: [1, 0.6, 0.8]}", r"and isle overlap"),
        ("kinds:\n  ghost: {box: [0.1, 0.1, 0.1], paint: true}", r"line 3: kinds.ghost: .*no volume"),
        ("kinds:\n  ghost: {mesh: nowhere.stl}", r"line 3: kinds.ghost: cannot read the mesh"),
        ("start: {x: 30}", r"line 2: start: .*on the floor"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_wrong_scene_is_refused_with_its_cause_key_and_line(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_an_unknown_scene_and_a_cycle_are_refused(load, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'kitchen'"):
        load_scene("kitchn", 0)
    (tmp_path / "other.yaml").write_text("extends: ./my scene.yaml")
    with pytest.raises(InputError, match=r"other.yaml, line 1: extends: a cycle: my scene.yaml extends other.yaml"):
        load("", base="other.yaml")


def test_an_overlay_extends_the_random_kitchen_of_its_seed(load):
    for seed in range(8):
        scene = load("objects: {milk: {kind: milk_carton, in: fridge}, carrot: {behind: milk}}", seed, "random")
        assert "in(carrot, fridge)" in facts_of(scene)
        assert np.array_equal(scene.map.fixtures["sink"].pose, load_scene("random", seed).map.fixtures["sink"].pose)
