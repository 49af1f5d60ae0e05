"""A segmenter's masks over what depth alone made of a frame: they split, merge and name its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.instances.association import Part, spread, stepped
from eafg_core.perception.instances.proposals import FEWEST, Cloud, Pixels
from eafg_core.perception.instances.track import Track
from eafg_core.perception.segments import Segment
from eafg_core.perception.voxel_grid import Mask


def resegmented(
    cloud: Cloud, known: Mask, tracks: Mapping[str, Track], parts: Sequence[Part], segments: Sequence[Segment]
) -> list[Part]:
    """Some parts anew, by the masks. What none of them covers stays as depth had it.

    `known` are the pixels at which an instance had a surface before. `tracks` are the instances that may merge.
    """
    pixels, free, pieces = np.concatenate([part.pixels for part in parts]), np.zeros(len(known), np.bool_), list[Part]()
    free[pixels] = True
    for segment in sorted(segments, key=lambda each: int(each.mask.sum())):
        under = cloud.under(segment)
        if len(own := under[free[under]]) >= max(FEWEST / 2, len(under) / 2):
            free[own] = False
            pieces.append(Part(own, scores=segment.scores))
    if not pieces:
        return list(parts)
    pieces += [Part(part.pixels) for part in parts if free[part.pixels].all()]
    free[np.concatenate([piece.pixels for piece in pieces])] = False
    pieces += [Part(own) for own in cloud.clusters(np.flatnonzero(free)) if cloud.is_much(own) and _is_wide(cloud, own)]
    pieces = spread(cloud, pieces, pixels)
    if len(parts) == len(pieces) == 1:
        return [replace(parts[0], scores=pieces[0].scores)] if parts[0].name else list(stepped(cloud, pieces[0]))
    pieces = [each for piece in pieces for each in stepped(cloud, piece)]
    return _named(pieces, [part for part in parts if part.name], known, tracks)


def _is_wide(cloud: Cloud, pixels: Pixels) -> bool:
    """False for the fringe that a mask leaves round an object."""
    mask = np.pad(cloud.segment(pixels).mask, 1).view(np.uint8)
    return bool(cv2.erode(mask, np.ones((5, 5), np.uint8)).sum() >= 0.15 * len(pixels))


def _may_merge(a: Track | None, b: Track | None) -> bool:
    return a is not None and b is not None and a.may_be_one_with(b, again=True)


def _named(pieces: Sequence[Part], olds: Sequence[Part], known: Mask, tracks: Mapping[str, Track]) -> list[Part]:
    """Each instance goes on as the piece that has most of its pixels. Others that have many split from it."""
    parts, was = list(pieces), np.full(len(known), -1)
    for number, old in enumerate(olds):
        was[old.pixels[known[old.pixels]] if known[old.pixels].any() else old.pixels] = number
    counts: NDArray[np.intp] = np.array([np.bincount(was[p.pixels] + 1, minlength=len(olds) + 1)[1:] for p in pieces])
    for number, old in sorted(enumerate(olds), key=lambda pair: -counts[:, pair[0]].max()):
        heir = parts[place := int(counts[:, number].argmax())]
        if not heir.name:
            parts[place] = replace(heir, name=old.name, absorbs=old.absorbs)
        elif heir.scores and _may_merge(tracks.get(heir.name), tracks.get(old.name)):
            parts[place] = replace(heir, absorbs=(*heir.absorbs, old.name, *old.absorbs))
        else:
            # One mask over two instances that depth has told apart: the scores are of neither.
            parts[place] = replace(heir, pixels=np.setdiff1d(heir.pixels, old.pixels), scores=())
            parts.append(replace(old, pixels=np.intersect1d(heir.pixels, old.pixels)))
    for number, part in enumerate(parts[: len(pieces)]):
        if not part.name and olds and counts[number].max() >= max(FEWEST, 0.3 * len(part.pixels)):
            parts[number] = replace(part, parent=olds[int(counts[number].argmax())].name)
    return [part for part in parts if len(part.pixels)]
