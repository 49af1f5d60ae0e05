"""The SDF plugins for Gazebo's GUI."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from eafg_core.world.map import Map
from eafg_sim.gazebo.sdf import plugin, system, tag

_HEADING, _PITCH, _HEIGHT = math.radians(112), math.radians(17), 1.0
_UNDRAWN = ("GzSceneManager", "InteractiveViewControl", "CameraTracking")


def window(world_map: Map, *, controls: bool) -> list[Element]:
    """The system that feeds the window, and its layout. `controls` adds the buttons that pause and step."""
    view = plugin("MinimalScene", "MinimalScene", engine="ogre2", scene="scene", camera_pose=_viewpoint(world_map))
    view.append(tag("gz-gui", _property("showTitleBar", "bool", False), _property("state", "string", "docked")))
    plugins = [view, *(_floating(name, 5, 5) for name in _UNDRAWN)]
    if controls:
        plugins.append(_floating("WorldControl", 121, 72, play_pause=True, step=True, use_event=True))
    return [system("SceneBroadcaster", "scene-broadcaster"), tag("gui", *plugins)]


def _viewpoint(world_map: Map) -> list[float]:
    """From the front, and far enough to see all the furniture."""
    places = np.array(
        [each.pose[:2, 3] for each in world_map.fixtures.values() if each.type != "wall"] or [np.zeros(2)]
    )
    (x, y), distance = (places.min(axis=0) + places.max(axis=0)) / 2, 2.0 + 0.4 * np.ptp(places, axis=0).max()
    x, y = x - distance * math.cos(_HEADING), y - distance * math.sin(_HEADING)
    return [x, y, _HEIGHT + distance * math.tan(_PITCH), 0.0, _PITCH, _HEADING]


def _floating(name: str, width: int, height: int, **values: bool) -> Element:
    floating = plugin(name, name, **values)
    size = _property("width", "double", width), _property("height", "double", height)
    look = _property("state", "string", "floating"), _property("showTitleBar", "bool", False)
    floating.append(tag("gz-gui", *size, *look, _property("resizable", "bool", False)))
    return floating


def _property(key: str, kind: str, value: str | float) -> Element:
    return tag("property", value, key=key, type=kind)
