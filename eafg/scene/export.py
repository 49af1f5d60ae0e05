"""The command `eafg scene export`."""

import math
import sys
from pathlib import Path
from typing import Any

from eafg.interrupts import Interrupts
from eafg.plugins.components import seen_by
from eafg.terminal import say
from eafg_core.errors import InputError
from eafg_core.world.robot import load_robot
from eafg_sim import load_scene
from eafg_sim.gazebo.export import export_world


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    scene, robot = load_scene(options["scene"], options["seed"]), load_robot(options["robot"])
    if options.get("markers"):
        scene = seen_by("markers", scene)
    out = Path(options.get("out", f"{scene.name}-gazebo")).absolute()
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} already exists and is not an empty folder; name another with --out")
        out.mkdir(parents=True, exist_ok=True)
        world = export_world(scene, robot, out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}; name another folder with --out") from error
    x, y, heading = scene.start
    say(sys.stderr, f"the robot starts at x:={x:.2f} y:={y:.2f} heading:={math.degrees(heading):.0f}")
    say(sys.stdout, str(world))
    return 0
