"""The audited gate, recovery and finishing, on the toy world."""

import pytest
from toy_models import Dice, Scripted, stubborn
from toy_world import S1, S2, S3, SOUP, USUAL, ToyWorld, toy_map

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.outcome import Outcome
from eafg_core.ports import Execution
from eafg_core.randomness import keyed
from eafg_core.reasoning.port import (
    Assessment,
    Binding,
    Need,
    Proposal,
    Requirements,
    RequirementsReply,
    Status,
    Verdict,
)
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Grip, Plan, Setback, Step, Unsolved
from eafg_core.world.state import Hold
from eafg_core.world.transforms import invert

BAD_MODELS = {
    "halt": lambda seed: stubborn(Verdict.HALT),
    "ready": lambda seed: stubborn(Verdict.READY),
    "more": lambda seed: stubborn(Verdict.MORE),
    "dice": Dice,
}


def scattered(seed: int, *, carrot: bool) -> ToyWorld:
    """Everything anywhere, with two things that no goal asks for."""
    random, places = keyed(seed, "places"), [*toy_map().regions, "pot"]
    names = ["chicken_leg", "salt_shaker", "pepper_shaker", "mug", "onion", *["carrot"] * carrot]
    spots = {name: places[random.integers(len(places) - (name == "chicken_leg"))] for name in names}
    return ToyWorld({"pot": "bench", **spots})


def requiring(*needs: Need, literals: tuple[str, ...], fixtures: tuple[str, ...] = ()) -> RequirementsReply:
    return RequirementsReply(Requirements(needs, literals, fixtures))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", BAD_MODELS)
def test_no_model_causes_a_false_halt(model, seed):
    world = scattered(seed, carrot=True)
    strays = world.facts & {"in(mug, pot)", "in(onion, pot)"}
    assert world.run(S3, "audited", BAD_MODELS[model](seed)).outcome is Outcome.COMPLETED
    assert world.facts >= {*SOUP, "in(carrot, pot)", "turned_off(tap)"}
    assert world.facts & {"in(mug, pot)", "in(onion, pot)"} <= strays
    assert not world.open_doors


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", BAD_MODELS)
def test_no_model_causes_a_false_start(model, seed):
    world = scattered(seed, carrot=False)
    before = world.facts
    conclusion = world.run(S3, "audited", BAD_MODELS[model](seed))
    assert (conclusion.outcome, conclusion.missing, conclusion.uninspected) == (Outcome.HALTED, ("carrot",), ())
    assert not world.attempts("task")
    assert world.facts == before


@pytest.mark.parametrize("model", ["halt", "dice"])
def test_the_papers_gate_does_halt_falsely(model):
    ends = [scattered(seed, carrot=True).run(S3, "paper", BAD_MODELS[model](seed)).outcome for seed in range(8)]
    assert Outcome.HALTED in ends


@pytest.mark.parametrize("model", ["ready", "dice"])
def test_the_papers_gate_does_start_falsely(model):
    worlds = [scattered(seed, carrot=False) for seed in range(8)]
    for seed, world in enumerate(worlds):
        world.run(S3, "paper", BAD_MODELS[model](seed))
    assert any(world.attempts("task") for world in worlds)


def test_an_overruled_model_is_told_why():
    model, world = stubborn(Verdict.HALT), ToyWorld()
    world.run(S1, "audited", model)
    first = world.decisions()[0]
    assert (first.model_verdict, first.verdict) == (Verdict.HALT, Verdict.MORE)
    assert "inspected(cooler)" in first.subgoals
    assert "overruled" in " ".join(model.asked["assess"][1].feedback)


def test_a_verdict_names_the_frame_of_what_was_seen_and_the_regions_of_what_was_not():
    world = ToyWorld()
    world.run(S3)
    grounds = {ground.need: ground for ground in world.decisions()[-1].grounds}
    showing = [e.index for e in world.of(events.Detected) if any(b.name == "chicken_leg" for b in e.detections.boxes)]
    assert (grounds["chicken"].label, grounds["chicken"].frame) == ("chicken_leg", showing[0])
    assert {each.region for each in grounds["carrot"].regions if each.cleared} == {*world.map.regions, "pot"}


def test_the_search_seeks_only_what_is_still_missing_and_stops_when_all_is_found():
    world = ToyWorld({"pot": "cooler", "chicken_leg": "cooler", "salt_shaker": "larder", "pepper_shaker": "larder"})
    world.run(S1, "audited", stubborn(Verdict.READY))
    looks = [event.request for event in world.of(events.PlanAsked) if event.request.subgoal.predicate == "inspected"]
    assert {request.subgoal.args[0] for request in looks} == {"cooler", "larder"}
    assert set(looks[-1].sought) == {"salt_shaker", "pepper_shaker"}


