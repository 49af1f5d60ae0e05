"""The `Planner` port: one subgoal at a time, with more things made movable at each try."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled
from eafg_core.ports import PlanRequest
from eafg_core.world.facts import facts
from eafg_core.world.plans import Plan, Unsolved
from eafg_core.world.robot import RobotDescription
from eafg_tamp.diagnosis.explanation import DeadEnd, Search, diagnosed
from eafg_tamp.diagnosis.passage import why_no_folding
from eafg_tamp.geometry.hulls import Obstacles
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.aisles import making_way
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.close_looks import looks_along, second_looks
from eafg_tamp.manipulation.floor_glances import with_floor_glances
from eafg_tamp.manipulation.goals import GOALS, Impossible
from eafg_tamp.manipulation.inspection import opening
from eafg_tamp.manipulation.motions import FOLDING, recover
from eafg_tamp.manipulation.obstructions import explained, fallbacks, first_looks, looks_at, remedies_for, shut_drawers
from eafg_tamp.manipulation.problem import problem_of
from eafg_tamp.manipulation.steps import steps_of
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills import SKILLS
from eafg_tamp.skills.skill import Performance, Skill
from eafg_tamp.skills.slide import slides_spent
from eafg_tamp.solver import Solution
from eafg_tamp.solvers import Solver, builtin

_TRIES = 3
_WAYS = 2

Outcome = tuple[list[Performance], bool] | DeadEnd
"""The actions and whether they achieve the subgoal, or why there are none."""


class TampPlanner:
    """Task and motion planning for one robot. It keeps nothing between requests but caches."""

    def __init__(
        self,
        robot: RobotDescription,
        cancelled: Callable[[], bool] = lambda: False,
        solver: Solver = builtin,
        skills: Sequence[Skill] = (),
        obstacles: type[Obstacles] = Obstacles,
    ) -> None:
        """`skills` are added to the bundled ones. A kind of `ExternalObstacles` replaces the compiled geometry."""
        self._skills = (*SKILLS, *skills)
        self._goals = {**GOALS, **{name: goal for skill in skills for name, goal in skill.goals.items()}}
        self._model, self._cancelled, self._solver, self._obstacles = RobotModel(robot), cancelled, solver, obstacles

    def plan(self, request: PlanRequest) -> Plan | Unsolved:
        """A plan that achieves the subgoal or gets nearer to it, or why there is none."""
        subgoal, workspace = request.subgoal, Workspace(self._model, request, self._obstacles)
        if subgoal in facts(request.map, request.belief.world):
            return Plan(())
        if subgoal.predicate not in self._goals or len(subgoal.args) != self._goals[subgoal.predicate][0]:
            return Unsolved(Cause.PRECONDITION, f"no action achieves {subgoal}")
        if (folding := recover(workspace, present_carry(workspace))) is None:
            return Unsolved(Cause.BLOCKED, str(why_no_folding(workspace, present_carry(workspace))))
        outcome = self._first(workspace, second_looks(workspace), nested=True)
        if isinstance(outcome, DeadEnd):
            outcome = self._first(workspace, self._goals[subgoal.predicate][1](workspace, *subgoal.args))
        if isinstance(outcome, DeadEnd):
            return diagnosed(workspace, outcome)
        watched = with_floor_glances(workspace, outcome[0])
        actions = [(FOLDING, folding), *((done.action, done.pieces) for done in watched)]
        in_vain = (*workspace.in_vain, *slides_spent(workspace, (done.action for done in outcome[0])))
        return Plan(tuple(steps_of(self._model, workspace.q, actions)), outcome[1], in_vain)

    def _first(
        self, workspace: Workspace, tasks: Iterator[Task], *, nested: bool = False, ways: int = _WAYS
    ) -> Outcome:
        """The outcome of the first task that can be done, or else why the first could not."""
        failures = []
        try:
            for task in tasks:
                if not isinstance(outcome := self._attempt(workspace, task, nested, ways), DeadEnd):
                    return outcome
                if not task.optional:
                    failures.append(outcome)
                if failures and workspace.is_spent:
                    break
        except Impossible as impossible:
            failures.append(DeadEnd(impossible.unsolved))
        return failures[0] if failures else DeadEnd(Unsolved(Cause.NOTHING_TO_REVEAL, "no view would show more"))

    def _attempt(self, workspace: Workspace, task: Task, nested: bool, ways: int = _WAYS) -> Outcome:
        """Three tries. Between them the robot looks where unseen cells were in the way, or frees what else was.

        `ways` is how many tasks deep it may still go to get past open doors.
        """
        if ways:
            outcome = self._first(workspace, making_way(workspace, task), nested=nested, ways=ways - 1)
            if not isinstance(outcome, DeadEnd):
                return outcome[0], False
        if drawers := shut_drawers(workspace, task):
            # What is in a drawer is planned for where it will be, so the drawer comes out first.
            return self._attempt(workspace, replace(opening(workspace, drawers[:1]), complete=False), nested, ways)
        if not nested:
            outcome = self._first(workspace, first_looks(workspace, task), nested=True, ways=ways)
            if not isinstance(outcome, DeadEnd):
                return outcome[0], False
        looked_for: set[str] = set()
        reasons: list[Unsolved] = []
        searches: list[Search] = []
        for _ in range(_TRIES):
            # An optional task has this one search, in which another action may do without the look.
            solution = self._solve(workspace, task, hasty=not reasons and not task.optional)
            if solution.plan is not None:
                return [action.args[-1] for action in solution.plan], task.complete
            failures = workspace.ledger.failures()
            reasons.append(explained(workspace, solution, failures))
            searches.append(Search(task, workspace.ledger, workspace.staying))
            if reasons[-1].cause is Cause.PRECONDITION or task.optional or workspace.is_spent:
                return DeadEnd(reasons[0], searches)
            for tally, blockers in remedies_for(workspace, task, failures):
                unseen = [blocker.name for blocker in blockers if blocker.unseen]
                if unseen and not looked_for.issuperset(unseen) and not (nested and looked_for):
                    looked_for.update(unseen)
                    looks = chain(looks_along(workspace, tally, blockers), looks_at(workspace, unseen, plain=nested))
                    if not isinstance(outcome := self._first(workspace, looks, nested=True, ways=ways), DeadEnd):
                        return outcome[0], False
                if things := [(blocker.name, tally.action.args[-1]) for blocker in blockers if not blocker.unseen]:
                    task = replace(task, in_the_way=(*task.in_the_way, *things))
                    break
            else:
                # A whole-body search has had samples enough.
                if any(tally.short is not None for tally in failures):
                    break
        others = fallbacks(workspace, task, searches[0].log.failures(), failures)
        for fallback in others if not nested else ():
            if not isinstance(outcome := self._attempt(workspace, fallback, True, ways), DeadEnd):
                return outcome[0], False
        # That a blocker is itself out of reach matters less than what it blocks.
        return DeadEnd(next((reason for reason in reasons if reason.cause is Cause.BLOCKED), reasons[-1]), searches)

    def _solve(self, workspace: Workspace, task: Task, *, hasty: bool = False) -> Solution:
        """With `hasty`, the search ends as soon as it is plain that the robot must look first."""
        skills = [skill for skill in self._skills if skill.evidence or not workspace.request.evidence]
        solution = self._solver(
            problem_of(workspace, task, skills),
            cancelled=lambda: self._cancelled() or workspace.is_spent or (hasty and workspace.ledger.wants_a_look()),
        )
        if self._cancelled():
            raise Cancelled("planning was cancelled")
        return solution
