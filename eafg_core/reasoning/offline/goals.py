"""From the words of a goal to a recipe. What fits none of the few forms that are known is not guessed at."""

import re

from eafg_core.errors import InputError
from eafg_core.evidence.words import listed
from eafg_core.reasoning.offline.cookbook import Cookbook, Dish, Thing, plain
from eafg_core.reasoning.offline.destinations import UPON, destination
from eafg_core.reasoning.offline.recipe import LONGEST_NAME, Part, Recipe, parts_in
from eafg_core.reasoning.offline.written import written_recipe
from eafg_core.reasoning.port import Layout
from eafg_core.world.literals import literal

_POLITE = r"(?:(?:please|can you|could you|would you) )*"
_COOK = re.compile(_POLITE + r"((?:make|cook|prepare|i want|i would like|i d like|let s make) )?(?:me |us )?(.*)")
_FETCH = re.compile(
    _POLITE + r"(?:put|place|move|bring|set|take|carry|store|fetch|get) (.+?) (?:(?:from|out of) .+? )?"
    r"(?:and (?:put|place) (?:it|them) )?(on|onto|in|into|inside|to) (.+)"
)
_PICK = re.compile(
    _POLITE + r"(pick up the|pick up|fetch|get|grab|hold|take) (.+?)(?: (?:from|out of) \w+(?: \w+){0,2})?"
)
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
_ADDS = {"with", "using", "containing", "from", "add"}
_DROPS = {"without", "no", "not", "except"}

_Words = tuple[str, ...]


def understand(goal: str, layout: Layout, cookbook: Cookbook) -> Recipe:
    """The recipe for a goal, or an `InputError` that says what can be asked for."""
    text = plain(goal)
    # A recipe's phrase is matched with the goal's verb of cooking, and without it.
    for phrase in (re.sub(f"^{_POLITE}", "", text), _COOK.sub(r"\2", text)):
        if written := written_recipe(cookbook.telling(phrase), layout, cookbook):
            return written
    for pattern, plainer in _REWORDED:
        text = " ".join(re.sub(pattern, plainer, text).split())
    recipe = None
    if fetch := _FETCH.fullmatch(text):
        recipe = _fetch(cookbook.telling(fetch[1]), fetch[2], cookbook.telling(fetch[3]), layout, cookbook)
    elif pick := _PICK.fullmatch(text):
        recipe = _pick(cookbook.telling(pick[2]), cookbook, surely=pick[1] == "pick up the")
    elif cook := _COOK.fullmatch(text):
        recipe = _dish(cookbook.unmeasured(cookbook.telling(cook[2])), cookbook, has_verb=bool(cook[1]))
    if recipe is None:
        own = "".join(f'"{phrase}", ' for name, each in cookbook.recipes.items() for phrase in each.say or (name,))
        raise InputError(
            f"the offline reasoner does not understand {goal!r}. It is a set of rules, not a VLM, and knows the forms "
            f'{own}"make X and Y {"|".join(cookbook.dishes)} with Z, without W", "put the X on|in the PLACE" '
            'and "pick up the X". For any other goal, give a recipe with --cookbook, or a VLM with --model.'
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
    if {*cookbook.beyond}.intersection(before + after) or lead not in {*_ADDS, *_DROPS, "of"}:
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
    named, dropped = (parts_in(tuple(clauses[sign]), cookbook) for sign in (True, False))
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
    parts = parts_in(what, cookbook, qualified=True)
    if not parts or not 0 < len(where) <= LONGEST_NAME + 1:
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


def _pick(what: _Words, cookbook: Cookbook, *, surely: bool) -> Recipe | None:
    """Unless it is `surely` a thing, only for one that the cookbook knows: "take a break" is no search for a break."""
    if name := cookbook.thing_called(what):
        return Recipe((Part(name, cookbook.things[name]),), (literal("holding", name),))
    one_thing = surely and {*cookbook.beyond, *_ADDS, *_DROPS, *UPON, "in", "and"}.isdisjoint(what)
    parts = parts_in(what, cookbook, qualified=True) if one_thing else None
    return Recipe((parts[0],), (literal("holding", parts[0].name),)) if parts and len(parts) == 1 else None
