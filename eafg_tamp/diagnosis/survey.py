"""A planning scene in which every obstacle can be named, and so thought away. Lengths are in metres."""

from collections.abc import Collection, Iterable

import numpy as np

from eafg_core.evidence.words import listed
from eafg_core.world.map import Fixture
from eafg_core.world.transforms import Array, apply, invert
from eafg_tamp.geometry.hulls import Obstacles
from eafg_tamp.geometry.kinematics import Indices
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.tasks import enclosures
from eafg_tamp.manipulation.values import Layout, Pose
from eafg_tamp.manipulation.workspace import Workspace, hulls_of

FLOOR_EDGE = Blocker("the edge of the floor")
_BEYOND = 2.0
"""How far off the floor a stance is still tried."""
_BEFORE = 0.15
"""A fixture whose middle is this far before a front stands in the aisle."""


class Survey(Workspace):
    """A collision check in it notes what it meets, fixtures too, and goes on. The furniture may be `raised`."""

    def __init__(self, workspace: Workspace, raised: float = 0.0) -> None:
        super().__init__(workspace.model, workspace.request)
        self.poses, self._raised = workspace.poses, np.array([0.0, 0.0, raised])
        self._blockers += [Blocker(name) for name in self.map.fixtures]
        self._fixture_numbers = {name: len(self._numbers) + index for index, name in enumerate(self.map.fixtures)}

    @property
    def floor(self) -> Array:
        return super().floor + np.array([[-_BEYOND], [_BEYOND]])

    def is_on_the_floor(self, rows: Array) -> bool:
        low, high = super().floor
        return bool(((rows[:, :2] >= low) & (rows[:, :2] <= high)).all())

    def met(self, touched: Indices, layout: Layout, working: str = "") -> frozenset[Blocker]:
        """The obstacles noted in `touched`. A shut door or a knob counts as its fixture, unless it is `working`."""
        return frozenset(self._named(blocker, layout, working) for blocker in self.blockers(touched))

    def is_movable(self, blocker: Blocker) -> bool:
        return blocker.unseen or blocker.name in self.world.items or blocker.name in self.map.joints

    def own_doors(self, name: str) -> set[Blocker]:
        """The joint of this name, or the doors that must be open for work on this object or region."""
        if name in self.map.joints:
            return {Blocker(name)}
        return {Blocker(door) for region in enclosures(self, name) for door in region.doors}

    def home_of(self, name: str) -> Fixture | None:
        """The fixture that a joint or a region is part of, or that an object rests in."""
        if name in self.map.joints:
            return self.map.fixtures[self.map.joints[name].fixture]
        owners = [region.owner for region in enclosures(self, name)]
        return self.map.fixtures.get(owners[-1]) if owners else None

    def across_from(self, home: Fixture | None) -> set[Blocker]:
        """The fixtures that stand out in front of one, and so crowd the robot. With none, any fixture does."""
        if home is None:
            return {FLOOR_EDGE, *map(Blocker, self.map.fixtures)}
        inward = invert(home.pose)
        corners = {name: apply(inward, hulls_of(fixture).points) for name, fixture in self.map.fixtures.items()}
        spans = {name: np.array([points.min(axis=0), points.max(axis=0)])[:, :2] for name, points in corners.items()}
        own = spans[home.name]
        # A wall cabinet is worked at from before the counter under it.
        under = [span for span in spans.values() if (span[0] < own[1] - 0.05).all() and (span[1] > own[0] + 0.05).all()]
        front = min(span[0, 1] for span in (own, *under))
        return {FLOOR_EDGE, *(Blocker(name) for name, span in spans.items() if span[:, 1].mean() < front - _BEFORE)}

    def _named(self, blocker: Blocker, layout: Layout, working: str) -> Blocker:
        joint, position = self.map.joints.get(blocker.name), layout.get(blocker.name)
        if joint is None or blocker.unseen or blocker.name == working or isinstance(position, Pose):
            return blocker
        return Blocker(joint.fixture) if joint.is_switch or joint.is_at_rest(position or 0.0) else blocker

    def _fixtures(self, load_ignores: Collection[str]) -> Obstacles:
        counts = [len(hulls_of(fixture).counts) for fixture in self.map.fixtures.values()]
        owners = np.repeat([self._fixture_numbers[name] for name in self.map.fixtures], counts).astype(np.int64)
        return self._owned(super()._fixtures(load_ignores), owners)

    def _obstacle(self, name: str, value: Pose | float, unseen: bool, hard: bool, ignored: bool) -> Obstacles:
        # The objects that an action works on stay solid, and are given where they are meant to be.
        if hard and isinstance(value, Pose):
            return super()._obstacle(name, value, unseen, hard, ignored)
        part = super()._obstacle(name, value, unseen, True, ignored)
        return self._owned(part, np.full_like(part.owner, self._numbers[name, unseen]))

    def _owned(self, part: Obstacles, owner: Indices) -> Obstacles:
        boxes = part.boxes + np.append(self._raised, np.zeros(3))
        return part._replace(points=part.points + self._raised, boxes=boxes, owner=owner)


def in_words(blockers: Iterable[Blocker]) -> str:
    return listed(map(str, sorted(blockers, key=lambda blocker: (blocker == FLOOR_EDGE, blocker))))


def names_of(blockers: Iterable[Blocker]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(blocker.name for blocker in sorted(blockers) if blocker != FLOOR_EDGE))
