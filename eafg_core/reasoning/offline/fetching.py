"""Goals that move things or pick one up: `take both mugs from the cabinet and put them in the sink`."""

from dataclasses import dataclass, field, replace

from eafg_core.errors import InputError
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.vocabulary import SOLID
from eafg_core.evidence.words import listed, spelling_of
from eafg_core.reasoning.offline.destinations import Places
from eafg_core.reasoning.offline.noun_phrases import Amount, counted, is_plural, read_amount, read_name, read_run
from eafg_core.reasoning.offline.recipe import Part, Recipe
from eafg_core.reasoning.offline.sentence import PREPOSITIONS, NotUnderstood, Sentence, Tokens
from eafg_core.reasoning.offline.things import Things
from eafg_core.world.literals import Literal, literal

VERBS = ("put", "take", "find")


@dataclass(frozen=True)
class Phrase:
    """A place, with the preposition before it."""

    relation: str
    words: Tokens
    towards: bool = False
    """Whether it can only be where something goes, as after `onto`."""


@dataclass
class Fetching:
    sentence: Sentence
    things: Things
    places: Places
    _parts: dict[str, Part] = field(default_factory=dict)
    _steps: list[Literal] = field(default_factory=list)
    _absent: list[str] = field(default_factory=list)

    def read(self) -> Recipe:
        sentence, verb, said = self.sentence, "", self.sentence.rest[:1]
        while sentence.rest:
            if own_verb := sentence.ahead(*VERBS) > 0:
                said, verb = sentence.rest[:1], sentence.take(*VERBS)
            self._clause(verb, said, own_verb=own_verb)
            if not sentence.take_all("join", "opening") and sentence.rest:
                raise sentence.stuck()
        if len(self._steps) > 1 and any(step.predicate == "holding" for step in self._steps[:-1]):
            raise InputError("the robot cannot pick up several things, or go on with one in its hand: it has one hand")
        return Recipe(tuple(self._parts.values()), tuple(self._steps), tuple(self._absent))

    def _clause(self, verb: str, said: Tokens, *, own_verb: bool) -> None:
        """`said` is the verb's word, which may have been carried on from the clause before."""
        sentence = self.sentence
        if verb == "take":
            sentence.take("for_whom")
        sentence.take("particle", "out")
        blamed = said if own_verb else sentence.stuck().words.split()
        named = self._list()
        phrases = self._phrases()
        if verb != "put" and (pronoun := self._and_put_it(len(named))):
            source, phrases, (verb, said) = phrases, self._phrases(), pronoun
        elif verb == "put" or any(phrase.towards for phrase in phrases):
            # After a container, `from` would say where the container is.
            if len(phrases) == 2 and phrases[1].relation == "source" and self.places.find(phrases[0].words, ""):
                phrases.reverse()
            source, phrases, verb = phrases[:-1], phrases[-1:], "put"
        else:
            source, phrases = phrases, []
            if source and source[-1].relation != "source" and (len(source) > 1 or not Sentence(said).ahead("seize")):
                raise NotUnderstood(said, 'Say "put" for where it goes, and "from" for where it is.')
        if sentence.rest and sentence.rest[0] != "," and not sentence.ahead("join"):
            raise sentence.stuck()
        if (
            verb == "find"
            or len(source) > 1
            or any(phrase.towards for phrase in source)
            or len(phrases) != (verb == "put")
            or "source" in (p.relation for p in phrases)
        ):
            raise NotUnderstood(blamed, "Say one place where it goes, or that it is to be picked up.")
        at = self._source(source[0]) if source else ()
        if at and verb == "put" and source[0].relation != "source" and not self.places.find(source[0].words, ""):
            raise NotUnderstood(phrases[0].words, 'Say "from" for where it is, and one place where it goes.')
        parts = []
        for part, amount in named:
            # A name that is itself a plural or a mass, as `scissors` and `meat` are, may be one object.
            mass = Sentence(spelling_of(part.name)[-1:]).ahead("mass")
            one = verb != "put" and (is_plural((part.name,)) or mass)
            one = (one or (self.things.is_one_object(part) and not amount.many)) and not amount.every
            need = replace(part.need, at=at, every=part.need.every and not one)
            parts.append(self._add(replace(part, need=need), same=not amount.stated))
        if verb == "put":
            dosed = Sentence(said).ahead("dose") > 0
            self._put(parts, phrases[0], loose=[dosed or not amount.definite for _, amount in named])
            if said == ("sprinkle",) and any(step.predicate != "sprinkled" for step in self._steps[-len(parts) :]):
                raise NotUnderstood(said, "The robot sprinkles only a seasoning, and only into a container.")
        else:
            self._hold(parts)

    def _and_put_it(self, named: int) -> tuple[str, Tokens] | None:
        """Read `and put it`, or `and pick it up`, after that many things, and give that verb's part and its word."""
        ahead = Sentence(self.sentence.rest)
        joined, said = ahead.take_all("join"), ahead.rest[:1]
        if not (joined and (verb := ahead.take("put", "take")) and ahead.ahead("it")):
            return None
        if ahead.read(ahead.ahead("it")) == ("it",) and named > 1:
            raise NotUnderstood(["it"], 'Say "them", or name the one that is meant.')
        ahead.take("out")
        self.sentence.rest = ahead.rest
        return "put" if ahead.ahead("to") else verb, said

    def _list(self) -> list[tuple[Part, Amount]]:
        sentence, named = self.sentence, list[tuple[Part, Amount]]()
        while True:
            if sentence.ahead("chores") and sentence.ahead("it", "definite", skip=1):
                raise sentence.stuck()
            amount = read_amount(sentence)
            part, run = read_name(sentence, self.things)
            if named and amount == Amount():
                amount = _carried_on(*named[-1], part, run)
            if self.places.knows(run) and not part.need.kinds:
                raise InputError(f"the robot cannot move {part.name}, which is on the map")
            if amount.some and is_plural(run) and not is_plural((part.name,)) and not amount.count:
                raise NotUnderstood(["some"], 'Say how many, or "all".')
            part = self.things.which(part, self._side("upon"))
            part = counted(part, amount, run, plural_is_all=True)
            named.append((part, amount))
            ahead = Sentence(sentence.rest)
            if (
                not ahead.take_all("join")
                or not ahead.rest
                or (ahead.ahead(*VERBS) and not self.things.knows(ahead.rest[:1]))
            ):
                if amount.both and len(named) == 1 and part.need.count == 1:
                    raise NotUnderstood(["both"])
                return named
            sentence.rest = ahead.rest

    def _side(self, *relations: str) -> Tokens:
        """Read `on the left`, where no noun follows."""
        ahead = Sentence(self.sentence.rest)
        ahead.take("being")
        if ahead.take(*relations) and ahead.take("definite") and ahead.ahead("side"):
            side = ahead.read(1)
            if ahead.rest[:1] != ("of",) and not read_run(Sentence(ahead.rest), self.things):
                self.sentence.rest = ahead.rest
                return side
        return ()

    def _phrases(self) -> list[Phrase]:
        """The places that follow. Two that describe one, as `in the fridge on the top shelf` does, are joined."""
        sentence, found = self.sentence, list[Phrase]()
        while True:
            being = sentence.take("being")
            towards = sentence.ahead("towards") >= sentence.ahead(*PREPOSITIONS)
            if not (relation := sentence.take(*PREPOSITIONS)):
                if being:
                    raise sentence.stuck()
                sentence.take("out")
                return found
            words = self.place_words()
            joined = (*found[-1].words, *words) if found and relation in ("upon", "into") else ()
            if any(place.role in ("shelf", "burner") for place in self.places.find(joined, "")):
                found[-1] = Phrase("source" if found[-1].relation == "source" else "upon", joined, found[-1].towards)
            elif being and found:
                raise NotUnderstood(words, "Name a place without saying where it is.")
            else:
                found.append(Phrase("source" if being else relation, words, towards))

    def place_words(self) -> Tokens:
        """Read the words for a place, as in `the top shelf of the fridge`."""
        sentence = self.sentence
        if not (exact := sentence.longest(self.places.knows)):
            sentence.take("definite", "indefinite")
            exact = sentence.longest(self.places.knows)
        words = sentence.read(exact) + read_run(sentence, self.things)
        if not words:
            raise sentence.stuck("A place should be named there.")
        if sentence.rest[:1] == ("of",) and all(lexicon().quality([word]) for word in words):
            raise NotUnderstood([*words, "of"], "Name the place itself.")
        if sentence.take_word("of"):
            return (*self.place_words(), *words)
        return (*self._side("upon", "to"), *words)

    def _source(self, phrase: Phrase) -> tuple[str, ...]:
        found = self.places.find(phrase.words, "")
        if found := found + (self.places.tops(found) if phrase.relation != "into" else []):
            return tuple(dict.fromkeys(place.name for place in found))
        if not (vessel := self._vessel(phrase)):
            return ()
        if vessel.doubt or not vessel.hollow or vessel.need.which:
            raise vessel.doubt or NotUnderstood(phrase.words, "Name a place on the map, or a kind of container.")
        return (vessel.name,)

    def _put(self, parts: list[Part], phrase: Phrase, loose: list[bool]) -> None:
        """`loose` marks the parts with no definite article: `some salt` is what is in the shaker."""
        if found := self.places.find(phrase.words, phrase.relation):
            self._steps += [literal(found[0].predicate, part.name, found[0].name) for part in parts]
            return
        predicate = "on" if phrase.relation == "upon" else "in"
        if not (vessel := self._vessel(phrase)):
            self._steps += [literal(predicate, part.name, self._absent[-1]) for part in parts]
            return
        fits = vessel.hollow and all(part.name != vessel.name and (part.lid or predicate == "in") for part in parts)
        if is_plural(phrase.words) and not vessel.doubt:
            raise NotUnderstood(phrase.words, "Name one place.")
        if not fits:
            where = f"{'on top of' if predicate == 'on' else 'in'} {vessel.name}"
            doubts = [part.doubt for part in (*parts, vessel) if part.doubt]
            why = "it is the same thing" if vessel.hollow else f"{vessel.name} {SOLID}"
            if predicate == "on" and not all(part.lid for part in parts):
                why = "only a lid is put on another object"
            refusal = InputError(f"the robot cannot put {listed(p.name for p in parts)} {where}, since {why}")
            raise doubts[0] if doubts else refusal
        vessel = self._add(self.things.with_trait(vessel, "container"), same=True)
        for part, is_loose in zip(parts, loose, strict=True):
            shaken = is_loose and part.seasoning and not sense_of(part.name).package
            self._steps.append(literal("sprinkled" if shaken else predicate, part.name, vessel.name))

    def _vessel(self, phrase: Phrase) -> Part | None:
        """The object that is named where a place could be, or None for a place that the map lacks."""
        part = self.things.named(phrase.words)
        if part.doubt and self.places.is_word(part.doubt.words.split()):
            part = replace(part, doubt=NotUnderstood(phrase.words, "Name the place alone."))
        a_thing = not part.doubt and (
            part.need.kinds or not part.need.understood or lexicon().is_a(part.thing, "container")
        )
        whole_place = lexicon().place(spelling_of(" ".join(phrase.words))) and not self.things.knows(phrase.words)
        if (whole_place or not a_thing) and (name := self.places.absent(phrase.words)):
            self._absent.append(name)
            return None
        return part

    def _hold(self, parts: list[Part]) -> None:
        if len(parts) > 1 or parts[0].need.count > 1 or parts[0].need.every:
            doubts = [part.doubt for part in parts if part.doubt]
            raise doubts[0] if doubts else InputError("the robot cannot pick up several things: it has one hand")
        self._steps.append(literal("holding", parts[0].name))

    def _add(self, part: Part, *, same: bool) -> Part:
        """The part under a name of its own, or the earlier one that it is the `same` as."""
        earlier = self._parts.get(part.name)
        alike = earlier and replace(earlier.need, at=part.need.at, kinds=part.need.kinds) == part.need
        if earlier and same and alike and part.need.at in ((), earlier.need.at):
            return earlier
        names = (part.name, *(f"{part.name}_{number}" for number in range(2, len(self._parts) + 3)))
        name = next(name for name in names if name not in self._parts)
        self._parts[name] = replace(part, need=replace(part.need, name=name))
        return self._parts[name]


def _carried_on(last: Part, amount: Amount, part: Part, run: Tokens) -> Amount:
    """The amount of a bare noun in a list: the `every` of `every mug and plate` goes on, as `the` does."""
    plurals = is_plural(run) and (last.need.every or last.need.count > 1)
    if plurals and not part.need.which and (amount.count or last.need.which):
        raise NotUnderstood(run, 'What is said of the thing before may hold for it too: repeat that, or say "the".')
    return amount if amount.every else Amount(definite=amount.definite and last.seasoning == part.seasoning)
