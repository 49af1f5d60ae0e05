"""The cookbook file: things, dishes, recipes and the words for them."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Annotated, Self

import pydantic

from eafg_core.errors import unknown
from eafg_core.evidence.words import words_of
from eafg_core.files import DATA, Spec, checked_name, error_at, find_file, one_or_many, read_yaml, validate
from eafg_core.files.fields import Facts, Word, Words
from eafg_core.world.literals import Literal

BLANK = re.compile(r"(\$\w*)")
"""In a recipe, what the goal's own words fill in."""

_Name = Annotated[Word, pydantic.AfterValidator(checked_name)]
_Names = Annotated[tuple[_Name, ...], one_or_many(str)]
_Phrases = Annotated[tuple[Annotated[str, pydantic.AfterValidator(str.lower)], ...], one_or_many(str)]


class Thing(Spec):
    """Something that a goal may call for."""

    kinds: _Names = ()
    """The object kinds that it may be. By default, the kind of its own name."""
    words: _Phrases = ()
    """Other words for it."""
    seasoning: bool = False
    """Whether it is sprinkled, and not put in."""
    out: bool = False
    """Whether it is more likely to stand in the open than in a store."""
    hollow: bool = False
    """Whether things can be put in it."""
    lid: bool = False
    """Whether it can be put on a container."""


_AnyThing = Annotated[Thing, pydantic.BeforeValidator(lambda value: value or {}, json_schema_input_type=Thing | None)]


class Dish(Spec):
    """What is made from the ingredients that the goal names, as in "make carrot and onion soup"."""

    vessel: _Name
    """The thing that they go in."""
    words: _Phrases = ()
    """Other words for it."""
    seasoning: _Names = ()
    """Things that are used when they are found, unless the goal says otherwise."""
    steps: Words = ()
    """Predicates about the vessel."""
    implied: Words = ()
    """Words for what the steps bring anyway."""


class WrittenRecipe(Spec):
    """A goal, spelt out."""

    say: _Phrases = ()
    """The goals that ask for it; by default its name. `$place` and `$thing` stand for the goal's own words."""
    needs: _Names = ()
    """The things without which the robot halts."""
    optional: _Names = ()
    """The things that are used when they are found."""
    steps: Annotated[Facts, pydantic.Field(min_length=1)]
    """What must hold at the end, in the order to do it: over those things, the blanks and the map's names."""

    @pydantic.model_validator(mode="after")
    def _has_sound_blanks(self) -> Self:
        used = {name for step in self.steps for name in Literal.parse(step).args if name.startswith("$")}
        for phrase in self.say or ("",):
            blanks = BLANK.findall(phrase)
            if strange := [name for name in (*blanks, *used) if not re.fullmatch(r"\$(place|thing)\d?", name)]:
                raise ValueError(f"{strange[0]} is no blank: use $place or $thing, with a digit after it for a second")
            if sorted(blanks) != sorted(used):
                raise ValueError(f"each phrase of `say` must have each blank of `steps` once, unlike {phrase!r}")
        if len({*self.needs, *self.optional}) < len(self.needs + self.optional):
            raise ValueError("a thing is named twice; call a second one of a kind carrot_2, say")
        return self


class Cookbook(Spec):
    """What the `offline` reasoner knows. A user's file is added to the bundled one."""

    things: dict[_Name, _AnyThing] = pydantic.Field(default_factory=dict)
    """By name. A thing that is not listed is looked for by its name."""
    dishes: dict[_Name, Dish] = pydantic.Field(default_factory=dict)
    """By name, which is one word."""
    recipes: dict[_Name, WrittenRecipe] = pydantic.Field(default_factory=dict)
    """By name. They are tried before any other form of goal."""
    places: dict[Word, Word] = pydantic.Field(default_factory=dict)
    """Other words for what a map may hold."""
    containers: Words = ()
    """Words for what is no fixture, though things go in it."""
    filler: Words = ()
    """Words that change nothing."""
    measures: Words = ()
    """Amounts, which are passed over when `of` follows."""
    beyond: Words = ()
    """Words that the rules would get wrong. A goal that has one is refused, unless a recipe spells it out."""

    def telling(self, text: str) -> tuple[str, ...]:
        """The words of a text that tell something."""
        return tuple(word for word in words_of(text) if word not in self.filler)

    def unmeasured(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """The words without their amounts, such as `big pinch of`."""
        kept: list[str] = []
        for word in words:
            if word != "of" or not (kept and kept[-1] in self.measures):
                kept.append(word)
                continue
            while kept and kept[-1] in self.measures:
                kept.pop()
        return tuple(kept)

    def thing_called(self, words: tuple[str, ...]) -> str | None:
        return next((name for name, thing in self.things.items() if words in map(words_of, (name, *thing.words))), None)

    def dish_called(self, word: str) -> Dish | None:
        return next((dish for name, dish in self.dishes.items() if (word,) in map(words_of, (name, *dish.words))), None)


def plain(text: str) -> str:
    """A goal or a phrase in lower case, with no punctuation."""
    spelt = re.sub(r"[,;&+]", " and ", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(re.findall(r"[^\W_]+", spelt))


def load_cookbook(own: str | Path | None = None) -> Cookbook:
    """The bundled cookbook, with a user's file added. An entry of theirs replaces one of the same name."""
    if own is None:
        return _bundled()
    path = find_file("cookbook", own, {})
    added = validate(Cookbook, read_yaml(path), path)
    things = {name: each.model_copy(update={"kinds": each.kinds or (name,)}) for name, each in added.things.items()}
    merged = {
        key: {**ours, **theirs} if isinstance(ours, dict) else ours + theirs
        for (key, ours), (_, theirs) in zip(_bundled(), added.model_copy(update={"things": things}), strict=True)
    }
    book = added.model_copy(update=merged)
    for name, dish in added.dishes.items():
        if len(words_of(name)) > 1:
            raise error_at(["dishes", name], "a dish's name is one word; spell a longer one out under `recipes`", path)
        for key, thing in (("vessel", dish.vessel), *(("seasoning", each) for each in dish.seasoning)):
            if thing not in book.things:
                raise error_at(["dishes", name, key], unknown("thing", thing, book.things), path)
    return book


@cache
def _bundled() -> Cookbook:
    path = DATA / "cookbook.yaml"
    return validate(Cookbook, read_yaml(path), path)
