"""The dataclasses and `eafg_msgs` have the same fields. Values are made from the type hints, so new fields count."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from types import SimpleNamespace
from typing import get_args, get_origin, get_type_hints

import numpy as np
import pytest
from numpy.typing import NDArray
from record_checks import assert_alike, sent

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.domain.predicate import Predicate
from eafg_core.errors import InputError
from eafg_core.executive.options import Options
from eafg_core.perception.segments import Segment
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.port import Attempt
from eafg_core.world.map import Map, Region
from eafg_core.world.plans import Command, Drive, Step, Trajectory, Unsolved
from eafg_core.world.robot import load_robot
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Transform, transform
from eafg_ros.conversions.event_decoder import EventDecoder, decode_started
from eafg_ros.conversions.event_encoder import EventEncoder
from eafg_ros.conversions.message_builder import bag_slots
from eafg_ros.conversions.messages import EVENT_KINDS, OPTIONS_IN_SETTINGS, decode, encode
from eafg_ros.conversions.typestore import typestore

GRID = VoxelGrid.blank(Region("box", "box", "box", np.eye(4), (0.1, 0.1, 0.1)))
PATH = np.array([[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]])
SAMPLES = {
    str: "box",  # It is a solid's shape, and as the only name it is whatever another field refers to.
    bool: True,
    int: 3,
    float: 0.25,
    Transform: transform((1, 2, 3), (0.1, 0.2, 0.3)),
    NDArray[np.uint8]: np.full((2, 2, 3), 7, np.uint8),
    NDArray[np.uint16]: np.ones((2, 2), np.uint16),
    NDArray[np.float32]: np.ones((2, 2), np.float32),
    (Solid, "paint"): False,
    (Segment, "mask"): np.ones((1, 1), np.bool_),
    (Drive, "path"): PATH,
    (PlanRequest, "seen_floor"): np.arange(16) % 3 == 0,
    (Trajectory, "base"): PATH,
    (Trajectory, "positions"): PATH[:, :1],
    (Trajectory, "times"): PATH[:, 0],
    **{
        (VoxelGrid, name): getattr(GRID, name)
        for name in ("free", "taken", "ruled_out", "strays", "aloft", "viewed", "bare")
    },
}
FROM_OUTSIDE = {("Coverage", "rest_is_seen"), ("Event", "result")}
"""Fields that no event of the loop fills."""


def sample(hint):
    """A value with something in every field."""
    origin, inner = get_origin(hint), get_args(hint)
    if hint in SAMPLES:
        return SAMPLES[hint]
    if hint is Options:
        return Options(seed=3, audit=False, recovery=True, predicates=sample(tuple[Predicate, ...]))
    if hint == tuple[Step, ...]:
        return tuple(replace(sample(Step), command=sample(kind)) for kind in get_args(Command))
    if is_dataclass(hint):
        hints, names = get_type_hints(hint), [field.name for field in fields(hint) if field.init]
        return hint(**{name: sample((hint, name) if (hint, name) in SAMPLES else hints[name]) for name in names})
    if origin is Mapping:
        return {"box": sample(inner[1])}
    if origin in (tuple, frozenset):
        return origin(sample(each) for each in inner if each is not ...)
    return list(hint)[-1] if origin is None and issubclass(hint, Enum) else sample(inner[0])


@pytest.fixture(scope="module")
def told():
    """Every kind of event, each with the fields of its message."""
    heard = [*map(sample, EVENT_KINDS), events.PlanAnswered(0.5, sample(Unsolved))]
    settings = {name: getattr(heard[0].options, name) for name in OPTIONS_IN_SETTINGS}
    encoder = EventEncoder(load_robot("pr2"), settings)
    return [(event, encoder.messages(event, 0)[-1][1]) for event in heard]


def filled(content, kind, found):
    """Add to `found` the names that are filled in each type of message."""
    if isinstance(content, list):
        for each in content:
            filled(each, kind, found)
    elif getattr(kind, "__msgtype__", "").startswith("eafg_msgs/"):
        found[kind] |= content.keys()
        for slot in bag_slots(kind):
            filled(content.get(slot.name, []), slot.type, found)
    return found


def test_a_message_has_the_fields_of_its_dataclass_and_no_others(told):
    found = filled([content for _, content in told], typestore().types["eafg_msgs/msg/Event"], defaultdict(set))
    unmatched = {
        (kind.__msgtype__.rpartition("/")[2], name)
        for kind, names in found.items()
        for name in names ^ {slot.name for slot in bag_slots(kind)}
    }
    assert unmatched == FROM_OUTSIDE


def test_every_field_of_every_event_comes_back(told):
    decoder = EventDecoder(decode_started(sent("Event", told[0][1]).start[0]))
    for event, content in told:
        got = decoder.event(sent("Event", content))
        if isinstance(event, events.FrameAnswered):
            # Its images are on topics of their own.
            got = replace(got, frame=decode(type(event.frame), sent("Frame", encode(event.frame))))
        assert_alike(got, event, type(event).__name__)


def test_a_new_field_needs_no_converter():
    @dataclass(frozen=True)
    class Grown(Attempt):
        tries: tuple[int, ...] = ()
        earlier: Attempt | None = None
        doubt: Cause | None = None

    grown = sample(Grown)
    content = encode(grown)
    message = SimpleNamespace(**content | {"earlier": [sent("Attempt", *content["earlier"])]})
    assert decode(Grown, message) == grown


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("regions", {"size": {}}, "the region 'box': it has no size"),
        ("regions", {"control": "bax"}, "the region 'box': .*Did you mean 'box'"),
        ("kinds", {"solids": []}, "the kind 'box': it has no solid that collides"),
        ("fixtures", {"solids": [encode(sample(Solid)) | {"shape": "cone"}]}, "the fixture 'box': unknown shape"),
        ("joints", {"frame": {}}, "the joint 'box': .*quaternion of zeros"),
    ],
)
def test_a_senseless_map_is_refused_with_the_name_of_its_part(part, change, cause):
    sound = encode(sample(Map))
    with pytest.raises(InputError, match=cause):
        decode(Map, sent("Map", sound | {part: [sound[part][0] | change]}))
