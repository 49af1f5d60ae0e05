"""All the state of an episode, and the two things done with it: try a subgoal, and brief the model."""

from dataclasses import replace

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.evidence.bindings import Grounding, kinds_of, unmet
from eafg_core.evidence.layout import layout_of
from eafg_core.evidence.look_costs import FEW_STORES, look_seconds
from eafg_core.evidence.places import places_of, uncleared
from eafg_core.evidence.prohibitions import unchecked
from eafg_core.evidence.requirements import lacking_fixtures
from eafg_core.evidence.storage_prior import room_left
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.executive.keyframes import Keyframes
from eafg_core.executive.options import Options
from eafg_core.executive.port_calls import PortCalls
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.executive.subgoal_execution import Ending, SubgoalExecutive
from eafg_core.reasoning.port import (
    DOOR_NEWS,
    Attempt,
    Binding,
    EvidenceState,
    Rejection,
    Requirements,
    Situation,
    Status,
)
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map, Region
from eafg_core.world.robot import RobotDescription

NOT_MOVED = "the robot did not move, and took no picture"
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

    def look_first(self) -> None:
        self.estimator.look()
        self._keyframes.file("start", look=True)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.map, self.estimator.world, self.options.predicates)

    def grounding(self) -> Grounding:
        return Grounding(self.map, self.requirements or Requirements(), self.estimator.world, self.rejections)

    def bindings(self) -> tuple[Binding, ...]:
        """The gate's bindings, and those that what has been seen since then bears out."""
        return self.grounding().bind(self.accepted)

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
            return ()
        if lacking_fixtures(self.map, self.options.predicates, self.requirements):
            return None
        needs = [need for need in self.requirements.needs if optional or not need.optional]
        wanted = kinds_of([*unmet(needs, self.bindings()), *(need for need in needs if need.every)])
        unwanted = (kind for name, kinds in self.unchecked().items() if place in ("", name) for kind in kinds)
        return tuple(dict.fromkeys([*wanted, *unwanted])) or None

    def attempt(self, phase: str, text: str, *, in_full: bool = False) -> Attempt:
        """Check a subgoal, and pursue it if it may be pursued."""
        subgoal = self.vocabulary().read(text, evidence=phase == "evidence")
        if isinstance(subgoal, Refusal):
            return self.refuse(phase, text, subgoal)
        self.calls.emit(events.SubgoalBegun(phase, str(subgoal)))
        # A look that is itself part of the task is not over just because all that is needed has been found.
        sought = (lambda: ()) if in_full or phase == "task" else lambda: self.sought(subgoal.args[0])
        before = self.estimator.belief
        plain = phase == "evidence" and not in_full and self._is_first_pass(subgoal)
        required = None if in_full or phase == "task" else lambda: self.sought(subgoal.args[0], optional=False)
        ending = self._executive.pursue(subgoal, sought, evidence=phase == "evidence", plain=plain, required=required)
        self._keyframes.file(
            str(subgoal), look=phase != "tidy" and (self.is_look(subgoal) or ending.status is Status.FAILED)
        )
        attempt = Attempt(
            phase, str(subgoal), ending.status, ending.reason, ending.blockers, ending.cause, ending.lasting
        )
        if self.estimator.belief is not before:
            return self._record(attempt, self._news_of_doors())
        return self._record(attempt, ALREADY_TRUE if ending == Ending(Status.DONE) else NOT_MOVED)

    def _is_first_pass(self, subgoal: Literal) -> bool:
        """With many places left, a first look at another promises more for its time than moving things in this one."""
        if subgoal.predicate != "inspected" or self.requirements is None or len(self.map.stores) <= FEW_STORES:
            return False
        looked, place = {past.subgoal for past in self.evidence.history}, subgoal.args[0]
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
            self._keyframes.take(),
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
