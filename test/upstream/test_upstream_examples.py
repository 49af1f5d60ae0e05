"""Upstream's examples, read from its checkout, with no change but their imports."""

import ast
import sys

import numpy as np
import pytest

from eafg_tamp import solver


class Solved(Exception):
    """Ends an example before it opens its window."""


def with_our_imports(source: str) -> ast.Module:
    module, body = ast.parse(source), []
    for node in module.body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pddlstream"):
            ours = [alias for alias in node.names if alias.name in solver.__all__]
            theirs = [alias for alias in node.names if alias not in ours]
            halves = ((solver.__name__, ours), (node.module, theirs))
            body += [ast.ImportFrom(home, names, 0) for home, names in halves if names]
        else:
            body.append(node)
    return ast.fix_missing_locations(ast.Module(body, []))


@pytest.mark.filterwarnings("ignore::eafg_tamp.solver.UnusedHintWarning")
@pytest.mark.parametrize("name", ["discrete_tamp", "continuous_tamp", "kitchen"])
def test_an_example_gets_a_valid_plan(upstream_checkout, monkeypatch, name):
    path = upstream_checkout / "examples" / name / "run.py"
    scope = {"__file__": str(path), "__name__": name}
    monkeypatch.setattr(sys, "argv", [name])
    np.random.seed(0)
    exec(compile(with_our_imports(path.read_text()), path, "exec"), scope)
    assert scope["solve"] is solver.solve

    def solve(problem, **options):
        raise Solved(problem, solver.solve(problem, **options))

    scope["solve"] = solve
    with pytest.raises(Solved) as solved:
        scope["main"]()
    assert solver.validate(*solved.value.args) is None
