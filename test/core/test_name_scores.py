"""What comes before and after the naming model, with no model: crops, sizes, and probabilities from logits."""

import numpy as np
import pytest

from eafg_core.errors import InputError
from eafg_core.perception.segmenters import loading
from eafg_core.perception.segmenters.captions import captions_for, scores_from
from eafg_core.perception.segmenters.masked_crop import masked_crop
from eafg_core.perception.segmenters.name_prior import Extents, size_odds
from eafg_core.perception.segments import Segment


def probability(phrase, likeness, extents=None):
    """For a crop that is like these captions by so many nats, and far from all others."""
    captions = captions_for([phrase])
    assert set(likeness) <= set(captions)
    logits = np.array([likeness.get(caption, -20.0) for caption in captions], np.float32)
    return next(s.probability for s in scores_from(logits, size_odds(extents), [phrase]) if s.name == phrase)


def test_unrelated_names_share_as_in_a_softmax():
    assert probability("banana", {"banana": np.log(3), "carrot": 0}) == pytest.approx(0.75, abs=1e-4)


def test_a_thing_is_not_outvoted_by_its_package_its_synonym_or_its_like():
    assert probability("mustard", {"bottle of mustard": 0, "jar of mustard": 0, "plastic bottle": 1}) > 0.8
    assert probability("skillet", {"frying pan": 3, "skillet": 0}) > 0.99
    assert probability("cup", {"cup": 0, "mug": 0}) > 0.7


def test_a_class_takes_its_members_and_a_member_does_not_take_its_class():
    assert probability("fruit", {"apple": 0, "pear": 0}) > 0.99
    assert probability("can", {"can of tuna": 0}) > 0.99
    assert probability("tuna", {"tin can": 0}) < 0.01
    assert probability("tomato soup", {"can of soup": 3, "can of tomato soup": 0}) < 0.1


def test_a_named_package_must_be_that_package():
    assert probability("meat can", {"can of spam luncheon meat": 0}) > 0.99
    assert probability("tomato can", {"tomato": 0}) < 0.01


def test_size_tells_apart_what_a_crop_cannot():
    alike = {"apple": 0, "cherry": 0}
    assert probability("apple", alike, Extents(0.08, 0.075, 0.002)) > 0.95
    assert probability("apple", alike, Extents(0.02, 0.02, 0.001)) < 0.1


def test_a_banana_may_be_seen_end_on():
    alike = {"banana": 0, "egg": 0}
    assert probability("banana", alike, Extents(0.045, 0.04, 0.002)) == pytest.approx(0.5, abs=0.01)


def test_a_crop_at_the_edge_of_a_dim_picture_shows_the_segment_and_not_its_neighbour():
    image, mask = np.full((100, 120, 3), 100, np.uint8), np.zeros((100, 120), bool)
    image[:30, :20], mask[:30, :20], image[:30, 28:40] = (100, 0, 0), True, (0, 0, 100)
    crop = masked_crop(image, Segment.of(mask), 224).astype(int)
    assert crop[112, 112].tolist() == [220, 0, 0]
    assert crop[..., 0].min() == 220


@pytest.mark.parametrize("value", [0, 255])
def test_a_segment_may_fill_a_blank_picture(value):
    crop = masked_crop(np.full((300, 400, 3), value, np.uint8), Segment.of(np.ones((300, 400), bool)), 224)
    assert crop.shape == (224, 224, 3)
    assert (crop == value).all()


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(loading, "find_spec", lambda package: None)
    with pytest.raises(InputError, match=r"pip install '\.\[vision\]'"):
        loading.folder_of("some/model")
