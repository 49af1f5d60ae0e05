"""Comparing values in depth, and reading and copying bags without our own reader."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.rosbag2 import StoragePlugin, Writer

from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.typestore import typestore


def assert_alike(got, want, where="value", tolerance=2e-9):
    """Every field of every dataclass is compared, so one that a message lacks shows."""
    if dataclasses.is_dataclass(want):
        assert type(got) is type(want), where
        for field in dataclasses.fields(want):
            if field.init:
                assert_alike(getattr(got, field.name), getattr(want, field.name), f"{where}.{field.name}", tolerance)
    elif isinstance(want, np.ndarray):
        assert (got.shape, got.dtype) == (want.shape, want.dtype), where
        exact = want.dtype != np.float64
        assert np.array_equal(got, want) if exact else np.allclose(got, want, rtol=0, atol=tolerance), where
    elif isinstance(want, Mapping):
        assert list(got) == list(want), where
        for key in want:
            assert_alike(got[key], want[key], f"{where}[{key}]", tolerance)
    elif isinstance(want, tuple | list):
        assert len(got) == len(want), where
        for index, pair in enumerate(zip(got, want, strict=True)):
            assert_alike(*pair, f"{where}[{index}]", tolerance)
    elif isinstance(want, float):
        assert got == pytest.approx(want, rel=0, abs=tolerance), where
    else:
        assert got == want, where


def sent(kind, fields):
    """The message as it is after serialisation."""
    store, name = typestore(), kind if "/" in kind else f"eafg_msgs/msg/{kind}"
    return store.deserialize_cdr(store.serialize_cdr(build(store.types[name], fields), name), name)


def of_kind(heard, kind):
    return [event for event in heard if isinstance(event, kind)]


def messages_of(run_folder):
    """(topic, type, time, data) of each message, as the `mcap` package reads them."""
    with (run_folder / "bag" / "bag.mcap").open("rb") as file:
        found = make_reader(file, validate_crcs=True).iter_messages()
        return [(channel.topic, schema.name, message.log_time, message.data) for schema, channel, message in found]


def write_bag(path, messages, storage=StoragePlugin.SQLITE3):
    """In the order given, with times of arrival that have nothing to do with the stamps."""
    with Writer(path, version=9, storage_plugin=storage) as writer:
        connections = {}
        for arrival, (topic, kind, _, data) in enumerate(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=typestore())
            writer.write(connections[topic], arrival, data)
    return path
