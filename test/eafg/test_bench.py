"""The benchmark, as far as it goes without upstream PDDLStream."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest

import eafg
from eafg.bench.baseline import BulletObstacles
from eafg.bench.planning import Contender
from eafg.bench.problems import PROBLEMS, crowded
from eafg.bench.statistics import compared
from eafg.bench.trials import Trial
from eafg.cli import main
from eafg_core.world.robot import load_robot
from eafg_core.world.solids import box
from eafg_tamp.geometry.collision import free_rows
from eafg_tamp.geometry.hulls import Hulls, alone
from eafg_tamp.geometry.model import Margins, RobotModel
from eafg_tamp.solvers import builtin


@pytest.fixture(autouse=True)
def no_upstream(monkeypatch):
    monkeypatch.delenv("PDDLSTREAM_PATH", raising=False)


def test_the_usual_checks_answer_as_ours_do():
    model, rng = RobotModel(load_robot("pr2")), np.random.default_rng(0)
    body = model.body(Margins(0.025, 0.015, 0.015, 0.01), Hulls.of([box((0.0, -0.02, -0.1), (0.06, 0.02, 0.1))]))
    corners = rng.uniform((-1.4, -1.4, 0.2), (1.4, 1.4, 1.4), (12, 3))
    ours = alone(Hulls.of([box(corner, corner + 0.1) for corner in corners]))._replace(owner=np.arange(12) - 6)
    low, high = np.nan_to_num(model.chain.limits, neginf=-1.0, posinf=1.0)

    def answer(obstacles, q):
        touched = np.zeros(6, np.int64)
        return touched.tolist() if free_rows(model.chain, body, obstacles, q[None], touched) else None

    pairs = [(answer(ours, q), answer(BulletObstacles(*ours), q)) for q in rng.uniform(low, high, (400, len(low)))]
    # Bullet's distances are good to a millimetre or so.
    assert sum(a != b for a, b in pairs) <= 4
    assert 50 < sum(a is None for a, _ in pairs) < 350 and sum(any(a or ()) for a, _ in pairs) > 30


def test_the_usual_geometry_gives_a_plan_that_the_simulator_accepts():
    trial = Contender("usual", builtin, BulletObstacles).trial("open", PROBLEMS["open"], 1, math.inf)
    assert trial.solved and trial.length > 2 and trial.cpu > 0


def test_a_trial_that_runs_out_of_time_is_not_solved():
    assert not Contender("ours", builtin).trial("fetch", PROBLEMS["fetch"], 1, 1e-6).solved


@pytest.mark.parametrize("count", [5, 15, 50])
def test_a_crowded_kitchen_has_so_many_objects(count):
    assert len(crowded(PROBLEMS["open"], count).scene(2).world.items) == count


def test_times_are_compared_by_medians_and_lengths_where_both_solved():
    ours = [("p", 1.0, 10.0), ("p", 2.0, 10.0), ("p", 9.0, 10.0), ("q", 1.0, 5.0)]
    usual = [("p", 4.0, 12.0), ("p", 4.0, 0.0), ("p", 4.0, 12.0), ("q", 8.0, 6.0)]
    trials = [
        Trial(problem, name, 0, length > 0, cpu, cpu, length)
        for name, rows in (("ours", ours), ("usual", usual))
        for problem, cpu, length in rows
    ]
    figures = compared(trials, "ours", "usual")
    assert (figures["cpu_ratio"], figures["length_ratio"]) == pytest.approx((4.0, 1.2))
    assert [(row["solved"], row["cpu_worst"]) for row in figures["rows"]] == [(3, 9.0), (1, 1.0), (2, 4.0), (1, 8.0)]


def test_a_runs_memory_is_its_own_and_not_that_of_the_process_that_started_it():
    ballast = b"x" * 200_000_000
    code = "from eafg.bench.end_to_end import peak_megabytes; b'x' * 50_000_000; print(peak_megabytes())"
    assert 50 < float(subprocess.check_output([sys.executable, "-c", code])) < len(ballast) / 1e6


def test_without_upstream_the_other_parts_are_measured_and_it_says_how_to_get_it(capfd):
    assert main(["bench", "--problems", "open", "soup", "--seeds", "1", "--first-seed", "1", "--json"]) == 0
    out, err = capfd.readouterr()
    report = json.loads(out)
    assert list(report["left_out"]) == ["stack", "solver"] and "github.com/caelan/pddlstream" in err
    assert [row["solved"] for row in report["parts"]["growth"]["rows"]] == [1, 1, 1]
    (run,) = report["parts"]["run"]["trials"]
    assert run["outcome"] == "completed" and len(run["subgoal_cpu"]) > 5 and min(run["subgoal_cpu"]) > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--parts stack", "PDDLSTREAM_PATH is not set"),
        ("--problems packing", "PDDLSTREAM_PATH is not set"),
        ("--parts grwoth", "Did you mean 'growth'"),
        ("--parts growth --problems packing", "unknown problem 'packing'"),
        ("--seeds 0", "--seeds"),
        ("--max-time nan", "--max-time"),
    ],
)
def test_bad_input_is_named(capfd, arguments, cause):
    assert main(["bench", *arguments.split()]) == 2
    assert cause in capfd.readouterr().err


def test_a_run_names_what_is_wrong_with_the_checkout_before_anything_moves(tmp_path, monkeypatch):
    def refusal():
        with pytest.raises(eafg.InputError, match=r"github\.com/caelan/pddlstream") as caught:
            eafg.run("open the fridge", solver="pddlstream", out=tmp_path / "run")
        return str(caught.value)

    assert "is not set" in refusal()
    monkeypatch.setenv("PDDLSTREAM_PATH", str(tmp_path))
    assert "not a checkout" in refusal()
    (tmp_path / "pddlstream" / "algorithms").mkdir(parents=True)
    (tmp_path / "pddlstream" / "algorithms" / "meta.py").touch()
    assert "has not been built" in refusal() and not (tmp_path / "run").exists()
