"""Pydantic types of a model's replies. It writes fields in order, so grounds come before conclusions."""

import re
from typing import Literal, TypeVar

import pydantic

_THOUGHT = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_MOST_PROBLEMS = 5


class Reply(pydantic.BaseModel):
    # Strict, so that "no" or 0 is never bent into a decision.
    model_config = pydantic.ConfigDict(strict=True, frozen=True)


class NeedEntry(Reply):
    name: str
    kinds: list[str]
    required: bool
    """Not `optional`: a model that says yes to everything should demand too much, rather than drop a need."""
    count: int = 1
    every: bool = False
    which: list[str] = []
    at: list[str] = []
    least_size_mm: list[int] = []


class UnwantedEntry(Reply):
    name: str
    kinds: list[str]


class BindingEntry(Reply):
    need: str
    label: str


class RejectionEntry(BindingEntry):
    reason: str


class RequirementsAnswer(Reply):
    needs: list[NeedEntry]
    fixtures: list[str]
    literals: list[str]
    unwanted: list[UnwantedEntry] = []
    forbidden: list[str] = []


class ProposalAnswer(Reply):
    reason: str
    subgoals: list[str]


class AssessmentAnswer(Reply):
    summary: str
    findings: list[str]
    missing: list[str]
    reason: str
    verdict: Literal["ready_to_plan", "need_more_evidence", "halt"]
    subgoals: list[str]


class AuditedAnswer(AssessmentAnswer):
    bindings: list[BindingEntry]
    rejections: list[RejectionEntry] = []


class StepsAnswer(Reply):
    reason: str
    missing: list[str]
    give_up: bool
    steps: list[str]


class TranslationAnswer(Reply):
    subgoals: list[str] = pydantic.Field(min_length=1)


class Misfit(ValueError):
    """A reply does not match its JSON schema."""


R = TypeVar("R", bound=Reply)


def parse(shape: type[R], text: str) -> R:
    """Parse JSON, allowing only a leading `<think>` block or a code fence: JSON within prose may be a quotation."""
    text = _THOUGHT.sub("", text).strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1]
    try:
        return shape.model_validate_json(text)
    except pydantic.ValidationError as error:
        problems = (
            f"{'.'.join(map(str, e['loc'])) or 'the reply'}: {e['msg']}" for e in error.errors()[:_MOST_PROBLEMS]
        )
        raise Misfit("; ".join(problems)) from None
