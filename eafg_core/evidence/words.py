"""Names as words, so that `Salt Shakers` and `salt_shaker` compare equal."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

Words: TypeAlias = tuple[str, ...]

_IRREGULAR = {
    "knives": "knife",
    "loaves": "loaf",
    "leaves": "leaf",
    "halves": "half",
    "shelves": "shelf",
    "scarves": "scarf",
    "geese": "goose",
    "mice": "mouse",
    "shoes": "shoe",
    "chilies": "chili",
    "chillies": "chilli",
    "octopuses": "octopus",
    "thermoses": "thermos",
    "thermos": "thermos",
    **{f"{word}s": word for word in ("cookie", "veggie", "smoothie", "brownie", "quiche", "brioche")},
}
_MISSPELT = 0.8
"""How like a word another must be to pass for a slip of the hand."""


@lru_cache(maxsize=4096)
def spelling_of(text: str) -> Words:
    """The words and the numbers of a name or a sentence, in lower case. Many scripts write their vowels as marks."""
    runs = itertools.groupby(unicodedata.normalize("NFKC", text).casefold(), _sort_of)
    return tuple("".join(run) for sort, run in runs if sort)


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """The words of a name or a sentence, in lower case and with no plural ending."""
    return tuple(map(singular, spelling_of(text)))


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("oes", "xes", "ches", "shes", "sses")):
        return word[:-2]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3:
        return word[:-1]
    return word


def spelt_as(name: str, known: Iterable[str]) -> str:
    """The known name that differs from `name` only in case and separators, or else `name` itself."""
    names = list(known)
    if name in names:
        return name
    return next((other for other in names if _bare(other) == _bare(name)), name)


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word of which this may be a misspelling, if there is one."""
    options = list(known)
    swapped = [other for other in options if sorted(other) == sorted(word) and other[0] == word[0]]
    return next(iter(swapped or difflib.get_close_matches(word, options, n=1, cutoff=_MISSPELT)), "")


def listed(names: Iterable[str], joined_by: str = "and") -> str:
    """Names for a sentence: `a, b and c`."""
    *first, last = list(names) or ["none"]
    return f"{', '.join(first)} {joined_by} {last}" if first else last


def some_of(names: Iterable[str], joined_by: str = "and", most: int = 12) -> str:
    """As `listed`, but a long list ends in a count: `a, b and 30 more`."""
    every = list(names)
    return listed(every if len(every) <= most else [*every[: most - 2], f"{len(every) - most + 2} more"], joined_by)


def _sort_of(character: str) -> str:
    return {"L": "letter", "M": "letter", "N": "digit"}.get(unicodedata.category(character)[0], "")


def _bare(name: str) -> str:
    return re.sub(r"[\s_'\"-]+", "", name.casefold())
