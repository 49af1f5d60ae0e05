"""Upstream's solver in `tamp_server`. This file needs ROS 2 too."""

import json
import os

from ros_graph import NODES, PATIENCE, graph_in


def test_tamp_server_cooks_the_soup(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(30 + os.getpid() % 70))
    with graph_in(tmp_path) as graph:
        graph.start(*NODES, out="run", goal="make chicken soup", solver="pddlstream", exit_when_done=True)
        assert graph.processes["evidence_planner"].wait(4 * PATIENCE) == 0
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    assert result["options"]["solver"] == "pddlstream" and result["truth"]["collisions"] == 0
    assert {"in(chicken_leg, pot)", "filled(pot)", "heated(pot)"} <= set(result["truth"]["facts"])
