"""The ground truth under Gazebo: it steps the server, reads back poses and contacts, and judges them."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from eafg_core.domain.predicate import Rule
from eafg_core.perception.frame import Intrinsics
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import Hold, WorldState
from eafg_core.world.transforms import Array, Transform, invert
from eafg_sim.bodies import Body
from eafg_sim.camera.images import Images
from eafg_sim.gazebo import camera, sdf
from eafg_sim.gazebo.install import find_gazebo
from eafg_sim.gazebo.process import Server
from eafg_sim.gazebo.robot import MODEL, RobotModel
from eafg_sim.gazebo.window import window
from eafg_sim.gazebo.world import JOINT, LINK, STEP, SdfWorld
from eafg_sim.ground_truth import GroundTruth
from eafg_sim.judge.attachments import is_slow, pushing
from eafg_sim.judge.contacts import ContactClassifier, ContactPoint, Gripper
from eafg_sim.scenes.scene import Scene

TICK = 0.002
"""Seconds between set points."""
_SHORT, _MEDIUM, _LONG = TICK, 5 * TICK, 10 * TICK
"""Physics steps in seconds: while something is released or falls, during contact, and in free motion."""
_FALLING = 0.1
_PLAYBACK = 2.0
"""The robot's seconds that the window shows in one second."""
_POSE_NOISE = 1e-5
"""A smaller change in a pose is the physics solver's noise."""


