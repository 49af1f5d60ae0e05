"""From the words of a goal to a recipe. Every word is accounted for, or the goal is refused with that word."""

from collections.abc import Collection
from dataclasses import replace

from eafg_core.errors import InputError
from eafg_core.evidence.words import nearest, singular, spelling_of, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook
from eafg_core.reasoning.offline.cooking import Cooking
from eafg_core.reasoning.offline.destinations import Places
from eafg_core.reasoning.offline.fetching import VERBS, Fetching
from eafg_core.reasoning.offline.recipe import Recipe
from eafg_core.reasoning.offline.sentence import (
    PREPOSITIONS,
    NotUnderstood,
    Sentence,
    numbers,
    phrases,
    tokens_of,
    without_filler,
)
from eafg_core.reasoning.offline.things import Things
from eafg_core.reasoning.offline.written import written_recipe
from eafg_core.reasoning.port import Layout


def understand(goal: str, layout: Layout, things: Things, names: Collection[str] | None = None) -> Recipe:
    """The recipe for a goal, or an `InputError` that names the word at fault.

    Strange words for a thing are refused unless they are one of `names`. With None they are taken for an object's name.
    """
    places = Places(layout, things.book)
    try:
        recipe = _read(goal, things, places)
        if names is not None:
            _check_names(recipe, names)
    except NotUnderstood as fault:
        raise InputError(_refusal(goal, fault, things, places)) from None
    return recipe


def _read(goal: str, things: Things, places: Places) -> Recipe:
    book = things.book
    tokens = without_filler(tokens_of(goal), things.knows, places.is_word, book.filler_phrases)
    sentence = Sentence(tokens)
    while sentence.take_word(",") or (sentence.ahead("opening") >= sentence.ahead("cook") and sentence.take("opening")):
        pass
    if sentence.ahead("negation") and sentence.ahead(*VERBS, "cook", skip=sentence.ahead("negation")):
        raise NotUnderstood(sentence.rest[: sentence.ahead("negation")], "Say what the robot should do.")
    bare, fetches = sentence.rest, sentence.ahead(*VERBS) > sentence.ahead("cook")
    if not fetches and sentence.take("cook"):
        sentence.take_all("for_whom", "particle")
    # A recipe's phrase is matched with the goal's verb of cooking, and without it.
    for words in dict.fromkeys((tokens, bare, sentence.rest)):
        if written := written_recipe(words, things, places):
            return written
    if Sentence(bare).ahead("asking", "chores") and not fetches:
        raise NotUnderstood(bare[:1])
    if fetches:
        return Fetching(sentence, things, places).read()
    for index, token in enumerate(sentence.rest):
        if dish := book.dish_called(token):
            if words_of(token) != spelling_of(token) and token not in (*book.dishes, *dish.words):
                raise NotUnderstood([token], "The robot makes one at a time.")
            # In a dish's name, `chicken rice` is two things and no product.
            return Cooking(dish, replace(things, open_vocabulary=False), places, Sentence(tokens_of(goal))).read(
                Sentence(sentence.rest[:index]), Sentence(sentence.rest[index + 1 :])
            )
    known = _vocabulary(things, places)
    strange = [token for token in sentence.rest if token != "," and not {token, singular(token)} & known]
    if strange:
        raise NotUnderstood(strange[:1])
    if bare == sentence.rest:
        raise NotUnderstood(bare[:1], 'Begin with "make", "put" or "pick up".')
    raise NotUnderstood(sentence.rest[-1:], "It knows no dish of that name.")


def _check_names(recipe: Recipe, names: Collection[str]) -> None:
    spelt = {words_of(name) for name in names}
    for part in recipe.parts:
        if part.doubt and words_of(part.name) not in spelt:
            raise part.doubt
    for place in recipe.absent:
        if words_of(place) in spelt:
            raise NotUnderstood(spelling_of(place), "For an object of that name, put the name in double quotes.")


def _refusal(goal: str, fault: NotUnderstood, things: Things, places: Places) -> str:
    known, book = _vocabulary(things, places), things.book
    word, hint = fault.words, fault.hint
    strange = [
        each for each in spelling_of(goal.replace("'", " ")) if len(each) > 2 and not {each, singular(each)} & known
    ]
    if Sentence([word]).ahead("chores"):
        hint = "It only makes a dish, moves things and picks one up."
    elif Sentence([word]).ahead("asking") and tokens_of(goal)[0] == word:
        hint = "Say what the robot should do."
    elif Sentence([word]).ahead("put") and (vague := _for_a_place(goal)):
        word, hint = vague, 'Name the place, as in "in the fridge".'
    elif word in book.beyond:
        hint = "It has no rule for that word: say it another way."
    elif strange and not hint and not {*spelling_of(word)} & {*strange}:
        word = strange[0]
    if word and " " not in word and not {word, singular(word)} & {*known, *book.beyond}:
        # The scene's own words are the likeliest.
        own = [
            each for name in (*things.kinds, *(f.name for f in places.layout.fixtures)) for each in spelling_of(name)
        ]
        alike = sorted(
            each for each in known if each[0] == word[0] and abs(len(each) - len(word)) <= 1 + len(word) // 7
        )
        if meant := nearest(word, own) or nearest(word, alike):
            hint = f"Did you mean {meant!r}?"
        hint = hint or "Use a plain English word, or for the name of an object, double quotes."
    hint = hint or (
        "It has no rule for that word there: say it another way." if word else "Something is missing at its end."
    )
    what = f"{word!r} in {goal!r}" if word and word != goal else repr(goal)
    return f"the offline reasoner does not understand {what}. {hint} {_forms(book)}"


def _for_a_place(goal: str) -> str:
    """The `away` of `put the milk away`: a particle that no place follows."""
    sentence = Sentence(tokens_of(goal))
    if not (particle := sentence.search("particle")):
        return ""
    after = Sentence(sentence.rest[sentence.rest.index(particle[0]) :])
    return "" if any(map(after.search, PREPOSITIONS)) else particle[0]


def _forms(book: Cookbook) -> str:
    own = "".join(f'"{phrase}", ' for name, each in book.recipes.items() for phrase in each.say or (name,))
    return (
        f'It is a set of rules, not a VLM, and knows the forms {own}"make X and Y {"|".join(book.dishes)} with Z, '
        'without W", "put the X on|in the PLACE" and "pick up the X". For any other goal or word, give a cookbook '
        "with --cookbook, or a VLM with --model."
    )


def _vocabulary(things: Things, places: Places) -> set[str]:
    small = {word for part in phrases().values() for phrase in part for word in phrase}
    dishes = {word for name, dish in things.book.dishes.items() for word in (name, *dish.words, *dish.implied)}
    said = (phrase for name, each in things.book.recipes.items() for phrase in each.say or (name,))
    small |= {*things.book.measures, *numbers(), "don", "piece"}
    return {*things.vocabulary, *places.vocabulary, *small, *dishes, *(w for each in said for w in spelling_of(each))}
