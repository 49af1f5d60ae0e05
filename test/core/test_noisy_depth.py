"""Coverage under depth with noise and holes, and with no labels."""

import math
from dataclasses import replace

import numpy as np
import pytest
from camera_stand import MAP, NOISY, Mind, capture, facing, standing, world_of

from eafg_core.perception.depth_filter import steadied
from eafg_core.perception.fixture_segmentation import with_furniture
from eafg_core.perception.temporal_filter import FRAMES, MOST_FRAMES, averaged, with_mean_colour

COUNTER = (3.96, 0.3, 0.9)
SMALL = ("carrot", "onion", "potato", "tomato", "salt_shaker", "chicken_leg")


def test_the_simulated_sensor_has_the_noise_and_the_holes_that_were_asked_for():
    state = facing(COUNTER, back=1.2)
    exact, frame = capture(world_of(), state).depth, capture(world_of(), state, NOISY)
    valid = frame.depth > 0
    assert frame.labels is None and 0.05 <= 1 - valid[exact > 0].mean() < 0.06
    assert np.std((frame.depth - exact)[valid] / exact[valid] ** 2) == pytest.approx(0.002, rel=0.05)
    assert np.abs(frame.depth * 1000 - np.rint(frame.depth * 1000)).max() < 1e-3


@pytest.mark.parametrize("noise", [0.0, 0.001, 0.004])
def test_the_slack_that_a_frame_shows_covers_its_true_error(noise):
    state = facing(COUNTER, back=0.8)
    exact = capture(world_of(), state).depth
    depth, _, doubt = capture(world_of(), state, NOISY.model_copy(update={"depth_noise": noise})).steady
    error = np.abs(depth - exact)[depth > 0] - doubt * depth[depth > 0] ** 2
    assert np.mean(error > 0.001) < 0.01 and doubt < 2.2 * noise + 0.001


@pytest.mark.parametrize("nothing", [0.0, -1.0, math.nan, math.inf])
def test_only_holes_up_to_a_centimetre_are_bridged(nothing):
    depth = np.ones((100, 100), np.float32)
    depth[10:15, 10:60] = depth[50:56, 50:56] = nothing
    steady = steadied(depth, focal=500.0)
    assert (steady.bridged[10:15, 10:60] == 1).all() and not steady.bridged[50:56, 50:56].any()
    assert not steady.depth[10:15, 10:60].any()


def test_an_empty_counter_is_cleared_but_not_where_depth_is_always_missing():
    mind, blind = Mind(), Mind()
    for seed in range(3):
        frame = capture(world_of(), facing(COUNTER, back=0.9), NOISY, seed)
        mind.take(frame)
        depth = frame.depth.copy()
        depth[210:270, 280:360] = 0
        blind.take(replace(frame, depth=depth))
    assert mind.cleared("right_counter", "carrot") and not blind.cleared("right_counter", "carrot")
    assert not any(map(mind.coverage.is_unexplained, MAP.regions))


@pytest.mark.parametrize("seed", range(6))
def test_no_region_is_cleared_where_an_unnamed_object_stands(seed):
    """Not even for a kind that is far too large to be it, and however many noisy frames there are."""
    rng = np.random.default_rng(seed)
    region = ("right_counter", "cabinet_shelf", "fridge_shelf_2")[seed % 3]
    x, y = rng.choice([-1, 1], 2) * (np.array(MAP.regions[region].size[:2]) / 2 - 0.076)
    item, mind = standing(SMALL[seed], region, x, y, rng.uniform(0, math.tau)), Mind()
    for number in range(5):
        state = facing(MAP.regions[region].pose[:3, 3], rng.uniform(-0.3, 0.3), back=0.8 + 0.3 * number)
        mind.take(capture(world_of(item), state, NOISY, number))
    assert not mind.cleared(region, item.kind) and not mind.cleared(region, "cereal_box")


def test_noise_does_not_show_through_a_pots_wall():
    pot = standing("pot", "right_counter")
    mind = Mind(pot)
    for seed in range(5):
        mind.take(capture(world_of(pot), facing(COUNTER, 0.3 * seed - 0.6, back=2.2), NOISY, seed))
    assert not mind.cleared("pot", "carrot") and not mind.coverage.is_unexplained("pot")


def test_the_map_labels_the_furniture_as_the_simulator_does():
    world, state = world_of(standing("mug", "left_counter")), facing((2.2, 0.3, 1.0), back=1.3)
    frames = capture(world, state), with_furniture(MAP, capture(world, state, NOISY), world.joints)[0]
    true, ours = (np.array(["", *(x.name for x in frame.legend)])[frame.labels] for frame in frames)
    assert np.mean(ours[ours != ""] == true[ours != ""]) > 0.93 and np.mean(ours[true == "mug"] == "") > 0.6


@pytest.mark.parametrize("count", [FRAMES, MOST_FRAMES])
def test_the_mean_of_still_frames_has_less_slack_and_that_still_covers_its_error(count):
    state, world = facing(COUNTER, back=1.4), world_of(standing("milk_carton", "right_counter"))
    exact, frames = capture(world, state).depth, [capture(world, state, NOISY, seed) for seed in range(count)]
    depth, _, doubt = averaged(frames).steady
    assert doubt < 1.2 * frames[0].steady.doubt / math.sqrt(count)
    assert (depth > 0).sum() > 0.95 * (frames[0].steady.depth > 0).sum()
    assert np.mean((depth - exact - doubt * depth**2)[depth > 0] > 0.001) < 0.005
    moved = [*frames[1:], capture(world, facing(COUNTER, back=1.39), NOISY)]
    assert averaged(moved) is moved[-1]


def test_the_mean_colour_has_less_noise_and_no_trace_of_what_has_moved():
    state, rng = facing(COUNTER, back=1.4), np.random.default_rng(0)
    exact, moved = capture(world_of(), state), capture(world_of(), facing(COUNTER, back=1.39))
    noisy = ((exact.colour + rng.normal(0, 5, exact.colour.shape)).clip(0, 255).round() for _ in range(FRAMES))
    last, *earlier = (replace(exact, colour=colour.astype(np.uint8)) for colour in noisy)
    earlier[0].colour[100:140, 100:140] ^= 128
    before, after = (frame.colour - exact.colour.astype(float) for frame in (last, with_mean_colour(last, earlier)))
    assert after.std() < 1.1 * before.std() / math.sqrt(FRAMES) and np.abs(after[100:140, 100:140]).max() < 16
    assert np.array_equal(with_mean_colour(last, [moved]).colour, last.colour)
