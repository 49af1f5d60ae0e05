"""The list of household things, against everyday knowledge and the bundled kinds' real shapes."""

import numpy as np
import pytest

from eafg_core.evidence.household import Trait, household, is_listed, least_size, spoken, traits_of
from eafg_core.evidence.lexicon import lexicon
from eafg_core.files import DATA
from eafg_core.perception.segmenters.captions import listed_captions
from eafg_core.world.kinds import bundled_kinds


def test_the_list_and_the_lexicon_have_the_same_things():
    known, things = lexicon(), household()
    named = {guise.thing for guise in things.guises}
    assert named <= known.thing.names
    assert things.any_size.union(things.rare, *things.traits.values()) <= named
    assert [name for name in known.thing.names - known.unspoken if not least_size(spoken(name))] == []


def test_every_caption_comes_embedded():
    """`make embeddings` mends this."""
    (path,) = (DATA / "text_embeddings").iterdir()
    with np.load(path) as stored:
        assert set(stored["texts"].tolist()) == set(listed_captions())


@pytest.mark.parametrize(
    "phrase", ["spam", "jello", "coffee can", "windex bottle", "rubiks cube", "power drill", "red mug", "tomato soup"]
)
def test_everyday_phrases_are_listed(phrase):
    assert is_listed(phrase)
    assert least_size(phrase)


@pytest.mark.parametrize("phrase", ["musturd", "musturd bottle", "flux capacitor", "gadget", ""])
def test_a_strange_word_is_not_listed_and_has_no_size(phrase):
    assert not is_listed(phrase)
    assert least_size(phrase) is None


@pytest.mark.parametrize("phrase", ["mini jar", "tea bag", "apple slice", "chopped onion", "toy hammer"])
def test_a_small_form_does_not_take_the_size_of_the_ordinary_one(phrase):
    assert least_size(phrase) is None


@pytest.mark.parametrize("name", sorted(bundled_kinds()))
def test_no_bundled_kind_is_under_its_least_size(name):
    assert (np.sort(bundled_kinds()[name].size)[::-1] >= least_size(spoken(name))).all()


def test_a_class_is_as_small_as_its_smallest_member_and_a_package_narrows_it():
    assert least_size("fruit") <= least_size("cherry") < least_size("apple")
    assert least_size("mustard") < least_size("mustard bottle") == least_size("bottle of mustard")
    assert least_size("canned meat") == least_size("meat can") == least_size("spam")


@pytest.mark.parametrize(("thing", "sort"), [("bread", "bun"), ("chicken", "chicken wing"), ("can", "tomato paste")])
def test_a_thing_is_as_small_as_any_sort_that_would_do(thing, sort):
    assert (np.array(least_size(thing)) <= least_size(sort)).all()


def test_traits():
    assert traits_of("saucepan") == {Trait.CONTAINER, Trait.UPRIGHT}
    assert traits_of("pot lid") == {Trait.COVER}
    assert traits_of("tuna") == {Trait.PACKAGED}
    assert traits_of("banana") == set()
