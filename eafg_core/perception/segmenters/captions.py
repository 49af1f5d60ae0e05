"""From a crop's likeness to each caption to a probability for each name, with no name outvoted by its own kin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from eafg_core.evidence.household import caption_of, guises_of, household, least_size, meaning_of, package_of, spoken
from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.words import words_of
from eafg_core.world.views import Score

_KIN, _PACKAGE, _RARE = 0.3, 0.1, 0.25
"""How much a name counts against a phrase, in place of 1: if broader or akin, if its bare package, if seldom met."""
_LIKELIEST = 10


@dataclass(frozen=True, eq=False)
class Contest:
    """A phrase against the list."""

    captions: tuple[str, ...]
    """Its own, beyond the list's."""
    allies: NDArray[np.float64]
    """For each of the list's captions, how much it counts for the phrase."""
    rivals: NDArray[np.float64]
    """And how much against it."""
    like: NDArray[np.bool_]
    """Those whose size it may have."""


@cache
def listed_captions() -> tuple[str, ...]:
    return tuple(guise.caption for guise in household().guises)


def captions_for(phrases: Sequence[str]) -> list[str]:
    """The list's, and then each phrase's own."""
    return [*listed_captions(), *(caption for phrase in phrases for caption in _contest(phrase).captions)]


def scores_from(
    logits: NDArray[np.float32], size_odds: NDArray[np.float64], phrases: Sequence[str]
) -> tuple[Score, ...]:
    """For the phrases and the likeliest names, the best first. The logits are one crop's, for `captions_for`."""
    odds = np.exp(logits.astype(np.float64) - logits.max())
    listed, own = np.split(odds, [len(listed_captions())])
    listed *= size_odds
    names, owners = _names()
    shares = np.bincount(owners, listed * _commonness()) / (listed @ _commonness())
    scores = {names[index]: shares[index] for index in np.argsort(-shares, kind="stable")[:_LIKELIEST]}
    for phrase in phrases:
        contest = _contest(phrase)
        mine, own = np.split(own, [len(contest.captions)])
        favour = mine.sum() * size_odds[contest.like].max() + listed @ contest.allies
        scores[phrase] = favour / (favour + listed @ contest.rivals)
    return tuple(Score(name, float(scores[name])) for name in sorted(scores, key=lambda name: (-scores[name], name)))


@cache
def _names() -> tuple[list[str], NDArray[np.intp]]:
    """The listed names, and for each caption the index of its name."""
    names, owners = np.unique([spoken(guise.thing) for guise in household().guises], return_inverse=True)
    return names.tolist(), owners


@cache
def _commonness() -> NDArray[np.float64]:
    return np.array([_RARE if guise.thing in household().rare else 1.0 for guise in household().guises])


@lru_cache(maxsize=1024)
def _contest(phrase: str) -> Contest:
    known, sense, guises = lexicon(), meaning_of(phrase), household().guises
    thing, package = sense.thing, package_of(phrase)
    own = [guise for guise in guises_of(phrase) if package in ("", guise.form)]
    packages = {package} if package else {guise.form if guise.packed else "" for guise in own}
    allies, rivals = np.zeros(len(guises)), _commonness().copy()
    for index, guise in enumerate(guises):
        is_sort = known.is_a(guise.thing, thing) or (guise.packed and guise.form == thing)
        if is_sort and package in ("", guise.form):
            # A `tomato soup` must do better than any soup.
            allies[index], rivals[index] = (0.0, 1.0) if sense.modifiers else (1.0, 0.0)
        elif guise.thing in packages:
            rivals[index] = _PACKAGE
        elif is_sort or known.is_a(thing, guise.thing) or known.are_akin(thing, guise.thing):
            rivals[index] *= _KIN
    sized = least_size(phrase) and not known.qualities(sense.modifiers) - known.qualities(sense.modifiers, "colour")
    like = np.array([guise in own or not sized for guise in guises])
    # The list's own captions serve where they say the same.
    said = allies.any() and (words_of(phrase) == words_of(thing) or known.is_broad(thing))
    captions = () if said else tuple(sorted({caption_of(phrase, each) for each in packages or {""}}))
    return Contest(captions, allies, rivals, like)
