"""The command `eafg scene check`."""

import sys
from typing import Any

from eafg.interrupts import Interrupts
from eafg.terminal import say
from eafg_sim import load_scene


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    scene = load_scene(options["scene"], options["seed"])
    say(sys.stdout, f"{scene.name}: {len(scene.map.fixtures)} fixtures and {len(scene.world.items)} objects")
    return 0
