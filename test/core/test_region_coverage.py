"""Coverage is sound, and useful, on rendered frames."""

import math
from dataclasses import replace

import numpy as np
import pytest
from camera_stand import MAP, OPEN, Mind, facing, jittered, photograph, standing, world_of

from eafg_core.errors import InputError
from eafg_core.world.state import Item, regions, with_joint
from eafg_core.world.transforms import apply, shift, upright

CLOSED = dict.fromkeys(OPEN, 0.0)
POT = standing("pot", "right_counter", 0.0, -0.1)
VIEWS = ((0.0, 0.8), (0.45, 0.7), (-0.3, 0.7))


def middle(region, world=None):
    return regions(MAP, world or world_of())[region].pose[:3, 3]


@pytest.mark.parametrize("seed", range(18))
def test_a_region_that_holds_a_carrot_is_not_cleared_until_the_carrot_is_believed(seed):
    rng = np.random.default_rng(seed)
    region = ("fridge_shelf", "fridge_shelf_2", "right_counter")[seed % 3]
    occluder = standing(
        str(rng.choice(["milk_carton", "cereal_box"])), region, rng.uniform(-0.2, 0.2), -0.1, math.pi / 2
    )
    yaw = rng.choice([0.0, math.pi / 2, rng.uniform(-math.pi, math.pi)])
    # From touching the occluder to a little behind it.
    behind = 0.035 + 0.019 + 0.075 * abs(math.sin(yaw)) + rng.choice([0.0, rng.uniform(0.0, 0.08)])
    carrot = Item(
        "carrot",
        "carrot",
        shift(rng.uniform(-0.02, 0.02), behind) @ occluder.pose @ upright(0, 0, 0, yaw - math.pi / 2),
    )
    mind, noise = Mind(), rng.choice([0.0, 0.005])
    for _ in range(5):
        missed = ["carrot"] * (seed % 5 > 0) + [occluder.name] * (rng.random() < 0.2)
        world = jittered(world_of(occluder, carrot), rng, noise)
        mind.look(world, middle(region), rng.uniform(-0.3, 0.6), rng.uniform(0.7, 1.6), missed)
        assert "carrot" in mind.items or not mind.cleared(region, "carrot")


@pytest.mark.parametrize("seed", range(15))
def test_an_unlabelled_carrot_that_touches_the_near_wall_is_never_ruled_out(seed):
    rng, name = np.random.default_rng(seed), ("pot", "sink", "drawer_bottom")[seed % 3]
    region, kind = regions(MAP, world_of(POT))[name], MAP.kinds["carrot"]
    pose = upright(rng.uniform(-0.03, 0.03), 0.0, 0.0, rng.uniform(-0.12, 0.12) + math.pi * (seed % 2))
    while all(region.contains(point) for point in apply(region.pose @ shift(y=-0.001) @ pose, kind.vertices)):
        pose = shift(y=-0.001) @ pose
    mind, world = Mind(), world_of(POT, Item("carrot", "carrot", region.pose @ pose))
    # From afar it cannot show at all, and then ever more of it does.
    for back in np.sort(rng.uniform(0.35, 0.55, 5))[::-1] + 0.47 * (name == "drawer_bottom"):
        mind.look(world, region.pose[:3, 3], rng.uniform(-0.2, 0.2), back, ["carrot"])
        assert not mind.cleared(name, "carrot")


@pytest.mark.parametrize(("region", "back"), [("pot", 0.38), ("sink", 0.38), ("drawer_bottom", 0.85)])
@pytest.mark.parametrize("noise", [0.0, 0.005])
def test_what_has_a_lip_clears_from_close_beside_it(region, back, noise):
    rng, mind = np.random.default_rng(0), Mind()
    for aside in (0.0, 0.2, -0.2):
        mind.look(jittered(world_of(POT), rng, noise), middle(region, world_of(POT)), aside, back, heading=0.0)
    assert mind.cleared(region, "carrot")


def test_the_inside_of_a_closed_pot_blocks_the_pot_but_not_the_counter():
    mind, world = (
        Mind(joints=CLOSED),
        world_of(POT, Item("pot_lid", "pot_lid", POT.pose @ shift(z=0.16)), joints=CLOSED),
    )
    for aside, back in ((0.0, 1.0), (1.7, 0.4), (-1.7, 0.4)):
        mind.look(world, POT.pose[:3, 3], aside, back)
    assert mind.cleared("right_counter", "chicken_leg")
    assert not mind.cleared("pot", "chicken_leg") and not mind.coverage.glimpsed("pot")


