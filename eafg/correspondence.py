"""Which true object each of the robot's instances is. Place decides, since an instance's name means nothing."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eafg_core import events
from eafg_core.executive.state_estimator import believed_after
from eafg_core.world.belief import Belief
from eafg_core.world.map import Map
from eafg_core.world.plans import Plan
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import Array, apply

Bounds = Mapping[str, Array]
"""By an object's name: the least and the greatest corner of the box around it, in the world."""
_PLAY = 0.01
"""Metres by which boxes are grown, so that thin things overlap too."""
_LEAST_OVERLAP = 0.05
_ROLLED = 0.15
"""Metres. So far a thing may have got from where it was let go."""


def bounds_of(world_map: Map, world: WorldState) -> dict[str, Array]:
    corners = {name: apply(item.pose, item.shape_in(world_map).vertices) for name, item in world.items.items()}
    return {name: np.array([each.min(axis=0), each.max(axis=0)]) for name, each in corners.items()}


def correspondence(believed: Bounds, true: Bounds) -> dict[str, str]:
    """The true name for each believed one that has any. The parts of a thing that was taken for two share its name."""
    found = {}
    for name, box in believed.items():
        overlaps = {other: _overlap(box, true[other]) for other in true}
        if overlaps and max(overlaps.values()) >= _LEAST_OVERLAP:
            found[name] = max(overlaps, key=overlaps.__getitem__)
    for name in [name for name in believed if name not in found]:
        middle, left = believed[name].mean(axis=0), [other for other in true if other not in found.values()]
        gaps = {other: float(np.linalg.norm(true[other].mean(axis=0) - middle)) for other in left}
        if gaps and min(gaps.values()) <= _ROLLED:
            found[name] = min(gaps, key=gaps.__getitem__)
    return {name: found[name] for name in believed if name in found}


def _overlap(a: Array, b: Array) -> float:
    """Intersection over union."""
    shared = np.maximum(np.minimum(a[1], b[1]) - np.maximum(a[0], b[0]) + 2 * _PLAY, 0.0).prod()
    return float(shared / (sum((box[1] - box[0] + 2 * _PLAY).prod() for box in (a, b)) - shared))


class BelievedPlaces:
    """A listener that follows where the robot believes its objects to be."""

    def __init__(self, robot: RobotDescription) -> None:
        self._robot, self._plan = robot, Plan(())
        self._known: tuple[Map, Belief] | None = None

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self._known = event.map, Belief(WorldState.closed(event.map), self._robot.at_rest((0.0, 0.0, 0.0)))
        if self._known is None:
            return
        world_map, belief = self._known
        match event:
            case events.PlanAsked() | events.GateAsked():
                belief = event.request.belief
            case events.Perceived(instances=seen) if seen:
                items = {**belief.world.items, **{item.name: item for item in seen}}
                belief = replace(belief, world=replace(belief.world, items=items))
            case events.ExecutionAsked(plan=plan):
                self._plan = plan
            case events.ExecutionAnswered(execution=execution) if any(i.shape for i in belief.world.items.values()):
                belief = believed_after(world_map, self._robot, belief, self._plan.steps, execution)
        self._known = world_map, belief

    def identities(self, true: Bounds) -> dict[str, str]:
        """For each instance, the scene's name for it, or nothing where no object is."""
        if self._known is None:
            return {}
        world_map, world = self._known[0], self._known[1].world
        instances = [name for name, item in world.items.items() if item.shape]
        found = correspondence(bounds_of(world_map, world), true) if instances else {}
        return {name: found.get(name, "") for name in instances}
