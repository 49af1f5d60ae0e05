"""Prints and counts a scene file's mistakes."""

import sys

from eafg.terminal import say
from eafg_core.errors import InputError
from eafg_sim import Scene
from eafg_sim.scenes.scene import salvage_scene

_MOST = 30


class Mistakes:
    def __init__(self) -> None:
        self.count = 0

    def tell(self, error: InputError) -> None:
        say(sys.stderr, str(error))
        self.count += 1
        if self.count == _MOST:
            raise InputError(f"stopped after {_MOST} mistakes")

    def scene(self, source: str, seed: int) -> Scene:
        """Load a scene, skipping its invalid entries. Its author is shown the unknown kinds too."""
        scene = salvage_scene(source, seed, self.tell)
        if scene is None:
            raise InputError(f"{self}. Names and places are checked once the keys are right")
        return scene.revealed()

    def __str__(self) -> str:
        return f"{self.count} mistake{'s' * (self.count != 1)}"
