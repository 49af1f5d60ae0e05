"""The third-person view, with the robot's visual meshes: PyBullet's GUI, or an offscreen image."""

import ctypes
import ctypes.util
import math
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from eafg_core.errors import Cancelled, InputError
from eafg_core.world import urdf
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Colour, Solid, triangles_of
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform
from eafg_sim.bodies import Bodies, link_colour
from eafg_sim.bullet.client import pybullet, quiet

_PLAYBACK = 2.0
"""The robot's seconds that the window shows in one second."""
_REFRESH = 1 / 30
_LIGHT = (-2.0, -5.0, 6.0)
_YAW, _PITCH, _FIELD = 18.0, -20.0, 35.0


def require_display() -> None:
    """Refuse a window that cannot be opened: PyBullet would end the process."""
    if not sys.platform.startswith("linux"):
        return
    library = ctypes.util.find_library("X11") if os.environ.get("DISPLAY") else None
    if library:
        x11 = ctypes.CDLL(library)
        x11.XOpenDisplay.restype = ctypes.c_void_p
        with quiet():
            display = x11.XOpenDisplay(None)
        if display:
            x11.XCloseDisplay(ctypes.c_void_p(display))
            return
    raise InputError("the simulator's window needs a display, and none can be opened: set DISPLAY, or leave out --gui")


def picture_of(
    bodies: Bodies, robot: RobotDescription, state: RobotState, poses: Array, size: tuple[int, int]
) -> NDArray[np.uint8]:
    """An offscreen RGB image of `size` (width, height), as rows, columns and channels."""
    with closing(Viewer(bodies, robot, window=False)) as viewer:
        viewer.show(state, poses)
        return viewer.picture(*size)


