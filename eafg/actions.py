"""The names for writing an action of your own: see docs/extending.md."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal
from eafg_tamp.manipulation.goals import Impossible
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.values import Grasp, Pose
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.tracing import trace

__all__ = ["Action", "Effects", "Grasp", "Impossible", "Pose", "Predicate", "Rule", "Task", "Workspace", "trace"]


class Action(Protocol):
    """Something that the robot can do, and the subgoal that asks for it."""

    predicate: Predicate
    """The subgoal's name, types and meaning, and its symbolic effects, and what it needs of a fixture."""
    pddl: str
    """Its `:predicates`, `:action` and `:stream` forms, which are added to the bundled domain."""

    def tasks(self, workspace: Workspace, subgoal: Literal) -> Iterable[Task]:
        """The PDDL goals that would achieve a subgoal, to be tried in turn. Raises `Impossible` to say why none can."""

    def streams(self, workspace: Workspace) -> Mapping[str, Callable[..., Any]]:
        """The sampler of each of its streams, by name."""

    def rule(self) -> Rule:
        """The judge's rule. It is asked for once in each simulation, so it may keep a history."""
