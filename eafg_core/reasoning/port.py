"""The `Reasoner` port. A request holds only what a vision-language model is shown, and a reply is only a proposal.

Subgoals cross this port as text, such as `opened(door)`, since a model may write anything. The loop checks them.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from eafg_core.causes import Cause
from eafg_core.domain.predicate import Predicate
from eafg_core.world.views import Score

DOOR_NEWS = "open after this"
"""Begins the remark on a subgoal that changed which doors and drawers are open."""


@dataclass(frozen=True)
class NamedFixture:
    name: str
    type: str


@dataclass(frozen=True)
class NamedJoint:
    name: str
    role: str
    """`door`, `drawer`, `knob` or `faucet`."""
    serves: str
    """The store that it closes, or the burner or basin that it controls."""


@dataclass(frozen=True)
class NamedRegion:
    name: str
    role: str
    """`surface`, `shelf`, `drawer`, `bin`, `basin` or `burner`."""
    store: str = ""
    """The closed storage that it belongs to, if any."""


@dataclass(frozen=True)
class NamedKind:
    name: str
    traits: tuple[str, ...] = ()
    """Such as `shaker` and `lid`, and `container` if things go in it."""


@dataclass(frozen=True)
class NamedInstance:
    """A seen object of no known kind."""

    label: str
    names: tuple[Score, ...] = ()
    """The likeliest first. None without a model that names things."""
    sure: bool = False
    """Whether the first name is a yes."""


@dataclass(frozen=True)
class Layout:
    """The names on the map. It holds no movable object."""

    fixtures: tuple[NamedFixture, ...] = ()
    joints: tuple[NamedJoint, ...] = ()
    regions: tuple[NamedRegion, ...] = ()
    stores: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()
    """The stores and regions that a search leaves out, on the user's word."""


@dataclass(frozen=True, eq=False)
class Picture:
    """A camera image with names and boxes drawn on it. A round's pictures, top to bottom, make its mosaic."""

    caption: str
    """The subgoal after which it was taken, or `start` or `now`. It is not drawn on the image."""
    image: NDArray[np.uint8]
    """Rows, columns, RGB."""
    labels: tuple[str, ...] = ()
    """The names drawn on it."""


class Status(StrEnum):
    """How a subgoal ended."""

    DONE = "done"
    FAILED = "failed"
    REFUSED = "refused"
    """It never reached the planner."""


@dataclass(frozen=True)
class Attempt:
    """A subgoal, and what came of it."""

    phase: str
    """`evidence` or `task`."""
    subgoal: str
    status: Status
    reason: str = ""
    blockers: tuple[str, ...] = ()
    """What was in the way."""
    cause: Cause | None = None
    """Why it failed or was refused, or why an `inspected` that is done fell short of clearing its place."""
    lasting: bool = False
    """Whether the cause is the robot's build or the furniture, so that it is no use to try again."""

    def remarked(self, remark: str) -> "Attempt":
        """For a model's history, with a remark that is true of this subgoal alone."""
        return replace(self, reason="; ".join(filter(None, (self.reason, remark))))

    @property
    def why(self) -> str:
        """The reason for a `cause`, without a remark."""
        return self.reason.partition("; ")[0].rstrip(".")


@dataclass(frozen=True)
class EvidenceState:
    history: tuple[Attempt, ...] = ()
    """Every subgoal so far, in order, with those that failed or were refused. The loop writes it."""
    summary: str = ""
    """The observed facts. The model rewrites this and the findings each round."""
    findings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Need:
    """An object that the goal calls for."""

    name: str
    """One word or snake_case phrase, by which the literals and bindings refer to it."""
    kinds: tuple[str, ...] = ()
    """The known kinds that would do: several only where the goal allows a stand-in, none if no known kind is it."""
    optional: bool = False
    count: int = 1
    """How many such objects. A literal about the need holds of each."""
    every: bool = False
    """Whether it is all such objects, and at least `count`. The search must then be complete."""
    which: tuple[str, ...] = ()
    """Words that say which one is meant, such as `red`, `left` or `2`. They are looked for in the object's names."""
    at: tuple[str, ...] = ()
    """Where the one that is meant is found, if the goal says: any of these places on the map, or a container."""
    aliases: tuple[str, ...] = ()
    """Other names by which it may be labelled."""
    understood: bool = True
    """False for a name whose meaning the reasoner does not know. To find nothing by that name is then no halt."""
    least_size: tuple[float, ...] = ()
    """The three extents of the smallest such thing, in metres. A search goes by them, beside the kinds."""


