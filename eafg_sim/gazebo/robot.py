"""The robot as an SDF model. Each joint's zero is its initial position, so no joint has to be reset."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from eafg_core.world import urdf
from eafg_core.world.meshes import read_mesh
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Solid, box, hull, triangles_of
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform, apply, invert, shift
from eafg_sim.bodies import Bodies, link_colour
from eafg_sim.gazebo import sdf
from eafg_sim.gazebo.camera import UNSEEN, camera_sensors
from eafg_sim.gazebo.sdf import Shapes, fields, tag
from eafg_sim.judge.collisions import rolling_links

MODEL = "robot"
GRIP = 80.0
"""Newtons on each pad."""
_BASE = (("base_x", "prismatic", (1, 0, 0)), ("base_y", "prismatic", (0, 1, 0)), ("base_turn", "revolute", (0, 0, 1)))
_BASE_EFFORT = 2.5
"""The base's effort limit, for each kilogram of the robot."""
_LINKAGE = 3.0
"""The effort limit of the mimic finger joints, as a multiple of the leading joint's."""
_LEAST_MASS, _LEAST_INERTIA = 0.2, 0.002
_DENSITY = 500.0
_PLAY = 0.02
_FLAT, _PAD = 0.0015, 0.008
"""How uneven a pad's face may be, and how thick the pad is."""
_PAD_FRICTION, _FRICTION = 1.0, 0.3


class RobotModel:
    """The SDF model. Links joined by fixed joints are lumped into one, named after the first of them."""

    def __init__(self, robot: RobotDescription, bodies: Bodies, start: RobotState, shapes: Shapes) -> None:
        self._robot, self._bodies, self._shapes = robot, bodies, shapes
        self._urdf = ElementTree.fromstring(robot.urdf)
        self._poses, self._positions = robot.link_poses(start), robot.positions(start)
        gripper = robot.spec.gripper
        fingers = {link.name for link in bodies.fingers if link.solids}
        shares = {
            name: joint.mimic[1] if joint.mimic else 1.0
            for name, joint in robot.joints.items()
            if gripper.joint in (name, joint.mimic and joint.mimic[0]) and fingers & {*robot.beyond(joint.child)}
        }
        # The joint that leads must feel what the pads close on, and the one that the robot file names may not.
        self._lead = next(name for name in shares if {*gripper.pads} & {*robot.beyond(robot.joints[name].child)})
        self.mimics = {name: share / shares[self._lead] for name, share in shares.items() if name != self._lead}
        self.servos = [*(name for name, _, _ in _BASE), *robot.driven, self._lead]
        """In the order of a configuration."""
        closed, opened = gripper.positions
        self.finger_gearing = shares[self._lead] * (opened - closed) / gripper.width
        """The leading joint's move for each metre of opening."""
        self.grip_effort = GRIP / abs(2 * self.finger_gearing)
        moving = [robot.joints[name] for name in robot.joints if name in (*self.servos, *self.mimics)]
        self._leaders = {robot.root: robot.root} | {joint.child: joint.child for joint in moving}
        for joint in robot.joints.values():
            self._leaders.setdefault(joint.child, self._leaders[joint.parent])
        self._masses = {link.attrib["name"]: self._mass(link) for link in self._urdf.findall("link")}
        self._rolling = rolling_links(bodies, np.array([self._poses[name] for name in bodies.links]))
        self.owners: dict[str, dict[str, int]] = {}
        """By link and shape: the body that the shape belongs to."""
        links = [self._link(leader) for leader in dict.fromkeys(self._leaders.values())]
        self.model = tag("model", *self._base(), *links, *map(self._joint, moving), name=MODEL)

    def add_hold(self, model: str, link: str) -> tuple[str, str]:
        """Add a detachable joint from the hand to a model, initially attached. Gives its attach and detach topics."""
        attach, detach = f"/eafg/attach/{model}", f"/eafg/detach/{model}"
        hand = self._leaders[self._robot.spec.gripper.tool]
        names = {"parent_link": hand, "child_model": model, "child_link": link}
        self.model.append(
            sdf.system("DetachableJoint", "detachable-joint", **names, attach_topic=attach, detach_topic=detach)
        )
        return attach, detach

    def _mass(self, link: Element) -> float:
        """As the URDF says, or else from the link's size."""
        stated = sum(float(mass.attrib["value"]) for mass in link.findall("inertial/mass"))
        return stated or _DENSITY * sum(math.prod(s.size) for s in self._robot.solids.get(link.attrib["name"], ()))

    def _base(self) -> Iterator[Element]:
        """A planar joint for the base: two prismatic joints and a revolute one, with the effort limits of wheels."""
        effort, place = _BASE_EFFORT * sum(self._masses.values()), shift(*self._poses[self._robot.root][:3, 3])
        links = ["world", "carriage_x", "carriage_y", self._robot.root]
        for name in links[1:3]:
            yield tag("link", sdf.pose(place), sdf.inertial((), 1.0, 0.1), tag("gravity", False), name=name)
        for (name, kind, axis), parent, child in zip(_BASE, links, links[1:], strict=False):
            yield _joint(name, kind, parent, child, np.array(axis), effort=effort)

    def _joint(self, joint: urdf.RobotJoint) -> Element:
        limits, now = {}, self._positions[joint.name]
        if joint.name in self.mimics or joint.name == self._lead:
            effort = self.grip_effort * (_LINKAGE if joint.name in self.mimics else 1.0)
        else:
            limit = self._urdf.find(f"joint[@name={joint.name!r}]/limit")
            effort = max(float(limit.get("effort", 0) if limit is not None else 0), 20.0)
            if joint.type != "continuous":
                limits = {"lower": joint.lower - now - _PLAY, "upper": joint.upper - now + _PLAY}
        kind = "prismatic" if joint.type == "prismatic" else "revolute"
        return _joint(joint.name, kind, self._leaders[joint.parent], joint.child, joint.axis, effort=effort, **limits)

    def _link(self, leader: str) -> Element:
        robot, inward = self._robot, invert(self._poses[leader])
        members = {name: inward @ self._poses[name] for name, first in self._leaders.items() if first == leader}
        # The controllers are taken to carry the robot's own weight, as real ones do.
        link = tag("link", sdf.pose(self._poses[leader]), tag("gravity", False), name=leader)
        solids: list[Solid] = []
        self.owners[leader] = {}
        for name, placing in members.items():
            body = self._bodies.links[name]
            friction = _PAD_FRICTION if name in robot.spec.gripper.pads else _FRICTION
            own = [solid.at(placing) for solid in body.solids]
            if name in robot.spec.gripper.pads:
                own = _with_flat_pad(own, inward @ self._poses[robot.spec.gripper.tool])
            for solid in own:
                shape, mask = f"part_{len(solids)}", sdf.ROLLING if body in self._rolling else sdf.EVERYTHING
                link.append(self._shapes.collision(shape, solid, friction, mask))
                self.owners[leader][shape] = body.index
                solids.append(solid)
        link.append(sdf.inertial(solids, max(sum(map(self._masses.__getitem__, members)), _LEAST_MASS), _LEAST_INERTIA))
        link.extend(self._visuals(members))
        if solids:
            link.append(sdf.contact_sensor(link))
        if robot.spec.camera.link in members:
            link.extend(camera_sensors(robot, members[robot.spec.camera.link] @ robot.camera_mount))
        return link

    def _visuals(self, members: dict[str, Transform]) -> Iterator[Element]:
        groups: dict[tuple[tuple[float, float, float], bool], list[Array]] = {}
        for name, placing in members.items():
            look = link_colour(self._robot, name), name in self._robot.camera_housing
            for visual in self._urdf.findall(f"link[@name={name!r}]/visual"):
                triangles = _triangles(visual, self._robot.urdf_path.parent)
                groups.setdefault(look, []).append(apply(placing, triangles))
        for (colour, housing), parts in groups.items():
            visual = self._shapes.visual(np.vstack(parts), colour)
            if housing:
                visual.append(tag("visibility_flags", UNSEEN))
            yield visual


