"""The Cartesian primitive of one stroke of a door, a drawer, a knob or a faucet, held by its handle."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.map import Joint
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.solids import box
from eafg_core.world.transforms import Array, Transform, invert, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, STEP, Primitive, Segment, backwards
from eafg_tamp.manipulation.swing import free_travel
from eafg_tamp.manipulation.values import Hand, RawStep
from eafg_tamp.manipulation.workspace import Workspace, hulls_of

WAYS = 4
"""How many of the base's ways are tried from one stance."""
_AROUND_HANDLE = 0.032
"""How much wider than a handle the fingers open."""
_MOST_SLANT = math.radians(68)
"""From square to the door. At more, a finger does not fit between a bar and the door."""
_MOST_LEAN = math.radians(55)
"""From square to the bar."""
_SLIP = 0.02
"""By how much a door may stand further open than was planned, in radians, or metres for a drawer."""
_GRASPS, _EASINGS, _EASED = 24, 12, 0.9
"""How many grasps are tried, how many in a row come of one draw, and the share of its slant that the next has."""
_BY_THE_TIPS = 0.006
"""Metres by which a slanted hand stays back from a knob, which stands off its door less than a bar."""
_BACKING = 5
"""The least steps by which the hand comes straight to a handle."""
_DRIFT, _SWING = 0.15, 0.25
"""The spread of the base's way about that of the handle, in metres and in radians."""


def stroke(
    workspace: Workspace, verb: str, joint: Joint, low: float, high: float, rng: np.random.Generator, slanted: bool
) -> Primitive:
    """From the position `low` to `high`. A `slanted` hand comes round the door's edge, or from above or below."""
    handle, empty = joint.handle, empty_handed(workspace.model)
    held = _grasp(workspace, joint, low, high, rng, slanted)
    lever = 1.0 if joint.slides else max(math.hypot(held[0, 3], held[1, 3]), 0.25)
    positions = np.linspace(low, high, 2 + int((high - low) * lever / STEP))
    tools = np.array([joint.pose(position) @ held for position in positions])
    loose, tight = (
        Hand(handle.width + _AROUND_HANDLE),
        Hand(handle.width, moving_parts(workspace, joint).at(invert(held))),
    )
    return Primitive(
        literal(verb, joint.name),
        tools[0],
        empty,
        empty,
        Segment(loose, backwards(tools[0], 0.1), _BACKING, {joint.name: low}),
        Segment(loose, backwards(tools[-1], 0.1), _BACKING, {joint.name: high}),
        Segment(
            tight,
            tools[1:],
            layout={joint.name: None},
            margins=CLOSE._replace(jointed=True),
            load_ignores=_never_hit(workspace, joint, high),
        ),
        first=(RawStep(Grip(0.0, handle.width)),),
        effect=Effect(joint=(joint.name, high)),
        then=(RawStep(Grip(loose.width)),),
        follow=None if joint.is_switch else Following(tools, swings(joint)),
    )


def moving_parts(workspace: Workspace, joint: Joint) -> Hulls:
    """In the joint's moving frame. A door's bins count as full, since nobody sees into them before it swings."""
    bins = [
        region for region in workspace.map.regions.values() if region.role == "bin" and region.carrier == joint.name
    ]
    spaces = [
        box((-x / 2, -y / 2, 0.0), (x / 2, y / 2, z)).at(invert(joint.frame) @ region.pose)
        for region in bins
        for x, y, z in [region.size]
    ]
    return Hulls.join([hulls_of(joint), Hulls.of(spaces)]) if spaces else hulls_of(joint)


def _never_hit(workspace: Workspace, joint: Joint, position: float) -> tuple[str, ...]:
    """The fixtures and the regions that a joint cannot run into on its way to a position."""
    known = not joint.is_switch and position <= free_travel(workspace.map, joint) + _SLIP
    regions = (region.name for region in workspace.regions.values() if joint.name in region.doors)
    return (*(workspace.map.fixtures if known else [joint.fixture]), *regions)


def swings(joint: Joint) -> bool:
    """Whether it is a door with an upright hinge, which has an inner and an outer side on the floor."""
    return joint.role == "door" and bool(abs(joint.frame[2, 2]) > 0.5)


def door_frame(joint: Joint, position: float) -> Transform:
    """For a door that swings: at the hinge, with x toward the free edge and y out of the inner face."""
    handle = joint.pose(position) @ joint.handle.pose
    inward, across = handle[:3, 0], handle[:3, 3] - joint.frame[:3, 3]
    edgeward = np.array([inward[1], -inward[0], 0.0])
    frame = np.eye(4)
    frame[:3, 0], frame[:3, 1] = math.copysign(1.0, edgeward @ across) * edgeward, inward
    frame[:2, 3] = joint.frame[:2, 3]
    return frame


