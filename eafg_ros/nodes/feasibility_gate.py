"""The `feasibility_gate` node: the service `check_feasibility`."""

from collections.abc import Callable
from typing import Any

from eafg_msgs.msg import Exchange
from eafg_msgs.srv import CheckFeasibility

from eafg_core.errors import ModelError
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.messages import encode
from eafg_ros.conversions.requests import encode_gate_response
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.errors import failure
from eafg_ros.nodes.knowledge import gate_request

_Response = CheckFeasibility.Response


def serve_gate(
    watchdog: Watchdog, check: Callable[[GateRequest], Decision], robot: RobotDescription, own_map: Map
) -> None:
    """Requests run side by side, so one whose caller has given up does not hold up the next."""

    async def answer(request: Any, response: Any) -> Any:
        watchdog.report("checking")
        try:
            response = await watchdog.host.in_thread(
                lambda: build(_Response, encode_gate_response(check(gate_request(request, robot, own_map))))
            )
        except Exception as error:
            response = failure(watchdog.host, _Response, error)
            response.cause = error.cause.value if isinstance(error, ModelError) else ""
            response.exchanges = [build(Exchange, encode(each)) for each in getattr(error, "exchanges", ())]
        watchdog.report(response.error_msg or "idle", fault=response.error_code == _Response.MODEL_FAILED)
        return response

    watchdog.host.offer_service(CheckFeasibility, "check_feasibility", answer)
