"""What lies crosswise, deep in a shelf or against a neighbour is fetched, and nothing is hit on the way."""

import pytest

import eafg
from eafg_core import events
from eafg_core.world.plans import Follow


@pytest.fixture
def fetch(tmp_path):
    """It checks that the thing is held with no collision, and gives the steps that were run."""

    def fetch(name, objects, base="holonomic"):
        (tmp_path / "scene.yaml").write_text(f"extends: kitchen\nobjects: {{{objects}}}\nlocated: [{name}]")
        (robot := tmp_path / "robot.yaml").write_text(f"extends: pr2\nbase: {{type: {base}}}")
        heard, options = [], {"scene": tmp_path / "scene.yaml", "out": tmp_path / "run", "seed": 1}
        result = eafg.run(f"pick up the {name}", robot=robot, listeners=[heard.append], **options)
        assert f"holding({name})" in result.truth.facts and result.truth.collisions == 0, result.reason
        return [step for event in heard if isinstance(event, events.ExecutionAsked) for step in event.plan.steps]

    return fetch


def test_what_lies_crosswise_on_a_high_shelf_is_turned_first(fetch):
    steps = fetch("chicken_leg", "chicken_leg: {in: fridge_shelf, at: [0, 0.12], yaw: 0}")
    assert "draw(chicken_leg)" in {str(step.action) for step in steps}


@pytest.mark.parametrize(
    ("shelf", "base"),
    [("fridge_shelf_2", "holonomic"), ("fridge_shelf_3", "holonomic"), ("fridge_shelf_2", "differential")],
)
def test_the_base_drives_the_arm_to_the_back_of_a_shelf(fetch, shelf, base):
    steps = fetch("tomato", f"tomato: {{in: {shelf}, at: [0, 0.5]}}", base)
    picks = [step.command for step in steps if str(step.action) == "pick(tomato)" and isinstance(step.command, Follow)]
    assert any(command.trajectory.base is not None for command in picks)


def test_an_object_is_parted_from_the_neighbour_that_it_touches(fetch):
    salt, milk = "{in: fridge_shelf_2, at: [0, 0.08]}", "{in: fridge_shelf_2, at: [0, 0.1412], yaw: 0}"
    steps = fetch("salt_shaker", f"salt_shaker: {salt}, milk_carton: {milk}")
    assert "pick(milk_carton)" not in {str(step.action) for step in steps}


def test_an_occluder_that_cannot_be_picked_up_as_it_stands_is_turned_for_a_look(tmp_path):
    # Here the milk stands by the fridge's hinge, askew, and a carrot could stand right behind it.
    result = eafg.run(
        "make chicken soup with salt, pepper, and carrot", scene="random", seed=2007, out=tmp_path / "run"
    )
    assert result.outcome == "halted" and not result.truth.collisions, result.reason
