"""What goes back to a model, and what it is told, on the toy world."""

import pytest
from toy_models import Scripted
from toy_world import S1, USUAL, ToyWorld

from eafg_core.causes import Cause
from eafg_core.executive.outcome import Outcome
from eafg_core.reasoning.port import (
    Assessment,
    Binding,
    Need,
    Proposal,
    Rejection,
    Requirements,
    RequirementsReply,
    Verdict,
)

CHICKEN, POT, CARROT = Need("chicken", ("chicken_leg",)), Need("pot", ("pot",)), Need("carrot", ("carrot",))
COOKED = ("in(chicken, pot)", "filled(pot)", "heated(pot)")
SOUP, CARROT_SOUP, BOIL = "make chicken soup", "make chicken soup with carrot", "fill the pot and heat it"


def requiring(*needs, literals=COOKED, **rest):
    return RequirementsReply(Requirements(needs, literals, **rest))


SLIPS = {
    "unknown kind": (
        "haz sopa de pollo",
        requiring(Need("pollo", ("chicken",)), POT, literals=("in(pollo, pot)",)),
        "pollo has the kind chicken, which is not known: write chicken_leg",
    ),
    "misspelt kind": (SOUP, requiring(Need("chicken", ("chiken_leg",)), POT), "write chicken_leg"),
    "one unknown kind of two": (SOUP, requiring(Need("chicken", ("chicken_leg", "tofu")), POT), "the kind tofu"),
    "a fixture by another word": (SOUP, requiring(CHICKEN, POT, fixtures=("hob",)), "the map has no hob: its name"),
    "a need with no literal": (CARROT_SOUP, requiring(CHICKEN, POT, CARROT), "carrot is required, and no literal"),
    "a thing left out": (CARROT_SOUP, requiring(CHICKEN, POT), "the goal names carrot"),
    "a plural left out": ("chicken soup, with carrots", requiring(CHICKEN, POT), "the goal names carrots"),
    "a running tap": (BOIL, requiring(POT, literals=("heated(pot)", "turned_on(tap)")), "leaves the water running"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_goes_back_in_every_round_and_never_gives_a_verdict(slip):
    goal, reply, told = SLIPS[slip]
    world, model = ToyWorld({**USUAL, "carrot": "bench"}), Scripted(requirements=[reply])
    conclusion = world.run(goal, "audited", model)
    assert (conclusion.outcome, conclusion.cause) == (Outcome.FAILED, Cause.INVALID_REQUIREMENTS)
    assert [told in " ".join(asked.feedback) for asked in model.asked["requirements"]] == [False, True, True]
    assert not world.attempts("evidence") + world.attempts("task")


def test_a_burner_with_nothing_on_it_goes_back():
    world = ToyWorld(USUAL)
    knobs = [f"turned_on({name})" for name, joint in world.map.joints.items() if joint.role == "knob"]
    good = requiring(POT, literals=COOKED[1:])
    model = Scripted(
        requirements=[requiring(POT, literals=(*COOKED[1:], *knobs)), good], plan_task=[Proposal(COOKED[1:])]
    )
    model._replies |= {"propose": [Proposal()], "assess": [Assessment(Verdict.READY)]}
    assert world.run(BOIL, "audited", model).outcome is Outcome.COMPLETED
    assert sum("burning with nothing on it" in fault for fault in model.asked["requirements"][1].feedback) == len(knobs)


def test_a_doubt_that_comes_in_the_second_reply_is_asked_about_before_it_halts():
    replies = [requiring(CHICKEN, POT, literals=("stir(pot)",)), requiring(CHICKEN, POT, fixtures=("oven",))]
    model = Scripted(requirements=replies)
    assert ToyWorld(USUAL).run(SOUP, "audited", model).cause is Cause.FIXTURE_ABSENT
    assert "the map has no oven" in model.asked["requirements"][2].feedback[0]


def test_a_doubt_in_the_last_reply_is_no_halt():
    wrong = requiring(CHICKEN, POT, literals=("stir(pot)",))
    model = Scripted(requirements=[wrong, wrong, requiring(CHICKEN, POT, fixtures=("oven",))])
    assert ToyWorld(USUAL).run(SOUP, "audited", model).cause is Cause.INVALID_REQUIREMENTS


@pytest.mark.parametrize(
    ("goal", "reply"),
    [
        (SOUP, requiring(CHICKEN, POT)),
        ("can you make me some chicken soup for dinner", requiring(CHICKEN, POT)),
        ("chicken soup, no onion", requiring(CHICKEN, POT, unwanted=(Need("onion"),), forbidden=("in(onion, pot)",))),
        ("turn on the tap", requiring(literals=("turned_on(tap)",))),
    ],
)
def test_sound_requirements_pass_at_once(goal, reply):
    model = Scripted(
        requirements=[reply], propose=[Proposal()], assess=[Assessment(Verdict.MORE)], plan_task=[Proposal()]
    )
    conclusion = ToyWorld(USUAL).run(goal, "audited", model)
    assert conclusion.outcome is Outcome.COMPLETED
    assert len(model.asked["requirements"]) == 1


def fetching(*assessments):
    need = Need("food", ("onion", "chicken_leg"))
    return Scripted(
        requirements=[requiring(need, literals=("on(food, side_counter)",))],
        propose=[Proposal(("inspected(bench)",))],
        assess=list(assessments),
        plan_task=[Proposal()],
    )


REJECTING = Assessment(Verdict.MORE, rejections=(Rejection("food", "onion", "it is mouldy"),))


def test_the_search_goes_on_past_an_object_that_the_model_rejects():
    world, model = ToyWorld({**USUAL, "onion": "bench"}), fetching(REJECTING, Assessment(Verdict.MORE))
    assert world.run("bring me a bite", "audited", model).outcome is Outcome.COMPLETED
    assert "on(chicken_leg, side_counter)" in world.facts
    assert model.asked["assess"][1].rejections == REJECTING.rejections


def test_a_rejection_is_no_ground_for_a_halt():
    conclusion = ToyWorld({"onion": "bench"}).run("bring me a bite", "audited", fetching(REJECTING))
    assert (conclusion.outcome, conclusion.cause) == (Outcome.INCONCLUSIVE, Cause.UNSURE_MATCH)
    assert "rejected onion with 'it is mouldy'" in conclusion.reason


def test_a_rejection_can_be_taken_back():
    world = ToyWorld({"onion": "bench"})
    model = fetching(REJECTING, Assessment(Verdict.READY, bindings=(Binding("food", "onion"),)))
    assert world.run("bring me a bite", "audited", model).outcome is Outcome.COMPLETED


@pytest.mark.parametrize(
    ("binding", "why"),
    [
        (Binding("second", "onion"), "it meets onion, and an object meets only one need"),
        (Binding("second", "ghost"), "no object of that name has been seen"),
        (Binding("second", "mug"), "it is of the kind mug"),
        (Binding("third", "mug"), "the needs are onion and second"),
    ],
)
def test_a_model_is_told_the_true_reason_why_a_binding_was_not_accepted(binding, why):
    needs = (Need("onion", ("onion",)), Need("second", ("onion",)))
    model = Scripted(
        requirements=[requiring(*needs, literals=("on(onion, bench)", "holding(second)"))],
        propose=[Proposal(("inspected(bench)",))],
        assess=[Assessment(Verdict.MORE, bindings=(Binding("onion", "onion"), binding))],
    )
    ToyWorld({"onion": "bench", "mug": "bench"}).run("sort them", "audited", model)
    assert why in model.asked["assess"][1].feedback[0]


def test_a_model_is_told_which_places_remain_under_audit_alone():
    audited, paper = Scripted(), Scripted()
    world = ToyWorld({name: place for name, place in USUAL.items() if name != "chicken_leg"})
    world.run(S1, "audited", audited)
    ToyWorld(USUAL).run(S1, "paper", paper)
    assert set(world.map.stores) <= set(audited.asked["propose"][0].unsearched)
    assert audited.asked["assess"][-1].unsearched == ()
    assert not any(situation.unsearched for situation in paper.asked["propose"] + paper.asked["assess"])


def test_a_look_that_the_history_lists_as_done_is_not_called_left_out():
    store = ToyWorld(USUAL).map.stores[0]
    look = f"inspected({store})"
    model = Scripted(
        requirements=[requiring(CARROT, literals=(look, "on(carrot, bench)"))],
        propose=[Proposal((look,))],
        assess=[Assessment(Verdict.MORE)],
        plan_task=[Proposal(("on(carrot, bench)",))],
    )
    region = next(name for name, each in ToyWorld(USUAL).map.regions.items() if each.store == store)
    assert ToyWorld({"carrot": region}).run("fetch it", "audited", model).outcome is Outcome.COMPLETED
    assert not any("left out" in fault for asked in model.asked["plan_task"] for fault in asked.feedback)
