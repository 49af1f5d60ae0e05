"""What the robot holds to be true. Objects enter it through camera frames only."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from eafg_core.world.facts import with_effects
from eafg_core.world.map import Map
from eafg_core.world.plans import Effect
from eafg_core.world.state import RobotState, WorldState, with_joint, with_pose
from eafg_core.world.transforms import Transform


@dataclass(frozen=True)
class Sighting:
    """The grounds for believing in an object."""

    first_frame: int
    last_frame: int
    weight: float
    """How much the pose rests on, in good views."""


@dataclass(frozen=True, eq=False)
class Belief:
    world: WorldState
    robot: RobotState
    sightings: Mapping[str, Sighting] = field(default_factory=dict)

    def after(self, world_map: Map, effect: Effect) -> "Belief":
        """The belief after a step has succeeded."""
        world = self.world
        if effect.takes:
            world = replace(world, held=effect.takes)
        if effect.puts:
            world = replace(with_pose(world_map, world, effect.puts.name, effect.puts.pose), held=None)
        if effect.joint:
            world = with_joint(world_map, world, *effect.joint)
        world = replace(world, marks=world.marks | set(effect.marks))
        return replace(self, world=with_effects(world_map, world))

    def measured(self, world_map: Map, robot: RobotState, tool: Transform) -> "Belief":
        """The belief with the robot as measured, and what it holds at the tool's pose."""
        world = self.world
        if world.held:
            world = with_pose(world_map, world, world.held.name, tool @ world.held.grasp)
        return replace(self, world=world, robot=robot)
