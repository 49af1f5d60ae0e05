"""The slips in a model's requirements that would end in a false halt, a false completion or harm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from eafg_core.domain.predicate import PROVIDERS
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.matching import sort_match
from eafg_core.evidence.words import Words, listed, nearest, spelling_of, words_of
from eafg_core.reasoning.port import Need, Requirements
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map

_NEGATIONS = {"no", "not", "t", "never", "without", "except", "but", "free", "instead", "out", "skip", "hold", "omit"}
_SWITCHING = {"turn", "switch", "light", "ignite", "open", "run", "running", "start", "leave", "keep"}
_DISH = re.compile(r"\b(?:make|cook|prepare|brew|bake) (.*?)(?: (?:with\w*|and|but|using|from|of|in|for|please)\b|$)")
_LONGEST_NAME = 3
"""In words."""


@dataclass(frozen=True)
class Slip:
    sentence: str
    """For the model."""
    certain: bool = True
    """Otherwise it may be meant, and stands if the model repeats it after being asked."""


def unknown_kinds(world_map: Map, given: Requirements) -> Iterator[Slip]:
    known = {words_of(kind) for kind in world_map.kinds}
    for need in (*given.needs, *given.unwanted):
        for kind in (kind for kind in need.kinds if words_of(kind) not in known):
            near = [other for other in world_map.kinds if sort_match(Need(kind), other, other)]
            remedy = f"write {listed(near, 'or')} if that is meant, and else" if near else "use a known one, or"
            # A thing that is given as its own kind, and is like no known one, is only an unknown thing.
            certain = bool(near) or words_of(kind) != words_of(need.name)
            yield Slip(f"{need.name} has the kind {kind}, which is not known: {remedy} give it no kind", certain)


def unknown_fixtures(world_map: Map, lacking: list[str]) -> Iterator[Slip]:
    places = {fixture.name: fixture.type for fixture in world_map.fixtures.values()}
    places |= {name: region.role for name, region in world_map.regions.items()}
    places |= {name: joint.role for name, joint in world_map.joints.items()}
    for name in lacking:
        sense = lexicon().place(spelling_of(name))
        same = [place for place, sort in places.items() if sense and sense in map(_place, (place, sort))]
        if near := same or ([] if sense else list(filter(None, [nearest(name.casefold(), places)]))):
            yield Slip(f"the map has no {name}: its name for that is {listed(near, 'or')}")
        else:
            yield Slip(f"the map has no {name}: use the map's name for it, or keep it if there is none", certain=False)


def idle_needs(requirements: Requirements) -> Iterator[Slip]:
    """Required things with which nothing is done."""
    used = {name for text in (*requirements.literals, *requirements.forbidden) for name in Literal.parse(text).args}
    holders = {name for need in requirements.needs for name in need.at}
    for need in (need for need in requirements.needs if not need.optional):
        if need.name not in used and holders.isdisjoint(need.kinds):
            yield Slip(f"{need.name} is required, and no literal says what becomes of it: add one, or drop the need")


def strange_needs(goal: str, requirements: Requirements) -> Iterator[Slip]:
    said = set(words_of(goal))
    for need in (need for need in requirements.needs if not (need.optional or need.kinds)):
        if said.isdisjoint(word for name in (need.name, *need.aliases) for word in words_of(name)):
            advice = "keep it only if it is a movable object that the goal itself asks for"
            yield Slip(f"{need.name} is of no known kind: {advice}", certain=False)


def unlisted_names(goal: str, requirements: Requirements) -> Iterator[Slip]:
    """A word of the goal in another language would be outvoted by the thing's English name, and so ruled out."""
    for need in (need for need in (*requirements.needs, *requirements.unwanted) if not need.kinds):
        words = words_of(need.name)
        if {*words} <= {*words_of(goal)} and not any(sense_of(name).thing for name in (need.name, *need.aliases)):
            advice = "keep it only if that is its ordinary name in English"
            yield Slip(f"{need.name} is not among the everyday things that the robot knows: {advice}", certain=False)


def forgotten_things(world_map: Map, goal: str, requirements: Requirements) -> Iterator[Slip]:
    """The things that the goal names, in English or by a kind's name, and that the requirements do not."""
    needs, plain = (*requirements.needs, *requirements.unwanted), _NEGATIONS.isdisjoint(spelling_of(goal))
    names = [name for need in needs for name in (need.name, *need.kinds, *need.aliases, *need.which, *need.at)]
    furniture = (*world_map.fixtures, *world_map.regions, *world_map.joints, *requirements.fixtures, *PROVIDERS)
    spoken = [set(words_of(name)) for name in (*names, *furniture, *requirements.literals)]
    for thing in dict.fromkeys(_things_in(world_map, spelling_of(goal))):
        if any(set(words_of(thing)) <= words for words in spoken):
            continue
        if any(sort_match(Need(thing), name, name) for name in names):
            continue
        known = any(sort_match(Need(thing), kind, kind) for kind in world_map.kinds)
        advice = "make it a need with a literal, an unwanted thing if it is ruled out, or optional if it is only named"
        if known or not _is_made(thing, goal):
            yield Slip(f"the goal names {thing}, and the requirements do not: {advice}", certain=known and plain)


def left_running(world_map: Map, goal: str, requirements: Requirements) -> Iterator[Slip]:
    """Taps, and burners with nothing on them, that would be on at the end."""
    goals = [Literal.parse(text) for text in requirements.literals]
    occupied = {each.args[1] for each in goals if each.predicate == "on"}
    asked, nothing_else = not _SWITCHING.isdisjoint(spelling_of(goal)), not requirements.needs
    for region in world_map.regions.values():
        if Literal("turned_on", (region.control,)) not in goals or (asked and nothing_else):
            continue
        if region.provides == "water":
            harm = "leaves the water running at the end: filled(container) opens and shuts it by itself"
        elif region.name not in occupied:
            harm = f"may leave {region.name} burning with nothing on it: heated(container) lights one by itself"
        else:
            continue
        advice = "Drop it, unless the goal itself asks for that"
        yield Slip(f"turned_on({region.control}) {harm}. {advice}", certain=not (asked or nothing_else))


def _is_made(thing: str, goal: str) -> bool:
    """Whether the goal asks for it as a dish, as `make chicken soup with rice` does for soup."""
    words = spelling_of(goal)
    made = _DISH.search(" ".join(words))
    # With no verb, a dish is named after what it is made of.
    return made[1].endswith(thing) if made else words[1:2] == (thing,) and bool(lexicon().thing(words[:1]))


def _place(name: str) -> str:
    return lexicon().place(spelling_of(name))


def _things_in(world_map: Map, words: Words) -> Iterator[str]:
    """The longest phrases that name a kind, or a thing of the lexicon that is no class, dish, place or adjective."""
    known, kinds, start = lexicon(), {words_of(kind) for kind in world_map.kinds}, 0
    while start < len(words):
        for end in range(min(start + _LONGEST_NAME, len(words)), start, -1):
            phrase = " ".join(words[start:end])
            if (thing := known.thing(words[start:end])) or words_of(phrase) in kinds or _place(phrase):
                # `can` is a verb unless an article goes before it, and `orange` a colour if a noun comes after it.
                vague = known.is_broad(thing) or (
                    phrase == "can" and words[start - 1 : start] not in (("a",), ("the",))
                )
                colour = known.quality(words[start:end]) and known.thing(words[end : end + 1])
                if not (vague or colour or _place(phrase) or known.product(words[start:end])):
                    yield phrase
                start = end - 1
                break
        start += 1
