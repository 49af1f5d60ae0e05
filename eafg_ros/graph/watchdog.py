"""Heartbeat watchdog: a node that is silent for `silence_timeout` counts as dead, and fails the goal.

DDS takes 20 s to notice that a process was killed. So each node's diagnostics, twice a second, are also its heartbeat,
and say what it offers. A server that sends none, such as another project's, counts as alive while DDS lists it.
Silence is counted in the listener's own ticks: a listener that is itself held up accuses nobody.
"""

import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from eafg_core.causes import Cause
from eafg_core.errors import DeviceError
from eafg_ros.graph.host import Host

TICK = 0.5
_SETTLING = 2
"""Ticks in which a new server's connections are made, or a change in the graph dies down."""
_MEMORY = 60
"""Ticks after which DDS too has forgotten a dead node, and another may have taken its place."""


class NodeLost(DeviceError):
    """A node has died, or never started."""

    cause = Cause.NODE_FAILED


@dataclass(frozen=True)
class Heartbeat:
    node: str
    instance: str
    first: int
    last: int


class Watchdog:
    def __init__(self, host: Host, timeout: float | None = None) -> None:
        """With a `timeout`, in seconds of silence, it listens to the other nodes too."""
        self.host, self.ticks = host, 0
        self.patience = (timeout or 0.0) / TICK
        self.commands = ""
        """The action by which this node moves the robot, if it does."""
        self._status = DiagnosticStatus.OK, "idle"
        self._instance = uuid.uuid4().hex
        self._beats: dict[tuple[str, str], Heartbeat] = {}
        self._publisher = host.publisher(DiagnosticArray, "diagnostics", 10)
        if timeout:
            host.node.create_subscription(DiagnosticArray, "diagnostics", self._heard, 50)
        host.every(TICK, self._tick)

    def report(self, message: str, *, fault: bool = False) -> None:
        self._status = DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK, message

    def beat(self, relation: str, name: str) -> Heartbeat | None:
        """The last word of the node that `offers` or `commands` an action or a service."""
        beat = self._beats.get((relation, name))
        return beat if beat and self.ticks - beat.last <= self.patience + _MEMORY else None

    def is_silent(self, beat: Heartbeat) -> bool:
        return self.ticks - beat.last > self.patience

    def _tick(self) -> None:
        self.ticks += 1
        node, (level, message) = self.host.node, self._status
        values = [KeyValue(key="instance", value=self._instance)]
        values += [KeyValue(key="offers", value=name) for name in self.host.offers]
        values += [KeyValue(key="commands", value=self.commands)] if self.commands else []
        status = DiagnosticStatus(level=level, name=node.get_fully_qualified_name(), message=message, values=values)
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        self._publisher.publish(array)

    def _heard(self, array: Any) -> None:
        for status in array.status:
            pairs = [(each.key, each.value) for each in status.values]
            if instance := dict(pairs).get("instance"):
                for pair in pairs:
                    known = self._beats.get(pair)
                    first = known.first if known and known.instance == instance else self.ticks
                    if pair[0] in ("offers", "commands"):
                        self._beats[pair] = Heartbeat(status.name, instance, first, self.ticks)


class Peer:
    """The server of an action or a service."""

    def __init__(self, watchdog: Watchdog, role: str, name: str, listed: Callable[[], bool]) -> None:
        self.role, self.name, self._watchdog, self._listed = role, name, watchdog, listed
        self._last_listed = -_MEMORY
        watchdog.host.every(TICK, self._look)

    @property
    def instance(self) -> str:
        """What tells this process from the next of its name. Empty for a server with no heartbeat."""
        beat = self._watchdog.beat("offers", self.name)
        return beat.instance if beat else ""

    def is_alive(self) -> bool:
        watchdog = self._watchdog
        beat = watchdog.beat("offers", self.name)
        return watchdog.ticks - self._last_listed <= _SETTLING and not (beat and watchdog.is_silent(beat))

    def is_ready(self) -> bool:
        """Whether work may be given to it. An old heartbeat may be that of the process before this one."""
        beat = self._watchdog.beat("offers", self.name)
        settled = beat is None or self._watchdog.ticks - beat.last <= _SETTLING <= beat.last - beat.first
        return settled and self.is_alive() and self._listed()

    def __str__(self) -> str:
        beat = self._watchdog.beat("offers", self.name)
        return f"the node {beat.node.rpartition('/')[2] if beat else self.role} ({self.name})"

    def _look(self) -> None:
        if self._listed():
            self._last_listed = self._watchdog.ticks


class Watch:
    """Over the peers of one piece of work. A peer that restarts has lost that work, so it counts as dead."""

    def __init__(self, needed: Iterable[Peer]) -> None:
        self._needed = tuple(needed)
        self._met: dict[Peer, str] = {}

    def gather(self, timeout: float, check_cancel: Callable[[], None]) -> None:
        """Wait for the peers, in whatever order they start."""
        deadline = time.monotonic() + timeout
        while absent := [peer for peer in self._needed if not peer.is_ready()]:
            check_cancel()
            if time.monotonic() > deadline:
                raise NodeLost(f"{', '.join(map(str, absent))} did not appear within {timeout:g} s")
            time.sleep(0.05)
        self._met = {peer: peer.instance for peer in self._needed}

    def check(self) -> None:
        """Raise a `DeviceError` that names a peer which has been lost."""
        for peer, instance in tuple(self._met.items()):
            if not peer.is_alive():
                raise NodeLost(f"{peer} has died or stopped answering")
            if instance and peer.instance != instance:
                raise NodeLost(f"{peer} has restarted, or is running twice")
            self._met[peer] = peer.instance
