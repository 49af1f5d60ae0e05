"""`clutter` and the place `random`."""

import json
import math
from collections import Counter

import numpy as np
import pytest
from convex_gaps import gaps

from eafg_core.errors import InputError
from eafg_core.world.state import cover_of, region_of, support_of, underside
from eafg_core.world.transforms import apply, invert, tilt_of, yaw_of
from eafg_sim import load_scene

ROOM = {
    "floor": [-1, -3, 4, 0.6],
    "start": {"x": 1, "y": -2},
    "fixtures": {
        "larder": {"type": "cabinet", "at": [0, 0], "size": [0.6, 0.6, 2.0], "shelves": [0.2, 0.45, 0.9, 1.35, 1.7]},
        "drawer": {"type": "drawer", "at": [1, 0], "size": [0.6, 0.6, 0.9]},
        "table": {"type": "table", "at": [3, -1], "yaw": -60, "size": [1.0, 0.7, 0.75]},
    },
}


@pytest.fixture
def load(tmp_path):
    def load(content, seed=0):
        (tmp_path / "filled.yaml").write_text(json.dumps(content))
        return load_scene(tmp_path / "filled.yaml", seed)

    return load


def place(scene, name):
    region = region_of(scene.map, scene.world, name)
    return region, invert(region.pose) @ scene.world.items[name].pose


def poses(scene, names):
    return [scene.world.items[name].pose.tolist() for name in names]


