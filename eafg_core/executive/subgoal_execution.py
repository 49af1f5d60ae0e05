"""Subgoal execution: plan, execute, look, plan again, and try again after a fault."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from eafg_core.causes import Cause
from eafg_core.domain.looks import SEEN_CLOSER, SEEN_UNDER
from eafg_core.evidence.look_costs import FEW_STORES
from eafg_core.evidence.places import to_search, uncleared
from eafg_core.evidence.words import listed
from eafg_core.execution.setbacks import account_of
from eafg_core.executive.no_progress import PREPARED, RAN, why_no_progress
from eafg_core.executive.options import Options
from eafg_core.executive.port_calls import PortCalls
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.perception.fusion import surprises
from eafg_core.perception.sought_shapes import is_size
from eafg_core.perception.temporal_filter import FRAMES, MOST_FRAMES, share_in_reach
from eafg_core.ports import LOOKING, PlanRequest
from eafg_core.reasoning.port import Status
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.plans import Capture, Plan, Setback, Step, Unsolved
from eafg_core.world.state import WorldState, is_on_floor, regions_named
from eafg_core.world.transforms import apply

SEARCHES = 3
"""Tries for a planner that runs out of budget."""
REPLANS = 16
"""After surprises, and after plans that only get nearer."""
VIEWS_OF_A_REGION, VIEWS_OF_AN_OBJECT = 6, 2
PLAIN_PLANS = 5
"""For a first look among many stores, besides one for each region."""
RETRIES = 8
"""After slips and stalls, when the loop recovers at all."""
DOUBTFUL_LOOKS = 6
"""Looks in a row that show nothing new, at a place that holds something unexplained or in poor depth."""
STALLS = 3
"""Of one action in a run."""
_LOOKS = {SEEN_CLOSER: 3, SEEN_UNDER: 1}
"""The whole plans after which a look at an instance is over: two views where it stands, and then it is held up."""
_WORTH_DWELLING = 0.05
"""The share of a region's unseen points that less noise must promise."""
_TRICKLE = 0.15
_MARGIN = 0.012
_SHIFT = 0.005
"""A frame that puts the base this far from where it was believed makes the rest of a plan void."""

Sought = Callable[[], tuple[str, ...] | None]
"""The kinds that are still missing: an empty tuple for any kind, and None when there is nothing left to find."""


@dataclass(frozen=True)
class Ending:
    status: Status
    cause: Cause | None = None
    reason: str = ""
    blockers: tuple[str, ...] = ()
    lasting: bool = False


Stop = Callable[[], Ending | None]
"""How a subgoal ends, if what has been seen makes it pointless to go on."""


class _Doubt(NamedTuple):
    cause: Cause
    why: str
    objects: int
    cells: int
    """In which something could still hide."""


