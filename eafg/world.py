"""The names in which a part of your own reads the world: see docs/api.md."""

from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map, Region
from eafg_core.world.robot import load_robot
from eafg_core.world.state import Item, WorldState

__all__ = ["Item", "Kind", "Literal", "Map", "Region", "WorldState", "load_robot"]
