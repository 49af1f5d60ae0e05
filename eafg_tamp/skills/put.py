"""The put skill: dropping an object into a container, or putting a lid on one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.state import Item
from eafg_core.world.transforms import invert, shift, upright
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import FREE, IkPath, Primitive, Segment, backwards, line, upwards
from eafg_tamp.manipulation.fit import landing, misfit
from eafg_tamp.manipulation.reorientation import opening_for, ways_to_rest
from eafg_tamp.manipulation.values import Grasp, Hand, Pose, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.place import placing
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn


def streams(workspace: Workspace) -> Streams:
    def puts(name: str, grasp: Grasp, container: str, pose: Pose) -> Iterator[tuple[Stance, IkPath] | None]:
        kind, cavity = workspace.load(name), workspace.kind(container).cavity
        carry, empty = carrying(workspace.model, kind, grasp), empty_handed(workspace.model)
        if carry is None or cavity is None:
            return
        action, there = literal("put", name, container), {container: pose}
        watched = (workspace.item_at(container, pose),)

        def cover(rng: np.random.Generator) -> Primitive | None:
            rest = Pose(pose.matrix @ upright(0.0, 0.0, cavity.rim, rng.uniform(0, math.tau)))
            if primitive := placing(workspace, action, name, rest, grasp):
                approach, retreat = (
                    replace(s, layout={**s.layout, **there}) for s in (primitive.approach, primitive.retreat)
                )
                return replace(primitive, approach=approach, retreat=retreat, watched=watched)
            return None

        rests, inside = ways_to_rest(workspace, name, grasp), workspace.regions[container]
        ways = cycle(rest for rest in rests if len(rests) == 1 or not misfit(workspace, name, inside, rest))

        def drop(rng: np.random.Generator) -> Primitive | None:
            way = next(ways, None)
            if way is None or (spot := landing(workspace, name, way.kind, container, rng)) is None:
                return None
            rest, fall = pose.matrix @ spot @ way.offset, max(cavity.rim - spot[2, 3], 0.0) + rng.uniform(0.02, 0.05)
            tool = shift(z=fall) @ rest @ invert(grasp.matrix)
            hand = Hand(opening_for(workspace, name, Pose(rest), grasp))
            release = RawStep(Grip(hand.width), Effect(puts=Item(name, kind.name, rest)))
            approach = Segment(carry.hand, layout=there, margins=FREE)
            retreat = Segment(hand, line(tool, upwards(0.03)), layout=there, margins=FREE)
            if spot[2, 3] + way.kind.size[2] > cavity.rim:
                # It sticks out when it has landed, and may still stand between the fingers.
                retreat = Segment(hand, backwards(tool, 0.12), layout={**there, name: Pose(rest, container)})
            return Primitive(action, tool, carry, empty, approach, retreat, first=(release,), watched=watched)

        for ik in sample_ik(workspace, cover if "lid" in kind.traits else drop, stances=150, patience=12):
            yield (ik.start, ik) if ik else None

    return {"solve-put": from_gen_fn(puts)}
