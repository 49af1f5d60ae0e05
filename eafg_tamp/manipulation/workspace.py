"""The planning scene: the believed world and its collision obstacles, for the samplers of one problem."""

from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from eafg_core.evidence.look_costs import FEW_STORES
from eafg_core.perception.instances.scan import LOW
from eafg_core.ports import PlanRequest
from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal
from eafg_core.world.map import Fixture, Joint, Map
from eafg_core.world.state import Item, cover_of, moved_tray, region_of, regions, riders
from eafg_core.world.transforms import Array, Transform, apply, invert
from eafg_tamp.geometry.hulls import IGNORED, Hulls, Obstacles, ignoring, joined
from eafg_tamp.geometry.kinematics import Indices
from eafg_tamp.geometry.model import NO_OBSTACLES, RobotModel
from eafg_tamp.manipulation.fragments import fragments_of
from eafg_tamp.manipulation.sampling_log import Blocker, SamplingLog
from eafg_tamp.manipulation.unseen import boxes_around, unseen_boxes
from eafg_tamp.manipulation.values import Grasp, Layout, Pose, Stance

_DOUBT = 0.003
"""Metres added to the collision margin of an object, whose pose is an estimate."""
_MEASURED, _GUESSED = 0.006, 0.009
"""The same for the solids of an instance, unless it is what the action works on."""
_SWELLING = 0.004
"""Metres by which a held instance may reach beyond its shape, sideways and upward."""
_THIN_ENDS = 2.5
"""The factor on a low instance's margins as a load. Depth does not show a blade's last 3 cm on a shelf."""
_BASE_RADIUS = 0.35
_KEPT = 32
"""Sets of obstacles, the last used. A hard problem makes hundreds, each with all of the kitchen's hulls."""
_BATCH = 12
"""Things that are packed together. Two layouts differ in one or two things, and so share most batches."""

_MOST_DRAWS = {True: 600, False: 1200}
"""By whether the look is plain. One that succeeds takes about 100."""


@lru_cache(maxsize=1024)
def hulls_of(thing: Kind | Joint | Fixture) -> Hulls:
    """The solids that collide, in the thing's own frame."""
    return Hulls.of([solid for solid in thing.solids if not solid.paint])


@lru_cache(maxsize=256)
def held_hulls(kind: Kind) -> Hulls:
    """As `hulls_of`, for a load. A measured one may be bigger, and shifts as the fingers centre it."""
    hulls = hulls_of(kind)
    if not kind.is_measured:
        return hulls
    middles, halves = np.hsplit(np.repeat(hulls.boxes, hulls.counts, axis=0), 2)
    outward = (hulls.points - middles) / np.maximum(halves, 1e-6)
    outward[:, 2] = np.maximum(outward[:, 2], 0.0)
    return Hulls(hulls.points + _SWELLING * outward, hulls.counts, _THIN_ENDS if kind.size[2] <= LOW else 1.0)


def _padded(hulls: Hulls, pad: float | Array, owner: int, ignored: bool) -> Obstacles:
    """With `ignored`, the load may meet them."""
    padding = np.empty((len(hulls.counts), 2))
    padding[:, 0], padding[:, 1] = pad, IGNORED if ignored else np.minimum(pad, 0.0)
    return Obstacles(hulls.points, hulls.starts, hulls.boxes, padding, np.full(len(hulls.counts), owner))


@lru_cache(maxsize=16)
def _furniture(world_map: Map, ignored: frozenset[str]) -> Obstacles:
    parts = (_fixture(fixture, name in ignored) for name, fixture in world_map.fixtures.items())
    return joined([NO_OBSTACLES, *parts])


@lru_cache(maxsize=1024)
def _fixture(fixture: Fixture, ignored: bool) -> Obstacles:
    return _padded(hulls_of(fixture), 0.0, -1, ignored)


@lru_cache(maxsize=1024)
def _joint(joint: Joint, position: float, owner: int, ignored: bool) -> Obstacles:
    return _padded(hulls_of(joint).at(joint.pose(position)), 0.0, owner, ignored)


