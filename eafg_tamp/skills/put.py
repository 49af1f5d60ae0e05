"""The put skill: dropping an object into a container, or putting a lid on one."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eafg_core.world.kinds import Cavity
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.state import Item, riders
from eafg_core.world.transforms import Array, invert, shift, upright
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import FREE, IkPath, Primitive, Segment, line, upwards
from eafg_tamp.manipulation.values import Grasp, Pose, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.place import placing
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn


def streams(workspace: Workspace) -> Streams:
    def puts(name: str, grasp: Grasp, container: str, pose: Pose) -> Iterator[tuple[Stance, IkPath] | None]:
        kind, cavity = workspace.kind(name), workspace.kind(container).cavity
        carry, empty = carrying(workspace.model, kind, grasp), empty_handed(workspace.model)
        if carry is None or cavity is None:
            return
        action, there = literal("put", name, container), {container: pose}
        watched = (Item(container, workspace.kind(container).name, pose.matrix),)

        def cover(rng: np.random.Generator) -> Primitive | None:
            rest = Pose(pose.matrix @ upright(0.0, 0.0, cavity.rim, rng.uniform(0, math.tau)))
            if primitive := placing(workspace, action, name, rest, grasp):
                approach, retreat = (
                    replace(s, layout={**s.layout, **there}) for s in (primitive.approach, primitive.retreat)
                )
                return replace(primitive, approach=approach, retreat=retreat, watched=watched)
            return None

        def drop(rng: np.random.Generator) -> Primitive:
            x, y = _clearest_spot(workspace, container, cavity, cavity.radius - kind.radius - 0.02, rng)
            rest = pose.matrix @ upright(x, y, cavity.floor, rng.uniform(0, math.tau))
            tool = shift(z=cavity.rim - cavity.floor + rng.uniform(0.02, 0.05)) @ rest @ invert(grasp.matrix)
            release = RawStep(Grip(empty.hand.width), Effect(puts=Item(name, kind.name, rest)))
            approach = Segment(carry.hand, layout=there, margins=FREE)
            retreat = Segment(empty.hand, line(tool, upwards(0.03)), layout=there, margins=FREE)
            return Primitive(action, tool, carry, empty, approach, retreat, first=(release,), watched=watched)

        for ik in sample_ik(workspace, cover if "lid" in kind.traits else drop, stances=150, patience=12):
            yield (ik.start, ik) if ik else None

    return {"solve-put": from_gen_fn(puts)}


def _clearest_spot(
    workspace: Workspace, container: str, cavity: Cavity, play: float, rng: np.random.Generator
) -> Array:
    """A point within `play` of the container's middle, in its frame, away from what it already holds."""
    angles, radii = rng.uniform(0, math.tau, 12), max(play, 0.0) * np.sqrt(rng.random(12))
    spots = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    items, inward = workspace.world.items, invert(workspace.world.items[container].pose)
    places = [(inward @ items[name].pose)[:3, 3] for name in riders(workspace.map, workspace.world, container)]
    taken = [place[:2] for place in places if place[2] < cavity.rim - 0.02]
    return max(spots, key=lambda spot: min((math.dist(spot, other) for other in taken), default=0.0))
