"""Whether an instance is what a phrase asks for, by the scores of its views: yes, no or unsure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from eafg_core.evidence.household import Trait, traits_of
from eafg_core.evidence.matching import Match
from eafg_core.world.views import Score, View

_YES = 0.9
_NO = 0.001
_MOST_HIDDEN = 0.1
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class ErrorRate:
    """How often a single view ruled out the true name of a thing that no threshold was tuned on."""

    errors: int
    views: int

    def __str__(self) -> str:
        return f"{self.errors} of {self.views} test views ({self.errors / self.views:.1%})"


ERROR_RATE = ErrorRate(17, 106)


def recognised(views: Sequence[View], phrases: Sequence[str]) -> Match:
    """The phrases are names for the same need. One that no view has a score for is never ruled out."""
    return max((_recognised(views, phrase) for phrase in phrases), default=Match.UNSURE)


def support(views: Sequence[View], phrases: Sequence[str]) -> float:
    """The views' mean probability for the best of the phrases, to rank the instances in doubt."""
    return max((score.probability for score in _pooled(views) if score.name in phrases), default=0.0)


def best_names(views: Sequence[View]) -> tuple[Score, ...]:
    """The likeliest names over all the views, the best first."""
    return _pooled(views)[:_NAMES_SHOWN]


def trait_share(views: Sequence[View], trait: Trait) -> float:
    """The share of the names' probability that lies with things of that trait. It is 1 where there is no score."""
    scores = _pooled(views)
    total = sum(score.probability for score in scores)
    return sum(score.probability for score in scores if trait in traits_of(score.name)) / total if total else 1.0


def _recognised(views: Sequence[View], phrase: str) -> Match:
    scored = [view for view in views if any(score.name == phrase for score in view.scores)]
    probability = support(scored, [phrase])
    if probability >= _YES:
        return Match.YES
    return Match.NO if probability < _NO and any(view.hidden < _MOST_HIDDEN for view in scored) else Match.UNSURE


def _pooled(views: Sequence[View]) -> tuple[Score, ...]:
    scored = [view for view in views if view.scores]
    total = sum(view.pixels for view in scored)
    pooled: dict[str, float] = defaultdict(float)
    for view in scored:
        for score in view.scores:
            pooled[score.name] += score.probability * view.pixels / total
    return tuple(Score(*each) for each in sorted(pooled.items(), key=lambda each: (-each[1], each[0])))
