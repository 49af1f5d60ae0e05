"""From ranked views to the goals and the facts of a task that takes them."""

import math
from collections.abc import Sequence

from eafg_core.world.map import Region
from eafg_core.world.transforms import Array
from eafg_tamp.manipulation.next_best_view import Aim, View, ViewSampler
from eafg_tamp.manipulation.tasks import Fact, Task
from eafg_tamp.manipulation.values import Carry
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And

GOOD_VIEW, FAIR_VIEW, LEAST_VIEW = 0.3, 0.1, 0.03
"""Shares of the points that a view shows."""
VAIN_LOOKS = 3
"""After so many looks in a row that showed nothing new, views are taken to promise more than they keep."""
_CHOICES = 12


def plain_look(workspace: Workspace, region: Region, points: Array, aim: Aim, carry: Carry) -> tuple[Task, float]:
    """A look that moves nothing, and the share of the points that it shows."""
    views = ViewSampler(workspace, workspace.world, region, points, [carry], aim).best()
    goal, facts = looks_for(region.name, [views], ())
    return Task(And(*goal), facts=facts, complete=False), views[0].share if views else 0.0


def looks_for(
    place: str, looks: Sequence[Sequence[View]], occluders: Sequence[tuple[str, object]]
) -> tuple[list[Fact], tuple[Fact, ...]]:
    """The goal and the facts for some looks, each from one of its views, with the occluders not at those values."""
    goal, facts = list[Fact](), list[Fact]()
    for number, views in enumerate(looks):
        good = tuple(view for view in views if view.share >= LEAST_VIEW / 2)[:_CHOICES] or tuple(views[:1])
        goal.append(("Looked", (place, number)))
        facts += [("Worth", (place, number), good), *(("Obstructs", *each, (place, number)) for each in occluders)]
    return goal, tuple(facts)


def nearest_views(workspace: Workspace, views: Sequence[View], point: Array) -> list[View]:
    """A few of the views that show much, from about as near as any."""
    rng, most = workspace.rng("nearest"), max((view.share for view in views), default=0.0)
    costs = {v: range_of(workspace, v, point) + rng.uniform(0.0, 0.2) for v in views if v.share >= 0.6 * most}
    return sorted(costs, key=costs.__getitem__)[:3]


def range_of(workspace: Workspace, view: View, point: Array) -> float:
    return math.dist(workspace.model.camera(view.looking)[:3, 3], point)