def _grasp(
    workspace: Workspace, joint: Joint, low: float, high: float, rng: np.random.Generator, slanted: bool
) -> Transform:
    """The tool in the joint's moving frame. A slant is eased until the open hand has room at both ends."""
    handle, model = joint.handle, workspace.model
    hand = rigid(model.hand(round(handle.width + _AROUND_HANDLE, 3)), CLOSE.hand)
    ends = [(joint.pose(at), workspace.obstacles(workspace.fixed, {joint.name: at})) for at in (low, high)]
    back = _BY_THE_TIPS if slanted and not handle.slide else 0.0
    for tried in range(_GRASPS):
        if not tried % _EASINGS:
            along, swivel = rng.uniform(-1.0, 1.0, 2) * (handle.slide, handle.swivel)
            lean, swivel = _slant(workspace, joint, low, high, rng) if slanted else (0.0, swivel)
        held = handle.pose @ transform((0.0, 0.0, along), (0.0, lean, swivel)) @ shift(x=-back)
        way = np.array([held, held @ shift(x=-_BACKING * STEP)])
        if all(free_poses(hand, obstacles, pose @ way, workspace.untouched()) == 2 for pose, obstacles in ends):
            break
        lean, swivel = _EASED * lean, _EASED * swivel
    return held


def _slant(workspace: Workspace, joint: Joint, low: float, high: float, rng: np.random.Generator) -> Array:
    """The hand's pitch and yaw in the handle's frame, such that the fingers still close across the bar."""
    model, shut = workspace.model, joint.frame @ joint.handle.pose
    height = (joint.pose((low + high) / 2) @ joint.handle.pose)[2, 3]
    above = height - model.shoulder[2] - model.chain.limits[:, TORSO].mean()
    rise = math.atan2(above, 0.5 * model.description.spec.arm.reach) * rng.uniform(0.0, 1.2) + rng.normal(0.0, 0.1)
    aside, yaw = np.cross([0.0, 0.0, 1.0], shut[:3, 0]), rng.uniform(-1.0, 1.0) * _MOST_SLANT
    if swings(joint) and rng.random() < 0.6:
        aside, yaw = -door_frame(joint, 0.0)[:3, 0], rng.uniform(0.7, 1.0) * _MOST_SLANT
    elif joint.role == "door" and not swings(joint):
        # The hand turns up as the door comes down, so it starts from above.
        rise, yaw = rise - rng.uniform(0.5, 1.0) * high, yaw / 2
    rise = float(np.clip(rise, -_MOST_SLANT, _MOST_SLANT))
    ahead = math.cos(rise) * (math.cos(yaw) * shut[:3, 0] + math.sin(yaw) * aside) + [0.0, 0.0, math.sin(rise)]
    x, y, z = ahead @ shut[:3, :3]
    return np.clip((-math.asin(z), math.atan2(y, x)), (-_MOST_LEAN, -_MOST_SLANT), (_MOST_LEAN, _MOST_SLANT))


@dataclass(frozen=True, eq=False)
class Following:
    """The base's ways during a stroke. It goes some share of the handle's way, and swings about the handle.

    A way's manner is that share, the share of the door's turn that it swings by, more swing, and a drift in x and y.
    """

    tools: Array
    turns: bool
    """Whether the hand turns about the vertical."""

    def __call__(self, base: Array, rng: np.random.Generator) -> Array:
        return self.ways(base[None], self.manners(rng, WAYS))

    @staticmethod
    def manners(rng: np.random.Generator, count: int) -> Array:
        """Some keep the arm still. Some stay behind or go aside, as the base must where it cannot back away."""
        sort = rng.random((count, 1))
        shares = np.where(sort < 0.15, 1.0, rng.uniform(0.0, (1.2, 1.0), (count, 2)))
        return np.hstack([shares, (sort > 0.5) * rng.normal(0.0, (_SWING, _DRIFT, _DRIFT), (count, 3))])

    def ways(self, bases: Array, manners: Array, steps: slice = slice(1, None)) -> Array:
        """For each manner and its start, the base's poses at some of the tool's: by default, all but the first."""
        (handle, moved, turned, done), ways = self._course, np.empty((len(manners), len(self.tools[steps]), 3))
        going, turning, swing, *drift = manners.T[..., None]
        turn = turning * turned[steps] + swing * done[steps]
        cos, sin, (x, y) = np.cos(turn), np.sin(turn), (bases[:, :2] - handle).T[..., None]
        for k, swung in enumerate((cos * x - sin * y, sin * x + cos * y)):
            ways[..., k] = handle[k] + going * moved[steps, k] + swung + drift[k] * done[steps]
        ways[..., 2] = bases[:, 2:3] + turn
        return ways

    @cached_property
    def _course(self) -> tuple[Array, Array, Array, Array]:
        """The handle's first x and y, and at each step its move, its turn and the share of the stroke that is done."""
        handle, rotations = self.tools[:, :2, 3], self.tools[:, :3, :3] @ self.tools[0, :3, :3].T
        turned = self.turns * np.arctan2(rotations[:, 1, 0], rotations[:, 0, 0])
        return handle[0], handle - handle[0], turned, np.linspace(0.0, 1.0, len(handle))
