"""A user's own MoveIt configuration, in place of the bundled one."""

import os
import shutil

import numpy as np
from bench_robot import END, Bench, sweep
from ros_graph import PATIENCE, graph_in

from eafg_ros.moveit.configuration import BUNDLED


def package(prefix, monkeypatch, files):
    config = shutil.copytree(BUNDLED / "pr2", prefix / "share" / "my_moveit_config" / "config")
    (config / "moveit_controllers.yaml").unlink()
    for name, text in files.items():
        (config / name).write_text(text)
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{os.environ['AMENT_PREFIX_PATH']}{os.pathsep}{prefix}")
    return "my_moveit_config"


def test_its_limits_hold(tmp_path, monkeypatch):
    limits = "joint_limits: {l_shoulder_pan_joint: {has_velocity_limits: true, max_velocity: 1, max_position: 1.6}}"
    srdf = (BUNDLED / "pr2" / "pr2.srdf").read_text()
    planar = '<virtual_joint name="w" type="planar" parent_frame="odom" child_link="base_footprint"/></robot>'
    name = package(tmp_path, monkeypatch, {"joint_limits.yaml": limits, "pr2.srdf": srdf.replace("</robot>", planar)})
    with graph_in(tmp_path) as graph:
        bench = Bench(graph, moveit_config=name)
        result = bench.run(sweep(end=END + np.array([0.2, 0, 0, 0, 0, 0, 0])))
        assert result.error_code == result.OUT_OF_REACH
        assert bench.run(sweep(seconds=0.7)).error_code == result.NONE
        # 1.4 rad at 1 rad/s, in ticks of 0.05 s.
        assert len(bench.trail) >= 28


def test_one_that_moveit_cannot_load_ends_the_node_with_the_cause(tmp_path, monkeypatch):
    name = package(tmp_path, monkeypatch, {"ompl_planning.yaml": "planning_plugins: [nobodys/Planner]"})
    with graph_in(tmp_path) as graph:
        graph.start("executor", moveit_config=name)
        assert graph.processes["executor"].wait(PATIENCE) == 2
        assert "nobodys/Planner" in graph.log("executor")
