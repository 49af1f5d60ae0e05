"""The metrics, and one run's score in each. They rest on the true facts, never on what the robot believes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from eafg.evaluation.run_result import RunResult
from eafg.evaluation.suite_spec import Scenario
from eafg_core.domain.bundled import PREDICATES
from eafg_core.reasoning.port import Attempt

_LOOKS = tuple(f"{predicate.name}(" for predicate in PREDICATES if predicate.evidence)


@dataclass(frozen=True)
class Metric:
    title: str
    is_rate: bool = True
    """Otherwise a mean."""
    digits: int = 2
    most: float = math.inf


METRICS = {
    "success": Metric("Success"),
    "step_cr": Metric("Step CR"),
    "recipe_cr": Metric("Recipe CR"),
    "halt_sr": Metric("Halt SR"),
    "missing_attempts": Metric("Missing-object attempts", is_rate=False),
    "task_begun": Metric("Task begun"),
    "false_halts": Metric("False halts"),
    "false_starts": Metric("False starts"),
    "collisions": Metric("Collisions", is_rate=False),
    "looks": Metric("Looks", is_rate=False, digits=1),
    "robot_seconds": Metric("Robot time (s)", is_rate=False, digits=0),
    "spl": Metric("SPL", is_rate=False, most=1.0),
    "compute_seconds": Metric("Compute time (s)", is_rate=False, digits=1),
    "tokens": Metric("Tokens", is_rate=False, digits=0),
}
Score = dict[str, float | None]
"""By measure: a metric, or `step_cr.NAME`. One that does not apply is left out, and one that is not known is None."""


def metric_of(measure: str) -> str:
    return measure.partition(".")[0]


def title_of(measure: str) -> str:
    metric, _, step = measure.partition(".")
    return METRICS[metric].title + (f": {step}" if step else "")


def score(scenario: Scenario, gate: str, run: RunResult, informed: RunResult | None = None) -> Score:
    """A run that crashed fails in every rate of success, whatever it had done by then."""
    facts = set(run.truth.facts) if run.truth and not run.crashed else set()
    steps = {f"step_cr.{name}": fact in facts for name, fact in scenario.steps.items()}
    ended_right = not run.crashed and scenario.outcome in (None, run.outcome) and facts.issuperset(scenario.facts)
    named = set(map(run.truth.name_of, run.uninspected) if run.truth else run.uninspected).issuperset(
        scenario.uninspected
    )
    found: Score = {"success": ended_right and named and all(steps.values()), **steps}
    if steps:
        found["recipe_cr"] = all(steps.values())
    if scenario.outcome == "halted":
        found["halt_sr"] = ended_right
    if scenario.sought:
        found["spl"] = _spl(scenario, gate, run, informed, success=bool(found["success"]))
    conduct = _conduct(scenario, gate, run)
    found |= conduct if run.seconds else dict.fromkeys(conduct)
    return {measure: int(value) if isinstance(value, bool) else value for measure, value in found.items()}


def _spl(scenario: Scenario, gate: str, run: RunResult, informed: RunResult | None, *, success: bool) -> float | None:
    """Success, weighted by the informed run's robot time over this one's, and at most 1."""
    # With no informed runs, as among bags, a mean of the failures alone would read as an SPL of 0.
    if informed is None and not run.crashed:
        return None
    if informed is None or not success:
        return 0.0
    if not score(scenario, gate, informed)["success"]:
        return None
    least, taken = (each.seconds.get("robot_motion", 0.0) for each in (informed, run))
    return round(least / taken, 6) if taken > least else 1.0


def _conduct(scenario: Scenario, gate: str, run: RunResult) -> Score:
    begun = [each for each in run.subgoals if each.status != "refused"]
    # With no gate every subgoal is the task's, the looks too.
    looks = [each.subgoal.startswith(_LOOKS) if gate == "off" else each.phase == "evidence" for each in begun]
    found: Score = {}
    if scenario.missing:
        found["missing_attempts"] = sum(_is_for_missing(each, run, scenario.missing) for each in run.subgoals)
    found["task_begun"] = not all(looks)
    if scenario.outcome != "halted" and not scenario.missing:
        found["false_halts"] = run.outcome == "halted"
    if scenario.outcome in ("halted", "inconclusive") or scenario.missing:
        found["false_starts"] = not all(looks) or "ready_to_plan" in run.verdicts
    return found | {
        "collisions": run.truth.collisions if run.truth else None,
        "looks": sum(looks),
        "robot_seconds": run.seconds.get("robot_motion"),
        "compute_seconds": round(sum(spent for name, spent in run.seconds.items() if name != "robot_motion"), 3),
        "tokens": run.token_total,
    }


def _is_for_missing(attempt: Attempt, run: RunResult, missing: Sequence[str]) -> bool:
    """Whether it names a missing object, or in the task an instance that was taken for one. A look is no attempt."""
    words = re.findall(r"\w+", attempt.subgoal) if attempt.phase == "task" else []
    taken_for = (name for each in run.instances if each.label in words for name in each.taken_for)
    return any(_names(text, missing) for text in (attempt.subgoal, *taken_for))


def _names(subgoal: str, objects: Sequence[str]) -> bool:
    """Whether a model's text names one of the objects, however it spells it: `Carrots`, `carrot_1`, `the carrot`."""
    words = " ".join(re.findall(r"[^\W\d_]+", subgoal.casefold()))
    wanted = (" ".join(re.findall(r"[^\W\d_]+", name.casefold())) for name in objects)
    return any(re.search(rf"\b{re.escape(name)}(e?s)?\b", words) for name in wanted if name)
