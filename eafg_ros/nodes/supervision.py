"""A person's say over each plan: the service `confirm_plan`, and the dry run."""

import threading
from collections.abc import Callable
from typing import Any

from std_srvs.srv import SetBool

from eafg_core import events
from eafg_core.errors import Withheld
from eafg_core.perception.frame import Frame
from eafg_core.ports import Execution, Executor, Known
from eafg_core.world.plans import Plan
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.visualization.rviz_publisher import RvizPublisher


class Supervisor:
    """It stands before the executor, and listens to the events to know where a new plan begins."""

    def __init__(
        self,
        watchdog: Watchdog,
        executor: Executor,
        views: RvizPublisher,
        cancelled: Callable[[], bool],
        *,
        confirms: bool,
        dry_run: bool,
    ) -> None:
        self._watchdog, self._executor, self._views, self._cancelled = watchdog, executor, views, cancelled
        self._confirms, self._dry_run = confirms, dry_run
        self._subgoal = self._unconfirmed = ""
        self._question: str | None = None
        self._answered, self._allowed = threading.Event(), False
        if confirms:
            watchdog.host.offer_service(SetBool, "confirm_plan", self._answer)

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.PlanAsked(request=request):
                self._subgoal = str(request.subgoal)
            case events.PlanAnswered(plan=Plan(steps=steps)):
                actions = dict.fromkeys(str(step.action) for step in steps)
                self._unconfirmed = f"{self._subgoal} by {', '.join(actions)}"

    def execute(self, plan: Plan, known: Known | None = None) -> Execution:
        if self._dry_run:
            self._views.caption(f"Dry run: {self._unconfirmed}")
            raise Withheld(f"Dry run: the first plan is {self._unconfirmed}, and nothing was sent to the robot.")
        if self._confirms and self._unconfirmed:
            self._ask(self._unconfirmed)
            self._unconfirmed = ""
        return self._executor.execute(plan, known)

    def observe(self) -> Frame:
        return self._executor.observe()

    def _ask(self, plan: str) -> None:
        host = self._watchdog.host
        self._answered.clear()
        self._views.caption(f"Confirm: {plan}")
        # An answer counts only once the plan is on show, and the spinning thread keeps that order.
        host.soon(lambda: setattr(self, "_question", plan))
        self._watchdog.report(f"waiting for confirm_plan: {plan}")
        service = host.node.resolve_service_name("confirm_plan")
        host.log(f'To go on with {plan}: ros2 service call {service} std_srvs/srv/SetBool "{{data: true}}"')
        try:
            while not self._answered.wait(0.05):
                if self._cancelled():
                    raise Withheld(f"The run was cancelled while it waited for a confirmation of {plan}.")
        finally:
            host.soon(lambda: setattr(self, "_question", None))
            self._views.caption("")
        if not self._allowed:
            raise Withheld(f"The plan for {plan} was refused.")
        self._watchdog.report(f"confirmed: {plan}")

    def _answer(self, request: Any, response: Any) -> Any:
        plan, self._question = self._question, None
        if plan is None:
            response.message = "no plan is waiting"
            return response
        self._allowed = request.data
        self._answered.set()
        response.success, response.message = True, f"{'confirmed' if request.data else 'refused'}: {plan}"
        return response
