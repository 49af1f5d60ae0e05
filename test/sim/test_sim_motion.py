"""The robot's port: paths, limits, the clock, stopping, and collisions."""

import signal
import subprocess
import sys
import threading
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scripted_robot import AHEAD, ARM, PR2, scene_with, scripted

from eafg_core.errors import DeviceError, InputError
from eafg_core.world import urdf
from eafg_core.world.plans import Trajectory
from eafg_core.world.transforms import apply
from eafg_sim import Simulation, load_scene
from eafg_sim.bodies import Bodies
from eafg_sim.bullet.client import pybullet
from eafg_sim.bullet.engine import NarrowPhase
from eafg_sim.judge.collisions import colliding_pairs
from eafg_sim.kinematics import Kinematics

KITCHEN = load_scene("kitchen", 0)


def test_the_robot_offers_its_port_and_nothing_else():
    with Simulation(KITCHEN, PR2, 0) as simulation:
        public = {name for name in dir(simulation.robot) if not name.startswith("_")}
        assert public == {"state", "follow", "drive", "grip", "capture", "stop"}
        assert vars(simulation.robot.state()) == vars(PR2.at_rest(KITCHEN.start))
    with pytest.raises(DeviceError, match="ended"):
        simulation.robot.grip(0.0)


def test_a_path_through_a_wall_is_one_collision_and_does_not_arrive():
    with scripted(KITCHEN) as script:
        script.stand(-0.8, -1.5, 0.0)
        began = script.robot.state().stamp
        script.robot.drive(np.array([(-0.8, -1.5, AHEAD), (-0.8, 3.0, AHEAD)]))
        (contact,) = script.simulation.truth().contacts
        assert contact.second == "niche_wall"
        assert script.robot.state().base[1] < 0.65 - 0.3
        assert contact.time == pytest.approx(began + (script.robot.state().base[1] + 1.5) / 0.5, abs=0.1)
        script.slide(y=-0.5)
        script.slide(y=1.0)
        assert script.simulation.truth().collisions == 2


@pytest.mark.parametrize(("depth", "collisions"), [(-0.002, 0), (0.0005, 0), (0.0015, 1), (0.005, 1)])
def test_a_scrape_counts_once_and_resting_contact_not_at_all(depth, collisions):
    with scripted(KITCHEN) as script:
        script.poise(np.array([3.6, 0.0, 0.83]))
        links = PR2.link_poses(script.robot.state())
        tip = max(apply(links[pad], s.vertices)[:, 1].max() for pad in PR2.spec.gripper.pads for s in PR2.solids[pad])
        script.slide(y=depth - tip)
        script.slide(x=0.6)
        assert script.tool[0, 3] == pytest.approx(4.2)
        assert script.simulation.truth().collisions == collisions


def test_the_arm_collides_with_the_robot_itself():
    with scripted(KITCHEN) as script:
        script.set_joints({"l_shoulder_pan_joint": -0.5})
        assert script.contacts
        assert all(first in PR2.solids and second in PR2.solids for first, second in script.contacts)


def test_a_motion_starts_from_the_true_state_and_keeps_to_the_limits():
    with scripted(KITCHEN) as script:
        torso = PR2.joints[ARM[0]]
        start = script.robot.state().joints[torso.name]
        script.robot.follow(Trajectory((torso.name,), np.array([[0.0], [5.0]]), np.array([0.0, 1.0])))
        assert script.robot.state().joints[torso.name] == torso.upper
        assert script.robot.state().stamp == pytest.approx((torso.upper - start) / torso.velocity)
        script.stand(2.0, -1.5, 0.0)
        script.robot.drive(np.array([(2.0, 3.0, AHEAD), (2.0, -2.0, AHEAD)]))
        assert script.robot.state().base == (2.0, -2.0, AHEAD)
        assert script.contacts == []


def test_a_malformed_command_is_refused():
    with Simulation(KITCHEN, PR2, 0) as simulation:
        with pytest.raises(DeviceError, match="r_elbow"):
            simulation.robot.follow(Trajectory(("r_elbow_flex_joint",), np.zeros((2, 1)), np.arange(2.0)))
        with pytest.raises(DeviceError, match="finite"):
            simulation.robot.drive(np.full((2, 3), np.nan))


def test_no_point_travels_more_than_two_centimetres_between_samples():
    kinematics, rng = Kinematics(PR2), np.random.default_rng(0)
    start = kinematics.configuration(PR2.at_rest((0.0, 0.0, 0.0)))
    samples, _ = kinematics.samples(np.array([start, start + rng.uniform(-1.5, 1.5, len(start))]), np.zeros(2), 0.0)
    points = [
        np.vstack([apply(links[name], solid.vertices) for name, solids in PR2.solids.items() for solid in solids])
        for links in (PR2.link_poses(kinematics.state(row, 0.0)) for row in (start, *samples))
    ]
    assert 0.01 < np.linalg.norm(np.diff(points, axis=0), axis=2).max() < 0.02


