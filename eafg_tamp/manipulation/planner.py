"""The `Planner` port: one subgoal at a time, with more things made movable at each try."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from eafg_core.errors import Cancelled
from eafg_core.ports import PlanRequest
from eafg_core.world.facts import facts
from eafg_core.world.plans import Cause, Plan, Unsolved
from eafg_core.world.robot import RobotDescription
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.carrying import present_carry
from eafg_tamp.manipulation.goals import GOALS, Impossible
from eafg_tamp.manipulation.inspection import closer_look, opening, revealing
from eafg_tamp.manipulation.ledger import Blocker, Tally
from eafg_tamp.manipulation.motions import DRIVING, FOLDING, recover
from eafg_tamp.manipulation.skills import SKILLS
from eafg_tamp.manipulation.skills.skill import Performance
from eafg_tamp.manipulation.steps import steps_of
from eafg_tamp.manipulation.tasks import Task, enclosures, ends_of, is_jammed, problem_of, shut_doors, surfaces_near
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Not, Solution, solve
from eafg_tamp.solver.search.task import TaskSearch

_TRIES = 3
_SKELETONS = 12
_STREAM_CALLS = 160
_STATES = 20_000

Outcome = tuple[list[Performance], bool] | Unsolved
"""The actions and whether they achieve the subgoal, or why there are none."""


class TampPlanner:
    """Task and motion planning for one robot. It keeps nothing between requests but caches."""

    def __init__(
        self, robot: RobotDescription, cancelled: Callable[[], bool] = lambda: False, search: TaskSearch | None = None
    ) -> None:
        self._model, self._cancelled, self._search = RobotModel(robot), cancelled, search

    def plan(self, request: PlanRequest) -> Plan | Unsolved:
        """A plan that achieves the subgoal or gets nearer to it, or why there is none."""
        subgoal, workspace = request.subgoal, Workspace(self._model, request)
        if subgoal in facts(request.map, request.belief.world):
            return Plan(())
        if subgoal.predicate not in GOALS or len(subgoal.args) != GOALS[subgoal.predicate][0]:
            return Unsolved(Cause.PRECONDITION, f"no action achieves {subgoal}")
        if (folding := recover(workspace, present_carry(workspace))) is None:
            return Unsolved(Cause.BLOCKED, "the arm has no free path back to its carrying pose")
        outcome = self._first(workspace, GOALS[subgoal.predicate][1](workspace, *subgoal.args))
        if isinstance(outcome, Unsolved):
            return outcome
        actions = [(FOLDING, folding), *((done.action, done.pieces) for done in outcome[0])]
        return Plan(tuple(steps_of(self._model, workspace.q, actions)), outcome[1])

    def _first(self, workspace: Workspace, tasks: Iterator[Task], *, nested: bool = False) -> Outcome:
        """The outcome of the first task that can be done, or else why the first could not."""
        failures = []
        try:
            for task in tasks:
                if not isinstance(outcome := self._attempt(workspace, task, nested), Unsolved):
                    return outcome
                failures.append(outcome)
        except Impossible as impossible:
            failures.append(impossible.unsolved)
        return failures[0] if failures else Unsolved(Cause.NOTHING_TO_REVEAL, "no view would show more")

    def _attempt(self, workspace: Workspace, task: Task, nested: bool) -> Outcome:
        """Three tries. Between them the robot looks where unseen cells were in the way, or frees what else was."""
        if drawers := _shut_drawers(workspace, task):
            # What is in a drawer is planned for where it will be, so the drawer comes out first.
            return self._attempt(workspace, replace(opening(workspace, drawers[:1]), complete=False), nested)
        if not nested:
            outcome = self._first(workspace, _first_looks(workspace, task), nested=True)
            if not isinstance(outcome, Unsolved):
                return outcome[0], False
        looked_for: set[str] = set()
        reasons: list[Unsolved] = []
        for _ in range(_TRIES):
            solution = self._solve(workspace, task, hasty=not reasons)
            if solution.plan is not None:
                return [action.args[-1] for action in solution.plan], task.complete
            failures = workspace.ledger.failures()
            reasons.append(_explained(workspace, solution, failures))
            if reasons[-1].cause is Cause.PRECONDITION:
                return reasons[0]
            for tally, blockers in _remedies(workspace, task, failures):
                unseen = [blocker.name for blocker in blockers if blocker.unseen]
                if unseen and not looked_for.issuperset(unseen) and not (nested and looked_for):
                    looked_for.update(unseen)
                    looks = _looks(workspace, unseen, plain=nested)
                    if not isinstance(outcome := self._first(workspace, looks, nested=True), Unsolved):
                        return outcome[0], False
                if things := [(blocker.name, tally.action.args[-1]) for blocker in blockers if not blocker.unseen]:
                    task = replace(task, in_the_way=(*task.in_the_way, *things))
                    break
        for fallback in _fallbacks(workspace, task) if not nested else ():
            if plan := self._solve(workspace, fallback).plan:
                return [action.args[-1] for action in plan], False
        # That a blocker is itself out of reach matters less than what it blocks.
        return next((reason for reason in reasons if reason.cause is Cause.BLOCKED), reasons[-1])

    def _solve(self, workspace: Workspace, task: Task, *, hasty: bool = False) -> Solution:
        """With `hasty`, the search ends as soon as it is plain that the robot must look first."""
        skills = [skill for skill in SKILLS if skill.evidence or not workspace.request.evidence]
        solution = solve(
            problem_of(workspace, task, skills),
            max_evaluations=_STREAM_CALLS,
            max_skeletons=_SKELETONS,
            max_states=_STATES,
            search=self._search,
            cancelled=lambda: self._cancelled() or (hasty and workspace.ledger.wants_a_look()),
        )
        if self._cancelled():
            raise Cancelled("planning was cancelled")
        return solution


def _shut_drawers(workspace: Workspace, task: Task) -> list[str]:
    names = [*task.things, *task.containers, *(place for _, place in task.places)]
    around = [region for name in names if name not in workspace.map.joints for region in enclosures(workspace, name)]
    return [door for region in around if region.role == "drawer" for door in shut_doors(workspace, region)]


def _first_looks(workspace: Workspace, task: Task) -> Iterator[Task]:
    """Looks at where something will be put, if that has not been seen at all."""
    coverage = workspace.request.coverage
    objects = [name for name in (*task.things, *task.containers) if name in workspace.world.items]
    targets = [workspace.regions[place] for _, place in task.places]
    if targets and not any(coverage.glimpsed(region.name) for region in targets):
        yield from revealing(workspace, targets, None)
    if held := workspace.world.held:
        objects.append(held.name)
    surfaces = surfaces_near(workspace, objects[0]) if objects else []
    if surfaces and not any(coverage.glimpsed(region.name) for region in surfaces):
        yield from revealing(workspace, surfaces[:1], None)


def _looks(workspace: Workspace, names: Sequence[str], *, plain: bool) -> Iterator[Task]:
    """Looks at the regions whose unseen cells were in the way. With `plain`, only those that move nothing."""
    for name in names:
        for task in revealing(workspace, [workspace.regions[name]], None, restore=False):
            if not (plain and task.things):
                yield task


def _fallbacks(workspace: Workspace, task: Task) -> Iterator[Task]:
    """Steps after which a task that has failed may succeed."""
    for name in (*task.things, *task.containers):
        yield from closer_look(workspace, name)
    # What an obstacle hides can be seen only once it has gone.
    if gone := {name: workspace.poses[name] for name, _ in task.in_the_way if name in workspace.poses}:
        goal = And(("HandEmpty",), *(Not(("At", name, pose)) for name, pose in gone.items()))
        yield Task(goal, in_the_way=task.in_the_way)
    for name, subject in task.in_the_way:
        if subject in DRIVING.args and name in workspace.map.joints:
            yield Task(("At", name, ends_of(workspace, name)[0]), (name,))
    # The grasp may be what fails, and the next request picks the object up afresh.
    if workspace.world.held and workspace.world.held.name in task.things:
        yield Task(("HandEmpty",))


def _remedies(
    workspace: Workspace, task: Task, failures: Sequence[Tally]
) -> Iterator[tuple[Tally, tuple[Blocker, ...]]]:
    """The sets of blockers that are worth getting out of the way, each with the action that they spoilt."""
    for tally in failures:
        subject = tally.action.args[-1]
        placed = subject in workspace.poses or subject in workspace.regions
        around = (
            [name for region in enclosures(workspace, subject) for name in (region.name, *region.doors)]
            if placed
            else []
        )
        for blockers in tally.remedies():
            things = [blocker.name for blocker in blockers if not blocker.unseen]
            stuck = [n for n in things if n in around or is_jammed(workspace, n) or (subject, n) in task.in_the_way]
            if not stuck and not (things and all((name, subject) in task.in_the_way for name in things)):
                yield tally, blockers


def _explained(workspace: Workspace, solution: Solution, failures: Sequence[Tally]) -> Unsolved:
    subgoal = workspace.request.subgoal
    for tally in failures:
        if remedies := tally.remedies():
            message = f"{tally.action} is blocked by {' and '.join(map(str, remedies[0]))}"
            return Unsolved(Cause.BLOCKED, message, tuple(blocker.name for blocker in remedies[0]))
    if failures:
        return Unsolved(
            Cause.OUT_OF_REACH, f"{failures[0].action} is out of reach: no stance and path were found for it"
        )
    if solution.failure and solution.failure.kind == "unreachable":
        allowed = " that may gather evidence" if workspace.request.evidence else ""
        return Unsolved(Cause.PRECONDITION, f"no sequence of actions{allowed} achieves {subgoal}")
    return Unsolved(Cause.OUT_OF_BUDGET, f"no plan for {subgoal} was found in {_STREAM_CALLS} samples")
