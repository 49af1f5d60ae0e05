"""The command `eafg bench`."""

import json
import os
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any

from eafg.bench.baseline import BulletObstacles
from eafg.bench.end_to_end import whole_run
from eafg.bench.examples import EXAMPLES, example_trial
from eafg.bench.planning import Contender
from eafg.bench.problems import KITCHEN, PROBLEMS, crowded
from eafg.bench.statistics import compared, lines_of, of_runs
from eafg.bench.trials import OURS, UPSTREAM, USUAL, Trial
from eafg.interrupts import Interrupts
from eafg.terminal import print_json, say
from eafg_core.errors import InputError, unknown
from eafg_tamp.solvers import builtin, upstream
from eafg_tamp.upstream import checkout

_CROWDS = (5, 15, 50)
_WARM_UP = "fetch"
_SOUP = "soup"


@dataclass(frozen=True)
class _Part:
    title: str
    problems: Sequence[str]
    contenders: Sequence[str] = ()
    """The first and the last are compared."""


_PARTS = {
    "stack": _Part("Our stack and the usual one", list(PROBLEMS), (OURS, USUAL)),
    "solver": _Part("The two solvers, with our streams", list(PROBLEMS), (OURS, UPSTREAM)),
    "examples": _Part("The two solvers, on upstream's examples", EXAMPLES, (OURS, UPSTREAM)),
    "growth": _Part("Ours, with more and more objects", list(KITCHEN), [f"{count} objects" for count in _CROWDS]),
    "run": _Part("Whole runs of the first scenario", [_SOUP]),
}
"""In the order of measuring. The examples change upstream's settings for good, so they come after its other parts."""


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    count, first, max_time = options.get("seeds", 3), options.get("first_seed", 1000), options.get("max_time", 120.0)
    if count < 1 or first < 0 or not max_time > 0 or first + count > 2**32:
        raise InputError("--seeds and --max-time must be above 0, and the seeds from 0 to 4294967295")
    parts, left_out = _chosen(options)
    report: dict[str, Any] = {"format": 1, "machine": _machine(), "first_seed": first, "seeds": count}
    report |= {"parts": {}, "left_out": left_out}
    contender, seeds = cache(partial(_warmed_up, max_time=max_time)), range(first, first + count)
    for name, part in parts.items():
        say(sys.stderr, f"measuring {name}")
        if part.contenders:
            trials = list(_trials(name, part, seeds, contender, max_time))
            figures = compared(trials, part.contenders[0], part.contenders[-1]) | {"trials": list(map(asdict, trials))}
        else:
            whole_run(0)  # so that no measured run has to compile
            runs = [whole_run(seed) for seed in seeds]
            figures = of_runs(runs) | {"trials": list(map(asdict, runs))}
        report["parts"][name] = figures
        for line in (f"{part.title} ({name})", *lines_of(figures), ""):
            say(sys.stderr if options.get("json") else sys.stdout, line)
    for name, why in left_out.items():
        say(sys.stderr, f"{name} was left out: {why}")
    if options.get("json"):
        print_json(json.dumps(report, indent=2))
    return 0


def _chosen(options: dict[str, Any]) -> tuple[dict[str, _Part], dict[str, str]]:
    """The parts to measure, each with its problems, and why any that was not asked for by name cannot be."""
    for name in options.get("parts", ()):
        if name not in _PARTS:
            raise unknown("part", name, _PARTS)
    parts = {name: part for name, part in _PARTS.items() if name in options.get("parts", _PARTS)}
    known = {problem for part in parts.values() for problem in part.problems}
    for name in (wanted := options.get("problems", known)):
        if name not in known:
            raise unknown("problem", name, known)
    parts = {name: replace(part, problems=[p for p in part.problems if p in wanted]) for name, part in parts.items()}
    parts = {name: part for name, part in parts.items() if part.problems}
    needing = [name for name, part in parts.items() if {UPSTREAM, USUAL} & {*part.contenders}]
    try:
        if needing:
            checkout()
    except InputError as error:
        if "parts" in options or len(needing) == len(parts):
            raise
        return {name: part for name, part in parts.items() if name not in needing}, dict.fromkeys(needing, str(error))
    return parts, {}


def _trials(
    name: str, part: _Part, seeds: Sequence[int], contender: Callable[[str], Contender], max_time: float
) -> Iterator[Trial]:
    """The contenders take turns, so that a change in the machine's load meets them all."""
    for who in part.contenders if name == "examples" else ():
        example_trial(EXAMPLES[0], who, 0, max_time)
    for problem, seed, who in product(part.problems, seeds, part.contenders):
        if name == "examples":
            trial = example_trial(problem, who, seed, max_time)
        elif name == "growth":
            trial = contender(OURS).trial(problem, crowded(PROBLEMS[problem], int(who.split()[0])), seed, max_time)
        else:
            trial = contender(who).trial(problem, PROBLEMS[problem], seed, max_time)
        say(sys.stderr, f"  {problem}, seed {seed}, {who}: {trial.cpu:.2f} s{'' if trial.solved else ', not solved'}")
        yield replace(trial, contender=who)


def _warmed_up(name: str, max_time: float) -> Contender:
    """A contender is timed only after a trial that is not."""
    # Upstream's own limit is on the wall clock, and a busy machine must not cut it short.
    solver = builtin if name == OURS else upstream(max_time=10 * max_time)
    contender = Contender(name, solver, BulletObstacles) if name == USUAL else Contender(name, solver)
    contender.trial(_WARM_UP, PROBLEMS[_WARM_UP], 0, max_time=600.0)
    return contender


def _machine() -> dict[str, object]:
    return {
        "platform": platform.platform(),
        "python": platform.python_version(),
        "cores": os.cpu_count(),
        "load": os.getloadavg()[0],
    }
