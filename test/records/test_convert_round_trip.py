"""What goes into a message comes out again."""

import re
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from record_checks import assert_alike, of_kind, sent
from scipy.spatial.transform import Rotation

import eafg
from eafg.replaying import result_of
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.gate.audited import AuditedGate
from eafg_core.ports import Execution
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Exchange, Proposal, Verdict
from eafg_core.world.literals import literal
from eafg_core.world.map import Map
from eafg_core.world.plans import Drive, Grip, Plan, Setback, Step, Unsolved
from eafg_core.world.robot import load_robot
from eafg_ros.bags import Recorder, open_record
from eafg_ros.conversions import basics, event_encoder, frames, requests, robot_model
from eafg_ros.conversions.messages import EVENT_KINDS, decode, decode_grid, encode, encode_grid
from eafg_ros.nodes.knowledge import gate_request, knowledge_of, plan_request

INTERFACES = Path(__file__).parents[2] / "eafg_msgs"


class Request:
    def __init__(self, **parts):
        vars(self).update(parts)


def test_a_bag_gives_back_every_event_and_the_result(soup):
    record = open_record(soup.result.folder)
    assert record.whole
    assert_alike(list(record.events()), soup.events)
    assert result_of(record) == soup.result
    assert record.settings == soup.result.options
    assert record.versions["numpy"] == np.__version__


def test_the_events_of_faults_come_back_too(soup, tmp_path):
    asked, state = of_kind(soup.events, events.GateAsked)[0], of_kind(soup.events, events.FrameAnswered)[0].frame.robot
    image = asked.request.situation.pictures[0].image
    exchange = Exchange("assess", "a prompt, süß", "a reply", (image[::2, ::2],), 7, 3)
    frame = replace(of_kind(soup.events, events.FrameAnswered)[0].frame, labels=None, legend=())
    told = [
        soup.events[0],
        asked,
        asked,
        events.ModelFailed(1.0, "no reply", (exchange,)),
        events.SubgoalsAnswered(0.5, "task", Proposal(("???",), True, "why", ("leek",), (exchange, exchange))),
        events.SentBack(("a fault",), ("opened(door)",)),
        events.PlanAnswered(0.1, Unsolved(Cause.BLOCKED, "in the way", ("milk",))),
        events.FrameAnswered(0.1, 0, frame),
        events.ExecutionAsked(Plan((Step(literal("wait"), Grip(np.float32(0.5), 0)),), complete=False)),
        events.ExecutionAnswered(0.1, Execution(0, state, Setback(literal("pick", "pot"), Cause.SLIPPED), 2)),
        events.Ended(Conclusion(Outcome.INCONCLUSIVE, Cause.PLACE_UNSEEN, "why", ("leek",), ("sink",), ("tap",))),
    ]
    settings = {"model_settings": {"timeout": 3.0, "temperature": None, "extra": [], "retries": 2}, "mosaic": True}
    with Recorder(tmp_path / "bag", load_robot("pr2"), settings) as recorder:
        for event in told:
            recorder(event)
    record = open_record(tmp_path)
    assert_alike(list(record.events()), told)
    assert record.settings == settings


def test_every_event_has_a_constant():
    declared = re.findall(r'^string \w+="(\w+)"', (INTERFACES / "msg/Event.msg").read_text(), re.MULTILINE)
    assert set(declared) == {*EVENT_KINDS.values(), "result"}


def test_an_event_names_the_frame_that_its_poses_are_in():
    live = event_encoder.EventEncoder(load_robot("pr2"), {}, "scene")
    ((_, fields),) = live.messages(events.FrameAsked(0), 1)
    assert sent("Event", fields).header.frame_id == "scene"


def test_an_error_code_has_one_value_in_every_interface():
    text = "".join(path.read_text() for path in (*INTERFACES.glob("srv/*"), *INTERFACES.glob("action/*")))
    declared = {(name, int(value)) for name, value in re.findall(r"^uint16 (\w+)=(\d+)", text, re.MULTILINE)}
    assert declared == {(code.name, code.value) for code in requests.Code}


def test_poses_agree_with_scipy():
    half_turns = Rotation.from_rotvec(np.pi * np.vstack([np.eye(3), [[0.6, 0.8, 0.0]]]))
    for turn in (*half_turns, *Rotation.from_quat(np.random.default_rng(0).normal(size=(200, 4)))):
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = turn.as_matrix(), (1, -2, 3)
        message = sent("geometry_msgs/msg/Pose", basics.encode_pose(pose))
        assert abs(np.dot([getattr(message.orientation, part) for part in "xyzw"], turn.as_quat())) > 1 - 1e-14
        assert np.allclose(basics.decode_pose(message), pose, rtol=0, atol=1e-14)


def test_a_left_handed_pose_keeps_its_up_and_a_senseless_one_is_refused_only_when_read():
    mirrored = sent("geometry_msgs/msg/Pose", basics.encode_pose(np.diag([-1.0, 1, 1, 1])))
    assert np.allclose(basics.decode_pose(mirrored), np.diag([-1, -1, 1, 1]))
    for senseless in (np.zeros((4, 4)), np.full((4, 4), np.nan)):
        message = sent("geometry_msgs/msg/Pose", basics.encode_pose(senseless))
        with pytest.raises(eafg.InputError, match="not finite"):
            basics.decode_pose(message)


