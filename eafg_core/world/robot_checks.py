"""Whether a robot file fits its URDF. Each check gives the keys that are wrong, and why."""

from collections.abc import Iterator, Mapping

import numpy as np

from eafg_core.errors import unknown
from eafg_core.files import Keys
from eafg_core.world.robot_description import RobotDescription
from eafg_core.world.transforms import Array, Transform, apply, invert

Misfit = tuple[Keys, object]

_UNDERGROUND = 0.02
_PAD_ERROR = 0.015
_PAST_LIMIT = 0.25


def misfits(robot: RobotDescription) -> Iterator[Misfit]:
    """Take the first only: each check relies on those before it."""
    for check in (_names, _arm, _positions, _camera, _shape):
        yield from check(robot)


def _names(robot: RobotDescription) -> Iterator[Misfit]:
    spec = robot.spec
    joints: list[tuple[Keys, str]] = [(["torso"], spec.torso)] if spec.torso is not None else []
    joints += [(["head"], name) for name in spec.head or ()]
    joints += [(["arm", "joints", index], name) for index, name in enumerate(spec.arm.joints)]
    joints += [(["gripper", "joint"], spec.gripper.joint), *((["parked", name], name) for name in spec.parked)]
    for index, (keys, name) in enumerate(joints):
        if name not in robot.movable:
            yield keys, unknown("joint", name, robot.movable)
        if earlier := [other[0] for other, used in joints[:index] if used == name]:
            yield keys, f"{name} is already named under {earlier[0]}"
        if mimic := robot.joints[name].mimic:
            yield keys, f"{name} only mimics {mimic[0]}: name that joint"
    links: list[tuple[Keys, str]] = [(["gripper", "tool"], spec.gripper.tool), (["camera", "link"], spec.camera.link)]
    links += [(["gripper", "pads"], name) for name in spec.gripper.pads]
    links += [(["harmless", link], name) for link, others in spec.harmless.items() for name in (link, *others)]
    known = robot.beyond(robot.root)
    yield from ((keys, unknown("link", name, known)) for keys, name in links if name not in known)


def _arm(robot: RobotDescription) -> Iterator[Misfit]:
    spec, movers = robot.spec, robot.movers(robot.spec.gripper.tool)
    if spec.torso is not None and (robot.joints[spec.torso].type != "prismatic" or movers[:1] != (spec.torso,)):
        yield ["torso"], f"{spec.torso} must be a prismatic joint between the base and the arm"
    if movers[spec.torso is not None :] != spec.arm.joints:
        found = ", ".join(movers) or "none of them"
        yield ["arm", "joints"], f"these must lead in order to {spec.gripper.tool}, which is moved by {found}"
    for pad in spec.gripper.pads:
        if pad not in robot.hand or pad not in robot.solids:
            yield ["gripper", "pads"], f"{pad} must be a link of the hand that has a collision shape"
    for name in robot.driven:
        if not robot.joints[name].velocity > 0:
            yield ["urdf"], f"the joint {name} needs a velocity limit above 0"


def _positions(robot: RobotDescription) -> Iterator[Misfit]:
    spec = robot.spec
    if len(spec.arm.carry) != len(spec.arm.joints):
        yield ["arm", "carry"], f"needs {len(spec.arm.joints)} positions, one for each of arm.joints"
    for name, position in zip(spec.arm.joints, spec.arm.carry, strict=True):
        if not (joint := robot.joints[name]).lower <= position <= joint.upper:
            yield ["arm", "carry"], f"{name} goes from {joint.lower:.3f} to {joint.upper:.3f}, not to {position:g}"
    given: list[tuple[Keys, str, float]] = [(["parked", name], name, at) for name, at in spec.parked.items()]
    given += [(["gripper", "positions"], spec.gripper.joint, at) for at in spec.gripper.positions]
    for keys, name, position in given:
        # Not the limits themselves, which are the soft ones: only other units are looked for.
        if not (joint := robot.joints[name]).lower - _PAST_LIMIT <= position <= joint.upper + _PAST_LIMIT:
            limits = f"{name} goes from {joint.lower:.3f} to {joint.upper:.3f}"
            yield keys, f"{limits}, not to {position:g}. Positions are in radians and metres"
    if spec.gripper.positions[0] == spec.gripper.positions[1]:
        yield ["gripper", "positions"], "closed and open must differ"


def _camera(robot: RobotDescription) -> Iterator[Misfit]:
    spec = robot.spec
    movers = tuple(name for name in robot.movers(spec.camera.link) if name != spec.torso)
    if spec.head and movers != spec.head:
        yield ["head"], f"these must pan and then tilt {spec.camera.link}. Without a camera on it, leave the head out"
    if not spec.head and movers not in ((), spec.arm.joints):
        yield (
            ["camera", "link"],
            f"{spec.camera.link} is on no head, and not fixed to the hand, torso or base",
        )
    if spec.camera.range[0] >= spec.camera.range[1]:
        yield ["camera", "range"], "the least depth comes first"


def _shape(robot: RobotDescription) -> Iterator[Misfit]:
    spec, poses = robot.spec, robot.link_poses(robot.at_rest((0.0, 0.0, 0.0)))
    if spec.torso is not None and (poses[(lift := robot.joints[spec.torso]).child][2, :3] @ lift.axis) < 0.999:
        yield ["torso"], f"{spec.torso} must lift straight up. Leave it out, and it stays parked"
    lowest = min(robot.solids, key=lambda link: _corners(robot, poses, link)[:, 2].min())
    if (depth := -_corners(robot, poses, lowest)[:, 2].min()) > _UNDERGROUND:
        yield ["urdf"], f"{lowest} reaches {depth:.2f} m below the root {robot.root}, which must lie on the floor"
    inward = invert(poses[spec.gripper.tool])
    right, left = sorted((apply(inward, _corners(robot, poses, pad))[:, 1] for pad in spec.gripper.pads), key=np.mean)
    if max(abs(right.max() + spec.gripper.width / 2), abs(left.min() - spec.gripper.width / 2)) > _PAD_ERROR:
        found = f"the open pads lie at y = {right.max():.3f} and {left.min():.3f} in {spec.gripper.tool}"
        yield ["gripper"], f"{found}, and not half of the width to each side: check tool, positions and width"


def _corners(robot: RobotDescription, poses: Mapping[str, Transform], link: str) -> Array:
    return apply(poses[link], np.vstack([solid.vertices for solid in robot.solids[link]]))
