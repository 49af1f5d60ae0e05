"""From the words of a goal to a recipe. What fits none of the few forms that are known is not guessed at."""

import itertools
import re
from dataclasses import dataclass

from eafg_core.errors import InputError
from eafg_core.evidence.words import listed, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook, Dish, Thing
from eafg_core.reasoning.offline.destinations import UPON, destination
from eafg_core.reasoning.port import Layout
from eafg_core.world.literals import Literal, literal

_POLITE = r"(?:(?:please|can you|could you|would you) )*"
_COOK = re.compile(_POLITE + r"((?:make|cook|prepare|i want|i would like|i d like|let s make) )?(?:me |us )?(.*)")
_FETCH = re.compile(
    _POLITE + r"(?:put|place|move|bring|set|take|carry|store|fetch|get) (.+?) (?:(?:from|out of) .+? )?"
    r"(?:and (?:put|place) (?:it|them) )?(on|onto|in|into|inside|to) (.+)"
)
_PICK = re.compile(_POLITE + r"(?:pick up|fetch|get|grab|hold|take) (.+?)(?: (?:from|out of) \w+(?: \w+){0,2})?")
_REWORDED = (
    (r"^please and | and (?:please|thanks|thank you)$| for (?:me|us|lunch|dinner)\b| to taste\b", " "),
    (r"\b(?:don t|do not) (?:add|use)\b", "without"),
    (r"\bunsalted (.*)", r"\1 without salt"),
    (r"\b(left|right) hand\b", r"\1"),
    (r"(\w+) on the (left|right)$", r"\2 \1"),
    (r"\b(?:season(?: it)?|seasoned) with\b", "with"),
    (r"(\w+) free (.*)", r"\2 without \1"),
    (r"(\b(?:without|no) \w+(?: and \w+)*(?: and)?) n?or\b", r"\1 and"),
)
_JOINS = {"and", "plus", "but", "of"}
_ADDS = {"with", "using", "containing", "from", "add"}
_DROPS = {"without", "no", "not", "except"}
_COUNTS = {"one": 1, "two": 2, "three": 3, "1": 1, "2": 2, "3": 3}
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
    elif pick := _PICK.fullmatch(text):
        recipe = _pick(cookbook.telling(pick[1]), cookbook)
    elif cook := _COOK.fullmatch(text):
        recipe = _dish(cookbook.unmeasured(cookbook.telling(cook[2])), cookbook, has_verb=bool(cook[1]))
    if recipe is None:
        raise InputError(
            f"the offline reasoner does not understand {goal!r}. It is a set of rules, not a VLM, and knows the forms "
            f'"make X and Y {"|".join(cookbook.dishes)} with Z, without W", "put the X on|in the PLACE" '
            'and "pick up the X". For any other goal, choose a VLM with --model.'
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
    if cookbook.beyond.intersection(before + after) or lead not in {*_ADDS, *_DROPS, "of"}:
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
    where = tuple(word for word in where if word not in ("top", "of"))
    parts = _parts(what, cookbook, qualified=True)
    if not parts or not 0 < len(where) <= _LONGEST_NAME + 1:
        return None
    if {*cookbook.beyond, *_ADDS, *_DROPS}.intersection(what + where) or "and" in where:
        return None
    if thing := cookbook.thing_called(where):
        return _into(parts, relation, Part(thing, cookbook.things[thing]))
    if place := destination(where, relation, layout, cookbook):
        return Recipe(tuple(parts), tuple(literal(place[0], part.name, place[1]) for part in parts))
    name = "_".join(where)
    if where[-1] in cookbook.containers:
        return _into(parts, relation, Part(name, Thing(out=True, hollow=True)))
    predicate = "on" if relation in (*UPON, "to") else "in"
    return Recipe(tuple(parts), tuple(literal(predicate, part.name, name) for part in parts), absent=(name,))


def _into(parts: list[Part], relation: str, vessel: Part) -> Recipe:
    upon = relation in UPON
    if not vessel.thing.hollow or any(part.name == vessel.name or (upon and not part.thing.lid) for part in parts):
        names = listed(part.name for part in parts)
        raise InputError(f"the robot cannot put {names} {'on top of' if upon else 'in'} {vessel.name}")
    return Recipe((*parts, vessel), tuple(literal("on" if upon else "in", part.name, vessel.name) for part in parts))


def _pick(what: _Words, cookbook: Cookbook) -> Recipe | None:
    """Only for a thing that the cookbook knows: "take a break" is no search for a break."""
    name = cookbook.thing_called(what)
    return Recipe((Part(name, cookbook.things[name]),), (literal("holding", name),)) if name else None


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
