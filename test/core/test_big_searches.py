"""Searches of many stores: their order, their rounds, their prompts, and what `search: false` leaves out."""

from unittest import mock

import pytest
from toy_models import Scripted, stubborn
from toy_world import ToyWorld

from eafg_core.causes import Cause
from eafg_core.executive.outcome import Outcome
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Verdict
from eafg_core.reasoning.vlm import prompt_context
from eafg_core.reasoning.vlm.prompts import Prompts
from eafg_core.world.fixtures.assembly import build_map
from eafg_core.world.fixtures.runs import Run
from eafg_core.world.kinds import bundled_kinds
from eafg_core.world.plans import Plan, Unsolved

COLUMN = {"width": 0.5, "stack": [{"drawer": 0.2}, {"drawer": 0.2}, "door"]}
FRIDGE = {"width": 0.6, "height": 1.8, "stack": ["fridge", {"panel": 0.8}]}


def kitchen(objects, columns=4, **more):
    """A row of three stores to a column. The robot stands at its left end, and the fridge is at the right."""
    units = {f"unit{chr(97 + n)}": COLUMN for n in range(columns)} | more | {"cooler": FRIDGE}
    row = Run.model_validate({"type": "run", "from": (0, 0), "units": units})
    with mock.patch("toy_world.toy_map", lambda: build_map({"bench": row}, bundled_kinds(), (-1, -3, 20, 1))):
        return ToyWorld(objects)


def looks(world):
    return [attempt.subgoal.removeprefix("inspected(")[:-1] for attempt in world.attempts("evidence")]


def test_milk_is_looked_for_in_the_far_fridge_before_any_near_drawer():
    world = kitchen({"milk_carton": "cooler"})
    assert world.run("pick up the milk").missing == ()
    assert looks(world) == ["cooler"]


def test_of_places_as_likely_the_quickest_come_first():
    world = kitchen({}, columns=6)
    world.run("pick up the salt")
    assert [place for place in looks(world) if "cupboard" in place] == [f"unit{n}_cupboard" for n in "abcdef"]


def test_drawers_at_a_handy_height_come_before_cupboards_at_the_floor():
    world = kitchen({})
    world.run("pick up the potato")
    order = [place for place in looks(world) if place.startswith("unit")]
    assert all("drawer" in place for place in order[:4]) and "cupboard" in order[-1]


def test_a_stores_name_tells_what_it_holds():
    world = kitchen({}, spices={"width": 0.5, "stack": [{"drawer": 0.2}, "panel"]})
    world.run("pick up the salt")
    assert looks(world)[0] == "spices"


@pytest.mark.parametrize(
    ("kept", "first"), [("{unitc_drawer: 9, fridge: 1}", "unitc_drawer"), ("{drawer: 9}", "unita")]
)
def test_a_cookbook_says_where_a_thing_is_kept(tmp_path, kept, first):
    (tmp_path / "book.yaml").write_text(f"kept:\n  milk: {kept}")
    world = kitchen({})
    world.run("pick up the milk", reasoner=OfflineReasoner(tmp_path / "book.yaml"))
    assert looks(world)[0].startswith(first)


@pytest.mark.parametrize("model", [OfflineReasoner, lambda: stubborn(Verdict.MORE)])
def test_sixty_stores_are_each_searched_once_within_the_rounds(model):
    world = kitchen({}, columns=20)
    assert world.run("pick up the carrot", reasoner=model()).outcome is Outcome.HALTED
    assert sorted(looks(world)) == sorted([*world.map.stores, "bench"]) and not world.open_doors
    assert all(len(text) < 600 for decision in world.decisions() for text in (decision.reason, *decision.feedback))


def test_a_prompt_stays_short_after_sixty_stores_and_keeps_what_was_found_and_what_failed():
    world, model = kitchen({"onion": "unita_cupboard"}, columns=20), stubborn(Verdict.MORE)
    world.jammed = {"unita_drawer_slide"}
    world.run("pick up the carrot", reasoner=model)
    situation = max(model.asked["assess"], key=lambda each: len(each.pictures))
    shown = prompt_context.abridged(situation)
    values = prompt_context.situation_values(Prompts(), shown)
    assert len(situation.pictures) > 60 and len(shown.pictures) == 16 and "onion" in values["pictures"]
    assert all(f'"inspected({store})"' in values["history"] for store in world.map.stores)
    assert any("failed" in line and "inspected(unita_drawer)" in line for line in values["history"].splitlines())
    assert len("".join(values.values())) < 7000


