"""From a subgoal to the tasks that would achieve it, or get nearer to it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from eafg_core.causes import Cause
from eafg_core.domain import filled, heated
from eafg_core.domain.looks import SEEN_CLOSER, SEEN_UNDER
from eafg_core.domain.predicate import PROVIDERS
from eafg_core.ports import LOOKING
from eafg_core.world.map import Joint, Region
from eafg_core.world.plans import Unsolved
from eafg_core.world.state import SPILLING, cover_of, regions_named, stacked_on
from eafg_core.world.transforms import tilt_of
from eafg_tamp.diagnosis.doors import why_not_open
from eafg_tamp.diagnosis.grip import why_ungraspable
from eafg_tamp.manipulation.banks import bank_view
from eafg_tamp.manipulation.door_views import doors_out_of_the_view
from eafg_tamp.manipulation.examining import VIEWS_IN_PLACE, another_side, in_the_hand, into_view, openings, underneath
from eafg_tamp.manipulation.fit import headroom, lid_misfit, misfit
from eafg_tamp.manipulation.inspection import opening, revealing
from eafg_tamp.manipulation.presenting import drawing, way_to_the_edge
from eafg_tamp.manipulation.reorientation import grasps_now
from eafg_tamp.manipulation.tasks import (
    Fact,
    Goal,
    Task,
    enclosures,
    ends_of,
    is_jammed,
    is_stuck,
    open_doors,
)
from eafg_tamp.manipulation.unseen_lids import unseen_rim
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Exists, Or


class Impossible(Exception):
    """A subgoal is ruled out before any search."""

    def __init__(
        self,
        message: str,
        cause: Cause = Cause.PRECONDITION,
        blockers: tuple[str, ...] = (),
        search: Cause | None = None,
        *,
        lasting: bool = False,
    ) -> None:
        self.unsolved = Unsolved(cause, message, blockers, search, lasting)


def _opened(workspace: Workspace, name: str) -> Iterator[Task]:
    joint = _joint(workspace, name, switch=False)
    if not joint.is_active(ends_of(workspace, name)[1]):
        raise _unopened(workspace, [name])
    yield opening(workspace, [name])


def _closed(workspace: Workspace, name: str) -> Iterator[Task]:
    _joint(workspace, name, switch=False)
    yield Task(("At", name, ends_of(workspace, name)[0]), (name,))


def _switched(end: int) -> Goal:
    def tasks(workspace: Workspace, name: str) -> Iterator[Task]:
        _joint(workspace, name, switch=True)
        yield Task(("At", name, ends_of(workspace, name)[end]), (name,))

    return tasks


def _inspected(workspace: Workspace, name: str) -> Iterator[Task]:
    places = _places(workspace, name)
    places = [region for region in places if not region.exempt] or places
    yield from bank_view(workspace, places)
    yield from revealing(workspace, places, workspace.request.sought)
    _reachable(workspace, places)
    if workspace.request.plain:
        raise Impossible(
            f"{name} had only its plain views, and a second look would move things", Cause.NOTHING_TO_REVEAL
        )
    yield from doors_out_of_the_view(workspace, places, workspace.request.sought)
    raise Impossible(f"no view and no move of an object would show more of {name}", Cause.NOTHING_TO_REVEAL)


def _seen_closer(workspace: Workspace, name: str) -> Iterator[Task]:
    _seen(workspace, name)
    looks = workspace.request.in_vain.count(LOOKING)
    yield from openings(workspace, name, ajar_too=False)
    if looks < VIEWS_IN_PLACE:
        yield from another_side(workspace, name)
        yield from openings(workspace, name, ajar_too=True)
    if workspace.world.is_held(name) or grasps_now(workspace, name):
        yield from in_the_hand(workspace, name)
    if looks >= VIEWS_IN_PLACE:
        yield from another_side(workspace, name)
    yield from into_view(workspace, name)
    raise Impossible(f"no view shows more of {name}, and it cannot be held up", Cause.NOTHING_TO_REVEAL)


def _seen_under(workspace: Workspace, name: str) -> Iterator[Task]:
    _seen(workspace, name)
    if workspace.world.is_held(name):
        yield Task(("HandEmpty",), complete=False)
        return
    yield from openings(workspace, name, ajar_too=False)
    _portable(workspace, name)
    yield from [first] if (first := _drawn_first(workspace, name)) else underneath(workspace, name)
    raise Impossible(f"no view would show what is under {name}", Cause.NOTHING_TO_REVEAL)


def _holding(workspace: Workspace, name: str) -> Iterator[Task]:
    _portable(workspace, name)
    yield _drawn_first(workspace, name) or Task(Exists(["?g"], ("Holding", name, "?g")), (name,))


def _located(workspace: Workspace, name: str, place: str) -> Iterator[Task]:
    _portable(workspace, name)
    if place in workspace.world.items:
        task = _given(workspace, name, _container(workspace, place))
        yield _drawn_first(workspace, name) or task
        return
    places = _places(workspace, place)
    _reachable(workspace, places)
    if not (roomy := [region for region in places if not misfit(workspace, name, region)]):
        tallest = max(places, key=lambda region: headroom(workspace, region))
        raise Impossible(misfit(workspace, name, tallest), Cause.DOES_NOT_FIT)
    if first := _drawn_first(workspace, name):
        yield first
        return
    comfortable = workspace.model.shoulder[2] + workspace.q[3]
    for region in sorted(roomy, key=lambda region: abs(region.pose[2, 3] - comfortable)):
        yield _keeping_lid(workspace, name, Task(("On", name, region.name), (name,), ((name, region.name),)))


def _given(workspace: Workspace, name: str, container: str) -> Task:
    """Put an object into a container, or a lid onto it."""
    covers = "lid" in workspace.kind(name).traits
    if name == container or covers != (workspace.request.subgoal.predicate == "on"):
        raise Impossible(f"only a lid goes on {container}, and only other objects go in it")
    around, inside = next(enclosures(workspace, container), None), workspace.regions[container]
    if why := lid_misfit(workspace, name, container, around) if covers else misfit(workspace, name, inside):
        raise Impossible(why, Cause.DOES_NOT_FIT)
    strays = () if covers else _strays(workspace, container, name)
    return Task(("Given", name, container), (name,), (), (container,), strays, (("MeantFor", name, container),))


def _sprinkled(workspace: Workspace, name: str, container: str) -> Iterator[Task]:
    _portable(workspace, name)
    if "shaker" not in workspace.kind(name).traits:
        raise Impossible(f"{name} is not a shaker")
    goal = ("Sprinkled", name, _container(workspace, container))
    facts = (("Seasons", name, container),)
    yield _drawn_first(workspace, name) or Task(goal, (name,), containers=(container,), facts=facts)


def _served(needs: str, *, leave_on: bool) -> Goal:
    """Bring a container to a basin or a burner, and turn that on."""

    def tasks(workspace: Workspace, name: str) -> Iterator[Task]:
        _container(workspace, name)
        places = [region for region in workspace.regions.values() if region.provides == needs]
        if not places:
            raise Impossible(f"there is no {PROVIDERS[needs]}")
        working = [region for region in places if not is_jammed(workspace, region.control)]
        if not working:
            stuck = tuple(region.control for region in places)
            raise Impossible(f"{' and '.join(stuck)} will not turn", Cause.BLOCKED, stuck)
        options: list[Fact] = []
        facts: list[Fact] = []
        pose = workspace.poses.get(name)
        for region in working:
            off, on = ends_of(workspace, region.control)
            done = ("On", name, region.name) if leave_on else ("At", region.control, off)
            lit = leave_on and workspace.world.joints[region.control] == on
            options.append(done if lit else And(("Served", name, region.name), done))
            facts += [("Runs", region.control, on), ("Feeds", region.control, on, region.name, name)]
            if pose and pose.region == region.name and math.dist(pose.matrix[:2, 3], region.spot_in_world[:2]) < 0.06:
                facts.append(("Supported", name, pose, region.name))
        lid = None if leave_on else cover_of(workspace.map, workspace.world, name)
        task = Task(
            Or(*options),
            (name, *(region.control for region in working)),
            tuple((name, region.name) for region in working),
            in_the_way=(*((lid, region.control) for region in working if lid), *_strays(workspace, name)),
            facts=tuple(facts),
        )
        moves = not any(fact[0] == "Supported" for fact in facts)
        yield _keeping_lid(workspace, name, task) if leave_on and moves else task

    return tasks


GOALS: Mapping[str, tuple[int, Goal]] = {
    "opened": (1, _opened),
    "closed": (1, _closed),
    "turned_on": (1, _switched(1)),
    "turned_off": (1, _switched(0)),
    "inspected": (1, _inspected),
    SEEN_CLOSER: (1, _seen_closer),
    SEEN_UNDER: (1, _seen_under),
    "holding": (1, _holding),
    "on": (2, _located),
    "in": (2, _located),
    "sprinkled": (2, _sprinkled),
    "filled": (1, _served(filled.predicate.needs, leave_on=False)),
    "heated": (1, _served(heated.predicate.needs, leave_on=True)),
}
"""By predicate: how many arguments it takes, and its tasks."""


def _keeping_lid(workspace: Workspace, name: str, task: Task) -> Task:
    """A container is carried by its rim, without its lid. The lid goes back on afterwards, if there is room."""
    if (lid := cover_of(workspace.map, workspace.world, name)) is None or workspace.request.evidence:
        return task
    if any(lid_misfit(workspace, lid, name, workspace.regions[place]) for _, place in task.places):
        return task
    facts = (*task.facts, ("MeantFor", lid, name), ("Lid", lid))
    return replace(task, goal=And(task.goal, ("Given", lid, name)), facts=facts)


def _strays(workspace: Workspace, container: str, but: str = "") -> tuple[tuple[str, str], ...]:
    """A shaker in a container is taken out before it is buried, soaked or boiled."""
    inside = [name for name, pose in workspace.poses.items() if pose.region == container and name != but]
    return tuple((name, container) for name in inside if "shaker" in workspace.kind(name).traits)


def _joint(workspace: Workspace, name: str, *, switch: bool) -> Joint:
    joint = workspace.map.joints.get(name)
    if joint is None or joint.is_switch != switch:
        raise Impossible(f"{name} is not a {'knob or a faucet' if switch else 'door or a drawer'}")
    if is_jammed(workspace, name):
        raise Impossible(f"{name} will not {'turn' if switch else 'move'}", Cause.BLOCKED, (name,))
    return joint


def _places(workspace: Workspace, name: str) -> list[Region]:
    if not (places := regions_named(workspace.map, workspace.world, name)):
        raise Impossible(f"{name} is not a known place")
    return places


def _reachable(workspace: Workspace, places: list[Region]) -> None:
    doors = tuple(dict.fromkeys(door for region in places for door in region.doors))
    if doors and all(is_jammed(workspace, door) for door in doors):
        raise Impossible(f"{' and '.join(doors)} will not move", Cause.BLOCKED, doors, lasting=True)
    if doors and all(is_stuck(workspace, door) and door not in open_doors(workspace) for door in doors):
        raise _unopened(workspace, doors)


def _unopened(workspace: Workspace, doors: Sequence[str]) -> Impossible:
    """With the cause for one of the doors. Two leaves seldom differ in it."""
    why = why_not_open(workspace, next(door for door in doors if not is_jammed(workspace, door)))
    return Impossible(str(why), why.cause, why.blockers, lasting=True)


def _seen(workspace: Workspace, name: str) -> None:
    if name not in workspace.world.items:
        raise Impossible(f"{name} has not been seen")


def _drawn_first(workspace: Workspace, name: str) -> Task | None:
    return None if way_to_the_edge(workspace, name) is None else drawing(workspace, name)


def _top_seen(workspace: Workspace, name: str) -> None:
    _seen(workspace, name)
    if len(unseen_rim(workspace, name)):
        why = f"{name} stands where the camera cannot see its top, so it may have a lid"
        raise Impossible(why, Cause.OUT_OF_REACH)


def _portable(workspace: Workspace, name: str) -> None:
    _top_seen(workspace, name)
    graspable = workspace.world.is_held(name) or grasps_now(workspace, name) or _drawn_first(workspace, name)
    if not graspable and (why := why_ungraspable(workspace, name)):
        raise Impossible(str(why), why.cause, search=Cause.PRECONDITION)
    for upper in stacked_on(workspace.map, workspace.world, name):
        if not grasps_now(workspace, upper) and (why := why_ungraspable(workspace, upper)):
            raise Impossible(f"{name} lies under {upper}, which {why.says}", Cause.BLOCKED, (upper,))


def _container(workspace: Workspace, name: str) -> str:
    _top_seen(workspace, name)
    if workspace.kind(name).cavity is None:
        raise Impossible(f"{name} is not a container")
    if name in workspace.poses and tilt_of(workspace.poses[name].matrix) > SPILLING:
        raise Impossible(f"{name} does not stand upright, so it would hold nothing")
    return name
