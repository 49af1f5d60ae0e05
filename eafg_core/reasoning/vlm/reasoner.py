"""The `Reasoner` port on a vision-language model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from eafg_core.errors import InputError
from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.port import (
    Assessment,
    Binding,
    Exchange,
    Layout,
    Need,
    Picture,
    Proposal,
    Rejection,
    Requirements,
    RequirementsReply,
    RequirementsRequest,
    Situation,
    Verdict,
)
from eafg_core.reasoning.vlm import prompt_context, replies
from eafg_core.reasoning.vlm.image_packing import sheets
from eafg_core.reasoning.vlm.model import Model
from eafg_core.reasoning.vlm.object_detection import VlmObjectDetector
from eafg_core.reasoning.vlm.prompts import Prompts
from eafg_core.reasoning.vlm.schemas import ANY_NAME, constrained, literal_pattern, one_of, schema_of
from eafg_core.world.kinds import Kind

R = TypeVar("R", bound=replies.Reply)
T = TypeVar("T")


class VlmReasoner:
    """`model` is `openai:ID` or `gemini:ID`. Making one checks the key, the SDK and the prompts, and sends nothing.

    A call raises `NoUsableReply` when the model fails, and `Cancelled` soon after `cancelled` turns true.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        settings: ModelSettings | None = None,
        prompts: Path | str | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        self._settings = settings or ModelSettings()
        if self._settings.constrain and model.startswith("gemini:"):
            raise InputError("Gemini's schemas cannot bound a reply's text: leave out --constrain")
        self._prompts = Prompts(prompts)
        self._model = Model(model, base_url, self._settings, self._prompts, cancelled)

    def spotter(self, kinds: Mapping[str, Kind]) -> VlmObjectDetector:
        """An object detector for these kinds, on the same model."""
        return VlmObjectDetector(self._model, self._prompts, self._settings, kinds)

    def requirements(self, request: RequirementsRequest) -> RequirementsReply:
        record: list[Exchange] = []
        kinds = ", ".join(request.kinds) or "(none)"
        values = {
            "goal": prompt_context.quote(request.goal),
            "predicates": prompt_context.predicates_text(request.predicates),
            "kinds": kinds + "\n\n" + self._prompts.fill("part_open") if request.open_vocabulary else kinds,
            "feedback": prompt_context.feedback_text(self._prompts, request.feedback),
        }
        patterns = {
            "name": ANY_NAME,
            "kinds": one_of(request.kinds),
            "fixtures": one_of(fixture.name for fixture in request.layout.fixtures),
            # A pattern cannot refer to the names that the reply gives its needs, so kinds stand for them.
            "literals": literal_pattern(
                request.predicates, request.layout, ANY_NAME if request.open_vocabulary else one_of(request.kinds)
            ),
        }
        patterns["forbidden"] = patterns["literals"]
        patterns["at"] = one_of(
            (*request.layout.stores, *(region.name for region in request.layout.regions), *request.kinds)
        )
        reply = self._ask("requirements", request.layout, values, (), replies.RequirementsAnswer, patterns, record)
        requirements = Requirements(
            _once(map(_need, reply.needs)),
            _once(_tidy(reply.literals)),
            _once(_tidy(reply.fixtures)),
            forbidden=_once(_tidy(reply.forbidden)),
            unwanted=_once(Need(each.name.strip(), _once(_tidy(each.kinds))) for each in reply.unwanted),
        )
        return RequirementsReply(requirements, tuple(record))

    def propose(self, situation: Situation) -> Proposal:
        record: list[Exchange] = []
        reply = self._ask_about("propose", situation, {}, replies.ProposalAnswer, record)
        return Proposal(_tidy(reply.subgoals), reason=reply.reason, exchanges=tuple(record))

    def assess(self, situation: Situation) -> Assessment:
        record: list[Exchange] = []
        audited = situation.requirements is not None
        values = {
            "evidence": prompt_context.evidence_text(self._prompts, situation),
            "binding": self._prompts.fill("part_binding") if audited else "",
        }
        shape = replies.AuditedAnswer if audited else replies.AssessmentAnswer
        reply = self._ask_about("assess", situation, values, shape, record)
        bound, rejected = (reply.bindings, reply.rejections) if isinstance(reply, replies.AuditedAnswer) else ([], [])
        return Assessment(
            Verdict(reply.verdict),
            reason=reply.reason,
            summary=reply.summary,
            findings=_tidy(reply.findings),
            subgoals=_tidy(reply.subgoals),
            bindings=tuple(Binding(pair.need.strip(), pair.label.strip()) for pair in bound if pair.label.strip()),
            missing=_tidy(reply.missing),
            exchanges=tuple(record),
            rejections=tuple(Rejection(each.need.strip(), each.label.strip(), each.reason) for each in rejected),
        )

    def plan_task(self, situation: Situation) -> Proposal:
        """VLM-TAMP's two steps: a plan in plain language, then its translation into literals."""
        record: list[Exchange] = []
        values = {"evidence": prompt_context.evidence_text(self._prompts, situation)}
        plan = self._ask_about("steps", situation, values, replies.StepsAnswer, record)
        subgoals: tuple[str, ...] = ()
        if not plan.give_up and (steps := _tidy(plan.steps)):
            values = prompt_context.situation_values(self._prompts, situation)
            values["steps"] = "\n".join(
                f"{number}. {prompt_context.quote(step)}" for number, step in enumerate(steps, 1)
            )
            patterns = _patterns(situation)
            reply = self._ask("translate", situation.layout, values, (), replies.TranslationAnswer, patterns, record)
            subgoals = _tidy(reply.subgoals)
        return Proposal(subgoals, plan.give_up, plan.reason, _tidy(plan.missing), tuple(record))

    def _ask_about(
        self, prompt: str, situation: Situation, values: dict[str, str], shape: type[R], record: list[Exchange]
    ) -> R:
        situation = prompt_context.abridged(situation)
        values = prompt_context.situation_values(self._prompts, situation) | values
        return self._ask(prompt, situation.layout, values, situation.pictures, shape, _patterns(situation), record)

    def _ask(
        self,
        prompt: str,
        layout: Layout,
        values: Mapping[str, str],
        pictures: Sequence[Picture],
        shape: type[R],
        patterns: Mapping[str, str],
        record: list[Exchange],
    ) -> R:
        system = self._prompts.fill("system", layout=prompt_context.layout_text(layout))
        images = sheets(pictures, self._settings.max_images, self._settings.image_size)
        schema = constrained(schema_of(shape), patterns) if self._settings.constrain else schema_of(shape)
        return self._model.ask(prompt, system, self._prompts.fill(prompt, **values), images, shape, schema, record)


def _need(entry: replies.NeedEntry) -> Need:
    kinds, which, at = (_once(_tidy(names)) for names in (entry.kinds, entry.which, entry.at))
    size = tuple(min(max(each, 0), 10_000) / 1000 for each in entry.least_size_mm)
    return Need(entry.name.strip(), kinds, not entry.required, entry.count, entry.every, which, at, least_size=size)


def _patterns(situation: Situation) -> dict[str, str]:
    """Each field's regex under `constrain`. With no gate, a subgoal may name an object that has not been seen."""
    seen = one_of((*situation.objects, *(label for picture in situation.pictures for label in picture.labels)))
    needs = situation.requirements.needs if situation.requirements else ()
    return {
        "subgoals": literal_pattern(situation.predicates, situation.layout, seen if situation.rounds else ANY_NAME),
        "need": one_of(need.name for need in needs),
        "label": seen,
    }


def _tidy(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text.strip() for text in texts if text.strip())


def _once(items: Iterable[T]) -> tuple[T, ...]:
    """Drop exact duplicates, which models often write and which are not worth a repair."""
    return tuple(dict.fromkeys(items))
