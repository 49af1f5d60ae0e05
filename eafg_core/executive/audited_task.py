"""The task under audit: each list is checked before it runs, and only the required literals make it complete."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.evidence.bindings import unmet
from eafg_core.evidence.phrases import deed, state
from eafg_core.evidence.places import uncleared
from eafg_core.evidence.plan_validation import faults_in, left_out, route_to
from eafg_core.evidence.prohibitions import forbidden_of
from eafg_core.evidence.requirements import goals_of
from eafg_core.evidence.sentences import clause
from eafg_core.evidence.vocabulary import Refusal
from eafg_core.evidence.words import listed
from eafg_core.executive import prohibitions, tidying
from eafg_core.executive.agent import Agent
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.requirements import SEND_BACKS
from eafg_core.executive.side_effects import asked
from eafg_core.executive.task import RE_ASKS, failure_of
from eafg_core.reasoning.port import Attempt, Binding, Requirements, Status
from eafg_core.world.literals import Literal


def carry_out_audited(agent: Agent, requirements: Requirements) -> Conclusion | None:
    """None if the search must go on: a better view took back a match, or showed one more of what is wanted whole."""
    bindings = agent.bindings()
    bound = [binding for binding in bindings if not agent.estimator.world.items[binding.label].kind]
    if absent := agent.missing():
        reason = f"The gate let the task start with no {listed(absent)}."
        return Conclusion(Outcome.FAILED, Cause.GATE_VERDICT, reason, absent)
    required = goals_of(requirements, bindings, optional=False)
    optional = goals_of(requirements, bindings, optional=True)
    extras = {name for goal in optional for name in goal.args} - {name for goal in required for name in goal.args}
    extras &= set(agent.estimator.world.items)
    failure = None
    for _ in range(RE_ASKS + 1):
        if stopped := prohibitions.enforce(agent):
            tidying.before_leaving(agent, kept=())
            return stopped
        failed = {past.subgoal for past in agent.evidence.history if past.status is Status.FAILED}
        subgoals = _checked_list(agent, required, optional, [goal for goal in optional if str(goal) not in failed])
        failure = _run(agent, subgoals, required, extras, bound)
        if agent.lapsed(bound):
            tidying.after_look(agent)
            return None
        if not _untrue(agent, required) and not prohibitions.broken(agent):
            break
    tidying.before_leaving(agent, kept=[*required, *optional])
    if agent.lapsed(bound) or _has_shown_more(agent, bindings):
        return None
    if untrue := _untrue(agent, required):
        stated = f"At the end {listed(state(goal, true=False) for goal in untrue)}."
        return failure_of(failure) if failure else Conclusion(Outcome.FAILED, Cause.NO_PROGRESS, stated)
    if broken := prohibitions.broken(agent):
        return Conclusion(
            Outcome.FAILED, Cause.NO_PROGRESS, f"At the end {listed(map(state, broken))}, which the goal forbids."
        )
    note = "".join(f"; {_skipped(agent, goal)}" for goal in _untrue(agent, optional))
    if unfound := [need.name for need in unmet(requirements.needs, bindings)]:
        note += f"; no {listed(unfound, 'or')} (optional) was found"
    return Conclusion(Outcome.COMPLETED, Cause.ACHIEVED, f"All that the goal requires holds{note}.")


def _has_shown_more(agent: Agent, bindings: Sequence[Binding]) -> bool:
    """Whether an instance may be one of what is wanted whole, though the task began without it."""
    grounding, looks = agent.grounding(), agent.closer_looks()
    whole = (need for need in grounding.requirements.needs if need.every and not need.optional)
    return any(not item.kind for need in whole for item in (*grounding.undecided(need, bindings), *looks.covers(need)))


def _skipped(agent: Agent, goal: Literal) -> str:
    failed = [past for past in agent.evidence.history if past.subgoal == str(goal) and past.status is Status.FAILED]
    return f"the robot could not {deed(goal)} (optional)" + (f", since {clause(failed[-1].reason)}" if failed else "")


def _checked_list(
    agent: Agent, required: Sequence[Literal], optional: Sequence[Literal], feasible: Sequence[Literal]
) -> Sequence[Literal]:
    """The model's subgoals, once they pass the rehearsal, or after its last try the audit's own."""
    words, now = agent.vocabulary(), _believed(agent)
    wanted = [*required, *(goal for goal in feasible if not isinstance(words.read(str(goal)), Refusal))]
    if route_to(words, now, wanted) is None:
        wanted = list(required)
    situation = agent.situation("task")
    for tries_left in range(SEND_BACKS, -1, -1):
        proposal = agent.calls.subgoals("task", situation)
        subgoals, faults = [], []
        for text in () if proposal.give_up else proposal.subgoals:
            if isinstance(subgoal := words.read(text), Refusal):
                faults.append(f"{agent.refuse('task', text, subgoal).subgoal}: {subgoal.reason}")
            else:
                subgoals.append(subgoal)
        faults += faults_in(words, now, subgoals, wanted, optional, forbidden_of(agent.grounding(), agent.bindings()))
        if not faults:
            return subgoals
        faults = [_reconciled(agent, fault, wanted) for fault in faults]
        own = () if tries_left else route_to(words, now, wanted) or required
        agent.calls.emit(events.SentBack(tuple(faults), tuple(map(str, own))))
        sent = "You gave up" if proposal.give_up else f"Your list was: {', '.join(proposal.subgoals) or 'empty'}"
        situation = replace(situation, evidence=replace(situation.evidence, history=agent.told))
        situation = replace(situation, feedback=(f"{sent}. None of it was run.", *faults))
    return own


def _reconciled(agent: Agent, fault: str, wanted: Sequence[Literal]) -> str:
    """The fault, with a word on why a literal is wanted again that the model's history lists as done."""
    done = {past.subgoal for past in agent.evidence.history if past.status is Status.DONE}
    for goal in wanted:
        if fault == left_out(goal) and str(goal) in done:
            why = "was done only as far as the search needed" if goal.predicate == "inspected" else "no longer holds"
            return f"{goal} {why}, so list it again"
    return fault


