"""The loop's gate, planner and executor, as clients of the nodes."""

from typing import Any

from eafg_msgs.action import ExecutePlan, PlanSubgoal
from eafg_msgs.srv import CheckFeasibility, Observe

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, DeviceError
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.perception.frame import Frame
from eafg_core.ports import Execution, Known, PlanRequest
from eafg_core.reasoning.vlm import NoUsableReply
from eafg_core.world.plans import Plan, Unsolved
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions import requests
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.messages import EXCHANGES, decode, decode_frame
from eafg_ros.conversions.requests import Code
from eafg_ros.drivers.soft_stop import Brakes
from eafg_ros.graph.calls import Action, CancelCheck, Service
from eafg_ros.graph.watchdog import NodeLost, Peer, Watchdog

_STOPPING = 2.5
"""Seconds for the executor to confirm that the robot has stopped."""
_FAULTS = (Code.BAD_INPUT, Code.BUSY, Code.DEVICE_FAILED, Code.INTERNAL_ERROR)


class GateClient:
    def __init__(self, watchdog: Watchdog, check_cancel: CancelCheck, *, audit: bool = True) -> None:
        """`audit` is whether the gate is to get requirements in a replay."""
        self._service = Service(watchdog, CheckFeasibility, "check_feasibility", "feasibility_gate")
        self._check_cancel, self.audit, self.peers = check_cancel, audit, (self._service.peer,)

    def check(self, request: GateRequest) -> Decision:
        message = build(CheckFeasibility.Request, requests.encode_gate_request(request))
        response = sound(self._service.call(message, self._check_cancel), self._service.peer)
        if response.error_code:
            cause = Cause.MODEL_UNAVAILABLE if response.cause == Cause.MODEL_UNAVAILABLE else Cause.MODEL_FAILED
            raise NoUsableReply(response.error_msg, decode(EXCHANGES, response.exchanges), cause)
        return requests.decode_gate_response(response)


class PlannerClient:
    def __init__(self, watchdog: Watchdog, check_cancel: CancelCheck) -> None:
        self._action, self._check_cancel = Action(watchdog, PlanSubgoal, "plan_subgoal", "tamp_server"), check_cancel
        self.peers = (self._action.peer,)

    def plan(self, request: PlanRequest) -> Plan | Unsolved:
        goal = self._action.send(build(PlanSubgoal.Goal, requests.encode_plan_goal(request)))
        return requests.decode_plan_result(sound(goal.result(self._check_cancel), self._action.peer))


class ExecutorClient:
    """It stops the robot's drivers itself when the executor cannot."""

    def __init__(self, watchdog: Watchdog, check_cancel: CancelCheck, robot: RobotDescription) -> None:
        self._host, self._check_cancel = watchdog.host, check_cancel
        self._action = Action(watchdog, ExecutePlan, "execute_plan", "executor")
        self._service = Service(watchdog, Observe, "observe", "executor")
        self.peers = (self._action.peer, self._service.peer)
        self._brakes, self._executing = Brakes(watchdog.host, robot), False

    def execute(self, plan: Plan, known: Known | None = None) -> Execution:
        self._executing = True
        goal = self._action.send(build(ExecutePlan.Goal, requests.encode_execution_goal(plan, known)))
        try:
            result = sound(goal.result(self._check_cancel), self._action.peer)
        except (Cancelled, DeviceError) as error:
            if not (self._action.peer.is_alive() and goal.over.wait(_STOPPING)):
                self._host.soon(self._brakes.apply)
            # 0 is also what a server sends that does not count.
            error.steps_done = (goal.last_word and goal.last_word.execution.done) or None
            raise
        finally:
            self._executing = False
        return decode(Execution, result.execution)

    def observe(self) -> Frame:
        return decode_frame(sound(self._service.call(Observe.Request(), self._check_cancel), self._service.peer).frame)

    def brake(self) -> None:
        """Stop the drivers at once, if they are at work for us. For the spinning thread."""
        if self._executing:
            self._brakes.apply()


def sound(reply: Any, peer: Peer) -> Any:
    """The reply, unless it reports that the node could not do its work. Our own cancels never wait for one."""
    if reply.error_code == Code.CANCELLED:
        raise NodeLost(f"{peer} was told to stop: {reply.error_msg}")
    if reply.error_code in _FAULTS:
        raise DeviceError(f"{peer} reports: {reply.error_msg}")
    return reply