@pytest.mark.parametrize("region", [name for name in MAP.regions if not MAP.regions[name].lip])
def test_an_empty_shelf_or_counter_clears_in_three_views(region):
    mind = Mind()
    assert not mind.cleared(region, "carrot") and mind.coverage.share_seen(region) == 0
    for aside, back in ((0.0, 1.9), (0.3, 0.9), (-0.15, 0.9)):
        mind.look(world_of(), middle(region), aside, back)
    assert mind.cleared(region, "carrot", "chicken_leg", "salt_shaker")
    assert mind.coverage.glimpsed(region)


@pytest.mark.parametrize("seed", range(4))
def test_a_shelf_with_objects_clears_under_noise_and_missed_labels(seed):
    rng = np.random.default_rng(seed)
    items = [standing("chicken_leg", "fridge_shelf", 0.1, -0.18, 1.5), standing("onion", "fridge_shelf", -0.1, -0.15)]
    mind = Mind()
    for view, (aside, back) in enumerate(VIEWS):
        missed = [items[seed % 2].name] if view == seed else []
        mind.look(jittered(world_of(*items), rng, 0.005), middle("fridge_shelf"), aside, back, missed)
    assert set(mind.items) == {"chicken_leg", "onion"}
    assert mind.cleared("fridge_shelf", "carrot")


def test_unexplained_depth_lasts_until_it_is_seen_through_or_explained():
    world, target = world_of(standing("onion", "right_counter")), middle("right_counter")
    for later in (world, world_of()):
        mind = Mind()
        mind.look(world, target, missed=["onion"])
        mind.look(later, middle("fridge_shelf"))
        grid = mind.coverage.grids["right_counter"]
        cells = grid.centres(MAP.regions["right_counter"])[grid.unexplained]
        assert len(cells) and np.linalg.norm(cells - target, axis=1).max() < 0.09
        assert not (grid.seen & grid.unexplained).any() and not mind.cleared("right_counter", "cereal_box")
        mind.look(later, target)
        assert not mind.coverage.grids["right_counter"].unexplained.any()


def test_a_closed_store_shows_nothing_and_its_grids_stay_the_same_objects():
    mind = Mind(joints=CLOSED)
    before = mind.coverage.grids
    for region in ("cabinet_shelf", "fridge_shelf", "drawer_bottom"):
        mind.look(world_of(joints=CLOSED), middle(region), back=0.7)
        assert not mind.coverage.glimpsed(region) and not mind.cleared(region)
    assert mind.coverage.grids["cupboard_shelf"] is before["cupboard_shelf"]


def test_the_robot_and_the_furniture_explain_their_own_depth_without_labels():
    mind, state = Mind(), facing(middle("right_counter"), back=0.45)
    arm = dict(
        zip(state.joints, (state.joints["torso_lift_joint"], 0.0, -0.1, 0.0, -0.2, 0.0, -0.2, 0.0), strict=False)
    )
    frame = photograph(world_of(), replace(state, joints={**state.joints, **arm}))
    mind.take(replace(frame, labels=None, legend=()))
    assert not any(grid.unexplained.any() for grid in mind.coverage.grids.values())
    assert mind.coverage.glimpsed("right_counter") and not mind.cleared("right_counter", "carrot")


def test_what_was_seen_of_a_drawer_goes_in_with_it():
    mind = Mind()
    mind.look(world_of(), middle("drawer_bottom"), back=0.83)
    mind.belief = replace(mind.belief, world=with_joint(MAP, mind.belief.world, "drawer_slide", 0.0))
    mind.look(world_of(joints=mind.belief.world.joints), middle("drawer_bottom"))
    assert mind.cleared("drawer_bottom", "carrot")


def test_kinds_too_big_for_a_region_cannot_hide_there_but_unknown_ones_can():
    mind = Mind(joints=CLOSED)
    assert mind.cleared("drawer_bottom", "pot")
    # Upright they are too tall for it.
    assert not mind.cleared("drawer_bottom", "cereal_box") and not mind.cleared("drawer_bottom", "milk_carton")
    assert not mind.cleared("drawer_bottom", "thimble") and not mind.cleared("drawer_bottom")
    with pytest.raises(InputError, match="drawer_bottom"):
        mind.cleared("drawer_botom")
