"""MoveIt's process. It serves the executor's requests on a socket, and stops the arm and ends when that closes."""

import json
import math
import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import yaml
from moveit.planning import MoveItPy

from eafg_core.errors import DeviceError
from eafg_ros.moveit.planning_scene import PlanningSceneMirror
from eafg_ros.moveit.protocol import DRIVEN_GROUP, NODE, Check, Execute, Limit, Search, Start, Stop

_PRIVATE = ("monitored_planning_scene", "planning_scene", "planning_scene_world", "attached_collision_object")
"""Under their usual names, our scene would replace that of a move_group, and theirs ours."""
_UNHEARD = "joint_states"
"""Each query brings the robot's state. Stopping the state monitor instead leaves the scene's thread spinning, deaf."""
_STOPPING = 2.0


class _Worker:
    def __init__(self, connection: Connection, start: Start) -> None:
        remappings = {name: f"{NODE}/{name}" for name in (*_PRIVATE, _UNHEARD)}
        remappings |= {"/tf": "tf", "/tf_static": "tf_static"}
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            # Going through JSON leaves no object in two places, which YAML would write as an alias that ROS refuses.
            yaml.safe_dump({"/**": {"ros__parameters": json.loads(json.dumps(start.parameters))}}, file)
            file.flush()
            self.moveit = MoveItPy(
                node_name=NODE,
                name_space=start.namespace,
                launch_params_filepaths=[file.name],
                provide_planning_service=False,
                remappings=remappings,
            )
        self._connection, self._mirror = connection, PlanningSceneMirror(self.moveit)
        self._manager = self.moveit.get_trajectory_execution_manager()
        self._busy = False
        self._stopper: threading.Thread | None = None

    def limits(self) -> dict[str, Limit]:
        group = self.moveit.get_robot_model().get_joint_model_group(DRIVEN_GROUP)
        return {
            name: Limit(
                bounds.min_position if bounds.position_bounded else -math.inf,
                bounds.max_position if bounds.position_bounded else math.inf,
                bounds.max_velocity if bounds.velocity_bounded and bounds.max_velocity > 0 else math.inf,
            )
            for name, (bounds,) in zip(group.active_joint_model_names, group.active_joint_model_bounds, strict=True)
        }

    def serve(self, request: object) -> None:
        if isinstance(request, Stop):
            self.stop(0.0)
            return
        if self._stopper:
            self._stopper.join(_STOPPING)
        if isinstance(request, Check):
            self._connection.send(self._mirror.check(request))
        elif isinstance(request, Search):
            self._connection.send(self._mirror.search(request))
        elif isinstance(request, Execute):
            self._busy = True
            threading.Thread(target=self._execute, args=[request.trajectory], daemon=True).start()

    def stop(self, patience: float) -> None:
        """In a thread, since it never returns when the controller has died."""
        if not (self._stopper and self._stopper.is_alive()):
            self._stopper = threading.Thread(target=self._stop, daemon=True)
            self._stopper.start()
        self._stopper.join(patience)

    def _stop(self) -> None:
        # A stop that comes before the execution has begun is lost.
        while self._busy:
            self._manager.stop_execution()
            time.sleep(0.02)

    def _execute(self, trajectory: Any) -> None:
        # MoveItPy.execute would wrap the endless joints, and hide that no controller takes the trajectory.
        try:
            reply = self._manager.execute_and_wait().status if self._manager.push(trajectory, "") else "ABORTED"
        except Exception as error:
            reply = _raised(error)
        self._busy = False
        with suppress(OSError):
            self._connection.send(reply)


def _raised(error: Exception) -> DeviceError:
    return DeviceError(f"{type(error).__name__} ({error})")


def _main(connection: Connection) -> None:
    worker = None
    try:
        worker = _Worker(connection, connection.recv())
        # MoveIt has taken these over, and would hang on them.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        connection.send(worker.limits())
        while True:
            worker.serve(connection.recv())
    except (EOFError, ConnectionError, KeyboardInterrupt):
        pass
    except Exception as error:
        connection.send(_raised(error))
    finally:
        if worker:
            worker.stop(_STOPPING)
            worker.moveit.shutdown()
        # MoveIt's destructors crash.
        os._exit(0)


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
