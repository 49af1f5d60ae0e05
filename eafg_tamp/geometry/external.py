"""The interface by which another library, such as MoveIt, replaces the collision checks and the motion planner."""

from eafg_core.world.kinematics import Chain
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.configuration_space import Space
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Indices


class ExternalObstacles(Obstacles):
    """Obstacles with their own checker and planner. Each method replaces the function of its name."""

    def free_rows(self, chain: Chain, body: Body, rows: Array, touched: Indices) -> int:
        raise NotImplementedError

    def free_poses(self, body: Body, path: Array, touched: Indices) -> int:
        raise NotImplementedError

    def line_is_free(self, space: Space, a: Array, b: Array) -> bool:
        raise NotImplementedError

    def connect(self, space: Space, start: Array, goal: Array, samples: Array) -> Array:
        raise NotImplementedError
