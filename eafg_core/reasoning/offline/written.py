"""The recipes that a cookbook spells out, with their blanks filled from a goal."""

import re
from dataclasses import replace

from eafg_core.evidence.words import singular, spelling_of
from eafg_core.reasoning.offline.cookbook import BLANK, WrittenRecipe
from eafg_core.reasoning.offline.destinations import Places
from eafg_core.reasoning.offline.fetching import Fetching
from eafg_core.reasoning.offline.noun_phrases import counted, read_amount, read_name
from eafg_core.reasoning.offline.recipe import Part, Recipe
from eafg_core.reasoning.offline.sentence import NotUnderstood, Sentence, Tokens, tokens_of, without_filler
from eafg_core.reasoning.offline.things import Things
from eafg_core.reasoning.port import Need
from eafg_core.world.literals import Literal

_IDLE = ("definite", "indefinite", "praise")
"""The parts of a sentence that matter in neither a recipe's phrase nor a goal that asks for it."""


def written_recipe(goal: Tokens, things: Things, places: Places) -> Recipe | None:
    """The first recipe that has a phrase for these words. If only its blanks are not understood, that is raised."""
    faults = []
    for name, written in things.book.recipes.items():
        for phrase in written.say or (name.replace("_", " "),):
            if (said := _blanks(Sentence(goal), _pieces(phrase, things, places))) is not None:
                try:
                    return _filled(written, said, things, places)
                except NotUnderstood as fault:
                    faults.append(fault)
    if faults:
        raise faults[0]
    return None


def _pieces(phrase: str, things: Things, places: Places) -> list[str]:
    """A phrase's blanks, and its words that matter."""
    spaced = BLANK.sub(r" \1 ", phrase)
    sentence = Sentence(without_filler(tokens_of(spaced), things.knows, places.is_word, things.book.filler_phrases))
    pieces: list[str] = []
    while sentence.take_all(*_IDLE) or sentence.rest:
        pieces += sentence.read(1)
    return pieces


def _blanks(sentence: Sentence, pieces: list[str]) -> dict[str, Tokens] | None:
    """The words for each blank, if the sentence is those pieces."""
    if pieces and pieces[0].startswith("$"):
        for size in range(1, len(sentence.rest) + 1):
            if (later := _blanks(Sentence(sentence.rest[size:]), pieces[1:])) is not None:
                return {pieces[0]: sentence.rest[:size], **later}
        return None
    while not (pieces and sentence.rest and _same(sentence.rest[0], pieces[0])):
        if not (sentence.take_word(",") or sentence.take(*_IDLE) or (pieces and sentence.take("homely", "it"))):
            if pieces[:1] == ["and"] and sentence.rest:
                return _blanks(sentence, pieces[1:])
            return None if pieces or sentence.rest else {}
    return _blanks(Sentence(sentence.rest[1:]), pieces[1:])


def _same(token: str, piece: str) -> bool:
    return re.sub(r"\W", "", singular(token)) == re.sub(r"\W", "", singular(piece))


def _filled(written: WrittenRecipe, said: dict[str, Tokens], things: Things, places: Places) -> Recipe:
    steps = [Literal.parse(text) for text in written.steps]
    parts = [_part(name, things, optional=name in written.optional) for name in written.needs + written.optional]
    names, absent = {}, list[str]()
    for blank, words in said.items():
        sentence = Sentence(words)
        if blank.startswith("$thing"):
            amount = read_amount(sentence)
            part, run = read_name(sentence, things)
            part = counted(part, amount, run, plural_is_all=True)
            parts = [*(other for other in parts if other.name != part.name), part]
            names[blank] = part.name
        else:
            upon = any(step.predicate == "on" and step.args[-1] == blank for step in steps)
            words = Fetching(sentence, things, places).place_words()
            names[blank] = places.joint(words) or _place(words, "upon" if upon else "", places, absent)
        if sentence.rest:
            raise sentence.stuck()
    filled = (Literal(step.predicate, tuple(names.get(name, name) for name in step.args)) for step in steps)
    return Recipe(tuple(parts), tuple(filled), tuple(absent))


def _place(words: Tokens, relation: str, places: Places, absent: list[str]) -> str:
    """Its name. One that the map lacks is added to `absent`."""
    if found := places.find(words, relation):
        return found[0].name
    if not (name := places.absent(words)):
        raise NotUnderstood([word for word in words if singular(word) not in places.vocabulary][:1] or words)
    absent.append(name)
    return name


def _part(name: str, things: Things, *, optional: bool) -> Part:
    """A thing that the recipe lists. A number after its name only makes it a second one."""
    words = spelling_of(name)
    words = words[:-1] if words[1:] and words[-1].isdigit() and not things.knows(words) else words
    part = things.named(words)
    need = Need(name) if part.doubt else part.need
    return Part(replace(need, name=name, optional=optional, understood=not part.doubt))
