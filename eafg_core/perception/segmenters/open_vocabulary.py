"""The segmenter of `--detector open`: SAM 2.1 splits clumps, and SigLIP 2 names every segment."""

from dataclasses import replace

from eafg_core.perception.frame import Frame
from eafg_core.perception.segmenters.loading import SAM, SIGLIP, folder_of
from eafg_core.perception.segmenters.sam import Sam
from eafg_core.perception.segmenters.siglip import Namer
from eafg_core.perception.segmenters.splitting import split
from eafg_core.perception.segments import Prompts, Segmentation


class OpenSegmenter:
    """A `Segmenter`. Each model is a name on the hub or a folder, and `InputError` says at once if one is missing."""

    def __init__(self, sam: str | None = None, siglip: str | None = None) -> None:
        sam, siglip = SAM if sam is None else sam, SIGLIP if siglip is None else siglip
        # Fetched now, so that no download begins in the middle of a run.
        for model in (sam, siglip):
            folder_of(model)
        self._sam, self._namer = Sam(sam), Namer(siglip)

    def segment(self, frame: Frame, prompts: Prompts) -> Segmentation:
        """The singles in their order, and then the clumps' pieces."""
        segments = [*prompts.singles, *split(frame, prompts.clumps, self._sam.masks)]
        scores = self._namer.scores(frame.colour, segments, prompts.phrases) if segments else []
        return Segmentation(tuple(replace(each, scores=own) for each, own in zip(segments, scores, strict=True)))
