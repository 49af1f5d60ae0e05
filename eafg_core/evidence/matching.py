"""Whether an object is what a need asks for, by its name and its kind: yes, no or unsure."""

import unicodedata
from enum import IntEnum
from functools import lru_cache

from eafg_core.evidence.lexicon import Sense, lexicon, sense_of
from eafg_core.evidence.words import Words, nearest, spelling_of, words_of
from eafg_core.reasoning.port import Need


class Match(IntEnum):
    NO = 0
    UNSURE = 1
    """It forbids a halt. A model may settle it by binding the object."""
    YES = 2


def match(need: Need, label: str, kind: str) -> Match:
    """Whether it is such a thing, and its names show it to be the one that is meant."""
    sort = sort_match(need, label, kind)
    doubtful = unshown(need, label, kind) or told_apart(need, label, kind)
    return min(sort, Match.UNSURE) if doubtful else sort


@lru_cache(maxsize=4096)
def sort_match(need: Need, label: str, kind: str) -> Match:
    """Whether it is such a thing, whichever one is meant."""
    by_label, by_kind = (max(_compare(name, text) for name in _names(need)) for text in (label, kind))
    if Match.YES in (by_label, by_kind) and _only_a_synonym(need, label, kind):
        return Match.UNSURE
    if by_label is Match.YES:
        return Match.YES
    if kind in need.kinds or by_kind is Match.YES:
        return Match.UNSURE if _called_otherwise(need, label, kind) else Match.YES
    return max(by_label, by_kind, Match.UNSURE if _may_be_anything(need, label, kind) else Match.NO)


def stands_in(need: Need, label: str, kind: str) -> bool:
    """Whether it is such a thing in a wider sense, and so will do if there is no better: a mug for a cup."""
    known, own = lexicon(), sense_of(label)
    if kind in need.kinds and not known.is_a(own.thing, "food"):
        return True
    sense = own if own.thing else sense_of(kind)
    return sense.plain and any(known.is_a(sense.thing, thing) for thing in _things(need))


def unshown(need: Need, label: str, kind: str) -> set[str]:
    """The words that say which one is meant, and that neither of the object's names has."""
    asked = _adjectives(" ".join(need.which)) | lexicon().qualities(sense_of(need.name).modifiers, "colour")
    if words_of(kind) == words_of(need.name) and kind in need.kinds:
        return set()
    return asked - _adjectives(label) - _adjectives(kind)


def told_apart(need: Need, label: str, kind: str) -> bool:
    """Whether both names qualify the kind, and differently: `red_cup` and `blue_cup`."""
    own, wanted = _adjectives(kind), _adjectives(need.name)
    asked, has = (
        {word for word in words - own if not word.isdigit()}
        for words in (wanted | _adjectives(" ".join(need.which)), _adjectives(label))
    )
    synonyms = sense_of(label).thing in _things(need) and not sense_of(label).modifiers
    return bool(wanted & own and asked and has and not asked & has and not synonyms)


def clashes(need: Need, label: str) -> bool:
    """Whether the label gives plainly another colour than the one asked for. No model's word outweighs that."""
    return is_other_colour(need, _colours(label))


def is_other_colour(need: Need, colours: set[str]) -> bool:
    asked, shown = _colours(need.name, need.which), colours - {""}
    return bool(asked and shown) and not any(a == b or lexicon().are_akin(a, b) for a in asked for b in shown)


def _colours(name: str, more: Words = ()) -> set[str]:
    sense = sense_of(name)
    return lexicon().qualities((*sense.modifiers, *more), "colour") if sense.thing else set()


def _adjectives(text: str) -> set[str]:
    return {lexicon().quality([word]) or word for word in words_of(text)}


def _names(need: Need) -> list[str]:
    """The need's names, without the words that say which one."""
    which = _adjectives(" ".join(need.which))
    bare = " ".join(word for word in spelling_of(need.name) if not _adjectives(word) <= which)
    return [need.name, *([bare] if bare and which else []), *need.aliases]


def _things(need: Need) -> set[str]:
    return {sense.thing for sense in map(sense_of, _names(need)) if sense.plain}


def _only_a_synonym(need: Need, label: str, kind: str) -> bool:
    """Whether an object lacks the need's words where another may well have them: `mug`, for `coffee_mug`."""
    has = {*words_of(label), *words_of(kind)}
    if any({word for word in words_of(name) if not word.isdigit()} <= has for name in _names(need)):
        return False
    if need.kinds and kind not in need.kinds:
        return True
    thing = lexicon().thing(spelling_of(need.name))
    return bool(thing) and {*words_of(thing)} < {*words_of(need.name)}