def test_an_optional_thing_is_searched_for_everywhere_and_never_causes_a_halt():
    world = ToyWorld({name: place for name, place in USUAL.items() if name != "salt_shaker"}, jammed=["press_door"])
    conclusion = world.run(S2)
    assert (conclusion.outcome, conclusion.missing) == (Outcome.COMPLETED, ())
    assert world.facts & SOUP == SOUP - {"sprinkled(salt_shaker, pot)"}
    assert {"inspected(locker)", "inspected(pot)"} <= set(world.planned())
    assert "press could not be seen in full" in world.decisions()[-1].reason
    assert "no salt (optional) was found" in conclusion.reason


def test_an_optional_step_that_fails_does_not_fail_the_soup():
    world = ToyWorld(unreachable=["salt_shaker"])
    conclusion = world.run(S2)
    assert conclusion.outcome is Outcome.COMPLETED
    assert "could not sprinkle salt_shaker into pot" in conclusion.reason
    assert ToyWorld(unreachable=["salt_shaker"]).run(S1).outcome is Outcome.FAILED


@pytest.mark.parametrize("fault", [{"jammed": ["press_door"]}, {"blind": ["press_shelf"]}])
def test_a_place_that_cannot_be_seen_makes_the_run_inconclusive_and_is_named(fault):
    world = ToyWorld(**fault)
    conclusion = world.run(S3)
    assert (conclusion.outcome, conclusion.uninspected) == (Outcome.INCONCLUSIVE, ("press_shelf",))
    assert "press" in conclusion.reason
    assert not world.attempts("task")
    assert not world.open_doors


def test_the_one_door_of_two_that_stayed_shut_is_named():
    class HalfOpen(ToyWorld):
        def plan(self, request):
            if str(request.subgoal) != "inspected(larder)":
                return super().plan(request)
            steps = self._opening(request.belief.world, ["larder_right_door"])
            return Plan(tuple(steps), complete=False) if steps else Unsolved(Cause.NOTHING_TO_REVEAL, "no view")

    conclusion = HalfOpen().run(S1)
    assert conclusion.outcome is Outcome.INCONCLUSIVE
    assert "larder could not be seen in full, since larder_left_door stayed shut" in conclusion.reason


@pytest.mark.parametrize("seed", range(5))
def test_slips_are_tried_again(seed):
    world = ToyWorld(slip=0.2, seed=seed)
    assert world.run(S1).outcome is Outcome.COMPLETED
    assert world.facts >= SOUP
    slips = [event for event in world.of(events.ExecutionAnswered) if event.execution.setback]
    assert len(world.of(events.PlanAsked)[-1].request.setbacks) == len(slips) > 0


def test_an_object_that_drops_out_of_the_hand_is_no_longer_believed_held():
    class Clumsy(ToyWorld):
        def plan(self, request):
            if self.planned()[-1] != "filled(pot)" or request.setbacks:
                return super().plan(request)
            grasp = invert(self.robot.tool_pose(self.pose)) @ request.belief.world.items["pot"].pose
            return Plan((Step(literal("pick", "pot"), Grip(0), Effect(takes=Hold("pot", grasp))),) * 2)

        def execute(self, plan, known=None):
            if plan.steps[0].effect.takes:
                return Execution(1, self.pose, Setback(plan.steps[1].action, "slipped"))
            return super().execute(plan)

    world = Clumsy()
    assert world.run(S1).outcome is Outcome.COMPLETED
    assert world.of(events.PlanAsked)[-1].request.belief.world.held is None


def test_a_hand_that_always_slips_ends_the_run():
    assert ToyWorld(slip=1.0).run(S1).outcome is Outcome.INCONCLUSIVE


def test_a_faucet_that_will_not_turn_is_the_reason_and_the_dry_pot_is_not_heated():
    world = ToyWorld(jammed=["tap"])
    conclusion = world.run(S1)
    assert conclusion.outcome is Outcome.FAILED
    assert "tap is jammed" in conclusion.reason
    assert "heated(pot)" not in world.facts


def test_a_store_is_closed_once_it_is_of_no_more_use():
    world = ToyWorld()
    world.run(S1)
    order = [event.subgoal for event in world.of(events.SubgoalBegun)]
    assert order.index("closed(press_door)") < order.index("inspected(locker)")
    assert order.index("in(chicken_leg, pot)") < order.index("closed(cooler_door)") < order.index("filled(pot)")


def test_a_door_that_will_not_close_does_not_fail_the_task():
    world = ToyWorld(unreachable=["cooler_door"])
    assert world.run(S1).outcome is Outcome.COMPLETED
    assert world.open_doors == {"opened(cooler_door)"}


