"""Names as words, so that `Salt Shakers` and `salt_shaker` compare equal."""

import re
from collections.abc import Iterable


def words_of(text: str) -> tuple[str, ...]:
    """The words of a name or a sentence, in lower case and with no plural ending."""
    return tuple(_stem(word) for word in re.findall(r"[^\W_]+", text.casefold()))


def spelt_as(name: str, known: Iterable[str]) -> str:
    """The known name that differs from `name` only in case and separators, or else `name` itself."""
    names = list(known)
    if name in names:
        return name
    return next((other for other in names if _bare(other) == _bare(name)), name)


def listed(names: Iterable[str], joined_by: str = "and") -> str:
    """Names for a sentence: `a, b and c`."""
    *first, last = list(names) or ["none"]
    return f"{', '.join(first)} {joined_by} {last}" if first else last


def _bare(name: str) -> str:
    return re.sub(r"[\s_'\"-]+", "", name.casefold())


def _stem(word: str) -> str:
    if word.endswith(("oes", "xes", "ches", "shes", "sses")):
        return word[:-2]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3:
        return word[:-1]
    return word
