"""The listener that keeps the markers and the mosaic up to date."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from eafg_core import events
from eafg_core.gate.port import GateRequest
from eafg_core.perception.annotation import mosaic
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.port import Situation
from eafg_core.world.belief import Belief
from eafg_core.world.map import Map
from eafg_core.world.plans import Plan, Step
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions.basics import encode_header
from eafg_ros.conversions.frames import encode_image
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.topics import WORLD_FRAME
from eafg_ros.graph.host import Host
from eafg_ros.graph.qos import latched
from eafg_ros.visualization import markers

_PERIOD = 0.5


class RvizPublisher:
    """A view is drawn only when it has changed and someone subscribes, so an unwatched run pays nothing."""

    def __init__(self, host: Host, world_map: Map, robot: RobotDescription, frame: str = WORLD_FRAME) -> None:
        self._host, self._map, self._robot, self._frame = host, world_map, robot, frame
        kinds = {f"markers/{name}": MarkerArray for name in ("map", "belief", "unseen", "path")} | {"mosaic": Image}
        self._publishers = {name: host.publisher(kind, name, latched()) for name, kind in kinds.items()}
        self._due: dict[str, Callable[[], Any]] = {"markers/map": partial(markers.of_map, world_map)}
        self._belief: Belief | None = None
        self._steps: tuple[Step, ...] = ()
        self._path: Callable[..., Any] | None = None
        host.every(_PERIOD, self._draw)

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.SubgoalsAsked(situation=situation):
                self._shown(situation)
            case events.GateAsked(request=asked):
                self._shown(asked.situation)
                self._known(asked)
            case events.PlanAsked(request=request):
                self._known(request)
            case events.PlanAnswered(plan=Plan() as plan) if self._belief:
                self._due["markers/path"] = self._path = partial(markers.of_plan, self._robot, self._belief.robot, plan)
            case events.ExecutionAsked(plan=plan):
                self._steps = plan.steps
            case events.ExecutionAnswered(execution=execution) if belief := self._belief:
                for step in self._steps[: execution.done]:
                    belief = belief.after(self._map, step.effect)
                self._believe(belief.measured(self._map, execution.state, self._robot.tool_pose(execution.state)))

    def caption(self, text: str) -> None:
        """Show the last plan at once, under these words."""
        if self._path:
            self._due["markers/path"] = partial(self._path, text)
            self._host.soon(self._draw)

    def _known(self, request: GateRequest | PlanRequest) -> None:
        self._believe(request.belief)
        self._due["markers/unseen"] = partial(markers.of_unseen, self._map, request.belief, request.coverage)

    def _believe(self, belief: Belief) -> None:
        self._belief = belief
        self._due["markers/belief"] = partial(markers.of_belief, self._map, belief)

    def _shown(self, situation: Situation) -> None:
        def draw() -> Any:
            image = mosaic([(each.caption, each.image) for each in situation.pictures])
            return build(Image, encode_image(image, encode_header(self._host.node.get_clock().now().nanoseconds, "")))

        if situation.pictures:
            self._due["mosaic"] = draw

    def _draw(self) -> None:
        for name, publisher in self._publishers.items():
            if name in self._due and publisher.get_subscription_count():
                view = self._due.pop(name)()
                for marker in getattr(view, "markers", ()):
                    marker.header.frame_id = self._frame
                publisher.publish(view)
