"""A need against an instance, by its views' scores and its measured shape. Its label means nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache

from eafg_core.evidence.household import Trait, is_listed, spoken, traits_of
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.matching import Match, sort_match, stands_in, unshown
from eafg_core.evidence.recognition import best_names, recognised, support, trait_share
from eafg_core.evidence.sizes import could_be, is_far_from, is_too_low, is_too_small
from eafg_core.evidence.words import listed, spelling_of
from eafg_core.reasoning.port import NamedInstance, Need, Requirements
from eafg_core.world.map import Map
from eafg_core.world.state import Item, WorldState

PROMISING = 0.1
"""The probability from which an instance is worth a closer look before the search goes on."""
_POSSIBLE = 0.05
"""The probability from which one of an instance's names leaves a doubt about the things that are related to it."""
_FAINT, _LIKELY = 0.01, 0.5
_UNHIDDEN = 0.15


@lru_cache(maxsize=256)
def phrases_of(need: Need) -> tuple[str, ...]:
    """What crops are scored against: the need's names, without numbers and without the adjectives for which one."""
    known = lexicon()
    which = known.qualities(need.which) | known.qualities(sense_of(need.name).modifiers, "colour")
    words = [word for word in spelling_of(need.name) if not word.isdigit()]
    # An adjective may be a noun too, as in `orange orange`.
    bare = [word for word in words[:-1] if known.quality([word]) not in which] + words[-1:]
    if "canned" in which and not known.package(bare[-1:]):
        bare.append("can")
    names = (words if known.thing(words) else bare, *map(spelling_of, need.aliases))
    return tuple(dict.fromkeys(spoken("_".join(name)) for name in names if name))


def unshown_by(need: Need, colour: str) -> set[str]:
    """The words for which one is meant that neither a yes for its phrases nor an instance's colour bears out."""
    return unshown(need, " ".join((*phrases_of(need), "canned")), colour)


def phrases_for(world_map: Map, requirements: Requirements) -> tuple[str, ...]:
    """Those of the needs, of the unwanted things, and of the containers that either is said to be in."""
    needs, places = requirements.needs + requirements.unwanted, {*world_map.regions, *world_map.fixtures}
    holders = (Need(place) for need in needs for place in need.at if place not in places)
    return tuple(dict.fromkeys(phrase for need in (*needs, *holders) for phrase in phrases_of(need)))


@lru_cache(maxsize=4096)
def instance_match(world_map: Map, need: Need, item: Item) -> Match:
    """Whether it is such a thing, whichever one is meant."""
    shape, phrases = item.shape_in(world_map), phrases_of(need)
    small = bool(need.least_size) and any(
        test(shape, item.views, need.least_size) for test in (is_too_small, is_too_low)
    )
    if not is_scored(item):
        kinds = [world_map.kinds[kind] for kind in need.kinds if kind in world_map.kinds]
        by_kind = any(could_be(shape, item.views, kind) for kind in kinds)
        return Match.UNSURE if by_kind or (not small and (need.least_size or not kinds)) else Match.NO
    fit = recognised(item.views, phrases)
    if fit is Match.NO and _related(need, item) >= _POSSIBLE:
        fit = Match.UNSURE
    if fit is Match.YES:
        return Match.UNSURE if small or all(is_far_from(shape, phrase) for phrase in phrases) else fit
    return Match.NO if small and promise(need, item) < PROMISING else fit


def instance_stands_in(world_map: Map, need: Need, item: Item) -> bool:
    """Whether it is surely such a thing in a wider sense, as an apple is a fruit."""
    name = sure_name(item)
    return bool(name) and is_a_sort(need, name) and not is_far_from(item.shape_in(world_map), name)


def name_match(need: Need, name: str) -> Match:
    """The need's phrases against a name of the list. Unlike a label, `bottle` is no yes for a `bleach bottle`."""
    return max((sort_match(Need(phrase), name, name) for phrase in phrases_of(need)), default=Match.UNSURE)


def is_named_otherwise(need: Need, item: Item) -> bool:
    """Whether it is a yes for a name that the need is not, as a pear is no apple, whatever it scores as a fruit."""
    others = (score.name for score in best_names(item.views) if not name_match(need, score.name))
    return any(recognised(item.views, [name]) is Match.YES for name in others)


def is_a_sort(need: Need, name: str) -> bool:
    plain = (phrase for phrase in phrases_of(need) if not (sense_of(phrase).modifiers or sense_of(phrase).package))
    return any(stands_in(Need(phrase), name, name) for phrase in plain)


def promise(need: Need, item: Item) -> float:
    """The probability that it is such a thing, or one that is related to it."""
    return max(support(item.views, phrases_of(need)), _related(need, item))


def may_prove_to_be(need: Need, item: Item) -> bool:
    """Whether a better view of an unsure instance has a fair chance of a yes. A package's back says little."""
    if promise(need, item) >= _FAINT or not any(view.scores and view.hidden < _UNHIDDEN for view in item.views):
        return True
    packed = any(Trait.PACKAGED in traits_of(phrase) or not is_listed(phrase) for phrase in phrases_of(need))
    return packed and trait_share(item.views, Trait.PACKAGED) >= _POSSIBLE


def is_scored(item: Item) -> bool:
    return any(view.scores for view in item.views)


@lru_cache(maxsize=1024)
def sure_name(item: Item) -> str:
    """Its likeliest name, if that is a yes."""
    names = (score.name for score in best_names(item.views)[:1] if is_listed(score.name))
    return next((name for name in names if recognised(item.views, [name]) is Match.YES), "")


def named_instances(world: WorldState) -> tuple[NamedInstance, ...]:
    return tuple(
        NamedInstance(label, best_names(item.views)[:3], bool(sure_name(item)))
        for label, item in world.items.items()
        if not item.kind
    )


def described(item: Item) -> str:
    """For a sentence: `object_3 (mug)`, `object_4 (perhaps sponge)`, or the label alone."""
    if name := sure_name(item):
        return f"{item.name} ({name})"
    names = [score.name for score in best_names(item.views) if score.probability >= _LIKELY]
    return f"{item.name} (perhaps {names[0]})" if names else item.name


def with_scores(item: Item, phrases: Sequence[str] = ()) -> str:
    """For a sentence: `object_3 (mug 0.62 or cup 0.21)`, always with the score of the likeliest of the phrases."""
    if not is_scored(item):
        return item.name
    scores = {score.name: score.probability for score in best_names(item.views)[:2]}
    if phrases:
        asked = max(phrases, key=lambda phrase: support(item.views, [phrase]))
        scores.setdefault(asked, support(item.views, [asked]))
    return f"{item.name} ({listed((f'{name} {probability:.2g}' for name, probability in scores.items()), 'or')})"


def with_names(text: str, world: WorldState) -> str:
    """The text with each instance described where it is first spoken of, outside literals."""
    for item in (item for item in world.items.values() if not item.kind):
        first = re.search(rf"(?<![\w(]){re.escape(item.name)}(?![\w)])", text)
        if first and not text.startswith(" (", first.end()):
            text = text[: first.start()] + described(item) + text[first.end() :]
    return text


def _related(need: Need, item: Item) -> float:
    """The highest probability of a name that the lexicon does not tell from the need: a sort of it, or its like."""
    names = (score for score in best_names(item.views) if score.name not in phrases_of(need))
    return max((score.probability for score in names if name_match(need, score.name)), default=0.0)
