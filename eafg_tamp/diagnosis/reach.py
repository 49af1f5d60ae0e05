"""Why no stance serves for an action: the least change to the kitchen after which one would. Lengths are in metres."""

import bisect
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import length
from eafg_core.world.literals import Literal
from eafg_core.world.transforms import apply, invert, shift
from eafg_tamp.diagnosis.finding import Finding
from eafg_tamp.diagnosis.probes import Blockers, Sweep, misses, moved, sweep
from eafg_tamp.diagnosis.survey import FLOOR_EDGE, Survey, in_words, names_of
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.manipulation.cartesian import Primitive
from eafg_tamp.manipulation.extraction import depth_of
from eafg_tamp.manipulation.sampling_log import Blocker, Tally
from eafg_tamp.manipulation.tasks import enclosures
from eafg_tamp.manipulation.values import Layout
from eafg_tamp.manipulation.workspace import Workspace

_PRIMITIVES = 16
_STEP = 0.05
_FROM_THE_FRONT = 0.5
"""The cosine of the angle between a hand and the way into a shelf."""
_FRONT = 0.08
"""How far behind a region's front edge a thing stands that is at the front."""


class Reach:
    """The diagnosis of one action. `primitives` are ways to do it, and `layout` is how things stand meanwhile."""

    def __init__(self, workspace: Workspace, action: Literal, primitives: Sequence[Primitive], layout: Layout) -> None:
        self._workspace, self._survey, self._action = workspace, Survey(workspace), action
        # What the action handles is in the hand, or else its primitive says where.
        self._layout, self._subject = {**layout, action.args[0]: None}, action.args[-1]
        known = any(self._subject in names for names in (workspace.regions, workspace.poses, workspace.map.joints))
        self._home = self._survey.home_of(self._subject) if known else None
        self._doors = self._survey.own_doors(self._subject) if known else set()
        around = enclosures(workspace, self._subject) if known and not self._is_joint else ()
        self._region = next((region for region in around if region.role != "container"), None)
        self._across = self._survey.across_from(self._home)
        everything = self._survey.blockers(self._survey.untouched() + 1)
        self._movable = {each for each in everything if self._survey.is_movable(each)} - self._doors
        self._sweeps = {primitive: sweep(self._survey, primitive, self._layout) for primitive in primitives}
        self._primitives = self._roomy(self._sweeps)

    def finding(self) -> Finding | None:
        """None when there is a way after all."""
        finding = self._finding()
        if finding and self._is_crosswise():
            return replace(finding, says=f"lies crosswise, with no grasp from the front, and so {finding.says}")
        return finding

    def _finding(self) -> Finding | None:
        if not self._primitives:
            return self._no_room_for_the_hand()
        spared = self._movable | self._across
        found = list(misses(self._survey, self._primitives, self._layout, spared, self._survey))
        if any(not miss.everything for miss in found):
            return None
        if things := _fewest(miss.everything for miss in found if miss.everything <= self._movable):
            return self._blocked(things)
        crowded = [miss for miss in found if miss.everything <= spared]
        # A way from beyond the floor's edge may be from behind the furniture, which says nothing of the aisle.
        if all(FLOOR_EDGE in miss.everything for miss in crowded) and (placed := self._badly_placed()):
            return placed
        if things := _fewest(miss.everything for miss in crowded):
            return self._crowded(things, any(miss.base for miss in crowded if miss.everything == things))
        if things := _fewest(miss.everything - spared for miss in found):
            return self._blocked(things, "the arm")
        return self._hemmed_in()

    @property
    def _is_joint(self) -> bool:
        return self._subject in self._workspace.map.joints

    def _roomy(self, sweeps: dict[Primitive, Sweep]) -> list[Primitive]:
        """Those in which the hand and its load keep clear of the furniture, and of the most other things."""
        met = {primitive: each.hand | each.load for primitive, each in sweeps.items()}
        return sorted((p for p in met if met[p] <= self._movable), key=lambda p: len(met[p]))[:_PRIMITIVES]

    def _no_room_for_the_hand(self) -> Finding:
        sweeps = self._sweeps.values()
        if all(each.load - self._movable for each in sweeps):
            things = _fewest(each.load - self._movable for each in sweeps)
            if not self._is_joint:
                return self._blocked(things, self._action.args[0] if self._action.args[1:] else "it to come out")
            joint = self._workspace.map.joints[self._subject]
            gone = joint.travel * max(each.share for each in sweeps)
            how_far = length(gone) if joint.slides else f"{math.degrees(gone):.0f} degrees"
            says = f"is blocked by {in_words(things)}, which it hits when {how_far} open"
            return Finding(Cause.BLOCKED, self._subject, says, names_of(things))
        things = _fewest((each.hand | each.load) - self._movable for each in sweeps)
        return self._blocked(things, "the hand")

    def _blocked(self, things: Blockers, part: str = "") -> Finding:
        room = f", which leave{'s' * (len(things) == 1)} no room for {part}" if part else ""
        says = f"is blocked by {in_words(things)}{room}"
        return Finding(Cause.BLOCKED, self._subject, says, names_of(things - self._doors))

    def _crowded(self, things: Blockers, at_the_base: bool) -> Finding:
        if not at_the_base:
            return self._blocked(things, "the arm")
        near = f"between {self._home.name} and" if self._home else "beside"
        says = f"is out of reach, with no room for the base {near} {in_words(things)}"
        return Finding(Cause.NO_ROOM, self._subject, says, names_of(things))

    def _hemmed_in(self) -> Finding:
        """When the arm gets there from no stance that is clear of the subject's own row of furniture."""
        anything = self._survey.blockers(self._survey.untouched() + 1)
        found = misses(self._survey, self._primitives, self._layout, {*anything, FLOOR_EDGE}, self._survey)
        if things := _fewest(miss.base for miss in found):
            # A base that would have to stand in the subject's own fixture is not short of room.
            if self._home and things - self._doors == {Blocker(self._home.name)} and self._depth() > _FRONT:
                return self._too_deep()
            says = f"is out of reach, with no room for the base beside {in_words(things)}"
            return Finding(Cause.NO_ROOM, self._subject, says, names_of(things - self._doors))
        return Finding(Cause.OUT_OF_REACH, self._subject, "needs a motion that the arm's joints allow from no stance")

    def _badly_placed(self) -> Finding | None:
        """Whether it would do to bring the subject forward, or to have it at another height."""
        model, anchor = self._workspace.model, self._primitives[0].anchor[:3, 3]
        height = self._height()
        easiest = float(model.shoulder[2] + model.chain.limits[:, TORSO].mean() - anchor[2])
        sign, depth = math.copysign(1.0, easiest), self._depth()
        rise = _least(abs(easiest), lambda by: self._would_do(rise=sign * by))
        forward = _least(depth - _FRONT, lambda by: self._would_do(forward=by))
        if forward is not None and (rise is None or forward <= rise):
            return self._too_deep()
        cause, word = (Cause.TOO_LOW, "low") if sign > 0 else (Cause.TOO_HIGH, "high")
        if rise is not None:
            limit = f"the limit there is about {length(round((height + sign * rise) / _STEP) * _STEP)}"
            at = f"at {length(height)}" if height > 0.03 else "on the floor"
            return Finding(cause, self._subject, f"is too {word} for the arm, {at} where {limit}")
        if depth > _FRONT and self._would_do(rise=easiest, forward=depth - _FRONT):
            says = f"is too {word} and too deep for the arm, at {length(height)} and {self._how_deep()}"
            return Finding(cause, self._subject, says)
        return None

    def _too_deep(self) -> Finding:
        return Finding(Cause.TOO_DEEP, self._subject, f"is too deep for the arm, at {self._how_deep()}")

    def _how_deep(self) -> str:
        return f"{length(self._depth())} behind the front of {self._region.name}" if self._region else ""

    def _height(self) -> float:
        """Of a place's floor, of an object's underside, or of a handle."""
        if pose := self._workspace.poses.get(self._subject):
            return float(apply(pose.matrix, self._workspace.kind(self._subject).vertices)[:, 2].min())
        return float(self._region.pose[2, 3] if self._region else self._primitives[0].anchor[2, 3])

    def _depth(self) -> float:
        """How far the subject is behind the front edge of its region. Only an object can be thought elsewhere."""
        pose = self._workspace.poses.get(self._subject)
        if pose is None or self._region is None:
            return 0.0
        return float(apply(invert(self._region.pose), pose.matrix[:3, 3])[1] + self._region.size[1] / 2)

    def _is_crosswise(self) -> bool:
        """Whether an object on a shelf has no grasp from the front."""
        if self._action.predicate != "pick" or self._region is None or self._region.role != "shelf":
            return False
        ahead = np.array([primitive.anchor[:3, 0] for primitive in self._sweeps])
        return bool((ahead @ self._region.pose[:3, 1]).max() < _FROM_THE_FRONT and ahead[:, 2].max() > -_FROM_THE_FRONT)

    def _would_do(self, rise: float = 0.0, forward: float = 0.0) -> bool:
        """Whether only movable things are in the way, with the subject brought forward and all the kitchen raised."""
        out = -forward * self._region.pose[:3, 1] if self._region else np.zeros(3)
        survey = Survey(self._workspace, rise) if rise else self._survey
        elsewhere = [moved(primitive, shift(*out) @ shift(z=rise)) for primitive in self._primitives]
        found = misses(survey, elsewhere, self._layout, self._movable, self._survey)
        return any(miss.everything <= self._movable for miss in found)


