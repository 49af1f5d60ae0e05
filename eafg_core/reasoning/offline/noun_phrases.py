"""Noun phrases: how many, which one, and of what."""

from dataclasses import dataclass, replace

from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.words import singular, spelling_of
from eafg_core.reasoning.offline.recipe import Part
from eafg_core.reasoning.offline.sentence import NotUnderstood, Sentence, Tokens, numbers, phrases
from eafg_core.reasoning.offline.things import Things

MOST = 50
"""The greatest count."""
_ENDS = (
    *("join", "either", "but", "definite", "indefinite", "every", "both", "called", "upon", "into", "to", "source"),
    *("being", "add", "drop", "deny", "except", "instead", "free", "out", "in_it", "it"),
)
"""The parts of a sentence that no name runs into."""


@dataclass(frozen=True)
class Amount:
    """What the words before a noun say."""

    count: int = 0
    """0 if they give none."""
    every: bool = False
    many: bool = False
    both: bool = False
    definite: bool = False
    some: bool = False
    stated: bool = False
    """Whether there is a number, a measure or `some`."""


def read_amount(sentence: Sentence) -> Amount:
    if (size := sentence.ahead("ambiguous")) and not _goes_on(sentence.rest[size : size + 1]):
        raise NotUnderstood(sentence.rest[:size], "That may be one of two things: use a more exact name.")
    pair = sentence.ahead("two")
    if "pair" in sentence.rest[:pair] and any(sentence.ahead("paired", skip=pair + skip) for skip in (0, 1)):
        sentence.read(pair)
        return Amount(1, stated=True)
    whole = sentence.take("every", "both", "many", "one", "two")
    before = sentence.rest
    article = sentence.take("definite", "indefinite")
    stated = whole in ("many", "one", "two") or (article == "indefinite" and before[0] in ("some", "a", "an"))
    count = {"one": 1, "two": 2}.get(whole, 0)
    word = next(iter(sentence.rest), "")
    if not count and len(sentence.rest) > 1 and (word in numbers() or word.isdecimal()):
        count = numbers().get(word) or int(word)
        if not 0 < count <= MOST:
            raise sentence.stuck(f"A count is from 1 to {MOST}.")
        sentence.read(1)
        if sentence.take_word("of"):
            sentence.take("definite")
            article = ""
    return Amount(
        count,
        whole == "every" and not count,
        whole == "many",
        whole == "both",
        article == "definite",
        before[:1] == ("some",),
        stated or bool(count),
    )


def _goes_on(word: Tokens) -> bool:
    """Whether a word carries a name on, as `mill` does after `pepper`."""
    return bool(lexicon().thing(word) or lexicon().package(word))


def read_run(sentence: Sentence, things: Things) -> Tokens:
    """The nouns and adjectives up to the next small word, which a known name such as `clove of garlic` may span."""
    run: Tokens = ()
    while sentence.rest and sentence.rest[0] != ",":
        name = sentence.longest(things.knows)
        if name <= sentence.ahead(*_ENDS) > 0 or (not name and sentence.rest[0] in things.book.beyond):
            break
        if name or not sentence.take("praise"):
            run += sentence.read(max(name, 1))
    return run


def read_name(sentence: Sentence, things: Things) -> tuple[Part, Tokens]:
    """One thing, as in `red mug`, `can of beans` or `mug called bob`, and the words for it."""
    run = read_run(sentence, things)
    if not run:
        raise sentence.stuck("A thing should be named there.")
    if sentence.rest[:1] == ("of",) and (singular(run[-1]) == "piece" or lexicon().package(run[-1:])):
        sentence.read(1)
        if not (food := read_run(sentence, things)):
            raise NotUnderstood(["of"])
        packed = (*run[:-1], *food, *run[-1:] * (singular(run[-1]) != "piece"))
        return things.named(packed), run
    part = things.named(run)
    if sentence.take("called"):
        if not (name := read_run(sentence, things)):
            raise sentence.stuck("A name should follow.")
        if part.doubt and run in (("object",), ("thing",), ("item",), ("one",)):
            return replace(things.named(name), doubt=None), name
        part = things.which(part, (), spelling_of(" ".join(name)))
    return part, run


def counted(part: Part, amount: Amount, run: Tokens, *, plural_is_all: bool) -> Part:
    """The part with its count. `both` before a singular begins a list, as in `both salt and pepper`."""
    plural = is_plural(run)
    count = amount.count or (2 if amount.both and plural else 1)
    several = plural or (amount.definite and run[-1:] in phrases()["mass"])
    every = amount.every or (several and (plural_is_all or amount.many) and not amount.count and not amount.both)
    return replace(part, need=replace(part.need, count=count, every=every))


def is_plural(run: Tokens) -> bool:
    last = spelling_of(run[-1])[-1:] if run else ()
    return tuple(map(singular, last)) != last