class Workspace:
    def __init__(self, model: RobotModel, request: PlanRequest, obstacles: type[Obstacles] = Obstacles) -> None:
        self.model, self.request, self._packed = model, request, obstacles
        self.map, self.world = request.map, request.belief.world
        self.regions = regions(self.map, self.world)
        self.q = model.configuration(request.belief.robot)
        self.stance = Stance(self.q[:4])
        self.grasp = Grasp(self.world.held.grasp, float(self.q[-1])) if self.world.held else None
        self.poses = {name: self._pose(name) for name in self.world.items if not self.world.is_held(name)}
        self._carriers = self._outermost_first()
        """By object: the container, or the joint of the drawer or the door bin, that takes it along."""
        self.ledger = SamplingLog()
        self.in_vain: list[Literal] = []
        """The moves, of occluders and of doors, for which this request has found no plan."""
        self.fixed: Layout = {}
        """What the robot itself does not move in this problem, and the doors that will be open."""
        self.staying: Layout = {}
        """As `fixed`, with the objects that may move but are in nobody's way."""
        self._assumed: tuple[str, ...] = ()
        self._blockers = [Blocker(name) for name in (*self.map.joints, *self.world.items)]
        self._blockers += [Blocker(name, unseen=True) for name in self.regions]
        self._numbers = {(blocker.name, blocker.unseen): number for number, blocker in enumerate(self._blockers)}
        self._draws = 0
        self._part, self._batch = cache(self._obstacle), cache(self._things)
        self._hugging = cache(self._unseen_around)
        self._riding, self._loads = cache(self._carried_to), cache(self._with_contents)
        self._obstacles: dict[Any, Obstacles] = {}
        self.settle((), {}, ())

    def settle(self, changing: Collection[str], assumed: Layout, leaving: Collection[str]) -> None:
        """Begin a problem in which the `changing` things may move, and stances are chosen as if `assumed`."""
        carried = [name for name in self.world.items if name in changing or self.world.is_held(name)]
        self.fixed = {name: value for name, value in self.layout.items() if name not in changing} | dict(assumed)
        self.staying = self.fixed | {name: self.poses.get(name) for name in carried if name not in leaving}
        self._assumed, self.ledger = tuple(assumed), SamplingLog()

    def as_if_all_seen(self) -> "Workspace":
        """The same problem with no unseen cells. It writes to the same log."""
        hoped = copy(self)
        hoped.request = replace(self.request, coverage=replace(self.request.coverage, grids={}))
        hoped._obstacles = {}
        return hoped

    @property
    def layout(self) -> Layout:
        """How things stand now, but for what is in the hand."""
        return {**self.world.joints, **self.poses}

    def layout_in(self, fluents: Iterable[tuple[Any, ...]]) -> Layout:
        """How things stand in a state of the plan."""
        return {**self.fixed, **{fact[1]: fact[2] for fact in fluents if fact[0] == "at"}}

    def kind(self, name: str) -> Kind:
        return self.world.items[name].shape_in(self.map)

    def item_at(self, name: str, pose: Pose) -> Item:
        """An object as a plan takes it to be, with the shape that was planned for if that is its own."""
        return replace(self.world.items[name], pose=pose.matrix, views=())

    def contents(self, carrier: str) -> list[str]:
        """What a container or a drawer's joint holds, with what lies in those things. A lid on the rim is not held."""
        lid = cover_of(self.map, self.world, carrier) if carrier in self.world.items else None
        inside = [name for name, under in self._carriers.items() if under == carrier and name != lid]
        return list(dict.fromkeys(name for outer in inside for name in (outer, *self._riders(outer))))

    def sticking_out(self, name: str) -> list[str]:
        """A container's contents that reach over its rim."""
        if (cavity := self.kind(name).cavity) is None:
            return []
        tops = {other: apply(self._pose_in(other, name), self.kind(other).vertices) for other in self.contents(name)}
        return [other for other, corners in tops.items() if corners[:, 2].max() > cavity.rim]

    def load(self, name: str) -> Kind:
        """An object's shape as it is carried: with the contents that stick out of it, and what may be more of it."""
        return self._loads(name)

    @property
    def is_spent(self) -> bool:
        """Whether a look at one of many stores has had its share of samplings and path searches."""
        request = self.request
        return request.evidence and len(self.map.stores) > FEW_STORES and self._draws > _MOST_DRAWS[request.plain]

    def rng(self, *purpose: str) -> np.random.Generator:
        """A generator that no other call shares."""
        self._draws += 1
        return keyed(self.request.seed, "plan", self.request.attempt, self._draws, *purpose)

    @property
    def floor(self) -> Array:
        """The least and the greatest x and y of the base's middle."""
        return np.reshape(self.map.bounds, (2, 2)) + np.array([[_BASE_RADIUS], [-_BASE_RADIUS]])

    def obstacles(self, layout: Layout, own: Layout | None = None, load_ignores: Collection[str] = ()) -> Obstacles:
        """The fixtures, the things of a layout and the unseen cells. The load may meet those in `load_ignores`.

        `own` changes the layout by what an action works on, which it is no use getting out of the way. What has
        not been taken out of its container or its drawer is wherever that is, and is gone when that is.
        """
        layout, hard = {**layout, **(own or {})}, (*self._assumed, *(own or {}))
        for name, carrier in self._carriers.items():
            if layout.get(name) is self.poses[name] and name not in hard:
                layout[name] = self._riding(name, layout.get(carrier))
        present = tuple((name, value) for name, value in layout.items() if value is not None)
        key = (present, tuple(load_ignores), hard)
        if (found := self._obstacles.pop(key, None)) is None:
            parts = [self._fixtures(load_ignores)]
            gone = [n for n in own or () if n in self.poses and layout[n] is None and self.kind(n).is_measured]
            things = [(name, value, name in hard, name in load_ignores) for name, value in layout.items()]
            parts += [self._batch(tuple(things[n : n + _BATCH])) for n in range(0, len(things), _BATCH)]
            for name, region in self.regions.items():
                # A container's cells go with the container, and a drawer's or a bin's with its joint.
                mover = name if region.role == "container" else region.carrier
                where = layout.get(mover) if mover else 0.0
                # Nothing gets at what is behind shut doors, and a big kitchen has a great deal of that.
                sealed = region.doors and all(layout.get(door) == 0.0 for door in region.doors)
                if where is not None and name in self.request.coverage.grids and not sealed:
                    lifted = next((n for n in gone if self.poses[n].region == name and not mover), "")
                    ignored = name in load_ignores
                    parts.append(
                        self._hugging(name, lifted)
                        if lifted and not ignored
                        else self._part(name, where, True, False, ignored)
                    )
            found = self._packed(*joined(parts))
            if len(self._obstacles) == _KEPT:
                del self._obstacles[next(iter(self._obstacles))]
        self._obstacles[key] = found
        return found

    def untouched(self) -> Indices:
        """A zeroed array in which a collision check flags the blockers that it hits."""
        return np.zeros(len(self._blockers), np.int64)

    def blockers(self, touched: Indices) -> list[Blocker]:
        return [self._blockers[i] for i in np.flatnonzero(touched)]

    def without(self, obstacles: Obstacles, touched: Indices) -> Obstacles:
        """The obstacles but for the unseen cells that were touched."""
        numbers = [i for i in np.flatnonzero(touched) if self._blockers[i].unseen]
        return ignoring(obstacles, np.isin(obstacles.owner, numbers)) if numbers else obstacles

    def _is_shut(self, name: str, value: Pose | float) -> bool:
        return not isinstance(value, Pose) and self.map.joints[name].is_at_rest(value)

    def _pose(self, name: str) -> Pose:
        region = region_of(self.map, self.world, name)
        return Pose(self.world.items[name].pose, region.name if region else "")

    def _outermost_first(self) -> dict[str, str]:
        trays = {region.name: region.carrier for region in self.regions.values() if region.carrier}
        carriers = {name: trays[pose.region] for name, pose in self.poses.items() if pose.region in trays}
        carriers |= {rider: name for name in self.world.items for rider in riders(self.map, self.world, name)}
        ordered: dict[str, str] = {}
        while ready := [n for n, c in carriers.items() if n not in ordered and (c in ordered or c not in carriers)]:
            ordered |= {name: carriers[name] for name in ready}
        return ordered

    def _riders(self, carrier: str) -> list[str]:
        direct = [name for name, under in self._carriers.items() if under == carrier]
        return [*direct, *(name for outer in direct for name in self._riders(outer))]

    def _pose_in(self, name: str, container: str) -> Transform:
        return invert(self.world.items[container].pose) @ self.world.items[name].pose

    def _with_contents(self, name: str) -> Kind:
        kind, others = self.kind(name), [*self.sticking_out(name), *fragments_of(self.world, name)]
        added = [solid.at(self._pose_in(other, name)) for other in others for solid in self.kind(other).body]
        return replace(kind, solids=(*kind.solids, *added)) if added else kind

    def _carried_to(self, name: str, value: Pose | float | None) -> Pose | None:
        """An object's pose when its carrier is at `value`."""
        carrier, pose = self._carriers[name], self.poses[name]
        if value is None:
            return None
        if value == self.layout.get(carrier):
            return pose
        if isinstance(value, Pose):
            return Pose(value.matrix @ self._pose_in(name, carrier), pose.region)
        slide = self.map.joints[carrier]
        return Pose(slide.pose(value) @ invert(slide.pose(self.world.joints[carrier])) @ pose.matrix, pose.region)

    def _fixtures(self, load_ignores: Collection[str]) -> Obstacles:
        """The hulls of all fixtures, in the map's order."""
        return _furniture(self.map, frozenset(name for name in load_ignores if name in self.map.fixtures))

    def _things(self, things: tuple[tuple[str, Pose | float | None, bool, bool], ...]) -> Obstacles:
        """Each is a name, where it is, whether it is hard, and whether the load may meet it."""
        # A shut door is furniture: to open it would make no room.
        parts = (
            self._part(name, value, False, hard or self._is_shut(name, value), ignored)
            for name, value, hard, ignored in things
            if value is not None
        )
        return joined([NO_OBSTACLES, *parts])

    def _obstacle(self, name: str, value: Pose | float, unseen: bool, hard: bool, ignored: bool) -> Obstacles:
        """A thing, or a region's unseen cells. With `ignored`, the load may meet it."""
        owner = -1 if hard else self._numbers[name, unseen]
        if unseen:
            boxes = unseen_boxes(self.request.coverage.grids[name])
            return _padded(boxes.at(self._region_pose(name, value)), -0.003, owner, ignored)
        if isinstance(value, Pose):
            kind = self.kind(name)
            wary = np.array([_GUESSED if solid.guessed else _MEASURED for solid in kind.body])
            pad = wary if kind.is_measured and not hard else _DOUBT
            return _padded(hulls_of(kind).at(value.matrix), pad, owner, ignored)
        return _joint(self.map.joints[name], value, owner, ignored)

    def _unseen_around(self, place: str, name: str) -> Obstacles:
        """A region's unseen cells while an instance leaves it or comes back. It may meet those that it stood by."""
        frame, owner = self.regions[place].pose, self._numbers[place, True]
        sets = boxes_around(
            self.request.coverage.grids[place], self.kind(name), invert(frame) @ self.poses[name].matrix
        )
        return joined([_padded(boxes.at(frame), -0.003, owner, bool(hugs)) for hugs, boxes in enumerate(sets)])

    def _region_pose(self, name: str, value: Pose | float) -> Transform:
        region = self.regions[name]
        if isinstance(value, Pose):
            return value.matrix @ invert(self.world.items[name].pose) @ region.pose
        if region.carrier:
            return moved_tray(self.map.regions[name], self.map.joints[region.carrier], value).pose
        return region.pose
