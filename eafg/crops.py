"""The crops of a run's instances, cut from its frames as they pass."""

import cv2
import numpy as np

from eafg_core import events
from eafg_core.perception.annotation import Image
from eafg_core.world.views import Box, View

_CLOSE_UP = (240, 180)


class Crops:
    """Event listener."""

    def __init__(self) -> None:
        self._colour: Image | None = None
        self._views: dict[str, tuple[View, ...]] = {}
        self._images: dict[tuple[int, ...], Image] = {}

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.FrameAnswered(frame=frame):
                self._colour = frame.colour
            case events.Perceived(index=index, instances=instances) if self._colour is not None:
                self._views |= {item.name: item.views for item in instances}
                for view in (view for item in instances for view in item.views if view.frame_index == index):
                    self._images[_key(view)] = close_up(self._colour, view.box)

    def of(self, label: str) -> list[tuple[View, Image]]:
        """An instance's views, the largest first, each with the part of its frame around it."""
        views = sorted(self._views.get(label, ()), key=lambda view: -view.pixels)
        return [(view, self._images[_key(view)]) for view in views if _key(view) in self._images]


def _key(view: View) -> tuple[int, ...]:
    """Without the name, since a view passes to the instance that its own is merged into."""
    return view.frame_index, view.box.left, view.box.top, view.box.right, view.box.bottom


def close_up(image: Image, box: Box | None) -> Image:
    """A crop around a bounding box, with the box drawn. With no box, the whole frame."""
    if box is not None:
        rows, columns = image.shape[:2]
        image = image.copy()
        cv2.rectangle(image, (box.left - 3, box.top - 3), (box.right + 3, box.bottom + 3), (255, 225, 0))
        wanted = max(120, 2 * (box.right - box.left), 8 * (box.bottom - box.top) // 3)
        width = min(wanted, columns, rows * 4 // 3)
        height = max(1, width * 3 // 4)
        left = min(max(0, (box.left + box.right - width) // 2), columns - width)
        top = min(max(0, (box.top + box.bottom - height) // 2), rows - height)
        image = image[top : top + height, left : left + width]
    return np.asarray(cv2.resize(image, _CLOSE_UP, interpolation=cv2.INTER_LINEAR), dtype=np.uint8)