def test_in_random_draws_any_shelf_or_drawer_in_its_heights_and_any_spot_and_yaw(load):
    drawn = [place(load(ROOM | {"objects": {"carrot": {"in": "random"}}}, seed), "carrot") for seed in range(80)]
    counts = Counter(region.name for region, _ in drawn)
    assert set(counts) == {"larder_shelf_2", "larder_shelf_3", "larder_shelf_4", "drawer_bottom"}
    assert min(counts.values()) >= 10
    shares = np.array([pose[:2, 3] / region.size[:2] for region, pose in drawn])
    assert (shares.min(axis=0) < -0.35).all() and (shares.max(axis=0) > 0.35).all()
    assert len({yaw_of(pose) // (math.pi / 4) for _, pose in drawn}) == 8


def test_what_must_stay_upright_lies_only_where_it_cannot_stand_and_the_rest_lies_at_times(load):
    objects = {
        "milk_carton": {"in": "random"},
        "can": {"in": "random"},
        "tin": {"kind": "can", "in": "random", "lying": False, "yaw": 30},
    }
    content = ROOM | {"kinds": {"can": {"cylinder": [0.07, 0.11]}}, "objects": objects}
    scenes = [load(content, seed) for seed in range(30)]
    milk = {(region.role, tilt_of(pose) > 1) for region, pose in (place(scene, "milk_carton") for scene in scenes)}
    assert milk == {("drawer", True), ("shelf", False)}
    assert 4 <= sum(tilt_of(place(scene, "can")[1]) > 1 for scene in scenes) <= 18
    for _, pose in (place(scene, "tin") for scene in scenes):
        assert (tilt_of(pose), math.degrees(yaw_of(pose))) == pytest.approx((0, 30), abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_what_is_in_on_or_behind_a_random_object_goes_with_it(load, seed):
    objects = {
        "onion": {"in": "pot"},
        "pot_lid": {"on": "pot"},
        "pot": {"in": "random"},
        "milk_carton": {"in": "random"},
        "carrot": {"behind": "milk_carton"},
        "cereal_box": {"on": "random", "lying": True},
        "tomato": {"on": "cereal_box"},
    }
    scene = load(ROOM | {"objects": objects, "clutter": 5}, seed)
    assert (place(scene, "onion")[0].name, cover_of(scene.map, scene.world, "pot")) == ("pot", "pot_lid")
    assert (place(scene, "tomato")[0].role, support_of(scene.map, scene.world, "tomato")) == ("surface", "cereal_box")
    (shelf, front), (same, back) = place(scene, "milk_carton"), place(scene, "carrot")
    assert shelf.name == same.name and back[1, 3] > front[1, 3] and abs(back[0, 3] - front[0, 3]) < 0.01
    assert min(gaps(scene).values()) > -0.0005


def test_clutter_rests_anywhere_deep_lying_and_touching_and_overlaps_nothing(load):
    roles, deep, lying, touching = Counter(), 0, 0, 0
    for seed in range(4):
        scene = load({"extends": "pantry", "clutter": 30, "objects": {"pot": {"on": "left_burner"}}}, seed)
        near = gaps(scene)
        assert len(scene.clutter) == 30 and min(near.values()) > -0.0005
        for name in scene.clutter:
            region, pose = place(scene, name)
            foot = apply(invert(region.pose), underside(scene.map, scene.world.items[name]))
            assert foot[2] == pytest.approx(0, abs=1e-6)
            roles[region.role] += 1
            deep, lying = deep + (foot[1] > 0.1), lying + (tilt_of(pose) > 1)
            touching += any(near.get((name, other), 1) < 0.003 for other in scene.world.items)
    assert set(roles) == {"shelf", "drawer", "surface"}
    assert min(deep, lying, touching) >= 12


def test_more_things_move_none_that_were_there(load):
    plain, few, many = (
        load({"extends": "kitchen", "clutter": n, "objects": {"tomato": {"in": "random"}}}, 3) for n in (0, 6, 20)
    )
    original = load_scene("kitchen", 3)
    assert poses(plain, original.world.items) == poses(original, original.world.items)
    assert poses(many, plain.world.items) == poses(plain, plain.world.items)
    assert poses(many, few.world.items) == poses(few, few.world.items)
    assert len(many.world.items) == len(original.world.items) + 21
    assert set(plain.map.kinds) == set(original.map.kinds)


def test_clutter_is_of_no_kind_that_the_scene_uses_and_the_map_does_not_tell_which_were_drawn(load):
    content = ROOM | {"kinds": {"can": {"box": [0.1, 0.1, 0.1]}}, "objects": {"cup": {"kind": "mug", "on": "table"}}}
    one, many = load(content | {"clutter": 1}), load(content | {"clutter": 25})
    kinds = {many.world.items[name].kind for name in many.clutter}
    assert len(kinds) == 11 and kinds.isdisjoint({"can", "mug", "tomato", "carrot", "onion", "potato"})
    assert list(one.map.kinds) == list(many.map.kinds)
    assert many.map.kinds["can"].size == pytest.approx([0.1, 0.1, 0.1])


def test_nothing_random_goes_where_the_user_says_that_nothing_is(load):
    fixtures = {name: {"search": False} for name in ("fridge", "cabinet", "small_cabinet", "cupboard")}
    scene = {"extends": "pantry", "fixtures": fixtures, "objects": {"carrot": {"in": "random"}}}
    assert {place(load(scene, seed), "carrot")[0].owner for seed in range(6)} == {"drawer"}


def test_located_leaves_only_the_objects_regions_to_search_and_moves_nothing(load):
    objects = {"carrot": {"in": "random"}, "salt_shaker": {"in": "pot"}}
    plain, told = (
        load({"extends": "pantry", "clutter": 5, "objects": objects, "located": names}, 2)
        for names in ([], ["carrot", "salt_shaker"])
    )
    searched = {name for name, region in told.map.regions.items() if not region.exempt}
    assert searched == {place(plain, "carrot")[0].name, "right_counter"}
    assert all(np.array_equal(item.pose, told.world.items[name].pose) for name, item in plain.world.items.items())
    with pytest.raises(InputError, match="located: unknown object 'carot'"):
        load({"extends": "pantry", "objects": objects, "located": "carot"})


def test_a_fixture_called_random_is_still_a_place(load):
    fixtures = ROOM["fixtures"] | {"random": {"type": "counter", "at": [2, 0], "size": [0.6, 0.6, 0.9]}}
    scene = load(ROOM | {"fixtures": fixtures, "objects": {"mug": {"on": "random", "side": "left"}}})
    assert place(scene, "mug")[0].name == "random"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"clutter": -1}, "clutter"),
        (
            {"clutter": 60, "fixtures": {"stool": {"type": "table", "at": [0, 0], "size": [0.3, 0.3, 0.5]}}},
            r"clutter: only \d+ more things fit, not 60",
        ),
        ({"objects": {"mug": {"in": "random", "at": [0, 0.1]}}}, "objects.mug.in: random draws the spot"),
        ({"objects": {"mug": {"in": "randm"}}}, "Did you mean 'random'"),
        (
            {"kinds": {"crate": {"box": [0.7, 0.7, 0.2]}}, "objects": {"crate": {"in": "random"}}},
            "fits in no shelf or drawer",
        ),
    ],
)
def test_what_cannot_be_filled_is_refused_with_the_cause(load, changes, message):
    with pytest.raises(InputError, match=message):
        load(ROOM | changes)
