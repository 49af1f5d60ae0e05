"""Reachability and visibility checks of a scene, by simulated trials."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from eafg.scene.trial import Trial, trial_in
from eafg_core.causes import Cause
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState, region_of
from eafg_sim import Scene
from eafg_sim.scenes.placement import place_objects
from eafg_sim.scenes.scene_spec import Faults, ObjectSpec
from eafg_tamp import TampPlanner

_TRIES = 2
"""The planner samples, so one failure proves little."""
_PROBES = ("salt_shaker", "tomato")
"""Probe objects: the first that fits is put in a region, to test picking from it."""


class Unreachable(NamedTuple):
    keys: tuple[str, ...]
    message: str
    tolerable: bool = False
    """Only a note, as for an occluder that can be slid but not picked."""


class ReachabilityCheck:
    """Runs each trial in a new simulation, with faults off."""

    def __init__(self, scene: Scene, robot: RobotDescription, seed: int, on_trial: Callable[[str], None]) -> None:
        self._scene, self._robot, self._seed, self._on_trial = replace(scene, faults=Faults()), robot, seed, on_trial
        self._empty = replace(self._scene, world=WorldState.closed(scene.map))
        self._planner = TampPlanner(robot)
        self._shut: set[str] = set()
        """The doors that the robot cannot open."""
        self._reached: set[str] = set()
        """The regions from which it has taken something."""

    def problems(self) -> Iterator[Unreachable]:
        world_map, world = self._scene.map, self._scene.world
        searched = {name: region for name, region in world_map.regions.items() if not region.exempt}
        for name in dict.fromkeys(part.owner for part in searched.values()):
            yield from self._tried(name, self._empty, partial(self._fixture, name))
        for name in (name for name in world.items if name not in self._scene.clutter):
            places = self._places_of(name)
            if places and not self._is_shut(places[0]):
                yield from self._tried(name, self._scene, partial(self._object, name, places))
        for name in searched:
            if name not in self._reached and not self._is_shut(name) and (probed := self._with_probe(name)):
                yield from self._tried(name, probed, partial(self._place, name, probed))

    def _tried(self, name: str, scene: Scene, test: Callable[[Trial], Iterator[Unreachable]]) -> list[Unreachable]:
        """The problems of the best attempt."""
        self._on_trial(name)
        tries = []
        for number in range(_TRIES):
            with trial_in(scene, self._robot, self._planner, (self._seed + number) % 2**63) as trial:
                tries.append(list(test(trial)))
            if all(problem.tolerable for problem in tries[-1]):
                break
        return min(reversed(tries), key=len)

    def _fixture(self, name: str, trial: Trial) -> Iterator[Unreachable]:
        keys, world_map = self._scene.entries[name], self._scene.map
        for joint in (joint for joint in world_map.joints.values() if joint.fixture == name):
            self._shut.discard(joint.name)
            if why := trial.achieve("turned_on" if joint.is_switch else "opened", joint.name):
                self._shut.add(joint.name)
                yield Unreachable(keys, f"the robot cannot {'turn' if joint.is_switch else 'open'} {joint.name}: {why}")
        for region in (region for region in world_map.regions.values() if region.owner == name and not region.exempt):
            if not self._is_shut(region.name) and (why := trial.clear(region.name)):
                yield Unreachable(
                    keys, f"the robot cannot see all of {region.name}, so a search cannot rule it out: {why}"
                )

    def _object(self, name: str, places: list[str], trial: Trial) -> Iterator[Unreachable]:
        keys = ("objects", name)
        if why := trial.find(name, self._scene.world.items[name].kind, places):
            yield Unreachable(keys, f"the robot cannot see it: {why}")
        elif why := trial.achieve("holding", name):
            yield Unreachable(keys, f"the robot cannot pick it up: {why}", trial.cause is Cause.PRECONDITION)
        else:
            self._reached.add(places[0])

    def _place(self, name: str, probed: Scene, trial: Trial) -> Iterator[Unreachable]:
        (probe,), region = probed.world.items.values(), probed.map.regions[name]
        if why := trial.find(probe.name, probe.kind, [name]) or trial.achieve("holding", probe.name):
            message = f"the robot cannot reach {name}, at a height of {region.pose[2, 3]:.2f} m"
            yield Unreachable(self._scene.entries[region.owner], f"{message}. With a {probe.kind} put there: {why}")

    def _is_shut(self, region: str) -> bool:
        doors = self._scene.map.regions[region].doors
        return bool(doors) and self._shut.issuperset(doors)

    def _places_of(self, name: str) -> list[str]:
        """An object's region and then its containers, the outermost first. None for what lies on the floor."""
        world_map, world = self._scene.map, self._scene.world
        region = region_of(world_map, world, name)
        if region is None:
            return []
        return [*self._places_of(region.name), region.name] if region.role == "container" else [region.name]

    def _with_probe(self, region: str) -> Scene | None:
        for kind in _PROBES:
            specs = {kind: ObjectSpec.model_validate({"on": region})}
            if items := place_objects(self._scene.map, specs, self._seed, lambda error: None):
                return replace(self._empty, world=replace(self._empty.world, items=items))
        return None
