"""A user's own action, from its PDDL to the simulator's judgement."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import eafg
from eafg.actions import Effects, Impossible, Predicate, Task, trace
from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import Choices, load_suite
from eafg.gates import Decision, Verdict
from eafg.plugins.loader import find
from eafg.world import Item, Literal
from eafg_core import events
from eafg_core.world.state import Hold
from eafg_core.world.transforms import transform
from eafg_sim import load_scene
from eafg_tamp.solver import from_gen_fn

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
    assert "simulator" not in result.reason
    offered = {e.phase: e.situation.predicates for e in heard if isinstance(e, events.SubgoalsAsked)}
    assert Wipe.predicate in offered["task"] and Wipe.predicate not in offered["evidence"]
    again = eafg.replay(result.folder)
    assert (again.agrees, again.outcome, again.options["actions"]) == (True, "completed", [NAME])


def test_the_judge_does_not_take_the_robot_s_word_and_says_so(monkeypatch, capsys):
    pose = Wipe.streams.__globals__["_pose"]
    monkeypatch.setitem(Wipe.streams.__globals__, "_pose", lambda x, y, z, yaw: pose(x, y, z + 0.03, yaw))
    result = wiping(Wipe, progress=True)
    assert result.outcome == "completed" and WIPED not in result.truth.facts
    assert f"simulator disagrees: {WIPED} does not hold" in result.reason
    assert result.reason in capsys.readouterr().err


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


class Stir:
    """Work inside a container, whose pose comes from the plan."""

    predicate = Predicate("stirred", ("spoon", "container"), "the spoon has gone round inside the container")
    pddl = """
    (:predicates (Stirs ?o ?c) (Stir ?o ?g ?c ?p ?q ?k) (Stirred ?c))
    (:action stir :parameters (?o ?c ?g ?p ?q ?k ?t)
      :precondition (and (Stir ?o ?g ?c ?p ?q ?k) (Holding ?o ?g) (At ?c ?p) (AtStance ?q) (not (Obstructed ?c))
                         (ArmPaths ?k ?t))
      :effect (and (Stirred ?c) (CanMove)))
    (:stream solve-stir :inputs (?o ?g ?c ?p) :domain (and (Stirs ?o ?c) (Grasp ?o ?g) (Pose ?c ?p))
      :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Stir ?o ?g ?c ?p ?q ?k)))
    """

    def tasks(self, workspace, subgoal):
        spoon, pot = subgoal.args
        yield Task(("Stirred", pot), (spoon,), containers=(pot,), facts=(("Stirs", spoon, pot),))

    def streams(self, workspace):
        def stirs(spoon, grasp, pot, pose):
            def draw(rng):
                turn, z = (0, 0, rng.uniform(0, 6.28)), workspace.kind(pot).cavity.rim - 0.04
                angles = np.linspace(0, 2 * np.pi, 9)
                return [pose.matrix @ transform((0.04 * np.cos(a), 0.04 * np.sin(a), z), turn) for a in angles]

            return trace(workspace, Literal("stirred", (spoon, pot)), grasp, draw, near={pot: pose})

        return {"solve-stir": from_gen_fn(stirs)}

    def rule(self):
        quarters = set()

        def stirring(world_map, world):
            if world.is_held("spoon"):
                x, y, z = (np.linalg.inv(world.items["pot"].pose) @ world.items["spoon"].pose)[:3, 3]
                cavity = world_map.kinds["pot"].cavity
                if cavity.floor < z < cavity.rim - 0.02 and 0.02 < np.hypot(x, y) < cavity.radius:
                    quarters.add((x > 0, y > 0))
            return [Literal("stirred", ("spoon", "pot"))] * (len(quarters) == 4)

        return stirring


def test_an_action_in_a_container_has_the_lid_taken_off_and_is_ordered_before_its_tool_is_put_away():
    spoon = "kinds: {spoon: {cylinder: [0.03, 0.2], traits: upright}}\nobjects: {spoon: {on: right_counter}}"
    Path("spoon.yaml").write_text(f"extends: kitchen\n{spoon}")
    steps = "[on(spoon, right_counter), stirred(spoon, pot)]"
    Path("book.yaml").write_text(
        f"things: {{spoon: {{out: true}}}}\nrecipes: {{stir: {{needs: [spoon, pot], steps: {steps}}}}}"
    )
    result = eafg.run("stir", scene="spoon.yaml", cookbook="book.yaml", actions=[Stir])
    assert [each.subgoal for each in result.subgoals[-2:]] == ["stirred(spoon, pot)", "on(spoon, right_counter)"]
    assert {"stirred(spoon, pot)", "on(spoon, right_counter)"} <= set(result.truth.facts)
    assert (result.outcome, result.truth.collisions) == ("completed", 0)


def test_an_action_can_say_why_a_subgoal_is_impossible():
    def tasks(self, workspace, subgoal):
        raise Impossible(f"{subgoal.args[1]} is wet")

    result = wiping(changed(tasks=tasks))
    assert (result.outcome, result.reason) == (
        "failed",
        f"The robot could not achieve {WIPED}, since left_counter is wet.",
    )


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


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"needs": "steam"}, "unknown need 'steam'"),
        ({"effects": {"moves": (0,)}}, "must be an eafg.actions.Effects"),
        ({"effects": Effects(moves=(2,))}, "up to 1: not"),
        ({"effects": Effects(lasts=False)}, "cannot set opposite, passive or lasts"),
    ],
)
def test_effects_and_needs_that_cannot_be_are_refused(fields, message):
    with pytest.raises(eafg.InputError, match=message):
        wiping(changed(predicate=replace(Wipe.predicate, **fields)))
