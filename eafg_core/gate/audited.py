"""The audited gate: the model proposes where to look and what is what, and the evidence gives the verdict."""

from dataclasses import dataclass, replace

from eafg_core.errors import InputError
from eafg_core.evidence.bindings import Grounding, labels_of
from eafg_core.evidence.words import listed, some_of
from eafg_core.gate.audit import Audit
from eafg_core.gate.paper import models_word
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.reasoning.port import Binding, Reasoner, Rejection, Requirements, Verdict


@dataclass(frozen=True)
class AuditedGate:
    reasoner: Reasoner

    def check(self, request: GateRequest) -> Decision:
        situation = request.situation
        if situation.requirements is None:
            raise InputError("the audited gate needs the goal's requirements")
        said = models_word(self.reasoner, situation)
        rejections = _standing(request, situation.requirements, said)
        request = replace(request, situation=replace(situation, rejections=rejections))
        audit = Audit.of(request, situation.requirements, said.bindings)
        verdict, cause, reason = audit.verdict()
        feedback = [
            f"{binding.label} was not accepted for {binding.need}: {_objection(audit, binding)}."
            for binding in said.bindings
            if binding not in audit.bindings
        ]
        subgoals = said.subgoals if verdict is Verdict.MORE and situation.round < situation.rounds else ()
        if verdict is Verdict.MORE and not (subgoals and audit.looks):
            subgoals = tuple(f"inspected({place})" for place in audit.looks) or tuple(audit.closer_looks)
        if verdict is not said.verdict:
            feedback.append(f"Your verdict {said.verdict} was overruled. {reason}")
            if subgoals:
                feedback.append(f"The gate itself asked for {some_of(subgoals)}.")
        return replace(
            said,
            verdict=verdict,
            reason=reason,
            cause=cause,
            subgoals=subgoals,
            missing=audit.missing,
            bindings=audit.bindings,
            grounds=audit.grounds(),
            feedback=tuple(feedback),
            rejections=rejections,
        )


def _standing(request: GateRequest, requirements: Requirements, said: Decision) -> tuple[Rejection, ...]:
    """The rejections that are about a need and a seen object. To bind an object later takes its rejection back."""
    needs = {need.name for need in requirements.needs}
    earlier = [each for each in request.situation.rejections if Binding(each.need, each.label) not in said.bindings]
    new = [each for each in said.rejections if each.need in needs and each.label in request.belief.world.items]
    return tuple({(each.need, each.label): each for each in (*earlier, *new)}.values())


def _objection(audit: Audit, binding: Binding) -> str:
    """Why a binding of the model's is not among the audit's."""
    request, needs = audit.request, {need.name: need for need in audit.requirements.needs}
    if binding.need not in needs:
        return f"the needs are {listed(needs)}"
    if (item := request.belief.world.items.get(binding.label)) is None:
        return "no object of that name has been seen"
    if any(Binding(each.need, each.label) == binding for each in request.situation.rejections):
        return "you rejected it in the same reply"
    if not Grounding(request.map, audit.requirements, request.belief.world).match(needs[binding.need], item):
        what = f"it is of the kind {item.kind}" if item.kind else "it looks like something else"
        return f"{what}, and is not what that need asks for"
    if others := [each.need for each in audit.bindings if each.label == binding.label]:
        return f"it meets {others[0]}, and an object meets only one need"
    return f"that is met by {listed(labels_of(binding.need, audit.bindings))}"