class Viewer:
    """A separate PyBullet client, so that viewing changes nothing in a run."""

    def __init__(self, bodies: Bodies, robot: RobotDescription, *, window: bool) -> None:
        self._robot, self._owed, self._drawn_at = robot, 0.0, time.monotonic()
        self._drawing = 0.0
        """How long the last drawing took. A slow display is given fewer."""
        corners = np.vstack([s.vertices for b in bodies.fixtures.values() for s in b.solids])
        self._target = [*((corners.min(axis=0) + corners.max(axis=0))[:2] / 2 - (0.0, 0.8)), 0.8]
        self._distance = 2.0 + 0.7 * float(np.ptp(corners[:, :2], axis=0).max())
        with quiet():
            self._client = pybullet.connect(pybullet.GUI if window else pybullet.DIRECT)
            self._on = {"physicsClientId": self._client}
            pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_GUI, 0, **self._on)
            pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_SHADOWS, 0, lightPosition=_LIGHT, **self._on)
            pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_RENDERING, 0, **self._on)
            self._model, self._joints = self._load_robot()
            self._shapes = [
                (body.index, self._add(colour, [solid for solid in body.solids if solid.colour == colour]))
                for body in bodies.all
                for colour in dict.fromkeys(solid.colour for solid in body.solids if body.role != "link")
            ]
            pybullet.resetDebugVisualizerCamera(self._distance / 2, _YAW, _PITCH, self._target, **self._on)
            pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_RENDERING, 1, **self._on)
        self._shown = np.full((len(bodies.all), 4, 4), np.nan)

    def close(self) -> None:
        with quiet():
            if pybullet.isConnected(self._client):
                pybullet.disconnect(self._client)

    def is_due(self, seconds: float) -> bool:
        """Wait out a sample's time, and say whether to draw it."""
        self._owed += min(seconds / _PLAYBACK, 0.1)
        if self._owed < max(_REFRESH, self._drawing):
            return False
        time.sleep(max(0.0, self._drawn_at + self._owed - time.monotonic()))
        self._owed, self._drawn_at = 0.0, time.monotonic()
        return True

    def show(self, state: RobotState, poses: Array) -> None:
        began, positions = time.monotonic(), self._robot.positions(state)
        joints, values = [self._joints[name] for name in positions], [[value] for value in positions.values()]
        try:
            self._put(self._model, poses[0])
            pybullet.resetJointStatesMultiDof(self._model, joints, values, **self._on)
            changed = (poses != self._shown).any(axis=(1, 2))
            for index, shape in self._shapes:
                if changed[index]:
                    self._put(shape, poses[index])
        except pybullet.error as error:
            raise Cancelled("the simulator's window was closed") from error
        self._shown, self._drawing = poses.copy(), min(time.monotonic() - began, 1.0)

    def picture(self, width: int, height: int) -> NDArray[np.uint8]:
        """Rows, columns, RGB."""
        view = pybullet.computeViewMatrixFromYawPitchRoll(self._target, self._distance, _YAW, _PITCH, 0, 2)
        field = 2 * math.degrees(math.atan(math.tan(math.radians(_FIELD / 2)) * max(1.0, 16 / 9 * height / width)))
        lens = pybullet.computeProjectionMatrixFOV(field, width / height, 0.1, 200)
        light = {"lightDirection": _LIGHT, "lightAmbientCoeff": 0.65, "lightDiffuseCoeff": 0.4}
        # Twice the size, and averaged, for smooth edges.
        pixels = pybullet.getCameraImage(2 * width, 2 * height, view, lens, lightSpecularCoeff=0, **light, **self._on)
        return np.reshape(pixels[2], (height, 2, width, 2, 4))[..., :3].mean(axis=(1, 3)).astype(np.uint8)

    def _put(self, shape: int, pose: Transform) -> None:
        turn = Rotation.from_matrix(pose[:3, :3]).as_quat()
        pybullet.resetBasePositionAndOrientation(shape, pose[:3, 3].tolist(), turn.tolist(), **self._on)

    def _add(self, colour: Colour, solids: list[Solid]) -> int:
        triangles = np.vstack([triangles_of(solid) for solid in solids])
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-18
        shape = pybullet.createVisualShape(
            pybullet.GEOM_MESH,
            vertices=triangles.reshape(-1, 3).tolist(),
            indices=list(range(3 * len(triangles))),
            normals=np.repeat(normals, 3, axis=0).tolist(),
            rgbaColor=(*colour, 1.0),
            specularColor=(0.0, 0.0, 0.0),
            **self._on,
        )
        return pybullet.createMultiBody(0, -1, shape, **self._on)

    def _load_robot(self) -> tuple[int, dict[str, int]]:
        model = ElementTree.fromstring(self._robot.urdf)
        for link in model.findall("link"):
            # Without its inertial, a link is placed by its own frame.
            for unused in (*link.findall("collision"), *link.findall("inertial")):
                link.remove(unused)
            for visual in link.findall("visual"):
                for material in visual.findall("material"):
                    visual.remove(material)
                red, green, blue = link_colour(self._robot, link.attrib["name"])
                material = ElementTree.SubElement(visual, "material", name=f"paint of {link.attrib['name']}")
                ElementTree.SubElement(material, "color", rgba=f"{red} {green} {blue} 1")
        with tempfile.TemporaryDirectory() as folder:
            for number, mesh in enumerate(model.iter("mesh")):
                source = urdf.locate(mesh.attrib["filename"], self._robot.urdf_path.parent).absolute()
                mesh.set("filename", str(_with_normals(source, Path(folder) / f"{number}.stl")))
            ElementTree.ElementTree(model).write(path := Path(folder) / "robot.urdf")
            body = pybullet.loadURDF(str(path), useFixedBase=True, **self._on)
        joints = range(pybullet.getNumJoints(body, **self._on))
        return body, {pybullet.getJointInfo(body, index, **self._on)[1].decode(): index for index in joints}


def _with_normals(mesh: Path, copy: Path) -> Path:
    """An STL file with its normals worked out afresh: a mesh whose own are missing is drawn black."""
    import trimesh  # takes half a second

    if mesh.suffix.lower() != ".stl":
        return mesh
    loaded = trimesh.load_mesh(mesh)
    trimesh.Trimesh(loaded.vertices, loaded.faces).export(copy)
    return copy
