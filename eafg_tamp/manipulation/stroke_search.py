"""The search for strokes that move a door or a drawer from where the robot is, among the other doors as they stand."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

from eafg_core.perception.coverage import Coverage
from eafg_core.world.belief import Belief
from eafg_core.world.map import Joint
from eafg_core.world.state import WorldState
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.manipulation.door_range import Opening, door_range
from eafg_tamp.manipulation.strokes import STYLES, Strokes, opening_strokes, performed
from eafg_tamp.manipulation.ways import beside, reached, room_of
from eafg_tamp.manipulation.workspace import Workspace

_FIRST_TRIES = 2 * len(STYLES)
_PATIENCE = {"pull": _FIRST_TRIES + 4, "push": _FIRST_TRIES + 14}
"""Tries in a row that find no strokes. A door that stays open may wall the robot in."""
_SAME = 0.005
"""Strokes serve for a handle that is within this many metres of where they take it to be."""


def stroke_tries(workspace: Workspace, joint: Joint, start: float, end: float) -> Iterator[Strokes | None]:
    """Closing is opening run backwards: the search starts at the closed end, where furniture rules most stances out."""
    verb, way = "pull" if end > start else "push", (min(start, end), max(start, end))
    span = door_range(workspace, joint.name)
    known = span.usual if span.usual is None or way[1] <= span.usual.position + 0.02 else span.widest
    proven = known.strokes if known and _serves(known, joint, way) else None
    room = _among_open_doors(workspace, joint)
    if verb == "push" and start == workspace.world.joints[joint.name]:
        then = reached(beside(room, joint, start), workspace.q)
    else:
        then = span.inner_side(way[1], room)
    styles, failures = [each for style in STYLES for each in (known.style if known else style, style)], 0
    for style in cycle(styles):
        strokes = opening_strokes(workspace, verb, joint, way, style, room, then)
        failures = 0 if strokes else failures + 1
        # Fresh strokes start nearer to the robot, but those of the empty kitchen are sure to exist.
        if proven and failures == 2 and room.holds(proven.start.values) and then.holds(proven.end.values):
            strokes, proven = proven, None
        yield strokes and strokes.as_action(verb)
        if failures == _PATIENCE[verb]:
            return
        if failures == _FIRST_TRIES:
            # From here on a path search decides. It may get through a tighter gap, or else names what is in the way.
            room = room_of(workspace)
            then = span.inner_side(way[1], room) if verb == "pull" else beside(room, joint, way[1])


def has_room_to_move(workspace: Workspace, name: str, end: float) -> bool:
    """Whether the robot gets to a joint and moves it to a position, with nothing about but the other open doors."""
    world = replace(WorldState.closed(workspace.map), joints=workspace.world.joints)
    belief = Belief(world, workspace.request.belief.robot)
    bare = Workspace(workspace.model, replace(workspace.request, belief=belief, coverage=Coverage({})))
    bare.settle([name], {}, ())
    tries = islice(stroke_tries(bare, workspace.map.joints[name], world.joints[name], end), _FIRST_TRIES)
    return any(strokes and performed(bare, strokes, bare.layout) for strokes in tries)


def _among_open_doors(workspace: Workspace, joint: Joint) -> Lattice:
    """Where the robot can drive, past the other doors that are open and will stay so."""
    room = whole = room_of(workspace)
    for name, other in workspace.map.joints.items():
        at = workspace.world.joints[name]
        if other is not joint and not other.is_switch and not other.is_at_rest(at) and workspace.fixed.get(name) == at:
            room = beside(room, other, at)
    return whole if room is whole else reached(room, workspace.q)


def _serves(opening: Opening, joint: Joint, way: tuple[float, float]) -> bool:
    lever = 1.0 if joint.slides else math.hypot(*joint.handle.pose[:2, 3])
    return max(way[0], abs(way[1] - opening.position)) * lever < _SAME
