"""The ground truth: the true state of a simulation, common to both engines."""

from collections.abc import Sequence

from eafg_core.domain.predicate import Rule
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState, WorldState
from eafg_core.world.transforms import Transform
from eafg_sim.bodies import Bodies
from eafg_sim.bullet.engine import NarrowPhase
from eafg_sim.judge.collisions import CollisionCounter, colliding_pairs
from eafg_sim.judge.effects import Effects
from eafg_sim.kinematics import Kinematics
from eafg_sim.scenes.scene import Scene


class GroundTruth:
    def __init__(self, scene: Scene, robot: RobotDescription, rules: Sequence[Rule] = ()) -> None:
        self._scene, self._map = scene, scene.true_map
        self.kinematics, self.bodies, self.counter = Kinematics(robot), Bodies(scene, robot), CollisionCounter()
        self.world, self.clock = scene.world, 0.0
        self.configuration = self.kinematics.configuration(robot.at_rest(scene.start))
        self.poses = self.bodies.poses(self.world)
        self.kinematics.place(self.configuration, self.poses)
        self.tool: Transform = self.poses[self.bodies.tool.index]
        """The tool's pose: a NumPy view into `poses`, and so always current."""
        self._effects = Effects(self.bodies, self.poses, rules)
        self._colliding = colliding_pairs(self.bodies, robot, self.poses)
        self._engine = NarrowPhase(self.bodies, self.poses, self._colliding)
        overlaps = self._engine.overlaps()
        if touching := [(a, b) for a, b in overlaps if a.role == "link"]:
            self._engine.close()
            link, other = touching[0]
            if other.role == "link":
                raise robot.touching_itself(link.name, other.name)
            x, y, _ = scene.start
            raise scene.error_at(
                ["start"], f"at x {x:.2f}, y {y:.2f}, the robot's {link.name} starts inside {other.name}"
            )
        self.counter.excuse(overlaps)

    def close(self) -> None:
        self._engine.close()

    def state(self) -> RobotState:
        return self.kinematics.state(self.configuration, self.clock)

    def _show(self, world: WorldState) -> None:
        self.bodies.update(self.poses, self.world, world)
        self.world = world
