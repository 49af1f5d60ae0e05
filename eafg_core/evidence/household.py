"""The list of household things: what each looks like, how small it may be, and whether it may hide another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import TypeAlias

from eafg_core.evidence.lexicon import Sense, Synonyms, lexicon, sense_of
from eafg_core.evidence.words import spelling_of
from eafg_core.files import DATA, read_yaml

Size: TypeAlias = tuple[float, float, float]
"""Extents in metres, the longest first."""

_SPILLING = ("hollow", "bottle", "carton", "jar", "shaker", "tub")
_SHRINKING = frozenset({"small", "short", "thin", "narrow", "flat", "toy", "broken", "half", "piece"})
"""Words after which a thing may be smaller than any ordinary one. So it may after a word of the group `state`."""


class Trait(StrEnum):
    CONTAINER = "container"
    """Something may lie inside."""
    COVER = "cover"
    """Something may lie under it."""
    UPRIGHT = "upright"
    """It may spill."""
    PACKAGED = "packaged"
    """It comes in a package."""


@dataclass(frozen=True)
class Guise:
    """One form that a thing comes in."""

    thing: str
    """Its name in the lexicon."""
    form: str
    """A shape such as `round`, or a package such as `can`."""
    packed: bool
    size: Size
    """The least."""
    caption: str
    """What a picture of it shows: `can of tuna`."""


@dataclass(frozen=True, eq=False)
class Household:
    guises: tuple[Guise, ...]
    traits: Mapping[Trait, frozenset[str]]
    any_size: frozenset[str]
    """The things that may be many times their least size."""
    rare: frozenset[str]


@cache
def household() -> Household:
    data = read_yaml(DATA / "household.yaml")
    guises = []
    for packed, forms, captions in ((False, data["loose"], data["described"]), (True, data["packed"], data["printed"])):
        special = {"_".join(spelling_of(name)): caption for name, caption in captions.items()}
        for form, sizes in forms.items():
            for millimetres, names in sizes.items():
                long, wide, thick = sorted((int(each) / 1000 for each in millimetres.split("x")), reverse=True)
                for thing in sorted(Synonyms(names).names):
                    caption = special.get(thing, caption_of(spoken(thing), form if packed else "")).format(form)
                    guises.append(Guise(thing, form, packed, (long, wide, thick), caption))
    traits = {Trait(name): frozenset(Synonyms(names).names) for name, names in data["traits"].items()}
    any_size, rare = (frozenset(Synonyms(data[key]).names) for key in ("any_size", "rare"))
    return Household(tuple(guises), traits, any_size, rare)


def spoken(thing: str) -> str:
    """The phrase for a name of the lexicon."""
    return thing.replace("_s_", "'s_").replace("_", " ")


def caption_of(phrase: str, package: str) -> str:
    return f"{package} of {phrase}" if package and package not in phrase.split() else phrase


@lru_cache(maxsize=4096)
def meaning_of(phrase: str) -> Sense:
    """As `sense_of`, but what is no food may come in a package too: a `bleach bottle` is bleach. `Canned` is a can."""
    known, sense = lexicon(), sense_of(phrase)
    if not sense.package and known.qualities(sense.modifiers, "state") == {"canned"}:
        return Sense(sense.thing, tuple(word for word in sense.modifiers if known.quality([word]) != "canned"), "can")
    contents = known.thing(sense.modifiers)
    if known.package([sense.thing]) and any(guise.packed for guise in _own_guises(contents)):
        return Sense(contents, package=sense.thing, plain=True)
    return sense


def is_listed(phrase: str) -> bool:
    """Whether it names a listed thing in listed words alone, and so is no misspelling."""
    known, sense = lexicon(), meaning_of(phrase)
    words = all(known.quality([word]) or known.thing([word]) or known.package([word]) for word in sense.modifiers)
    return (
        bool(guises_of(phrase)) and sense.thing not in known.unspoken and (words or bool(known.thing(sense.modifiers)))
    )


@lru_cache(maxsize=4096)
def guises_of(phrase: str) -> tuple[Guise, ...]:
    """The forms of such a thing: its own and its sorts', or else those of its class. None if it is not listed."""
    known, thing = lexicon(), meaning_of(phrase).thing
    if sorts := tuple(guise for guise in household().guises if known.is_a(guise.thing, thing)):
        return sorts
    classes = list(known.parents.get(thing, ()))
    for name in classes:
        if inherited := _own_guises(name):
            return inherited
        classes += known.parents.get(name, ())
    return ()


def least_size(phrase: str) -> Size | None:
    """The extents of the smallest ordinary such thing. None if the list cannot tell, as for a `mini jar`."""
    sense = meaning_of(phrase)
    if not is_listed(phrase) or may_shrink(sense.modifiers):
        return None
    # A wing will do for `chicken`, and any tin for a `can`.
    guises = (
        *guises_of(phrase),
        *(guise for guise in household().guises if guise.packed and guise.form == sense.thing),
    )
    if sense.package:
        # A `tea bag` is no box of tea.
        guises = tuple(guise for guise in guises_of(phrase) if guise.form == package_of(phrase))
    if not guises:
        return None
    long, wide, thick = map(min, zip(*(guise.size for guise in guises), strict=True))
    return long, wide, thick


def may_shrink(adjectives: Sequence[str]) -> bool:
    """Whether a thing that they describe may be smaller than any ordinary one."""
    words = {*adjectives, *lexicon().qualities(adjectives)}
    return bool(words & _SHRINKING or lexicon().qualities(words, "state") - {"raw", "whole", "organic", "canned"})


def package_of(phrase: str) -> str:
    """The package that the phrase names, as a form: `can`, for a `tin of tuna`."""
    package = meaning_of(phrase).package
    return lexicon().thing([package]) or package


def traits_of(phrase: str) -> frozenset[Trait]:
    """Those that such a thing may have. None for a thing that is not listed."""
    known, thing = lexicon(), meaning_of(phrase).thing
    guises = _own_guises(thing) or guises_of(phrase)
    forms = {guise.form for guise in guises}
    traits = {trait for trait, names in household().traits.items() if any(known.is_a(thing, name) for name in names)}
    if "hollow" in forms:
        traits.add(Trait.CONTAINER)
    if not forms.isdisjoint(_SPILLING):
        traits.add(Trait.UPRIGHT)
    if any(guise.packed for guise in guises):
        traits.add(Trait.PACKAGED)
    return frozenset(traits)


@lru_cache(maxsize=4096)
def _own_guises(thing: str) -> tuple[Guise, ...]:
    return tuple(guise for guise in household().guises if guise.thing == thing)
