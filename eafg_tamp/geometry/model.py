"""A robot's description, turned into the arrays that the compiled code reads."""

import math
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from eafg_core.world.kinematics import Chain, Mounts, blank_poses, chain_of, forward
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import box
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform, invert
from eafg_tamp.geometry.collision import free_rows
from eafg_tamp.geometry.hulls import NO_HULLS, Body, Hulls, Obstacles
from eafg_tamp.geometry.kinematics import ARM, BASE, FINGERS, TORSO, Indices

NO_OBSTACLES = Obstacles(NO_HULLS.points, NO_HULLS.starts, NO_HULLS.boxes, np.zeros((0, 2)), NO_HULLS.counts)
STRICT = np.zeros(0, np.int64)
"""As `touched`: every obstacle counts."""
_SELF_MARGIN = 0.008
_TRUNK, _ARM, _HAND, _LOAD, _GROUND = range(5)
_FLOOR = box((-3.0, -3.0, -1.0), (3.0, 3.0, 0.02))
"""It goes along with the base, as one more hull that the arm and its load must keep off, but not the wheels."""


class Margins(NamedTuple):
    """The room that each part of the robot keeps from obstacles. Negative leaves the part out of the check."""

    trunk: float
    arm: float
    hand: float
    load: float
    itself: bool = True
    """Whether the arm and its load are checked against the robot too."""
    jointed: bool = False
    """Whether the load is a door or the like. Its joint sets its height, so it need not keep off the floor."""
    low: bool = False
    """Whether the hand works on the floor. Its grasp sets its height, so neither it nor its load keeps off."""


