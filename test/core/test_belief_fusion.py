"""How frames change the belief."""

from dataclasses import replace

import numpy as np
import pytest
from camera_stand import MAP, OPEN, Mind, facing, jittered, photograph, standing, world_of

from eafg_core.perception.frame import Detection, Detections
from eafg_core.perception.fusion import surprises
from eafg_core.world.facts import facts
from eafg_core.world.literals import literal
from eafg_core.world.state import Hold, Item, cover_of
from eafg_core.world.transforms import apply, shift, transform, upright

POTATO = standing("potato", "right_counter", 0.0, -0.1, 0.4)
POT = standing("pot", "right_counter", 0.0, -0.13, 0.5)
LID = Item("pot_lid", "pot_lid", POT.pose @ shift(z=0.16))
CHICKEN = Item("chicken_leg", "chicken_leg", POT.pose @ shift(z=0.008))
TARGET = POT.pose[:3, 3]


def moved(item, x=0.0, y=0.0):
    return replace(item, pose=shift(x, y) @ item.pose)


def error(mind, item):
    return MAP.kinds[item.kind].displacement(mind.items[item.name].pose, item.pose)


def test_an_object_enters_the_belief_with_the_frame_that_shows_it():
    mind, world = Mind(), world_of(POTATO)
    mind.look(world, MAP.regions["fridge_shelf"].pose[:3, 3])
    assert not mind.items
    for _ in range(6):
        mind.look(world, TARGET)
    sighting = mind.belief.sightings["potato"]
    assert (sighting.first_frame, sighting.last_frame) == (1, 6)
    assert mind.belief.robot.base == facing(TARGET).base


def test_noise_is_averaged_out_and_a_lid_stays_on():
    rng, mind, errors = np.random.default_rng(0), Mind(), []
    for frame in range(16):
        missed = [POT.name] if frame % 4 == 1 else [LID.name] if frame % 4 == 3 else []
        mind.look(jittered(world_of(POT, LID), rng, 0.005), TARGET, rng.uniform(-0.4, 0.4), missed=missed)
        assert cover_of(MAP, mind.belief.world, "pot") == "pot_lid"
        errors.append(error(mind, POT))
    assert np.mean(errors[6:]) < 0.004


def after(*detections):
    """A mind that was given these detections of the potato, each an item and a weight, in turn."""
    mind, frame = Mind(), photograph(world_of(POTATO), facing(TARGET))
    for item, weight in detections:
        mind.take(frame, Detections((Detection(item, weight),)))
    return mind


@pytest.mark.parametrize("seed", range(3))
def test_detections_that_agree_give_their_weighted_mean_symmetry_aside(seed):
    rng = np.random.default_rng(seed)
    offsets, weights = rng.uniform(-0.004, 0.004, (3, 2)), rng.uniform(0.6, 1.0, 3)
    items = [moved(POTATO, *offset) for offset in offsets]
    items[1] = replace(items[1], pose=items[1].pose @ upright(0, 0, 0, np.pi))
    mean = moved(POTATO, *np.average(offsets, axis=0, weights=weights))
    assert after(*zip(items, weights, strict=True)).items["potato"].pose == pytest.approx(mean.pose)


def test_a_long_history_does_not_hold_back_a_nudged_object():
    nudged = moved(POTATO, 0.01)
    # The mean of all the detections would stay 7.5 mm behind.
    assert error(after(*[(POTATO, 1.0)] * 30, *[(nudged, 1.0)] * 10), nudged) < 0.002


def test_a_clear_view_overrules_a_glimpse_whichever_comes_first():
    glimpse, view = (moved(POTATO, 0.1), 0.05), (POTATO, 1.0)
    assert error(after(glimpse, view), POTATO) < 1e-6 and error(after(view, glimpse), POTATO) < 1e-6
    assert error(after(view, (moved(POTATO, 0.015), 0.05)), POTATO) < 1e-6


def test_a_moved_object_is_believed_in_its_new_place_after_one_look():
    mind, there = after(*[(POTATO, 1.0)] * 10), moved(POTATO, 0.1)
    mind.look(world_of(there), TARGET)
    assert error(mind, there) < 0.004


