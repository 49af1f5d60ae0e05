"""Each object's first detection, and each region's coverage at the end of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eafg.crops import close_up
from eafg.report.images import photo, top_view
from eafg_core import events
from eafg_core.evidence.places import to_search
from eafg_core.executive.state_estimator import believed_after
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.fusion import perceive
from eafg_core.perception.known_objects import found_again
from eafg_core.world.belief import Belief
from eafg_core.world.map import Map
from eafg_core.world.plans import Plan
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState, region_of, regions


@dataclass(frozen=True)
class FirstDetection:
    frame: int
    during: str
    """The subgoal; empty at the start."""
    image: str


@dataclass(frozen=True)
class RegionView:
    name: str
    size: tuple[float, float, float]
    share_seen: float
    image: str
    holds: tuple[str, ...]
    exempt: bool


class Observations:
    """Event listener that collects first detections and the final coverage."""

    def __init__(self, world_map: Map, robot: RobotDescription) -> None:
        self.objects: dict[str, FirstDetection] = {}
        self.frames = 0
        self._map, self._robot, self._subgoal = world_map, robot, ""
        self._known = Belief(WorldState.closed(world_map), robot.at_rest((0.0, 0.0, 0.0))), Coverage.empty(world_map)
        self._since: list[events.Event] = []
        self._frame: Frame | None = None
        self._detections = Detections()

    def __call__(self, event: events.Event) -> None:
        self._since.append(event)
        match event:
            case events.PlanAsked() | events.GateAsked():
                self._known, self._since = (event.request.belief, event.request.coverage), []
            case events.SubgoalBegun(subgoal=subgoal):
                self._subgoal = subgoal
            case events.FrameAnswered(frame=frame):
                self._frame, self._detections, self.frames = frame, Detections(), self.frames + 1
            case events.Detected(detections=detections):
                self._detections = detections
            case events.Perceived(index=index, new_objects=new, boxes=shown) if self._frame:
                boxes = {box.name: box for box in (*self._detections.boxes, *shown)}
                for name in (name for name in new if name not in self.objects):
                    self.objects[name] = FirstDetection(
                        index, self._subgoal, photo(close_up(self._frame.colour, boxes.get(name)))
                    )

    def regions(self, uncleared: Sequence[str], kinds: Sequence[str]) -> list[RegionView]:
        """A top view of each region. `uncleared` ones show where the kinds could rest."""
        belief, coverage = self._at_the_end()
        world, now = belief.world, regions(self._map, belief.world)
        places = {name: region_of(self._map, world, name) for name in world.items}
        searched = {region.name for region in to_search(self._map, world)}
        return [
            RegionView(
                name,
                now[name].size,
                grid.share_seen,
                top_view(grid, coverage.hiding(self._map, world, name, kinds) if name in uncleared else None),
                tuple(sorted(item for item, place in places.items() if place and place.name == name)),
                name not in searched,
            )
            for name, grid in coverage.grids.items()
            if name in now
        ]

    def _at_the_end(self) -> tuple[Belief, Coverage]:
        """The last request's belief and coverage, updated by the motions and frames after it."""
        (belief, coverage), plan, frame, found = self._known, Plan(()), None, None
        for event in self._since:
            match event:
                case events.ExecutionAsked():
                    plan = event.plan
                case events.ExecutionAnswered(execution=execution):
                    belief = believed_after(self._map, self._robot, belief, plan.steps, execution)
                case events.FrameAnswered():
                    frame, found = event.frame.usable(), None
                case events.Detected():
                    found = event.detections
                case events.Perceived(index=index, instances=instances) if frame:
                    items = {**belief.world.items, **{each.name: each for each in instances}}
                    belief = replace(belief, world=replace(belief.world, items=items))
                    found = found or found_again(self._map, frame, belief.world)
                    belief, coverage = perceive(self._map, self._robot, belief, coverage, frame, found, index)
        return belief, coverage
