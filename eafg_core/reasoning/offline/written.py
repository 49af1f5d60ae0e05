"""The recipes that a cookbook spells out, with their blanks filled from a goal."""

import re

from eafg_core.evidence.words import words_of
from eafg_core.reasoning.offline.cookbook import BLANK, Cookbook, Thing, WrittenRecipe, plain
from eafg_core.reasoning.offline.destinations import destination
from eafg_core.reasoning.offline.recipe import LONGEST_NAME, Part, Recipe, parts_in
from eafg_core.reasoning.port import Layout
from eafg_core.world.literals import Literal

_FEW_WORDS = rf"\S+(?: \S+){{0,{LONGEST_NAME}}}"


def written_recipe(goal: tuple[str, ...], layout: Layout, cookbook: Cookbook) -> Recipe | None:
    """The first recipe that has a phrase for these words."""
    for name, written in cookbook.recipes.items():
        for phrase in written.say or (name,):
            if match := re.fullmatch(_pattern(phrase, cookbook), " ".join(goal)):
                said = {f"${blank}": tuple(words.split()) for blank, words in match.groupdict().items()}
                if recipe := _filled(written, said, layout, cookbook):
                    return recipe
    return None


def _pattern(phrase: str, cookbook: Cookbook) -> str:
    pieces = (
        f"(?P<{piece[1:]}>{_FEW_WORDS})" if piece.startswith("$") else " ".join(cookbook.telling(plain(piece)))
        for piece in BLANK.split(phrase)
    )
    return " ".join(filter(None, pieces))


def _filled(written: WrittenRecipe, said: dict[str, tuple[str, ...]], layout: Layout, book: Cookbook) -> Recipe | None:
    """None when a blank's words are more than one name."""
    steps = [Literal.parse(text) for text in written.steps]
    parts = [_part(name, book, optional=name in written.optional) for name in written.needs + written.optional]
    names, absent = {}, []
    for blank, words in said.items():
        if {"and", "with", "without", *book.beyond}.intersection(words):
            return None
        if blank.startswith("$thing"):
            named = parts_in(words, book, qualified=True)
            if not named or len(named) > 1:
                return None
            names[blank] = named[0].name
            parts += [part for part in named if part.name not in {other.name for other in parts}]
            continue
        upon = any(step.predicate == "on" and step.args[-1] == blank for step in steps)
        joint = next((joint.name for joint in layout.joints if {*words_of(joint.name)} == {*words}), "")
        place = ("", joint) if joint else destination(words, "on" if upon else "in", layout, book)
        names[blank] = place[1] if place else "_".join(words)
        absent += [] if place else [names[blank]]
    filled = (Literal(step.predicate, tuple(names.get(name, name) for name in step.args)) for step in steps)
    return Recipe(tuple(parts), tuple(filled), tuple(absent))


def _part(name: str, cookbook: Cookbook, *, optional: bool) -> Part:
    known = cookbook.thing_called(tuple(word for word in words_of(name) if not word.isdigit()))
    return Part(name, cookbook.things[known] if known else Thing(), optional)
