"""The audited gate: the model proposes where to look and what is what, and the evidence gives the verdict."""

from dataclasses import dataclass, replace

from eafg_core.errors import InputError
from eafg_core.evidence.words import listed
from eafg_core.gate.audit import Audit
from eafg_core.gate.paper import models_word
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.reasoning.port import Reasoner, Verdict


@dataclass(frozen=True)
class AuditedGate:
    reasoner: Reasoner

    def check(self, request: GateRequest) -> Decision:
        situation = request.situation
        if situation.requirements is None:
            raise InputError("the audited gate needs the goal's requirements")
        said = models_word(self.reasoner, situation)
        audit = Audit.of(request, situation.requirements, said.bindings)
        verdict, cause, reason = audit.verdict()
        feedback = [
            f"{binding.label} was not accepted for {binding.need}: it has not been seen, or is not such a thing."
            for binding in said.bindings
            if binding not in audit.bindings
        ]
        subgoals = said.subgoals if verdict is Verdict.MORE and situation.round < situation.rounds else ()
        if verdict is Verdict.MORE and not subgoals:
            subgoals = tuple(f"inspected({place})" for place in audit.looks)
        if verdict is not said.verdict:
            feedback.append(f"Your verdict {said.verdict} was overruled. {reason}")
            if subgoals:
                feedback.append(f"The gate itself asked for {listed(subgoals)}.")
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
        )
