"""About how many seconds of the robot's time a look at a place takes, from the map and the belief alone."""

import math
from collections.abc import Sequence

from eafg_core.world.belief import Belief
from eafg_core.world.map import Map, Region
from eafg_core.world.robot import RobotDescription

FEW_STORES = 6
"""With no more than these the order of a search hardly matters, and no costs are given."""
_DETOUR = 1.5
"""A route's length, with its turns, over the straight line."""
_DOOR, _DRAWER, _VIEW = 36.0, 30.0, 6.0
"""Seconds to open and shut one, and to take a view."""
_EYE_TO_SHELF, _LOW = 0.15, 0.4
"""Metres. A floor that is less far under the raised camera, or is lower than this, shows in part at best."""
_AWKWARD = 4.0


def look_seconds(world_map: Map, robot: RobotDescription, belief: Belief, left: Sequence[Region]) -> dict[str, float]:
    """For each place that the regions belong to: the drive there, its shut doors and its views."""
    places: dict[str, list[Region]] = {}
    for region in left:
        places.setdefault(region.store or region.name, []).append(region)
    seconds, eye = {}, _highest_eye(robot)
    for place, regions in places.items():
        drive = _DETOUR * math.dist(belief.robot.base[:2], regions[0].pose[:2, 3]) / robot.spec.base.speed
        doors = (world_map.joints[name] for name in dict.fromkeys(door for r in regions for door in r.doors))
        shut = [door for door in doors if not door.is_active(belief.world.joints[door.name])]
        plain = [_LOW <= region.pose[2, 3] <= eye - _EYE_TO_SHELF for region in regions]
        views = sum(_VIEW if easy else _VIEW * _AWKWARD for easy in plain)
        # Where no floor is at an easy height, neither is the handle.
        opening = sum(_DRAWER if door.slides else _DOOR for door in shut) * (1 if any(plain) else 2)
        seconds[place] = float(round(drive + opening + views))
    return seconds


def _highest_eye(robot: RobotDescription) -> float:
    state, torso = robot.at_rest((0.0, 0.0, 0.0)), robot.spec.torso
    rise = robot.joints[torso].upper - state.joints[torso] if torso else 0.0
    return float(robot.camera_pose(state)[2, 3] + rise)
