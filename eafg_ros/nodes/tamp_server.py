"""The `tamp_server` node: the action `plan_subgoal`."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from eafg_msgs.action import PlanSubgoal

from eafg_core.errors import Cancelled
from eafg_core.ports import Planner
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.requests import encode_plan_result
from eafg_ros.graph.host import end_goal
from eafg_ros.graph.standard_messages import duration
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.errors import failure
from eafg_ros.nodes.knowledge import plan_request

_Result = PlanSubgoal.Result


class TampServerNode:
    """`planner` makes the port from a test for a cancel. Goals take their turns, since they share its caches."""

    def __init__(
        self,
        watchdog: Watchdog,
        planner: Callable[[Callable[[], bool]], Planner],
        robot: RobotDescription,
        own_map: Map,
    ) -> None:
        self._watchdog, self._host, self._robot, self._map = watchdog, watchdog.host, robot, own_map
        self._planner = planner(self._cancelled)
        self._thread = ThreadPoolExecutor(1)
        self._current: tuple[Any, float] | None = None
        """The goal being planned, and since when."""
        self._host.every(0.5, self._report)
        self._host.offer_action(PlanSubgoal, "plan_subgoal", self._execute)

    async def _execute(self, goal: Any) -> Any:
        try:
            result = await self._host.in_thread(lambda: self._plan(goal), self._thread)
        except Exception as error:
            result = failure(self._host, _Result, error)
        end_goal(goal, succeeded=not result.error_code, cancelled=result.error_code == _Result.CANCELLED)
        return result

    def _plan(self, goal: Any) -> Any:
        self._current = goal, time.monotonic()
        try:
            if self._cancelled():
                raise Cancelled("the search was cancelled")
            self._host.soon(self._report)
            request = plan_request(goal.request, self._robot, self._map)
            fused = request if goal.request.knowledge.frames else None
            return build(_Result, encode_plan_result(self._planner.plan(request), fused))
        finally:
            self._current = None

    def _cancelled(self) -> bool:
        return self._host.closing.is_set() or (self._current is not None and self._current[0].is_cancel_requested)

    def _report(self) -> None:
        if current := self._current:
            subgoal, elapsed = current[0].request.query.subgoal, duration(time.monotonic() - current[1])
            current[0].publish_feedback(PlanSubgoal.Feedback(subgoal=subgoal, elapsed=elapsed))
        self._watchdog.report("planning" if current else "idle")
