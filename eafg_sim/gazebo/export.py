"""Exports a scene as an SDF world for stock Gazebo, to which users add their own robot."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.markers.layout import CELLS, MARGIN, Card
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Solid, box
from eafg_sim.bodies import Bodies
from eafg_sim.camera.marker_cards import stuck_cards
from eafg_sim.gazebo.window import window
from eafg_sim.gazebo.world import SdfWorld
from eafg_sim.scenes.scene import Scene

_PAPER, _INK = (0.96, 0.96, 0.96), (0.1, 0.1, 0.1)
_LAYER = 0.0002


def export_world(scene: Scene, robot: RobotDescription, folder: Path) -> Path:
    """Write `world.sdf` and its meshes into a folder. The robot is left out."""
    bodies = Bodies(scene, robot)
    stickers: dict[int, list[Solid]] = {}
    for body, card, cells in stuck_cards(bodies, scene.faults):
        stickers.setdefault(body, []).extend(_printed(card, cells))
    return SdfWorld(scene, bodies, folder, stickers).write(*window(scene.map, controls=True), exported=True)


def _printed(card: Card, cells: NDArray[np.bool_]) -> list[Solid]:
    half, cell = card.side * MARGIN / 2, card.side / CELLS
    corners = ((column * cell - card.side / 2, card.side / 2 - row * cell) for row, column in np.argwhere(~cells))
    squares = (box((x, y - cell, 0), (x + cell, y, _LAYER), _INK, paint=True) for x, y in corners)
    paper = box((-half, -half, -_LAYER), (half, half, 0), _PAPER, paint=True)
    return [solid.at(card.pose) for solid in (paper, *squares)]
