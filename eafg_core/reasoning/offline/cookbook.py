"""The cookbook file: things, dishes and the words for them."""

from pathlib import Path

from eafg_core.evidence.words import words_of
from eafg_core.files import DATA, Spec, read_yaml, validate


class Thing(Spec):
    kinds: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    seasoning: bool = False
    """Whether it is sprinkled, and not put in."""
    out: bool = False
    """Whether it is more likely to stand in the open than in a store."""
    hollow: bool = False
    """Whether things can be put in it."""
    lid: bool = False


class Dish(Spec):
    vessel: str
    words: tuple[str, ...] = ()
    seasoning: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    """Predicates about the vessel."""
    implied: tuple[str, ...] = ()


class Cookbook(Spec):
    things: dict[str, Thing]
    dishes: dict[str, Dish]
    places: dict[str, str]
    containers: frozenset[str]
    filler: frozenset[str]
    measures: frozenset[str]
    beyond: frozenset[str]

    def telling(self, text: str) -> tuple[str, ...]:
        """The words of a text that tell something."""
        return tuple(word for word in words_of(text) if word not in self.filler)

    def unmeasured(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """The words without their amounts, such as `big pinch of`."""
        kept: list[str] = []
        for word in words:
            if word != "of" or not self.measures.intersection(kept[-1:]):
                kept.append(word)
                continue
            while self.measures.intersection(kept[-1:]):
                kept.pop()
        return tuple(kept)

    def thing_called(self, words: tuple[str, ...]) -> str | None:
        return next((name for name, thing in self.things.items() if words in map(words_of, (name, *thing.words))), None)

    def dish_called(self, word: str) -> Dish | None:
        return next((dish for name, dish in self.dishes.items() if (word,) in map(words_of, (name, *dish.words))), None)


def load_cookbook(path: Path = DATA / "cookbook.yaml") -> Cookbook:
    return validate(Cookbook, read_yaml(path), path)