def test_an_object_is_dropped_only_when_its_place_is_seen_to_be_empty():
    mind = Mind(POTATO)
    mind.look(world_of(moved(POTATO, 0.0, 0.012)), TARGET, missed=["potato"])
    mind.look(world_of(standing("cereal_box", "right_counter", 0.0, -0.2, np.pi / 2)), TARGET)
    assert surprises(MAP, mind.belief, [POTATO]) == ()
    mind.look(world_of(), TARGET)
    assert not mind.items and not mind.belief.sightings
    assert surprises(MAP, mind.belief, [POTATO]) == ("potato",)


@pytest.mark.parametrize(
    ("motion", "surprising"),
    [(np.eye(4), False), (upright(0, 0, 0, np.pi), False), (upright(0, 0, 0, np.pi / 2), True), (shift(0.01), True)],
    ids=["left alone", "turned end for end", "turned across", "nudged"],
)
def test_a_look_from_elsewhere_surprises_only_if_the_object_fills_other_space(motion, surprising):
    mind = Mind()
    mind.look(world_of(replace(POTATO, pose=POTATO.pose @ motion)), TARGET, aside=0.4)
    assert surprises(MAP, mind.belief, [POTATO]) == ("potato",) * surprising


def test_unseen_contents_and_a_missed_lid_move_with_their_container():
    mind = Mind(POT, LID, CHICKEN)
    truth = [moved(item, 0.2) for item in (POT, LID, CHICKEN)]
    mind.look(world_of(*truth), TARGET, missed=["pot_lid"])
    assert max(error(mind, item) for item in truth) < 0.004


def test_the_held_object_and_its_riders_keep_their_poses():
    mind = Mind(POT, LID)
    mind.belief = replace(mind.belief, world=replace(mind.belief.world, held=Hold("pot", np.eye(4))))
    for world in (world_of(moved(POT, 0.1), moved(LID, 0.1)), world_of()):
        mind.look(world, TARGET)
        assert mind.items == {"pot": POT, "pot_lid": LID}


@pytest.mark.parametrize("seed", range(6))
def test_what_was_dropped_into_a_container_stays_in_it_however_it_fell(seed):
    rng, mind = np.random.default_rng(seed), Mind(POT, CHICKEN)
    pose = POT.pose @ transform((*rng.uniform(-0.04, 0.04, 2), 0.0), rng.uniform(-1, 1, 3) * (3, 0.7, 3))
    pose[2, 3] += CHICKEN.pose[2, 3] + 0.05 * (seed % 2) - apply(pose, MAP.kinds["chicken_leg"].vertices)[:, 2].min()
    for missed in (["chicken_leg"], [], []):
        mind.look(jittered(world_of(POT, replace(CHICKEN, pose=pose)), rng, 0.005), TARGET, back=0.5, missed=missed)
        assert literal("in", "chicken_leg", "pot") in facts(MAP, mind.belief.world)
    assert not mind.coverage.grids["pot"].unexplained.any()


@pytest.mark.parametrize(("off", "believed"), [(0.03, OPEN["fridge_door"]), (0.4, OPEN["fridge_door"] - 0.4)])
def test_a_door_changes_in_the_belief_only_on_a_clear_disagreement(off, believed):
    mind, world = Mind(), world_of(joints={**OPEN, "fridge_door": OPEN["fridge_door"] - off})
    mind.look(world, MAP.regions["fridge_shelf"].pose[:3, 3], 0.5, 1.6)
    assert mind.belief.world.joints["fridge_door"] == pytest.approx(believed, abs=0.005)


def test_a_lid_that_a_glimpse_put_into_its_pot_is_set_right_by_a_good_view():
    mind, frame = Mind(), photograph(world_of(POT, LID), facing(TARGET))
    sunk = replace(LID, pose=shift(0.1, 0.0, -0.07) @ LID.pose)
    mind.take(frame, Detections((Detection(POT, 0.03), Detection(sunk, 0.01))))
    mind.look(world_of(POT, LID), TARGET)
    assert cover_of(MAP, mind.belief.world, "pot") == "pot_lid"
