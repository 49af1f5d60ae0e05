"""Where people keep what they use, by height alone. It orders a search, and never ends one."""

import numpy as np

from eafg_core.world.map import Region

_HEIGHTS, _WEIGHTS = (0.1, 0.3, 0.55, 1.3, 1.5, 1.8), (0.08, 0.2, 1.0, 1.0, 0.2, 0.05)
"""Metres, and the weight of a floor that high: most between knee and shoulder, where nobody stoops or stretches."""


def height_prior(region: Region) -> float:
    """A region's weight, from 0 to 1."""
    return float(np.interp(region.pose[2, 3], _HEIGHTS, _WEIGHTS))
