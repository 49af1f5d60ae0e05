"""The result of a run, and the listener that adds it up from the events."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from eafg.instances import Instance, InstanceTally
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.gate.port import Ground
from eafg_core.migrations import FORMAT
from eafg_core.reasoning.port import Attempt, Requirements, Status, Verdict

_EXIT_CODES = {
    Outcome.COMPLETED: 0,
    Outcome.FAILED: 1,
    Outcome.HALTED: 3,
    Outcome.INCONCLUSIVE: 4,
    Outcome.CANCELLED: 130,
}
_SPENT_IN: dict[type[events.Answer], str] = {
    events.PlanAnswered: "tamp",
    events.ExecutionAnswered: "simulation",
    events.FrameAnswered: "simulation",
    events.Detected: "perception",
    events.Segmented: "perception",
    events.Perceived: "perception",
    events.RequirementsAnswered: "model",
    events.SubgoalsAnswered: "model",
    events.GateAnswered: "model",
    events.ModelFailed: "model",
}


@dataclass(frozen=True)
class Truth:
    """The simulator's judgement."""

    facts: tuple[str, ...]
    collisions: int
    contacts: tuple[str, ...] = ()
    """What collided, each pair once, such as `milk with drawer`."""
    identities: tuple[str, ...] = ()
    """What each of the robot's instances truly is, such as `object_3 is banana`."""


@dataclass(frozen=True)
class Seconds:
    model: float = 0.0
    tamp: float = 0.0
    perception: float = 0.0
    simulation: float = 0.0
    robot_motion: float = 0.0
    """The time that the motions take at the robot's speed limits. The others are on the wall clock."""


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    requests: int = 0


@dataclass(frozen=True)
class Round:
    """One decision of the gate."""

    verdict: Verdict
    model_verdict: Verdict | None
    reason: str
    grounds: tuple[Ground, ...]
    summary: str
    findings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    format: int = FORMAT
    goal: str
    outcome: Outcome
    cause: Cause
    reason: str
    missing: tuple[str, ...]
    uninspected: tuple[str, ...]
    assumptions: tuple[str, ...] = ()
    in_doubt: tuple[str, ...] = ()
    """The instances that may be, or may hide, what is missing."""
    achieved: tuple[str, ...]
    """The goal's literals that the robot believes to hold."""
    side_effects: tuple[str, ...]
    """The literals that the robot made true and the goal did not ask for."""
    verdicts: tuple[Verdict, ...]
    subgoals: tuple[Attempt, ...]
    """The evidence and task subgoals in order, refused ones too."""
    tidying: tuple[Attempt, ...]
    """What the loop closed, turned off or put back of its own accord."""
    refused: int
    sent_back: int
    """How many of the model's replies the audit found faulty."""
    requirements: Requirements | None
    instances: tuple[Instance, ...] = ()
    """The things that the robot was never told about."""
    rounds: tuple[Round, ...]
    truth: Truth | None
    seconds: Seconds
    tokens: Tokens
    options: Mapping[str, object]
    folder: Path
    unstored: tuple[str, ...] = ()
    """What of the record could not be written, and why."""

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.outcome]

    def to_json(self) -> str:
        return json.dumps({**asdict(self), "folder": str(self.folder)}, indent=2)


class Tally:
    """Keeps of the events only what a result needs."""

    def __init__(self) -> None:
        self._attempts: list[Attempt] = []
        self._begun: events.SubgoalBegun | None = None
        self._rounds: list[Round] = []
        self._requirements: Requirements | None = None
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._tokens = Tokens()
        self._sent_back = 0
        self._instances = InstanceTally()

    def __call__(self, event: events.Event) -> None:
        self._instances(event)
        if isinstance(event, events.Answer):
            self._seconds["model" if events.exchanges_in(event) else _SPENT_IN[type(event)]] += event.seconds
        for exchange in events.exchanges_in(event):
            so_far = self._tokens
            self._tokens = Tokens(
                so_far.input + exchange.input_tokens, so_far.output + exchange.output_tokens, so_far.requests + 1
            )
        match event:
            case events.ExecutionAnswered(execution=execution):
                self._seconds["robot_motion"] += execution.seconds
            case events.SubgoalBegun():
                self._begun = event
            case events.SubgoalEnded(attempt=attempt):
                self._attempts.append(attempt)
                self._begun = None
            case events.GateAnswered(decision=said):
                state = said.evidence
                self._rounds.append(
                    Round(said.verdict, said.model_verdict, said.reason, said.grounds, state.summary, state.findings)
                )
            case events.RequirementsFrozen(requirements=requirements):
                self._requirements = requirements
            case events.SentBack():
                self._sent_back += 1

    def result(
        self, goal: str, conclusion: Conclusion, truth: Truth | None, options: Mapping[str, object], folder: Path
    ) -> Result:
        attempts = list(self._attempts)
        if self._begun:
            phase, subgoal = self._begun.phase, self._begun.subgoal
            attempts.append(Attempt(phase, subgoal, Status.FAILED, "the run ended during it", cause=Cause.INTERRUPTED))
        return Result(
            goal=goal,
            **vars(conclusion),
            verdicts=tuple(each.verdict for each in self._rounds),
            subgoals=tuple(attempt for attempt in attempts if attempt.phase != "tidy"),
            tidying=tuple(attempt for attempt in attempts if attempt.phase == "tidy"),
            refused=sum(attempt.status is Status.REFUSED for attempt in attempts),
            sent_back=self._sent_back,
            requirements=self._requirements,
            instances=self._instances.instances(self._requirements),
            rounds=tuple(self._rounds),
            truth=truth,
            seconds=Seconds(**{name: round(float(spent), 3) for name, spent in self._seconds.items()}),
            tokens=self._tokens,
            options=options,
            folder=folder,
        )
