"""The ground truth under PyBullet: a kinematic simulation, updated at each sample of the robot's motion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eafg_core.domain.predicate import Rule
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import Hold, riders, stacked_on
from eafg_core.world.transforms import Array, Transform, apply, invert, shift
from eafg_sim.bodies import Body
from eafg_sim.bullet.engine import Hit
from eafg_sim.bullet.pushing import is_steady, turned
from eafg_sim.bullet.settling import Fall
from eafg_sim.ground_truth import GroundTruth
from eafg_sim.judge.attachments import HeldHandle, Load, pushing, reach_of
from eafg_sim.judge.collisions import GRAZE, Overlaps
from eafg_sim.scenes.scene import Scene

_EMPTY = Load({})
_UPENDED = -0.5
"""A container whose axis points this far down loses its lid and its contents."""


class BulletGroundTruth(GroundTruth):
    def __init__(self, scene: Scene, robot: RobotDescription, rules: Sequence[Rule] = ()) -> None:
        super().__init__(scene, robot, rules)
        self.gripped: Body | None = None
        """What the fingers hold, or have slipped over."""
        self._load, self._reach = _EMPTY, 0.0
        self._handle: HeldHandle | None = None
        self._dropped: list[str] = []

    def moves(self, waypoints: Array, times: Array) -> Iterator[float]:
        """Go along a path sample by sample, until it ends or the robot stalls. Yields the seconds that each took."""
        samples, durations = self.kinematics.samples(waypoints, times, self._reach)
        for configuration, seconds in zip(samples, durations.tolist(), strict=True):
            if not self._step(configuration, seconds):
                return
            yield seconds

    def close_on(self, body: Body) -> None:
        """From now on the fingers' contact with a body is no collision."""
        self.gripped = body
        self._excuse(self.bodies.fingers, [body])

    def take(self, body: Body, centring: Array) -> None:
        """Hold an object, once the fingers have moved it to their middle."""
        names = [body.name, *riders(self._map, self.world, body.name)]
        self._dropped += [name for name in stacked_on(self._map, self.world, body.name) if name not in names]
        self._carry(Load.of(self.world, names, shift(*-centring) @ self.tool))
        self._show(
            replace(self._load.carried(self.world, self.tool), held=Hold(body.name, self._load.poses[body.name]))
        )
        self._judge_in_place()

    def take_handle(self, body: Body) -> None:
        jammed = body.name in self._scene.faults.jammed
        self._handle = HeldHandle(self._map, self.world, body.name, self.tool, jammed=jammed)

    def let_go(self) -> None:
        held, former = self.world.held, self.gripped
        self.world, self.gripped, self._handle = replace(self.world, held=None), None, None
        self._load, self._reach = _EMPTY, 0.0
        if held:
            # What was dropped earlier may have lain on this object.
            self._dropped = [*(name for name in self._dropped if name != held.name), held.name]
            for name in reversed(self._dropped):
                self._drop(name, riders(self._map, self.world, name))
        self._engine.watch(self._colliding)
        lasting = self._engine.overlaps().items()
        self.counter.excuse({(a, b): depth for (a, b), depth in lasting if a in self.bodies.hand and b is former})
        self._judge_in_place()

    def _step(self, configuration: Array, seconds: float) -> bool:
        before, start = self.world, self.tool.copy()
        self.kinematics.place(configuration, self.poses)
        world = self._handle.followed(before, self.tool) if self._handle else self._load.carried(before, self.tool)
        if world is not None:
            self._show(world)
            overlaps = self._engine.overlaps()
            if overlaps and self.gripped is None:
                overlaps = self._push(overlaps, start, seconds, configuration[-1])
            if self.counter.admits(overlaps, self.clock + seconds):
                self.configuration, self.clock = configuration, self.clock + seconds
                # Effects follow from the world alone, so a world that has not changed has none that are new.
                if self.world is not before:
                    self._spill()
                    self.world = self._effects.applied(self.world)
                return True
        self.kinematics.place(self.configuration, self.poses)
        self._show(before)
        return False

    def _judge_in_place(self) -> None:
        overlaps = self._engine.overlaps()
        self.counter.admits(overlaps, self.clock)
        # No stall can undo what has already happened, and the robot must be able to back out of it.
        self.counter.excuse(overlaps)
        self.world = self._effects.applied(self.world)

    def _carry(self, load: Load) -> None:
        self._load, self._reach = load, reach_of(self._map, self.world, load)
        carried = [self.bodies.objects[name] for name in load.poses]
        self._excuse([*self.bodies.hand, *carried], carried)

    def _excuse(self, some: list[Body], others: list[Body]) -> None:
        pairs = np.outer(self.bodies.mask(some), self.bodies.mask(others))
        self._engine.watch(self._colliding & ~(pairs | pairs.T))

    def _drop(self, name: str, along: list[str], through: tuple[Body, ...] = ()) -> None:
        body = self.bodies.objects[name]
        ignored = [*self.bodies.hand, *through, *(self.bodies.objects[rider] for rider in along)]
        self._put(name, along, Fall(self._engine, self.bodies, self.poses, body, ignored).resting_pose())

    def _put(self, name: str, along: list[str], pose: Transform) -> None:
        aboard = Load.of(self.world, along, self.world.items[name].pose)
        self._show(Load({**aboard.poses, name: np.eye(4)}).carried(self.world, pose))

    def _spill(self) -> None:
        held = self.world.held
        if held and len(self._load.poses) > 1 and self.world.items[held.name].pose[2, 2] < _UPENDED:
            lost = [name for name in self._load.poses if name != held.name]
            self._carry(Load({held.name: held.grasp}))
            for name in sorted(lost, key=lambda name: self.world.items[name].pose[2, 3]):
                self._drop(name, [], (self.bodies.objects[held.name],))

    def _push(self, overlaps: Overlaps, start: Transform, seconds: float, opening: float) -> Overlaps:
        """Move the objects whose sides the fingers have pushed into since `start`. Gives the overlaps that remain."""
        move = self.tool[:3, 3] - start[:3, 3]
        direction = pushing(move, seconds, opening)
        met = dict.fromkeys(b for a, b in overlaps if a in self.bodies.fingers and b.role == "object")
        if direction is None or not met:
            return overlaps
        ahead, fingers = float(move @ direction) + 4 * GRAZE, self.bodies.mask(self.bodies.fingers)
        for body in met:
            hits = self._engine.cast(self.bodies.mask([body]), fingers, direction * ahead, -direction, ahead)
            if hits and hits[0].distance > 0 and hits[0].normal @ direction > 0.5 and abs(hits[0].normal[2]) < 0.6:
                along = [*riders(self._map, self.world, body.name), *stacked_on(self._map, self.world, body.name)]
                depth = direction * (ahead - hits[0].distance)
                self._put(body.name, along, self._shoved(body, hits[0], depth, start))
                # A turn is linearised, and may leave a trace of the overlap.
                for hit in self._engine.cast(self.bodies.mask([body]), fingers, direction * ahead, -direction, ahead)[
                    :1
                ]:
                    rest = shift(*direction * (ahead - hit.distance) * (hit.distance > 0))
                    self._put(body.name, along, rest @ self.world.items[body.name].pose)
                self._drop(body.name, along)
                # The overlap that drove this step of the push was no contact that could last.
                self._engine.part(fingers, self.bodies.mask([body]))
        return self._engine.overlaps()

    def _shoved(self, body: Body, hit: Hit, depth: Array, start: Transform) -> Transform:
        """The pose of an object that the fingers have entered by `depth` on their way from `start`."""
        kind, pose, point = self._map.kinds[body.kind], self.world.items[body.name].pose, hit.point - depth
        fingers = [solid.at(self.poses[link.index]) for link in self.bodies.fingers for solid in link.solids]
        if is_steady(kind, pose, fingers, point, depth / (np.linalg.norm(depth) + 1e-12)):
            return shift(*depth) @ pose
        # A hand that turns moves its fingertip otherwise than its tool frame.
        own = (point - apply(start @ invert(self.tool), point)) * (1.0, 1.0, 0.0)
        if own @ hit.normal > 0.5 * np.linalg.norm(own):
            depth = own * (depth @ hit.normal) / (own @ hit.normal)
        return turned(kind, pose, point, hit.normal, depth) @ pose
