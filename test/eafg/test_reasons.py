"""The last words of real episodes name the true cause, and blame nobody who is not at fault."""

import pytest
import trimesh

import eafg
from eafg_core.errors import InputError
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Need, Requirements, RequirementsReply


@pytest.fixture
def mesh_bowl(tmp_path):
    trimesh.creation.cylinder(0.08, 0.06).export(tmp_path / "bowl.stl")
    scene = tmp_path / "scene.yaml"
    scene.write_text("extends: kitchen\nkinds: {bowl: {mesh: bowl.stl}}\nobjects: {bowl: {on: left_counter}}")
    return scene


@pytest.mark.parametrize(
    ("goal", "why"),
    [
        ("put the salt in the bowl", "bowl is no container.* a mesh .* is solid"),
        ("put the lid on the bowl", "bowl is no container"),
        ("put the salt on the pot", "only a lid is put on another object"),
        ("put the pot in the pot", "it is the same thing"),
    ],
)
def test_a_goal_that_no_kind_allows_is_refused_with_the_cause(mesh_bowl, tmp_path, goal, why):
    with pytest.raises(InputError, match=why):
        eafg.run(goal, scene=mesh_bowl, out=tmp_path / "run")


def test_a_model_that_states_such_a_goal_faithfully_is_not_said_to_have_failed(mesh_bowl, tmp_path):
    class Faithful:
        propose = assess = plan_task = OfflineReasoner().propose

        def requirements(self, request):
            needs = Need("salt", ("salt_shaker",)), Need("bowl", ("bowl",))
            return RequirementsReply(Requirements(needs, ("in(salt, bowl)",)))

    result = eafg.run("put the salt in the bowl", scene=mesh_bowl, model=Faithful(), out=tmp_path / "run")
    assert result.outcome == "failed" and "bowl is no container" in result.reason and "failed" not in result.reason
