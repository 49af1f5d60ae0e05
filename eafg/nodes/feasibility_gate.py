"""Wires the `feasibility_gate` node to a gate and a model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from eafg.assemble import Assembly
from eafg.nodes.parameters import config_of
from eafg.plugins.components import gate_for
from eafg.replaying.components import recorded_gate
from eafg_core.errors import InputError
from eafg_core.gate.port import Decision, GateRequest
from eafg_ros.bags import open_record
from eafg_ros.bags.playback import Playback, RecordedModel
from eafg_ros.graph.host import Host
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.feasibility_gate import serve_gate


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    assembly, name, recorded = Assembly(config_of(values), host.closing.is_set), values["gate"], None
    if values["answers_from"]:
        playback = Playback(open_record(values["answers_from"], values["run"] or None))
        recorded = RecordedModel(playback.decisions)
        if name == "auto":
            recorded_gate(playback)
    reasoner = recorded or assembly.reasoner
    gates = {each: gate_for(each, reasoner) for each in (("audited", "paper") if name == "auto" else (name,))}

    def check(request: GateRequest) -> Decision:
        gate = gates[name if name != "auto" else "audited" if request.situation.requirements else "paper"]
        if gate is None:
            raise InputError("this gate's parameter `gate` is off")
        return gate.check(request)

    serve_gate(Watchdog(host), check, assembly.robot, assembly.map)
    yield