@dataclass(frozen=True)
class Requirements:
    needs: tuple[Need, ...] = ()
    literals: tuple[str, ...] = ()
    """What must hold at the end, over the names of the needs and the map. One about an optional need is optional."""
    fixtures: tuple[str, ...] = ()
    """The fixtures that the goal calls for, by name or type, whether or not the map has them."""
    forbidden: tuple[str, ...] = ()
    """The literals that must not hold at the end, over the names of the needs, the unwanted things and the map."""
    unwanted: tuple[Need, ...] = ()
    """The things that only `forbidden` is about. Each stands for all such objects, and need not be there."""
    verbatim: bool = False
    """Whether rules or a user's recipe gave them, word for word. If so they are not searched for a model's slips."""


@dataclass(frozen=True)
class Binding:
    """A need, and the label of a seen object that meets it. A need for several objects has a binding for each."""

    need: str
    label: str


@dataclass(frozen=True)
class Rejection:
    """A model's word that a seen object will not do for a need, whatever its kind. It never makes for a halt."""

    need: str
    label: str
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Exchange:
    """One call of a model, for the record."""

    purpose: str
    """A word for a file name, such as `assess` or `repair`."""
    prompt: str
    reply: str
    images: tuple[NDArray[np.uint8], ...] = ()
    """As they were sent: rows, columns, RGB."""
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, eq=False)
class RequirementsRequest:
    goal: str
    layout: Layout
    predicates: tuple[Predicate, ...]
    kinds: tuple[str, ...]
    """Every kind whose shape the robot knows. This says nothing about what the scene holds."""
    feedback: tuple[str, ...] = ()
    """Why the last reply was sent back."""
    traits: tuple[NamedKind, ...] = ()
    """Of those kinds."""
    open_vocabulary: bool = False
    """Whether the robot also recognises things of other kinds, by their looks."""


@dataclass(frozen=True, eq=False)
class Situation:
    """The request of every call but the first."""

    goal: str
    layout: Layout
    predicates: tuple[Predicate, ...]
    """Those that this call may use."""
    pictures: tuple[Picture, ...]
    evidence: EvidenceState = EvidenceState()
    round: int = 0
    """The round being judged, from 1; 0 outside the gate."""
    rounds: int = 0
    """How many rounds the model gets in all; 0 with no gate, when it may name objects that it has not seen."""
    objects: tuple[str, ...] = ()
    """The labels of the objects seen so far. Given for task subgoals, and wherever there are requirements."""
    holding: str = ""
    requirements: Requirements | None = None
    """Only in the audited loop."""
    bindings: tuple[Binding, ...] = ()
    """Those that the audit has accepted."""
    feedback: tuple[str, ...] = ()
    """Why the last verdict was overruled or the last list sent back. What failed or was refused is in the history."""
    rejections: tuple[Rejection, ...] = ()
    """Those that the model has made, and not taken back."""
    unsearched: tuple[str, ...] = ()
    """Only in the audited loop: the places where something that is still sought could rest unseen."""
    look_seconds: tuple[float, ...] = ()
    """For each of those, about how long a look would take from here. Only on a map with many stores."""
    room_left: tuple[float, ...] = ()
    """With those seconds: the floor that could still hide it there, where a whole shelf at a handy height counts 1."""
    instances: tuple[NamedInstance, ...] = ()
    """The seen objects of no known kind. Their labels say nothing about them."""


class Verdict(StrEnum):
    READY = "ready_to_plan"
    MORE = "need_more_evidence"
    HALT = "halt"
    INCONCLUSIVE = "inconclusive"
    """Only a gate gives this, never a model."""


@dataclass(frozen=True, eq=False)
class RequirementsReply:
    requirements: Requirements
    exchanges: tuple[Exchange, ...] = ()


@dataclass(frozen=True, eq=False)
class Proposal:
    """Subgoals, in order."""

    subgoals: tuple[str, ...] = ()
    give_up: bool = False
    """For task subgoals only: something required is not there."""
    reason: str = ""
    missing: tuple[str, ...] = ()
    exchanges: tuple[Exchange, ...] = ()


@dataclass(frozen=True, eq=False)
class Assessment:
    verdict: Verdict
    reason: str = ""
    summary: str = ""
    findings: tuple[str, ...] = ()
    subgoals: tuple[str, ...] = ()
    """The next evidence subgoals."""
    bindings: tuple[Binding, ...] = ()
    missing: tuple[str, ...] = ()
    """What the goal requires and has not been found."""
    exchanges: tuple[Exchange, ...] = ()
    rejections: tuple[Rejection, ...] = ()


class Reasoner(Protocol):
    """A model. It keeps nothing between calls, and raises `ModelError` when it has no usable reply."""

    def requirements(self, request: RequirementsRequest) -> RequirementsReply:
        """Turn the goal into requirements, before anything moves."""

    def propose(self, situation: Situation) -> Proposal:
        """Give the first round's evidence subgoals."""

    def assess(self, situation: Situation) -> Assessment:
        """Rewrite the evidence state from a round's pictures, and judge it."""

    def plan_task(self, situation: Situation) -> Proposal:
        """Give the task subgoals that remain, or give up."""
