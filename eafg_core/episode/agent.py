"""All the state of an episode, and the two things done with it: try a subgoal, and brief the model."""

from dataclasses import replace

from eafg_core import events
from eafg_core.episode.album import Album
from eafg_core.episode.options import Options
from eafg_core.episode.pursuit import Ending, Pursuit
from eafg_core.episode.senses import Senses
from eafg_core.episode.wiring import Wiring
from eafg_core.evidence.bindings import bind, kinds_of, unmet
from eafg_core.evidence.layout import layout_of
from eafg_core.evidence.requirements import lacking_fixtures
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.reasoning.port import Attempt, Binding, EvidenceState, Requirements, Situation, Status
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription

NOT_MOVED = "the robot did not move, and took no picture"
ALREADY_TRUE = f"it was already true, so {NOT_MOVED}"


class Agent:
    def __init__(self, goal: str, world_map: Map, robot: RobotDescription, options: Options, wiring: Wiring) -> None:
        self.goal, self.map, self.options, self.wiring = goal, world_map, options, wiring
        self._album = Album(world_map, options)
        self.senses = Senses(world_map, robot, wiring, self._album)
        self._pursuit = Pursuit(world_map, options, wiring, self.senses)
        self.evidence = EvidenceState()
        self.told: tuple[Attempt, ...] = ()
        """The history as the model reads it, with remarks on what a bare status would hide."""
        self._told_open: list[str] = []
        self.requirements: Requirements | None = None
        self.accepted: tuple[Binding, ...] = ()
        """The bindings of the gate's last decision."""

    def look_first(self) -> None:
        self.senses.look()
        self._album.file("start", look=True)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.map, self.senses.world, self.options.predicates)

    def bindings(self) -> tuple[Binding, ...]:
        """The gate's bindings, and those that what has been seen since then bears out."""
        return bind(self.requirements.needs, self.senses.world, self.accepted) if self.requirements else ()

    def missing(self) -> tuple[str, ...]:
        """The required fixtures that the map lacks, or else the required objects that have not been seen."""
        if self.requirements is None:
            return ()
        unseen = (need.name for need in unmet(self.requirements.needs, self.bindings()) if not need.optional)
        return tuple(lacking_fixtures(self.map, self.requirements) or unseen)

    def sought(self) -> tuple[str, ...] | None:
        """The kinds still to find: any, when there are no requirements to tell; None when no look could help."""
        if self.requirements is None:
            return ()
        if lacking_fixtures(self.map, self.requirements):
            return None
        return kinds_of(unmet(self.requirements.needs, self.bindings())) or None

    def attempt(self, phase: str, text: str, *, in_full: bool = False) -> Attempt:
        """Check a subgoal, and pursue it if it may be pursued."""
        subgoal = self.vocabulary().read(text, evidence=phase == "evidence")
        if isinstance(subgoal, Refusal):
            return self.refuse(phase, text, subgoal)
        self.wiring.emit(events.SubgoalBegun(phase, str(subgoal)))
        # A look that is itself part of the task is not over just because all that is needed has been found.
        sought = (lambda: ()) if in_full or phase == "task" else self.sought
        before = self.senses.belief
        ending = self._pursuit.pursue(subgoal, sought, evidence=phase == "evidence")
        self._album.file(
            str(subgoal), look=phase != "tidy" and (self.is_look(subgoal) or ending.status is Status.FAILED)
        )
        attempt = Attempt(phase, str(subgoal), ending.status, ending.reason, ending.blockers)
        if self.senses.belief is not before:
            return self._record(attempt, self._news_of_doors())
        return self._record(attempt, ALREADY_TRUE if ending == Ending(Status.DONE) else NOT_MOVED)

    def refuse(self, phase: str, text: str, refusal: Refusal) -> Attempt:
        return self._record(Attempt(phase, text, Status.REFUSED, refusal.reason))

    def is_look(self, subgoal: Literal) -> bool:
        return any(p.evidence and p.name == subgoal.predicate for p in self.options.predicates)

    def situation(self, phase: str, number: int = 0, feedback: tuple[str, ...] = ()) -> Situation:
        """What the model is shown now. It uses up the pictures kept since the last time."""
        world, options = self.senses.world, self.options
        return Situation(
            self.goal,
            layout_of(self.map),
            tuple(p for p in options.predicates if p.evidence or phase == "task"),
            self._album.take(),
            EvidenceState(self.told, self.evidence.summary, self.evidence.findings if options.findings else ()),
            round=number,
            rounds=options.rounds if self.wiring.ports.gate else 0,
            objects=tuple(sorted(world.items)) if phase == "task" or self.requirements else (),
            holding=world.held.name if world.held else "",
            requirements=self.requirements,
            bindings=self.bindings(),
            feedback=feedback,
        )

    def _news_of_doors(self) -> str:
        """Which doors are not shut, if that has changed. The planner opens them without a subgoal that says so."""
        positions = self.senses.world.joints
        doors = [name for name, j in self.map.joints.items() if not j.is_switch and not j.is_at_rest(positions[name])]
        if doors == self._told_open:
            return ""
        self._told_open = doors
        return f"open after this: {', '.join(doors) or 'no door or drawer'}"

    def _record(self, attempt: Attempt, remark: str = "") -> Attempt:
        self.told += (replace(attempt, reason="; ".join(filter(None, (attempt.reason, remark)))),)
        self.evidence = replace(self.evidence, history=(*self.evidence.history, attempt))
        self.wiring.emit(events.SubgoalEnded(attempt))
        return attempt