class SubgoalExecutive:
    def __init__(self, world_map: Map, options: Options, calls: PortCalls, estimator: StateEstimator) -> None:
        self._map, self._options, self._calls, self._estimator = world_map, options, calls, estimator
        self._setbacks: list[Setback] = []
        self._lasting: dict[Literal, Ending] = {}
        self._requests = 0
        self._dwell = FRAMES
        """How many frames a view for free space averages in noisy depth, in the present subgoal."""

    def pursue(
        self,
        subgoal: Literal,
        sought: Sought,
        *,
        evidence: bool,
        plain: bool = False,
        required: Sought | None = None,
        stop: Stop = lambda: None,
    ) -> Ending:
        """Go on until the subgoal is believed true, or one of the budgets is spent. A `plain` look moves no object.

        `required` are those of the sought kinds that the goal cannot do without. `stop` is asked before each plan,
        and in the task after each frame too.
        """
        spent: Counter[str] = Counter()
        endings: Counter[str] = Counter()
        best, in_vain, self._dwell = None, list[Literal](), FRAMES
        while not self._achieved(subgoal, sought()) and spent["looks"] < _LOOKS.get(subgoal.predicate, 1):
            if known := stop() or self._lasting.get(subgoal):
                return known
            if spent["plans"] > self._most_plans(subgoal, plain):
                why = why_no_progress(self._map, self._estimator, subgoal, sought() or (), endings)
                return Ending(Status.FAILED, Cause.NO_PROGRESS, why)
            if doubt := self._doubt(subgoal, sought() or ()):
                if best is None or doubt.objects > best.objects or doubt.cells < 0.85 * best.cells:
                    best, spent["doubtful"] = doubt, spent["plans"]
                if spent["plans"] - spent["doubtful"] >= DOUBTFUL_LOOKS:
                    return Ending(Status.FAILED, doubt.cause, doubt.why)
            kinds, only_views = sought() or (), plain
            if subgoal.predicate == "inspected" and not plain and required and (first := required()):
                # While something required is missing, no object is moved for the sake of what is optional.
                only_views = self._achieved(subgoal, first)
                kinds = kinds if only_views else first
            before = self._unseen(subgoal, kinds)
            plan = self._plan(subgoal, kinds, evidence, only_views, in_vain + [LOOKING] * spent["looks"])
            if isinstance(plan, Unsolved) and not only_views and self._may_dwell_longer(subgoal, kinds, plan):
                self._dwell, in_vain = MOST_FRAMES, [action for action in in_vain if action != LOOKING]
                spent["doubtful"] = spent["plans"]
            elif isinstance(plan, Unsolved):
                spent["searches"] += 1
                # Among many stores the others come first, and the gate asks for this one again.
                most = 1 if evidence and len(self._map.stores) > FEW_STORES else SEARCHES
                if plan.code is not Cause.OUT_OF_BUDGET or spent["searches"] >= most:
                    return self._given_up(subgoal, plan)
            elif (
                isinstance(
                    setback := self._follow(subgoal, plan, partial(self._after_frame, subgoal, sought, stop, evidence)),
                    Setback,
                )
                and setback.reason != Cause.DISPLACED
            ):
                self._setbacks.append(_with_hold(setback, plan))
                self._estimator.look()
                spent["retries"] += 1
                # Something unknown is in the way, and the robot must not keep running into it.
                stuck = setback.reason == Cause.STALLED and self._setbacks.count(setback) >= STALLS
                if not self._options.recovery or stuck or spent["retries"] > RETRIES:
                    return Ending(Status.FAILED, setback.reason, account_of(setback, self._setbacks.count(setback)))
            else:
                spent["plans"] += 1
                if isinstance(setback, Setback):
                    self._estimator.look()
                    setback = "the base stopped a little off its mark"
                spent["looks"] += subgoal.predicate in _LOOKS and plan.complete and not setback
                endings[setback or (RAN if plan.complete else PREPARED)] += 1
                after = self._unseen(subgoal, kinds)
                # Noise lets each look rule out a few more points, though none of them will show the rest.
                if self._estimator.noisy and abs(after - before) < _TRICKLE * before:
                    after = before
                in_vain = self._still_in_vain([*in_vain, *plan.in_vain], plan, before, after)
        return Ending(Status.DONE)

    def _unseen(self, subgoal: Literal, sought: tuple[str, ...]) -> int:
        """For a look: at how many points of its place a view could still rule something out."""
        if subgoal.predicate != "inspected":
            return 0
        world, coverage = self._estimator.world, self._estimator.coverage
        regions = to_search(self._map, world, subgoal.args[0])
        return sum(len(coverage.worth_a_look(self._map, world, region.name, sought)) for region in regions)

    @staticmethod
    def _still_in_vain(in_vain: list[Literal], plan: Plan, before: int, after: int) -> list[Literal]:
        """What the next request is told not to try, once a plan has run and left so many points unseen."""
        only_looked = not any(step.effect.takes or step.effect.puts or step.effect.joint for step in plan.steps)
        if before and only_looked and after == before:
            return [*in_vain, LOOKING]
        # Once something has moved, what has failed several times counts as failed once.
        return [action for action in (in_vain if only_looked else dict.fromkeys(in_vain)) if action != LOOKING]

    def _given_up(self, subgoal: Literal, unsolved: Unsolved) -> Ending:
        shown = unsolved.code is Cause.NOTHING_TO_REVEAL and subgoal.predicate in ("inspected", SEEN_CLOSER)
        status, why = Status.DONE if shown else Status.FAILED, unsolved.message or unsolved.cause.value
        ending = Ending(status, unsolved.cause, why, unsolved.blockers, unsolved.lasting)
        if unsolved.lasting:
            self._lasting[subgoal] = ending
        return ending

    def _achieved(self, subgoal: Literal, sought: tuple[str, ...] | None) -> bool:
        estimator = self._estimator
        if subgoal.predicate != "inspected":
            return subgoal in estimator.facts()
        return sought is None or not uncleared(self._map, estimator.world, estimator.coverage, sought, subgoal.args[0])

    def _doubt(self, subgoal: Literal, sought: tuple[str, ...]) -> _Doubt | None:
        """How a look stands that may be in vain, though the planner expects it to show something."""
        if subgoal.predicate != "inspected":
            return None
        world, coverage = self._estimator.world, self._estimator.coverage
        names = [region.name for region in regions_named(self._map, world, subgoal.args[0])]
        if strange := [name for name in names if coverage.is_unexplained(name)]:
            cause, why = Cause.UNEXPLAINED_DEPTH, f"something in {listed(strange)} could not be made out"
        elif self._estimator.noisy:
            cause, why = Cause.POOR_DEPTH, "the depth was too poor to show the rest"
        else:
            return None
        cells = sum(int(coverage.hiding(self._map, world, name, sought).sum()) for name in names)
        return _Doubt(cause, why, len(world.items), cells)

    def _most_plans(self, subgoal: Literal, plain: bool) -> int:
        if subgoal.predicate != "inspected":
            return REPLANS
        world = self._estimator.world
        regions = regions_named(self._map, world, subgoal.args[0])
        if plain:
            return PLAIN_PLANS + len(regions)
        things = sum(any(region.contains(item.pose[:3, 3]) for region in regions) for item in world.items.values())
        return REPLANS + VIEWS_OF_A_REGION * len(regions) + VIEWS_OF_AN_OBJECT * things

    def _plan(
        self, subgoal: Literal, sought: tuple[str, ...], evidence: bool, plain: bool, in_vain: list[Literal]
    ) -> Plan | Unsolved:
        estimator = self._estimator
        if lost := [name for name in subgoal.args if not self._is_known(name)]:
            return Unsolved(Cause.PRECONDITION, f"{listed(lost)} is no longer where it was seen")
        doubt = estimator.frame.steady.doubt if estimator.frame and self._dwells(sought) else 0.0
        request = PlanRequest(
            self._map,
            estimator.belief,
            estimator.coverage,
            subgoal,
            self._options.seed,
            self._requests,
            tuple(self._setbacks),
            evidence,
            sought,
            seen_floor=estimator.seen_floor,
            plain=plain,
            in_vain=tuple(in_vain),
            depth_doubt=doubt / math.sqrt(self._dwell),
        )
        self._requests += 1
        return self._calls.plan(request)

    def _dwells(self, sought: tuple[str, ...]) -> bool:
        """A least size is smaller than most things, so that one noisy frame seldom rules it out along a wall."""
        return self._estimator.noisy and any(map(is_size, sought))

    def _may_dwell_longer(self, subgoal: Literal, sought: tuple[str, ...], unsolved: Unsolved) -> bool:
        """The back of a low shelf shows only from afar, where a few frames cannot tell a slim thing from the wall."""
        is_spent = subgoal.predicate == "inspected" and unsolved.code is Cause.NOTHING_TO_REVEAL
        return is_spent and self._dwells(sought) and self._dwell < MOST_FRAMES and not self._estimator.thin

    def _after_frame(self, subgoal: Literal, sought: Sought, stop: Stop, evidence: bool) -> Ending | None:
        estimator = self._estimator
        if subgoal.predicate == "inspected" and estimator.frame and self._dwells(kinds := sought() or ()):
            world, coverage = estimator.world, estimator.coverage
            unseen = (
                apply(region.pose, coverage.worth_a_look(self._map, world, region.name, kinds))
                for region in to_search(self._map, world, subgoal.args[0])
            )
            if any(share_in_reach(estimator.frame, points, self._dwell) >= _WORTH_DWELLING for points in unseen):
                estimator.dwell(self._dwell)
        return None if evidence else stop()

    def _is_known(self, name: str) -> bool:
        known = (self._estimator.world.items, self._map.regions, self._map.joints, self._map.fixtures)
        return any(name in names for names in known)

    def _follow(self, subgoal: Literal, plan: Plan, stop: Stop) -> Setback | str | None:
        """Run a plan until it ends, a step fails, or a frame belies what the rest of it assumes, as a clause tells."""
        motions: list[Step] = []
        for step in plan.steps:
            if not isinstance(step.command, Capture):
                motions.append(step)
                continue
            if setback := self._estimator.act(motions):
                return setback
            motions = []
            assumed, before, stance = step.command.assumed, self._estimator.world, self._estimator.belief.robot.base
            self._estimator.look(closely=subgoal.predicate == SEEN_CLOSER)
            if ending := stop():
                return ending.reason
            if math.dist(stance, self._estimator.belief.robot.base) > _SHIFT:
                return "a new frame showed the base to be elsewhere"
            if shifted := surprises(self._map, self._estimator.belief, assumed):
                return f"a new frame showed {listed(shifted)} to be elsewhere"
            handled = (each.name for s in plan.steps for each in (s.effect.takes, s.effect.puts) if each)
            if lost := [name for name in dict.fromkeys(handled) if name not in self._estimator.world.items]:
                return f"a new frame showed {listed(lost)} to be elsewhere"
            # What lies on the floor may be in the way of any plan.
            if any(assumed or is_on_floor(self._map, self._estimator.world, name) for name in self._changed(before)):
                return "a new frame showed other objects to have come or shifted"
        return self._estimator.act(motions)

    def _changed(self, before: WorldState) -> list[str]:
        """The objects that have turned up, or turned out to be elsewhere by more than the paths' margins."""
        return [
            name
            for name, item in self._estimator.world.items.items()
            if name not in before.items
            or item.shape_in(self._map).displacement(item.pose, before.items[name].pose) > _MARGIN
        ]


def _with_hold(setback: Setback, plan: Plan) -> Setback:
    """With the grasp, if it was a pick that slipped."""
    holds = (step.effect.takes for step in plan.steps if step.action == setback.action and step.effect.takes)
    return replace(setback, hold=next(holds, None)) if setback.reason == Cause.SLIPPED else setback
