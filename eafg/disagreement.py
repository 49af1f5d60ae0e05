"""Where the simulator contradicts the robot. It is added to a result after the episode, which never reads the truth."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from eafg.result import Truth
from eafg_core.evidence.words import listed
from eafg_core.execution.switches import LEFT_ON
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.world.literals import Literal

_MOST_NAMED = 3


def with_disagreement(conclusion: Conclusion, truth: Truth, is_shared: Callable[[str], bool]) -> Conclusion:
    """The conclusion with the simulator's word in its reason, if there was a collision or `completed` is not true.

    `is_shared` tells whether the robot and the simulator mean the same by a name. If not, any object may be meant.
    """
    if not (findings := list(_findings(conclusion, truth, is_shared))):
        return conclusion
    # The warning about water and heat stays last.
    reason, *warning = conclusion.reason.partition(f" {LEFT_ON}")
    return replace(
        conclusion, reason=f"{reason.rstrip('.')}. The simulator {' and '.join(findings)}.{''.join(warning)}"
    )


def _findings(conclusion: Conclusion, truth: Truth, is_shared: Callable[[str], bool]) -> Iterator[str]:
    facts = [Literal.parse(fact) for fact in truth.facts]

    def is_true(claim: Literal) -> bool:
        alike = (fact for fact in facts if (fact.predicate, len(fact.args)) == (claim.predicate, len(claim.args)))
        return any(all(a == b or not is_shared(a) for a, b in zip(claim.args, f.args, strict=True)) for f in alike)

    claims = conclusion.achieved if conclusion.outcome is Outcome.COMPLETED else ()
    if untrue := [claim for claim in claims if not is_true(Literal.parse(claim))]:
        yield f"disagrees: {listed(untrue)} {'do' if untrue[1:] else 'does'} not hold"
    if truth.collisions:
        pairs = [*truth.contacts[:_MOST_NAMED], *["others"] * bool(truth.contacts[_MOST_NAMED:])]
        count = f"{truth.collisions} collision{'s' * (truth.collisions > 1)}"
        yield f"{'it ' * bool(untrue)}counted {count}{f', of {listed(pairs)}' if pairs else ''}"
