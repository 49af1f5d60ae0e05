"""The simulated camera's frames, with the scene's sensor faults injected."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Frame, Intrinsics, Label
from eafg_core.perception.markers.layout import Card
from eafg_core.randomness import keyed
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState, WorldState, centre, riders
from eafg_core.world.transforms import Array, Transform
from eafg_sim.bodies import Bodies, Body
from eafg_sim.camera.colour_noise import degraded
from eafg_sim.camera.depth_noise import sensed
from eafg_sim.camera.images import Images
from eafg_sim.camera.marker_cards import draw_cards, stuck_cards
from eafg_sim.camera.rasterizer import Renderer
from eafg_sim.scenes.scene_spec import Faults

Render: TypeAlias = Callable[[Array, NDArray[np.bool_], Transform, Intrinsics, tuple[int, int]], Images]
"""As `Renderer.render`."""
_SEALED = 0.01
"""The share of its travel within which a door lets nothing show."""


class HeadCamera:
    def __init__(
        self, bodies: Bodies, robot: RobotDescription, faults: Faults, seed: int, render: Render | None = None
    ) -> None:
        """`render` is an engine's own camera, in place of the rasteriser."""
        self._bodies, self._faults, self._seed = bodies, faults, seed
        self._spec, self._mount = robot.spec.camera, robot.camera_mount
        width, height = self._spec.size
        self._lens = Intrinsics(self._spec.focal, self._spec.focal, (width - 1) / 2, (height - 1) / 2)
        housing = robot.camera_housing
        drawn = [() if body.role == "link" and body.name in housing else body.appearance.solids for body in bodies.all]
        self._render = render or Renderer(drawn, [body.appearance.surfaces for body in bodies.all]).render
        self._cards = stuck_cards(bodies, faults)
        self._count = 0

    def capture(self, world: WorldState, poses: Array, state: RobotState) -> Frame:
        self._count += 1
        pose = poses[self._bodies.links[self._spec.link].index] @ self._mount
        poses, shown = self._perturbed(world, poses), self._shown(world)
        colour, depth, owners = images = self._render(poses, shown, pose, self._lens, self._spec.size)
        cards = ((Card(c.side, poses[body] @ c.pose), cells, body) for body, c, cells in self._cards if shown[body])
        draw_cards(cards, pose, self._lens, images)
        depth[(depth < self._spec.range[0]) | (depth > self._spec.range[1])] = 0
        depth = sensed(depth, self._faults, keyed(self._seed, "depth", self._count))
        colour = degraded(colour, self._faults, keyed(self._seed, "colour", self._count))
        if not self._faults.labels:
            return Frame(colour, depth, self._lens, pose, state)
        visible = np.zeros(len(self._bodies.all) + 1, dtype=np.bool_)
        visible[owners] = True
        named = sorted((b for b in self._bodies.all if visible[b.index] and self._is_labelled(b)), key=lambda b: b.name)
        values = np.zeros(len(visible), dtype=np.uint16)
        values[[body.index for body in named]] = np.arange(1, len(named) + 1)
        legend = tuple(Label(body.name, body.kind) for body in named)
        return Frame(colour, depth, self._lens, pose, state, values[owners], legend)

    def _is_labelled(self, body: Body) -> bool:
        if body.role != "object":
            return body.role in ("fixture", "joint")
        missed = keyed(self._seed, "missed", body.key, self._count).random() < self._faults.missed_detections
        return not (missed or body.alias)

    def _perturbed(self, world: WorldState, poses: Array) -> Array:
        if not self._faults.pose_noise:
            return poses
        carrier = {rider: name for name in world.items for rider in riders(self._bodies.map, world, name)}
        poses = poses.copy()
        for name, body in self._bodies.objects.items():
            for _ in carrier:
                name = carrier.get(name, name)
            rng = keyed(self._seed, "noise", self._bodies.objects[name].key, self._count)
            poses[body.index, :2, 3] += rng.normal(0, self._faults.pose_noise, 2)
        return poses

    def _shown(self, world: WorldState) -> NDArray[np.bool_]:
        """All but the objects behind shut doors, which would otherwise show through the seams."""
        world_map, shown = self._bodies.map, np.ones(len(self._bodies.all), dtype=np.bool_)
        shut = {name for name, joint in world_map.joints.items() if world.joints[name] <= _SEALED * joint.travel}
        sealed = [region for region in world_map.regions.values() if region.doors and shut.issuperset(region.doors)]
        for name, item in world.items.items():
            middle = centre(world_map, item)
            shown[self._bodies.objects[name].index] = not any(region.contains(middle) for region in sealed)
        return shown