def test_the_robot_comes_back_without_its_files():
    robot = load_robot("pr2")
    again = robot_model.decode_robot(sent("RobotModel", robot_model.encode_robot(robot)))
    assert again.spec == robot.spec
    assert_alike((again.joints, again.solids), (robot.joints, robot.solids))
    assert again.harmless == {pair for pair in robot.harmless if pair <= robot.solids.keys()}


def test_equal_maps_and_grids_decode_to_one_object(soup):
    request = of_kind(soup.events, events.GateAsked)[-1].request
    first, second = (decode(Map, sent("Map", encode(request.map))) for _ in range(2))
    assert first is second
    assert decode(Map, sent("Map", encode(replace(request.map, bounds=(0, 0, 1, 1))))) is not first
    name, grid = next(iter(request.coverage.grids.items()))
    first, second, other = (
        decode_grid(sent("Grid", encode_grid(name, each))) for each in (grid, grid, replace(grid, free=~grid.free))
    )
    assert first is second is not other


def test_text_that_no_message_can_hold_is_spelt_out():
    assert sent("Binding", {"need": "a\0b", "label": "\ud800"}).need == "a\\x00b"


def test_a_drivers_image_encodings_are_understood():
    padded = np.array([[1500, 0, 9], [250, 1, 9]], ">u2").reshape(-1).view(np.uint8)
    depth = {"height": 2, "width": 2, "encoding": "16UC1", "is_bigendian": 1, "step": 6, "data": padded}
    assert np.allclose(frames.decode_depth(sent("sensor_msgs/msg/Image", depth)), [[1.5, 0], [0.25, 0.001]])
    colour = {"height": 1, "width": 1, "encoding": "bgr8", "step": 3, "data": [1, 2, 3]}
    assert frames.decode_colour(sent("sensor_msgs/msg/Image", colour)).tolist() == [[[3, 2, 1]]]
    with pytest.raises(eafg.InputError, match="3 bytes"):
        frames.decode_colour(sent("sensor_msgs/msg/Image", colour | {"height": 2}))


def test_a_drivers_rectified_image_goes_by_its_projection_if_it_gives_one():
    raw = {"k": [610, 0, 322, 0, 611, 238, 0, 0, 1]}
    both = raw | {"p": [570, 0, 318, 0, 0, 575, 241, 0, 0, 0, 1, 0]}
    lenses = [frames.decode_rectified(sent("sensor_msgs/msg/CameraInfo", each)) for each in (both, raw)]
    assert [astuple(lens) for lens in lenses] == [(570, 575, 318, 241), (610, 611, 322, 238)]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"command": "fly"}, "unknown command"),
        ({"command": "drive"}, "at least one pose"),
        ({"command": "follow", "trajectory": {"joint_names": ["a"], "points": [{}]}}, "every joint"),
        ({"command": "grip", "width": np.nan}, "not finite"),
    ],
)
def test_a_senseless_step_is_refused(step, cause):
    sound = encode(Plan((Step(literal("move", "base"), Drive(np.zeros((2, 3)))),)))["steps"]
    with pytest.raises(eafg.InputError, match=f"step 1 .*{cause}"):
        decode(Plan, sent("Plan", {"steps": [*sound, step]}))


def test_the_loops_requests_reach_a_server_unchanged(soup):
    robot, plan = load_robot("pr2"), of_kind(soup.events, events.PlanAsked)[-1].request
    fields = requests.encode_plan_goal(plan)
    goal = Request(query=sent("PlanQuery", fields["query"]), knowledge=sent("Knowledge", fields["knowledge"]))
    decoded = plan_request(goal, robot)
    assert dict(decoded.belief.sightings) == plan.belief.sightings
    assert_alike(replace(decoded, belief=replace(decoded.belief, sightings=plan.belief.sightings)), plan)
    gate = of_kind(soup.events, events.GateAsked)[-1].request
    fields = requests.encode_gate_request(gate)
    parts = {name.lower(): sent(name, fields[name.lower()]) for name in ("Situation", "Knowledge")}
    assert_alike(gate_request(Request(**parts, predicates=[]), robot).situation, gate.situation)


def test_frames_and_requirements_are_enough_for_the_gate(soup):
    until = soup.events.index(of_kind(soup.events, events.GateAsked)[-1])
    seen = [encode(event.frame) for event in of_kind(soup.events[:until], events.FrameAnswered)]
    situation = {"goal": soup.result.goal, "requirements": [encode(soup.result.requirements)]}

    def verdict(shown):
        message = Request(situation=sent("Situation", situation), knowledge=sent("Knowledge", shown), predicates=[])
        request = gate_request(message, load_robot("pr2"), soup.events[0].map)
        return AuditedGate(OfflineReasoner()).check(request).verdict

    assert verdict({"frames": seen}) is Verdict.READY
    assert verdict({"frames": seen[:1]}) is Verdict.MORE
    assert verdict({"coverage": {"rest_is_seen": True}}) is Verdict.HALT


def test_knowledge_that_does_not_fit_the_map_is_refused(soup):
    robot, world_map = load_robot("pr2"), soup.events[0].map
    item = {"name": "cup", "kind": "mugg", "pose": basics.encode_pose(np.eye(4))}
    with pytest.raises(eafg.InputError, match="Did you mean 'mug'"):
        knowledge_of(sent("Knowledge", {"belief": {"items": [item]}}), robot, world_map)
    with pytest.raises(eafg.InputError, match="no map"):
        knowledge_of(sent("Knowledge", {}), robot, None)
    with pytest.raises(eafg.InputError, match="state lacks"):
        plan_request(Request(knowledge=sent("Knowledge", {})), robot, world_map)
