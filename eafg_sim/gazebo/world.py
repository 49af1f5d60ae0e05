"""A scene as an SDF world that needs nothing but Gazebo's own systems."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from eafg_core.errors import InputError
from eafg_core.world.map import Joint
from eafg_core.world.solids import Solid
from eafg_sim.bodies import Bodies, Body
from eafg_sim.gazebo import sdf, support_points
from eafg_sim.gazebo.sdf import Shapes, fields, system, tag
from eafg_sim.scenes.scene import Scene

WORLD = "kitchen"
STEP = 0.004
"""Seconds, at the start. The server is told what step to take for each motion."""
_EXPORTED_STEP = 0.002
LINK, JOINT = "body", "joint"
"""The names of the one link of each model of the scene, and of its one joint if it moves."""
_FRICTION = {"floor": 0.6, "fixture": 0.5, "joint": 1.0, "object": 1.0}
"""Friction coefficients. Of two bodies in contact, the lesser counts."""
_MOVING = {"door": (600, 0.3, 0.3), "drawer": (600, 3.0, 5.0), "knob": (1200, 0.03, 0.01), "faucet": (2700, 0.1, 0.02)}
"""By a joint's role: its density, its dry friction and its damping."""
_PLAY = 0.002
"""Beyond each end of a joint's travel, since a joint that rests on its limit lags."""
_SEAL = 0.004
_MOST_LABELS = 255


class SdfWorld:
    """The SDF world. Its models are the floor, and one for each fixture, joint and object."""

    def __init__(
        self, scene: Scene, bodies: Bodies, folder: Path, stickers: Mapping[int, list[Solid]] | None = None
    ) -> None:
        """`stickers` are more things to draw, by the index of a body."""
        self._scene, self._folder, self.shapes, self._stickers = scene, folder, Shapes(folder), stickers or {}
        taken = {"robot", "sun", "lamp"}
        self.names = {body: sdf.plain(body.name, taken) for body in bodies.all if body.role != "link"}
        """Of the models."""
        self.labelled = [body for body in self.names if body.role != "floor"]
        """A body's value in a label image is its place in this list, counted from 1."""
        if len(self.labelled) > _MOST_LABELS:
            raise InputError(f"{scene.name}: Gazebo labels at most {_MOST_LABELS} fixtures, joints and objects")
        self.parts: dict[Body, list[str]] = {}
        """The names of each body's collision shapes."""
        poses = bodies.poses(scene.world)
        poses[[body.index for body in bodies.objects.values()], 2, 3] += support_points.HEIGHT
        self.models = [self._model(body, sdf.pose(poses[body.index])) for body in self.names]

    def write(self, *extras: Element, exported: bool = False, shadows: bool = True) -> Path:
        """Write the world, with more models and systems. Unless it is `exported`, it runs as fast as it can."""
        step = _EXPORTED_STEP if exported else STEP
        physics = fields("physics", max_step_size=step, real_time_factor=float(exported), max_contacts=6)
        physics.append(fields("dart", collision_detector="ode"))
        physics.attrib = {"name": "kitchen", "type": "dart"}
        physics_system = system("Physics", "physics")
        physics_system.append(fields("contacts", include_entity_names=exported))
        look = {"ambient": [0.62, 0.62, 0.62, 1], "background": [0.8, 0.84, 0.88, 1]}
        world = tag(
            "world",
            physics,
            physics_system,
            system("Sensors", "sensors", render_engine="ogre2"),
            system("UserCommands", "user-commands"),
            system("Contact", "contact"),
            fields("scene", **look, shadows=shadows, grid=False),
            _light("sun", (0.3, 0.6, -0.75), 0.95, shadows=shadows),
            _light("lamp", (-0.6, 0.5, -0.2), 0.35, shadows=False),
            *self.models,
            *extras,
            name=WORLD,
        )
        tree = ElementTree.ElementTree(tag("sdf", world, version="1.11"))
        ElementTree.indent(tree)
        tree.write(path := self._folder / "world.sdf", encoding="utf-8", xml_declaration=True)
        return path

    def _model(self, body: Body, pose: Element) -> Element:
        hard = [solid for solid in body.solids if not solid.paint]
        link, drawn = tag("link", name=LINK), body.appearance.solids
        model = tag("model", pose, link, name=self.names[body])
        if body.role == "object":
            kind = self._scene.true_map.kinds[body.kind]
            link.append(sdf.inertial(hard, kind.mass))
            balance = sdf.mass_properties(hard, kind.mass)[0]
            hard = support_points.with_feet(kind, balance, self._scene.world.items[body.name].pose)
        elif body.role == "joint":
            joint = self._scene.map.joints[body.name]
            mass = _MOVING[joint.role][0] * sum(np.prod(solid.size) for solid in hard)
            # A real drop-down door has springs that hold it wherever it is let go.
            link.append(sdf.inertial(hard, mass, balanced=joint.drops))
            model.append(_joint(joint, jammed=body.name in self._scene.faults.jammed))
            drawn = _sealed(drawn) if joint.role == "door" else drawn
        else:
            model.append(tag("static", True))
        mask = sdf.FLOOR if body.role == "floor" else sdf.EVERYTHING
        self.parts[body] = [f"part_{index}" for index in range(len(hard))]
        for name, solid in zip(self.parts[body], hard, strict=True):
            link.append(self.shapes.collision(name, solid, _FRICTION[body.role], mask))
        link.extend(self.shapes.visuals([*drawn, *self._stickers.get(body.index, ())]))
        link.extend(map(self.shapes.textured, body.appearance.surfaces))
        if body.role in ("object", "joint"):
            link.append(sdf.contact_sensor(link))
        if body.role != "floor":
            model.append(system("Label", "label", label=self.labelled.index(body) + 1))
        return model


def _joint(joint: Joint, *, jammed: bool) -> Element:
    _, friction, damping = _MOVING[joint.role]
    axis = tag(
        "axis",
        tag("xyz", [0, 0, 1]),
        fields("limit", lower=-_PLAY, upper=joint.travel + _PLAY),
        fields("dynamics", friction=1e5 if jammed else friction, damping=damping),
    )
    kind = "prismatic" if joint.slides else "revolute"
    return tag("joint", tag("parent", "world"), tag("child", LINK), axis, name=JOINT, type=kind)


def _sealed(solids: tuple[Solid, ...]) -> tuple[Solid, ...]:
    """A door with its panel drawn over the seams, through which a camera would see into the store."""
    panel = max(solids, key=lambda solid: float(np.prod(solid.size)))
    wider = replace(panel, size=(panel.size[0] + _SEAL, *panel.size[1:]))
    return tuple(wider if solid is panel else solid for solid in solids)


def _light(name: str, direction: tuple[float, float, float], strength: float, *, shadows: bool) -> Element:
    light = fields(
        "light", direction=direction, diffuse=[strength] * 3 + [1], specular=[0.1] * 3 + [1], visualize=False
    )
    light.append(tag("cast_shadows", shadows))
    light.attrib = {"name": name, "type": "directional"}
    return light
