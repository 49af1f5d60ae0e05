"""The Gazebo server, as a program for Gazebo's own Python. It imports nothing of this package.

It takes requests on a socket and steps only when asked, so that a run does not depend on the machine's load.
Requests and replies hold built-in types alone, since the two Pythons need not share a version of any library.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection
from typing import Any, NoReturn, TypeAlias, TypeVar

from gz import math, sim, transport
from gz.msgs.boolean_pb2 import Boolean
from gz.msgs.contacts_pb2 import Contacts
from gz.msgs.empty_pb2 import Empty
from gz.msgs.image_pb2 import Image
from gz.msgs.physics_pb2 import Physics

_T = TypeVar("_T")
Steps: TypeAlias = Generator[None, float, _T]
"""Each `yield` lets the world take one step, and gives the length of the next."""
_GAIN = 0.5
"""The proportional gain: the fraction of its error that a servo corrects in one step."""
_LINKAGE_GAIN = 0.3
"""Lower, since a finger that pushes an object also moves the finger that it follows."""
_TIMEOUT = 100.0
_FLUSH = "/eafg/flush"


class Transport:
    """The gz-transport topics and services. One thread delivers all messages in order, asynchronously."""

    def __init__(self, contacts: str, images: Sequence[str]) -> None:
        self._node, self._flushed, self._arrival = transport.Node(), threading.Event(), threading.Condition()
        self._publishers: dict[str, Any] = {}
        self.contacts: list[bytes] = []
        self._images: dict[str, bytes] = {}
        self._listen(_FLUSH, Boolean, lambda *_: self._flushed.set())
        self._listen(contacts, Contacts, lambda message, _: self.contacts.append(message))
        for topic in images:
            self._listen(topic, Image, lambda message, _, topic=topic: self._keep(topic, message))

    def flush(self) -> None:
        """Wait until all that has been published is delivered."""
        self._flushed.clear()
        self.publish(_FLUSH, Boolean(data=True))
        if not self._flushed.wait(_TIMEOUT):
            raise TimeoutError("its topics are not delivered")

    def publish(self, topic: str, message: Any) -> None:
        if topic not in self._publishers:
            self._publishers[topic] = self._node.advertise(topic, type(message))
        self._publishers[topic].publish(message)

    def trigger(self, topic: str) -> None:
        self._images.clear()
        self.publish(topic, Boolean(data=True))
        self.flush()

    def ask(self, service: str, request: Any) -> None:
        if not self._node.request(service, request, type(request), Boolean, round(1000 * _TIMEOUT))[0]:
            raise TimeoutError(f"it does not answer {service}")

    def is_heard(self, topic: str) -> bool:
        return topic in self._node.topic_list()

    def images(self, topics: Sequence[str]) -> list[bytes]:
        with self._arrival:
            if not self._arrival.wait_for(lambda: self._images.keys() >= set(topics), _TIMEOUT):
                raise TimeoutError("its camera gives no frame")
            return [Image.FromString(self._images[topic]).data for topic in topics]

    def _keep(self, topic: str, message: bytes) -> None:
        with self._arrival:
            self._images[topic] = message
            self._arrival.notify()

    def _listen(self, topic: str, kind: Any, callback: Any) -> None:
        self._node.subscribe_raw(topic, callback, kind.DESCRIPTOR.full_name, transport.SubscribeOptions())


class Stepper:
    """Steps the world in lockstep with the client. Each method that returns `Steps` serves the request of its name."""

    def __init__(self, ecm: Any, setup: dict[str, Any]) -> None:
        self._ecm, self._tick = ecm, setup["tick"]
        self._step = self._wanted_step = setup["step"]
        self._world = world = sim.World(sim.world_entity(ecm))

        def find(what: str, model: str, name: str) -> Any:
            owner = sim.Model(world.model_by_name(ecm, model))
            entity = getattr(owner, f"{what}_by_name")(ecm, name) if owner.valid(ecm) else sim.K_NULL_ENTITY
            if entity == sim.K_NULL_ENTITY:
                raise LookupError(f"the world is not valid: it has no {what} {model}::{name}")
            return sim.Joint(entity) if what == "joint" else sim.Link(entity)

        self._servos = [find("joint", *names) for names in setup["servos"]]
        self._mimics = [(find("joint", *names), multiplier) for *names, multiplier in setup["mimics"]]
        self._joints = [find("joint", *names) for names in setup["joints"]]
        self._links = [find("link", *names) for names in setup["links"]]
        self._owners: dict[int, int] = {}
        for model, name, owners in setup["shapes"]:
            link = find("link", model, name)
            self._owners |= {link.collision_by_name(ecm, shape): owner for shape, owner in owners.items()}
        for joint in (*self._servos, *self._joints, *(joint for joint, _ in self._mimics)):
            joint.enable_position_check(ecm, True)
        self._targets = [0.0] * len(self._servos)
        self._finger_speed = setup["finger_speed"]
        self._transport = Transport(setup["contacts"], setup["images"])

    def move(self, rows: list[list[float]], step: float) -> Steps[dict[str, Any]]:
        """Servo through rows of positions, a tick apart. Say how things stand then, and what touched on the way."""
        if step != self._wanted_step:
            self._wanted_step, physics = step, Physics(max_step_size=step)
            physics.gravity.z = self._world.gravity(self._ecm).z()
            self._transport.ask(f"/world/{self._world.name(self._ecm)}/set_physics", physics)
        self._targets, reached = rows[0], 0
        while reached < len(rows) - 1:
            reached += round(self._step / self._tick)
            yield from self._servo(rows[min(reached, len(rows) - 1)])
        poses = (link.world_pose(self._ecm) for link in self._links)
        return {
            "ticks": reached,
            "servos": [self._position(joint) for joint in self._servos],
            "joints": [self._position(joint) for joint in self._joints],
            "poses": [[p.x(), p.y(), p.z(), (q := p.rot()).x(), q.y(), q.z(), q.w()] for p in poses],
            "touches": self._touches(),
        }

    def squeeze(self, effort: float) -> Steps[None]:
        """Limit the effort of the last servo, which drives the fingers."""
        self._servos[-1].set_effort_limits(self._ecm, [math.Vector2d(-effort, effort)])
        yield from self._servo(self._targets)

    def signal(self, topics: list[str]) -> Steps[None]:
        """Publish an empty message on each topic, between two steps in which the robot stands still."""
        yield from self._servo(self._targets)
        for topic in topics:
            self._transport.publish(topic, Empty())
        self._transport.flush()
        for _ in range(2):
            yield from self._servo(self._targets)

    def capture(self, trigger: str, topics: list[str]) -> Steps[list[bytes]]:
        self._transport.trigger(trigger)
        for _ in range(2):
            yield from self._servo(self._targets)
        return self._transport.images(topics)

    def wake(self, topics: list[str]) -> Steps[None]:
        """Wait for the cameras, which start in a thread of their own and need the world to be stepped."""
        deadline = time.monotonic() + _TIMEOUT
        while not all(map(self._transport.is_heard, topics)):
            if time.monotonic() > deadline:
                raise TimeoutError("its cameras do not start: they need EGL, from a graphics driver or Mesa")
            time.sleep(0.1)
            yield from self._servo(self._targets)

    def _servo(self, row: list[float]) -> Steps[None]:
        ecm, step = self._ecm, self._step
        for joint, last, target in zip(self._servos[:-1], self._targets, row, strict=False):
            joint.set_velocity(ecm, [(target - last + _GAIN * (last - self._position(joint))) / step])
        fingers = self._position(self._servos[-1])
        speed = max(-self._finger_speed, min(self._finger_speed, _GAIN * (row[-1] - fingers) / step))
        self._servos[-1].set_velocity(ecm, [speed])
        # The other finger joints follow where that one is, not where it should be, as a linkage would.
        for joint, multiplier in self._mimics:
            joint.set_velocity(ecm, [_LINKAGE_GAIN * (multiplier * fingers - self._position(joint)) / step])
        self._targets = row
        self._step = yield

    def _position(self, joint: Any) -> float:
        positions = joint.position(self._ecm)
        return positions[0] if positions else 0.0

    def _touches(self) -> list[tuple[int, int, float, float]]:
        """For each pair of shapes in contact: their bodies, the contact's height, and its normal's vertical part."""
        self._transport.flush()
        messages, self._transport.contacts = self._transport.contacts, []
        touches = {}
        for message in messages:
            for contact in Contacts.FromString(message).contact:
                if (shapes := (contact.collision1.id, contact.collision2.id)) not in touches:
                    first, second = sorted(self._owners[shape] for shape in shapes)
                    touches[shapes] = first, second, contact.position[0].z, abs(contact.normal[0].z)
        return list(touches.values())


def serve(connection: Connection, ecm: Any, setup: dict[str, Any]) -> Steps[None]:
    stepper = Stepper(ecm, setup)
    while True:
        name, *arguments = connection.recv()
        reply = yield from getattr(stepper, name)(*arguments)
        connection.send((None, reply))


def end() -> NoReturn:
    """End the whole process group, the window too. Gazebo's own shutdown can hang."""
    os.killpg(0, signal.SIGKILL)
    raise SystemExit


