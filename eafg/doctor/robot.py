"""`eafg doctor --robot`: a live robot against its file."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from eafg.doctor.finding import Finding, State
from eafg_core.errors import InputError
from eafg_core.world.robot import load_robot
from eafg_sim.scenes.scene import load_scene

_PATIENCE = 10.0


def findings(options: dict[str, Any]) -> Iterator[Finding]:
    robot, namespace = load_robot(options["robot"]), options.get("namespace", "")
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*/?)?", namespace, re.ASCII):
        raise InputError(f"{namespace!r} is no ROS namespace")
    scene = load_scene(options["scene"], 0) if "scene" in options else None
    yield Finding("robot file", State.OK, f"{robot.name}: {len(robot.driven)} joints, a {robot.spec.base.type} base")
    try:
        from eafg_ros.diagnostics import camera, drivers, probe
    except ImportError as error:
        remedy = "source ROS 2 and the workspace, and activate its Python environment: see docs/ros.md"
        yield Finding("ROS 2", State.FAILED, str(error), remedy)
        return
    with probe.surveyed(robot.spec.interfaces, namespace, _PATIENCE) as heard:
        parts = (part(heard, robot) for part in (drivers.wiring, drivers.readings, drivers.transforms))
        for check in chain(*parts, camera.sight(heard, robot, (scene.map, scene.pose) if scene else None)):
            yield Finding(check.subject, State.FAILED if check.remedy else State.OK, check.detail, check.remedy)
