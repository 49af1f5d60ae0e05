"""Skills, and the domain and stream files that they add up to."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from eafg_core.world.literals import Literal
from eafg_tamp.manipulation.tasks import Goal
from eafg_tamp.manipulation.values import RawStep
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import ProblemError

Streams: TypeAlias = Mapping[str, Callable[..., Any]]
Fluents: TypeAlias = Sequence[tuple[Any, ...]]

_STREAM_FORMS = ("(:stream", "(:function", "(:rule")


@dataclass(frozen=True, eq=False)
class Performance:
    """The last argument of every action: all that the robot does for it."""

    action: Literal
    pieces: tuple[RawStep, ...]


@dataclass(frozen=True)
class Skill:
    name: str
    pddl: str
    """Its predicates, actions and streams, as top-level forms."""
    streams: Callable[[Workspace], Streams]
    evidence: bool
    """Whether it can be undone, so that it may be used before the gate is passed."""
    goals: Mapping[str, tuple[int, Goal]] = field(default_factory=dict)
    """The subgoals that it adds to the bundled `GOALS`."""

    @staticmethod
    def bundled(name: str, streams: Callable[[Workspace], Streams], *, evidence: bool) -> "Skill":
        return Skill(name, (Path(__file__).parent / f"{name}.pddl").read_text(), streams, evidence)


def pddl_files(skills: Sequence[Skill]) -> tuple[str, str]:
    """The domain file and the stream file."""
    predicates, functions, domain, streams = [], ["(total-cost)"], list[str](), list[str]()
    for written in (form for skill in skills for form in _forms(skill.pddl)):
        form = re.sub(r"^\(\s*:\w+", lambda head: "".join(head[0].lower().split()), written)
        if form.startswith("(:predicates"):
            predicates.append(form.removeprefix("(:predicates")[:-1])
        elif form.startswith("(:functions"):
            functions.append(form.removeprefix("(:functions")[:-1])
        else:
            (streams if form.startswith(_STREAM_FORMS) else domain).append(form)
    declared = [f"(:predicates {' '.join(predicates)})", f"(:functions {' '.join(functions)})"]
    head = "(define (domain manipulation) (:requirements :adl :derived-predicates :action-costs)"
    return "\n".join([head, *declared, *domain, ")"]), "\n".join(["(define (stream manipulation)", *streams, ")"])


def _forms(pddl: str) -> Iterator[str]:
    text, depth, start = re.sub(r";.*", "", pddl), 0, 0
    for bracket in re.finditer(r"[()]", text):
        start = bracket.start() if depth == 0 else start
        depth += 1 if bracket[0] == "(" else -1
        if depth < 0:
            break
        if depth == 0:
            yield text[start : bracket.end()]
    if depth:
        line = text.count("\n", 0, start) + 1
        raise ProblemError(f"the bracket on line {line} is never {'closed' if depth > 0 else 'opened'}")
