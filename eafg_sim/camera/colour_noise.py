"""A colour camera's faults, in the order in which light meets them: poor light, the lens's blur, the sensor's noise."""

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_sim.scenes.scene_spec import Faults


def degraded(exact: NDArray[np.uint8], faults: Faults, rng: np.random.Generator) -> NDArray[np.uint8]:
    """An RGB image as a camera with these faults gives it."""
    if not (faults.blur or faults.colour_noise or faults.light < 1):
        return exact
    image = exact * np.float32(faults.light)
    if faults.blur:
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), faults.blur), dtype=np.float32)
    if faults.colour_noise:
        image += rng.standard_normal(image.shape, dtype=np.float32) * np.float32(255 * faults.colour_noise)
    return np.rint(image.clip(0, 255)).astype(np.uint8)
