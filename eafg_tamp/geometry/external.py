"""The seam at which another library can take the place of the compiled checks and the compiled path search."""

from eafg_core.world.transforms import Array
from eafg_tamp.geometry.configuration_space import Space
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Chain, Indices


class ExternalObstacles(Obstacles):
    """Obstacles that answer for themselves. Each method stands for the function of its name."""

    def free_rows(self, chain: Chain, body: Body, rows: Array, touched: Indices) -> int:
        raise NotImplementedError

    def free_poses(self, body: Body, path: Array, touched: Indices) -> int:
        raise NotImplementedError

    def line_is_free(self, space: Space, a: Array, b: Array) -> bool:
        raise NotImplementedError

    def connect(self, space: Space, start: Array, goal: Array, samples: Array) -> Array:
        raise NotImplementedError
