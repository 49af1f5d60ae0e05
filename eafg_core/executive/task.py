"""The task as VLM-TAMP carries it out: the model's subgoals in order, and the model again when one fails."""

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import deed
from eafg_core.evidence.sentences import brief, clause
from eafg_core.executive import tidying
from eafg_core.executive.agent import Agent
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.side_effects import asked
from eafg_core.reasoning.port import Attempt, Proposal, Status
from eafg_core.world.literals import Literal

RE_ASKS = 2
"""How often the model is asked again after a failure."""
LOOKING_TURNS = 24
"""With no gate, how often the model may answer with looks alone and be shown what they found."""
ACHIEVED = Conclusion(Outcome.COMPLETED, Cause.ACHIEVED, "Every task subgoal was achieved.")


def carry_out(agent: Agent) -> Conclusion:
    conclusion = _run_lists(agent)
    tidying.before_leaving(agent, kept=asked(agent))
    return conclusion


def _run_lists(agent: Agent) -> Conclusion:
    gated = agent.calls.ports.gate is not None
    failures: list[Attempt] = []
    looked: set[str] = set()
    for _ in range(RE_ASKS + 1 + LOOKING_TURNS):
        proposal = agent.calls.subgoals("task", agent.situation("task"))
        if proposal.give_up:
            return _given_up(proposal, Outcome.FAILED if gated else Outcome.HALTED)
        if not proposal.subgoals:
            return _with_nothing_to_do(agent, proposal)
        done: list[str] = []
        for text in proposal.subgoals:
            attempt = agent.attempt("task", text)
            if attempt.status is Status.FAILED and tidying.clear_way(agent, attempt):
                attempt = agent.attempt("task", text)
            if attempt.status is not Status.DONE:
                failures.append(attempt)
                break
            done.append(attempt.subgoal)
        else:
            if gated or not all(agent.is_look(Literal.parse(text)) for text in done):
                return ACHIEVED
            if looked.issuperset(done):
                return _with_nothing_to_do(agent, proposal)
            looked.update(done)
        if len(failures) > RE_ASKS:
            return failure_of(failures[-1])
    return Conclusion(
        Outcome.INCONCLUSIVE, Cause.OUT_OF_ROUNDS, f"The model was still looking after {LOOKING_TURNS} turns."
    )


def failure_of(attempt: Attempt) -> Conclusion:
    return Conclusion(Outcome.FAILED, attempt.cause or Cause.NO_PROGRESS, f"The {shortfall(attempt)}.")


def shortfall(attempt: Attempt) -> str:
    """For after `the`: `robot could not pick up mug, since ...`."""
    if attempt.status is Status.REFUSED:
        return f"subgoal {brief(attempt.subgoal, 80)} was refused: {clause(attempt.reason)}"
    return f"robot could not {deed(attempt.subgoal)}, since {clause(attempt.reason)}"


def _given_up(proposal: Proposal, outcome: Outcome) -> Conclusion:
    return Conclusion(outcome, Cause.MODEL_GAVE_UP, brief(proposal.reason) or "The model gave up.", proposal.missing)


def _with_nothing_to_do(agent: Agent, proposal: Proposal) -> Conclusion:
    """An empty or a repeated list completes a task only when something was done, and nothing has failed since."""
    tried = [attempt for attempt in agent.evidence.history if attempt.phase == "task"]
    if tried and tried[-1].status is not Status.DONE:
        return failure_of(tried[-1])
    if all(Literal.parse(past.subgoal).predicate == "inspected" for past in tried if past.status is Status.DONE):
        # It lacks something, and yet does not give up: it has seen what may be that thing.
        if proposal.missing and proposal.reason:
            return Conclusion(Outcome.INCONCLUSIVE, Cause.UNSURE_MATCH, proposal.reason, proposal.missing)
        return Conclusion(Outcome.FAILED, Cause.MODEL_GAVE_UP, "The model gave no subgoal that does anything.")
    return ACHIEVED
