"""A kitchen with no motions and no pixels, behind the ports. Its fixtures have names that no bundled scene uses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from unittest import mock

import numpy as np

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.loop import run_episode
from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion
from eafg_core.executive.port_calls import Ports
from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.paper import PaperGate
from eafg_core.perception.frame import Box, Detection, Detections, Frame, Intrinsics
from eafg_core.ports import Execution
from eafg_core.randomness import keyed
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.world.belief import Belief, Sighting
from eafg_core.world.facts import facts
from eafg_core.world.fixtures.assembly import build_map
from eafg_core.world.fixtures.storage import Cabinet, Drawer, Fridge
from eafg_core.world.fixtures.worktops import Counter, Sink, Stove
from eafg_core.world.kinds import bundled_kinds
from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Effect, Grip, Plan, Setback, Step, Unsolved
from eafg_core.world.robot import load_robot
from eafg_core.world.state import Item, WorldState, region_of, regions, regions_named
from eafg_core.world.transforms import shift

S1 = "make chicken soup with salt and pepper"
S2 = "make chicken soup"
S3 = "make chicken soup with salt, pepper, and carrot"
SOUP = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)"}
SOUP |= {"filled(pot)", "heated(pot)"}
USUAL = {"pot": "bench", "chicken_leg": "cooler", "salt_shaker": "larder", "pepper_shaker": "tray"}


@cache
def toy_map(own_kinds: tuple[tuple[str, str], ...] = ()):
    """Each of `own_kinds` is a new kind's name, and the bundled kind whose shape it has."""
    low, tall = (0.8, 0.6, 0.85), (0.8, 0.6, 1.8)
    fixtures = {
        "cooler": Fridge(type="fridge", at=(0, 0), size=tall, shelves=(0.9, 1.3)),
        "larder": Cabinet(type="cabinet", at=(1, 0), size=tall, shelves=(1.0,), hinge="both"),
        "press": Cabinet(type="cabinet", at=(2, 0), size=tall, shelves=(1.0,)),
        "locker": Cabinet(type="cabinet", at=(3, 0), size=tall, shelves=(1.0,)),
        "tray": Drawer(type="drawer", at=(4, 0), size=low),
        "bin": Drawer(type="drawer", at=(5, 0), size=low),
        "bench": Counter(type="counter", at=(6, 0), size=low),
        "side_counter": Counter(type="counter", at=(7, 0), size=low),
        "trough": Sink(type="sink", at=(8, 0), size=low, faucet="tap"),
        "range": Stove(type="stove", at=(9, 0), size=low, prefix="range_"),
    }
    own = {name: replace(bundled_kinds()[shape], name=name) for name, shape in own_kinds}
    return build_map(fixtures, bundled_kinds() | own, (-1, -3, 10, 1))


@dataclass(frozen=True)
class ToyCoverage:
    grids: frozenset[str] = frozenset()

    @staticmethod
    def empty(world_map):
        return ToyCoverage()

    def cleared(self, world_map, world, region_name, kinds):
        return region_name in self.grids

    def share_hiding(self, world_map, world, region_name, kinds):
        return float(region_name not in self.grids)

    def worth_a_look(self, world_map, world, region_name, kinds):
        return np.zeros((0 if region_name in self.grids else 1, 3))

    def is_unexplained(self, region_name):
        return False

    def share_seen(self, region_name):
        return float(region_name in self.grids)


