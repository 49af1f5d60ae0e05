"""Camera checks: encodings, intrinsics, depth registration, extrinsic calibration and fiducial localization."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from eafg_core.errors import DeviceError, InputError
from eafg_core.execution import se2
from eafg_core.perception.depth_registration import depth_shift
from eafg_core.perception.frame import Frame
from eafg_core.perception.localization import locate_scene
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Transform, Vector, invert
from eafg_ros.conversions import frames
from eafg_ros.conversions.basics import decode_seconds
from eafg_ros.diagnostics.drivers import positions_in
from eafg_ros.diagnostics.probe import Check, Survey

_ALIGN = "name the depth that is aligned to the colour; for a RealSense, start it with align_depth.enable:=true"
_METRES, _RADIANS = 0.005, math.radians(0.5)
_SCENE_METRES, _SCENE_RADIANS = 0.2, math.radians(5)


def sight(survey: Survey, robot: RobotDescription, scene: tuple[Map, Vector] | None) -> Iterator[Check]:
    """`scene` is a map, and its pose in the robot's."""
    names, positions = survey.names.camera, positions_in(survey)
    since = decode_seconds(survey.joints[-1].header.stamp) if survey.joints else 0.0
    try:
        if (trigger := survey.camera.trigger) and not trigger.peer.is_alive():
            raise DeviceError(f"no node offers the trigger {trigger.peer.name}")
        parts = survey.camera.messages(since, lambda: None)
        colour, depth, info = (parts[name] for name in (names.color, names.depth, names.info))
        images, lens = (frames.decode_colour(colour), frames.decode_depth(depth)), frames.decode_rectified(info)
    except (DeviceError, InputError) as error:
        yield Check("frame", str(error), "see that the camera runs, and stamps its images by the joint states' clock")
        return
    state = RobotState((0.0, 0.0, 0.0), {name: positions.get(name, 0.0) for name in robot.driven}, 0.0)
    frame = Frame(*images, lens, robot.camera_pose(state), state)
    yield _lens(robot, frame, info)
    yield _mount(survey, robot, frame.pose, colour.header.frame_id)
    yield (alignment := _alignment(frame, colour, depth))
    if scene and not alignment.remedy:
        yield _scene(survey, robot, frame, *scene)


def _lens(robot: RobotDescription, frame: Frame, info: Any) -> Check:
    spec, size, focal = robot.spec.camera, frame.colour.shape[1::-1], frame.intrinsics.fx
    detail = f"{size[0]} by {size[1]} pixels, focal length {focal:.0f}"
    if size != spec.size or abs(focal / spec.focal - 1) > 0.05:
        return Check("lens", detail, f"set camera.size to {list(size)} and camera.focal to {focal:.0f}")
    if np.abs(info.d).max(initial=0.0) > 0.01 and "rect" not in robot.spec.interfaces.camera.color:
        return Check("lens", f"{detail}, distorted", "name the rectified image, which image_proc calls image_rect")
    return Check("lens", detail)


def _mount(survey: Survey, robot: RobotDescription, believed: Transform, optical: str) -> Check:
    if (actual := survey.pose(robot.root, optical)) is None:
        return Check("camera pose", f"tf does not lead from {robot.root} to {optical}", "publish the camera's mount")
    error = invert(believed) @ actual
    metres, radians = np.linalg.norm(error[:3, 3]), Rotation.from_matrix(error[:3, :3]).magnitude()
    detail = f"tf's {optical} is {1000 * metres:.0f} mm and {math.degrees(radians):.1f} degrees from the file's camera"
    fits = metres <= _METRES and radians <= _RADIANS
    return Check("camera pose", detail, "" if fits else "correct camera.xyz and camera.rpy, with the robot at rest")


def _alignment(frame: Frame, colour: Any, depth: Any) -> Check:
    if frame.depth.shape != frame.colour.shape[:2]:
        return Check("depth", f"it has {depth.width} by {depth.height} pixels, unlike the colour", _ALIGN)
    if depth.header.frame_id != colour.header.frame_id:
        return Check("depth", f"it is in {depth.header.frame_id}, the colour in {colour.header.frame_id}", _ALIGN)
    valid = frame.depth[frame.depth > 0]
    detail = f"{depth.encoding}, {valid.size / frame.depth.size:.0%} valid"
    if valid.size < frame.depth.size / 5:
        return Check("depth", detail, "turn the camera to furniture that is one to three metres off")
    if not 0.1 < (middle := float(np.median(valid))) < 20:
        return Check("depth", f"{detail}, about {middle:g} m", "16UC1 must be in millimetres, and 32FC1 in metres")
    if (shift := depth_shift(frame)) is None:
        return Check("depth", f"{detail}, in the colour's frame, with too few edges in view to compare")
    if any(shift):
        return Check("depth", f"{detail}, its edges lie {math.hypot(*shift):.0f} pixels off the colour's", _ALIGN)
    return Check("depth", f"{detail}, its edges lie on the colour's")


def _scene(survey: Survey, robot: RobotDescription, frame: Frame, world_map: Map, pose: Vector) -> Check:
    if (base := survey.pose(survey.names.map_frame, robot.root)) is None:
        return Check("scene", f"tf does not lead from {survey.names.map_frame} to {robot.root}", "localise the robot")
    standing = se2.flat(base)
    if (seen := locate_scene(world_map, replace(frame, pose=se2.lifted(standing) @ frame.pose))) is None:
        return Check("scene", "no reference marker could be read", "turn the camera to one, from one to two metres")
    found = se2.near(se2.flat(seen), pose)
    error = np.subtract(*(se2.compose(se2.inverse(each), standing) for each in (found, pose)))
    metres, radians = math.hypot(*error[:2]), abs(error[2])
    written = f"pose: {{at: [{found[0]:.3f}, {found[1]:.3f}], yaw: {math.degrees(se2.flat(seen)[2]):.1f}}}"
    detail = f"a marker puts it {metres:.2f} m and {math.degrees(radians):.1f} degrees from its pose"
    fits = metres <= _SCENE_METRES and radians <= _SCENE_RADIANS
    return Check(
        "scene", detail, "" if fits else f"if the robot is well localised, write in the scene's file {written}"
    )