def test_a_model_is_told_what_each_look_costs_and_what_is_not_to_be_searched():
    world, model = kitchen({}, corner=COLUMN | {"search": False}), Scripted()
    world.run("pick up the carrot", reasoner=model)
    situation = model.asked["propose"][0]
    seconds = dict(zip(situation.unsearched, situation.look_seconds, strict=True))
    assert seconds["bench"] < seconds["unita_drawer"] < seconds["unitd_drawer"] and "corner_drawer" not in seconds
    assert (
        f"cooler ({seconds['cooler']:.0f} s)" in prompt_context.situation_values(Prompts(), situation)["requirements"]
    )
    assert "names them: corner_drawer, " in prompt_context.layout_text(situation.layout)


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_an_exempt_store_is_not_opened_and_a_halt_says_so(gate):
    world = kitchen({"carrot": "corner"}, columns=1, corner={"width": 0.5, "stack": "door", "search": False})
    conclusion = world.run("pick up the carrot", gate)
    assert conclusion.outcome is Outcome.HALTED and conclusion.uninspected == ()
    assert not any("corner" in subgoal for subgoal in world.planned())
    assert "No carrot is in or on corner, which the scene says not to search." in conclusion.assumptions
    (tops,) = (sentence for sentence in conclusion.assumptions if "a top" in sentence)
    assert tops.endswith(": the top of cooler.")


@pytest.mark.parametrize("model", [OfflineReasoner, lambda: stubborn(Verdict.HALT)])
@pytest.mark.parametrize("columns", [1, 4])
def test_an_exempt_store_that_the_goal_names_is_searched(model, columns):
    world = kitchen({"carrot": "larder"}, columns, larder={"width": 0.5, "stack": "door", "search": False})
    world.run("take the carrot from the larder and put it on the bench", reasoner=model())
    assert "larder" in looks(world) and world.decisions()[-1].verdict is Verdict.READY


def test_things_are_moved_only_in_a_second_look_and_a_store_is_shut_between_the_two():
    world = kitchen({"onion": "unita_cupboard"}, columns=8)
    plan = world.plan

    def hidden_by_a_box(request):
        if request.plain and request.subgoal.args == ("unita_cupboard",):
            if request.belief.world.joints["unita_cupboard_door"]:
                return Unsolved(Cause.NOTHING_TO_REVEAL, "the rest is behind a box")
            return Plan((world._turn("unita_cupboard_door", True),), complete=False)
        return plan(request)

    world.plan = hidden_by_a_box
    assert world.run("pick up the onion").missing == ()
    first, second = (n for n, place in enumerate(looks(world)) if place == "unita_cupboard")
    assert {f"unit{n}_cupboard" for n in "bcd"} <= {*looks(world)[first:second]}
    assert "closed(unita_cupboard_door)" in [attempt.subgoal for attempt in world.attempts("tidy")]
    assert all(decision.verdict is decision.model_verdict for decision in world.decisions())


@pytest.mark.parametrize(("unseeable", "second_looks"), [(False, 1), (True, 0)])
def test_a_sliver_gets_a_second_look_only_while_it_stands_between_the_search_and_a_halt(unseeable, second_looks):
    world = kitchen({})
    plan = world.plan

    def falling_short(request):
        if unseeable and request.subgoal.args == ("cooler",):
            return Unsolved(Cause.TOO_HIGH, "its handle is too high", lasting=True)
        if request.plain and request.subgoal.args == ("unita_drawer",):
            return Unsolved(Cause.NOTHING_TO_REVEAL, "a sliver is behind a jar")
        return plan(request)

    def share_hiding(coverage, world_map, state, region, kinds):
        return 0.01 if ("unita_drawer",) in (past.args for past in asked) and region == "unita_drawer_bottom" else 1.0

    asked = []
    world.plan = lambda request: asked.append(request.subgoal) or falling_short(request)
    with mock.patch("toy_world.ToyCoverage.share_hiding", share_hiding):
        conclusion = world.run("pick up the carrot")
    assert looks(world).count("unita_drawer") == 1 + second_looks
    assert conclusion.outcome is (Outcome.INCONCLUSIVE if unseeable else Outcome.HALTED)