def abandoned(folder: str) -> NoReturn:
    """The run was killed, and cannot remove the world's folder itself."""
    shutil.rmtree(folder, ignore_errors=True)
    end()


def watch_parent(parent: int, folder: str) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    abandoned(folder)


def main() -> None:
    connection = Connection(int(sys.argv[1]))
    setup = connection.recv()
    threading.Thread(target=watch_parent, args=(setup["parent"], setup["folder"]), daemon=True).start()
    if setup["gui"]:
        subprocess.Popen(["gz", "sim", "-g"])
    # Without a display Gazebo renders through EGL.
    os.environ.pop("DISPLAY", None)
    steps: list[Steps[None]] = []

    def before_step(info: Any, ecm: Any) -> None:
        if info.paused:
            return
        try:
            if steps:
                steps[0].send(info.dt.total_seconds())
            else:
                steps.append(serve(connection, ecm, setup))
                next(steps[0])
        except (EOFError, ConnectionError):
            abandoned(setup["folder"])
        except Exception as error:  # Gazebo would swallow it and run on
            traceback.print_exc()
            connection.send((str(error), None))
            end()

    fixture = sim.TestFixture(setup["world"])
    fixture.on_pre_update(before_step)
    fixture.finalize()
    fixture.server().run(True, 0, False)
    end()


if __name__ == "__main__":
    main()
