"""Real nodes in processes of their own, and a node of the test's that talks to them."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile

ROOT = Path(__file__).parents[2]
NODES = ("evidence_planner", "feasibility_gate", "tamp_server", "executor", "simulator")
CONTROLLER = "body_controller/follow_joint_trajectory"
PATIENCE = 240.0
"""Seconds. It only ends a test that would hang: nothing is asserted about speed."""
FETCH = "put the mug on the right counter"
FETCH_SCENE = """
extends: kitchen
objects:
  {mug: {kind: mug, on: left_counter}, pot: null, pot_lid: null}
"""


def environment() -> dict[str, str]:
    path = os.pathsep.join([str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])])
    # Without the check, a whole number in a float field is silently garbled.
    return {**os.environ, "PYTHONPATH": path, "ROS_PYTHON_CHECK_FIELDS": "1"}


def until(condition: Callable[[], Any], what: str) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.01)
    return found


def _is_under_way(process: subprocess.Popen[bytes]) -> bool:
    """Whether the node's code has taken over the signals. Before that, Ctrl-C is the interpreter's affair."""
    if process.poll() is not None:
        return True
    caught = Path(f"/proc/{process.pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return bool(int(caught, 16) >> (signal.SIGTERM - 1) & 1)


class Sent:
    """A goal that a server has accepted."""

    def __init__(self, graph: "Graph", client: Any, message: Any) -> None:
        self._graph, self.feedback = graph, []
        self._handle = graph.ask(lambda: client.send_goal_async(message, lambda m: self.feedback.append(m.feedback)))
        assert self._handle.accepted

    def cancel(self) -> None:
        self._graph.ask(self._handle.cancel_goal_async)

    def result(self) -> Any:
        response = self._graph.ask(self._handle.get_result_async)
        self.status = response.status
        return response.result


class Graph:
    """Everything is in a namespace, so an absolute name in a node would fail every test."""

    def __init__(self, folder: Path, **shared: Any) -> None:
        self.folder, self.namespace, self._shared = folder, f"/test_{uuid.uuid4().hex[:8]}", shared
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._parameters: dict[str, dict[str, Any]] = {}
        self._clients: dict[str, Any] = {}
        self._context = rclpy.Context()
        self._context.init()
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def start(self, *names: str, **own: Any) -> None:
        """Start nodes, unless they are running with these parameters."""
        for name in names:
            parameters = {"use_sim_time": name != "simulator", **self._shared, **own}
            if name in self.processes and self.processes[name].poll() is None:
                if self._parameters[name] == parameters:
                    continue
                self.end(name)
            command = [sys.executable, str(ROOT / "libexec" / name), "--ros-args", "-r", f"__ns:={self.namespace}"]
            command += ["-r", "/clock:=clock", "--params-file", str(ROOT / "config" / "eafg.yaml")]
            command += [word for key, value in parameters.items() for word in ("-p", f"{key}:={json.dumps(value)}")]
            with (self.folder / f"{name}.log").open("ab") as log:
                variables = environment() | {"ROS_LOG_DIR": str(self.folder / "log")}
                self.processes[name] = subprocess.Popen(command, cwd=self.folder, env=variables, stdout=log, stderr=log)
            self._parameters[name] = parameters

    def end(self, *names: str, by: signal.Signals = signal.SIGINT) -> list[int]:
        for name in names:
            until(partial(_is_under_way, self.processes[name]), "Python to start")
        for name in names:
            self.processes[name].send_signal(by)
            self.processes[name].send_signal(signal.SIGCONT)
        return [self.processes[name].wait(PATIENCE) for name in names]

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def listen(self, kind: Any, topic: str, *, latched: bool = False) -> list[Any]:
        """A list that fills with a topic's messages."""
        heard: list[Any] = []
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        self.node.create_subscription(kind, topic, heard.append, QoSProfile(depth=1000, durability=durability))
        return heard

    def watch(self, action: str) -> Callable[[], bool]:
        """A test of whether an action's server has a goal under way."""
        heard = self.listen(GoalStatusArray, f"{action}/_action/status", latched=True)
        return lambda: bool(heard) and any(each.status < GoalStatus.STATUS_SUCCEEDED for each in heard[-1].status_list)

    def send(self, kind: Any, name: str, message: Any) -> Sent:
        client = self._client(name, lambda: ActionClient(self.node, kind, name), lambda c: c.server_is_ready())
        return Sent(self, client, message)

    def call(self, kind: Any, name: str, request: Any = None) -> Any:
        client = self._client(name, lambda: self.node.create_client(kind, name), lambda c: c.service_is_ready())
        return self.ask(lambda: client.call_async(request or kind.Request()))

    def ask(self, request: Callable[[], Any]) -> Any:
        """Send from the spinning thread, and wait for the answer."""
        futures: list[Any] = []
        self._executor.create_task(lambda: futures.append(request()))
        until(lambda: futures and futures[0].done(), "an answer")
        return futures[0].result()

    def close(self) -> None:
        try:
            self.end(*self.processes)
        finally:
            for process in self.processes.values():
                process.kill()
            self._over.set()
            self._thread.join()
            self.node.destroy_node()
            self._context.shutdown()

    def _client(self, name: str, make: Callable[[], Any], ready: Callable[[Any], bool]) -> Any:
        """A client whose server has had time to connect back to it."""
        if name not in self._clients:
            self._clients[name] = make()
            until(lambda: ready(self._clients[name]), name)
            time.sleep(1.0)
        return self._clients[name]

    def forget(self, name: str) -> None:
        """After a server's restart: the next use waits for the new one."""
        self._clients.pop(name, None)

    def _spin(self) -> None:
        while not self._over.is_set():
            self._executor.spin_once(timeout_sec=0.1)


@contextmanager
def graph_in(folder: Path, **shared: Any) -> Iterator[Graph]:
    graph = Graph(folder, **{"start_timeout": PATIENCE, "silence_timeout": 8.0, **shared})
    try:
        yield graph
    finally:
        graph.close()
        logs = {name: graph.log(name) for name in graph.processes}
        sys.stderr.write("".join(f"--- {name}\n{log}" for name, log in logs.items()))
    assert not [name for name, log in logs.items() if "Traceback" in log]


def fetch_scene(folder: Path) -> str:
    (folder / "fetch.yaml").write_text(FETCH_SCENE)
    return str(folder / "fetch.yaml")
