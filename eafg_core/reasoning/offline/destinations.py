"""From the words for a place to its names on the map."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from eafg_core.errors import InputError
from eafg_core.evidence.lexicon import lexicon
from eafg_core.evidence.words import Words, listed, nearest, singular, spelling_of, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook
from eafg_core.reasoning.offline.sentence import NotUnderstood, Sentence
from eafg_core.reasoning.port import Layout, NamedRegion


@dataclass(frozen=True)
class Place:
    """A store or a region."""

    name: str
    role: str
    """A region's, or `store`."""
    names: tuple[str, ...]
    """Its own, and its fixture's."""
    sorts: tuple[str, ...]
    """Its fixture's type, and its role."""
    level: tuple[str, ...] = ()
    """Of a shelf: `top`, `middle` or `bottom`."""

    @property
    def predicate(self) -> str:
        return "in" if self.role == "store" else "on"


@dataclass(frozen=True, eq=False)
class Places:
    layout: Layout
    book: Cookbook

    def knows(self, tokens: Sequence[str]) -> bool:
        """Whether the tokens are a name on the map, or the cookbook's for a place."""
        return all(map(spelling_of, tokens)) and words_of(" ".join(tokens)) in self._names

    def is_word(self, tokens: Sequence[str]) -> bool:
        """Whether the tokens are a name for a place, on the map or not."""
        return self.knows(tokens) or bool(lexicon().place(tokens))

    def is_meant(self, name: str) -> bool:
        """Whether a name that the cookbook gives a word for is a place, on the map or not."""
        plain = replace(self, book=Cookbook())
        known = lexicon().place.names | plain._terms_on_map
        return all(term in known or term.isdigit() or lexicon().quality([term]) for term in plain._terms(name))

    def find(self, tokens: Sequence[str], relation: str) -> list[Place]:
        """The places that fit all the words, the best first. `relation` is `upon`, `into` or any other."""
        said = words_of(" ".join(tokens))
        said = said if said in self._names else words_of(" ".join(token.removesuffix("'s") for token in tokens))
        if not all(map(spelling_of, tokens)):
            return []
        # The user's own word comes first, as a map may have both a cupboard and a cabinet.
        fitting = [place for place in self._places if words_of(place.name) == said or self._fits(said, place, words_of)]
        # But a `sink_cupboard` does not make a larder any less of a cupboard.
        if not fitting or (len(said) == 1 and said not in self._names):
            plain = self._plain(said)
            fitting = [place for place in self._places if place in fitting or self._fits(plain, place, self._terms)]
        fitting.sort(key=lambda place: self._rank(said, place))
        if len(fitting) > 1 and lexicon().qualities(self._plain(said), "level") and words_of(fitting[0].name) != said:
            raise NotUnderstood(tokens, f"Did you mean {listed((place.name for place in fitting), 'or')}?")
        stores = [place for place in fitting if place.role == "store"]
        others = [place for place in fitting if place.role != "store"]
        if relation == "upon" and stores and not others:
            raise InputError(f"the robot cannot put anything on top of {stores[0].name}")
        if relation == "into" and not stores and others and others[0].role == "burner":
            raise InputError(f"the robot cannot put anything in the {' '.join(tokens)}, only on it")
        return others if relation == "upon" else stores or others

    def tops(self, places: Sequence[Place]) -> list[Place]:
        """The surfaces on those that are stores: what is taken from a chest may be in it or on it."""
        return [top for top in self._places if any(top.name == f"{place.name}_top" for place in places)]

    def absent(self, tokens: Sequence[str]) -> str:
        """The name for a place that the map surely lacks, or an empty string if the words are for no place.

        It raises for a place that may only have been described otherwise, as a halt would claim that it is not there.
        """
        said = spelling_of(" ".join(tokens))
        terms, known = self._plain(said), lexicon()
        head = next((term for term in reversed(terms) if not term.isdigit()), "")
        if head not in known.place.names | self._terms_on_map:
            return ""
        alike = {head, *known.like.get(head, ())} & self._terms_on_map
        misspelt = nearest("".join(said), ["".join(words) for words in self._names - {words_of(" ".join(said))}])
        described = not all(term == head or term.isdigit() or known.quality([term]) for term in terms)
        if not (alike or misspelt or described):
            return "_".join(terms if self.knows(tokens) else said)
        strange = [word for word in said if singular(word) not in self.vocabulary and not known.quality([word])]
        places = [place for place in self._places if place.role != "shelf" or head == "shelf"]
        near = [place.name for place in places if alike & {*self._terms(" ".join(place.names + place.sorts))}]
        hint = f"Did you mean {listed(near, 'or')}?" if near else f"The map has {listed(p.name for p in places)}."
        raise NotUnderstood(strange[:1] or tokens, hint)

    def joint(self, tokens: Sequence[str]) -> str:
        """The door, knob or faucet of that name, if there is one."""
        said = {*self._terms(" ".join(tokens))}
        return next((joint.name for joint in self.layout.joints if {*self._terms(joint.name)} == said), "")

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of all names of places."""
        return frozenset(word for words in (*self._names, *lexicon().place.spelt) for word in words)

    @cached_property
    def _names(self) -> frozenset[Words]:
        layout = self.layout
        names = [part.name for parts in (layout.fixtures, layout.joints, layout.regions) for part in parts]
        return frozenset(map(words_of, [*names, *layout.stores, *self.book.places]))

    @cached_property
    def _terms_on_map(self) -> set[str]:
        layout = self.layout
        texts = [f"{each.name} {each.type}" for each in layout.fixtures]
        texts += [
            *(f"{each.name} {each.role}" for each in layout.joints),
            *(f"{r.name} {r.role}" for r in layout.regions),
        ]
        terms = {term for text in texts for term in (*self._terms(text), *words_of(text))}
        return terms - {term for term in terms if lexicon().quality([term]) or term.isdigit()}

    @cached_property
    def _places(self) -> list[Place]:
        types = {fixture.name: fixture.type for fixture in self.layout.fixtures}
        stores = [Place(name, "store", (name,), (types.get(name, ""),)) for name in self.layout.stores]
        return stores + [self._region(region, types) for region in self.layout.regions]

    def _rank(self, said: Words, place: Place) -> tuple[int, ...]:
        """Of those that the words fit alike, a place that is in use comes first, and an open one before a shut one."""
        words = words_of(place.name)
        shut = any(region.name == place.name and region.store for region in self.layout.regions)
        return words != said, not {*said} <= {*words}, place.name in self.layout.exempt, shut, len(words)

    def _region(self, region: NamedRegion, types: dict[str, str]) -> Place:
        name = region.name
        if region.role == "burner":
            stoves = [fixture for fixture, sort in types.items() if sort == "stove"]
            return Place(name, "burner", (name, *stoves * (len(stoves) == 1)), ("stove", "burner"))
        if region.role == "shelf":
            unit = name.rpartition("_shelf")[0]
            shelves = [
                r.name for r in self.layout.regions if (r.role, r.name.rpartition("_shelf")[0]) == ("shelf", unit)
            ]
            levels = {"top": shelves[:1], "bottom": shelves[-1:], "middle": shelves[1:2] * (len(shelves) == 3)}
            level = tuple(word for word, names in levels.items() if name in names)
            return Place(name, "shelf", (name,), (types.get(region.store, ""), "shelf"), level)
        # The `top` of `chest_top` and the `bottom` of `drawer_bottom` do not say which chest or drawer.
        owner = name if name in types else name.removesuffix("_top")
        if region.store:
            return Place(name, region.role, (), ())
        return Place(name, region.role, (owner,), (types.get(owner, ""), region.role))

    def _fits(self, said: Words, place: Place, terms_of: Callable[[str], Words]) -> bool:
        """Whether it is known by all the words, and they say what it is: an `oven_counter` is no oven."""
        names = [terms_of(name) for name in place.names]
        sorts = {term for sort in place.sorts for term in terms_of(sort)}
        nouns = (
            [term for term in name if not term.isdigit() and not lexicon().quality([term])] or name for name in names
        )
        heads = {"shelf"} if place.role == "shelf" else sorts | {each[-1] for each in nouns if each}
        return {*said} <= sorts.union(*names, place.level) and not heads.isdisjoint(said)

    def _terms(self, text: str) -> Words:
        return self._plain(spelling_of(text))

    def _plain(self, words: Iterable[str], *, by_cookbook: bool = True) -> Words:
        """The words with each phrase for a place, and each adjective, in the first of its synonyms."""
        known, own = (
            lexicon(),
            {words_of(phrase): words_of(meant) for phrase, meant in self.book.places.items() if by_cookbook},
        )
        sentence, terms = Sentence(map(singular, words)), list[str]()
        while sentence.rest:
            phrase = sentence.read(sentence.longest(lambda each: each in own or known.place(each)) or 1)
            if phrase in own:
                terms += self._plain(own[phrase], by_cookbook=False)
            else:
                terms += [term] if (term := known.place(phrase) or known.quality(phrase)) else phrase
        return tuple(terms)
