"""The paper's gate: the model's word."""

from dataclasses import dataclass, replace
from typing import ClassVar

from eafg_core.causes import Cause
from eafg_core.errors import ModelError
from eafg_core.evidence.sentences import brief, sentence
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.reasoning.port import Reasoner, Situation, Verdict


@dataclass(frozen=True)
class PaperGate:
    reasoner: Reasoner
    audit: ClassVar[bool] = False

    def check(self, request: GateRequest) -> Decision:
        situation = request.situation
        decision = models_word(self.reasoner, situation)
        if decision.verdict is Verdict.MORE and situation.round >= situation.rounds:
            reason = f"The model still wanted evidence after the last of {situation.rounds} rounds."
            return replace(
                decision,
                verdict=Verdict.INCONCLUSIVE,
                reason=sentence(reason, brief(decision.reason)),
                subgoals=(),
                cause=Cause.OUT_OF_ROUNDS,
            )
        return decision


def models_word(reasoner: Reasoner, situation: Situation) -> Decision:
    """The model's assessment, unchecked."""
    reply = reasoner.assess(situation)
    if reply.verdict not in (Verdict.READY, Verdict.MORE, Verdict.HALT):
        raise ModelError(f"the model's verdict {str(reply.verdict)!r} is none of the three that it may give")
    verdict = Verdict(reply.verdict)
    return Decision(
        verdict,
        reply.reason,
        replace(situation.evidence, summary=reply.summary, findings=reply.findings),
        model_verdict=verdict,
        subgoals=reply.subgoals if verdict is Verdict.MORE else (),
        missing=() if verdict is Verdict.READY else reply.missing,
        bindings=reply.bindings,
        exchanges=reply.exchanges,
        rejections=reply.rejections,
    )
