"""Tasks that move an occluder, to show what no view does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from eafg_core.evidence.look_costs import FEW_STORES
from eafg_core.ports import LOOKING
from eafg_core.world.kinds import Kind
from eafg_core.world.literals import literal
from eafg_core.world.map import Region
from eafg_core.world.transforms import Array
from eafg_tamp.grasping.low_shapes import is_long_and_low
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.grasp_choice import promising_grasps
from eafg_tamp.manipulation.looks import (
    FAIR_VIEW,
    GOOD_VIEW,
    LEAST_VIEW,
    VAIN_LOOKS,
    looks_for,
    nearest_views,
    plain_look,
)
from eafg_tamp.manipulation.next_best_view import Aim, View, ViewSampler
from eafg_tamp.manipulation.occluders import occluders, on_top_of, revealing_sides, share_shown, without
from eafg_tamp.manipulation.pockets import Pocket
from eafg_tamp.manipulation.removal import has_failed, removals, stays
from eafg_tamp.manipulation.reorientation import grasps_now
from eafg_tamp.manipulation.tasks import Fact, Task
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Equal

_WORTH_A_LIFT = 0.3
"""The share of what no plain view shows that moving an occluder must reveal."""
_VIEWS_IN_A_LIFT = 3
_HOME = "(home)"
"""Stands for the spot that an object came from. No region can have this name."""


def uncovering(
    workspace: Workspace, pocket: Pocket, aim: Aim, *, restore: bool, closely: bool = False, crowded: bool = False
) -> Iterator[Task]:
    """Tasks that move an occluder, where that shows much more than a plain view. With `closely`, for a near one."""
    region, points = pocket.region, pocket.points
    names = [name for name in occluders(workspace, region, points) if not stays(workspace, name)]
    if not names or workspace.is_spent:
        return
    crowded |= aim is not Aim.NEAR_THINGS and len(workspace.map.stores) > FEW_STORES
    look, plain = plain_look(workspace, region, points, aim, empty_handed(workspace.model))
    if not closely and workspace.request.in_vain.count(LOOKING) >= VAIN_LOOKS:
        # Plain views have promised these points before, as at an edge that noisy depth frays.
        plain = 0.0
    # Where many things each hide a little, and no view is left, one of them has to be the first.
    enough = plain + _WORTH_A_LIFT * (1 - plain) if plain >= LEAST_VIEW else FAIR_VIEW
    options = []
    # Any view that helps at all comes before a lift that is awkward.
    for name in (name for name in names if not _is_awkward(workspace.kind(name)) or plain < 2 * LEAST_VIEW):
        looks = looks_without(workspace, name, region, points, aim)
        lifted = looks if looks and (closely or looks[0][0].share >= enough) else []
        # The top of a thing under a board shows only once the thing stands elsewhere.
        on_top = float(on_top_of(workspace, name, points).mean()) if plain < LEAST_VIEW else 0.0
        if lifted or on_top >= enough:
            options.append((max(on_top, sum(views[0].share for views in lifted)), name, lifted))
    for _, name, looks in sorted(options, key=lambda option: -option[0]):
        if workspace.is_spent:
            return
        if looks and grasps_now(workspace, name) and not has_failed(workspace, "pick", name):
            nearest = [nearest_views(workspace, looks[0], points.mean(axis=0))] if closely else looks
            # In a crowd a lift seldom works as things stand, and what clears the way for it serves the next task too.
            lift = lifting(workspace, region, name, nearest, restore)
            yield replace(lift, optional=crowded and region.role != "container")
            workspace.in_vain.append(literal("pick", name))
        if region.role != "container":
            least = 0.0 if closely else min(enough, plain + FAIR_VIEW)
            sides = revealing_sides(workspace, name, points, aim, least)
            yield from removals(workspace, name, sides, crowded)
    if not options and plain < LEAST_VIEW and len(names) > 1:
        yield from _thinning(workspace, region, names, points, aim, crowded)
    # The caller's own samples may have missed the view for whose sake nothing was moved.
    if plain >= LEAST_VIEW and not closely and not workspace.world.held and LOOKING not in workspace.request.in_vain:
        yield look


def _is_awkward(kind: Kind) -> bool:
    return kind.cavity is not None or is_long_and_low(kind)


def lifting(workspace: Workspace, region: Region, name: str, looks: Sequence[Sequence[View]], restore: bool) -> Task:
    pose = workspace.poses[name]
    goal, facts = looks_for(region.name, looks, [(name, pose)])
    if workspace.model.description.aimed_by == "arm":
        facts += ("SetAside", name), *(("NeedsHand", look) for _, look in goal)
    if restore:
        back, home = putting_back(workspace, name)
        goal, facts = [*goal, back], (*facts, *home)
    return Task(And(*goal), (name,), facts=facts, complete=False)


def putting_back(workspace: Workspace, name: str) -> tuple[Fact, tuple[Fact, ...]]:
    """The goal and the facts for an object to end where it is now."""
    pose = workspace.poses[name]
    facts = ("Home", name, pose), ("Supported", name, pose, _HOME), Equal(("Detour", name, _HOME), 3)
    return ("At", name, pose), facts


def _thinning(
    workspace: Workspace, region: Region, names: Sequence[str], points: Array, aim: Aim, crowded: bool
) -> Iterator[Task]:
    """Where things stand in a row and no one alone hides the points: take away the foremost that matters."""

    def shown(gone: Sequence[str]) -> float:
        return share_shown(workspace, without(workspace, *gone), region, points, aim)

    portable = [name for name in names if grasps_now(workspace, name)]
    if len(portable) > 1 and (most := shown(portable)) >= GOOD_VIEW:
        for name in sorted(portable, key=lambda name: workspace.poses[name].matrix[:3, 3] @ region.pose[:3, 1]):
            if shown([other for other in portable if other != name]) <= most - FAIR_VIEW:
                yield from removals(workspace, name, (), crowded)


def looks_without(workspace: Workspace, name: str, region: Region, points: Array, aim: Aim) -> list[list[View]]:
    """The looks to take while an object is in the hand, where it hides things too. Each adds to those before."""
    model = workspace.model
    carries = (carrying(model, workspace.kind(name), grasp) for grasp in promising_grasps(workspace, name))
    # A camera on the wrist sees little past a load, so it looks once the object has been put down.
    likely = list(islice(filter(None, carries), 0 if model.description.aimed_by == "arm" else 2)) or [
        empty_handed(model)
    ]
    sampler, looks = ViewSampler(workspace, without(workspace, name), region, points, likely, aim), list[list[View]]()
    while len(looks) < _VIEWS_IN_A_LIFT:
        views = sampler.best([views[0] for views in looks])
        if not views or views[0].share < LEAST_VIEW:
            break
        looks.append(views)
    return looks
