"""A run's events from their messages."""

from collections.abc import Mapping, Sequence
from typing import Any

from eafg_core import events
from eafg_core.executive.options import Options
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detections
from eafg_core.perception.segments import Segmentation
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.port import Picture, Proposal, Situation
from eafg_core.world.belief import Belief
from eafg_ros.conversions.basics import decode_settings
from eafg_ros.conversions.instance_deltas import InstanceDeltas
from eafg_ros.conversions.message_builder import Message
from eafg_ros.conversions.messages import (
    EVENT_KINDS,
    EXCHANGES,
    OPTIONS_IN_SETTINGS,
    decode,
    decode_fields,
    decode_frame,
    decode_grid,
)

_EVENTS = {name: kind for kind, name in EVENT_KINDS.items()}
_REPLIES: dict[str, tuple[str, type]] = {
    "subgoals_answered": ("proposal", Proposal),
    "gate_answered": ("decision", Decision),
    "detected": ("detections", Detections),
    "segmented": ("segmentation", Segmentation),
}
"""Those whose exchanges are in the `Event` itself."""


def decode_started(m: Message) -> events.Started:
    """From a `Start`. An option that is newer than the run has its default."""
    chosen = {name: value for name, value in decode_settings(m.settings).items() if name in OPTIONS_IN_SETTINGS}
    return decode_fields(events.Started, m, options=decode_fields(Options, m.options, **chosen))


class EventDecoder:
    """Serves one run, and must get all its messages in order."""

    def __init__(self, started: events.Started) -> None:
        self._started = started
        self._grids: Mapping[str, VoxelGrid] = {}
        self._pictures: Sequence[Picture] = ()
        self._instances = InstanceDeltas()

    def event(self, m: Message) -> events.Event | None:
        """None for the result, and for a kind that this release does not know. A frame's images are read if there."""
        if m.kind == "started":
            return self._started
        self._instances.restore(m)
        return decode_fields(_EVENTS[m.kind], m, **self._assembled(m)) if m.kind in _EVENTS else None

    def _assembled(self, m: Message) -> dict[str, Any]:
        """The event's fields that draw on several of the message's, or on earlier messages."""
        match m.kind:
            case "subgoals_asked":
                return {"situation": self._shown(m.situation[0])}
            case "gate_asked":
                situation, predicates = self._shown(m.situation[0]), self._started.options.predicates
                asked = decode_fields(GateRequest, m, situation=situation, predicates=predicates, **self._known(m))
                return {"request": asked}
            case "plan_asked":
                return {"request": decode_fields(PlanRequest, m.plan_query[0], **self._known(m))}
            case "frame_answered":
                return {"frame": decode_frame(m.frame[0], images=len(m.frame[0].depth.data) > 0)}
            case name if name in _REPLIES:
                field, kind = _REPLIES[name]
                return {field: decode_fields(kind, getattr(m, field)[0], exchanges=decode(EXCHANGES, m.exchanges))}
        return {}

    def _shown(self, m: Message) -> Situation:
        before = self._pictures
        self._pictures = tuple(
            decode_fields(Picture, each, image=before[place].image)
            if place < len(before) and not each.image.width
            else decode(Picture, each)
            for place, each in enumerate(m.pictures)
        )
        return decode_fields(Situation, m, pictures=self._pictures)

    def _known(self, m: Message) -> dict[str, Any]:
        before, grids = self._grids, m.coverage[0].grids
        self._grids = {grid.region: decode_grid(grid) if grid.shape.any() else before[grid.region] for grid in grids}
        coverage = decode_fields(Coverage, m.coverage[0], grids=self._grids)
        return {"map": self._started.map, "belief": decode(Belief, m.belief[0]), "coverage": coverage}
