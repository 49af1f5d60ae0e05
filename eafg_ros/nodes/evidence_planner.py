"""The `evidence_planner` node: the action `achieve_goal`."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from eafg_msgs.action import AchieveGoal

from eafg_core import events
from eafg_core.executive.outcome import Outcome
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.requests import Code
from eafg_ros.conversions.results import encode_result
from eafg_ros.graph.calls import Action
from eafg_ros.graph.host import end_goal
from eafg_ros.graph.standard_messages import duration
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.nodes.errors import failure

Pursue: TypeAlias = Callable[[str, events.Listener, Callable[[], bool]], tuple[Mapping[str, Any], Code]]
"""From a goal, a listener and a test for a cancel, to the content of result.json and its error code."""

_Result, _Feedback = AchieveGoal.Result, AchieveGoal.Feedback
_EXIT_STATUS = {
    _Result.NONE: 0,
    _Result.BAD_INPUT: 2,
    _Result.HALTED: 3,
    _Result.INCONCLUSIVE: 4,
    _Result.CANCELLED: 130,
}


class EvidencePlannerNode:
    def __init__(self, watchdog: Watchdog, pursue: Pursue) -> None:
        self._watchdog, self._host, self._pursue = watchdog, watchdog.host, pursue
        self._pursued: str | None = None
        watchdog.commands = self._host.node.resolve_topic_name("execute_plan")
        self._host.offer_action(AchieveGoal, "achieve_goal", self._execute)

    def begin_with(self, goal: str, *, then_exit: bool) -> None:
        """Send a goal to this very node, so that it can be watched and cancelled like any other."""
        action = Action(self._watchdog, AchieveGoal, "achieve_goal", "evidence_planner")

        def send() -> int:
            while not action.client.server_is_ready():
                if self._host.closing.wait(0.05):
                    return _Result.CANCELLED
            return action.send(AchieveGoal.Goal(goal=goal)).result(lambda: None).error_code

        async def pursue() -> None:
            code = await self._host.in_thread(send)
            if then_exit or code == _Result.BAD_INPUT:
                self._host.exit_status = _EXIT_STATUS.get(code, 1)
                self._host.closing.set()

        self._host.soon(pursue)

    async def _execute(self, goal: Any) -> Any:
        if self._pursued is not None:
            reason = f"rejected, since the robot is busy with {self._pursued!r}: cancel that goal, or wait for its end"
            self._host.log(reason)
            goal.abort()
            return _Result(error_code=_Result.BUSY, error_msg=reason)
        self._pursued = goal.request.goal
        try:
            result = await self._host.in_thread(lambda: self._run(goal))
        except Exception as error:
            result = failure(self._host, _Result, error)
        self._pursued = None
        if alarming := any(effect.startswith("turned_on(") for effect in result.run.side_effects):
            self._host.log(result.run.reason, fault=True)
        state = result.run.reason if alarming else result.error_msg or "idle"
        self._watchdog.report(state, fault=alarming or result.run.outcome == Outcome.FAILED)
        end_goal(goal, succeeded=not result.error_code, cancelled=result.error_code == _Result.CANCELLED)
        return result

    def _run(self, goal: Any) -> Any:
        feedback, start = _Feedback(), time.monotonic()

        def tell(event: events.Event) -> None:
            if _advance(feedback, event):
                feedback.elapsed = duration(time.monotonic() - start)
                goal.publish_feedback(feedback)
                self._watchdog.report(f"{feedback.phase} {feedback.subgoal}".strip())

        def cancelled() -> bool:
            return self._host.closing.is_set() or goal.is_cancel_requested

        run, code = self._pursue(goal.request.goal, tell, cancelled)
        reason = run["reason"] if code else ""
        return build(_Result, {"error_code": code, "error_msg": reason, "run": encode_result(run)})


def _advance(feedback: Any, event: events.Event) -> bool:
    """Bring the feedback up to date, and say whether the event was news to it."""
    match event:
        case events.RequirementsAsked():
            feedback.phase, feedback.subgoal = _Feedback.REQUIREMENTS, ""
        case events.SubgoalsAsked(phase=phase):
            feedback.phase, feedback.subgoal = phase, ""
        case events.SubgoalBegun(phase=phase, subgoal=subgoal):
            feedback.phase, feedback.subgoal = phase, subgoal
        case events.GateAsked(request=request):
            feedback.phase, feedback.subgoal, feedback.round = _Feedback.GATE, "", request.situation.round
        case events.SubgoalsAnswered(phase="evidence"):
            feedback.round = 1
            return False
        case events.GateAnswered(round=number, decision=decision) if decision.subgoals:
            feedback.round = number + 1
            return False
        case _:
            return False
    return True
