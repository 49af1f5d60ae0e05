"""Yes, no or unsure from an instance's views."""

import math

import pytest

from eafg_core.evidence.household import Trait
from eafg_core.evidence.matching import Match
from eafg_core.evidence.recognition import best_names, recognised, support, trait_share
from eafg_core.world.views import Box, Score, View


def view(scores, *, metres=0.8, hidden=0.0, bearing=0.0):
    """Of a thing 9 cm across."""
    side = round(0.09 * 525 / metres)
    ranked = tuple(Score(*each) for each in sorted(scores.items(), key=lambda each: -each[1]))
    return View(0, Box("", 0, 0, side, side), side**2, hidden, metres / 525, bearing, ranked)


def around(scores):
    return [view(scores, bearing=bearing) for bearing in (0.0, 1.0, 2.0)]


def turned(*sides):
    """In the hand, by a sixth of a turn from each to the next."""
    return [view(scores, metres=0.58, bearing=n * math.tau / 6) for n, scores in enumerate(sides)]


def test_one_plain_view_settles_it():
    views = [view({"banana": 0.95, "carrot": 1e-4, "tuna": 1e-6})]
    assert [recognised(views, [name]) for name in ("banana", "carrot", "tuna")] == [Match.YES, Match.NO, Match.NO]


def test_silence_rules_nothing_out():
    seen = [view({"banana": 0.95, "carrot": 1e-6})]
    assert recognised([], ["carrot"]) is recognised([view({})], ["carrot"]) is Match.UNSURE
    assert recognised(seen, ["leek"]) is recognised(seen, ["carrot", "leek"]) is recognised(seen, []) is Match.UNSURE


@pytest.mark.parametrize("poor", [{"metres": 1.5}, {"hidden": 0.25}])
@pytest.mark.parametrize("phrase", ["tuna", "vegemite"])
def test_a_poor_view_of_a_package_rules_out_a_banana_and_no_other_package(phrase, poor):
    scores = {"soup": 0.9, phrase: 1e-6, "banana": 1e-6}
    assert recognised([view(scores, **poor)], [phrase]) is Match.UNSURE
    assert recognised([view(scores, **poor)], ["banana"]) is Match.NO
    assert recognised([view(scores)], [phrase]) is Match.NO


def test_a_distant_banana_is_no_package():
    assert recognised([view({"banana": 0.9, "tuna": 1e-6}, metres=1.5)], ["tuna"]) is Match.NO


@pytest.mark.parametrize("glimpse", [{"hidden": 0.6}, {"metres": 5.0}])
def test_a_glimpse_settles_nothing(glimpse):
    views = [view({"banana": 0.99, "apple": 1e-7}, **glimpse)]
    assert recognised(views, ["banana"]) is recognised(views, ["apple"]) is Match.UNSURE


@pytest.mark.parametrize(("phrase", "settled"), [("apple", Match.YES), ("peach", Match.NO)])
def test_other_sides_settle_what_the_same_side_again_does_not(phrase, settled):
    scores = {"apple": 0.6, "tomato": 0.2, "peach": 0.008}
    assert recognised([view(scores)] * 3, [phrase]) is Match.UNSURE
    assert recognised(around(scores), [phrase]) is settled


def test_a_name_that_does_not_lead_is_no_yes():
    assert recognised(around({"orange": 0.5, "peach": 0.45}), ["peach"]) is Match.UNSURE
    assert recognised(around({"mug": 0.4, "cup": 0.5}), ["cup"]) is Match.UNSURE
    assert recognised(around({"pea soup": 0.7, "tomato soup": 0.4}), ["tomato soup"]) is Match.UNSURE


def test_a_package_and_a_class_are_no_rivals():
    assert recognised(turned(*[{"can": 0.6, "tuna": 0.6}] * 6), ["tuna"]) is Match.YES
    assert recognised(around({"fruit": 0.9, "apple": 0.6}), ["apple"]) is Match.YES


