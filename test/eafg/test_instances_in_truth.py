"""What the robot calls `object_N` is held against the ground truth by its place, and never by its name."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import eafg
from eafg.correspondence import BelievedPlaces, bounds_of, correspondence
from eafg.disagreement import CrossCheck
from eafg.evaluation.metrics import score
from eafg.evaluation.run_result import RunResult
from eafg.evaluation.suite_spec import Scenario
from eafg.result import Truth
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.migrations import FORMAT
from eafg_core.ports import Execution
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Grip, Plan, Step
from eafg_core.world.robot import load_robot
from eafg_core.world.state import Item
from eafg_sim import load_scene

sys.path.insert(0, str(Path(__file__).parents[1] / "sim"))
from textured_shapes import written

PR2 = load_robot("pr2")


def cube(x, side=0.06):
    return np.array([(x - side / 2, -side / 2, 0), (x + side / 2, side / 2, side)])


def test_an_instance_is_the_object_that_it_overlaps_most_or_a_near_one_that_is_left():
    true = {"bowl": cube(0, 0.16), "lemon": cube(0.01), "object_1": cube(1), "ball": cube(2.1), "can": cube(3)}
    believed = [cube(0), cube(0.02, 0.15), cube(1.02, 0.04), cube(2), cube(3), cube(3.1), cube(5)]
    found = correspondence({f"object_{n}": box for n, box in enumerate(believed, 1)}, true)
    assert list(found.items()) == [(f"object_{n}", name) for n, name in enumerate(["lemon", "bowl", *[*true][2:]], 1)]


def test_an_instance_is_followed_to_where_it_was_put():
    scene, places = load_scene("kitchen", 0), BelievedPlaces(PR2)
    salt, pepper = (scene.world.items[f"{name}_shaker"] for name in ("salt", "pepper"))
    instance = Item("object_1", "", salt.pose, replace(salt.shape_in(scene.map), name=""))
    true = bounds_of(scene.map, scene.world)
    places(events.Started("fetch it", scene.map, Options()))
    places(events.Perceived(0.0, 0, ("object_1",), instances=(instance,)))
    step = Step(literal("place", "object_1"), Grip(0.08), Effect(puts=replace(instance, pose=pepper.pose)))
    for done, name in enumerate(("salt_shaker", "pepper_shaker")):
        places(events.ExecutionAsked(Plan((step,))))
        places(events.ExecutionAnswered(0.0, Execution(done, PR2.at_rest(scene.start))))
        assert places.identities(true) == {"object_1": name}


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(("identity", "agrees"), [("banana", True), ("lemon", False), ("", False)])
def test_another_object_in_the_goals_place_does_not_bear_a_claim_out(labelled, identity, agrees):
    conclusion = Conclusion(Outcome.COMPLETED, Cause.ACHIEVED, "Done.", achieved=("on(object_1, stove)",))
    truth = Truth(("on(banana, stove)", "on(object_1, stove)", "on(lemon, floor)"), 0)
    check = CrossCheck(labelled=labelled)
    check(events.Started("fetch it", load_scene("kitchen", 0).map, Options()))
    reason = check.with_disagreement(conclusion, truth, {"object_1": identity}).reason
    assert (reason == "Done.") == agrees and ("object_1 is not on stove" in reason) != agrees


@pytest.mark.parametrize(("identity", "success"), [("pot", 1), ("bowl", 0)])
def test_a_suite_names_a_container_as_the_scene_does(identity, success):
    truth = {"facts": [], "identities": ["object_12 is pot", f"object_1 is {identity}"]}
    ending = {"outcome": "inconclusive", "cause": Cause.STALLED, "reason": "", "uninspected": ["object_1"]}
    scenario = Scenario(goal="pick up the carrot", outcome="inconclusive", uninspected=["pot"])
    assert score(scenario, "audited", RunResult(format=FORMAT, truth=truth, **ending))["success"] == success


def run_beside(folder, name, kind):
    """A mug is fetched from beside an unknown tin. Gives the result, and all that the robot was told and saw."""
    scene = {
        "floor": [-1.5, -2.0, 1.5, 0.6],
        "start": {"x": 0, "y": -1.2},
        "fixtures": {"counter": {"type": "counter", "at": [0, 0], "size": [1.0, 0.6, 0.85]}},
        "kinds": {kind: {"mesh": str(written(folder / kind, "soup_can"))}},
        "objects": {name: {"kind": kind, "on": "counter"}, "mug": {"on": "counter"}},
        "faults": {"unknown": kind, "pose_noise": 0.001, "colour_noise": 0.02},
    }
    (path := folder / kind / "scene.yaml").write_text(json.dumps(scene))
    seen = []

    def listen(event):
        if isinstance(event, events.FrameAnswered):
            seen.append(
                [hash(image.tobytes()) for image in (event.frame.colour, event.frame.depth, event.frame.labels)]
            )
        elif isinstance(event, events.Started):
            seen.append(list(event.map.kinds))

    return eafg.run("pick up the mug", scene=path, seed=2, out=folder / kind / "run", listeners=[listen]), seen


def test_an_unknown_objects_name_changes_nothing_in_a_run_but_the_truth(tmp_path):
    (first, saw), (second, saw_too) = run_beside(tmp_path, "aardvark", "zebra"), run_beside(tmp_path, "mug_2", "tin")
    assert first.outcome == "completed" and saw == saw_too
    assert (first.reason, first.subgoals, first.rounds) == (second.reason, second.subgoals, second.rounds)
    assert (first.truth.identities, second.truth.identities) == (("object_1 is aardvark",), ("object_1 is mug_2",))
    assert "on(aardvark, counter)" in first.truth.facts
    assert eafg.replay(first.folder).truth == first.truth
