"""A run's bag, as others read it, and what is left of it when a run dies."""

import json
import resource
import signal
import socket
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from record_checks import messages_of, of_kind
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

import eafg
from eafg_core import events
from eafg_core.world.robot import load_robot
from eafg_ros.bags import open_record
from eafg_ros.conversions import topics
from eafg_ros.conversions.typestore import typestore

KILLED_AFTER_A_ROUND = """
import os, signal, sys, eafg
heard = []
def listen(event):
    heard.append(type(event).__name__)
    if heard[-1] == "ExecutionAsked" and "GateAnswered" in heard:
        print(*heard, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
eafg.run("make chicken soup", out=sys.argv[1], listeners=[listen])
"""


def decoded(messages, topic):
    return [typestore().deserialize_cdr(data, kind) for name, kind, _, data in messages if name == f"/{topic.name}"]


def test_the_mcap_package_finds_every_topic_with_its_definition(soup):
    with (soup.result.folder / "bag/bag.mcap").open("rb") as file:
        reader = make_reader(file)
        assert reader.get_header().profile == "ros2"
        summary = reader.get_summary()
    schemas = {channel.topic: summary.schemas[channel.schema_id] for channel in summary.channels.values()}
    assert {name: schema.name for name, schema in schemas.items()} == {
        f"/{topic.name}": topic.type
        for topic in (*topics.STREAM, topics.JOINT_STATES, topics.TF, topics.TF_STATIC, topics.DESCRIPTION)
    }
    assert b"MSG: eafg_msgs/Grid" in schemas["/events"].data
    counts = Counter(topic for topic, *_ in messages_of(soup.result.folder))
    assert counts["/events"] == len(soup.events) + 1
    assert counts["/frames/depth"] == len(of_kind(soup.events, events.FrameAnswered))
    said = yaml.safe_load((soup.result.folder / "bag/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert {
        each["topic_metadata"]["name"]: each["message_count"] for each in said["topics_with_message_count"]
    } == counts
    assert said["duration"]["nanoseconds"] / 1e9 >= soup.result.seconds.robot_motion


def test_the_embedded_definitions_are_enough_to_decode_it(soup):
    with AnyReader([soup.result.folder / "bag"]) as reader:
        own = [connection for connection in reader.connections if connection.topic == "/events"]
        last = [reader.deserialize(data, connection.msgtype) for connection, _, data in reader.messages(own)][-1]
    assert last.result[0].truth[0].facts == list(soup.result.truth.facts)


def test_tf_puts_the_camera_and_the_hand_where_they_were(soup):
    messages, robot = messages_of(soup.result.folder), load_robot("pr2")
    static, moving = decoded(messages, topics.TF_STATIC)[0], decoded(messages, topics.TF)
    by_stamp = {(tf.transforms[-1].header.stamp.sec, tf.transforms[-1].header.stamp.nanosec): tf for tf in moving}
    frames = [event.frame for event in of_kind(soup.events, events.FrameAnswered)]
    for frame, info in zip(frames, decoded(messages, topics.CAMERA_INFO), strict=True):
        now = by_stamp[info.header.stamp.sec, info.header.stamp.nanosec]
        links = {link.child_frame_id: link for link in (*static.transforms, *now.transforms)}
        finger = robot.spec.gripper.pads[1]
        for name, want in ((info.header.frame_id, frame.pose), (finger, robot.link_poses(frame.robot)[finger])):
            pose = np.eye(4)
            while name != "map":
                link, step, name = links[name].transform, np.eye(4), links[name].header.frame_id
                step[:3, :3] = Rotation.from_quat([getattr(link.rotation, part) for part in "xyzw"]).as_matrix()
                step[:3, 3] = [getattr(link.translation, part) for part in "xyz"]
                pose = step @ pose
            assert np.allclose(pose, want, atol=1e-9)


def test_joint_states_follow_the_motions_within_the_speed_limits(soup):
    states, robot = decoded(messages_of(soup.result.folder), topics.JOINT_STATES), load_robot("pr2")
    times = np.array([state.header.stamp.sec + state.header.stamp.nanosec / 1e9 for state in states])
    assert len(states) > 4 * soup.result.seconds.robot_motion
    for name in robot.driven:
        moves = np.diff([state.position[state.name.index(name)] for state in states])
        assert moves.any()
        assert (
            np.abs((moves + np.pi) % (2 * np.pi) - np.pi) <= robot.joints[name].velocity * np.diff(times) + 0.03
        ).all()


def test_no_key_is_recorded(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = eafg.run(
            "make chicken soup",
            model="openai:any",
            base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1?key=secret-2",
            model_settings=eafg.ModelSettings(retries=0, timeout=5, extra={"token": "secret-3"}),
            out=tmp_path,
        )
    assert of_kind(open_record(tmp_path).events(), events.ModelFailed)
    assert eafg.replay(tmp_path).reason == result.reason
    assert not any(b"secret" in data for *_, data in messages_of(tmp_path))


def test_a_killed_run_reads_up_to_its_last_event(tmp_path):
    ended = subprocess.run([sys.executable, "-c", KILLED_AFTER_A_ROUND, tmp_path], capture_output=True, text=True)
    assert ended.returncode == -signal.SIGKILL, ended.stderr
    record = open_record(tmp_path)
    heard = [type(event).__name__ for event in record.events()]
    assert heard == ended.stdout.splitlines()[-1].split()
    assert (record.whole, record.result) == (False, None)
    again = eafg.replay(tmp_path)
    assert (again.agrees, len(again.verdicts), again.recorded_outcome) == (True, 1, None)

    # A kill may also come in the middle of a write.
    file = tmp_path / "bag/bag.mcap"
    whole = file.read_bytes()
    for size in np.linspace(len(whole) / 2, len(whole) - 100, 5).astype(int):
        file.write_bytes(whole[:size])
        left = [type(event).__name__ for event in open_record(tmp_path).events()]
        assert 0 < len(left) < len(heard)
        assert left == heard[: len(left)]


@pytest.mark.parametrize(("room", "frames"), [(2_000_000, True), (20_000, False)])
def test_a_full_disk_stops_the_run_in_good_order(soup, tmp_path, room, frames):
    ended = subprocess.run(
        [sys.executable, "-m", "eafg", "run", "make chicken soup", "--json", "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert "the bag cannot be written: File too large" in json.loads(ended.stdout)["reason"]
    assert "Traceback" not in ended.stderr
    assert json.loads((tmp_path / "result.json").read_text())["outcome"] == "failed"
    if frames:
        left = list(open_record(tmp_path).events())
        assert of_kind(left, events.FrameAnswered)
        assert [type(event) for event in left] == [type(event) for event in soup.events[: len(left)]]
    else:
        with pytest.raises(eafg.InputError, match="holds no message"):
            open_record(tmp_path)