def _called_otherwise(need: Need, label: str, kind: str) -> bool:
    """Whether an object of the right kind has the name of another thing: `orange_juice`, in a `milk_carton`."""
    known, called, wanted = lexicon(), sense_of(label).thing, _things(need)
    foods = (known.thing([word]) for word in spelling_of(label) if not known.quality([word]))
    called = called or next((food for food in foods if known.is_a(food, "food")), "")
    if any(known.are_akin(called, thing) for thing in wanted):
        return True
    if not called or not wanted:
        return False
    if known.is_a(called, "food") and not any(known.is_a(thing, "food") for thing in wanted):
        return False
    return not any(known.is_a(called, each) or known.is_a(each, called) for each in (*wanted, sense_of(kind).thing))


def _may_be_anything(need: Need, label: str, kind: str) -> bool:
    """Whether an object's names tell nothing, as the need is a broad class or the names are in another script."""
    things = _things(need)
    if not things or sense_of(label).thing or sense_of(kind).thing:
        return False
    latin = any("LATIN" in unicodedata.name(letter, "") for letter in kind)
    return not latin or any(map(lexicon().is_broad, things))


def _compare(name: str, text: str) -> Match:
    """A need's name against one of an object's."""
    wanted, words = (tuple(word for word in words_of(each) if not word.isdigit()) for each in (name, text))
    asked, sense = sense_of(name), sense_of(text)
    if asked.thing and not asked.modifiers and asked == sense:
        return Match.YES
    if "".join(wanted or words_of(name)) == "".join(words or words_of(text)) and (asked.plain, asked.thing) in (
        (sense.plain, sense.thing),
        (False, ""),
    ):
        return Match.YES
    if asked.plain and sense.thing:
        return _compare_things(asked, sense, within=words[-len(wanted) :] == wanted)
    return _compare_words(wanted, words, asked, sense)


def _compare_things(asked: Sense, sense: Sense, *, within: bool) -> Match:
    """Two names that the lexicon knows. `within` is for a need's name that ends the other: `sweet_potato`."""
    known = lexicon()
    if sense.package and known.thing([sense.package]) == asked.thing:
        return Match.UNSURE if asked.modifiers else Match.YES
    if sense.thing == asked.thing:
        same_package = not (asked.package and sense.package) or asked.package == sense.package
        described = {word for word in asked.modifiers if not known.quality([word])} <= {*sense.modifiers}
        return Match.YES if sense.plain and same_package and described else Match.UNSURE
    related = known.is_a(sense.thing, asked.thing) or known.is_a(asked.thing, sense.thing)
    held = known.is_a(asked.thing, "food") and known.is_a(sense.thing, "container")
    # An `orange_box` may hold oranges, and an `orange_mug` is orange.
    contents = (word for word in sense.modifiers if known.package([sense.thing]) or not known.quality([word]))
    holds = held and any(known.thing([word]) == asked.thing for word in contents)
    return Match.UNSURE if related or within or holds or known.are_akin(sense.thing, asked.thing) else Match.NO


def _compare_words(wanted: Words, words: Words, asked: Sense, sense: Sense) -> Match:
    """Two names of which the lexicon lacks one, or is not sure of the need's."""
    known = lexicon()
    extra = [word for word in words if word not in wanted]
    if wanted and {*wanted} <= {*words} and all(known.quality([word]) or known.package([word]) for word in extra):
        return Match.YES
    if sense.thing and asked.thing:
        related = known.is_a(sense.thing, asked.thing) or known.is_a(asked.thing, sense.thing)
        return Match.UNSURE if related else Match.NO
    ours, theirs = ([w for w in each if len(w) > 2 and not known.package([w])] or each for each in (wanted, words))
    named = any(known.is_a(known.thing([word]), asked.thing) for word in theirs)
    ours = [word for word in ours if not known.quality([word])] or ours
    strange = [word for word in theirs if not known.thing([word]) and not known.quality([word])]
    run_together = any(each.startswith(word) or each.endswith(word) for word in ours for each in strange if word[2:])
    return Match.UNSURE if named or run_together or any(nearest(word, theirs) for word in ours) else Match.NO
