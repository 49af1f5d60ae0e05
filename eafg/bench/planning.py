"""A planner on a problem. The clock runs only while it plans, and the simulator judges what it gives."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eafg.bench.problems import Problem
from eafg.bench.trials import Trial, cpu_seconds
from eafg_core.errors import Cancelled
from eafg_core.execution.executor import StepExecutor
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import PlanRequest
from eafg_core.world.belief import Belief
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal
from eafg_core.world.plans import Capture, Drive, Follow, Plan, Unsolved
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation
from eafg_tamp import TampPlanner
from eafg_tamp.geometry.hulls import NO_HULLS, Obstacles
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.solvers import Solver

_PLANS = 4
"""For one subgoal, since a plan may only get nearer to it, or undo another."""


class Contender:
    def __init__(self, name: str, solver: Solver, obstacles: type[Obstacles] = Obstacles) -> None:
        self.name, self._robot, self._deadline = name, load_robot("pr2"), math.inf
        self._model = RobotModel(self._robot)
        self._planner = TampPlanner(self._robot, lambda: cpu_seconds() > self._deadline, solver, obstacles=obstacles)

    def trial(self, name: str, problem: Problem, seed: int, max_time: float) -> Trial:
        scene, trial = problem.scene(seed), Trial(name, self.name, seed)
        subgoals = [Literal.parse(subgoal) for subgoal in problem.subgoals]
        grids = Coverage.empty(scene.map).grids
        all_seen = Coverage({name: replace(grid, free=~grid.taken) for name, grid in grids.items()})
        with Simulation(scene, self._robot, seed) as simulation, suppress(Cancelled):
            executor = StepExecutor(simulation.robot, self._robot)
            belief = Belief(scene.world, self._robot.at_rest(scene.start))
            for attempt in range(_PLANS * len(subgoals)):
                believed = facts(scene.map, belief.world)
                if not (left := [subgoal for subgoal in subgoals if subgoal not in believed]):
                    break
                request = PlanRequest(scene.map, belief, all_seen, left[0], seed, attempt)
                self._deadline = cpu_seconds() + max_time - trial.cpu
                with trial.timed():
                    plan = self._planner.plan(request)
                if isinstance(plan, Unsolved):
                    return trial
                steps = tuple(step for step in plan.steps if not isinstance(step.command, Capture))
                execution = executor.execute(Plan(steps))
                if execution.setback:
                    return trial
                for step in steps:
                    belief = belief.after(scene.map, step.effect)
                belief = belief.measured(scene.map, execution.state, self._robot.tool_pose(execution.state))
                trial.length += self._length(plan)
                trial.motion += execution.seconds
            truth = simulation.truth()
            trial.solved = truth.facts.issuperset(subgoals) and not truth.collisions
        return trial

    def _length(self, plan: Plan) -> float:
        """In the metric of the path search: each coordinate counts by how far it can move a point of the robot."""
        levers, total = self._model.levers(NO_HULLS), 0.0
        for command in (step.command for step in plan.steps):
            if isinstance(command, Drive):
                rows = command.path * levers[:3]
            elif isinstance(command, Follow):
                path = command.trajectory
                rows = path.positions * levers[[self._model.columns[joint] for joint in path.joints]]
                rows = rows if path.base is None else np.hstack([rows, path.base * levers[:3]])
            else:
                continue
            total += float(np.linalg.norm(np.diff(rows, axis=0), axis=1).sum())
        return total
