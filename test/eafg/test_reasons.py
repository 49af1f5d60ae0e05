"""The last words of real episodes name the true cause, and blame nobody who is not at fault."""

import html
import re

import pytest
import trimesh

import eafg
from eafg.cli import main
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
        ("put the salt in the bowl", "bowl is no container.* no mesh with a hollow"),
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


def test_a_stall_names_what_would_not_move_and_heads_the_report(tmp_path):
    (tmp_path / "scene.yaml").write_text("extends: kitchen\nfaults: {jammed: [fridge_door]}")
    result = eafg.run("put the pot in the fridge", scene=tmp_path / "scene.yaml", out=tmp_path / "run")
    assert result.outcome == "failed" and "fridge_door will not move" in result.reason
    assert main(["report", str(result.folder)]) == 0
    heading = re.search(r'<p class="outcome">.*', (result.folder / "report.html").read_text())[0]
    assert result.reason in html.unescape(heading)


def test_a_key_at_the_back_of_a_shelf_is_found_and_is_said_to_be_too_deep(tmp_path):
    key = "kinds: {key: {box: [0.045, 0.02, 0.006]}}\nobjects: {key: {in: fridge_shelf, at: [0, 0.55]}}"
    (tmp_path / "scene.yaml").write_text(f"extends: kitchen\n{key}")
    result = eafg.run("pick up the key", scene=tmp_path / "scene.yaml", out=tmp_path / "run")
    assert result.outcome == "failed" and re.search("too deep .* behind the front of fridge_shelf", result.reason)
