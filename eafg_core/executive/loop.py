"""The method: gather evidence until the gate is satisfied, then plan and carry out the task."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, DeviceError, ModelError, StorageError, Withheld
from eafg_core.evidence.instances import with_names
from eafg_core.evidence.sentences import brief
from eafg_core.executive import tidying
from eafg_core.executive.agent import PAUSED, Agent
from eafg_core.executive.audited_task import carry_out_audited
from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.executive.port_calls import PortCalls, Ports
from eafg_core.executive.requirements import assumed, in_doubt, settle_requirements, unsearched
from eafg_core.executive.side_effects import achieved, asked, side_effects
from eafg_core.executive.task import carry_out
from eafg_core.gate.port import Decision, Gate, GateRequest
from eafg_core.reasoning.port import Status, Verdict
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription

SPARE_ROUNDS = 20
"""The most that any gate may add to the model's rounds, so that every run ends."""
SEARCHES = 4
"""The search goes on each time that a better view takes back a match."""
CANCELLED = Conclusion(Outcome.CANCELLED, Cause.CANCELLED, "The run was cancelled, and the robot has stopped.")


def run_episode(
    goal: str,
    world_map: Map,
    robot: RobotDescription,
    ports: Ports,
    options: Options,
    emit: events.Listener = lambda event: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Conclusion:
    """Pursue a goal to one of the five outcomes, with every step on the event stream."""
    emit(events.Started(goal, world_map, options))
    agent = Agent(goal, world_map, robot, options, PortCalls(ports, emit, cancelled))
    try:
        conclusion = _safely(agent, ports.gate)
    except Cancelled as error:
        conclusion = (
            Conclusion(Outcome.CANCELLED, error.cause, str(error)) if isinstance(error, Withheld) else CANCELLED
        )
    except (ModelError, DeviceError) as error:
        conclusion = CANCELLED if cancelled() else Conclusion.of_failure(error)
    except BaseException as error:
        if effects := side_effects(agent, completed=False):
            error.add_note(effects)
        raise
    conclusion = conclusion.owning_up(side_effects(agent, completed=conclusion.outcome is Outcome.COMPLETED))
    conclusion = replace(conclusion, uninspected=unsearched(agent, conclusion.missing), achieved=achieved(agent))
    if conclusion.outcome is Outcome.HALTED:
        conclusion = replace(conclusion, assumptions=assumed(agent, conclusion.cause, conclusion.missing))
    elif conclusion.outcome is Outcome.INCONCLUSIVE:
        conclusion = replace(conclusion, in_doubt=in_doubt(agent, conclusion.missing))
    conclusion = replace(conclusion, reason=with_names(conclusion.reason, agent.estimator.world))
    emit(events.Ended(conclusion))
    return conclusion


def _safely(agent: Agent, gate: Gate | None) -> Conclusion:
    """Under audit or with tidying, a run that falls short turns off water and heat, unless the robot has failed."""

    def shut_off() -> None:
        if agent.options.audit or agent.options.tidying:
            with suppress(ModelError, DeviceError):
                tidying.shut_off(agent)

    try:
        conclusion = _method(agent, gate)
    except (ModelError, StorageError):
        shut_off()
        with suppress(ModelError, DeviceError):
            tidying.before_leaving(agent, kept=asked(agent))
        raise
    if conclusion.outcome is not Outcome.COMPLETED:
        shut_off()
    return conclusion


def _method(agent: Agent, gate: Gate | None) -> Conclusion:
    if agent.options.audit:
        agent.requirements = settle_requirements(agent)
    agent.look_first()
    rounds = count(1)
    for search in range(SEARCHES):
        if gate:
            first = () if search else agent.calls.subgoals("evidence", agent.situation("evidence")).subgoals
            decision = _gather_evidence(agent, gate, first, rounds)
            if decision.verdict is not Verdict.READY:
                return _stop_short(agent, decision)
        if conclusion := carry_out_audited(agent, agent.requirements) if agent.requirements else carry_out(agent):
            return conclusion
    tidying.before_leaving(agent, kept=())
    reason = f"An object was taken for what the goal needs {SEARCHES} times, and no better view bore that out."
    return Conclusion(Outcome.INCONCLUSIVE, Cause.UNSURE_MATCH, reason, agent.missing())


def _gather_evidence(agent: Agent, gate: Gate, subgoals: Sequence[str], rounds: Iterator[int]) -> Decision:
    feedback: tuple[str, ...] = ()
    for number in islice(rounds, agent.options.rounds + SPARE_ROUNDS):
        # A gate that wants more when all has been found has its own reasons, and gets its looks in full.
        _look(agent, subgoals, in_full=number > 1 and agent.sought() is None)
        estimator, situation = agent.estimator, agent.situation("evidence", number, feedback)
        request = GateRequest(situation, agent.map, estimator.belief, estimator.coverage, agent.options.predicates)
        decision = agent.calls.check(gate, request)
        agent.accept(decision)
        subgoals, feedback = decision.subgoals, decision.feedback
        if decision.verdict is not Verdict.MORE:
            break
    return decision


def _look(agent: Agent, subgoals: Sequence[str], *, in_full: bool) -> None:
    """Run a round's evidence subgoals. The audited loop stops once all is found; the paper's, at the first failure."""
    left = list(subgoals)
    while (promising := agent.promising_looks()) or left:
        if agent.sought() is None and not in_full:
            return
        attempt = agent.attempt("evidence", promising[0] if promising else left.pop(0), in_full=in_full)
        tidying.clear_way(agent, attempt)
        if attempt.reason == PAUSED:
            left.insert(0, attempt.subgoal)
        # The store stays open for a closer look at what it has just shown.
        if not agent.promising_looks():
            tidying.after_look(agent, [look.args[0] for text in left[:1] if (look := agent.instance_look(text))])
        if attempt.status is Status.FAILED and not agent.options.audit:
            return


def _stop_short(agent: Agent, decision: Decision) -> Conclusion:
    tidying.before_leaving(agent, kept=())
    reason = (
        decision.reason if decision.cause else brief(decision.reason)
    ) or f"The gate's last verdict was {decision.verdict}."
    missing = decision.missing or agent.missing()
    cause = decision.cause or (Cause.OUT_OF_ROUNDS if decision.verdict is Verdict.MORE else Cause.GATE_VERDICT)
    if decision.verdict is Verdict.HALT:
        return Conclusion(Outcome.HALTED, cause, reason, missing)
    all_was_found = agent.requirements is not None and not missing
    all_was_found &= cause not in (Cause.PLACE_UNSEEN, Cause.UNSURE_MATCH)
    return Conclusion(Outcome.FAILED if all_was_found else Outcome.INCONCLUSIVE, cause, reason, missing)