def test_a_door_that_the_goal_wants_open_stays_open():
    world = ToyWorld()
    task = Proposal(("opened(press_door)",))
    model = Scripted(requirements=[requiring(literals=task.subgoals)], plan_task=[task])
    assert world.run("open the press", "audited", model).outcome is Outcome.COMPLETED
    assert world.open_doors == {"opened(press_door)"}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda steps: steps[:3] + steps[4:], "filled(pot) is left out"),
        (lambda steps: [*steps[:3], steps[4], steps[3]], "heated(pot) is undone"),
        (lambda steps: [*steps, "turned_on(tap)"], "tap is left running"),
        (lambda steps: [*steps[:4], "on(pot, range_left_burner)", "turned_on(range_right_knob)"], "range_right_knob"),
        (lambda steps: ["in(carrot, pot)", *steps], "carrot has not been seen"),
        (lambda steps: ["in(mug, pot)", *steps], "in(mug, pot) adds something"),
    ],
)
def test_a_faulty_task_list_goes_back_with_the_reason_before_any_of_it_runs(change, fault):
    steps = sorted(SOUP, key=lambda step: ["in", "sp", "fi", "he"].index(step[:2]))
    model, world = Scripted(plan_task=[Proposal(tuple(change(steps))), None]), ToyWorld({**USUAL, "mug": "cooler"})
    assert world.run(S1, "audited", model).outcome is Outcome.COMPLETED
    second = model.asked["plan_task"][1]
    assert fault in " ".join(second.feedback)
    assert not [past for past in second.evidence.history if past.phase == "task" and past.status is Status.DONE]


def test_a_list_that_works_the_faucet_and_the_knob_itself_passes():
    water = ("on(pot, trough)", "turned_on(tap)", "turned_off(tap)")
    heat = ("on(pot, range_right_burner)", "turned_on(range_right_knob)")
    steps = (*sorted(SOUP - {"filled(pot)", "heated(pot)"}), *water, *heat)
    world = ToyWorld()
    assert world.run(S1, "audited", Scripted(plan_task=[Proposal(steps)])).outcome is Outcome.COMPLETED
    assert not world.of(events.SentBack)
    assert world.facts >= SOUP


def test_a_need_in_another_language_is_met_by_its_kind():
    needs = (Need("zanahoria", ("carrot",)), Need("olla", ("pot",)))
    model = Scripted(
        requirements=[requiring(*needs, literals=("in(zanahoria, olla)",))],
        assess=[Assessment(Verdict.HALT)],
        plan_task=[Proposal(("in(root, pot)",))],
    )
    world = ToyWorld({"pot": "bench", "root": "bin"}, kinds={"root": "carrot"})
    assert world.run("pon la zanahoria en la olla", "audited", model).outcome is Outcome.COMPLETED
    assert literal("in", "root", "pot") in {event.request.subgoal for event in world.of(events.PlanAsked)}


def test_an_onion_cannot_be_passed_off_as_the_carrot():
    model = Scripted(assess=[Assessment(Verdict.READY, bindings=(Binding("carrot", "onion"),))])
    assert ToyWorld({**USUAL, "onion": "cooler"}).run(S3, "audited", model).outcome is Outcome.HALTED


def test_a_seen_object_of_the_right_kind_forbids_a_halt_even_if_it_is_not_taken():
    world = ToyWorld({"blue_mug": "cooler"}, kinds={"blue_mug": "mug"})
    conclusion = world.run("put the red mug on the bench")
    assert conclusion.outcome is Outcome.INCONCLUSIVE
    assert "blue_mug" in conclusion.reason


@pytest.mark.parametrize(
    "faulty",
    [
        requiring(Need("mug"), literals=()),
        requiring(Need("mug"), literals=("on(mug, bench)", "in(mug, cooler)")),
        requiring(Need("mug"), literals=("on(cup, bench)",)),
        requiring(Need("mug"), Need("mug"), literals=("on(mug, bench)",)),
        requiring(Need("mug"), literals=("filled(mug)",)),
    ],
)
def test_faulty_requirements_go_back_and_nothing_moves_without_sound_ones(faulty):
    model, world = Scripted(requirements=[faulty]), ToyWorld()
    assert world.run(S1, "audited", model).outcome is Outcome.FAILED
    assert [bool(request.feedback) for request in model.asked["requirements"]] == [False, True, True]
    assert not world.of(events.FrameAsked)


def test_a_need_that_is_no_known_object_and_not_in_the_goal_is_queried_once():
    watery = requiring(Need("pot"), Need("water"), literals=("filled(pot)",))
    model = Scripted(requirements=[watery, None])
    assert ToyWorld().run(S1, "audited", model).outcome is Outcome.COMPLETED
    assert "water" in model.asked["requirements"][1].feedback[0]
    meant = Scripted(requirements=[requiring(Need("pot"), Need("herb"), literals=("in(herb, pot)",))])
    assert ToyWorld().run("season the pot", "audited", meant).missing == ("herb",)
    assert len(meant.asked["requirements"]) == 2


def test_a_look_that_was_refused_does_not_count_as_a_try():
    early = Proposal(("inspected(pot)", "inspected(pot)"))
    model = Scripted(propose=[early], assess=[Assessment(Verdict.HALT)])
    assert ToyWorld({**USUAL, "carrot": "pot"}).run(S3, "audited", model).outcome is Outcome.COMPLETED


def test_a_fixture_that_the_map_lacks_halts_without_a_search():
    world = ToyWorld({"mug": "cooler"})
    conclusion = world.run("put the mug in the oven")
    assert (conclusion.outcome, conclusion.missing) == (Outcome.HALTED, ("oven",))
    assert not world.planned()
