"""The cookbook file: things, dishes, recipes and the words for them."""

import re
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic

from eafg_core.errors import unknown
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.words import Words, nearest, singular, spelling_of, words_of
from eafg_core.files import DATA, Spec, checked_name, error_at, find_file, one_or_many, read_yaml, validate
from eafg_core.files.fields import Facts, Word
from eafg_core.world.literals import Literal

BLANK = re.compile(r"(\$\w*)")
"""In a recipe, what the goal's own words fill in."""


def _at_commas(values: list[Any]) -> list[Any]:
    """`bird, hen` is two words, though YAML reads it as one when it has no brackets."""
    pieces = (
        [each.strip() for each in re.split("[,;]", value)] if isinstance(value, str) else [value] for value in values
    )
    return [piece for each in pieces for piece in each if piece != ""]


def _keys_at_commas(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {word: meant for key, meant in value.items() for word in _at_commas([key])}


_COMMAS = pydantic.BeforeValidator(_at_commas)
_Name = Annotated[Word, pydantic.AfterValidator(checked_name)]
_Names = Annotated[tuple[_Name, ...], _COMMAS, one_or_many(str)]
_Phrase = Annotated[str, pydantic.AfterValidator(str.lower)]
_Words = Annotated[tuple[_Phrase, ...], _COMMAS, one_or_many(str)]


class Thing(Spec):
    """Something that a goal may call for."""

    kinds: _Names = ()
    """The object kinds that it may be. By default, those that its name stands for."""
    words: _Words = ()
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
    words: _Words = ()
    """Other words for it."""
    seasoning: _Names = ()
    """Things that are used when they are found, unless the goal says otherwise."""
    steps: _Names = ()
    """Predicates about the vessel."""
    implied: _Names = ()
    """Words for what the steps bring anyway."""


class WrittenRecipe(Spec):
    """A goal, spelt out."""

    say: Annotated[tuple[_Phrase, ...], one_or_many(str)] = ()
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
    places: Annotated[dict[Word, Word], pydantic.BeforeValidator(_keys_at_commas)] = pydantic.Field(
        default_factory=dict
    )
    """Other words for what a map may hold."""
    kept: dict[_Name, dict[_Name, Annotated[float, pydantic.Field(ge=0, le=1000)]]] = pydantic.Field(
        default_factory=dict
    )
    """For a thing or a class of things, how likely each place or sort of place is to hold it. It orders a search."""
    containers: _Names = ()
    """Words for what is no fixture, though things go in it."""
    filler: _Words = ()
    """Words that change nothing."""
    measures: _Words = ()
    """Amounts, which are passed over when `of` follows."""
    beyond: _Words = ()
    """Words that the rules would get wrong. A goal that has one is refused, unless a recipe spells it out."""

    @property
    def filler_phrases(self) -> list[tuple[str, ...]]:
        return [spelling_of(phrase) for phrase in self.filler]

    def thing_called(self, words: tuple[str, ...]) -> str | None:
        """The entry for these words. A plural with a meaning of its own, such as `peppers`, is not the singular's."""
        single, known = tuple(map(singular, words)), lexicon().thing
        for name, thing in reversed(self.things.items()):
            for phrase in (name, *thing.words):
                if words_of(phrase) == single and known(spelling_of(phrase)) == known(words):
                    return name
        return None

    def dish_called(self, word: str) -> Dish | None:
        said = words_of(word)
        return next((dish for name, dish in self.dishes.items() if said in map(words_of, (name, *dish.words))), None)


def load_cookbook(own: str | Path | None = None) -> Cookbook:
    """The bundled cookbook, with a user's file added. An entry of theirs replaces one of the same name."""
    if own is None:
        return _bundled()
    path = find_file("cookbook", own, {})
    added = validate(Cookbook, read_yaml(path), path)
    # A name with no value only makes it a word, and takes nothing from the bundled entry.
    things = {
        name: each if each.model_fields_set else _bundled().things.get(name, each)
        for name, each in added.things.items()
    }
    merged = {
        key: {**ours, **theirs} if isinstance(ours, dict) else ours + theirs
        for (key, ours), (_, theirs) in zip(_bundled(), added.model_copy(update={"things": things}), strict=True)
    }
    book = added.model_copy(update=merged)
    owners: dict[Words, str] = {}
    for name, word in ((name, word) for name, thing in added.things.items() for word in thing.words):
        if (owner := owners.setdefault(words_of(word), name)) != name:
            raise error_at(["things", name, "words"], f"{word!r} is a word for {owner} already", path)
    for name, dish in added.dishes.items():
        if len(words_of(name)) > 1:
            raise error_at(["dishes", name], "a dish's name is one word; spell a longer one out under `recipes`", path)
        for key, thing in (("vessel", dish.vessel), *(("seasoning", each) for each in dish.seasoning)):
            if thing not in book.things and not lexicon().thing(spelling_of(thing)):
                raise error_at(["dishes", name, key], unknown("thing", thing, book.things), path)
    return book


def check_kinds(own: str | Path, kinds: Collection[str], used: Collection[str]) -> None:
    """Raise for a kind in a user's file that is misspelt, or that a `used` thing rests on and may be a mistake.

    A file may serve several scenes, so a kind that this one plainly lacks is passed over, and its absence is real.
    """
    path = find_file("cookbook", own, {})
    added = validate(Cookbook, read_yaml(path), path)
    named = {word for name in used for word in words_of(name)}
    for name, thing in added.things.items():
        lacking = [kind for kind in thing.kinds if kind not in kinds and kind != name]
        needed = {*words_of(name)} <= named and len(lacking) == len(thing.kinds)
        for kind in lacking:
            foreign = sense_of(kind).thing and not any({*words_of(kind)} & {*words_of(each)} for each in kinds)
            if (needed and not foreign) or (nearest(kind, kinds) and not sense_of(kind).plain):
                raise error_at(["things", name, "kinds"], unknown("kind", kind, kinds), path)
    things = [*kinds, *added.things, *lexicon().thing.names]
    for title, recipe in added.recipes.items():
        for key, name in (
            *(("needs", each) for each in recipe.needs),
            *(("optional", each) for each in recipe.optional),
        ):
            strange = name in used and name.rstrip("_0123456789") not in things and not sense_of(name).thing
            if strange and (meant := nearest(name, things)):
                fault = f"unknown thing {name!r}. Did you mean {meant!r}? If not, list it under `things`"
                raise error_at(["recipes", title, key], fault, path)


def check_places(own: str | Path, places: Collection[str], is_place: Callable[[str], bool], goal: str) -> None:
    """Raise for a place in a user's file that the goal rests on, and that is neither on the map nor English."""
    path = find_file("cookbook", own, {})
    for phrase, meant in validate(Cookbook, read_yaml(path), path).places.items():
        used = any({*words_of(each)} <= {*words_of(goal)} for each in (phrase, meant))
        if not is_place(meant) and used:
            raise error_at(["places", phrase], unknown("place", meant, places), path)


@cache
def _bundled() -> Cookbook:
    path = DATA / "cookbook.yaml"
    return validate(Cookbook, read_yaml(path), path)
