"""A user's own action, from its PDDL to the simulator's judgement."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import eafg
from eafg.actions import Impossible, Predicate
from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import Choices, load_suite
from eafg.gates import Decision, Verdict
from eafg.loading import find
from eafg.world import Item, Literal
from eafg_core import events
from eafg_core.world.state import Hold
from eafg_core.world.transforms import transform
from eafg_sim import load_scene

EXAMPLES = Path(__file__).parents[2] / "examples"
NAME, GOAL, WIPED = f"{EXAMPLES}/wipe.py:Wipe", "wipe the left counter", "wiped(sponge, left_counter)"
Wipe = find("action", NAME)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out.yaml").write_text(f"extends: {EXAMPLES}/sponge.yaml\nobjects: {{sponge: {{on: left_counter}}}}")


def wiping(action, scene="out.yaml", **options):
    return eafg.run(GOAL, scene=scene, cookbook=EXAMPLES / "cookbook.yaml", actions=[action], **options)


def changed(**attributes):
    return type("Changed", (Wipe,), attributes)


def test_the_sponge_is_found_and_the_counter_is_wiped_and_the_run_replays_without_the_code():
    heard = []
    result = wiping(NAME, EXAMPLES / "sponge.yaml", listeners=[heard.append])
    assert result.outcome == "completed" and result.truth.collisions == 0
    assert {WIPED, "on(sponge, left_counter)", "inspected(cabinet)"} <= set(result.truth.facts)
    offered = {e.phase: e.situation.predicates for e in heard if isinstance(e, events.SubgoalsAsked)}
    assert Wipe.predicate in offered["task"] and Wipe.predicate not in offered["evidence"]
    again = eafg.replay(result.folder)
    assert (again.agrees, again.outcome, again.options["actions"]) == (True, "completed", [NAME])


def test_the_judge_does_not_take_the_robot_s_word(monkeypatch):
    pose = Wipe.streams.__globals__["_pose"]
    monkeypatch.setitem(Wipe.streams.__globals__, "_pose", lambda x, y, z, yaw: pose(x, y, z + 0.03, yaw))
    result = wiping(Wipe)
    assert result.outcome == "completed" and WIPED not in result.truth.facts


@pytest.mark.parametrize(
    ("height", "length", "roll", "held", "wiped"),
    [
        (0.003, 0.3, 0.0, True, True),
        (0.003, 0.2, 0.0, True, False),
        (0.02, 0.3, 0.0, True, False),
        (0.003, 0.3, 0.5, True, False),
        (0.0, 0.3, 0.0, False, False),
    ],
)
def test_the_example_s_rule_wants_a_held_sponge_flat_on_the_surface_for_a_stretch(height, length, roll, held, wiped):
    scene, rule, found = load_scene(EXAMPLES / "sponge.yaml", 0), Wipe().rule(), set()
    for x in np.linspace(0.0, length, 20):
        pose = scene.map.regions["left_counter"].pose @ transform((x, 0.0, height), (roll, 0.0, 0.0))
        hold = Hold("sponge", np.eye(4)) if held else None
        found.update(rule(scene.map, replace(scene.world, items={"sponge": Item("sponge", "sponge", pose)}, held=hold)))
    assert found == ({Literal.parse(WIPED)} if wiped else set())


@pytest.mark.parametrize(("evidence", "status"), [(False, "refused"), (True, "done")])
def test_the_evidence_flag_says_whether_it_may_come_before_the_gate(evidence, status):
    class WipesFirst:
        def check(self, request):
            if request.situation.round == 1:
                return Decision(Verdict.MORE, "Wipe.", subgoals=(WIPED,))
            return Decision(Verdict.HALT, "Enough.")

    result = wiping(changed(predicate=replace(Wipe.predicate, evidence=evidence)), gate=WipesFirst)
    last = result.subgoals[-1]
    assert (last.phase, last.subgoal, last.status, WIPED in result.truth.facts) == ("evidence", WIPED, status, evidence)


def test_an_action_can_say_why_a_subgoal_is_impossible():
    def tasks(self, workspace, subgoal):
        raise Impossible(f"{subgoal.args[1]} is wet")

    result = wiping(changed(tasks=tasks))
    assert (result.outcome, result.reason) == ("failed", f"{WIPED} failed: left_counter is wet.")


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"predicate": "wiped"}, "must be an eafg.actions.Predicate"),
        ({"predicate": Predicate("filled", ("object",), "")}, "there is a predicate filled already"),
        ({"predicate": Predicate("Wiped off", ("object",), "")}, "a word in lower case"),
        ({"predicate": Predicate("wiped", "object", "")}, "one type or more"),
        ({"predicate": Predicate("wiped", ("wipr", "surface"), "")}, "Did you mean 'wiper'"),
        ({"pddl": None}, "pddl must be the text"),
        ({"pddl": Wipe.pddl.rstrip()[:-1]}, "bracket"),
        ({"pddl": Wipe.pddl + ")"}, "bracket"),
        ({"pddl": Wipe.pddl.replace("(Holding ?o ?g)", "(Holds ?o ?g)")}, "Did you mean 'holding'"),
        ({"pddl": Wipe.pddl.replace(":action wipe", ":action pick")}, "same name"),
        ({"streams": lambda self, workspace: {}}, "solve-wipe"),
        ({"rule": lambda self: None}, "not callable"),
        ({"rule": lambda self: lambda world_map, world: [Literal("heated", ("pot",))]}, "must give Literal\\('wiped'"),
    ],
)
def test_a_faulty_action_is_refused_before_anything_moves(attributes, cause):
    with pytest.raises(eafg.InputError, match=f"cannot use the action .*Changed: .*{cause}"):
        wiping(changed(**attributes))
    assert not Path("runs").exists()


def test_a_recipe_or_a_suite_that_needs_an_action_says_so():
    with pytest.raises(eafg.InputError, match=r"no predicate wiped.*--action"):
        eafg.run(GOAL, scene="out.yaml", cookbook=EXAMPLES / "cookbook.yaml")
    with pytest.raises(eafg.InputError, match="no predicate wiped"):
        checked_settings(load_suite(EXAMPLES / "wiping_suite.yaml"))
    assert (
        NAME
        in checked_settings(load_suite(EXAMPLES / "wiping_suite.yaml", Choices(actions=[NAME])))["suite"]["actions"]
    )
