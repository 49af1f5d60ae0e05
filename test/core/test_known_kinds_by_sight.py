"""A mask with no sure name becomes a known kind only if that kind's shape and colours are what the frame shows."""

from dataclasses import replace

import camera_stand
import numpy as np
import pytest
from camera_stand import MAP, SCENE, capture, facing, standing, world_of

from eafg_core.perception.frame import Detections
from eafg_core.perception.known_objects import identified
from eafg_core.perception.segments import Segment
from eafg_core.world.transforms import shift
from eafg_core.world.views import Score
from eafg_sim.scenes.scene_spec import Faults

STATE = facing((3.96, 0.2, 0.9), back=0.6)
ROUGH = Faults(depth_noise=0.002, depth_holes=0.05, depth_unit="mm", blur=0.8, colour_noise=0.02, light=0.7)
UNSURE = (Score("toy", 0.2),)


def seen(*items, scores=UNSURE, known=MAP):
    """The known objects, and the segments that are left, when all the items make one mask."""
    frame = capture(world_of(*items), STATE, ROUGH)
    mask = np.isin(frame.labels, [value for value, label in enumerate(frame.legend, 1) if label.kind])
    frame, segment = replace(frame, labels=None, legend=()), replace(Segment.of(mask), scores=scores)
    found, rest = identified(known, frame, world_of(), [segment], Detections())
    return {each.item.kind: each.item for each in found.objects}, rest


def altered(kind, scale=1.0, colour=None):
    def solid(each):
        pose = shift(*each.pose[:3, 3] * (scale - 1)) @ each.pose
        return replace(each, size=tuple(np.multiply(each.size, scale)), pose=pose, colour=colour or each.colour)

    return replace(kind, solids=tuple(map(solid, kind.solids)))


@pytest.mark.parametrize("kind", ["salt_shaker", "pepper_shaker", "chicken_leg", "onion", "milk_carton"])
def test_a_kind_is_told_by_its_shape_and_colours(kind):
    item = standing(kind, "right_counter", yaw=0.5)
    found, rest = seen(item)
    assert list(found) == [kind] and not rest
    assert MAP.kinds[kind].displacement(found[kind].pose, item.pose) < 0.006


@pytest.mark.parametrize("kind", ["salt_shaker", "potato", "milk_carton"])
@pytest.mark.parametrize("change", [{"scale": 1.2}, {"scale": 0.8}, {"colour": (0.4, 0.7, 0.3)}])
def test_a_look_alike_stays_unknown(kind, change, monkeypatch):
    kinds = {**MAP.kinds, kind: altered(MAP.kinds[kind], **change)}
    monkeypatch.setattr(camera_stand, "SCENE", replace(SCENE, map=replace(MAP, kinds=kinds)))
    found, rest = seen(standing(kind, "right_counter"))
    assert not found and [each.scores for each in rest] == [UNSURE]


def test_salt_that_is_named_pepper_is_neither_and_is_ruled_out_as_neither():
    scores = Score("pepper shaker", 0.999), Score("toy", 1e-4), Score("salt shaker", 1e-9)
    found, rest = seen(standing("salt_shaker", "right_counter"), scores=scores)
    assert not found and [score.name for score in rest[0].scores] == ["toy"]


@pytest.mark.parametrize(("scores", "kinds"), [(UNSURE, []), ((Score("salt shaker", 0.999),), ["salt_shaker"])])
def test_only_a_name_parts_two_kinds_that_look_the_same(scores, kinds):
    known = replace(MAP, kinds={**MAP.kinds, "sugar_shaker": replace(MAP.kinds["salt_shaker"], name="sugar_shaker")})
    assert list(seen(standing("salt_shaker", "right_counter"), scores=scores, known=known)[0]) == kinds


def test_a_plain_shape_with_a_sure_other_name_is_not_the_kind():
    assert not seen(standing("potato", "right_counter"), scores=(Score("kiwi", 0.999),))[0]


def test_one_mask_gives_a_pot_and_its_lid_and_its_scores_do_not_pass_to_a_neighbour():
    pot = standing("pot", "right_counter")
    lid = replace(pot, name="pot_lid", kind="pot_lid", pose=pot.pose @ shift(z=0.16))
    assert sorted(seen(pot, lid)[0]) == ["pot", "pot_lid"]
    known = replace(MAP, kinds={"pot": MAP.kinds["pot"]})
    found, rest = seen(pot, standing("carrot", "right_counter", 0.25, -0.1), known=known)
    assert list(found) == ["pot"] and [each.scores for each in rest] == [()]