class GazeboGroundTruth(GroundTruth):
    def __init__(self, scene: Scene, robot: RobotDescription, rules: Sequence[Rule] = (), *, gui: bool = False) -> None:
        prefix = find_gazebo()
        super().__init__(scene, robot, rules)
        self.gripping: set[Body] = set()
        """What the fingers may touch."""
        self.pinched: Body | None = None
        """The one of those that is an object, if both pads touched it in the last sample."""
        self.top_speed = 0.0
        """The speed of the fastest object in the last sample, in metres a second."""
        self._gui, self._falling, self._in_touch = gui, False, False
        self._robot, self._classifier = robot, ContactClassifier(self.bodies)
        self._pads = [self.bodies.links[name] for name in robot.spec.gripper.pads]
        self._zero = self.configuration
        self._watch([])
        with ExitStack() as stack:
            stack.callback(super().close)
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="eafg-gazebo-")))
            self._sdf = SdfWorld(scene, self.bodies, folder)
            self._model = RobotModel(robot, self.bodies, self.state(), self._sdf.shapes)
            self._gearing = np.append(np.ones(len(self._zero) - 1), self._model.finger_gearing)
            """From a configuration to the servos' positions."""
            self._holds = {b: self._model.add_hold(self._sdf.names[b], LINK) for b in self.bodies.objects.values()}
            self._server = stack.enter_context(closing(Server(prefix, self._setup(gui), folder)))
            self._server.ask("signal", [detach for _, detach in self._holds.values()])
            self._server.ask("wake", camera.TOPICS)
            # The first frame is drawn before the lights are on.
            self._server.ask("capture", camera.TRIGGER, camera.TOPICS)
            self._resources = stack.pop_all()

    def close(self) -> None:
        self._resources.close()

    def advance(self, rows: Array, *, delicate: bool = False) -> int:
        """Servo through configurations that are a tick apart. Gives the ticks taken, which may be a few more."""
        start, began = self.tool[:3, 3].copy(), time.monotonic()
        step = _SHORT if delicate or self._falling else _MEDIUM if self.gripping or self._in_touch else _LONG
        reply = self._server.ask("move", ((rows - self._zero) * self._gearing).tolist(), step)
        seconds = reply["ticks"] * TICK
        self.configuration, self.clock = self._zero + reply["servos"] / self._gearing, self.clock + seconds
        self.kinematics.place(self.configuration, self.poses)
        every = self.bodies.all
        touches = [ContactPoint(every[first], every[second], *where) for first, second, *where in reply["touches"]]
        pairs = {(touch.first, touch.second) for touch in touches}
        before = self.world
        self._show(self._measured(reply, seconds))
        pinched = (b for b in self.gripping if b.role == "object" and all((pad, b) in pairs for pad in self._pads))
        self.pinched = next(pinched, None)
        move = self.tool[:3, 3] - start
        hand = Gripper(
            self.gripping, pushing(move, seconds, self.configuration[-1]) is not None, is_slow(move, seconds)
        )
        collisions = self._classifier.collisions(touches, self.world, hand, self.clock)
        self.counter.admits({**collisions, **dict.fromkeys(self._engine.overlaps(), 0.0)}, self.clock)
        if self.world is not before:
            self.world = self._effects.applied(self.world)
        self._falling = not self.world.held and self.top_speed > _FALLING
        self._in_touch = hand.pushing or any(a.role == "link" for a, _ in pairs)
        if self._gui:
            time.sleep(max(0.0, began + seconds / _PLAYBACK - time.monotonic()))
        return int(reply["ticks"])

    def take(self, body: Body) -> None:
        """Fix an object to the hand as it lies between the pads. By friction alone it would creep out."""
        self._server.ask("signal", self._holds[body][:1])
        self.world = replace(self.world, held=Hold(body.name, invert(self.tool) @ self.world.items[body.name].pose))
        self._watch([body])

    def let_go(self) -> None:
        if held := self.world.held:
            self._server.ask("signal", self._holds[self.bodies.objects[held.name]][1:])
            self.world = replace(self.world, held=None)
            self._watch([])

    def squeeze(self, share: float) -> None:
        """Limit the fingers' effort to this fraction of the maximum."""
        self._server.ask("squeeze", share * self._model.grip_effort)

    def render(
        self, poses: Array, shown: NDArray[np.bool_], optical: Transform, lens: Intrinsics, size: tuple[int, int]
    ) -> Images:
        """Gazebo draws the world as it is. Of `poses`, which may be noisy, only the error in depth is taken over."""
        images = self._server.ask("capture", camera.TRIGGER, camera.TOPICS)
        colour, depth, owners = camera.decoded(images, size, self._sdf.labelled)
        errors = np.append((poses[:, :3, 3] - self.poses[:, :3, 3]) @ optical[:3, 2], 0.0).astype(np.float32)
        return colour, depth + errors[owners] * (depth > 0), owners

    def _watch(self, load: list[Body]) -> None:
        """Check self-collisions on poses: Gazebo reports no contact within the robot and what is attached to it."""
        links = list(self.bodies.links.values())
        own, holding = (
            self.bodies.mask([*links, *load]),
            np.outer(self.bodies.mask(self.bodies.hand), self.bodies.mask(load)),
        )
        self._engine.watch(self._colliding & np.outer(own, own) & ~(holding | holding.T))

    def _measured(self, reply: dict[str, Any], seconds: float) -> WorldState:
        """The world with the objects and the joints that have moved. If none has, it is the same object."""
        world, self.top_speed = self.world, 0.0
        if reply["poses"]:
            rows, poses = np.array(reply["poses"]), np.tile(np.eye(4), (len(reply["poses"]), 1, 1))
            poses[:, :3, 3], poses[:, :3, :3] = rows[:, :3], Rotation.from_quat(rows[:, 3:]).as_matrix()
            for name, pose in zip(self.bodies.objects, poses, strict=True):
                if (change := float(np.abs(pose - world.items[name].pose).max())) > _POSE_NOISE:
                    world = replace(world, items={**world.items, name: replace(world.items[name], pose=pose)})
                    self.top_speed = max(self.top_speed, change / seconds)
        for name, position in zip(self.bodies.joints, reply["joints"], strict=True):
            if abs(position - world.joints[name]) > _POSE_NOISE:
                world = replace(world, joints={**world.joints, name: position})
        return world

    def _setup(self, gui: bool) -> dict[str, Any]:
        world, model = self._sdf, self._model
        watched = window(self._map, controls=False) if gui else []
        shapes = [(MODEL, link, owners) for link, owners in model.owners.items()]
        shapes += [(world.names[body], LINK, dict.fromkeys(names, body.index)) for body, names in world.parts.items()]
        return {
            "world": str(world.write(model.model, *watched, shadows=gui)),
            "gui": gui,
            "step": STEP,
            "tick": TICK,
            "servos": [(MODEL, name) for name in model.servos],
            "mimics": [(MODEL, name, multiplier) for name, multiplier in model.mimics.items()],
            "finger_speed": self._robot.spec.gripper.speed * abs(model.finger_gearing),
            "joints": [(world.names[body], JOINT) for body in self.bodies.joints.values()],
            "links": [(world.names[body], LINK) for body in self.bodies.objects.values()],
            "shapes": shapes,
            "contacts": sdf.CONTACTS,
            "images": camera.TOPICS,
        }
