"""The command `eafg scene check`."""

import sys
from dataclasses import replace
from typing import Any

from eafg.interrupts import Interrupts
from eafg.scene.clearances import clearances
from eafg.scene.mistakes import Mistakes
from eafg.terminal import say
from eafg_core.errors import InputError
from eafg_core.evidence.places import to_search
from eafg_core.world.robot import RobotDescription, load_robot
from eafg_core.world.state import region_of
from eafg_sim import Scene, Simulation


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    robot, seed, mistakes = load_robot(options["robot"]), options["seed"], Mistakes()
    scene = mistakes.scene(options["scene"], seed)
    _check_clearances(scene, mistakes)
    _note_unsearched(scene)
    if _can_start(scene, robot, mistakes) and not options.get("quick"):
        _try_out(scene, robot, seed, mistakes)
    if mistakes.count:
        raise InputError(f"{mistakes} in {scene.name}")
    tried = "Reach and sight were not tried" if options.get("quick") else f"{robot.name} reaches and sees every place"
    tried += " that is to be searched" * (
        not options.get("quick") and any(r.exempt for r in scene.map.regions.values())
    )
    sizes = f"fixtures: {len(scene.map.fixtures)}, objects: {len(scene.world.items)}"
    say(sys.stdout, f"{scene.name} ({sizes}) has no mistake with seed {seed}. {tried}.")
    return 0


def _check_clearances(scene: Scene, mistakes: Mistakes) -> None:
    """Real doors do meet things, so only a store that is to be searched and hardly opens is a mistake."""
    searched = {door for region in scene.map.regions.values() if not region.exempt for door in region.doors}
    for finding in clearances(scene.map):
        error = scene.error_at(scene.entries[finding.joint.fixture], finding.message)
        if finding.useless and finding.joint.name in searched:
            mistakes.tell(error)
        else:
            say(sys.stderr, f"note: {error}")


def _note_unsearched(scene: Scene) -> None:
    """A search for an object in a place with `search: false` ends in a halt."""
    searched = {region.name for region in to_search(scene.map, scene.world)}
    for name in (name for name in scene.world.items if name not in scene.clutter):
        region = region_of(scene.map, scene.world, name)
        if region and region.name not in searched:
            message = f"{region.name} is left out of the search, so the robot will not look for it there"
            say(sys.stderr, f"note: {scene.error_at(('objects', name), message)}")


def _can_start(scene: Scene, robot: RobotDescription, mistakes: Mistakes) -> bool:
    """Whether this seed's start pose is collision-free. The start range's corners are checked too."""
    for start in dict.fromkeys((scene.start, *scene.extreme_starts)):
        try:
            with Simulation(replace(scene, start=start), robot, 0):
                pass
        except InputError as error:
            mistakes.tell(error)
            return start != scene.start
    return True


def _try_out(scene: Scene, robot: RobotDescription, seed: int, mistakes: Mistakes) -> None:
    from eafg.scene.reachability import ReachabilityCheck  # the planner is the slowest import

    progress = (lambda name: say(sys.stderr, f"  trying {name}")) if sys.stderr.isatty() else lambda name: None
    for problem in ReachabilityCheck(scene, robot, seed, progress).problems():
        error = scene.error_at(problem.keys, problem.message)
        if problem.tolerable:
            say(sys.stderr, f"note: {error}")
        else:
            mistakes.tell(error)