def _with_flat_pad(solids: list[Solid], tool: Transform) -> list[Solid]:
    """A fingertip whose inner face is a box. Between two meshes the engine finds normals that hold nothing."""
    corners = [apply(invert(tool), solid.vertices) for solid in solids]
    every = np.vstack(corners)
    side = np.sign(every[:, 1].mean())
    inner = (side * every[:, 1]).min()
    face = every[side * every[:, 1] <= inner + _FLAT]
    low, high = face.min(axis=0), face.max(axis=0)
    low[1], high[1] = side * inner, side * (inner + _PAD)
    backs = [np.column_stack([c[:, 0], side * np.maximum(side * c[:, 1], inner + _PAD / 2), c[:, 2]]) for c in corners]
    rest = [hull(points) for points in backs if np.ptp(points[:, 1]) > _FLAT]
    return [solid.at(tool) for solid in (box(low, high), *rest)]


def _triangles(visual: Element, folder: Path) -> Array:
    """A link's visual, in the link's frame."""
    mesh = visual.find("geometry/mesh")
    if mesh is None:
        return triangles_of(urdf.solid_of(visual, folder))
    vertices, faces = read_mesh(urdf.locate(mesh.attrib["filename"], folder))
    return apply(urdf.origin_of(visual), vertices[faces] * np.array(mesh.get("scale", "1 1 1").split(), dtype=float))


def _joint(name: str, kind: str, parent: str, child: str, axis: Array, **limit: float) -> Element:
    moves = tag("axis", tag("xyz", axis), fields("limit", **limit))
    return tag("joint", tag("parent", parent), tag("child", child), moves, name=name, type=kind)
