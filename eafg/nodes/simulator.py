"""Wires the `simulator` node to PyBullet or Gazebo."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from eafg.assemble import Assembly
from eafg.correspondence import Bounds, bounds_of
from eafg.nodes.parameters import config_of
from eafg_core.errors import InputError
from eafg_core.ports import Robot
from eafg_ros.graph.host import Host
from eafg_ros.nodes.simulator import SimulatorNode
from eafg_ros.simulator.body import Body
from eafg_ros.simulator.loopback_nav import LoopbackNav
from eafg_sim import Simulation


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    if values["sim"] == "none":
        raise InputError("with sim set to none, leave the simulator out")
    assembly = Assembly(config_of(values))
    assembly.prepare("actions")
    scene, description = assembly.simulated_scene, assembly.robot
    errors = {name: values[name] for name in ("map_error", "drift")}
    navigation = LoopbackNav(description, scene.map, (scene.start, scene.pose), values["seed"], **errors)
    body = Body(values["real_time_factor"])
    opened = ExitStack()
    simulation: Simulation

    def restart() -> Robot:
        nonlocal simulation
        opened.close()
        simulation = assembly.simulation(reference_markers=values["locate"], on_sample=body.sampled)
        return opened.enter_context(simulation).robot

    def truth() -> tuple[list[str], int, list[str], Bounds]:
        judged = simulation.truth()
        for contact in judged.contacts:
            host.log(f"collision at {contact.time:.1f} s: {contact.first} and {contact.second}")
        bounds = bounds_of(scene.true_map, judged.world)
        return sorted(map(str, judged.facts)), judged.collisions, list(judged.colliding_pairs), bounds

    # A window belongs to the thread that opened it.
    with ThreadPoolExecutor(1) as thread:
        try:
            rate, millimetres = values["publish_rate"], scene.faults.depth_unit == "mm"
            SimulatorNode(host, description, restart, truth, body, navigation, thread, rate, millimetres=millimetres)
            yield
        finally:
            thread.submit(opened.close)
