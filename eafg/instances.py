"""What a result says of the things that the robot was never told about: their names, and the needs that they meet."""

from dataclasses import dataclass, replace

from eafg_core import events
from eafg_core.evidence.bindings import Grounding
from eafg_core.evidence.recognition import best_names
from eafg_core.reasoning.port import Binding, Requirements
from eafg_core.world.map import Map
from eafg_core.world.state import Item, WorldState
from eafg_core.world.views import Score


@dataclass(frozen=True)
class NeedMatch:
    need: str
    match: str
    """`yes`, `no` or `unsure`."""


@dataclass(frozen=True)
class Instance:
    label: str
    names: tuple[Score, ...]
    """The likeliest, the best first. None without a model that names."""
    matches: tuple[NeedMatch, ...]
    meets: tuple[str, ...]
    """The needs that it was bound to."""


class InstanceTally:
    """Event listener that keeps the last belief and the last bindings."""

    def __init__(self) -> None:
        self._known: tuple[Map, WorldState] | None = None
        self._bindings: tuple[Binding, ...] = ()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Started(map=world_map):
                self._known = world_map, WorldState.closed(world_map)
            case events.PlanAsked(request=request) | events.GateAsked(request=request):
                self._known = request.map, request.belief.world
            case events.Perceived(instances=seen) if seen and self._known:
                world_map, world = self._known
                self._known = world_map, replace(world, items={**world.items, **{each.name: each for each in seen}})
            case events.GateAnswered(decision=said) | events.SubgoalsAsked(situation=said):
                self._bindings = said.bindings

    def instances(self, requirements: Requirements | None) -> tuple[Instance, ...]:
        """In the order of finding."""
        if self._known is None:
            return ()
        (world_map, world), wanted = self._known, requirements or Requirements()
        grounding = Grounding(world_map, wanted, world)
        return tuple(
            Instance(
                item.name,
                tuple(Score(each.name, float(f"{each.probability:.3g}")) for each in best_names(item.views)),
                tuple(NeedMatch(need.name, grounding.match(need, item).name.lower()) for need in wanted.needs),
                tuple(each.need for each in self._bindings if each.label == item.name),
            )
            for item in sorted(world.items.values(), key=lambda item: (len(item.name), item.name))
            if not item.kind
        )


def score_text(probability: float) -> str:
    """To two places, or for a small one to its first digit, by which a name is ruled out."""
    return f"{probability:.2f}" if probability >= 0.01 else f"{probability:.1g}"


def with_best_name(item: Item) -> str:
    """For a person: `object_3: mug 0.93`, or the label alone."""
    return "".join(
        [item.name, *(f": {each.name} {score_text(each.probability)}" for each in best_names(item.views)[:1])]
    )
