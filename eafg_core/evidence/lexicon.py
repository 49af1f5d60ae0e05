"""The lexicon: everyday nouns with their synonyms and classes, and what a name such as `big_rice_bag` stands for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from eafg_core.evidence.words import Words, singular, spelling_of, words_of
from eafg_core.files import DATA, read_yaml

_PRODUCE = ("vegetable", "fruit", "meat", "seafood")
"""Food that is no longer quite itself in a package or a slice."""


class Synonyms:
    """From each phrase to the first of its synonyms, in snake_case. It reads `a/b, c`."""

    def __init__(self, *lists: str) -> None:
        entries = [entry.split("/") for text in lists for entry in text.split(",")]
        self.spelt = {spelling_of(phrase): "_".join(spelling_of(entry[0])) for entry in entries for phrase in entry}
        # A phrase that is listed in the singular keeps it: `pepper` is not `peppers`.
        self._stems = {tuple(map(singular, words)): name for words, name in self.spelt.items()} | self.spelt

    def __call__(self, words: Iterable[str]) -> str:
        """The name for these words, or an empty string."""
        spelt = tuple(words)
        return self.spelt.get(spelt) or self._stems.get(tuple(map(singular, spelt)), "")

    @property
    def names(self) -> set[str]:
        return set(self.spelt.values())


@dataclass(frozen=True)
class Sense:
    """What a name stands for."""

    thing: str = ""
    """Empty if the lexicon lacks the name's head."""
    modifiers: Words = ()
    package: str = ""
    plain: bool = False
    """Whether it is surely such a thing, as a `red_apple` is an apple and a `toy_apple` is not."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    thing: Synonyms
    quality: Synonyms
    place: Synonyms
    package: Synonyms
    product: Synonyms
    parents: Mapping[str, tuple[str, ...]]
    groups: Mapping[str, str]
    """For each quality, its group, such as `colour`."""
    akin: tuple[frozenset[str], ...]
    like: Mapping[str, frozenset[str]]
    unspoken: frozenset[str]

    def is_a(self, thing: str, other: str) -> bool:
        """Whether a thing is the other, or a sort of it."""
        return bool(thing) and (thing == other or any(self.is_a(each, other) for each in self.parents.get(thing, ())))

    def are_akin(self, thing: str, other: str) -> bool:
        return thing != other and any({thing, other} <= group for group in self.akin)

    def is_broad(self, thing: str) -> bool:
        """Whether it is a class, such as `vegetable`, that no list can exhaust."""
        return not {"food", "article"}.isdisjoint(self.parents.get(thing, ()))

    def qualities(self, words: Iterable[str], group: str = "") -> set[str]:
        """Those among the words, or only those of one group."""
        found = {self.quality([word]) for word in words} - {""}
        return {quality for quality in found if group in ("", self.groups[quality])}


@cache
def lexicon() -> Lexicon:
    data = read_yaml(DATA / "lexicon.yaml")
    parents: dict[str, tuple[str, ...]] = {}
    for parent, members in data["things"].items():
        for name in Synonyms(members).names:
            parents[name] = (*parents.get(name, ()), parent)
    return Lexicon(
        Synonyms(*data["things"].values()),
        Synonyms(*data["qualities"].values()),
        Synonyms(data["places"]),
        Synonyms(data["packages"]),
        Synonyms(data["products"]),
        parents,
        {name: group for group, text in data["qualities"].items() for name in Synonyms(text).names},
        tuple(frozenset(Synonyms(text).names) for text in data["akin"]),
        {"_".join(words_of(place)): frozenset(Synonyms(text).names) for place, text in data["like"].items()},
        frozenset(Synonyms(data["unspoken"]).names),
    )


@lru_cache(maxsize=4096)
def sense_of(name: str) -> Sense:
    """An English name's head comes last, but for a number, a package, or an adjective as in `mug_red`."""
    known, words = lexicon(), tuple(word for word in spelling_of(name) if not word.isdigit() and len(word) > 1)
    if thing := known.thing(words):
        return Sense(thing, plain=thing not in known.unspoken)
    if "of" in words[1:-1]:
        words = (*words[words.index("of") + 1 :], *words[: words.index("of")])
    rest, last = words[:-1], words[-1:]
    if rest and known.quality(last) and not known.quality(rest[-1:]) and (inner := sense_of(" ".join(rest))).thing:
        return _sense(inner.thing, (*inner.modifiers, *last), inner.package)
    if rest and known.package(last) and not known.quality(rest[-1:]):
        inner = sense_of(" ".join(rest))
        if known.is_a(inner.thing, "food"):
            return _sense(inner.thing, inner.modifiers, known.package(last))
    start = first_ending(words, known.thing)
    return Sense(modifiers=words) if start is None else _sense(known.thing(words[start:]), words[:start], "")


def first_ending(words: Words, is_known: Callable[[Words], object]) -> int | None:
    """Where the longest known ending of the words starts."""
    return next((start for start in range(len(words)) if is_known(words[start:])), None)


def _sense(thing: str, modifiers: Words, package: str) -> Sense:
    known = lexicon()
    if not known.is_a(thing, "food"):
        return Sense(thing, modifiers, plain="toy" not in modifiers and thing not in known.unspoken)
    altered = package and any(known.is_a(thing, each) for each in _PRODUCE)
    harmless = all(known.quality([word]) for word in modifiers) and not known.qualities(modifiers, "material")
    return Sense(thing, modifiers, package, plain=harmless and not altered)
