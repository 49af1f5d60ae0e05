"""Names for masked crops, from SigLIP 2: zero-shot classification against the household list and any phrases."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.segmenters import loading
from eafg_core.perception.segmenters.captions import captions_for, listed_captions, scores_from
from eafg_core.perception.segmenters.loading import SIGLIP
from eafg_core.perception.segmenters.text_embeddings import BUNDLED, TextEmbeddings, write
from eafg_core.perception.segments import Segment
from eafg_core.world.views import Score

_SCALE = 112.0
"""From a cosine to a logit. It is the default model's own."""
_BATCH = 8
_BACKGROUND = 255
_MARGIN = 1.15
"""A crop's side, over the mask's longer one."""


class Namer:
    """`model` is a name on the hub, or a folder. Raises `InputError` if it cannot be had."""

    def __init__(self, model: str = SIGLIP) -> None:
        self._vision = loading.load(model, "SiglipVisionModel")
        self._texts = TextEmbeddings(model)
        self._texts(prompts_of(listed_captions()))

    def scores(
        self, colour: NDArray[np.uint8], segments: Sequence[Segment], phrases: Sequence[str]
    ) -> list[tuple[Score, ...]]:
        """For each segment of an RGB image: the phrases' scores and the likeliest names', the best first."""
        if not segments:
            return []
        side = self._vision.network.config.image_size
        images = self.embedded([masked_crop(colour, segment, side) for segment in segments])
        logits = _SCALE * images @ self._texts(prompts_of(captions_for(phrases))).T
        return [scores_from(row, phrases) for row in logits]

    def embedded(self, crops: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        """A unit vector for each."""
        import torch

        vectors = []
        with torch.inference_mode():
            for start in range(0, len(crops), _BATCH):
                pixels = self._vision.tensor(np.stack(crops[start : start + _BATCH]).transpose(0, 3, 1, 2) / 127.5 - 1)
                pooled = self._vision.network(pixel_values=pixels).pooler_output
                vectors.append(torch.nn.functional.normalize(pooled.float()).cpu())
        return torch.cat(vectors).numpy()


def bundle_embeddings() -> None:
    """Writes the list's embeddings for the default model into the package."""
    texts, prompts = TextEmbeddings(SIGLIP), prompts_of(listed_captions())
    write(BUNDLED / texts.file_name, dict(zip(prompts, texts(prompts).astype(np.float16), strict=True)))


def prompts_of(captions: Sequence[str]) -> list[str]:
    return [f"a photo of {'an' if caption.startswith(tuple('aeiou')) else 'a'} {caption}." for caption in captions]


def masked_crop(colour: NDArray[np.uint8], segment: Segment, side: int) -> NDArray[np.uint8]:
    """The segment alone, in the middle of a plain square of so many pixels."""
    rows, columns = segment.mask.shape
    span = round(max(rows, columns) * _MARGIN) + 2
    top, left = (span - rows) // 2, (span - columns) // 2
    square = np.full((span, span, 3), _BACKGROUND, np.uint8)
    square[top : top + rows, left : left + columns][segment.mask] = colour[segment.window][segment.mask]
    resized = cv2.resize(square, (side, side), interpolation=cv2.INTER_CUBIC if span < side else cv2.INTER_AREA)
    return np.asarray(resized, np.uint8)
