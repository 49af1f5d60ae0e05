"""Whether an instance with no cavity may hold or cover a thing, by its names and its shape, and what would tell."""

from functools import lru_cache

import numpy as np

from eafg_core.evidence.household import Trait, traits_of
from eafg_core.evidence.instances import sure_name
from eafg_core.evidence.lexicon import sense_of
from eafg_core.evidence.recognition import best_names
from eafg_core.perception.shape_completion import UNSEEN_TOP
from eafg_core.world.cavities import top_of
from eafg_core.world.kinds import Kind
from eafg_core.world.state import Item

_LIKELY = 0.25
"""The share of its likeliest names from which an instance is taken for a vessel or a cover."""
_NAMED, _AGREED = 0.15, 0.3
"""Its names count when one is as probable as the first, or all are packages or solids and add up to the second."""
_SQUAT = 1.25
"""A pot, a bowl and a lid are at least this many times as wide as high."""
_POT = 0.12, 0.12, 0.05
"""The least extents of one, in metres."""
_DOMED = 0.8
"""The most of its outline that is over half its height, for an upturned vessel. An upright one has nearly all."""
_SPOTS = 32
_LIDDED = frozenset({"pot", "casserole", "cauldron", "tureen", "pan", "wok", "lunchbox", "tupperware"})
"""What lies in one of these under its lid is lifted with it."""
_CONICAL = frozenset({"jug"})
"""One of these may be widest at its foot as it stands."""
_NARROW_MOUTHED = frozenset({"kettle", "teapot", "coffee_pot", "carafe", "vase", "funnel"})
"""These count as closed packages, unless an opening has been seen."""


def may_hold(item: Item) -> bool:
    """Whether it may be a vessel, and no package. With no names, its proportions tell."""
    if not _is_named(item):
        return _is_squat(item) or has_unseen_top(item)
    return _share(item, _names_with(item, Trait.CONTAINER)) >= _LIKELY


def may_cover(item: Item) -> bool:
    return _share(item, _names_with(item, Trait.COVER)) >= _LIKELY if _is_named(item) else _is_squat(item)


def lifting_tells(item: Item) -> bool:
    """Whether what it hides would stay behind, as under a plate or an upturned bowl, and not in a mug or a pot."""
    if _share(item, _LIDDED | _CONICAL) > _LIKELY or (has_unseen_top(item) and may_hold(item)):
        return False
    # A hat and a basket may hide things either way, but only the basket is made to stand with a load.
    vessels = _names_with(item, Trait.CONTAINER) - _names_with(item, Trait.COVER)
    may_be_shut = _share(item, vessels) >= _LIKELY or (not _is_named(item) and _is_as_big_as_a_pot(item))
    return not may_be_shut or (item.shape is not None and _is_domed(item.shape))


def has_unseen_top(item: Item) -> bool:
    return item.shape is not None and UNSEEN_TOP in item.shape.traits


def _is_named(item: Item) -> bool:
    chances = [score.probability for score in best_names(item.views)]
    agreed = sum(chances) >= _AGREED and not (_names_with(item, Trait.CONTAINER) or _names_with(item, Trait.COVER))
    return agreed or max(chances, default=0.0) >= _NAMED


def _names_with(item: Item, trait: Trait) -> frozenset[str]:
    """The things among its likeliest names that have a trait, less those that count as closed."""
    names = [score.name for score in best_names(item.views) if trait in traits_of(score.name)]
    # A box, a tub or a jar with no word on what it holds may well stand open.
    things = {sense_of(name).thing for name in names if has_unseen_top(item) or Trait.PACKAGED not in traits_of(name)}
    return frozenset(things) - _NARROW_MOUTHED - (frozenset() if _is_squat(item) or sure_name(item) else _LIDDED)


def _share(item: Item, things: frozenset[str]) -> float:
    """Of the probability of its likeliest names."""
    scores = best_names(item.views)
    own = sum(score.probability for score in scores if sense_of(score.name).thing in things)
    return own and own / sum(score.probability for score in scores)


def _is_squat(item: Item) -> bool:
    return item.shape is not None and item.shape.size[:2].max() >= _SQUAT * item.shape.size[2]


def _is_as_big_as_a_pot(item: Item) -> bool:
    return item.shape is not None and bool((item.shape.size >= _POT).all())


@lru_cache(maxsize=256)
def _is_domed(shape: Kind) -> bool:
    """Whether it narrows from its foot upward."""
    low, high = shape.vertices.min(axis=0), shape.vertices.max(axis=0)
    spots = low[:2] + (np.indices((_SPOTS, _SPOTS)).reshape(2, -1).T + 0.5) / _SPOTS * (high - low)[:2]
    tops = top_of(shape.body, spots)
    return bool(np.count_nonzero(tops > (low[2] + high[2]) / 2) <= _DOMED * np.count_nonzero(np.isfinite(tops)))
