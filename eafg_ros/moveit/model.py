"""The robot as MoveIt gets it: a URDF whose base stands on three joints, and an SRDF to match."""

from itertools import combinations
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from eafg_core.world.robot import RobotDescription
from eafg_core.world.urdf import locate
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.moveit.protocol import ARM_GROUP, DRIVEN_GROUP

_BASE = (("prismatic", "1 0 0"), ("prismatic", "0 1 0"), ("continuous", "0 0 1"))
_FAR = "10000"


def urdf_of(robot: RobotDescription) -> str:
    """With real joints, MoveIt needs no tf to place the base, and can command a controller that drives it too."""
    urdf = fromstring(robot.urdf)
    for unused in [each for each in urdf if each.tag not in ("link", "joint")]:
        urdf.remove(unused)
    for link in urdf.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for mesh in urdf.iter("mesh"):
        mesh.set("filename", locate(mesh.attrib["filename"], robot.urdf_path.absolute().parent).as_uri())
    links = (SCENE_FRAME, "eafg_base_x", "eafg_base_y", robot.root)
    base_joints = robot.spec.interfaces.base_joints
    for name, (kind, axis), parent, child in zip(base_joints, _BASE, links[:-1], links[1:], strict=True):
        SubElement(urdf, "link", name=parent)
        joint = SubElement(urdf, "joint", name=name, type=kind)
        SubElement(joint, "parent", link=parent)
        SubElement(joint, "child", link=child)
        SubElement(joint, "axis", xyz=axis)
        SubElement(joint, "limit", lower=f"-{_FAR}", upper=_FAR, effort="1", velocity="1")
    return tostring(urdf, encoding="unicode")


def srdf_of(robot: RobotDescription, given: Element | None) -> str:
    """The given SRDF with our groups and the robot's harmless pairs, and without its virtual joints."""
    srdf = Element("robot", name=name_of(robot))
    srdf.extend(() if given is None else given)
    virtual = {joint.get("name") for joint in srdf.findall("virtual_joint")}
    for parent in list(srdf.iter()):
        parent[:] = [each for each in parent if not (each.tag.endswith("joint") and each.get("name") in virtual)]
    for name, joints in ((ARM_GROUP, robot.spec.arm.joints), (DRIVEN_GROUP, robot.driven)):
        SubElement(srdf, "group", name=name).extend(Element("joint", name=joint) for joint in joints)
    pairs = {*robot.harmless, *map(frozenset, combinations(robot.hand, 2))}
    pairs |= {frozenset((joint.parent, joint.child)) for joint in robot.joints.values()}
    for first, second in sorted(sorted(pair) for pair in pairs if len(pair) == 2 and pair <= robot.solids.keys()):
        SubElement(srdf, "disable_collisions", link1=first, link2=second, reason="Harmless")
    return tostring(srdf, encoding="unicode")


def name_of(robot: RobotDescription) -> str:
    """The name in its URDF, which a robot file that extends another keeps."""
    return fromstring(robot.urdf).get("name", robot.name)
