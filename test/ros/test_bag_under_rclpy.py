"""Real `rclpy` reads every message of a bag, and the converters serve its classes too."""

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.rosbag2 import Reader

import eafg
from eafg_core import events
from eafg_core.world.robot import load_robot
from eafg_ros.conversions import topics
from eafg_ros.conversions.event_decoder import EventDecoder, decode_started
from eafg_ros.conversions.event_encoder import EventEncoder
from eafg_ros.conversions.message_builder import build, message_class
from eafg_ros.conversions.typestore import typestore


@pytest.fixture(scope="module")
def soup(tmp_path_factory):
    heard = []
    return eafg.run("make chicken soup", out=tmp_path_factory.mktemp("soup"), listeners=[heard.append]), heard


def canonical(data, kind):
    """The bytes without whatever was left in the padding."""
    return bytes(typestore().serialize_cdr(typestore().deserialize_cdr(data, kind), kind))


def test_rclpy_deserialises_every_message_to_the_same_content(soup):
    result, heard = soup
    last = {}
    with Reader(result.folder / "bag") as reader:
        for connection, _, data in reader.messages():
            last[connection.topic] = message = deserialize_message(bytes(data), message_class(connection.msgtype))
            # serialize_message returns its whole buffer, which may be longer than the message.
            assert canonical(serialize_message(message)[: len(data)], connection.msgtype) == bytes(data)
    assert set(last) == {
        f"/{topic.name}"
        for topic in (*topics.STREAM, topics.JOINT_STATES, topics.TF, topics.TF_STATIC, topics.DESCRIPTION)
    }
    assert last["/events"].sequence == len(heard)
    assert last["/events"].result[0].truth[0].facts == list(result.truth.facts)


def test_events_built_for_rclpy_decode_to_what_was_heard(soup):
    result, heard = soup
    stream, back, again = EventEncoder(load_robot("pr2"), result.options), None, []
    for stamp, event in enumerate(heard):
        topic, fields = stream.messages(event, stamp)[-1]
        kind = message_class(topic.type)
        message = deserialize_message(serialize_message(build(kind, fields)), kind)
        back = back or EventDecoder(decode_started(message.start[0]))
        again.append(back.event(message))
    assert [type(event) for event in again] == [type(event) for event in heard]
    for got, want in zip(again, heard, strict=True):
        if isinstance(want, events.GateAsked):
            for name, grid in want.request.coverage.grids.items():
                assert np.array_equal(got.request.coverage.grids[name].ruled_out, grid.ruled_out)
            for name, item in want.request.belief.world.items.items():
                assert np.allclose(got.request.belief.world.items[name].pose, item.pose)


def test_an_int_or_a_float32_in_a_float_field_is_not_garbled():
    kind = message_class("eafg_msgs/msg/BasePose")
    pose = deserialize_message(serialize_message(build(kind, {"x": 2, "y": np.float32(0.5)})), kind)
    assert (pose.x, pose.y) == (2.0, 0.5)
