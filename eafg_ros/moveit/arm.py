"""The `Arm` port on MoveIt: check our path, plan another if a free one is blocked, and execute."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from moveit_msgs.srv import GetPlanningScene

from eafg_core.causes import Cause
from eafg_core.errors import DeviceError, InputError, cancel_check
from eafg_core.execution.localized_robot import LocalizedRobot
from eafg_core.ports import Known
from eafg_core.world.plans import Follow, Step, Trajectory
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import tilt_of
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.drivers.soft_stop import Brakes
from eafg_ros.graph.calls import CancelCheck, Service
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.moveit.collision_objects import scene_of, unseen_of
from eafg_ros.moveit.configuration import Controller, parameters_of
from eafg_ros.moveit.failures import SUCCESS, Refusal, collision_in, refusal_of
from eafg_ros.moveit.move_group_scene import COMPONENTS, SERVICE, foreign_of
from eafg_ros.moveit.paths import beyond_limits, densified, slowed, unwound
from eafg_ros.moveit.process import Execution, Process, within
from eafg_ros.moveit.protocol import Check, Foreign, Query, Scene, Search, Start

_STOPPING = 1.0
"""Seconds for MoveIt to end an execution that the executor has given up."""
_ANSWERING = 10.0
"""Seconds for a move_group to give its scene."""
_TILT = 0.15
"""Radians by which a path of MoveIt's may tip a load that must stay upright."""