@pytest.mark.parametrize(("phrase", "rival"), [("pudding", "gelatin"), ("peach", "orange")])
def test_no_number_of_weak_views_makes_a_yes(phrase, rival):
    assert recognised(turned(*[{phrase: 0.45, rival: 0.1}] * 6), [phrase]) is Match.UNSURE


@pytest.mark.parametrize("phrase", ["rice", "vegemite"])
def test_a_plain_label_outweighs_bare_sides_but_not_another_plain_label(phrase):
    label, bare = {phrase: 0.95, "starch": 0.02}, {"medicine": 0.6, phrase: 0.01}
    assert recognised(turned(label, *[bare] * 5), [phrase]) is Match.YES
    assert recognised(turned(label, bare, {"sugar": 0.9, phrase: 0.01}), [phrase]) is Match.UNSURE


def test_a_phrase_that_is_not_listed_has_no_rival_in_the_name_that_the_list_falls_back_on():
    assert recognised([view({"vegemite": 0.95, "jam": 0.9})], ["vegemite"]) is Match.YES


def test_a_package_that_only_looks_the_part_is_a_yes_once_no_side_has_another_label():
    yellow, honey = {"mustard": 0.7, "glue": 0.1, "honey": 0.003}, {"honey": 0.7, "mustard": 0.1}
    assert recognised(turned(*[yellow] * 4), ["mustard"]) is Match.UNSURE
    assert recognised(turned(*[yellow] * 6), ["mustard"]) is Match.YES
    assert recognised(turned(*[yellow] * 5, honey), ["mustard"]) is Match.UNSURE


def test_a_brand_on_one_side_is_no_yes_for_what_it_is_known_for():
    bare = {"matches": 0.2, "tea": 0.03}
    assert recognised(turned({"tea": 0.8, "carton": 0.05}, *[bare] * 5), ["tea"]) is Match.UNSURE


def test_a_rival_objects_only_from_about_as_near():
    near, spray = turned(*[{"mustard": 0.6, "detergent": 0.1}] * 6), {"spray": 0.84, "mustard": 0.03}
    assert recognised([*near, view(spray, metres=1.2)], ["mustard"]) is Match.YES
    assert recognised([*near, view(spray, metres=0.7)], ["mustard"]) is Match.UNSURE
    far = view({"mustard": 0.95}, metres=1.2)
    assert recognised([far, view({"glue": 0.6, "mustard": 0.1}, metres=0.6)], ["mustard"]) is Match.UNSURE


def test_bare_sides_do_not_rule_out_what_is_packed_alike():
    yellow = {"mustard": 0.7, "glue": 0.1, "honey": 0.001, "tuna": 0.001}
    assert [recognised(turned(*[yellow] * 3), [name]) for name in ("honey", "tuna")] == [Match.UNSURE, Match.NO]
    assert recognised(turned(*[yellow] * 6), ["honey"]) is Match.NO


def test_a_thing_is_not_ruled_out_by_its_like():
    assert recognised(around({"mug": 0.99, "cup": 1e-5}), ["cup"]) is Match.UNSURE


def test_a_label_that_was_read_once_outweighs_the_bare_sides():
    label = view({"sugar": 0.6, "salt": 0.1}, metres=2.0, bearing=3.0)
    assert recognised([*around({"medicine": 0.9, "sugar": 1e-4}), label], ["sugar"]) is Match.UNSURE


def test_a_near_view_outweighs_a_distant_one():
    views = [view({"ball": 0.9, "lemon": 0.05}, metres=2.0), view({"lemon": 0.95, "ball": 0.01}, metres=0.6)]
    assert [score.name for score in best_names(views)] == ["lemon", "ball"]
    assert support(views, ["lemon", "lime"]) > 0.9
    assert recognised(views, ["lemon"]) is Match.YES


def test_a_trait_has_the_share_of_the_names_that_have_it():
    assert trait_share([view({"pot": 0.6, "toaster": 0.2})], Trait.CONTAINER) == pytest.approx(0.75)
    assert trait_share([], Trait.CONTAINER) == 1
