"""The vocabulary, the bindings and plan validation."""

from dataclasses import replace

import pytest
from toy_world import ToyWorld, toy_map

from eafg_core.domain.bundled import PREDICATES
from eafg_core.domain.predicate import Effects, Predicate
from eafg_core.evidence.bindings import Grounding
from eafg_core.evidence.plan_validation import simulate
from eafg_core.evidence.requirements import lacking_fixtures
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.ports import PlanRequest
from eafg_core.randomness import keyed
from eafg_core.reasoning.port import Binding, Need, Requirements
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal, literal

WORDS = Vocabulary(toy_map(), {name: name for name in ("pot", "pot_lid", "onion", "salt_shaker")})


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("", "not a literal"),
        ("opened(cooler_door) and more", "not a literal"),
        ("stirred(pot)", "no predicate stirred"),
        ("on(onion)", "on(object, surface)"),
        ("opened(cooler)", "cooler_door"),
        ("turned_on(range)", "range_left_knob"),
        ("in(onion, bench)", "bench is no space"),
        ("on(onion, pot)", "pot is no surface"),
        ("sprinkled(onion, pot)", "onion is no shaker"),
        ("filled(onion)", "onion is no container"),
        ("in(pot, pot)", "twice"),
        ("holding(carrot)", "carrot has not been seen"),
    ],
)
def test_a_refusal_says_what_is_wrong(text, hint):
    assert hint in WORDS.read(text).reason


def test_case_and_spaces_in_a_name_are_forgiven():
    assert WORDS.read(" On( Pot Lid , POT ) ") == literal("on", "pot_lid", "pot")


def test_a_new_predicate_brings_its_own_types_and_evidence_flag():
    added = (Predicate("sniffed", ("object",), "", evidence=True), Predicate("stirred", ("container",), ""))
    words = replace(WORDS, predicates=(*PREDICATES, *added))
    assert words.read("sniffed(onion)", evidence=True) == literal("sniffed", "onion")
    assert words.read("stirred(pot)") == literal("stirred", "pot")
    assert isinstance(words.read("stirred(pot)", evidence=True), Refusal)


def test_a_suggestion_cannot_starve_a_need_that_has_no_other_object():
    world = ToyWorld({"carrot": "bench", "onion": "bench"}).truth.world
    needs = (Need("vegetable", ("carrot", "onion")), Need("root", ("carrot",)))
    assert set(Grounding(toy_map(), Requirements(needs), world).bind([Binding("vegetable", "carrot")])) == {
        Binding("vegetable", "onion"),
        Binding("root", "carrot"),
    }


def test_one_object_meets_one_need_and_a_required_need_comes_first():
    world = ToyWorld({"carrot": "bench"}).truth.world
    needs = (Need("carrot", ("carrot",), optional=True), Need("root", ("carrot",)))
    assert Grounding(toy_map(), Requirements(needs), world).bind() == (Binding("root", "carrot"),)


def test_water_needs_a_sink_whether_or_not_the_model_says_so():
    whole = toy_map()
    dry = replace(whole, fixtures={name: part for name, part in whole.fixtures.items() if part.type != "sink"})
    requirements = Requirements(literals=("filled(pot)",), fixtures=("Stoves", "burner"))
    assert [lacking_fixtures(each, PREDICATES, requirements) for each in (whole, dry)] == [[], ["sink"]]


def test_a_users_predicate_says_what_it_needs_of_a_fixture():
    dry = replace(toy_map(), fixtures={})
    rinsed = Predicate("rinsed", ("object",), "", needs="water")
    assert lacking_fixtures(dry, (*PREDICATES, rinsed), Requirements(literals=("rinsed(onion)",))) == ["sink"]


@pytest.mark.parametrize(
    ("effects", "kept"),
    [
        (None, set()),
        (Effects(), {"on(onion, bench)", "on(pot_lid, pot)"}),
        (Effects(moves=(0,)), {"on(pot_lid, pot)"}),
        (Effects(uncovers=(1,)), {"on(onion, bench)"}),
    ],
)
def test_a_users_predicate_is_checked_by_its_own_effects(effects, kept):
    words = replace(WORDS, predicates=(*PREDICATES, Predicate("shown", ("object", "container"), "", effects=effects)))
    start = frozenset(map(Literal.parse, ("on(onion, bench)", "on(pot_lid, pot)")))
    assert set(map(str, simulate(words, start, [literal("shown", "onion", "pot")]))) == {*kept, "shown(onion, pot)"}


@pytest.mark.parametrize("seed", range(30))
def test_what_plan_validation_is_sure_of_holds_when_the_list_is_carried_out(seed):
    choices = ["in(onion, pot)", "in(onion, cooler)", "on(onion, bench)", "filled(pot)", "heated(pot)"]
    choices += [f"on(pot, {place})" for place in ("trough", "bench", "range_left_burner", "range_right_burner")]
    choices += [f"turned_{how}({what})" for how in ("on", "off") for what in ("tap", "range_left_knob")]
    choices += ["opened(cooler_door)", "closed(cooler_door)"]
    subgoals = [Literal.parse(text) for text in keyed(seed, "list").choice(choices, 7)]
    world = ToyWorld({"pot": "bench", "onion": "cooler"})
    sure = simulate(Vocabulary.of(world.map, world.truth.world), facts(world.map, world.truth.world), subgoals)
    for subgoal in subgoals:
        if str(subgoal) not in world.facts:
            world.execute(world.plan(PlanRequest(world.map, world.truth, None, subgoal, seed)))
    assert subgoals[-1] in sure
    assert set(map(str, sure)) <= world.facts
