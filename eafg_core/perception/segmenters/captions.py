"""From a crop's likeness to each caption to a probability for each name, with no name outvoted by its own kin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from eafg_core.evidence.household import caption_of, guises_of, household, meaning_of, package_of, spoken
from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.words import words_of
from eafg_core.world.views import Score

_KIN = 0.2
"""How much a broader or an akin name counts against a phrase, where any other counts 1."""
_LIKELIEST = 8


@dataclass(frozen=True, eq=False)
class Contest:
    """A phrase against the list."""

    captions: tuple[str, ...]
    """Its own, beyond the list's."""
    allies: NDArray[np.float64]
    """For each of the list's captions, how much it counts for the phrase."""
    rivals: NDArray[np.float64]
    """And how much against it."""


@cache
def listed_captions() -> tuple[str, ...]:
    return tuple(guise.caption for guise in household().guises)


def captions_for(phrases: Sequence[str]) -> list[str]:
    """The list's, and then each phrase's own."""
    return [*listed_captions(), *(caption for phrase in phrases for caption in _contest(phrase).captions)]


def scores_from(logits: NDArray[np.float32], phrases: Sequence[str]) -> tuple[Score, ...]:
    """For the phrases and the likeliest names, the best first. The logits are one crop's, for `captions_for`."""
    odds = np.exp(logits.astype(np.float64) - logits.max())
    listed, own = np.split(odds, [len(listed_captions())])
    names, owners = _names()
    shares = np.bincount(owners, listed) / listed.sum()
    scores = {names[index]: shares[index] for index in np.argsort(-shares, kind="stable")[:_LIKELIEST]}
    for phrase in phrases:
        contest = _contest(phrase)
        mine, own = np.split(own, [len(contest.captions)])
        favour = mine.sum() + listed @ contest.allies
        scores[phrase] = favour / (favour + listed @ contest.rivals)
    return tuple(Score(name, float(scores[name])) for name in sorted(scores, key=lambda name: (-scores[name], name)))


@cache
def _names() -> tuple[list[str], NDArray[np.intp]]:
    """The listed names, and for each caption the index of its name."""
    names, owners = np.unique([spoken(guise.thing) for guise in household().guises], return_inverse=True)
    return names.tolist(), owners


@lru_cache(maxsize=1024)
def _contest(phrase: str) -> Contest:
    known, sense, guises = lexicon(), meaning_of(phrase), household().guises
    thing, package = sense.thing, package_of(phrase)
    forms = {package} if package else {guise.form if guise.packed else "" for guise in guises_of(phrase)}
    allies, rivals = np.zeros(len(guises)), np.ones(len(guises))
    for index, guise in enumerate(guises):
        is_one = known.is_a(guise.thing, thing) or (guise.packed and guise.form == thing)
        if is_one and not sense.modifiers:
            allies[index], rivals[index] = 1.0, 0.0
        elif not is_one and (
            known.is_a(thing, guise.thing) or known.are_akin(thing, guise.thing) or guise.thing in forms
        ):
            rivals[index] = _KIN
    if allies.any() and words_of(phrase) == words_of(thing):
        return Contest((), allies, rivals)
    return Contest(tuple(sorted({caption_of(phrase, form) for form in forms or {""}})), allies, rivals)
