"""Meshes of tableware, turned from a profile as a scan would give them: in metres, with no axes to rely on."""

import numpy as np
import trimesh

BOWL = [(0, 0), (0.04, 0), (0.066, 0.022), (0.08, 0.06), (0.075, 0.06), (0.062, 0.025), (0.038, 0.006), (0, 0.006)]
CUP = [(0, 0), (0.043, 0), (0.043, 0.085), (0.038, 0.085), (0.038, 0.006), (0, 0.006)]
"""Radii and heights, up the outside and down the inside."""


def turned(profile):
    return trimesh.creation.revolve(np.array(profile, float), sections=32)


def mug():
    """Too wide for a PR2's fingers, with a handle that points along no axis."""
    handle = trimesh.creation.box((0.035, 0.012, 0.05)).apply_translation((0.058, 0, 0.045))
    return skewed(trimesh.util.concatenate([turned(CUP), handle]))


def banana():
    """A bent bar that lies on the diagonal, so that it is over 0.1 wide along both of its file's axes."""
    bends = np.linspace(-0.7, 0.7, 7)
    balls = [trimesh.creation.icosphere(1, 0.018).vertices + 0.12 * np.array([np.sin(a), np.cos(a), 0]) for a in bends]
    links = [trimesh.convex.convex_hull(np.vstack(balls[n : n + 2])) for n in range(len(balls) - 1)]
    return skewed(trimesh.util.concatenate(links))


def skewed(mesh):
    turn = trimesh.transformations.rotation_matrix(0.7, (0, 0, 1))
    return mesh.apply_transform(turn).apply_translation((0.3, -0.2, 0.1))
