"""2D object detection by a vision-language model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

import cv2
import numpy as np
import pydantic
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.frame import Box
from eafg_core.perception.segmenters.boxes import Spotted
from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.port import Exchange
from eafg_core.reasoning.vlm.model import Model
from eafg_core.reasoning.vlm.prompts import Prompts
from eafg_core.reasoning.vlm.replies import Reply
from eafg_core.reasoning.vlm.schemas import schema_of
from eafg_core.world.kinds import Kind

_OTHER = "other"
_SCALE = 1000
"""Boxes are in thousandths of the picture, which a server may resize."""
_MOST_OBJECTS = 100
_Edge = Annotated[float, pydantic.Field(ge=0, le=_SCALE)]


class VlmObjectDetector:
    def __init__(self, model: Model, texts: Prompts, settings: ModelSettings, kinds: Mapping[str, Kind]) -> None:
        self._model, self._settings, self._kinds = model, settings, kinds
        if not self._settings.max_images:
            raise InputError("the detector vlm shows the model a picture: --max-images must be at least 1")
        sizes = (f"- {name}: {' x '.join(f'{100 * x:.0f}' for x in kind.size)}" for name, kind in sorted(kinds.items()))
        self._system, self._text = texts.fill("detect_system"), texts.fill("detect", kinds="\n".join(sizes))

    def spot(self, image: NDArray[np.uint8], record: list[Exchange], phrases: Sequence[str] = ()) -> list[Spotted]:
        """Bounding boxes in pixels, each named by its kind. Raises `NoUsableReply` when the model fails."""
        names = list(dict.fromkeys([*sorted(self._kinds), _OTHER]))

        class DetectedBox(Reply):
            kind: str = pydantic.Field(json_schema_extra={"enum": list(names)})
            left: _Edge
            top: _Edge
            right: _Edge
            bottom: _Edge

            @pydantic.model_validator(mode="after")
            def _makes_sense(self) -> Self:
                if self.kind not in names:
                    raise ValueError(f"the kind must be one of {', '.join(names)}")
                if self.right - self.left <= 1 or self.bottom - self.top <= 1:
                    raise ValueError(f"edges go from 0 to {_SCALE}, with right over left and bottom over top")
                return self

        class BoxList(Reply):
            objects: list[DetectedBox] = pydantic.Field(max_length=_MOST_OBJECTS)

        (height, width), zoom = image.shape[:2], self._settings.image_size / max(image.shape[:2])
        shown = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA)
        seen = self._model.ask(
            "detect", self._system, self._text, [np.asarray(shown, dtype=np.uint8)], BoxList, schema_of(BoxList), record
        )
        across, down = (width - 1) / _SCALE, (height - 1) / _SCALE
        return [
            Spotted(
                Box(
                    x.kind, round(x.left * across), round(x.top * down), round(x.right * across), round(x.bottom * down)
                )
            )
            for x in seen.objects
            if x.kind in self._kinds
        ]
