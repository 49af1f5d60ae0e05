"""A short episode in Gazebo, from the command line."""

import json
import subprocess
import sys

import eafg


def test_a_door_is_opened_and_what_is_seen_behind_it_is_picked(tmp_path):
    out = tmp_path / "a run"
    command = [sys.executable, "-m", "eafg", "run", "pick up the chicken leg", "--sim", "gazebo", "--seed", "5"]
    ran = subprocess.run([*command, "--out", out, "--json"], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    result = json.loads(ran.stdout)
    assert {"opened(fridge_door)", "inspected(fridge)", "holding(chicken_leg)"} <= set(result["truth"]["facts"])
    assert result["truth"]["collisions"] == 0 and result["options"]["sim"] == "gazebo"
    assert eafg.replay(out).agrees
