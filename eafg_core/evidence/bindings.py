"""Which seen object meets which need. A model suggests; an object's kind and label decide."""

from collections.abc import Sequence

import numpy as np

from eafg_core.evidence.words import words_of
from eafg_core.reasoning.port import Binding, Need
from eafg_core.world.state import Item, WorldState


def bind(needs: Sequence[Need], world: WorldState, suggested: Sequence[Binding] = ()) -> tuple[Binding, ...]:
    """Meet as many needs as can be, the required ones first, each with an object of its own."""
    items = sorted(world.items.values(), key=lambda item: item.name)
    if not needs or not items:
        return ()
    from scipy.optimize import linear_sum_assignment  # slow to import, so it comes after a run's first line

    merit = np.array([[_merit(need, item, suggested) for item in items] for need in needs])
    pairs = zip(*linear_sum_assignment(merit, maximize=True), strict=True)
    return tuple(Binding(needs[row].name, items[column].name) for row, column in pairs if merit[row, column])


def unmet(needs: Sequence[Need], bindings: Sequence[Binding]) -> tuple[Need, ...]:
    met = {binding.need for binding in bindings}
    return tuple(need for need in needs if need.name not in met)


def kinds_of(needs: Sequence[Need]) -> tuple[str, ...]:
    """The kinds to search for. A need of no known kind goes by its name, which coverage takes for a small cube."""
    return tuple(dict.fromkeys(kind for need in needs for kind in need.kinds or (need.name,)))


def could_meet(need: Need, item: Item) -> bool:
    """Whether the object is of a kind that would do, or is labelled as the need is named."""
    wanted = words_of(need.name)
    if need.kinds:
        return item.kind in need.kinds or words_of(item.name) == wanted
    return bool(wanted) and set(wanted) <= {*words_of(item.name), *words_of(item.kind)}


def _merit(need: Need, item: Item, suggested: Sequence[Binding]) -> int:
    chosen = Binding(need.name, item.name) in suggested
    if not could_meet(need, item) or (_told_apart(need, item) and not chosen):
        return 0
    wanted, label = set(words_of(need.name)), set(words_of(item.name))
    # Each term outweighs any sum of those after it.
    return (10**4 if need.optional else 10**7) + 16 * (wanted == label) + 4 * chosen + (wanted <= label)


def _told_apart(need: Need, item: Item) -> bool:
    """Whether both names qualify the kind, and differently: `red_cup` and `blue_cup`. Only a model may join those."""
    kind, wanted = set(words_of(item.kind)), set(words_of(need.name))
    asked, has = ({word for word in words - kind if not word.isdigit()} for words in (wanted, set(words_of(item.name))))
    return bool(wanted & kind and asked and has and not asked & has)