def as_searched(workspace: Workspace, name: str, tally: Tally) -> Finding | None:
    """What a whole-body search has shown already: what alone was in the way, or that the hand got only part way in."""
    pose = workspace.poses[name]
    if tally.short is None:
        return None
    own = {Blocker(each) for region in enclosures(workspace, name) for each in (region.name, *region.doors)}
    if things := next(
        (each for each in tally.remedies() if each in tally.blocked_paths and own.isdisjoint(each)), None
    ):
        return Finding(Cause.BLOCKED, name, f"is blocked by {in_words(things)}", names_of(things))
    depth = depth_of(workspace, name, pose)
    if workspace.regions[pose.region].role != "shelf" or not 0.0 < tally.short < depth - _FRONT:
        return None
    return Finding(
        Cause.TOO_DEEP, name, f"is too deep for the arm, at {length(depth)} behind the front of {pose.region}"
    )


def _fewest(sets: Iterable[Collection[Blocker]]) -> Blockers:
    """Of the smallest sets that are not empty, the commonest."""
    counts = Counter(frozenset(each) for each in sets if each)
    return min(counts, key=lambda each: (len(each), -counts[each], sorted(each)), default=frozenset())


def _least(most: float, would_do: Callable[[float], bool]) -> float | None:
    """The least change that would do, by bisection, or None if not even the greatest would."""
    if most < _STEP or not would_do(most):
        return None
    changes = [*np.arange(_STEP, most, _STEP).tolist(), most]
    return float(changes[bisect.bisect_left(changes, True, hi=len(changes) - 1, key=would_do)])