def test_contacts_agree_with_pybullet_on_its_own_reading_of_the_urdf(tmp_path):
    model = urdf.read_xml(PR2.urdf_path)
    for mesh in model.iter("mesh"):
        mesh.set("filename", str(urdf.locate(mesh.attrib["filename"], PR2.urdf_path.parent)))
    for link in model.findall("link"):
        for element in (*link.findall("visual"), *link.findall("inertial")):
            link.remove(element)
    ElementTree.ElementTree(model).write(tmp_path / "robot.urdf")
    on = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    robot = pybullet.loadURDF(str(tmp_path / "robot.urdf"), useFixedBase=True, **on)
    joints = [pybullet.getJointInfo(robot, index, **on) for index in range(pybullet.getNumJoints(robot, **on))]
    block = pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=(0.2, 0.2, 0.5), **on)
    block = pybullet.createMultiBody(0, block, basePosition=(2.0, -2.0, 0.5), **on)

    scene = scene_with(tmp_path, fixtures={"block": {"type": "wall", "at": [2.0, -2.2], "size": [0.4, 0.4, 1.0]}})
    bodies, kinematics, rng = Bodies(scene, PR2), Kinematics(PR2), np.random.default_rng(0)
    poses, start = bodies.poses(scene.world), kinematics.configuration(PR2.at_rest((1.3, -2.2, 0.0)))
    kinematics.place(start, poses)
    engine = NarrowPhase(bodies, poses, colliding_pairs(bodies, PR2, poses))
    spread = np.array([0.15, 0.3, 0.5, 0.1] + [1.2] * 7 + [0.0] * 3)
    path, _ = kinematics.samples(start + spread * rng.uniform(-1, 1, (12, len(start))), np.zeros(12), 0.0)
    touching = []
    for row in path:
        kinematics.place(row, poses)
        ours = {a.name for a, b in engine.overlaps() if b.name == "block"}
        turn = pybullet.getQuaternionFromEuler((0, 0, row[2]))
        pybullet.resetBasePositionAndOrientation(robot, (*row[:2], 0), turn, **on)
        positions = PR2.positions(kinematics.state(row, 0.0))
        for index, name, *_ in joints:
            if name.decode() in positions:
                pybullet.resetJointState(robot, index, positions[name.decode()], **on)
        gaps = [(joints[p[3]][12].decode(), p[8]) for p in pybullet.getClosestPoints(robot, block, 0.01, **on)]
        assert {link for link, gap in gaps if gap < -0.003} <= ours <= {link for link, gap in gaps if gap < 0.002}
        touching.append(bool(ours))
    engine.close()
    pybullet.disconnect(**on)
    assert 0.1 < np.mean(touching) < 0.9


def from_a_thread(robot):
    thread = threading.Thread(target=robot.stop)
    thread.start()
    thread.join()


def from_a_signal(robot):
    before = signal.signal(signal.SIGUSR1, lambda *_: robot.stop())
    signal.raise_signal(signal.SIGUSR1)
    signal.signal(signal.SIGUSR1, before)


@pytest.mark.parametrize("stop", [from_a_thread, from_a_signal])
def test_stop_ends_the_motion_under_way_and_not_the_next(stop):
    states = []

    def on_sample(state):
        states.append(state)
        if len(states) == 10:
            stop(simulation.robot)

    with Simulation(KITCHEN, PR2, 0, on_sample=on_sample) as simulation:
        path = np.array([KITCHEN.start, (0.0, -2.5, AHEAD)])
        simulation.robot.drive(path)
        assert len(states) == 10
        assert vars(simulation.robot.state()) == vars(states[-1])
        simulation.robot.drive(path)
        assert simulation.robot.state().base == (0.0, -2.5, AHEAD)


def test_a_start_inside_a_fixture_is_bad_input():
    with pytest.raises(InputError, match=r"starts inside (stove|right_counter)"):
        Simulation(replace(KITCHEN, start=(3.6, 0.0, AHEAD)), PR2, 0)


def test_a_window_without_a_display_is_bad_input(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(sys, "platform", "linux")
    with pytest.raises(InputError, match="display"):
        Simulation(KITCHEN, PR2, 0, gui=True)


def test_a_simulation_prints_nothing():
    program = """
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation, load_scene
with Simulation(load_scene("kitchen", 0), load_robot("pr2"), 0) as simulation:
    simulation.robot.capture()
    picture = simulation.overview((160, 90))
assert picture.shape == (90, 160, 3) and picture.std() > 20 and picture.max(axis=2).min() > 10
print("only this")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "only this\n", "")
