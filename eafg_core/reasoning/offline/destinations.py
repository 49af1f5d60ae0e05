"""From the words for a place to its name on the map."""

from eafg_core.errors import InputError
from eafg_core.evidence.words import listed, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook
from eafg_core.reasoning.port import Layout

UPON = ("on", "onto")


def destination(said: tuple[str, ...], relation: str, layout: Layout, cookbook: Cookbook) -> tuple[str, str] | None:
    """The predicate and the name for a place, or None if the map has nothing like it."""
    types = {fixture.name: words_of(fixture.type) for fixture in layout.fixtures}
    stores = {store: {*words_of(store), *types.get(store, ())} for store in layout.stores}
    tops: dict[str, set[str]] = {}
    shelves: dict[str, set[str]] = {}
    for region in layout.regions:
        role = "stove" if region.role == "burner" else region.role
        (shelves if region.store else tops)[region.name] = {*words_of(region.name), *types.get(region.name, ()), role}
    plainer = tuple(cookbook.places.get(word, word) for word in said)
    # The user's own word comes first, as a map may have both a cupboard and a cabinet.
    for words in ({*said}, {*plainer}):
        top, shelf, store = (_best(words, places) for places in (tops, shelves, stores))
        if relation in UPON and store and not top:
            raise InputError(f"the robot cannot put anything on top of {store}")
        if store and relation not in UPON:
            return "in", store
        if top or shelf:
            return "on", top or shelf
    # A halt would claim that the place is absent, when it may only have been described.
    if set(plainer) & {
        *(region.role for region in layout.regions),
        *(word for each in types.values() for word in each),
    }:
        raise InputError(
            f"the offline reasoner does not understand the place {' '.join(said)!r}. "
            f"The map has {listed([*stores, *tops, *shelves])}."
        )
    return None


def _best(words: set[str], places: dict[str, set[str]]) -> str:
    """The place that is known by all those words: by its name rather than its type, and with the fewest others."""
    fitting = [name for name, known_as in places.items() if words <= known_as]
    return min(fitting, key=lambda name: (not words <= {*words_of(name)}, len(words_of(name))), default="")
