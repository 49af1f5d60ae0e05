"""The skills for articulated objects: pulling and pushing doors and drawers, and turning knobs and faucets."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.map import Joint
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.transforms import Array, invert, upright
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, STEP, IkPath, Primitive, Segment, backwards
from eafg_tamp.manipulation.fit import too_tall_in
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.values import Hand, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_AROUND_HANDLE = 0.032
"""How much wider than a handle the fingers open."""


def opening_streams(workspace: Workspace) -> Streams:
    def swings(verb: str, name: str, start: float, end: float) -> Iterator[tuple[Stance, Stance, IkPath] | None]:
        for ik in _operate(workspace, verb, name, start, end):
            yield (ik.start, ik.end, ik) if ik else None

    return {f"solve-{verb}": from_gen_fn(partial(swings, verb)) for verb in ("pull", "push")}


def turning_streams(workspace: Workspace) -> Streams:
    def turns(name: str, start: float, end: float) -> Iterator[tuple[Stance, IkPath] | None]:
        for ik in _operate(workspace, "turn", name, start, end):
            yield (ik.start, ik) if ik else None

    return {"solve-turn": from_gen_fn(turns)}


def _operate(workspace: Workspace, verb: str, name: str, start: float, end: float) -> Iterator[IkPath | None]:
    """Closing is opening run backwards: the search starts at the closed end, where furniture rules most stances out."""
    if end < start and (jammed := _would_jam(workspace, name)):
        workspace.ledger.tally("reach", literal(verb, name)).note(map(Blocker, jammed))
        return
    draw = partial(_opening, workspace, verb, workspace.map.joints[name], min(start, end), max(start, end))
    for ik in sample_ik(workspace, draw, stances=150, patience=24):
        if ik and end < start:
            opening, effect = ik.primitive, Effect(joint=(name, end))
            closing = replace(opening, approach=opening.retreat, retreat=opening.approach, effect=effect)
            ik = IkPath(closing, ik.retreat, ik.work[::-1], ik.approach)
        yield ik


def _would_jam(workspace: Workspace, name: str) -> list[str]:
    """What is too tall for a drawer, and is not going to be taken out of it."""
    trays = [region for region in workspace.regions.values() if region.role == "drawer" and name in region.doors]
    return [thing for tray in trays for thing in too_tall_in(workspace, tray) if workspace.staying.get(thing)]


def _opening(
    workspace: Workspace, verb: str, joint: Joint, low: float, high: float, rng: np.random.Generator
) -> Primitive:
    handle, empty = joint.handle, empty_handed(workspace.model)
    along, swivel = rng.uniform(-1.0, 1.0, 2) * (handle.slide, handle.swivel)
    held = handle.pose @ upright(0.0, 0.0, along, swivel)
    lever = 1.0 if joint.slides else max(math.hypot(held[0, 3], held[1, 3]), 0.25)
    positions = np.linspace(low, high, 2 + int((high - low) * lever / STEP))
    tools = np.array([joint.pose(position) @ held for position in positions])
    loose, tight = Hand(handle.width + _AROUND_HANDLE), Hand(handle.width, hulls_of(joint).at(invert(held)))
    own = (joint.fixture, *(region.name for region in workspace.regions.values() if joint.name in region.doors))
    return Primitive(
        literal(verb, joint.name),
        tools[0],
        empty,
        empty,
        Segment(loose, backwards(tools[0], 0.1), 5, {joint.name: low}),
        Segment(loose, backwards(tools[-1], 0.1), 5, {joint.name: high}),
        Segment(tight, tools[1:], layout={joint.name: None}, margins=CLOSE._replace(jointed=True), load_ignores=own),
        first=(RawStep(Grip(0.0, handle.width)),),
        effect=Effect(joint=(joint.name, high)),
        then=(RawStep(Grip(loose.width)),),
        follow=None if joint.is_switch else partial(_following, tools),
    )


def _following(tools: Array, base: Array, rng: np.random.Generator) -> Array:
    """The base goes some share of the handle's way, and turns about the handle by some share of the door's turn."""
    going, turning = (1.0, 1.0) if rng.random() < 0.2 else (rng.uniform(0.5, 1.2), rng.random())
    handle, rotations = tools[:, :2, 3], tools[1:, :3, :3] @ tools[0, :3, :3].T
    turn = turning * np.arctan2(rotations[:, 1, 0], rotations[:, 0, 0])
    x, y = base[:2] - handle[0]
    swung = np.column_stack([np.cos(turn) * x - np.sin(turn) * y, np.sin(turn) * x + np.cos(turn) * y])
    return np.column_stack([handle[0] + going * (handle[1:] - handle[0]) + swung, base[2] + turn])
