"""What colcon installs, and whether the package's files agree with its code."""

import ast
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import yaml
from ament_index_python.packages import get_packages_with_prefixes
from ros_graph import NODES, PATIENCE, ROOT


def test_colcon_installs_nodes_that_run_from_the_workspace(tmp_path):
    source = tmp_path / "src" / "eafg"
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log", "runs")
    shutil.copytree(ROOT, source, symlinks=True, ignore=litter)
    subprocess.run([sys.executable, "-m", "colcon", "build", "--paths", source], cwd=tmp_path, check=True)
    installed = tmp_path / "install" / "eafg"
    for name in ("ament_index/resource_index/packages/eafg", "eafg/launch/kitchen.launch.py", "eafg/config/eafg.yaml"):
        assert (installed / "share" / name).is_file()
    assert all(os.access(installed / "lib" / "eafg" / name, os.X_OK) for name in NODES)

    command = ". install/local_setup.bash && install/eafg/lib/eafg/simulator --ros-args -p scene:=kitchn"
    ran = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert ran.returncode == 2 and "Did you mean 'kitchen'" in ran.stderr


def test_the_manifest_names_every_ros_package_that_is_imported():
    imported = set()
    for path in (*ROOT.glob("eafg/**/*.py"), *ROOT.glob("eafg_ros/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    declared = {each.text for each in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    needed = imported & {*get_packages_with_prefixes(), "launch", "launch_ros"} - {"eafg"}
    assert "rclpy" in needed and needed <= declared


def test_the_rviz_layout_shows_only_documented_topics():
    displays = yaml.safe_load((ROOT / "config" / "eafg.rviz").read_text())["Visualization Manager"]["Displays"]
    topics = [value["Value"] for display in displays for key, value in display.items() if key.endswith("Topic")]
    manual = (ROOT / "docs" / "ros.md").read_text()
    assert len(topics) == 7 and all(f"`{topic}`" in manual for topic in topics)
