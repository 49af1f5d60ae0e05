"""Among many stores, the planning of one look is bounded."""

import pytest
from test_planner_in_simulation import ROBOT, request_for

from eafg_core.world.plans import Plan, Unsolved
from eafg_sim import load_scene
from eafg_tamp import TampPlanner


@pytest.mark.parametrize(("evidence", "kind"), [(True, Unsolved), (False, Plan)])
def test_a_look_that_has_spent_its_samplings_is_put_off_and_a_task_is_not(monkeypatch, evidence, kind):
    monkeypatch.setattr("eafg_tamp.manipulation.workspace._MOST_DRAWS", {True: 2, False: 2})
    request = request_for(
        load_scene("galley", 0), "inspected(cutlery_drawer)", ["cutlery_drawer_bottom"], evidence=evidence
    )
    answer = TampPlanner(ROBOT).plan(request)
    assert isinstance(answer, kind) and not getattr(answer, "lasting", False)