class MoveItArm:
    def __init__(self, watchdog: Watchdog, drivers: LocalizedRobot, start: Start) -> None:
        robot = drivers.description
        self._host, self._drivers, self._robot, self._start = watchdog.host, drivers, robot, start
        self._move_group, self._met = Service(watchdog, GetPlanningScene, SERVICE, "move_group"), False
        self._brakes = Brakes(watchdog.host, robot)
        self._base_joints = robot.spec.interfaces.base_joints
        self._check_cancel: CancelCheck = lambda: None
        self._tally: Counter[str] = Counter()
        self._process = Process(start, self._check_cancel)

    def cancelled_by(self, cancelled: Callable[[], bool]) -> "MoveItArm":
        """From now on, a wait for MoveIt ends once this test says so."""
        self._check_cancel = cancel_check(cancelled)
        return self

    def move(self, step: Step, known: Known | None) -> Cause | None:
        if not self._process.is_alive:
            self._host.log("starting MoveIt again")
            dead, self._process = self._process, Process(self._start, self._check_cancel)
            dead.close()
        path = self._path(step, known)
        if isinstance(path, Refusal):
            self._host.log(f"MoveIt refused {step.action}: {path.why}")
            self._tally["refused"] += 1
            return path.reason
        self._check_cancel()
        self._follow(slowed(path, self._process.limits))
        return None

    def close(self) -> None:
        self._process.close()
        counts = ", ".join(f"{self._tally[what]} {what}" for what in ("executed", "planned", "refused"))
        self._host.log(f"MoveIt's motions: {counts}")

    def _foreign(self, state: RobotState) -> Foreign | None:
        """The scene of a move_group, if one is running."""
        peer = self._move_group.peer
        met, self._met = self._met, peer.is_alive()
        if met != self._met:
            news = f"respecting the obstacles of {peer}" if self._met else f"{peer} is gone, with its obstacles"
            self._host.log(news)
        if not self._met:
            return None
        request = GetPlanningScene.Request()
        request.components.components = COMPONENTS
        wait = within(_ANSWERING, self._check_cancel, f"{peer} did not give its scene, so the arm stays still")
        frames = self._robot.link_poses(state) | {SCENE_FRAME: np.eye(4)} | self._drivers.frames()
        return foreign_of(self._move_group.call(request, wait).scene, frames, self._robot.root)

    def _path(self, step: Step, known: Known | None) -> Trajectory | Refusal:
        assert isinstance(step.command, Follow)
        robot, ours, constrained = self._robot, step.command.trajectory, step.command.constrained
        if joint := beyond_limits(ours, self._process.limits):
            return Refusal(Cause.OUT_OF_REACH, f"{joint} would pass its limit")
        measured = self._drivers.state()
        state = measured.with_joints(ours.joints, ours.positions[0])
        joints, rows = ours.joints, ours.positions
        if ours.base is not None:
            x, y, heading = ours.base[0].tolist()
            state = replace(state, base=(x, y, heading))
            joints, rows = (*joints, *self._base_joints), np.hstack([rows, ours.base])
        query = Query(
            scene_of(known, step, robot, robot.tool_pose(state)) if known else Scene(),
            self._foreign(measured),
            robot.positions(state) | dict(zip(self._base_joints, state.base, strict=True)),
            joints,
            densified(rows),
        )
        if self._process.ask(Check(query, robot.hand if constrained else None), self._check_cancel):
            return ours
        collision = collision_in(self._process.log)
        moving = {name for name, column in zip(joints, rows.T, strict=True) if np.ptp(column) > 1e-6}
        if constrained or not moving <= set(robot.spec.arm.joints):
            return Refusal(Cause.BLOCKED, collision)
        detour = self._detour(query, state, state.with_joints(ours.joints, ours.positions[-1]), known)
        if isinstance(detour, Refusal):
            return Refusal(detour.reason, f"{collision}, and {detour.why}")
        self._host.log(f"MoveIt planned another path for {step.action}: on ours, {collision}")
        self._tally["planned"] += 1
        return detour

    def _detour(self, query: Query, start: RobotState, goal: RobotState, known: Known | None) -> Trajectory | Refusal:
        arm = self._robot.spec.arm.joints
        ends = np.array([[state.joints[name] for name in arm] for state in (start, goal)])
        query = replace(query, joints=arm, rows=ends)
        # OMPL would spend all its time on a goal that collides.
        if not self._process.ask(Check(query), self._check_cancel):
            return Refusal(Cause.BLOCKED, "an end of the motion is itself in collision")
        search = Search(query, tuple(unseen_of(known)) if known else ())
        found = self._process.ask(search, self._check_cancel)
        if found.code != SUCCESS:
            return refusal_of(found.code, self._process.log)
        path = unwound(found, arm, ends[0], self._process.limits)
        # MoveIt cuts corners as it times a path, and checks only the waypoints.
        if not self._process.ask(Check(replace(query, rows=densified(path.positions))), self._check_cancel):
            return Refusal(Cause.BLOCKED, f"on MoveIt's own path {collision_in(self._process.log)}")
        if known and (load := self._tipped(path, start, known)):
            return Refusal(Cause.BLOCKED, f"MoveIt's own path would tip {load}")
        return path

    def _tipped(self, path: Trajectory, state: RobotState, known: Known) -> str:
        world = known.belief.world
        if not world.held or not world.items[world.held.name].shape_in(known.map).traits & {"upright", "lid"}:
            return ""
        tools = (self._robot.tool_pose(state.with_joints(path.joints, row)) for row in path.positions)
        tilts = [tilt_of(tool @ world.held.grasp) for tool in tools]
        return world.held.name if max(tilts) > max(_TILT, tilts[0], tilts[-1]) else ""

    def _follow(self, path: Trajectory) -> None:
        executions: list[Execution] = []

        def execute(goal: Any) -> Execution:
            self._tally["executed"] += 1
            executions.append(Execution(self._process, goal))
            return executions[-1]

        try:
            self._drivers.follow(path, via=execute)
        finally:
            for execution in executions:
                execution.cancel()
                if not execution.over.wait(_STOPPING) or execution.error:
                    # The controller would finish a trajectory whose sender is gone.
                    self._host.soon(self._brakes.apply)
                    self._process.kill()
                    execution.over.wait(_STOPPING)


@contextmanager
def moveit_arm(
    watchdog: Watchdog, drivers: LocalizedRobot, package: str
) -> Iterator[Callable[[Callable[[], bool]], MoveItArm]]:
    """Start MoveIt. What is yielded gives the port, from a test for a cancel."""
    host, robot = watchdog.host, drivers.description
    action, joints = next(share for share in robot.controllers().items() if robot.spec.arm.joints[0] in share[1])
    parameters = parameters_of(robot, package, Controller(host.node.resolve_topic_name(action), joints))
    try:
        arm = MoveItArm(watchdog, drivers, Start(parameters, host.node.get_namespace()))
    except DeviceError as error:
        raise InputError(f"MoveIt did not start with {package or 'the bundled configuration'}. {error}") from error
    host.log(f"MoveIt drives the arm, with {package or 'the bundled configuration'}")
    with closing(arm):
        yield arm.cancelled_by
