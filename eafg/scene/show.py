"""The command `eafg scene show`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from eafg.atomic_write import write_output
from eafg.interrupts import Interrupts
from eafg.scene.floor_plan import plan
from eafg.scene.mistakes import Mistakes
from eafg.terminal import say
from eafg_core.errors import InputError
from eafg_core.world.robot import load_robot
from eafg_core.world.state import with_joint
from eafg_sim import Scene
from eafg_sim.bodies import Bodies
from eafg_sim.bullet.viewer import picture_of

_WIDTH, _HEIGHT = 1280, 560


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    if "out" in options and Path(options["out"]).suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"--out names the picture's file, which ends in .png or .jpg, and {options['out']} does not")
    robot, mistakes = load_robot(options["robot"]), Mistakes()
    scene = mistakes.scene(options["scene"], options["seed"])
    out, views = Path(options.get("out", f"{scene.name}.png")), []
    if scene.map.fixtures:
        # Nothing is simulated, so the scene may be one that a run would refuse.
        opened, state = _laid_open(scene), robot.at_rest(scene.start)
        bodies = Bodies(opened, robot)
        poses = bodies.poses(opened.world)
        poses[0] = robot.link_poses(state)[robot.root]
        views.append(picture_of(bodies, robot, state, poses, (_WIDTH, _HEIGHT)))
    picture = cv2.cvtColor(np.vstack([*views, plan(scene, _WIDTH)]), cv2.COLOR_RGB2BGR)
    say(sys.stdout, str(write_output(out, cv2.imencode(out.suffix.lower(), picture)[1].tobytes())))
    if mistakes.count:
        raise InputError(f"{mistakes} in {scene.name}. The picture shows what could be built")
    return 0


def _laid_open(scene: Scene) -> Scene:
    """With the doors and drawers open, and without the walls that stand between the onlooker, at -y, and the rest."""
    world = scene.world
    for joint in scene.map.joints.values():
        world = world if joint.is_switch else with_joint(scene.map, world, joint.name, joint.travel)
    fixtures = scene.map.fixtures
    farthest = max((each.pose[1, 3] for each in fixtures.values() if each.type != "wall"), default=-np.inf)
    kept = {name: each for name, each in fixtures.items() if each.type != "wall" or each.pose[1, 3] >= farthest}
    return replace(scene, map=replace(scene.map, fixtures=kept), world=world)
