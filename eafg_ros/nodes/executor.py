"""The `executor` node: the action `execute_plan` and the service `observe`."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from eafg_msgs.action import ExecutePlan
from eafg_msgs.srv import Observe

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, InputError, cancel_check
from eafg_core.execution.limits import check_limits
from eafg_core.execution.localized_robot import LocalizedRobot
from eafg_core.execution.switches import Switches, warning
from eafg_core.ports import Executor, Known
from eafg_core.world.plans import Capture, Drive, Follow, Plan, Setback
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.messages import decode, encode
from eafg_ros.conversions.requests import encode_execution_result
from eafg_ros.graph.host import end_goal
from eafg_ros.graph.watchdog import TICK, Heartbeat, Watchdog
from eafg_ros.nodes.errors import failure
from eafg_ros.nodes.knowledge import knowledge_of

_Result = ExecutePlan.Result
_OPENED = 0.005
_BUSY = "another plan is running"


class ExecutorNode:
    """`executor` makes the port from a test for a cancel. It waits `start_timeout` seconds for the drivers."""

    def __init__(
        self,
        watchdog: Watchdog,
        executor: Callable[[Callable[[], bool]], Executor],
        drivers: LocalizedRobot,
        *,
        start_timeout: float,
        dry_run: bool,
    ) -> None:
        self._watchdog, self._host, self._drivers, self._robot = watchdog, watchdog.host, drivers, drivers.description
        self._dry_run, self._switches = dry_run, Switches(drivers.map)
        self._check_cancel = cancel_check(self._cancelled)
        self._connect = partial(drivers.connect, start_timeout, self._check_cancel)
        self._last_commander: Heartbeat | None = None
        self._host.every(TICK, self._outlive)
        self._fresh = partial(executor, self._cancelled)
        self._executor = self._fresh()
        self._width = math.inf
        """Between the fingers, after the last step."""
        self._goal: Any = None
        self._done = 0
        """How many steps of the present plan have succeeded."""
        self._commander: Heartbeat | None = None
        self._name = self._host.node.resolve_topic_name("execute_plan")
        self._host.offer_action(ExecutePlan, "execute_plan", self._execute)
        self._host.offer_service(Observe, "observe", self._observe)

    async def _execute(self, goal: Any) -> Any:
        if self._goal is not None:
            goal.abort()
            return _Result(error_code=_Result.BUSY, error_msg=_BUSY)
        beat = self._watchdog.beat("commands", self._name)
        self._goal, self._commander = goal, beat if beat and not self._watchdog.is_silent(beat) else None
        self._last_commander, self._done = self._commander, 0
        self._watchdog.report("moving")
        try:
            result = await self._host.in_thread(lambda: self._run(goal))
        except Exception as error:
            result, self._executor = failure(self._host, _Result, self._orphaned() or error), self._fresh()
            result.execution.done = self._done
        self._goal = self._commander = None
        self._watchdog.report(result.error_msg or "idle", fault=result.error_code == _Result.DEVICE_FAILED)
        end_goal(goal, succeeded=not result.error_code, cancelled=result.error_code == _Result.CANCELLED)
        return result

    def _run(self, goal: Any) -> Any:
        steps = decode(Plan, goal.request.plan).steps
        if self._dry_run and steps:
            raise InputError("this is a dry run, so the robot gets no command")
        for step in steps:
            if isinstance(step.command, Follow | Drive):
                check_limits(self._robot, step.command)
            elif isinstance(step.command, Capture):
                raise InputError("the executor takes no CAPTURE step: split the plan there, and call observe")
        sent = goal.request.knowledge
        known: Known | None = knowledge_of(sent[0], self._robot, None) if sent else None
        self._connect()
        # No plan made before the robot found where it is can have known that.
        displaced = bool(steps) and self._drivers.locate(self._check_cancel)
        execution = self._executor.execute(Plan(()))
        if displaced:
            execution, steps = replace(execution, setback=Setback(steps[0].action, Cause.DISPLACED)), ()
        for number, step in enumerate(steps):
            goal.publish_feedback(ExecutePlan.Feedback(step=number, steps=len(steps), action=str(step.action)))
            self._switches.begin([step])
            part = self._executor.execute(Plan((step,)), known)
            self._switches.end([step], part.done)
            execution = replace(part, done=number + part.done, seconds=execution.seconds + part.seconds)
            self._width, self._done = part.state.width, execution.done
            if part.setback:
                break
            known = known and known.after(step.effect)
        return build(_Result, encode_execution_result(execution))

    async def _observe(self, request: Any, response: Any) -> Any:
        def observe() -> Any:
            self._connect()
            frame = self._executor.observe()
            if frame.robot.width > self._width + _OPENED:
                # Someone else has opened the hand, so the grasp that the executor remembers is over.
                self._executor, self._width = self._fresh(), math.inf
            return build(Observe.Response, {"frame": encode(frame)})

        if self._goal is not None:
            return Observe.Response(error_code=response.BUSY, error_msg=_BUSY)
        try:
            return await self._host.in_thread(observe)
        except Exception as error:
            return failure(self._host, Observe.Response, error)

    def _cancelled(self) -> bool:
        goal = self._goal
        return self._host.closing.is_set() or (goal is not None and goal.is_cancel_requested) or bool(self._orphaned())

    def _orphaned(self) -> Cancelled | None:
        """A robot must not go on once the node that commands it has died."""
        if (then := self._commander) and self._has_died(then):
            return Cancelled(f"the node {then.node} has died, so the robot has stopped")
        return None

    def _has_died(self, then: Heartbeat) -> bool:
        now = self._watchdog.beat("commands", self._name)
        return now is None or now.instance != then.instance or self._watchdog.is_silent(now)

    def _outlive(self) -> None:
        """A commander that has died can no longer say what it has left on."""
        if self._goal is None and (then := self._last_commander) and self._has_died(then):
            self._last_commander = None
            if words := warning(self._switches.on, self._switches.unsure):
                self._host.log(words, fault=True)
                self._watchdog.report(words, fault=True)
