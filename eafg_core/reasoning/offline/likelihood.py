"""How likely a thing is to be in each place, by the cookbook's `kept` and the places' names."""

from collections import Counter
from collections.abc import Mapping, Sequence

from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.words import spelling_of, words_of
from eafg_core.reasoning.offline.cookbook import Cookbook
from eafg_core.reasoning.port import Layout, Need

_ANYWHERE = 0.01
"""The weight of a sort of place that the cookbook does not list for a thing."""
_NAMED_FOR_IT = 1.0
"""The weight that a place gains from a name such as `cutlery_drawer`, for a fork."""
_OPTIONAL = 0.5
"""What it is worth to find an optional thing, beside a required one."""


def chances(book: Cookbook, layout: Layout, needs: Sequence[Need], places: Mapping[str, float]) -> dict[str, float]:
    """For each place, how many of the needs it is expected to hold. `places` has the `room_left` of each."""
    sorts = _sorts(layout)
    sizes = Counter(region.store or region.name for region in layout.regions)
    alike, expected = Counter(sorts[place] for place in sizes.elements()), dict.fromkeys(places, 0.0)
    for need in needs:
        thing = sense_of(need.name).thing or next((sense_of(kind).thing for kind in need.kinds), "")
        kept = _kept(book, need, thing)
        weights = {}
        for place in places:
            sort = sorts.get(place, "container")
            # A sort's weight is shared by all the map's regions of that sort, searched or not.
            shared = kept.get(sort, _ANYWHERE) * (sizes[place] or 1) / (alike[sort] or len(places))
            weights[place] = kept.get(place, shared) if place != sort else shared
            weights[place] += _NAMED_FOR_IT * _is_named_for(place, thing)
            weights[place] *= places[place] / (sizes[place] or 1)
        total = sum(weights.values()) or 1.0
        for place, weight in weights.items():
            expected[place] += weight / total * (_OPTIONAL if need.optional else 1.0)
    return expected


def _sorts(layout: Layout) -> dict[str, str]:
    """For each place, its word in `kept`: a store's type, or an open region's role."""
    types = {fixture.name: fixture.type for fixture in layout.fixtures}
    return {r.store or r.name: types.get(r.store, "cabinet") if r.store else r.role for r in layout.regions}


def _kept(book: Cookbook, need: Need, thing: str) -> Mapping[str, float]:
    """The entry for the thing itself, or else for its nearest class."""
    own = book.thing_called(spelling_of(need.name))
    if entry := next((book.kept[name] for name in (need.name, own, thing) if name in book.kept), None):
        return entry
    if own and book.things[own].out:
        return {**book.kept["article"], "surface": 1.0}
    classes = [thing]
    for name in classes:
        if name in book.kept:
            return book.kept[name]
        classes += lexicon().parents.get(name, ())
    return book.kept["article"]


def _is_named_for(place: str, thing: str) -> bool:
    return any(lexicon().is_a(thing, lexicon().thing([word])) for word in words_of(place) if lexicon().thing([word]))
