"""From the words for a thing to a need, by the cookbook, the scene's kinds and the lexicon."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from eafg_core.evidence.household import guises_of, is_listed, meaning_of
from eafg_core.evidence.instances import phrases_of
from eafg_core.evidence.lexicon import first_ending, lexicon, sense_of
from eafg_core.evidence.matching import Match, sort_match
from eafg_core.evidence.words import Words, singular, spelling_of, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook, Thing
from eafg_core.reasoning.offline.recipe import Part
from eafg_core.reasoning.offline.sentence import NotUnderstood
from eafg_core.reasoning.port import Need


@dataclass(frozen=True, eq=False)
class Things:
    book: Cookbook
    kinds: Mapping[str, tuple[str, ...] | None]
    """Each kind with its traits, or with None if they were not told. It is empty where not even the kinds were."""
    open_vocabulary: bool = False
    """Whether the robot names things by their looks, so that the household list's phrases are names too."""

    def knows(self, tokens: Sequence[str]) -> bool:
        """Whether the tokens, all together, are the name of one thing."""
        words = spelling_of(" ".join(tokens))
        if not all(map(spelling_of, tokens)):
            return False
        spoken = lexicon().thing(words) not in ("", *lexicon().unspoken)
        return (
            spoken
            or "_".join(words) in self.book.containers
            or bool(self.book.thing_called(words) or self._kind_called(words))
        )

    def named(self, tokens: Sequence[str]) -> Part:
        """The thing for a noun and the words before it, which say which one. Other words give it a doubt."""
        words = spelling_of(" ".join(tokens))
        number = words[-1:] if len(words) > 1 and words[-1].isdigit() and not self.knows(words) else ()
        body = words[: len(words) - len(number)]
        start = self._head_of(body)
        if start is None:
            part = Part(Need("_".join(words), understood=False), hollow=True, lid=True)
        else:
            part = self.which(self.called(body[start:]), body[:start], number)
        strange = [token for token in tokens if not all(map(self._is_word, spelling_of(token) or ("",)))]
        if all(token.startswith('"') for token in strange) and any(token.startswith('"') for token in tokens):
            return part
        if number and singular(body[-1]) != body[-1] and body[start:] not in lexicon().thing.spelt:
            return replace(part, doubt=NotUnderstood(number, "Give a count before the thing."))
        if "other" in body[:start]:
            return replace(part, doubt=NotUnderstood(["other"], "Say which: by its colour, its place or its name."))
        if self.open_vocabulary and _is_a_product(" ".join(body)):
            return part
        if start is not None and not strange and self._go_together(body[:start], body[start:]):
            return part
        return replace(part, doubt=NotUnderstood(strange[:1] or tokens))

    def called(self, words: Words) -> Part:
        """The thing of a known name. The cookbook's entry comes first, unless the scene has a kind that says more."""
        known, kind = lexicon(), self._kind_called(words)
        entry = self.book.thing_called(words)
        if entry and kind and not self.book.things[entry].kinds and words_of(entry) != words_of(kind):
            entry = None
        single = tuple(map(singular, words))
        packed = not (entry or kind or known.thing(words)) and self._is_packed(words)
        name = entry or kind or "_".join(words if words in known.thing.spelt else (*words[:-1], single[-1]))
        thing = sense_of(name).thing if sense_of(name).plain or packed else ""
        about = self.book.things.get(entry or thing, Thing())
        aliases = tuple(
            "_".join(spelling_of(each)) for each in about.words if entry and not known.thing(spelling_of(each))
        )
        own = [each for each in about.kinds if each in self.kinds or not self.kinds] if entry or not kind else []
        kinds = tuple(own) or self._kinds_for(name, thing, exact=bool(kind))
        return Part(
            Need(name, kinds, which=single[-1:] * packed, aliases=aliases),
            thing,
            seasoning=about.seasoning or self._have(kinds, "shaker", not kinds and known.is_a(thing, "seasoning"), all),
            hollow=self._have(kinds, "container", about.hollow or self._is_container(words, thing)),
            lid=self._have(kinds, "lid", about.lid),
        )

    def is_one_object(self, part: Part) -> bool:
        """Whether a plural or a mass, such as `crackers` or `scissors`, is seen as one object."""
        phrase = "".join(phrases_of(part.need)[:1])
        whole = lexicon().package(words_of(phrase)[-1:]) and "canned" not in lexicon().qualities(part.need.which)
        one = _is_a_product(phrase) or words_of(phrase) != spelling_of(phrase)
        return self.open_vocabulary and one and not (whole or part.need.kinds)

    def which(self, part: Part, before: Words, after: Words = ()) -> Part:
        """One such thing in particular."""
        need = part.need
        name = "_".join((*before, need.name, *after))
        which = tuple(word for word in (*need.which, *before, *after) if word != "s")
        return replace(part, need=replace(need, name=name, which=which))

    def sorts_of(self, part: Part) -> tuple[str, ...]:
        """Its kinds, with those of all that is a sort of it."""
        narrower = (kind for kind in self.kinds if lexicon().is_a(sense_of(kind).thing, part.thing))
        return tuple(dict.fromkeys([*part.need.kinds, *narrower]))

    def with_trait(self, part: Part, trait: str) -> Part:
        """The part, with only those of its kinds that have a trait, if any has."""
        kinds = tuple(kind for kind in part.need.kinds if trait in (self.kinds.get(kind) or ()))
        return replace(part, need=replace(part.need, kinds=kinds or part.need.kinds))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of all names of things."""
        own = [
            *self.kinds,
            *self.book.containers,
            *(each for name, thing in self.book.things.items() for each in (name, *thing.words)),
        ]
        known = [
            word
            for words in (*lexicon().thing.spelt, *lexicon().quality.spelt, *lexicon().package.spelt)
            for word in words
        ]
        words = {*known, *(word for name in own for word in spelling_of(name))}
        return frozenset(words | set(map(singular, words)))

    def _is_word(self, word: str) -> bool:
        return word.isdigit() or word in self.vocabulary or singular(word) in self.vocabulary

    def _head_of(self, words: Words) -> int | None:
        """Where the name of the thing starts. Food in a package is one name, and so is a word of a kind's name."""
        start = first_ending(words, lambda ending: self.knows(ending) or self._is_packed(ending))
        return first_ending(words, self._ends_a_kind) if start is None else start

    def _ends_a_kind(self, words: Words) -> bool:
        single = tuple(map(singular, words))
        return not lexicon().quality(words) and any(words_of(kind)[-len(words) :] == single for kind in self.kinds)

    def _is_packed(self, words: Words) -> bool:
        known = lexicon()
        food = known.is_a(known.thing(words[:-1]), "food") and not known.quality(words[:-1])
        return food and bool(known.package(words[-1:]))

    def _go_together(self, before: Words, head: Words) -> bool:
        """Adjectives go before any thing, and a noun before an article or a product: `soup bowl`, `carrot juice`."""
        known = lexicon()
        nouns = [word for word in before if not known.quality([word])]
        if not nouns:
            return True
        article = known.is_a(known.thing(head), "article") and known.is_a(known.thing(nouns), "food")
        return self.knows(nouns) and (article or bool(known.product(head)))

    def _is_container(self, words: Words, thing: str) -> bool:
        return lexicon().is_a(thing, "container") or words[-1] in self.book.containers or not (thing or self.kinds)

    def _kind_called(self, words: Words) -> str:
        single, place = tuple(map(singular, words)), lexicon().place(words)
        same = [kind for kind in self.kinds if words_of(kind) == single]
        same = [kind for kind in same if lexicon().thing(spelling_of(kind)) == lexicon().thing(words)]
        return next(
            iter(same or [kind for kind in self.kinds if place and lexicon().place(spelling_of(kind)) == place]), ""
        )

    def _kinds_for(self, name: str, thing: str, *, exact: bool) -> tuple[str, ...]:
        """The kinds that are such a thing, or failing those, a sort of it."""
        need = Need(name, (name,) if exact else ())
        same = tuple(kind for kind in self.kinds if sort_match(need, kind, kind) is Match.YES)
        if same and not lexicon().is_broad(thing):
            return same
        if not thing:
            return tuple(kind for kind in self.kinds if words_of(kind)[-len(words_of(name)) :] == words_of(name))
        sorts = (kind for kind in self.kinds if sense_of(kind).plain and lexicon().is_a(sense_of(kind).thing, thing))
        return () if sense_of(name).package else tuple(dict.fromkeys([*same, *sorts]))

    def _have(
        self, kinds: Sequence[str], trait: str, otherwise: bool, rule: Callable[[list[bool]], bool] = any
    ) -> bool:
        told = [trait in traits for kind in kinds if (traits := self.kinds.get(kind)) is not None]
        return rule(told) if told else otherwise


def _is_a_product(phrase: str) -> bool:
    """Whether it is a listed thing that comes in a package, as `bleach bottle` and `tomato soup` are."""
    return is_listed(phrase) and bool(meaning_of(phrase).package or all(guise.packed for guise in guises_of(phrase)))
