"""Goals that ask for a dish: `make a salt-free onion soup with two carrots, and leave out the pepper`."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from eafg_core.errors import InputError
from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.words import singular, spelling_of
from eafg_core.reasoning.offline.cookbook import Dish
from eafg_core.reasoning.offline.destinations import Places
from eafg_core.reasoning.offline.fetching import Fetching
from eafg_core.reasoning.offline.noun_phrases import Amount, counted, is_plural, read_amount, read_name, read_run
from eafg_core.reasoning.offline.recipe import Part, Recipe
from eafg_core.reasoning.offline.sentence import NotUnderstood, Sentence, Tokens, numbers, phrases
from eafg_core.reasoning.offline.things import Things
from eafg_core.world.literals import Literal, literal

_TELLING = ("colour", "size", "side")
"""The adjectives that may say which ingredient. Others, such as `chopped`, ask for what the robot cannot do."""
_ONE_OR_TWO = "Put a comma between two things, or double quotes around the name of one."
_UNCLEAR = 'Say "with" or "without" before it.'


@dataclass
class Cooking:
    dish: Dish
    things: Things
    places: Places
    said: Sentence
    """The whole goal, with its filler."""
    _wanted: list[Part] = field(default_factory=list)
    _unwanted: list[Part] = field(default_factory=list)
    _vessel: Part | None = None
    _burner: str = ""
    _absent: list[str] = field(default_factory=list)

    def read(self, before: Sentence, after: Sentence) -> Recipe:
        """From the words before the dish's name, and those after it."""
        self._title(before)
        self._additions(after)
        return self._recipe()

    def _title(self, sentence: Sentence) -> None:
        """As in `a big pot of salt-free chicken noodle`."""
        sentence.take("definite", "indefinite")
        while self._measure(sentence) or (not sentence.longest(self.things.knows) and self._idle(sentence)):
            pass
        while sentence.rest:
            joined = sentence.take_all("join")
            if sentence.rest[:1] and (sentence.rest[0] in numbers() or sentence.rest[0].isdecimal()):
                raise sentence.stuck('Give a count after the dish, as in "with two carrots".')
            if self._exclusion(sentence) or (not sentence.longest(self.things.knows) and self._idle(sentence)):
                continue
            if sentence.take("deny"):
                sentence.take("modest")
                self._unwanted += self._split(
                    sentence.read(sentence.longest(self.things.knows)) or self._stuck(sentence)
                )
                if sentence.ahead("join", "either"):
                    raise sentence.stuck('Say "without" after the dish.')
                sentence.take_word("added")
                continue
            parts = self._split(read_run(sentence, self.things) or self._stuck(sentence))
            if sentence.take("free"):
                if joined and self._wanted:
                    raise NotUnderstood(["free"], 'Say "without" after the dish.')
                self._unwanted.append(parts.pop())
            self._wanted += parts

    def _additions(self, sentence: Sentence) -> None:
        """Lists of things, each after a word that says whether they go in or stay out."""
        marker, definite = "", False
        while sentence.rest:
            start = sentence.rest
            joined = sentence.take_all("join")
            turned = sentence.take("but", "either")
            sentence.take_all("so_that")
            if not sentence.rest and turned != "either":
                return
            if self._exclusion(sentence) or self._free(sentence) or self._left_out(sentence):
                marker = "closed"
                continue
            if self._where(sentence, after_a_thing=definite and not joined):
                marker = "closed"
                continue
            fresh = self._marker(sentence, marker)
            if turned == "either" and (fresh or marker) not in ("drop", "deny"):
                raise Sentence(start).stuck("The robot cannot choose: name one.")
            if not fresh and (marker in ("", "closed") or turned == "but" or not (joined or turned)):
                raise sentence.stuck(_UNCLEAR if sentence.longest(self.things.knows) else "")
            marker, words = fresh or marker, sentence.rest
            amount, parts = self._ingredients(sentence)
            definite = amount.definite
            if marker == "add" and (hedge := Sentence(self.said.rest[1:]).search("hedge")):
                raise NotUnderstood(hedge, "It needs all that the goal names: ask for it, or leave it unsaid.")
            if marker == "add":
                self._wanted += parts
            elif amount.count > 1 or amount.many or amount.every:
                raise NotUnderstood(words[: len(words) - len(sentence.rest)], "It uses a thing, or leaves it all out.")
            elif (marker == "deny" and parts[1:]) or (
                not fresh and not turned and self._may_be_wanted(marker, amount, parts, start, sentence)
            ):
                raise NotUnderstood(words[: len(words) - len(sentence.rest)], _UNCLEAR)
            else:
                self._unwanted += parts
            ahead = Sentence(sentence.rest)
            if ahead.take("in_it") and (not ahead.rest or ahead.rest[0] == "," or ahead.ahead("join", "but", "drop")):
                sentence.rest = ahead.rest

    def _marker(self, sentence: Sentence, last: str) -> str:
        """Read the words that begin a list, if they come next, and give `add`, `drop` or `deny`."""
        if size := sentence.ahead("except", "instead"):
            if last != "add" and (self._unwanted or sentence.ahead("instead")):
                raise NotUnderstood(sentence.rest[:size], 'Say "with" for what goes in, and "without" for the rest.')
            return {"except": "drop", "instead": "deny"}[sentence.take("except", "instead")]
        fresh = sentence.take("add", "drop", "deny")
        return (sentence.take("drop", "deny") if fresh == "add" else "") or fresh

    def _may_be_wanted(self, marker: str, amount: Amount, parts: list[Part], start: Tokens, sentence: Sentence) -> bool:
        """Whether a list of things to leave out may have ended at `start`, as in `with no salt and carrots`."""
        pair = start[0] != "," and all(part.seasoning for part in (*parts, *self._unwanted[-1:]))
        if amount.stated or self.said.search("additive") or (start[:2] == (",", "and") and len(self._unwanted) == 1):
            return True
        return marker == "deny" and not pair and {"or", "nor"}.isdisjoint(sentence.rest)

    def _ingredients(self, sentence: Sentence) -> tuple[Amount, list[Part]]:
        amount = read_amount(sentence)
        if not amount.count and self._measure(sentence):
            amount = replace(amount, stated=True)
        while not sentence.longest(self.things.knows) and sentence.take("modest", "praise"):
            pass
        ahead = Sentence(sentence.rest)
        run = read_run(ahead, self.things)
        if ahead.rest[:1] == ("of",) or ahead.ahead("called") or len(parts := self._split(run)) <= 1:
            if self._is_implied(run):
                sentence.rest = ahead.rest
                return amount, self._split(run)
            part, run = read_name(sentence, self.things)
            portion = part.thing != "clove" and any((singular(word),) in phrases()["portions"] for word in run)
            if amount.count > 1 and portion and part.name not in self.things.kinds:
                raise NotUnderstood(run, "The robot counts whole objects: leave the number out.")
            return amount, [counted(self._edible(part), amount, run, plural_is_all=amount.definite)]
        if amount.count or amount.every:
            raise NotUnderstood(run, _ONE_OR_TWO)
        sentence.rest = ahead.rest
        if len(parts) == 2 and _may_be_one(parts[0], parts[1], run):
            return amount, [replace(self.things.named(run), doubt=NotUnderstood(run, _ONE_OR_TWO))]
        return amount, parts

    def _split(self, run: Tokens) -> list[Part]:
        """The things of a list with no commas, such as `chicken noodle`."""
        if self._is_implied(run):
            return [replace(self.things.named(run[-1:]), doubt=None)]
        if not run:
            return []
        known, whole = lexicon(), self.things.named(run)
        # The `orange` of `orange carrot soup` is a fruit or a colour.
        if whole.need.which and known.quality(run[:1]) and known.is_a(known.thing(run[:1]), "food"):
            return [replace(whole, doubt=NotUnderstood(run, "Put a comma between two things."))]
        if not whole.doubt:
            return [self._edible(whole)]
        sentence, parts = Sentence(run), []
        while sentence.rest:
            adjectives = sentence.read(
                next((n for n in range(len(sentence.rest)) if sentence.longest(self.things.knows, skip=n)), len(run))
            )
            parts.append(self.things.named(adjectives + sentence.read(sentence.longest(self.things.knows))))
        doubts = [part.doubt for part in parts if part.doubt]
        # `chicken liver` is one meat.
        if any(all(known.is_a(part.thing, "meat") for part in pair) for pair in pairwise(parts)):
            doubts.append(NotUnderstood(run, _ONE_OR_TWO))
        return [replace(whole, doubt=doubts[0])] if doubts else [self._edible(part) for part in parts]

    def _is_implied(self, run: Tokens) -> bool:
        return bool(run) and run[-1] in self.dish.implied and all(word in ("tap", "fresh", "hot") for word in run[:-1])

    def _edible(self, part: Part) -> Part:
        """The part, with a doubt if it is no food, or is to be prepared in a way that the robot cannot."""
        known = lexicon()
        if part.doubt or self.things.book.thing_called(spelling_of(part.name)) not in (
            None,
            self.dish.vessel,
            "lid",
            "mug",
            "cup",
        ):
            return part
        if known.is_a(part.thing, "article") and not part.seasoning and part.name != self.dish.vessel:
            raise NotUnderstood(spelling_of(part.name), "That is no ingredient.")
        if self.things.book.dish_called(part.name):
            raise NotUnderstood(spelling_of(part.name))
        if spelling_of(part.thing) in phrases()["courses"] and "heated" in self.dish.steps:
            raise NotUnderstood(spelling_of(part.name), "That is no ingredient.")
        odd = [word for word in part.need.which if known.groups.get(known.quality([word]), "size") not in _TELLING]
        return (
            replace(part, doubt=NotUnderstood(odd[:1], "The robot can neither check that nor make it so."))
            if odd
            else part
        )

    def _idle(self, sentence: Sentence) -> bool:
        return bool(sentence.take("homely", "praise")) or sentence.take_word(",")

    def _measure(self, sentence: Sentence) -> bool:
        """Read an amount such as `big pinch of`."""
        measures = self.things.book.measures
        size = sentence.longest(lambda words: words[1:] and words[-1] == "of" and {*words[:-1]} <= {*measures})
        return bool(sentence.read(size))

    def _exclusion(self, sentence: Sentence) -> bool:
        """Read a word such as `unsalted`."""
        parts = [part for part in phrases() if part.startswith("without ")]
        size = sentence.ahead(*parts)
        if not size or size < sentence.ahead("drop"):
            return False
        phrase = sentence.read(size)
        self._unwanted += [self.things.called((part.split()[1],)) for part in parts if phrase in phrases()[part]]
        return True

    def _free(self, sentence: Sentence) -> bool:
        size = sentence.longest(self.things.knows)
        if not size or not sentence.ahead("free", skip=size) or sentence.ahead("drop", skip=size):
            return False
        self._unwanted += self._split(sentence.read(size + 1)[:-1])
        return True

    def _left_out(self, sentence: Sentence) -> bool:
        """Read `leave the salt and the pepper out`."""
        if not sentence.ahead("leave") or sentence.ahead("drop") or "out" not in sentence.rest:
            return False
        sentence.take("leave")
        while not sentence.take("out"):
            sentence.take_all("join")
            self._unwanted += self._ingredients(sentence)[1]
        return True

    def _where(self, sentence: Sentence, *, after_a_thing: bool) -> bool:
        """Read `in the red pot`, or `on the left burner`. After `the carrot`, `in the bowl` may say where that is."""
        if not (relation := sentence.take("upon", "into")):
            return False
        words = Fetching(sentence, self.things, self.places).place_words()
        part = self.things.named(words)
        if found := self.places.find(words, relation):
            if found[0].role != "burner" or "heated" not in self.dish.steps or self._burner:
                raise NotUnderstood(words, "The dish is not made there.")
            self._burner = found[0].name if len(found) == 1 else ""
        elif not part.need.kinds and (name := self.places.absent(words)):
            self._absent.append(name)
        elif after_a_thing and part.thing != self.dish.vessel:
            raise part.doubt or NotUnderstood(words, "If the dish is made there, say so before its ingredients.")
        elif relation == "into" and part.hollow and not self._vessel and not is_plural(words):
            self._vessel = self.things.with_trait(part, "container")
        else:
            raise part.doubt or NotUnderstood(words, "The dish is not made there.")
        return True

    def _stuck(self, sentence: Sentence) -> Tokens:
        raise sentence.stuck()

    def _recipe(self) -> Recipe:
        dish, known = self.dish, lexicon()
        vessel = self._vessel or self.things.called(spelling_of(dish.vessel))
        given = {*dish.implied, dish.vessel}
        wanted = _merged([part for part in self._wanted if part.name not in given])
        unwanted = list({part.name: part for part in self._unwanted}.values())
        # To pass over a misspelt exclusion would cook the thing. With no kinds told, the word may be one's name.
        if doubts := [part.doubt for part in unwanted if part.doubt and self.things.kinds]:
            raise doubts[0]
        for part in unwanted:
            if part.name in given or any(_covers(part, other) for other in wanted):
                raise InputError(f"the robot cannot make that both with and without {part.name}")
        if not wanted:
            raise NotUnderstood([], "Name what goes in it.")
        for extra in (self.things.called(spelling_of(name)) for name in dish.seasoning):
            named = any(
                _covers(part, extra) or _covers(extra, part) or known.are_akin(part.thing, extra.thing)
                for part in wanted
            )
            if not named and not any(_covers(part, extra) or singular(part.name) == extra.name for part in unwanted):
                wanted.append(replace(extra, need=replace(extra.need, optional=True)))
        wanted.sort(key=lambda part: part.seasoning)
        steps = [literal("sprinkled" if part.seasoning else "in", part.name, vessel.name) for part in wanted]
        for predicate in dish.steps:
            steps += [literal("on", vessel.name, self._burner)] if predicate == "heated" and self._burner else []
            steps.append(literal(predicate, vessel.name))
        forbidden: list[Literal] = []
        for index, part in enumerate(unwanted):
            unwanted[index] = replace(
                part, need=replace(part.need, kinds=self.things.sorts_of(part), count=1, every=False)
            )
            forbidden += [literal(each, part.name, vessel.name) for each in ("in", "sprinkled")[: 1 + part.seasoning]]
        return Recipe((*wanted, vessel), tuple(steps), tuple(self._absent), tuple(unwanted), tuple(forbidden))


def _may_be_one(first: Part, second: Part, run: Tokens) -> bool:
    """Whether two nouns with no comma may be one name, as `almond butter` is and `salt pepper` is not."""
    known = lexicon()
    listed = first.seasoning or is_plural(run[:1]) or known.is_a(second.thing, "vegetable")
    return not (listed or known.is_a(first.thing, second.thing) or known.is_a(second.thing, "herb"))


def _covers(wide: Part, narrow: Part) -> bool:
    """Whether all that is the one is also the other: a carrot is a vegetable, and a red onion an onion."""
    return wide.name == narrow.name or (not wide.need.which and lexicon().is_a(narrow.thing, wide.thing))


def _merged(parts: list[Part]) -> list[Part]:
    """The parts, without one that a more exact one spells out: `vegetable soup with two carrots`."""
    kept: list[Part] = []
    for part in sorted(parts, key=lambda part: (part.need.every, part.need.count), reverse=True):
        simple = part.need.count == 1 and not part.need.every and not part.doubt
        spelt_out = simple and any(_covers(part, other) and not _covers(other, part) for other in parts)
        if not spelt_out and not any(part.name == other.name or (simple and _covers(part, other)) for other in kept):
            kept.append(part)
    return [part for part in parts if any(part is other for other in kept)]
