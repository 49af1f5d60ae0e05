"""The predicates that subgoals may use, and the check that stands between a model's text and the planner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from eafg_core.domain.bundled import PREDICATES
from eafg_core.domain.predicate import Predicate
from eafg_core.errors import InputError
from eafg_core.evidence.words import listed, spelt_as
from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

_OF_THE_MAP = ("door", "switch", "place", "surface", "space")
SOLID = "is no container, as its kind has no `vessel` and no mesh with a hollow that would hold water"


def types_of(world_map: Map) -> set[str]:
    """The types that a predicate's parameter may have."""
    kinds = world_map.kinds
    return {*_OF_THE_MAP, "object", "container", *kinds}.union(*(kind.traits for kind in kinds.values()))


@dataclass(frozen=True)
class Refusal:
    reason: str


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """All that a subgoal may say, given the objects that are known."""

    map: Map
    objects: Mapping[str, str]
    """The kind of each. One of an unknown kind passes for any type of object."""
    predicates: Sequence[Predicate] = PREDICATES
    measured: Mapping[str, Kind] = field(default_factory=dict)
    """The shape of each instance among the objects, which is of the types that this shows."""

    @staticmethod
    def of(world_map: Map, world: WorldState, predicates: Sequence[Predicate] = PREDICATES) -> "Vocabulary":
        measured = {name: item.shape for name, item in world.items.items() if item.shape}
        return Vocabulary(world_map, {name: item.kind for name, item in world.items.items()}, predicates, measured)

    def read(self, text: str, *, evidence: bool = False) -> Literal | Refusal:
        """The subgoal that a text states. With `evidence`, one that would advance the task is refused."""
        try:
            written = Literal.parse(text)
        except InputError as error:
            return Refusal(str(error))
        allowed = listed(p.name for p in self.predicates if p.evidence or not evidence)
        predicate = next((p for p in self.predicates if p.name == written.predicate), None)
        if predicate is None:
            return Refusal(f"there is no predicate {written.predicate}; use {allowed}")
        if evidence and not predicate.evidence:
            return Refusal(f"{predicate.name} would advance the task; evidence is gathered with {allowed} only")
        if len(written.args) != len(predicate.parameters):
            return Refusal(f"the form is {Literal(predicate.name, predicate.parameters)}")
        known = self._names()
        subgoal = Literal(predicate.name, tuple(spelt_as(arg, known) for arg in written.args))
        for name, parameter in zip(subgoal.args, predicate.parameters, strict=True):
            valid = self.of_type(parameter)
            if parameter == "surface" and subgoal.args[0] in self.of_type("lid"):
                valid += self.of_type("container")
            if name not in known and parameter not in _OF_THE_MAP:
                return Refusal(f"{name} has not been seen")
            if name not in valid:
                fault = f"is no {parameter}" if name in known else "is not on the map and has not been seen"
                if name in self.objects and parameter in ("space", "place", "container"):
                    fault = "is no container, as no opening was seen in it" if name in self.measured else SOLID
                elif name in self.measured:
                    fault = f"is of no known kind, and so is not known to be a {parameter}"
                return Refusal(f"{name} {fault}; {predicate.name} can take {listed(valid)} there")
        if len(set(subgoal.args)) < len(subgoal.args):
            return Refusal("it names one thing twice")
        return subgoal

    def predicate(self, name: str) -> Predicate:
        """A bundled one is always as it is defined here, whatever a request or a record says of it."""
        return next((each for each in (*PREDICATES, *self.predicates) if each.name == name), Predicate(name, (), ""))

    def of_type(self, parameter: str) -> list[str]:
        """The names that an argument of that type may take."""
        regions = self.map.regions
        match parameter:
            case "door" | "switch":
                return [name for name, joint in self.map.joints.items() if joint.is_switch == (parameter == "switch")]
            case "surface":
                return list(regions)
            case "space":
                hollow = [name for name, region in regions.items() if region.role not in ("surface", "burner")]
                return [*self.map.stores, *hollow, *self.of_type("container")]
            case "place":
                owners = [region.owner for region in regions.values()]
                return list(dict.fromkeys([*owners, *regions, *self.of_type("container")]))
            case "object":
                return list(self.objects)
            case "container":
                return [name for name, shape in self._shapes() if shape is None or shape.cavity]
        return [name for name, shape in self._shapes() if shape is None or parameter in (shape.name, *shape.traits)]

    def _shapes(self) -> list[tuple[str, Kind | None]]:
        return [(name, self.measured.get(name) or self.map.kinds.get(kind)) for name, kind in self.objects.items()]

    def _names(self) -> list[str]:
        return [*self.objects, *self.map.regions, *self.map.joints, *self.map.fixtures]
