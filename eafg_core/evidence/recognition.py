"""Whether an instance is what a phrase asks for, by the scores of its views: yes, no or unsure.

A yes rests on a view that the name wins clearly, and never on a mean alone: a package's bare sides say nothing of what
it holds, or say what such packages mostly hold. The thresholds were chosen on twelve YCB scans and on generated shapes.
Those with three values are for an instance that was seen well from one side, from two, and from more.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from eafg_core.evidence.household import Trait, guises_of, is_listed, meaning_of, package_of, traits_of
from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.matching import Match
from eafg_core.world.views import Score, View

_PLAIN, _CLEAR_WIN, _SECONDED = 0.9, 0.55, 0.3
"""A name's probability in a view that needs no other, in one that does, and in that other."""
_LEAD = 1.8
"""How many times as likely a name is as any rival, in a view that it wins."""
_OBJECTION, _PLAIN_OBJECTION = 0.5, 0.85
"""A rival's probability in another view that forbids a yes: after a clear win, and after a plain one."""
_COARSER = 1.5
"""A view whose pixels are larger by this factor is not as good as another."""
_MEAN = 0.8, 0.55, 0.4
"""The least mean probability of a loose thing, which looks like itself from most sides."""
_WIDEST_GAP = math.radians(140)
"""Between the views of a package that was seen all round. No label fits in it unseen."""
_NO, _NO_PACKAGED = (0.004, 0.008, 0.025), (0.0005, 0.002, 0.012)
"""The most probability, as a share of the best rival's. A package may have shown only its back."""
_PLAINLY_NOT = 0.0003
"""The same, with no good view."""
_SUPPORTED = 0.25
"""The probability in any one view that forbids a no."""
_KIN = 0.1
"""The share of a broader or an akin name's probability that counts against a no."""
_PACKED_ALIKE = 0.4
"""The share of the names' probability from which a thing is taken for the sort of package that theirs is."""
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


ERROR_RATE = ErrorRate(5, 570, 2, 380)


class _Reading(NamedTuple):
    """What one view says of a phrase."""

    view: View
    own: float
    rival: float
    """The probability of the likeliest name that the thing cannot have as well."""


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
    readings = [_reading(view, phrase, synonyms) for view in views if _counts(view)]
    wins = [each for each in readings if each.own >= max(_CLEAR_WIN, _LEAD * each.rival)]
    wins = [win for win in wins if not any(_objects(each, win) for each in readings)]
    if not wins:
        return False
    plain = any(win.own >= _PLAIN for win in wins)
    seconded = any(each.own >= _SECONDED and _are_apart(each.view, win.view) for each in readings for win in wins)
    if _may_be_packaged(phrase):
        return plain or (seconded and _is_seen_all_round(views))
    mean = _pooled(views)[phrase]
    return mean >= (_SECONDED if plain else _MEAN[max(_sides(views, _NEAR), 1) - 1 if seconded else 0])


def _reading(view: View, phrase: str, synonyms: Sequence[str]) -> _Reading:
    own = next((score.probability for score in view.scores if score.name == phrase), 0.0)
    rivals = (score for score in view.scores if score.name not in synonyms and not _may_be_both(phrase, score.name))
    # The list's names share out all the probability among themselves, also that of a phrase which is none of them.
    left = 1.0 if _is_a_name(phrase) else 1.0 - own
    shares = (min(score.probability, left if _is_a_name(score.name) else 1.0) for score in rivals)
    return _Reading(view, own, max(shares, default=0.0))


def _objects(other: _Reading, win: _Reading) -> bool:
    """Whether a view is as good as one that a name has won, and as clearly for a rival."""
    coarseness = other.view.pixel_size / max(win.view.pixel_size, 1e-9)
    least = _PLAIN_OBJECTION if win.own >= _PLAIN and coarseness * _COARSER > 1 else _OBJECTION
    return coarseness < _COARSER and other.rival >= max(least, other.own)


def _is_ruled_out(views: Sequence[View], phrase: str) -> bool:
    own = [(view, score.probability) for view in views for score in view.scores if score.name == phrase]
    asked = [view for view, _ in own]
    if not any(map(_counts, asked)) or any(_counts(view) and share >= _SUPPORTED for view, share in own):
        return False
    pooled = _pooled(asked)
    best = max(pooled.values())
    doubt = pooled[phrase] + _KIN * sum(share for name, share in pooled.items() if _is_kin(phrase, name))
    if not _may_be_packaged(phrase):
        return doubt < best * (_PLAINLY_NOT, *_NO)[_sides(asked, _NEAR)]
    if sides := _sides(asked, _READABLE):
        return doubt < best * _NO_PACKAGED[sides - 1] and not _may_have_a_label_unseen(asked, phrase)
    return best >= _SURE and trait_share(asked, Trait.PACKAGED) < _NO_PACKAGE and doubt < best * _PLAINLY_NOT


def _may_have_a_label_unseen(views: Sequence[View], phrase: str) -> bool:
    """Whether it is packed as the phrase's goods are, and has shown neither a plain label nor all its sides."""
    pooled, forms = _pooled(views), _packages(phrase)
    alike = sum(share for name, share in pooled.items() if name != phrase and _packages(name) & forms)
    is_read = any(_counts(view) and view.scores[0].probability >= _PLAIN_OBJECTION for view in views)
    return alike >= _PACKED_ALIKE * sum(pooled.values()) and not is_read and not _is_seen_all_round(views)


def _packages(phrase: str) -> set[str]:
    package = package_of(phrase)
    return {package} if package else {guise.form for guise in guises_of(phrase) if guise.packed}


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
    sides: list[View] = []
    for view in views:
        good = _counts(view) and view.hidden <= _CLEAR and view.pixel_size <= pixel_size
        if good and all(_are_apart(view, other) for other in sides):
            sides.append(view)
    return min(len(sides), len(_NO))


def _are_apart(a: View, b: View) -> bool:
    return abs(math.remainder(a.bearing - b.bearing, math.tau)) >= _OTHER_SIDE


def _is_seen_all_round(views: Sequence[View]) -> bool:
    bearings = sorted(view.bearing % math.tau for view in views if _counts(view) and view.pixel_size <= _READABLE)
    return bool(bearings) and max(b - a for a, b in pairwise([*bearings, bearings[0] + math.tau])) <= _WIDEST_GAP


def _is_a_name(phrase: str) -> bool:
    """Whether it is one of the list's, or a synonym, and says no more."""
    return is_listed(phrase) and not meaning_of(phrase).modifiers


def _may_be_packaged(phrase: str) -> bool:
    """A strange phrase may well name a package."""
    return bool(_packages(phrase)) or not guises_of(phrase)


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
