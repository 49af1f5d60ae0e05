"""From the words of a goal to a recipe. What fits none of the few forms that are known is not guessed at."""

import itertools
import re
from dataclasses import dataclass

from eafg_core.errors import InputError
from eafg_core.evidence.words import listed, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook, Dish, Thing
from eafg_core.reasoning.port import Layout, NamedRegion
from eafg_core.world.literals import Literal, literal

_POLITE = r"(?:(?:please|can you|could you|would you) )*"
_COOK = re.compile(
    _POLITE
    + r"((?:make|cook|prepare|i want|i would like|i d like|let s make) )?(?:me |us )?(?:a (?:bowl|pot) of )?(.*)"
)
_FETCH = re.compile(
    _POLITE + r"(?:put|place|move|bring|set|take|carry|store|fetch|get) (.+?) (?:(?:from|out of) .+? )?"
    r"(?:and (?:put|place) (?:it|them) )?(on|onto|in|into|inside|to) (.+)"
)
_REWORDED = (
    (r"^please and | and please$| for (?:me|us|lunch|dinner)\b", " "),
    (r"\b(?:season(?: it)?|seasoned) with\b", "with"),
    (r"(\w+) free (.*)", r"\2 without \1"),
    (r"(\b(?:without|no) \w+(?: and \w+)*(?: and)?) n?or\b", r"\1 and"),
)
_JOINS = {"and", "plus", "but", "of"}
_ADDS = {"with", "using", "from", "add"}
_DROPS = {"without", "no", "not", "except"}
_COUNTS = {"one": 1, "two": 2, "three": 3, "1": 1, "2": 2, "3": 3}
_BEYOND = {"or", "if", "then", "instead", "unless", "only", "never", "nor", "in", "on", "to", "for", "put", "make"}
"""Words that give a sentence a structure which these rules would get wrong."""
_LONGEST_NAME = 3

_Words = tuple[str, ...]


@dataclass(frozen=True)
class Part:
    """An object that a recipe calls for."""

    name: str
    thing: Thing
    optional: bool = False


@dataclass(frozen=True)
class Recipe:
    parts: tuple[Part, ...]
    steps: tuple[Literal, ...]
    """In order, over the names of the parts and of the map."""
    absent: tuple[str, ...] = ()
    """The places that the goal names and the map does not have."""


def understand(goal: str, layout: Layout, cookbook: Cookbook) -> Recipe:
    """The recipe for a goal, or an `InputError` that says what can be asked for."""
    text = " ".join(re.findall(r"[^\W_]+", re.sub(r"[,;&+]", " and ", goal.casefold())))
    for pattern, plainer in _REWORDED:
        text = " ".join(re.sub(pattern, plainer, text).split())
    recipe = None
    if fetch := _FETCH.fullmatch(text):
        recipe = _fetch(cookbook.telling(fetch[1]), fetch[2], cookbook.telling(fetch[3]), layout, cookbook)
    elif cook := _COOK.fullmatch(text):
        recipe = _dish(cookbook.telling(cook[2]), cookbook, has_verb=bool(cook[1]))
    if recipe is None:
        raise InputError(
            f"the offline reasoner does not understand {goal!r}. It is a set of rules, not a VLM, and knows two forms: "
            f'"make X and Y {"|".join(cookbook.dishes)} with Z, without W" and "put the X on|in the PLACE". '
            "For any other goal, choose a VLM with --model."
        )
    return recipe


def _dish(words: _Words, cookbook: Cookbook, *, has_verb: bool) -> Recipe | None:
    found = [(index, dish) for index, word in enumerate(words) if (dish := cookbook.dish_called(word))]
    if len(found) != 1:
        return None
    index, dish = found[0]
    before, after = words[:index], words[index + 1 :]
    after = after[:-2] if after[-2:] == ("in", dish.vessel) else after
    lead = next((word for word in after if word not in ("and", "but")), "with")
    if _BEYOND.intersection(before + after) or lead not in {*_ADDS, *_DROPS, "of"}:
        return None
    if not has_verb and not cookbook.thing_called(words[:1]):
        return None
    clauses: dict[bool, list[str]] = {True: [], False: []}
    for phrase in (before, after):
        wanted = True
        for word in phrase:
            wanted = word in _ADDS or (wanted and word not in _DROPS)
            clauses[wanted].append("and" if word in _ADDS | _DROPS else word)
        clauses = {sign: [*said, "and"] for sign, said in clauses.items()}
    named, dropped = (_parts(tuple(clauses[sign]), cookbook) for sign in (True, False))
    if not named or dropped is None:
        return None
    return _cooked(dish, named, {part.name for part in dropped}, cookbook)


