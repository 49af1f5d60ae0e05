"""Making the forbidden literals false: look where an unwanted thing could be, and undo what holds."""

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import state
from eafg_core.evidence.prohibitions import RESTS, forbidden_of, violations
from eafg_core.evidence.words import listed
from eafg_core.executive.agent import Agent
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.task import shortfall
from eafg_core.reasoning.port import Status
from eafg_core.world.literals import Literal, literal

_SURFACES = 3
"""How many are tried for an object that must go elsewhere."""


def enforce(agent: Agent) -> Conclusion | None:
    """None once nothing forbidden holds or could hold unseen, and otherwise how the run ends."""
    for place in agent.unchecked():
        agent.attempt("task", f"inspected({place})")
    if places := agent.unchecked():
        unwanted = listed((need.name for need in agent.grounding().requirements.unwanted), "or")
        reason = f"{listed(places)} could not be seen in full, and may hold some {unwanted}."
        return Conclusion(Outcome.INCONCLUSIVE, Cause.PLACE_UNSEEN, reason)
    for fact in broken(agent):
        attempt = None
        for remedy in _remedies(agent, fact):
            if fact in agent.estimator.facts():
                attempt = agent.attempt("task", str(remedy))
        if fact in agent.estimator.facts():
            failed = attempt if attempt and attempt.status is not Status.DONE else None
            why = f"the {shortfall(failed)}" if failed else "that cannot be undone"
            cause = (failed and failed.cause) or Cause.GOAL_UNREACHABLE
            return Conclusion(Outcome.FAILED, cause, f"The goal forbids that {state(fact)}, and {why}.")
    return None


def broken(agent: Agent) -> list[Literal]:
    """The forbidden literals that are believed to hold."""
    return violations(agent.grounding(), agent.bindings(), agent.estimator.facts())


def _remedies(agent: Agent, fact: Literal) -> list[Literal]:
    """Subgoals of which any one would end the fact, the best first."""
    effects, subject = agent.vocabulary().predicate(fact.predicate).effects, fact.args[0]
    if effects and effects.opposite:
        return [Literal(effects.opposite, fact.args)]
    if fact.predicate not in (*RESTS, "holding", "heated"):
        return []
    here, banned = agent.estimator.world.items[subject].pose[:2, 3], forbidden_of(agent.grounding(), agent.bindings())
    surfaces = [region for region in agent.map.regions.values() if region.role == "surface"]
    surfaces.sort(key=lambda region: float(sum((region.pose[:2, 3] - here) ** 2)))
    return [goal for region in surfaces if (goal := literal("on", subject, region.name)) not in banned][:_SURFACES]
