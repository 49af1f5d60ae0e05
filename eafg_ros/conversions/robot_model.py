"""The robot's description, as a record holds it."""

from pathlib import Path
from xml.etree import ElementTree

import pydantic

from eafg_core.errors import InputError
from eafg_core.world import urdf
from eafg_core.world.robot import RobotDescription
from eafg_core.world.robot_spec import RobotSpec
from eafg_core.world.solids import Solid
from eafg_ros.conversions.basics import decode_settings, encode_settings
from eafg_ros.conversions.message_builder import Fields, Message
from eafg_ros.conversions.messages import decode, encode


def encode_robot(robot: RobotDescription) -> Fields:
    pairs = sorted(sorted(pair) for pair in robot.harmless)
    links = [
        {
            "name": name,
            "solids": [*map(encode, solids)],
            "harmless": [pair[-1] for pair in pairs if pair[0] == name and pair[-1] in robot.solids],
        }
        for name, solids in robot.solids.items()
    ]
    # The frames are in the URDF's text, and a record has no use for the drivers' names.
    settings = encode_settings(robot.spec.model_dump(exclude={"frames", "interfaces"}))
    return {"name": robot.name, "urdf": robot.urdf, "settings": settings, "links": links}


def decode_robot(message: Message) -> RobotDescription:
    """The description's `urdf_path` is as the robot's file gave it, and need not exist."""
    try:
        spec = RobotSpec.model_validate(decode_settings(message.settings))
        joints = urdf.joints_of(ElementTree.fromstring(message.urdf))
    except (pydantic.ValidationError, ElementTree.ParseError) as error:
        raise InputError(f"the robot's description cannot be read: {error}") from error
    solids = {link.name: decode(tuple[Solid, ...], link.solids) for link in message.links}
    harmless = frozenset(frozenset((link.name, other)) for link in message.links for other in link.harmless)
    return RobotDescription(message.name, spec, Path(spec.urdf), joints, solids, harmless, message.urdf)
