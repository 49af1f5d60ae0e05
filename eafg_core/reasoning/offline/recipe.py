"""What a goal calls for, and how the things in it are read."""

import itertools
import re
from dataclasses import dataclass

from eafg_core.evidence.words import words_of
from eafg_core.reasoning.offline.cookbook import Cookbook, Thing
from eafg_core.world.literals import Literal

LONGEST_NAME = 3
"""In words."""
_JOINS = {"and", "plus", "but", "of"}
_COUNTS = {"one": 1, "two": 2, "three": 3, "1": 1, "2": 2, "3": 3}


@dataclass(frozen=True)
class Part:
    """An object that a recipe calls for."""

    name: str
    thing: Thing
    optional: bool = False


@dataclass(frozen=True)
class Recipe:
    parts: tuple[Part, ...]
    steps: tuple[Literal, ...]
    """In order, over the names of the parts and of the map."""
    absent: tuple[str, ...] = ()
    """The places that the goal names and the map does not have."""


def parts_in(words: tuple[str, ...], cookbook: Cookbook, *, qualified: bool = False) -> list[Part] | None:
    """The things in a list such as `onion and two carrot`. Words that the cookbook lacks name a thing of their own."""
    text = f" {' '.join(words)} "
    for name, thing in cookbook.things.items():
        for phrase in thing.words:
            text = text.replace(f" {' '.join(words_of(phrase))} ", f" {name} ")
    parts: dict[str, Part] = {}
    for phrase in re.split(rf"\b(?:{'|'.join(sorted(_JOINS))})\b", text):
        item = tuple(phrase.split())
        count, item = (_COUNTS[item[0]], item[1:]) if item and item[0] in _COUNTS else (1, item)
        known = [cookbook.thing_called((word,)) for word in item]
        heads = list(itertools.takewhile(bool, known)) if all(known) or not qualified else []
        named, rest = [(name, cookbook.things[name]) for name in heads if name], item[len(heads) :]
        if len(rest) > LONGEST_NAME or any(word.isdigit() for word in rest[:1]):
            return None
        if rest:
            # A "red mug" is a mug, but a "sweet potato" is no potato: only a fetch takes the last word for the kind.
            named.append(("_".join(rest), cookbook.things[known[-1]] if qualified and known[-1] else Thing()))
        for name, thing in named:
            for number in range(1, count + 1):
                label = name if number == 1 else f"{name}_{number}"
                parts[label] = Part(label, thing)
    return list(parts.values())
