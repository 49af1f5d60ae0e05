"""The simulator's camera, put wherever a test wants it, and a robot's mind behind it."""

import math
from dataclasses import replace

import numpy as np

from eafg_core.perception.coverage import Coverage
from eafg_core.perception.fusion import perceive
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.world.belief import Belief
from eafg_core.world.robot import load_robot
from eafg_core.world.state import Item, WorldState
from eafg_core.world.transforms import apply, invert, shift, upright, wrap
from eafg_sim import load_scene
from eafg_sim.bodies import Bodies
from eafg_sim.camera.head import HeadCamera
from eafg_sim.scenes.scene_spec import Faults

PR2 = load_robot("pr2")
SCENE = load_scene("pantry", 0)
MAP = SCENE.map
NOISY = Faults(labels=False, depth_noise=0.002, depth_holes=0.05, depth_unit="mm")
MARKED = NOISY.model_copy(update={"markers": True})
OPEN = {name: 0.0 if joint.is_switch else joint.travel for name, joint in MAP.joints.items()}


def standing(kind, region, x=0.0, y=0.0, yaw=0.0):
    """An object, named like its kind, on the floor of one of the map's regions."""
    return Item(kind, kind, MAP.regions[region].pose @ upright(x, y, 0.0, yaw))


def world_of(*items, joints=OPEN):
    return WorldState({item.name: item for item in items}, joints)


def facing(target, aside=0.0, back=1.0, heading=math.pi / 2):
    """The robot `back` metres before the fixtures' fronts, with its head aimed at a point."""
    state = PR2.at_rest((target[0] + aside, -back, heading))
    state = replace(state, joints={**state.joints, PR2.spec.torso: 0.3})
    pan, tilt = PR2.spec.head
    bearing = math.atan2(target[1] + back, -aside)
    state = replace(state, joints={**state.joints, pan: wrap(bearing - heading)})
    for _ in range(4):
        _, y, z = apply(invert(PR2.camera_pose(state)), np.asarray(target))
        aim = {tilt: min(state.joints[tilt] + math.atan2(y, z), PR2.joints[tilt].upper)}
        state = replace(state, joints={**state.joints, **aim})
    return state


def jittered(world, rng, noise):
    moved = {n: replace(i, pose=shift(*rng.normal(0, noise, 2)) @ i.pose) for n, i in world.items.items()}
    return replace(world, items=moved)


def capture(world, state, faults=SCENE.faults, seed=0):
    bodies = Bodies(replace(SCENE, world=world), PR2)
    poses = bodies.poses(world)
    for link, pose in PR2.link_poses(state).items():
        poses[bodies.links[link].index] = pose
    return HeadCamera(bodies, PR2, faults, seed).capture(world, poses, state)


def photograph(world, state, missed=()):
    """A frame in which the `missed` objects have depth but no label."""
    frame = capture(world, state)
    legend = tuple(label for label in frame.legend if label.name not in missed)
    values = np.array([0, *(legend.index(x) + 1 if x in legend else 0 for x in frame.legend)], dtype=np.uint16)
    return replace(frame, labels=values[frame.labels], legend=legend)


class Mind:
    def __init__(self, *items, joints=OPEN):
        self.belief = Belief(world_of(*items, joints=joints), PR2.at_rest(SCENE.start))
        self.coverage, self.frames = Coverage.empty(MAP), 0

    @property
    def items(self):
        return self.belief.world.items

    def take(self, frame, detections=None):
        detections = detections or LabelDetector(MAP).detect(frame)
        self.belief, self.coverage = perceive(MAP, PR2, self.belief, self.coverage, frame, detections, self.frames)
        self.frames += 1

    def look(self, world, target, aside=0.0, back=1.0, missed=(), heading=math.pi / 2):
        self.take(photograph(world, facing(target, aside, back, heading), missed))

    def cleared(self, region, *kinds):
        return self.coverage.cleared(MAP, self.belief.world, region, kinds)