def _run(
    agent: Agent,
    subgoals: Sequence[Literal],
    required: Sequence[Literal],
    extras: Collection[str],
    bound: Sequence[Binding],
) -> Attempt | None:
    """Run a list up to the first failure that matters. One about an optional object does not."""
    for index, subgoal in enumerate(subgoals):
        attempt = agent.attempt("task", str(subgoal), bound=bound)
        if attempt.status is Status.FAILED and tidying.clear_way(agent, attempt):
            attempt = agent.attempt("task", str(subgoal), bound=bound)
        if agent.lapsed(bound) or (attempt.status is not Status.DONE and subgoal.args[0] not in extras):
            return attempt
        if agent.estimator.world.held is None and not any(_runs_water(agent, fact) for fact in agent.estimator.facts()):
            pending = [*subgoals[index + 1 :], *(goal for goal in required if goal.predicate == "opened")]
            tidying.close_stores(agent, {name for goal in pending if goal.predicate != "closed" for name in goal.args})
    return None


def _runs_water(agent: Agent, fact: Literal) -> bool:
    return fact.predicate == "turned_on" and agent.map.joints[fact.args[0]].role == "faucet"


def _believed(agent: Agent) -> frozenset[Literal]:
    """The facts, with `inspected` for the places that were looked at in full: no state of the world shows those."""
    estimator, looks = agent.estimator, set()
    # To clear a place for every kind takes long, so it is tried only for a goal that asks for a look.
    if not any(goal.predicate == "inspected" for goal in asked(agent)):
        return estimator.facts()
    for past in (past for past in agent.evidence.history if past.status is Status.DONE):
        if (goal := Literal.parse(past.subgoal)).predicate == "inspected" and (
            past.phase == "task" or not uncleared(agent.map, estimator.world, estimator.coverage, (), goal.args[0])
        ):
            looks.add(goal)
    return estimator.facts() | looks


def _untrue(agent: Agent, goals: Sequence[Literal]) -> list[Literal]:
    now = _believed(agent)
    return [goal for goal in goals if goal not in now]
