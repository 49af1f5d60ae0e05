"""A goal as tokens, read from left to right. A token is passed only by a rule that accounts for it."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeAlias

from eafg_core.errors import InputError
from eafg_core.files import DATA, read_yaml

Tokens: TypeAlias = tuple[str, ...]
"""Words in lower case, and commas. A name in quotes or with underscores is one token."""

LONGEST_PHRASE = 6
"""In tokens."""
PREPOSITIONS = ("source", "upon", "into", "to")
_FILLER = ("filler", "additive", "hedge")
_SPELT_OUT = (
    (r"[\u2018\u2019]", "'"),
    (r"[\u201c\u201d\u00ab\u00bb`]|(?<!\w)'|'(?!\w)(?<!s')", '"'),
    (r"^\"([^\"]*)\"$", r"\1"),
    (r"\bw/o\b", "without"),
    (r"\bw/", "with "),
    (r"\bcan't\b", "cannot"),
    (r"n't\b", " not"),
    (r"\blet'?s\b", "let us"),
    (r"\b(i|we)'d\b", r"\1 would"),
    (r"\b(i|we)'ll\b", r"\1 will"),
    (r"\bi'm\b", "i am"),
    (r"\b(it|that)'s\b", r"\1 is"),
    (r"[&+]", " and "),
    (r"(?<=\D)/|/(?=\D)", " or "),
    (r"[,;:!?()\u2013\u2014]|\.(?!\w)|\s-+\s", " , "),
    (r"\b(left|right)[ -]hand(?:[ -]side)?\b", r"\1"),
    (r"\b(the (?:left|right)) side\b(?=\s*(?:$|,|in|on|to))", r"\1"),
)


class NotUnderstood(InputError):
    """Words of a goal that no rule accounts for."""

    def __init__(self, words: Iterable[str], hint: str = "") -> None:
        self.words, self.hint = " ".join(words).replace('"', ""), hint
        super().__init__(self.words)


@cache
def phrases() -> dict[str, frozenset[Tokens]]:
    """By their part in a sentence. The phrases that rule a thing out are under `without THING`."""
    data = dict(read_yaml(DATA / "phrases.yaml"))
    data |= {f"without {thing}": text for thing, text in data.pop("exclusions").items()}
    return {part: frozenset(tuple(each.split()) for each in text.split(",")) for part, text in data.items()}


@cache
def numbers() -> dict[str, int]:
    words = read_yaml(DATA / "phrases.yaml")["numbers"].split(",")
    return {word.strip(): value for value, word in enumerate(words, start=1)} | {"dozen": 12}


def tokens_of(text: str) -> Tokens:
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    for pattern, plainer in _SPELT_OUT:
        text = re.sub(pattern, plainer, text)
    found: list[str] = []
    for chunk in re.findall(r'"[^"]+"|\S+', text):
        whole = chunk.startswith(('"', "-")) or "_" in chunk or re.search(r"\d-\d", chunk)
        found += [chunk] if whole else filter(None, chunk.split("-"))
    return tuple(found)


class Sentence:
    def __init__(self, tokens: Iterable[str]) -> None:
        self.rest = tuple(tokens)
        """What has not been read."""

    def ahead(self, *parts: str, skip: int = 0) -> int:
        """The length of the longest phrase of those parts that comes next."""
        return self.longest(lambda tokens: any(tokens in phrases()[part] for part in parts), skip=skip)

    def longest(self, fits: Callable[[Tokens], object], *, skip: int = 0) -> int:
        rest = self.rest[skip:]
        return next((size for size in range(min(LONGEST_PHRASE, len(rest)), 0, -1) if fits(rest[:size])), 0)

    def take(self, *parts: str) -> str:
        """Read the longest phrase of those parts, and give its part, or an empty string if none comes next."""
        phrase = self.read(self.ahead(*parts))
        return next((part for part in parts if phrase in phrases()[part]), "")

    def read(self, count: int) -> Tokens:
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def take_word(self, word: str) -> bool:
        return bool(self.read(self.rest[:1] == (word,)))

    def take_all(self, *parts: str) -> bool:
        """Read commas and phrases of those parts for as long as they come."""
        before = self.rest
        while self.take_word(",") or self.take(*parts):
            pass
        return self.rest != before

    def search(self, part: str) -> Tokens:
        """The first phrase of that part that is anywhere ahead."""
        found = (self.rest[skip : skip + self.ahead(part, skip=skip)] for skip in range(len(self.rest)))
        return next(filter(None, found), ())

    def stuck(self, hint: str = "") -> NotUnderstood:
        """The error for the next word, or after an article, for the one that follows."""
        words = Sentence(token for token in self.rest if token != ",")
        article = words.ahead("definite", "indefinite")
        return NotUnderstood(words.rest[article:][:1] or words.rest[:1], hint)


def without_filler(
    tokens: Tokens, is_thing: Callable[[Tokens], object], is_place: Callable[[Tokens], object], own: Iterable[Tokens]
) -> Tokens:
    """The tokens without politeness and the like, and without the particle of `put it back in the sink`.

    A word that is part of a name stays. `own` is a cookbook's filler.
    """
    sentence, filler, kept = Sentence(tokens), {*own}.union(*(phrases()[part] for part in _FILLER)), list[str]()

    def ends_at(skip: int, *parts: str) -> bool:
        return sentence.rest[skip : skip + 1] in ((), (",",)) or sentence.ahead("join", *_FILLER, *parts, skip=skip) > 0

    while sentence.rest:
        name, idle = max(map(sentence.longest, (is_thing, is_place))), sentence.longest(filler.__contains__)
        if (closing := sentence.ahead("closing")) and ends_at(closing):
            idle = closing
        elif sentence.ahead("indoors") and sentence.longest(is_place, skip=1):
            idle = 1
        elif (sentence.ahead("particle") and ends_at(1, *PREPOSITIONS)) or (
            sentence.ahead("pointing") and sentence.ahead(*PREPOSITIONS, "particle", skip=1)
        ):
            idle = int(tuple(kept[-1:]) not in phrases()["definite"])
        if idle > name or (sentence.rest[0] == "," and kept[-1:] in ([], [","])):
            sentence.read(max(idle, 1))
        else:
            kept += sentence.read(max(name, 1))
    return tuple(kept[:-1] if kept[-1:] == [","] else kept)
