"""An action of your own: wiping a surface with a sponge.

eafg run "wipe the left counter" --scene examples/sponge.yaml --cookbook examples/cookbook.yaml \
    --action examples/wipe.py:Wipe
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from eafg.actions import Grasp, Impossible, Predicate, Rule, Task, Workspace, trace
from eafg.world import Literal, Map, WorldState
from eafg_tamp.solver import from_gen_fn

STRETCH = 0.25
"""Metres that must be wiped."""
FOAM = 0.006
"""A sponge this near a surface is on it."""


class Wipe:
    predicate = Predicate("wiped", ("wiper", "surface"), "the surface has been wiped with the wiper", evidence=False)

    pddl = """
    (:predicates (Wipes ?o ?r) (Wipe ?o ?g ?r ?q ?k) (Wiped ?o ?r))

    (:action wipe
      :parameters (?o ?r ?g ?q ?k ?t)
      :precondition (and (Wipe ?o ?g ?r ?q ?k) (Holding ?o ?g) (AtStance ?q) (not (Obstructed ?r)) (ArmPaths ?k ?t))
      :effect (and (Wiped ?o ?r) (CanMove) (increase (total-cost) 3)))

    (:stream solve-wipe
      :inputs (?o ?g ?r) :domain (and (Wipes ?o ?r) (Grasp ?o ?g))
      :outputs (?q ?k) :certified (and (Stance ?q) (Reach ?k) (Wipe ?o ?g ?r ?q ?k)))
    """

    def tasks(self, workspace: Workspace, subgoal: Literal) -> Iterator[Task]:
        sponge, surface = subgoal.args
        if workspace.regions[surface].size[0] < STRETCH + 0.2:
            raise Impossible(f"{surface} is too narrow to wipe")
        yield Task(("Wiped", sponge, surface), (sponge,), ((sponge, surface),), facts=(("Wipes", sponge, surface),))

    def streams(self, workspace: Workspace) -> dict[str, Callable[..., Any]]:
        def wipes(sponge: str, grasp: Grasp, surface: str) -> Iterator[Any]:
            region = workspace.regions[surface]
            width, depth, _ = region.size

            def draw(rng: np.random.Generator) -> list[np.ndarray]:
                """To and fro near the front edge. The region's frame has x along that edge, and z up."""
                reach = STRETCH / 2 + 0.02
                x = rng.uniform(-1, 1) * max(width / 2 - reach - 0.08, 0)
                y, yaw = rng.uniform(0.08, 0.2) - depth / 2, rng.uniform(0, math.tau)
                return [region.pose @ _pose(x + side, y, FOAM / 2, yaw) for side in (-reach, reach, -reach)]

            return trace(workspace, Literal("wiped", (sponge, surface)), grasp, draw, touching=[region.owner])

        return {"solve-wipe": from_gen_fn(wipes)}

    def rule(self) -> Rule:
        """The judge sees the true poses, and nothing of the plan."""
        tracks: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)

        def wiping(world_map: Map, world: WorldState) -> Iterator[Literal]:
            for item in world.items.values():
                if "wiper" not in item.shape_in(world_map).traits:
                    continue
                for region in world_map.regions.values():
                    pose, track = np.linalg.inv(region.pose) @ item.pose, tracks[item.name, region.name]
                    over = (np.abs(pose[:2, 3]) <= np.array(region.size[:2]) / 2).all()
                    flat = abs(pose[2, 3]) <= FOAM and pose[2, 2] > math.cos(math.radians(10))
                    if not (world.is_held(item.name) and over and flat):
                        track.clear()
                        continue
                    track.append(pose[:2, 3])
                    if max(math.dist(track[-1], earlier) for earlier in track) >= STRETCH:
                        yield Literal("wiped", (item.name, region.name))

        return wiping


def _pose(x: float, y: float, z: float, yaw: float) -> np.ndarray:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])
