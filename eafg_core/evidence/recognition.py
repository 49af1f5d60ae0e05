"""Whether an instance is what a phrase asks for, by the scores of its views: yes, no or unsure.

The thresholds were chosen on twelve YCB scans and on generated shapes. Each has three values, for an instance that was
seen well from one side, from two, and from more: a poor view errs by chance, and several seldom err alike.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eafg_core.evidence.household import Trait, guises_of, meaning_of, package_of, traits_of
from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.matching import Match
from eafg_core.world.views import Score, View

_YES, _YES_PACKAGED = (0.8, 0.55, 0.35), (0.65, 0.35, 0.2)
"""The least probability. A package's bare sides score low for every name, so less is asked of it."""
_LEAD, _LEAD_AKIN = 1.1, 1.5
"""Short of the first of those, how many times as likely a yes is as any rival, and as one that is akin to it."""
_NO, _NO_PACKAGED = (0.004, 0.008, 0.025), (0.0005, 0.002, 0.012)
"""The most probability, as a share of the best rival's. A package may have shown only its back."""
_PLAINLY_NOT = 0.0003
"""The same, with no good view."""
_SUPPORTED = 0.25
"""The probability in any one view that forbids a no."""
_KIN = 0.1
"""The share of a broader or an akin name's probability that counts against a no."""
_SURE, _NO_PACKAGE = 0.3, 0.1
"""A thing is plainly no package when its best name has the first, and packaged goods have under the second."""

_CLEAR, _MOSTLY_CLEAR = 0.15, 0.35
"""The most of its outline that may be hidden in a good view, and in any that counts."""
_NEAR, _READABLE = 0.003, 0.0023
"""Metres a pixel in a good view, and in one of a package: 1.6 m and 1.2 m at a focal length of 525 pixels."""
_FEWEST_PIXELS = 150
_OTHER_SIDE = math.radians(25)
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class ErrorRate:
    """How often the true name was ruled out, of YCB things that no threshold was tuned on."""

    errors: int
    views: int
    set_errors: int
    sets: int
    """Of three views each, drawn from the nearer of the same views."""

    def __str__(self) -> str:
        single = f"{self.errors} of {self.views} single test views ({self.errors / self.views:.1%})"
        return f"{single}, and {self.set_errors} of {self.sets} sets of three ({self.set_errors / self.sets:.1%})"


ERROR_RATE = ErrorRate(5, 570, 5, 380)


def recognised(views: Sequence[View], phrases: Sequence[str]) -> Match:
    """The phrases are names for the same need. One that no view has a score for is never ruled out."""
    if any(_is_named(views, phrase, phrases) for phrase in phrases):
        return Match.YES
    return Match.NO if phrases and all(_is_ruled_out(views, phrase) for phrase in phrases) else Match.UNSURE


def support(views: Sequence[View], phrases: Sequence[str]) -> float:
    """The views' mean probability for the best of the phrases, to rank the instances in doubt."""
    pooled = _pooled(views)
    return max((pooled.get(phrase, 0.0) for phrase in phrases), default=0.0)


def best_names(views: Sequence[View]) -> tuple[Score, ...]:
    """The likeliest names over all the views, the best first."""
    ranked = sorted(_pooled(views).items(), key=lambda each: (-each[1], each[0]))
    return tuple(Score(*each) for each in ranked[:_NAMES_SHOWN])


def trait_share(views: Sequence[View], trait: Trait) -> float:
    """The share of the names' probability that lies with things of that trait. It is 1 where there is no score."""
    pooled = _pooled(views)
    total = sum(pooled.values())
    return sum(share for name, share in pooled.items() if trait in traits_of(name)) / total if total else 1.0


def _is_named(views: Sequence[View], phrase: str, synonyms: Sequence[str]) -> bool:
    pooled = _pooled(views)
    if phrase not in pooled or not any(map(_counts, views)):
        return False
    if pooled[phrase] >= _YES[0]:
        return True
    sides = _sides(views, _NEAR)
    least = (_YES_PACKAGED if sides and _is_packaged(phrase) else _YES)[max(sides, 1) - 1]
    rivals = (name for name in pooled if name not in synonyms and not _may_be_both(phrase, name))
    return pooled[phrase] >= least and all(
        pooled[phrase] >= pooled[name] * (_LEAD_AKIN if _is_kin(phrase, name) else _LEAD) for name in rivals
    )


def _is_ruled_out(views: Sequence[View], phrase: str) -> bool:
    own = [(view, score.probability) for view in views for score in view.scores if score.name == phrase]
    asked = [view for view, _ in own]
    if not any(map(_counts, asked)) or any(_counts(view) and share >= _SUPPORTED for view, share in own):
        return False
    pooled = _pooled(asked)
    best = max(pooled.values())
    doubt = pooled[phrase] + _KIN * sum(share for name, share in pooled.items() if _is_kin(phrase, name))
    # A strange phrase may well name a package.
    if not _is_packaged(phrase) and guises_of(phrase):
        return doubt < best * (_PLAINLY_NOT, *_NO)[_sides(asked, _NEAR)]
    if sides := _sides(asked, _READABLE):
        return doubt < best * _NO_PACKAGED[sides - 1]
    return best >= _SURE and trait_share(asked, Trait.PACKAGED) < _NO_PACKAGE and doubt < best * _PLAINLY_NOT


def _pooled(views: Sequence[View]) -> Mapping[str, float]:
    """Each name's mean probability, in which a near and whole view outweighs a poor one."""
    scored = [view for view in views if view.scores]
    weights = [max(view.pixels, 1) * (1.01 - view.hidden) / max(view.pixel_size, 1e-4) for view in scored]
    pooled: dict[str, float] = defaultdict(float)
    for view, weight in zip(scored, weights, strict=True):
        for score in view.scores:
            pooled[score.name] += score.probability * weight / sum(weights)
    return dict(pooled)


def _counts(view: View) -> bool:
    return bool(view.scores) and view.pixels >= _FEWEST_PIXELS and view.hidden <= _MOSTLY_CLEAR


def _sides(views: Sequence[View], pixel_size: float) -> int:
    """From how many bearings there is a good view that is at least so fine, up to three."""
    bearings: list[float] = []
    for view in views:
        good = _counts(view) and view.hidden <= _CLEAR and view.pixel_size <= pixel_size
        if good and all(abs(math.remainder(view.bearing - other, math.tau)) >= _OTHER_SIDE for other in bearings):
            bearings.append(view.bearing)
    return min(len(bearings), len(_YES))


def _is_packaged(phrase: str) -> bool:
    return bool(package_of(phrase)) or any(guise.packed for guise in guises_of(phrase))


def _may_be_both(phrase: str, name: str) -> bool:
    """As a thing is both `tuna` and a `can`, or an `apple` and a `fruit`, and not `pea soup` and `tomato soup`."""
    known, asked, other = lexicon(), meaning_of(phrase), meaning_of(name)
    if asked.modifiers and other.modifiers:
        return False
    packed = ((phrase, other.thing), (name, asked.thing))
    if any(guise.packed and guise.form == form for goods, form in packed for guise in guises_of(goods)):
        return True
    return known.is_a(asked.thing, other.thing) or known.is_a(other.thing, asked.thing)


def _is_kin(phrase: str, name: str) -> bool:
    """Whether a thing of that name might still be called so: a `mug` a `cup`, or a `soup` a `tomato soup`."""
    known, asked, other = lexicon(), meaning_of(phrase).thing, meaning_of(name).thing
    return name != phrase and (known.is_a(asked, other) or known.are_akin(asked, other))
