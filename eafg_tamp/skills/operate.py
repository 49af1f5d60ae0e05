"""The skills for articulated objects: pulling and pushing doors and drawers, and turning knobs and faucets."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import cycle

from eafg_core.world.literals import literal
from eafg_core.world.map import Joint
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.cartesian import IkPath
from eafg_tamp.manipulation.door_range import Opening, door_range
from eafg_tamp.manipulation.fit import too_tall_in
from eafg_tamp.manipulation.handles import stroke
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.strokes import STYLES, Strokes, closing, opening_strokes, performed
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.ways import beside, room_of, within_reach
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Fluents, Performance, Streams
from eafg_tamp.solver import from_gen_fn

_PATIENCE = {"pull": 8, "push": 24}
"""Tries in a row that find no strokes. A door that stays open may wall the robot in."""
_SAME = 0.005
"""Strokes serve for a handle that is within this many metres of where they take it to be."""


def opening_streams(workspace: Workspace) -> Streams:
    def swings(verb: str, name: str, start: float, end: float) -> Iterator[tuple[Stance, Stance, Strokes] | None]:
        if end < start and (jammed := _would_jam(workspace, name)):
            workspace.ledger.tally("reach", literal(verb, name)).note(map(Blocker, jammed))
            return
        for found in _openings(workspace, verb, workspace.map.joints[name], (min(start, end), max(start, end))):
            strokes = found and found.as_action(verb)
            yield (strokes.start, strokes.end, strokes) if strokes else None

    def paths(strokes: Strokes, fluents: Fluents) -> Iterator[tuple[Performance]]:
        if steps := performed(workspace, strokes, workspace.layout_in(fluents)):
            yield (Performance(strokes.iks[0].primitive.action, steps),)

    solvers = {f"solve-{verb}": from_gen_fn(partial(swings, verb)) for verb in ("pull", "push")}
    return {**solvers, "plan-stroke-paths": from_gen_fn(paths)}


def turning_streams(workspace: Workspace) -> Streams:
    def turns(name: str, start: float, end: float) -> Iterator[tuple[Stance, IkPath] | None]:
        low, high = sorted((start, end))
        draw = partial(stroke, workspace, "turn", workspace.map.joints[name], low, high, slanted=False)
        for ik in sample_ik(workspace, draw, stances=150, patience=24):
            yield (ik.start, closing(ik) if end < start else ik) if ik else None

    return {"solve-turn": from_gen_fn(turns)}


def _openings(workspace: Workspace, verb: str, joint: Joint, way: tuple[float, float]) -> Iterator[Strokes | None]:
    """Closing is opening run backwards: the search starts at the closed end, where furniture rules most stances out."""
    span = door_range(workspace, joint.name)
    known = span.usual if span.usual is None or way[1] <= span.usual.position + 0.02 else span.widest
    then = _destination(workspace, verb, joint, way[1])
    proven = known.strokes if known and _serves(known, joint, way) else None
    styles = [each for style in STYLES for each in (known.style if known else style, style)]
    failures = 0
    for style in cycle(styles):
        strokes = opening_strokes(workspace, verb, joint, way, style, then)
        failures = 0 if strokes else failures + 1
        # Fresh strokes start nearer to the robot, but those of the empty kitchen are sure to exist.
        if proven and failures == 2 and then.holds(proven.end.values):
            strokes, proven = proven, None
        yield strokes
        if failures == _PATIENCE[verb]:
            return
        if verb == "push" and failures == 2 * len(STYLES):
            # The robot may have come through a gap that is too tight for the lattice. Then a path search decides.
            then = beside(room_of(workspace), joint, way[1])


def _destination(workspace: Workspace, verb: str, joint: Joint, position: float) -> Lattice:
    """Where the stance at the open end must lead. To shut a door, the robot must get there from where it is."""
    if verb == "push" and position == workspace.world.joints[joint.name]:
        return within_reach(workspace, joint, position)
    return door_range(workspace, joint.name).inner_side(position)


def _serves(opening: Opening, joint: Joint, way: tuple[float, float]) -> bool:
    lever = 1.0 if joint.slides else math.hypot(*joint.handle.pose[:2, 3])
    return max(way[0], abs(way[1] - opening.position)) * lever < _SAME


def _would_jam(workspace: Workspace, name: str) -> list[str]:
    """What is too tall for a drawer or a door bin, and is not going to be taken out of it."""
    trays = [region for region in workspace.regions.values() if region.carrier == name]
    return [thing for tray in trays for thing in too_tall_in(workspace, tray) if workspace.staying.get(thing)]
