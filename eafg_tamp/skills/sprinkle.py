"""The sprinkle skill: tipping a shaker over a container."""

import math
from collections.abc import Iterator

import numpy as np

from eafg_core.domain.sprinkled import POURING
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect
from eafg_core.world.transforms import apply, invert, rotation, shift, upright
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying
from eafg_tamp.manipulation.cartesian import FREE, IkPath, Primitive, Segment
from eafg_tamp.manipulation.values import Grasp, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_ANGLES = np.linspace(0.0, POURING + math.radians(15), 30)
_HIGHEST = 0.27
"""Metres over the rim. From much higher the seasoning misses."""


def streams(workspace: Workspace) -> Streams:
    def sprinkles(name: str, grasp: Grasp, container: str, pose: Pose) -> Iterator[tuple[Stance, IkPath] | None]:
        kind, cavity = workspace.kind(name), workspace.kind(container).cavity
        carry, held = carrying(workspace.model, kind, grasp), invert(grasp.matrix)
        if carry is None or cavity is None:
            return
        top = float(workspace.load(container).size[2]) if workspace.sticking_out(container) else cavity.rim

        def draw(rng: np.random.Generator) -> Primitive:
            # A level hand tips the shaker by turning its wrist.
            heading = math.atan2(held[1, 0], held[0, 0]) + rng.choice([0.0, math.pi])
            heading += rng.uniform(-1.0, 1.0) * math.pi * held[2, 0] ** 4
            axis, middle = (math.cos(heading), math.sin(heading), 0.0), shift(z=kind.size[2] / 2)
            facing = upright(0.0, 0.0, 0.0, rng.uniform(0, math.tau))
            tips = np.array([facing @ middle @ rotation(axis, angle) @ invert(middle) for angle in _ANGLES])
            holes = apply(tips[-1], np.array([0.0, 0.0, kind.size[2]]))
            aim = rng.uniform(-0.25, 0.25, 2) * cavity.radius
            over = np.array([*aim, min(top + rng.uniform(0.06, 0.16), cavity.rim + _HIGHEST)])
            # It starts low, since a hand that points down cannot reach high, and rises as it tips.
            start = np.array([0.0, 0.0, top + rng.uniform(-0.05, 0.06)])
            way = np.linspace(apply(pose.matrix, start), apply(pose.matrix, over) - holes, len(tips))
            tools = np.array([shift(*point) for point in way]) @ tips @ held
            still = Segment(carry.hand, layout={container: pose}, margins=FREE)
            return Primitive(
                literal("sprinkle", name, container),
                tools[0],
                carry,
                carry,
                still,
                still,
                Segment(carry.hand, np.concatenate([tools[1:], tools[-2::-1]]), layout=still.layout, margins=FREE),
                effect=Effect(marks=(literal("sprinkled", name, container),)),
                watched=(workspace.item_at(container, pose),),
            )

        for ik in sample_ik(workspace, draw, stances=150, patience=12):
            yield (ik.start, ik) if ik else None

    return {"solve-sprinkle": from_gen_fn(sprinkles)}
