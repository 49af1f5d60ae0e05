"""Wires the `tamp_server` node to the planner."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import eafg_tamp.manipulation.planner  # noqa: F401 (slow, so it is loaded before the node joins the graph)
from eafg.assemble import Assembly
from eafg.nodes.parameters import config_of
from eafg_ros.graph.host import Host
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.tamp_server import TampServerNode


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    assembly = Assembly(config_of(values))
    assembly.prepare("solver", "actions")
    TampServerNode(Watchdog(host), assembly.planner, assembly.robot, assembly.map)
    yield
