"""Wires the `simulator` node to PyBullet or Gazebo."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from eafg.plugins.actions import ActionPlugins
from eafg.plugins.components import seen_by
from eafg_core.errors import InputError
from eafg_core.ports import Robot
from eafg_core.world.robot import load_robot
from eafg_ros.graph.host import Host
from eafg_ros.nodes.simulator import SimulatorNode
from eafg_ros.simulator.body import Body
from eafg_ros.simulator.loopback_nav import LoopbackNav
from eafg_sim import Simulation, load_scene


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    if values["sim"] == "none":
        raise InputError("with sim set to none, leave the simulator out")
    scene = seen_by(values["detector"], load_scene(values["scene"], values["seed"]))
    description = load_robot(values["robot"])
    own = ActionPlugins.named(values["actions"], scene.map, description)
    if values["locate"] and not scene.faults.markers:
        faults = scene.faults.model_copy(update={"markers": True, "unmarked": (*scene.world.items, *scene.map.joints)})
        scene = replace(scene, faults=faults)
    errors = {name: values[name] for name in ("map_error", "drift")}
    navigation = LoopbackNav(description, scene.map, (scene.start, scene.pose), values["seed"], **errors)
    body = Body(values["real_time_factor"])
    opened = ExitStack()
    simulation: Simulation

    def restart() -> Robot:
        nonlocal simulation
        opened.close()
        simulation = Simulation(
            scene,
            description,
            values["seed"],
            values["gui"],
            engine=values["sim"],
            on_sample=body.sampled,
            rules=own.rules(),
        )
        return opened.enter_context(simulation).robot

    def truth() -> tuple[list[str], int]:
        judged = simulation.truth()
        for contact in judged.contacts:
            host.log(f"collision at {contact.time:.1f} s: {contact.first} and {contact.second}")
        return sorted(map(str, judged.facts)), judged.collisions

    # A window belongs to the thread that opened it.
    with ThreadPoolExecutor(1) as thread:
        try:
            rate, millimetres = values["publish_rate"], scene.faults.depth_unit == "mm"
            SimulatorNode(host, description, restart, truth, body, navigation, thread, rate, millimetres=millimetres)
            yield
        finally:
            thread.submit(opened.close)