class RobotModel:
    """See `kinematics` for the layout of a configuration."""

    def __init__(self, description: RobotDescription) -> None:
        self.description = description
        spec = description.spec
        self.differential = spec.base.type == "differential"
        slots = (spec.torso, *spec.arm.joints, *(spec.head or (None, None)))
        self.columns = {name: column for column, name in enumerate(slots, start=TORSO) if name}
        """Where each driven joint is in a configuration. A torso or a head that the robot lacks stays at 0."""
        joints = [description.joints[name] if name else None for name in slots]
        self.speeds = np.array(
            [spec.base.speed / math.sqrt(2)] * 2 + [spec.base.turn_rate] + [j.velocity if j else 1.0 for j in joints]
        )
        limits = [(-math.inf, math.inf)] * 3 + [(j.lower, j.upper) if j else (0.0, 0.0) for j in joints]
        limits.append((0.0, spec.gripper.width))
        self.chain, self._mounts = _chain(description, self.columns, np.array(limits).T.copy())
        self.endless = np.isinf(self.chain.limits[1]) & (np.arange(len(limits)) >= 2)
        """The coordinates that repeat with each turn."""
        self.rest = self.configuration(description.at_rest((0.0, 0.0, 0.0)))

        shapes = [(link, solid) for link, solids in description.solids.items() for solid in solids]
        shapes.append((description.root, _FLOOR))
        self._links = [link for link, _ in shapes]
        self._hulls = Hulls.of([solid.at(self._mounts[link][1]) for link, solid in shapes])
        self._frames = np.array([self._mounts[link][0] for link in self._links], dtype=np.int64)
        first_arm = self.chain.tool - len(spec.arm.joints)
        in_hand = np.isin(self._links, description.hand)
        in_arm = (self._frames >= first_arm) & (self._frames < self.chain.tool)
        self._parts = np.where(in_hand, _HAND, np.where(in_arm, _ARM, _TRUNK))
        self._parts[-1] = _GROUND
        self._pairs, self._pair_margins = self._own_pairs()
        self.body, self.levers = lru_cache(64)(self._body), lru_cache(8)(self._levers)
        self._loaded, self._skeletons = lru_cache(16)(self._with_load), lru_cache(32)(self._skeleton)
        self._hands: dict[tuple[float, bool], Hulls] = {}
        self.shoulder = self.poses(self.rest)[first_arm, :3, 3] - [0.0, 0.0, self.rest[TORSO]]
        """The arm's first joint in the base's frame, with the torso at 0."""

    def configuration(self, state: RobotState) -> Array:
        q = np.zeros(len(self.endless))
        q[BASE], q[FINGERS] = state.base, state.width
        q[list(self.columns.values())] = [state.joints[name] for name in self.columns]
        return q

    def state(self, q: Array) -> RobotState:
        x, y, heading = q[BASE].tolist()
        joints = {name: float(q[column]) for name, column in self.columns.items()}
        return RobotState((x, y, heading), joints, float(q[FINGERS]))

    def poses(self, q: Array) -> Array:
        """The world pose of each frame of the chain."""
        poses = blank_poses(self.chain)
        forward(self.chain, q, poses, len(self.chain.parent))
        return poses

    def tool(self, q: Array) -> Transform:
        return self.poses(q)[self.chain.tool]

    def camera(self, q: Array) -> Transform:
        """The optical frame in the world."""
        frame, mount = self._mounts[self.description.spec.camera.link]
        return self.poses(q)[frame] @ mount @ self.description.camera_mount

    def near(self, q: Array, reference: Array) -> Array:
        """The same pose as `q`, with whole turns added so that it is nearest to `reference`."""
        return q + self.endless * math.tau * np.round((reference - q) / math.tau)

    def _levers(self, load: Hulls) -> Array:
        """For each coordinate, the most that a point of the arm or its load moves for each unit of it."""
        poses, tool, count = self.poses(self.rest), self.chain.tool, len(self.rest[ARM])
        links = np.linalg.norm(np.diff(poses[tool - count : tool + 1, :3, 3], axis=0), axis=1)
        beyond = float(np.linalg.norm(load.points, axis=1).max(initial=0.04))
        arm = np.cumsum(links[::-1])[::-1] + beyond
        # The last joint turns the hand about its own axis.
        arm[-1] = max(beyond, 0.1)
        return np.concatenate([[1.0, 1.0, 0.6 + beyond, 1.0], arm, [0.3, 0.3, 0.5]])

    def hand(self, opening: float, *, pads: bool = False) -> Hulls:
        """The hand, or only its pads, in the tool's frame."""
        if (opening, pads) not in self._hands:
            robot = self.description
            poses = robot.link_poses(replace(self.state(self.rest), width=opening))
            inward = invert(poses[robot.spec.gripper.tool])
            links = robot.spec.gripper.pads if pads else robot.hand
            solids = [solid.at(inward @ poses[link]) for link in links for solid in robot.solids.get(link, ())]
            self._hands[opening, pads] = Hulls.of(solids)
        return self._hands[opening, pads]

    def _body(self, margins: Margins, load: Hulls = NO_HULLS) -> Body:
        """The robot for a collision check, with a load that is given in the tool's frame."""
        body, parts = self._loaded(load, margins.jointed, margins.low)
        kept, room = len(body.pairs) if margins.itself else 0, np.array([*margins[:4], -1.0])[parts]
        room[body.first_load :] *= load.caution
        return body._replace(margin=room, pairs=body.pairs[:kept], pair_margin=body.pair_margin[:kept])

    def _with_load(self, load: Hulls, jointed: bool, low: bool) -> tuple[Body, Indices]:
        """The body without margins, and the part that each of its hulls belongs to."""
        (body, parts), own = self._skeletons(len(load.counts), jointed, low), self._hulls
        points, boxes = np.concatenate([own.points, load.points]), np.concatenate([own.boxes, load.boxes])
        starts = np.concatenate([own.starts[:-1], load.starts + len(own.points)])
        gaps = body.pair_margin * np.where(body.pairs[:, 1] >= body.first_load, load.caution, 1.0)
        return body._replace(points=points, starts=starts, boxes=boxes, pair_margin=gaps), parts

    def _skeleton(self, added: int, jointed: bool, low: bool) -> tuple[Body, Indices]:
        """As `_with_load` for any load of so many hulls, but with the robot's hulls alone."""
        own, hulls = len(self._frames), self._hulls
        frames = np.concatenate([self._frames, np.full(added, self.chain.tool)])
        parts = np.concatenate([self._parts, np.full(added, _LOAD)])
        others = np.flatnonzero(~np.isin(self._parts, (_HAND, _GROUND) if jointed or low else _HAND))
        crossed = np.column_stack([np.tile(others, added), np.repeat(np.arange(own, own + added), len(others))])
        kept = ~(low & (self._parts[self._pairs] == (_HAND, _GROUND)).all(axis=1))
        pairs = np.vstack([self._pairs[kept], crossed])
        gaps = np.concatenate([self._pair_margins[kept], np.full(len(crossed), 1.5 * _SELF_MARGIN)])
        return Body(hulls.points, hulls.starts, hulls.boxes, frames, np.zeros(len(frames)), pairs, gaps, own), parts

    def _own_pairs(self) -> tuple[Indices, Array]:
        """The pairs of hulls that can meet, and their margins: smaller for those that are close at rest."""
        pairs, gaps = [], []
        hulls, ignored = self._hulls, np.full(len(self._links), -1.0)
        for i, j in combinations(range(len(self._links)), 2):
            harmless = frozenset((self._links[i], self._links[j])) in self.description.harmless
            if self._parts[j] == _GROUND:
                harmless = self._parts[i] == _TRUNK
            if harmless or self._frames[i] == self._frames[j] or self._parts[i] == self._parts[j] == _HAND:
                continue
            for gap in (_SELF_MARGIN, _SELF_MARGIN / 2, 0.001):
                pair = np.array([[i, j]], dtype=np.int64)
                body = Body(hulls.points, hulls.starts, hulls.boxes, self._frames, ignored, pair, np.array([gap]), 0)
                if free_rows(self.chain, body, NO_OBSTACLES, self.rest[None], STRICT):
                    break
            else:
                other = "floor" if self._parts[j] == _GROUND else self._links[j]
                raise self.description.touching_itself(self._links[i], other)
            pairs.append((i, j))
            gaps.append(gap)
        return np.array(pairs), np.array(gaps)


def rigid(hulls: Hulls, margin: float, *, load: bool = False) -> Body:
    """Hulls on their own, for `free_poses`: a hand, or with `load` an object."""
    count = len(hulls.counts)
    frames, margins, pairs = np.zeros(count, np.int64), np.full(count, margin), np.zeros((0, 2), np.int64)
    return Body(hulls.points, hulls.starts, hulls.boxes, frames, margins, pairs, np.zeros(0), 0 if load else count)


def _chain(robot: RobotDescription, columns: dict[str, int], limits: Array) -> tuple[Chain, Mounts]:
    """The chain for the planner's configurations, in which parked joints are fixed."""
    spec = robot.spec
    drives = {name: (column, 1.0, 0.0) for name, column in columns.items()}
    closed = robot.finger_position(0.0)
    drives[spec.gripper.joint] = (limits.shape[1] - 1, robot.finger_position(1.0) - closed, closed)
    moving = {}
    for name, joint in robot.joints.items():
        source, scale, offset = joint.mimic or (name, 1.0, 0.0)
        if source in drives:
            index, rate, zero = drives[source]
            moving[name] = index, rate * scale, zero * scale + offset
    still = robot.positions(robot.at_rest((0.0, 0.0, 0.0)))
    return chain_of(robot.joints, moving, still, limits, spec.gripper.tool, spec.camera.link, *robot.solids)
