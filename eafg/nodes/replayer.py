"""Wires the `replayer` node: the loop on a bag's recorded ports, with `feasibility_gate` as its gate.

It has no client of the executor or of a controller, so it cannot command a robot.
"""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from eafg.replaying import replay
from eafg.terminal import say
from eafg_core.errors import Cancelled, EafgError, InputError
from eafg_ros.bags import open_record
from eafg_ros.clients.ports import GateClient
from eafg_ros.graph.host import Host
from eafg_ros.graph.watchdog import Watch, Watchdog
from eafg_ros.visualization.event_publisher import EventPublisher
from eafg_ros.visualization.rviz_publisher import RvizPublisher


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    if not values["bag"]:
        raise InputError("say what to replay: set bag to a run's folder or a bag")
    run = values["run"] or None
    record = open_record(values["bag"], run)

    def check_cancel() -> None:
        if host.closing.is_set():
            raise Cancelled("the replay was cancelled")
        watch.check()

    gate = GateClient(Watchdog(host, values["silence_timeout"]), check_cancel, audit=record.options.audit)
    watch = Watch(gate.peers)
    records, views = EventPublisher(host, record.robot, record.settings), RvizPublisher(host, record.map, record.robot)

    def again() -> int:
        watch.gather(values["start_timeout"], check_cancel)
        result = replay(
            values["bag"],
            gate=gate,
            detector=values["detector"] or None,
            run=run,
            progress=True,
            listeners=[records, views],
            cancel=host.closing,
        )
        records.finish(json.loads(result.to_json()))
        for line in result.summary():
            say(sys.stderr, line)
        return result.exit_code

    async def begin() -> None:
        try:
            host.exit_status = await host.in_thread(again)
        except EafgError as error:
            host.log(str(error), fault=True)
            host.exit_status = 2 if isinstance(error, InputError) else 130 if isinstance(error, Cancelled) else 1
        if values["exit_when_done"] or host.exit_status == 2:
            host.closing.set()

    host.soon(begin)
    yield
