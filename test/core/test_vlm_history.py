"""What the history tells a model beyond each subgoal's status."""

import pytest
from toy_models import Scripted
from toy_world import ToyWorld

from eafg_core.executive.agent import ALREADY_TRUE
from eafg_core.reasoning.port import Proposal


def shown_after(gate, *looks):
    """The request that follows a model's first looks."""
    model = Scripted(**{"plan_task" if gate == "off" else "propose": [Proposal(looks), None]})
    ToyWorld().run("make chicken soup", gate, model)
    return model.asked["plan_task"][1] if gate == "off" else model.asked["assess"][0]


@pytest.mark.parametrize("gate", ["paper", "off"])
def test_a_look_with_no_picture_is_said_to_have_been_true_already(gate):
    shown = shown_after(gate, "inspected(cooler)", "inspected(cooler)")
    assert [picture.caption for picture in shown.pictures] == ["inspected(cooler)"]
    assert [attempt.reason == ALREADY_TRUE for attempt in shown.evidence.history] == [False, True]


@pytest.mark.parametrize("gate", ["paper", "off"])
def test_the_doors_that_the_planner_opened_are_named_until_they_are_shut(gate):
    (door,) = (joint.name for joint in ToyWorld().map.joints.values() if joint.fixture == "cooler")
    opened, looked, shut = shown_after(
        gate, "inspected(cooler)", "inspected(bench)", f"closed({door})"
    ).evidence.history
    assert door in opened.reason and "open" not in looked.reason and "no door" in shut.reason
