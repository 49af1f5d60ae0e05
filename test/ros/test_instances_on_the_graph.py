"""A thing that was never described crosses to the gate, the planner and the executor with its own shape and scores."""

import json
import sys

from ros_graph import NODES, PATIENCE, ROOT, graph_in

import eafg

sys.path.append(str(ROOT / "test/core"))
from vlm_loopback import says, serving

SCENE = {
    "extends": "kitchen",
    "kinds": {"thing": {"cylinder": [0.055, 0.15], "colour": [0.9, 0.8, 0.1]}},
    "objects": dict.fromkeys(("chicken_leg", "salt_shaker", "pepper_shaker", "pot", "pot_lid"))
    | {"thing": {"on": "left_counter"}},
    "faults": {"unknown": "all"},
}
BOX = {"kind": "other", "name": "mustard", "is_a": ["mustard"], "left": 0, "top": 0, "right": 1000, "bottom": 1000}


def test_a_vlm_names_it_while_offline_reasons(tmp_path):
    (tmp_path / "scene.yaml").write_text(json.dumps(SCENE))
    with serving(says("openai", {"objects": [BOX]})) as server, graph_in(tmp_path) as graph:
        eyes = {"detector": "vlm", "detector_model": "openai:m", "base_url": server.url}
        graph.start(*NODES, **eyes, scene="scene.yaml", goal="pick up the mustard", out="run", exit_when_done=True)
        assert graph.processes["evidence_planner"].wait(2 * PATIENCE) == 0
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    assert "holding(thing)" in result["truth"]["facts"]
    assert [each["meets"] for each in result["instances"]] == [["mustard"]]
    assert eafg.replay(tmp_path / "run").agrees