class ToyWorld:
    """The planner, the executor and the detector, over one truth that only the last two read."""

    def __init__(
        self,
        objects: Mapping[str, str] = USUAL,
        *,
        kinds: Mapping[str, str] | None = None,
        own_kinds: Mapping[str, str] | None = None,
        jammed: Iterable[str] = (),
        blind: Iterable[str] = (),
        unreachable: Iterable[str] = (),
        slip: float = 0.0,
        seed: int = 0,
    ):
        self.map, self.robot = toy_map(tuple(own_kinds.items())) if own_kinds else toy_map(), load_robot("pr2")
        self.jammed, self.blind, self.unreachable = set(jammed), set(blind), set(unreachable)
        self.slip, self.random = slip, keyed(seed, "slip")
        self.pose = self.robot.at_rest((0.0, -1.0, 0.0))
        self.truth = Belief(WorldState.closed(self.map), self.pose)
        for name, place in objects.items():
            item = self._item(self.truth.world, name, (kinds or {}).get(name, name), place)
            self.truth = replace(
                self.truth, world=replace(self.truth.world, items={**self.truth.world.items, name: item})
            )
        self.gaze = ""
        self.events: list[events.Event] = []

    def run(self, goal: str, gate="audited", reasoner=None, cancelled=lambda: False, **options) -> Conclusion:
        reasoner = reasoner or OfflineReasoner()
        gates = {"audited": AuditedGate(reasoner), "paper": PaperGate(reasoner), "off": None}
        ports = Ports(reasoner, gates[gate] if isinstance(gate, str) else gate, self, self, self)
        chosen = Options(audit=gate == "audited", **options)
        with mock.patch.multiple("eafg_core.executive.state_estimator", perceive=self._perceive, Coverage=ToyCoverage):
            return run_episode(goal, self.map, self.robot, ports, chosen, self.events.append, cancelled)

    @property
    def facts(self) -> set[str]:
        return set(map(str, facts(self.map, self.truth.world)))

    @property
    def open_doors(self) -> set[str]:
        return {fact for fact in self.facts if fact.startswith("opened")}

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def attempts(self, phase: str):
        return [event.attempt for event in self.of(events.SubgoalEnded) if event.attempt.phase == phase]

    def planned(self) -> list[str]:
        return [str(event.request.subgoal) for event in self.of(events.PlanAsked)]

    def decisions(self):
        return [event.decision for event in self.of(events.GateAnswered)]

    def plan(self, request):
        world, (predicate, args) = request.belief.world, (request.subgoal.predicate, request.subgoal.args)
        if args[0] in self.unreachable:
            return Unsolved(Cause.OUT_OF_REACH, f"{args[0]} is out of reach")
        if predicate == "inspected":
            left = [r for r in regions_named(self.map, world, args[0]) if r.name not in request.coverage.grids]
            if not (left := [region for region in left if region.name not in self.blind]):
                return Unsolved(Cause.NOTHING_TO_REVEAL, "no view shows the rest")
            steps = [*self._opening(world, left[0].doors), *self._look(left[0].name)]
        else:
            steps = self._steps(world, predicate, args)
        for step in steps:
            if step.effect.joint and request.setbacks.count(Setback(step.action, "stalled")) >= 2:
                return Unsolved(Cause.BLOCKED, f"{step.effect.joint[0]} is jammed", (step.effect.joint[0],))
        return Plan(tuple(steps), complete=predicate != "inspected")

    def execute(self, plan, known=None):
        for done, step in enumerate(plan.steps):
            if step.action.predicate == "look":
                self.gaze = step.action.args[0]
            elif step.effect.joint and step.effect.joint[0] in self.jammed:
                return Execution(done, self.pose, Setback(step.action, "stalled"))
            elif self.random.random() < self.slip:
                return Execution(done, self.pose, Setback(step.action, "slipped"))
            self.truth = self.truth.after(self.map, step.effect)
        return Execution(len(plan.steps), self.pose, seconds=float(len(plan.steps)))

    def observe(self):
        colour, depth = np.zeros((48, 64, 3), np.uint8), np.ones((48, 64), np.float32)
        return Frame(colour, depth, Intrinsics(50, 50, 32, 24), shift(), self.pose)

    def detect(self, frame):
        world = self.truth.world
        shown = [item for item in world.items.values() if self._home(world, item.name) == self.gaze]
        boxes = tuple(Box(item.name, 1, 1, 9, 9) for item in shown)
        return Detections(tuple(Detection(item, 1.0) for item in shown), {}, boxes)

    def _home(self, world, name: str) -> str:
        return region_of(self.map, world, name).name

    def _perceive(self, world_map, robot, belief, coverage, frame, detections, index, instances, segment):
        instances.boxes = detections.boxes
        found = {each.item.name: each.item for each in detections.objects}
        sightings = {name: Sighting(index, index, 1.0) for name in found} | dict(belief.sightings)
        world = replace(belief.world, items={**belief.world.items, **found})
        seen, self.gaze = {self.gaze} - {""}, ""
        return Belief(world, frame.robot, sightings), ToyCoverage(coverage.grids | seen)

    def _steps(self, world, predicate: str, args: Sequence[str]) -> list[Step]:
        name = args[0]
        if predicate in ("opened", "turned_on", "closed", "turned_off"):
            return [self._turn(name, predicate in ("opened", "turned_on"))]
        if predicate == "holding":
            return []
        reach = self._opening(world, region_of(self.map, world, name).doors)
        if predicate == "sprinkled":
            return [*reach, Step(literal("sprinkle", name), Grip(0), Effect(marks=(literal(predicate, *args),)))]
        if predicate == "filled":
            return [*reach, self._put(world, name, "trough"), self._turn("tap", True), self._turn("tap", False)]
        if predicate == "heated" and (here := region_of(self.map, world, name)).role == "burner":
            return [self._turn(here.control, True)]
        if predicate == "heated":
            return [*reach, self._put(world, name, "range_left_burner"), self._turn("range_left_knob", True)]
        doors = regions_named(self.map, world, args[1])[0].doors
        for step in (opening := self._opening(world, doors)):
            world = Belief(world, self.pose).after(self.map, step.effect).world
        return [*reach, *opening, self._put(world, name, args[1])]

    def _look(self, region: str) -> list[Step]:
        return [Step(literal("look", region), Grip(0)), Step(literal("look", region), Capture())]

    def _opening(self, world, doors) -> list[Step]:
        return [self._turn(door, True) for door in doors if not world.joints[door]]

    def _turn(self, joint: str, on: bool) -> Step:
        return Step(literal("turn", joint), Grip(0), Effect(joint=(joint, self.map.joints[joint].travel * on)))

    def _put(self, world, name: str, place: str) -> Step:
        return Step(literal("move", name), Grip(0), Effect(puts=self._item(world, name, world.items[name].kind, place)))

    def _item(self, world, name: str, kind: str, place: str) -> Item:
        region = regions_named(self.map, world, place)[0]
        # A container stands in the middle, and all else off to the side of it.
        aside = 0.0 if self.map.kinds[kind].cavity or place in world.items else region.size[0] / 2 - 0.01
        return Item(
            name, kind, regions(self.map, world)[region.name].pose @ shift(region.spot[0] + aside, region.spot[1])
        )
