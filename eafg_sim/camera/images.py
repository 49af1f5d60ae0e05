"""What a renderer gives."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Images: TypeAlias = tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.int32]]
"""Colour, depth (0 where there is nothing) and the index of the body (or -1) at each pixel."""
