"""Whatever the outcome, and whoever wrote its words, a run's reason is one plain sentence that is true."""

import re
from dataclasses import replace

import pytest
from toy_world import S1, S2, ToyWorld

from eafg_core.causes import Cause
from eafg_core.errors import DeviceError
from eafg_core.evidence.phrases import deed, length, state
from eafg_core.evidence.sentences import brief, sentence
from eafg_core.executive.outcome import Conclusion, Outcome, SideEffects
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Proposal, Verdict
from eafg_core.world.literals import literal
from eafg_core.world.plans import Plan

RAMBLING = "I looked (twice (or more)).\nNothing is there! " + "It was dark. " * 200 + "There is no chicken"


def assert_plain(reason):
    assert reason.endswith(".") and not re.search(r"[.!?]\s|\n", reason), reason
    assert not re.search(r"\([^)]*\(|\w\(", reason), reason
    assert len(reason) < 450, reason


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
@pytest.mark.parametrize(
    "faults",
    [{}, {"jammed": ["tap"]}, {"unreachable": ["pot"]}, {"unreachable": ["larder", "cooler"]}, {"slip": 1.0}],
    ids=str,
)
def test_each_outcome_ends_in_one_sentence_with_no_literal(gate, faults):
    assert_plain(ToyWorld(**faults).run(S2, gate).reason)


def test_a_look_that_moved_nothing_does_not_speak_for_the_whole_run():
    world = ToyWorld(unreachable=["larder"])
    reason = world.run(S1).reason
    assert "larder could not be seen in full, since larder is out of reach" in reason
    assert world.planned()[0] != world.planned()[-1] and "did not move" not in reason


def test_a_models_own_reason_is_cut_to_one_sentence_that_keeps_both_ends():
    class Rambling(OfflineReasoner):
        def assess(self, situation):
            return Assessment(Verdict.HALT, RAMBLING)

        def plan_task(self, situation):
            return Proposal(give_up=True, reason=RAMBLING)

    for gate in ("paper", "off"):
        reason = ToyWorld().run(S1, gate, Rambling()).reason
        assert_plain(reason)
        assert reason.startswith("I looked twice (or more); nothing is there") and "there is no chicken" in reason


def test_no_model_is_blamed_for_what_the_offline_rules_cannot_follow():
    for goal, gate in (("juggle the pot", "audited"), ("juggle the pot", "off"), ("open the pot", "audited")):
        conclusion = ToyWorld().run(goal, gate)
        assert conclusion.outcome is Outcome.FAILED and "model failed" not in conclusion.reason, conclusion
        assert conclusion.cause not in (Cause.MODEL_FAILED, Cause.INVALID_REQUIREMENTS)


def test_plans_that_change_nothing_are_told_as_that():
    class Idle(ToyWorld):
        def plan(self, request):
            return Plan(()) if request.subgoal.predicate == "heated" else super().plan(request)

    conclusion = Idle().run(S2)
    assert conclusion.cause is Cause.NO_PROGRESS
    assert "could not heat pot, since the motions for it ran to their end 17 times" in conclusion.reason


def test_side_effects_and_later_remarks_come_before_the_warning():
    effects = SideEffects.of(clause="the robot left door open", warning="LEFT ON: tap. Turn it off by hand.")
    failed = Conclusion.of_failure(DeviceError("no image (camera (left)). Check the cable.")).owning_up(effects)
    assert failed.adding("it rained").reason == (
        "A device failed: no image camera (left); check the cable; the robot left door open; it rained; "
        "LEFT ON: tap; turn it off by hand."
    )
    assert replace(failed, reason="Done.").adding("it rained").reason == "Done; it rained."


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("it is 1.75 m high, e.g. Too high", "it is 1.75 m high, e.g. Too high."),
        ("see error.txt. HTTP 503 came back. I gave up.", "see error.txt; HTTP 503 came back; I gave up."),
        ('It said "no." Then it left', 'It said "no"; then it left.'),
        ("it failed (wiped(sponge, table) is false)", "it failed wiped(sponge, table) is false."),
        ("odd ((( brackets)", "odd ( brackets)."),
    ],
)
def test_other_peoples_text_becomes_one_sentence(text, plain):
    assert sentence(text) == plain == sentence(plain)


def test_a_long_word_is_cut_too():
    assert len(brief("x" * 5000)) <= 300


def test_literals_are_put_in_words_and_a_users_own_are_kept():
    assert deed("in(onion, pot)") == "put onion in pot"
    assert state(literal("opened", "{door}"), true=False) == "{door} is not open"
    assert deed("wiped(sponge, table)") == "achieve wiped(sponge, table)"
    assert deed("on(pot)") == "achieve on(pot)"
    assert [length(each) for each in (0.006, 0.0706, 0.424, 1.75)] == ["6 mm", "7.1 cm", "42 cm", "1.75 m"]
