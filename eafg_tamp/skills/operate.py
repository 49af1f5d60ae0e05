"""The skills for articulated objects: pulling and pushing doors and drawers, and turning knobs and faucets."""

from collections.abc import Iterator
from functools import partial

from eafg_core.world.literals import literal
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.cartesian import IkPath
from eafg_tamp.manipulation.fit import too_tall_in
from eafg_tamp.manipulation.handles import stroke
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.stroke_search import stroke_tries
from eafg_tamp.manipulation.strokes import Strokes, closing, performed
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Fluents, Performance, Streams
from eafg_tamp.solver import from_gen_fn


def opening_streams(workspace: Workspace) -> Streams:
    def swings(verb: str, name: str, start: float, end: float) -> Iterator[tuple[Stance, Stance, Strokes] | None]:
        if end < start and (jammed := _would_jam(workspace, name)):
            workspace.ledger.tally("reach", literal(verb, name)).note(map(Blocker, jammed))
            return
        for strokes in stroke_tries(workspace, workspace.map.joints[name], start, end):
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


def _would_jam(workspace: Workspace, name: str) -> list[str]:
    """What is too tall for a drawer or a door bin, and is not going to be taken out of it."""
    trays = [region for region in workspace.regions.values() if region.carrier == name]
    return [thing for tray in trays for thing in too_tall_in(workspace, tray) if workspace.staying.get(thing)]