def _cooked(dish: Dish, named: list[Part], dropped: set[str], cookbook: Cookbook) -> Recipe | None:
    names = {part.name for part in named}
    if dropped & {*names, *dish.implied, dish.vessel}:
        return None
    parts = [part for part in named if part.name not in (*dish.implied, dish.vessel)]
    parts += [Part(name, cookbook.things[name], True) for name in dish.seasoning if name not in names | dropped]
    parts.sort(key=lambda part: part.thing.seasoning)
    steps = [literal("sprinkled" if part.thing.seasoning else "in", part.name, dish.vessel) for part in parts]
    steps += [literal(predicate, dish.vessel) for predicate in dish.steps]
    return Recipe((*parts, Part(dish.vessel, cookbook.things[dish.vessel])), tuple(steps))


def _fetch(what: _Words, relation: str, where: _Words, layout: Layout, cookbook: Cookbook) -> Recipe | None:
    where = tuple(cookbook.places.get(word, word) for word in where if word not in ("top", "of"))
    parts = _parts(what, cookbook, qualified=True)
    if not parts or not 0 < len(where) <= _LONGEST_NAME + 1:
        return None
    if {*_BEYOND, *_ADDS, *_DROPS}.intersection(what + where) or "and" in where:
        return None
    upon = relation in ("on", "onto")
    if vessel := cookbook.thing_called(where):
        steps = tuple(literal("on" if upon else "in", part.name, vessel) for part in parts)
        return Recipe((*parts, Part(vessel, cookbook.things[vessel])), steps)
    predicate, place = _place(where, relation, layout)
    steps = tuple(literal(predicate, part.name, place or "_".join(where)) for part in parts)
    return Recipe(tuple(parts), steps, absent=() if place else ("_".join(where),))


def _place(words: _Words, relation: str, layout: Layout) -> tuple[str, str]:
    """The predicate and the name for a place: the store or region whose name has those words and the fewest others."""
    types = {fixture.name: words_of(fixture.type) for fixture in layout.fixtures}

    def known_as(region: NamedRegion) -> set[str]:
        return {
            *words_of(region.name),
            *types.get(region.name, ()),
            "stove" if region.role == "burner" else region.role,
        }

    stores = [("in", store) for store in layout.stores if {*words} <= {*words_of(store), *types.get(store, ())}]
    regions = [region for region in layout.regions if {*words} <= known_as(region)]
    tops = [("on", region.name) for region in regions if not region.store]
    shelves = [("on", region.name) for region in regions if region.store]
    for choices in (tops, shelves, stores) if relation in ("on", "onto") else (stores, tops, shelves):
        if choices:
            predicate, name = min(choices, key=lambda choice: len(words_of(choice[1])))
            if relation in ("on", "onto") and not tops and stores:
                raise InputError(f"the robot cannot put anything on top of {listed(name for _, name in stores)}")
            return predicate, name
    return "on" if relation in ("on", "onto", "to") else "in", ""


def _parts(words: _Words, cookbook: Cookbook, *, qualified: bool = False) -> list[Part] | None:
    """The things in a list such as `onion and two carrot`. Words that the cookbook lacks name a thing of their own."""
    text = f" {' '.join(words)} "
    for name, thing in cookbook.things.items():
        for phrase in thing.words:
            text = text.replace(f" {' '.join(words_of(phrase))} ", f" {name} ")
    parts: dict[str, Part] = {}
    for phrase in re.split(rf"\b(?:{'|'.join(sorted(_JOINS))})\b", text):
        item = tuple(phrase.split())
        count, item = (_COUNTS[item[0]], item[1:]) if item and item[0] in _COUNTS else (1, item)
        known = [cookbook.thing_called((word,)) for word in item]
        heads = list(itertools.takewhile(bool, known)) if all(known) or not qualified else []
        named, rest = [(name, cookbook.things[name]) for name in heads if name], item[len(heads) :]
        if len(rest) > _LONGEST_NAME or any(word.isdigit() for word in rest[:1]):
            return None
        if rest:
            # A "red mug" is a mug, but a "sweet potato" is no potato: only a fetch takes the last word for the kind.
            named.append(("_".join(rest), cookbook.things[known[-1]] if qualified and known[-1] else Thing()))
        for name, thing in named:
            for number in range(1, count + 1):
                label = name if number == 1 else f"{name}_{number}"
                parts[label] = Part(label, thing)
    return list(parts.values())
