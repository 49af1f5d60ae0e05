"""Names for masked crops, from SigLIP 2: zero-shot classification against the household list and any phrases."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.segmenters import loading
from eafg_core.perception.segmenters.captions import captions_for, listed_captions, scores_from
from eafg_core.perception.segmenters.loading import SIGLIP
from eafg_core.perception.segmenters.masked_crop import masked_crop
from eafg_core.perception.segmenters.name_prior import Extents, size_odds
from eafg_core.perception.segmenters.text_embeddings import CaptionEmbeddings
from eafg_core.perception.segments import Segment
from eafg_core.world.views import Score

_SCALE = 112.0
"""From a cosine to a logit. It is the default model's own."""
_BATCH = 8


class Namer:
    """`model` is a name on the hub, or a folder. Raises `InputError` if it cannot be had."""

    def __init__(self, model: str = SIGLIP) -> None:
        self._vision = loading.load(model, "SiglipVisionModel")
        self._captions = CaptionEmbeddings(model)
        self._captions(listed_captions())

    def scores(
        self,
        colour: NDArray[np.uint8],
        segments: Sequence[Segment],
        phrases: Sequence[str],
        extents: Sequence[Extents | None] = (),
    ) -> list[tuple[Score, ...]]:
        """For each segment of an RGB image: the phrases' scores and the likeliest names', the best first.

        With the segments' `extents`, a name counts for less where such a thing is of another size.
        """
        if not segments:
            return []
        side = self._vision.network.config.image_size
        images = self.embedded([masked_crop(colour, segment, side) for segment in segments])
        logits = _SCALE * images @ self._captions(captions_for(phrases)).T
        sizes = extents or [None] * len(segments)
        return [scores_from(row, size_odds(size), phrases) for row, size in zip(logits, sizes, strict=True)]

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
    CaptionEmbeddings(SIGLIP).bundle(listed_captions())
