"""2D object detection by a vision-language model."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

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
from eafg_core.world.views import Score

_OTHER = "other"
_SCALE = 1000
"""Boxes are in thousandths of the picture, which a server may resize."""
_MOST_OBJECTS = 100
_LONGEST_NAME = 40
_SURE, _MAYBE = 0.99, 0.19
"""A model's words as probabilities. No number of views makes a yes of the second."""
_Edge = Annotated[float, pydantic.Field(ge=0, le=_SCALE)]


class VlmObjectDetector:
    def __init__(self, model: Model, texts: Prompts, settings: ModelSettings, kinds: Mapping[str, Kind]) -> None:
        self._model, self._settings, self._kinds = model, settings, kinds
        if not self._settings.max_images:
            raise InputError("the detector vlm shows the model a picture: --max-images must be at least 1")
        sizes = (f"- {name}: {' x '.join(f'{100 * x:.0f}' for x in kind.size)}" for name, kind in sorted(kinds.items()))
        self._texts, self._sizes = texts, "\n".join(sizes) or "(none)"

    def spot(self, image: NDArray[np.uint8], record: list[Exchange], phrases: Sequence[str] = ()) -> list[Spotted]:
        """Bounding boxes in pixels, each with its kind and its scores. Raises `NoUsableReply` when the model fails."""
        names = list(dict.fromkeys([*sorted(self._kinds), _OTHER]))
        choices: dict[str, Any] = {"items": {"type": "string", **({"enum": list(phrases)} if phrases else {})}}

        class DetectedBox(Reply):
            kind: str = pydantic.Field(json_schema_extra={"enum": list(names)})
            name: str = ""
            is_a: list[str] = pydantic.Field([], json_schema_extra=choices)
            may_be: list[str] = pydantic.Field([], json_schema_extra=choices)
            left: _Edge
            top: _Edge
            right: _Edge
            bottom: _Edge

            @pydantic.model_validator(mode="after")
            def _makes_sense(self) -> Self:
                if self.kind not in names:
                    raise ValueError(f"the kind must be one of {', '.join(names)}")
                if not {*self.is_a, *self.may_be} <= {*phrases}:
                    raise ValueError(f"is_a and may_be take only these words: {', '.join(phrases) or 'none'}")
                if self.right - self.left <= 1 or self.bottom - self.top <= 1:
                    raise ValueError(f"edges go from 0 to {_SCALE}, with right over left and bottom over top")
                return self

        class BoxList(Reply):
            objects: list[DetectedBox] = pydantic.Field(max_length=_MOST_OBJECTS)

        (height, width), zoom = image.shape[:2], self._settings.image_size / max(image.shape[:2])
        shown = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA)
        system = self._texts.fill("detect_system")
        text = self._texts.fill("detect", kinds=self._sizes, words=json.dumps(list(phrases), ensure_ascii=False))
        seen = self._model.ask(
            "detect", system, text, [np.asarray(shown, dtype=np.uint8)], BoxList, schema_of(BoxList), record
        )
        scale = np.tile([width - 1, height - 1], 2) / _SCALE
        spotted = []
        for x in seen.objects:
            box = Box(x.kind * (x.kind in self._kinds), *map(round, scale * (x.left, x.top, x.right, x.bottom)))
            scores = _scores(x.name, x.is_a, x.may_be, phrases)
            spotted += [Spotted(box, scores)] if box.name or scores else []
        return spotted


def _scores(name: str, is_a: Sequence[str], may_be: Sequence[str], phrases: Sequence[str]) -> tuple[Score, ...]:
    """A model that cannot name a thing has ruled nothing out."""
    if not (name := " ".join(name.lower().replace("_", " ").split())[:_LONGEST_NAME]):
        return ()
    said = dict.fromkeys(phrases, 0.0) | {name: _SURE} | dict.fromkeys(is_a, _SURE) | dict.fromkeys(may_be, _MAYBE)
    return tuple(Score(*each) for each in sorted(said.items(), key=lambda each: (-each[1], each[0] != name)))
