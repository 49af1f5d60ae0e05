"""Validates the PDDL and the streams of a user's skills before the first subgoal."""

from collections.abc import Sequence

from eafg_core.errors import InputError, unknown
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import PlanRequest
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.problem import problem_of
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills import SKILLS
from eafg_tamp.skills.skill import Skill, pddl_files
from eafg_tamp.solver import ProblemError, solve
from eafg_tamp.solver.domain import parse_domain
from eafg_tamp.solver.formulas import read_definition


def check_skills(skills: Sequence[Skill], world_map: Map, robot: RobotDescription) -> None:
    """Solve a problem that needs no action, with and without the skills that may not gather evidence."""
    belief = Belief(WorldState.closed(world_map), robot.at_rest((0.0, 0.0, 0.0)))
    workspace = Workspace(RobotModel(robot), PlanRequest(world_map, belief, Coverage.empty(world_map), literal(""), 0))
    every = (*SKILLS, *skills)
    for when, chosen in ("", every), (" while gathering evidence", [skill for skill in every if skill.evidence]):
        try:
            solve(problem_of(workspace, Task(("HandEmpty",)), chosen))
            _check_declared(pddl_files(chosen)[0])
        except ProblemError as error:
            raise InputError(f"its PDDL or its streams are faulty{when}: {error}") from error


def _check_declared(domain: str) -> None:
    """The solver takes a predicate that was never declared, but here that is a misspelt one."""
    sections = [section for section in read_definition(domain) if section[0] in (":predicates", ":functions")]
    declared = {"=", *(head[0] for section in sections for head in section[1:])}
    for name in parse_domain(domain).vocabulary.arities:
        if name not in declared:
            raise ProblemError(str(unknown("predicate", name, declared - {"="})))
