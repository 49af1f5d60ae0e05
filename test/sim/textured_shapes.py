"""Groceries as textured OBJ files, drawn here, in place of scans: in metres, with z up."""

from pathlib import Path

import cv2
import numpy as np
import trimesh
from PIL import Image

_SIDE = 512
_WHITE, _BLACK = (245, 243, 235), (25, 22, 20)


def kinds_in(folder, *names):
    """Write these of `SHAPES`, or all, each into a folder of its own. Gives a scene's `kinds`, under the same names."""
    return {name: {"mesh": str(written(folder, name)), "mass": 0.2} for name in names or SHAPES}


def written(folder, name):
    path = Path(folder, name, "textured.obj")
    path.parent.mkdir(parents=True, exist_ok=True)
    SHAPES[name]().export(path)
    return path


def banana():
    along, around = _grid(41, 21)
    girth = np.interp(along, [0, 0.005, 0.03, 0.1, 0.22, 0.65, 0.8, 0.88, 0.995, 1], [0, 4, 6, 13, 17, 17, 13, 5, 5, 0])
    radius, bend = girth / 1000 * (1 + 0.05 * np.cos(5 * around)), 1.7 * (along - 0.5)
    arc = 0.115 + radius * np.cos(around)
    peel = _mottled([(0, (60, 40, 20)), (0.03, (70, 50, 20)), (0.06, (235, 200, 50)), (0.5, (250, 215, 55)),
                     (0.8, (230, 205, 55)), (0.92, (140, 150, 40)), (1, (60, 45, 20))])  # fmt: skip
    for ridge in range(6):
        peel[:, max(0, ridge * _SIDE // 5 - 4) : ridge * _SIDE // 5 + 4] *= 0.86
    for x, y in np.random.default_rng(1).integers(_SIDE, size=(50, 2)).tolist():
        cv2.ellipse(peel, (x, y), (6, 2), 0, 0, 360, (140, 95, 30), -1)
    return _sheet(arc * np.sin(bend), arc * np.cos(bend), radius * np.sin(around), peel)


def apple():
    angle = np.linspace(0, np.pi, 25)
    dents = 0.007 * np.exp(-((angle / 0.4) ** 2)) - 0.011 * np.exp(-(((np.pi - angle) / 0.4) ** 2))
    profile = np.column_stack([0.032 * np.sin(angle) * (1 - 0.13 * np.cos(angle)), dents - 0.031 * np.cos(angle)])
    stalk = [(0.0015, 0.021), (0.002, 0.038), (0, 0.038)]
    skin = _mottled([(0, (190, 160, 60)), (0.2, (200, 50, 35)), (0.55, (185, 22, 30)), (0.72, (205, 70, 40)),
                     (0.8, (190, 180, 70)), (0.83, (70, 45, 20)), (1, (70, 45, 20))], streaks=14)  # fmt: skip
    return _turned([*profile[:-1], *stalk], skin)


def soup_can():
    profile = [(0, 0), (0.03, 0), (0.0325, 0), (0.0325, 0.004), *((0.032, z) for z in np.linspace(0.005, 0.097, 13)),
               (0.0325, 0.098), (0.0325, 0.102), (0.03, 0.1), (0, 0.1)]  # fmt: skip
    label = _mottled([(0, (185, 188, 192)), (1, (185, 188, 192))])
    label[102:256], label[256:410] = (200, 25, 30), _WHITE
    for x in (85, 256, 427):
        _print(label, "TOMATO", (x, 165), (140, 50), _WHITE)
        cv2.ellipse(label, (x, 256), (34, 44), 0, 0, 360, (235, 60, 35), -1)
        cv2.ellipse(label, (x, 218), (18, 8), 0, 0, 360, (40, 130, 40), -1)
        _print(label, "SOUP", (x, 355), (120, 60), (200, 25, 30))
    return _turned(profile, label)


def mustard_bottle():
    profile = [(0, 0), (0.026, 0), *((0.029, z) for z in np.linspace(0.005, 0.11, 10)), (0.025, 0.125), (0.015, 0.137),
               (0.015, 0.153), (0.006, 0.156), (0.003, 0.18), (0, 0.18)]  # fmt: skip
    label = _mottled([(0, (245, 200, 20)), (1, (245, 200, 20))])
    label[255:400] = _WHITE
    label[255:270] = label[385:400] = (200, 30, 30)
    for x in (85, 256, 427):
        _print(label, "Yellow", (x, 298), (100, 28), (20, 60, 150))
        _print(label, "MUSTARD", (x, 348), (150, 44), (200, 30, 30))
    return _turned(profile, label)


def mug():
    profile = [(0, 0), (0.037, 0), (0.039, 0.003), (0.039, 0.03), (0.039, 0.06), (0.039, 0.088), (0.037, 0.09),
               (0.035, 0.088), (0.035, 0.008), (0, 0.006)]  # fmt: skip
    glaze = _mottled([(0, (35, 80, 170)), (0.58, (35, 80, 170)), (0.6, _WHITE), (1, _WHITE)], streaks=0)
    along, around = _grid(13, 11)
    arc, sweep = 0.026 + 0.005 * np.cos(around), np.pi * along
    handle = _sheet(0.037 + arc * np.sin(sweep), 0.006 * np.sin(around), 0.046 - arc * np.cos(sweep), glaze)
    cup = _turned(profile, glaze)
    whole = trimesh.util.append_faces([cup.vertices, handle.vertices], [cup.faces, handle.faces])
    return _textured(*whole, np.vstack([cup.visual.uv, 0.1 + 0.3 * handle.visual.uv]), glaze)


def sugar_box():
    front = _mottled([(0, (250, 215, 40)), (0.45, (250, 215, 40)), (0.46, _WHITE), (1, _WHITE)], streaks=0)
    _print(front, "SUGAR", (256, 130), (440, 90), (20, 50, 150))
    _print(front, "pure cane", (256, 225), (330, 36), _BLACK)
    for x, y in ((150, 390), (265, 390), (205, 325)):
        cv2.rectangle(front, (x, y), (x + 100, y + 58), _WHITE, -1)
    box = trimesh.creation.box((0.09, 0.042, 0.15))
    corners = box.triangles / box.extents + 0.5
    right = np.cross([0, 0, 1], box.face_normals)
    right[~right.any(axis=1)] = (1, 0, 0)
    up = np.cross(box.face_normals, right)
    uv = np.einsum("fcx,fax->fca", corners - 0.5, np.stack([right, up], axis=1)) + 0.5
    return _textured(box.triangles.reshape(-1, 3), np.arange(36).reshape(-1, 3), uv.reshape(-1, 2), front)


SHAPES = {make.__name__: make for make in (banana, apple, soup_can, mustard_bottle, mug, sugar_box)}


def _grid(rows, columns):
    return np.meshgrid(np.linspace(0, 1, rows), np.linspace(0, 2 * np.pi, columns), indexing="ij")


def _turned(profile, image):
    """Each step of the profile takes an equal band of the image, from the bottom up."""
    radii, heights = np.transpose(profile)[..., None]
    around = _grid(len(profile), 33)[1]
    return _sheet(radii * np.cos(around), radii * np.sin(around), heights + 0 * around, image)


def _sheet(x, y, z, image):
    index, (along, around) = np.arange(x.size).reshape(x.shape), _grid(*x.shape)
    a, b, c, d = (part.ravel() for part in (index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]))
    faces = np.vstack([np.column_stack([a, b, c]), np.column_stack([a, c, d])])
    uv = np.column_stack([around.ravel() / (2 * np.pi), 0.01 + 0.98 * along.ravel()])
    return _textured(np.column_stack([x.ravel(), y.ravel(), z.ravel()]), faces, uv, image)


def _textured(vertices, faces, uv, image):
    visual = trimesh.visual.TextureVisuals(uv, image=Image.fromarray(image.clip(0, 255).astype(np.uint8)))
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)


def _mottled(stops, streaks=3):
    """An image whose colours run from the bottom up, through (height, colour) stops."""
    heights, colours = zip(*stops, strict=True)
    column = np.stack([np.interp(np.linspace(1, 0, _SIDE), heights, each) for each in np.transpose(colours)], axis=-1)
    noise = cv2.resize(np.random.default_rng(0).normal(0, streaks, (8, 64)), (_SIDE, _SIDE))
    return np.ascontiguousarray(column[:, None] + noise[..., None] * (0.6, 1.0, 0.4))


def _print(image, text, middle, size, colour):
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, 3, 9)
    ink = np.zeros((height + below // 2, width), np.uint8)
    cv2.putText(ink, text, (0, height), cv2.FONT_HERSHEY_DUPLEX, 3, 255, 9)
    share = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)[..., None] / 255
    left, top = middle[0] - size[0] // 2, middle[1] - size[1] // 2
    patch = image[top : top + size[1], left : left + size[0]]
    patch += share * (colour - patch)
