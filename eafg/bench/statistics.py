"""From trials to the figures that compare the contenders, and from figures to lines for a person."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, geometric_mean, median
from typing import Any

from eafg.bench.end_to_end import WholeRun
from eafg.bench.trials import Trial

_QUICK = 1.0
"""Seconds, for one subgoal."""


def compared(trials: Sequence[Trial], first: str, second: str) -> dict[str, Any]:
    """A row for each problem and contender, and how many times `second` takes the time and the way of `first`."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.problem, trial.contender), []).append(trial)
    rows = {key: _row(group) for key, group in groups.items()}
    problems = list(dict.fromkeys(problem for problem, _ in groups))
    ratios = {
        f"{clock}_ratio": geometric_mean(
            rows[name, second][f"{clock}_median"] / rows[name, first][f"{clock}_median"] for name in problems
        )
        for clock in ("cpu", "wall")
    }
    pairs = [pair for name in problems for pair in zip(groups[name, first], groups[name, second], strict=True)]
    both = [(a.length, b.length) for a, b in pairs if a.solved and b.solved]
    length = sum(b for _, b in both) / sum(a for a, _ in both) if both else None
    return {"of": second, "to": first, **ratios, "length_ratio": length, "rows": list(rows.values())}


def _row(trials: Sequence[Trial]) -> dict[str, Any]:
    solved = [trial for trial in trials if trial.solved]
    return {
        "problem": trials[0].problem,
        "contender": trials[0].contender,
        "solved": len(solved),
        "tried": len(trials),
        "cpu_median": median(trial.cpu for trial in trials),
        "cpu_worst": max(trial.cpu for trial in trials),
        "wall_median": median(trial.wall for trial in trials),
        "wall_worst": max(trial.wall for trial in trials),
        "length": fmean(trial.length for trial in solved) if solved else None,
    }


def of_runs(runs: Sequence[WholeRun]) -> dict[str, Any]:
    """For each measure of a whole run, its median and its worst; and the share of subgoals planned quickly."""
    measures = {
        "planning, % of motion (cpu)": [100 * sum(run.subgoal_cpu) / max(run.robot_motion, 1.0) for run in runs],
        "planning, % of motion (wall)": [100 * run.tamp / max(run.robot_motion, 1.0) for run in runs],
        "motion, s": [run.robot_motion for run in runs],
        "a subgoal, s (cpu)": [seconds for run in runs for seconds in run.subgoal_cpu],
        "a subgoal, s (wall)": [seconds for run in runs for seconds in run.subgoal_wall],
        "first progress, s (cpu)": [run.first_progress_cpu for run in runs],
        "first progress, s (wall)": [run.first_progress_wall for run in runs],
        "memory, MB": [run.megabytes for run in runs],
    }
    return {
        "completed": sum(run.outcome == "completed" for run in runs),
        "tried": len(runs),
        "subgoals": len(measures["a subgoal, s (cpu)"]),
        **{
            f"quick_{clock}": fmean(seconds < _QUICK for seconds in measures[f"a subgoal, s ({clock})"])
            for clock in ("cpu", "wall")
        },
        "rows": [
            {"measure": name, "median": median(values), "worst": max(values)} for name, values in measures.items()
        ],
    }


def lines_of(figures: Mapping[str, Any]) -> Iterator[str]:
    """The table of one part, and the sentence that sums it up."""
    rows = figures["rows"]
    cells = [[key.replace("_", " ") for key in rows[0]], *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(value, str) else str.rjust for value in rows[0].values()]
    for row in cells:
        yield "  ".join(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True))
    if "cpu_ratio" in figures:
        times = "{of} against {to}: {cpu_ratio:.1f} times the CPU time, {wall_ratio:.1f} times the wall time"
        yield f"{times.format_map(figures)}, {_cell(figures['length_ratio'])} times the length"
    else:
        quick = "of {subgoals} subgoals, {quick_cpu:.0%} took under a second of CPU and {quick_wall:.0%} of wall time"
        yield f"{{completed}} of {{tried}} runs completed; {quick}".format_map(figures)


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
