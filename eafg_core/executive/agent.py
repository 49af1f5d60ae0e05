"""All the state of an episode, and the two things done with it: try a subgoal, and brief the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.domain.looks import SEEN_CLOSER, SEEN_UNDER
from eafg_core.evidence.bindings import Grounding, kinds_of, unmet
from eafg_core.evidence.instances import named_instances, phrases_for
from eafg_core.evidence.layout import layout_of
from eafg_core.evidence.look_costs import FEW_STORES, look_seconds
from eafg_core.evidence.matching import Match
from eafg_core.evidence.places import places_of, uncleared
from eafg_core.evidence.prohibitions import unchecked
from eafg_core.evidence.requirements import lacking_fixtures
from eafg_core.evidence.storage_prior import room_left
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.executive.keyframes import Keyframes, side_by_side
from eafg_core.executive.options import Options
from eafg_core.executive.port_calls import PortCalls
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.executive.subgoal_execution import Ending, SubgoalExecutive
from eafg_core.gate.closer_looks import MOOT, CloserLooks
from eafg_core.gate.port import Decision
from eafg_core.perception.stencils import THIN
from eafg_core.reasoning.port import (
    DOOR_NEWS,
    Attempt,
    Binding,
    EvidenceState,
    Picture,
    Rejection,
    Requirements,
    Situation,
    Status,
)
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map, Region
from eafg_core.world.robot import RobotDescription

NOT_MOVED = "the robot did not move, and took no picture"
PAUSED = "paused, for a closer look at an object"
NO_USE = "trying again will not help"
ALREADY_TRUE = f"it was already true, so {NOT_MOVED}"


class Agent:
    def __init__(self, goal: str, world_map: Map, robot: RobotDescription, options: Options, calls: PortCalls) -> None:
        self.goal, self.map, self.options, self.calls = goal, world_map, options, calls
        self._robot, self._keyframes = robot, Keyframes(world_map, options)
        self.estimator = StateEstimator(world_map, robot, calls, self._keyframes)
        self._executive = SubgoalExecutive(world_map, options, calls, self.estimator)
        self.evidence = EvidenceState()
        self.told: tuple[Attempt, ...] = ()
        """The history as the model reads it, with remarks on what a bare status would hide."""
        self._told_open: list[str] = []
        self.requirements: Requirements | None = None
        self.accepted: tuple[Binding, ...] = ()
        """The bindings of the gate's last decision."""
        self.rejections: tuple[Rejection, ...] = ()
        self._by_looks: set[Binding] = set()
        """Those of them that rest on an instance's scores, and so lapse with them unless it is already in use."""
        self._in_use: set[str] = set()
        self._shown: set[str] = set()
        self.knows_every_kind = bool(world_map.kinds) and options.all_described and not options.open_vocabulary

    def look_first(self) -> None:
        if self.requirements:
            needs = self.requirements.needs + self.requirements.unwanted
            self.estimator.phrases = phrases_for(self.map, self.requirements)
            self.estimator.thin = any(min(need.least_size) <= THIN for need in needs if need.least_size)
        self.estimator.look()
        self._keyframes.file("start", look=True)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.map, self.estimator.world, self.options.predicates)

    def grounding(self) -> Grounding:
        return Grounding(self.map, self.requirements or Requirements(), self.estimator.world, self.rejections)

    def bindings(self) -> tuple[Binding, ...]:
        """The gate's bindings, and those that what has been seen since then bears out."""
        doubted = {each for each in self._by_looks if each.label not in self._in_use and not self._is_recognised(each)}
        return self.grounding().bind([each for each in self.accepted if each not in doubted])

    def accept(self, decision: Decision) -> None:
        self.evidence = replace(decision.evidence, history=self.evidence.history)
        self.accepted, self.rejections = decision.bindings, decision.rejections
        self._by_looks, self._in_use = set(filter(self._is_recognised, self.accepted)), set()

    def lapsed(self, bindings: Sequence[Binding]) -> list[Binding]:
        """Those of some earlier bindings that the views since then no longer bear out."""
        now = self.bindings() if bindings else ()
        return [each for each in bindings if each not in now]

    def closer_looks(self) -> CloserLooks:
        return CloserLooks(self.grounding(), self.bindings(), self.evidence.history)

    def promising_looks(self) -> list[str]:
        """The closer looks that come before any further search."""
        return self.closer_looks().promising() if self._has_instances and self.sought() else []

    @property
    def _has_instances(self) -> bool:
        return any(not item.kind for item in self.estimator.world.items.values())

    def _is_recognised(self, binding: Binding) -> bool:
        grounding, item = self.grounding(), self.estimator.world.items.get(binding.label)
        if item is None or item.kind:
            return False
        needs = (need for need in grounding.requirements.needs if need.name == binding.need)
        needs = (need for need in needs if not grounding.may_be_excepted(need, item))
        return any(grounding.sort_match(need, item) is Match.YES or grounding.stands_in(need, item) for need in needs)

    def unchecked(self) -> dict[str, tuple[str, ...]]:
        """The places where an unwanted thing must not be and could rest unseen, each with the kinds to look for."""
        grounding = self.grounding()
        return unchecked(grounding, self.bindings(), self.estimator.coverage) if grounding.requirements.unwanted else {}

    def missing(self) -> tuple[str, ...]:
        """The required fixtures that the map lacks, or else the required objects that have not been seen."""
        if self.requirements is None:
            return ()
        unseen = (need.name for need in unmet(self.requirements.needs, self.bindings()) if not need.optional)
        return tuple(lacking_fixtures(self.map, self.options.predicates, self.requirements) or unseen)

    def sought(self, place: str = "", *, optional: bool = True) -> tuple[str, ...] | None:
        """The kinds still to find, anywhere or in a place: any, with no requirements; None when no look could help."""
        if self.requirements is None:
            return self._anything()
        if lacking_fixtures(self.map, self.options.predicates, self.requirements):
            return None
        needs = [need for need in self.requirements.needs if optional or not need.optional]
        wanted = kinds_of([*unmet(needs, self.bindings()), *(need for need in needs if need.every)])
        unwanted = (kind for name, kinds in self.unchecked().items() if place in ("", name) for kind in kinds)
        return tuple(dict.fromkeys([*wanted, *unwanted])) or None

    def _anything(self) -> tuple[str, ...]:
        """All of the map's kinds, with a name that is none of them if there may be others."""
        return () if self.knows_every_kind else (*self.map.kinds, "")

    def attempt(self, phase: str, text: str, *, in_full: bool = False, bound: Sequence[Binding] = ()) -> Attempt:
        """Check a subgoal, and pursue it if it may be pursued, for as long as the bindings in `bound` stand."""
        look = self.instance_look(text) if phase == "evidence" else None
        subgoal = look or self.vocabulary().read(text, evidence=phase == "evidence")
        if isinstance(subgoal, Refusal):
            return self.refuse(phase, text, subgoal)
        self.calls.emit(events.SubgoalBegun(phase, str(subgoal)))
        # A look that is itself part of the task is not over just because all that is needed has been found.
        sought = self._anything if in_full or phase == "task" else lambda: self.sought(subgoal.args[0])
        before = self.estimator.belief
        plain = phase == "evidence" and not in_full and self._is_first_pass(subgoal)
        required = None if in_full or phase == "task" else lambda: self.sought(subgoal.args[0], optional=False)
        stop = partial(self._stop, phase, subgoal, bound)
        ending = self._executive.pursue(
            subgoal, sought, evidence=phase == "evidence", plain=plain, required=required, stop=stop
        )
        if bound and ending.status is Status.DONE:
            self._in_use.update(subgoal.args[:1])
        self._keyframes.file(
            str(subgoal), look=phase != "tidy" and (self.is_look(subgoal) or ending.status is Status.FAILED)
        )
        attempt = Attempt(
            phase, str(subgoal), ending.status, ending.reason, ending.blockers, ending.cause, ending.lasting
        )
        if self.estimator.belief is not before:
            return self._record(attempt, self._news_of_doors())
        return self._record(attempt, ALREADY_TRUE if ending == Ending(Status.DONE) else NOT_MOVED)

    def instance_look(self, text: str) -> Literal | None:
        """A gate may ask for these, though they are no predicates."""
        labels = (name for name, item in self.estimator.world.items.items() if not item.kind)
        looks = (literal(look, label) for label in labels for look in (SEEN_CLOSER, SEEN_UNDER))
        return next((look for look in looks if str(look) == text), None)

    def _stop(self, phase: str, subgoal: Literal, bound: Sequence[Binding]) -> Ending | None:
        held = self.estimator.world.held
        if subgoal.predicate in (SEEN_CLOSER, SEEN_UNDER):
            moot = self.requirements and not self.closer_looks().could_tell(subgoal)
            return Ending(Status.DONE, reason=MOOT) if moot else None
        if phase == "evidence" and subgoal.predicate == "inspected" and not held and self.promising_looks():
            return Ending(Status.DONE, reason=PAUSED)
        if held and held.name in subgoal.args and bound:
            # A view past the fingers, or from afar once it is put down, is no reason to doubt it. A no still is.
            self._in_use.add(held.name)
        if lapsed := self.lapsed(bound):
            why = f"a better view did not bear out that {lapsed[0].label} is the {lapsed[0].need}"
            return Ending(Status.FAILED, Cause.UNSURE_MATCH, why)
        return None

    def _is_first_pass(self, subgoal: Literal) -> bool:
        """With many places left, a first look at another promises more for its time than moving things in this one."""
        if subgoal.predicate != "inspected" or self.requirements is None or len(self.map.stores) <= FEW_STORES:
            return False
        looked, place = {past.subgoal for past in self.evidence.history if past.reason != PAUSED}, subgoal.args[0]
        named = any(need.every or place in need.at for need in self.requirements.needs)
        if named or str(subgoal) in looked or place in self.unchecked():
            return False
        return sum(f"inspected({other})" not in looked for other in places_of(self._unsearched())) > FEW_STORES

    def refuse(self, phase: str, text: str, refusal: Refusal) -> Attempt:
        return self._record(Attempt(phase, text, Status.REFUSED, refusal.reason, cause=Cause.INVALID_SUBGOAL))

    def is_look(self, subgoal: Literal) -> bool:
        return any(p.evidence and p.name == subgoal.predicate for p in self.options.predicates)

    def situation(self, phase: str, number: int = 0, feedback: tuple[str, ...] = ()) -> Situation:
        """What the model is shown now. It uses up the pictures kept since the last time."""
        world, options = self.estimator.world, self.options
        left = self._unsearched() if phase == "evidence" else []
        many = len(self.map.stores) > FEW_STORES
        seconds = look_seconds(self.map, self._robot, self.estimator.belief, left) if many else {}
        room = room_left(self.map, world, self.estimator.coverage, left, self.sought() or ()) if many else {}
        return Situation(
            self.goal,
            layout_of(self.map),
            tuple(p for p in options.predicates if p.evidence or phase == "task"),
            self._keyframes.take() + (self._crops_in_doubt() if number and options.mosaic else ()),
            EvidenceState(self.told, self.evidence.summary, self.evidence.findings if options.findings else ()),
            round=number,
            rounds=options.rounds if self.calls.ports.gate else 0,
            objects=tuple(sorted(world.items)) if phase == "task" or self.requirements else (),
            holding=world.held.name if world.held else "",
            requirements=self.requirements,
            bindings=self.bindings(),
            feedback=feedback,
            rejections=self.rejections,
            unsearched=tuple(places_of(left)),
            look_seconds=tuple(seconds.values()),
            room_left=tuple(room.values()),
            instances=named_instances(world),
        )

    def _crops_in_doubt(self) -> tuple[Picture, ...]:
        """A picture of each instance that a closer look has left in doubt, once."""
        labels = (
            [label for label in self.closer_looks().undecided() if label not in self._shown]
            if self._has_instances
            else []
        )
        self._shown.update(labels)
        crops = {label: self.estimator.crops(label) for label in labels}
        return tuple(
            Picture(f"crops of {label}", side_by_side(each), (label,)) for label, each in crops.items() if each
        )

    def _unsearched(self) -> list[Region]:
        """The regions where something that is still sought could rest unseen."""
        if not (sought := self.sought()) or self.requirements is None:
            return []
        world, coverage = self.estimator.world, self.estimator.coverage
        places = ("", *(place for need in unmet(self.requirements.needs, self.bindings()) for place in need.at))
        return list(
            {r.name: r for place in places for r in uncleared(self.map, world, coverage, sought, place)}.values()
        )

    def _news_of_doors(self) -> str:
        """Which doors are not shut, if that has changed. The planner opens them without a subgoal that says so."""
        positions = self.estimator.world.joints
        doors = [name for name, j in self.map.joints.items() if not j.is_switch and not j.is_at_rest(positions[name])]
        if doors == self._told_open:
            return ""
        self._told_open = doors
        return f"{DOOR_NEWS}: {', '.join(doors) or 'no door or drawer'}"

    def _record(self, attempt: Attempt, remark: str = "") -> Attempt:
        self.told += (attempt.remarked(NO_USE * attempt.lasting).remarked(remark),)
        self.evidence = replace(self.evidence, history=(*self.evidence.history, attempt))
        self.calls.emit(events.SubgoalEnded(attempt))
        return attempt
