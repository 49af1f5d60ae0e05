"""From runs to rates and means, with their 95% intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy import stats

from eafg.evaluation.attempts import Run
from eafg.evaluation.condition import Condition
from eafg.evaluation.metrics import METRICS, Score, metric_of, score
from eafg.evaluation.run_result import crash
from eafg.evaluation.suite_spec import Scenario


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    """A mean of one run has no interval."""
    high: float | None
    n: int


@dataclass(frozen=True)
class Row:
    condition: Condition
    runs: int
    """Those that are scored, with the crashed ones."""
    crashed: int
    outages: int
    """Runs that are not scored because the model never answered."""
    not_run: int
    outcomes: Mapping[str, int]
    measures: Mapping[str, Estimate | None]


def summarise(scenarios: Mapping[str, Scenario], runs: Iterable[Run]) -> list[Row]:
    groups: defaultdict[Condition, list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.condition].append(run)
    return [_row(condition, scenarios[condition.scenario], group) for condition, group in groups.items()]


def score_of(scenario: Scenario, run: Run) -> Score:
    """Empty for a run that does not count."""
    return score(scenario, run.condition.gate, run.run_result, run.informed) if run.run_result and run.counts else {}


def state_of(run: Run) -> str:
    """A scored run's outcome, or `crashed`, `outage` or `not_run`."""
    if run.run_result and run.counts:
        return "crashed" if run.run_result.crashed else run.run_result.outcome
    return "outage" if run.outages else "not_run"


def estimate(values: Sequence[float], is_rate: bool, most: float = math.inf) -> Estimate | None:
    """Wilson's interval for a rate, and Student's for a mean, which is cut off at 0 and at `most`."""
    if not values:
        return None
    mean, n = fmean(values), len(values)
    if is_rate:
        low, high = stats.binomtest(round(sum(values)), n).proportion_ci(method="wilson")
    elif n > 1:
        half = stats.t.ppf(0.975, n - 1) * stats.sem(values) if len(set(values)) > 1 else 0.0
        low, high = max(0.0, mean - half), min(most, mean + half)
    else:
        return Estimate(round(mean, 6), None, None, n)
    return Estimate(round(mean, 6), round(float(low), 6), round(float(high), 6), n)


def _row(condition: Condition, scenario: Scenario, runs: Sequence[Run]) -> Row:
    scores = [score_of(scenario, run) for run in runs if run.counts]
    states = Counter(map(state_of, runs))
    metrics = {measure: METRICS[metric_of(measure)] for measure in score(scenario, condition.gate, crash(""))}
    measures = {
        measure: estimate([v for each in scores if (v := each[measure]) is not None], metric.is_rate, metric.most)
        for measure, metric in metrics.items()
    }
    outages, not_run = states.pop("outage", 0), states.pop("not_run", 0)
    return Row(condition, len(scores), states["crashed"], outages, not_run, dict(sorted(states.items())), measures)
