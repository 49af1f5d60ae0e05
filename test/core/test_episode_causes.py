"""The typed cause of each way in which an episode on the toy world ends."""

import pytest
from toy_world import S1, S3, ToyWorld

from eafg_core.reasoning.port import Status


@pytest.mark.parametrize(
    ("world", "goal", "outcome", "cause"),
    [
        ({}, S1, "completed", "achieved"),
        ({}, S3, "halted", "object_absent"),
        ({}, "put the pot in the oven", "halted", "fixture_absent"),
        ({"jammed": ["press_door"]}, S3, "inconclusive", "place_unseen"),
        ({"unreachable": ["salt_shaker"]}, S1, "failed", "out_of_reach"),
    ],
)
def test_an_episode_ends_with_its_cause(world, goal, outcome, cause):
    conclusion = ToyWorld(**world).run(goal)
    assert (conclusion.outcome, conclusion.cause) == (outcome, cause)


def test_a_subgoal_that_fails_has_its_cause():
    world = ToyWorld(slip=1.0)
    world.run(S1)
    assert "slipped" in {each.cause for each in world.attempts("evidence") if each.status is Status.FAILED}
