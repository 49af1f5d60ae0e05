"""Upstream's own examples, with their own streams, under its solver and under ours."""

import random

import numpy as np

from eafg.bench.trials import OURS, UPSTREAM, Trial
from eafg_tamp.solver import solve, validate
from eafg_tamp.upstream import Upstream, example

EXAMPLES = ("discrete_tamp", "continuous_tamp", "kitchen")


def example_trial(name: str, contender: str, seed: int, max_time: float) -> Trial:
    """Upstream gets the options that the example gives it, and ours gets none. Our validator judges our plans."""
    # The examples' samplers draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)
    (problem, options), trial, upstream = example(name), Trial(name, contender, seed), Upstream()
    with trial.timed():
        if contender == UPSTREAM:
            answer = upstream.solve(problem, **(options | {"max_time": max_time}))
        else:
            answer = solve(problem, max_time=max_time)
    plan, cost, _ = answer
    trial.solved = validate(problem, answer) is None if contender == OURS else plan is not None
    trial.length = float(cost) if trial.solved else 0.0
    return trial
