"""Wires the `tamp_server` node to the planner."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from eafg.plugins.actions import ActionPlugins
from eafg_core.world.robot import load_robot
from eafg_ros.graph.host import Host
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.tamp_server import TampServerNode
from eafg_sim.scenes.scene import load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.solvers import solver_named


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    world_map, robot = load_scene(values["scene"], values["seed"]).map, load_robot(values["robot"])
    solver, own = solver_named(values["solver"]), ActionPlugins.named(values["actions"], world_map, robot)
    TampServerNode(
        Watchdog(host), lambda cancelled: TampPlanner(robot, cancelled, solver, own.skills), robot, world_map
    )
    yield
