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
    assert (sighting.first_frame, sighting.last_frame, sighting.weight) == (1, 6, 4.0)
    assert mind.belief.robot.base == facing(TARGET).base


def test_noise_is_averaged_out_and_a_lid_stays_on():
    rng, mind, errors = np.random.default_rng(0), Mind(), []
    for frame in range(16):
        missed = [POT.name] if frame % 4 == 1 else [LID.name] if frame % 4 == 3 else []
        mind.look(jittered(world_of(POT, LID), rng, 0.005), TARGET, rng.uniform(-0.4, 0.4), missed=missed)
        assert cover_of(MAP, mind.belief.world, "pot") == "pot_lid"
        errors.append(error(mind, POT))
    assert np.mean(errors[6:]) < 0.004


@pytest.mark.parametrize(("offset", "weight", "taken"), [(0.1, 0.9, 1), (0.1, 0.2, 0), (0.015, 0.1, 0), (0.01, 1, 0.5)])
def test_a_detection_replaces_is_averaged_or_is_ignored(offset, weight, taken):
    mind, frame = Mind(), photograph(world_of(POTATO), facing(TARGET))
    mind.take(frame, Detections((Detection(POTATO, 1.0),)))
    flipped = replace(POTATO, pose=moved(POTATO, offset).pose @ upright(0, 0, 0, np.pi))
    mind.take(frame, Detections((Detection(flipped, weight),)))
    assert mind.items["potato"].pose == pytest.approx(moved(POTATO, offset * taken).pose)


def test_an_object_is_dropped_only_when_its_place_is_seen_to_be_empty():
    mind = Mind(POTATO)
    mind.look(world_of(moved(POTATO, 0.0, 0.012)), TARGET, missed=["potato"])
    mind.look(world_of(standing("cereal_box", "right_counter", 0.0, -0.2, np.pi / 2)), TARGET)
    assert surprises(MAP, mind.belief, [POTATO]) == ()
    mind.look(world_of(), TARGET)
    assert not mind.items and not mind.belief.sightings
    assert surprises(MAP, mind.belief, [POTATO]) == ("potato",)


def test_a_surprise_is_more_than_six_millimetres_symmetry_aside():
    belief, flipped = Mind(POTATO).belief, replace(POTATO, pose=POTATO.pose @ upright(0.005, 0, 0, np.pi))
    assert surprises(MAP, belief, [flipped]) == ()
    assert surprises(MAP, belief, [moved(POTATO, 0.007)]) == ("potato",)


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
