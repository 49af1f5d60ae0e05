"""The server's life: it fails clearly, outlives nobody, and hears no other."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scripted_robot import AHEAD, PR2, scene_with

from eafg_core.errors import DeviceError
from eafg_sim import Simulation, load_scene
from eafg_sim.gazebo.export import export_world
from eafg_sim.gazebo.install import environment, find_gazebo, python_command
from eafg_sim.gazebo.world import SdfWorld

STARTER = """
import time
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation, load_scene
simulation = Simulation(load_scene("kitchen", 0), load_robot("pr2"), 0, engine="gazebo")
print(flush=True)
time.sleep(600)
"""


def servers(parent):
    children = (path.read_text().split() for path in Path(f"/proc/{parent}/task").glob("*/children"))
    return [int(pid) for pids in children for pid in pids if b"server.py" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("spoil", [lambda text: text[:2000], lambda text: text.replace("<child>body", "<child>nobody")])
def test_an_invalid_world_is_a_clear_failure(monkeypatch, spoil):
    write = SdfWorld.write

    def spoilt(*arguments, **options):
        path = write(*arguments, **options)
        path.write_text(spoil(path.read_text()))
        return path

    monkeypatch.setattr(SdfWorld, "write", spoilt)
    with pytest.raises(DeviceError, match=r"Gazebo failed: .*(XML|nobody)"):
        Simulation(load_scene("kitchen", 0), PR2, 0, engine="gazebo")
    assert not servers(os.getpid())


def test_two_servers_hear_only_their_own_run_and_a_dead_one_is_reported(tmp_path):
    scene = replace(scene_with(tmp_path), start=(4.0, -2.6, AHEAD))
    with Simulation(scene, PR2, 0, engine="gazebo") as one:
        (first,) = servers(os.getpid())
        with Simulation(replace(scene, start=(0.3, -1.5, AHEAD)), PR2, 0, engine="gazebo") as other:
            for _ in range(2):
                seen = [{label.name for label in each.robot.capture().legend} for each in (one, other)]
                assert "pot" in seen[0] - seen[1] and "fridge_door" in seen[1] - seen[0]
            os.kill(first, signal.SIGKILL)
            for _ in range(2):
                with pytest.raises(DeviceError, match="its server has ended"):
                    one.robot.grip(0.0)
            other.robot.drive(np.array([other.robot.state().base, (0.5, -1.5, AHEAD)]))
            assert other.robot.state().base[0] == pytest.approx(0.5, abs=0.001)
    assert not servers(os.getpid())


def test_the_server_ends_and_clears_up_when_its_run_is_killed(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", STARTER], stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as run:
        run.stdout.readline()
        (server,) = servers(run.pid)
        assert list(tmp_path.glob("eafg-gazebo-*"))
        run.kill()
    deadline = time.monotonic() + 60
    while is_running(server) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(server) and not list(tmp_path.glob("eafg-gazebo-*"))


def test_an_exported_world_runs_in_the_stock_server(tmp_path):
    world, prefix = export_world(load_scene("pantry", 0), PR2, tmp_path), find_gazebo()
    stock = f"import os; os.execvp('gz', ['gz', 'sim', '-s', '-r', '-v', '3', '--iterations', '50', {str(world)!r}])"
    ran = subprocess.run(
        python_command(prefix, "-c", stock), env=environment(prefix), capture_output=True, text=True, timeout=300
    )
    said = ran.stdout + ran.stderr
    assert ran.returncode == 0 and "World [kitchen] initialized" in said and "[error]" not in said, said
