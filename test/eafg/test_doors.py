"""Doors and drawers in kitchens with little room, judged by the simulator."""

import pytest

import eafg
from eafg_core import events

GALLEY = """extends: kitchen
start: {x: 2.2, y: -0.6, heading: 0}
fixtures:
  fridge: {at: [0.5, 0], size: [0.6, 0.65, 1.85]}
  opposite: {type: wall, at: [2.0, -1.2], yaw: 180, size: [6.5, 0.6, 0.91]}
"""
AISLE = """extends: kitchen
start: {x: 2.2, y: -0.55, heading: 0}
fixtures:
  opposite: {type: wall, at: [2.0, -1.4], yaw: 180, size: [6.5, 0.6, 0.91]}
"""
UNIT = """floor: [-2, -3, 3, 0.6]
start: {x: 0.9, y: -1.6}
fixtures:
  left: {type: counter, at: [0.3, 0], size: [0.6, 0.6, 0.91]}
  wall: {type: wall, at: [0.5, 0.6], size: [5, 0.1, 2.5]}
"""
CUPBOARD = "  unit: {type: cabinet, at: [0.9, 0], size: [0.6, 0.6, 0.91], shelves: [%s], hinge: left}\n"


@pytest.fixture
def run(tmp_path):
    """It checks that nothing was hit, and gives the result and the subgoals that were planned for."""

    def run(goal, scene, **options):
        (tmp_path / "scene.yaml").write_text(scene)
        heard = []
        result = eafg.run(
            goal, scene=tmp_path / "scene.yaml", out=tmp_path / "run", listeners=[heard.append], **options
        )
        assert result.truth.collisions == 0, result.truth.contacts
        return result, [str(event.request.subgoal) for event in heard if isinstance(event, events.PlanAsked)]

    return run


def looks_at(result, place):
    return [attempt for attempt in result.subgoals if attempt.subgoal == f"inspected({place})"]


@pytest.mark.parametrize("scene", [GALLEY, AISLE], ids=["1.2", "1.4"])
def test_a_thing_is_carried_out_of_a_fridge_in_a_narrow_aisle_and_the_door_is_shut(run, scene):
    result, _ = run("put the chicken in the sink", scene)
    assert result.outcome == "completed", result.reason
    assert {"in(chicken_leg, sink)", "closed(fridge_door)"} <= set(result.truth.facts)


def test_a_door_that_hits_its_neighbour_is_named_once_and_not_tried_again(run):
    proud = "  pillar: {type: wall, at: [0.55, -0.1], size: [0.1, 0.1, 0.9]}\n"
    result, planned = run("pick up the carrot", UNIT + CUPBOARD % 0.48 + proud)
    assert (result.outcome, result.cause) == ("inconclusive", "place_unseen")
    assert result.reason.count("unit_door is blocked by pillar") == 1
    assert [(look.status, look.lasting) for look in looks_at(result, "unit")] == [("failed", True)]
    assert planned.count("inspected(unit)") == 1


def test_the_papers_gate_does_not_halt_over_a_door_that_stayed_shut(run):
    proud = "  pillar: {type: wall, at: [0.55, -0.1], size: [0.1, 0.1, 0.9]}\n"
    result, planned = run("pick up the carrot", UNIT + CUPBOARD % 0.48 + proud, gate="paper")
    assert result.outcome == "inconclusive" and planned.count("inspected(unit)") == 1


def test_a_shelf_too_low_to_see_gets_one_look_and_its_door_is_shut(run):
    result, _ = run("pick up the carrot", UNIT + CUPBOARD % "0.10, 0.30")
    assert result.outcome == "inconclusive" and "unit_shelf_2 is too low to see" in result.reason
    assert [(look.cause, look.lasting) for look in looks_at(result, "unit")] == [("too_low", True)]
    assert "closed(unit_door)" in result.truth.facts


def test_a_door_that_opens_only_a_little_does_not_clear_what_it_hides(run):
    stop = "  post: {type: wall, at: [0.85, -0.5], size: [0.1, 0.1, 2.0]}\n"
    tall = "  unit: {type: cabinet, at: [0.9, 0], size: [0.6, 0.6, 1.9], shelves: [1.0], hinge: left}\n"
    result, planned = run("pick up the tomato", UNIT + tall + stop + "objects: {tomato: {in: unit, at: [0.2, 0.45]}}")
    assert "closed(unit_door)" in planned and result.outcome in ("inconclusive", "failed"), result.reason


def test_a_microwave_on_a_worktop_at_the_end_of_an_aisle_is_opened(run):
    result, planned = run(
        "pick up the tomato", "extends: galley\nobjects: {tomato: {in: microwave}}\nlocated: [tomato]"
    )
    assert "holding(tomato)" in result.truth.facts, result.reason
    assert len(planned) < 12


def test_a_far_view_of_a_low_shelf_misses_nothing_at_its_back(run):
    carrot = "objects: {carrot: {in: unit_shelf_2, at: [0.15, 0.52], yaw: 0}}"
    result, _ = run("pick up the carrot", UNIT + CUPBOARD % "0.10, 0.48" + carrot)
    assert result.outcome != "halted" and "No carrot" not in result.reason, result.reason
