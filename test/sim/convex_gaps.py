"""Distances between a scene's bodies by Bullet's GJK, to check our own tests of fit against."""

from itertools import product

import numpy as np
import pybullet

from eafg_core.world.state import solids_by_name

PADDING = 0.002
"""Bullet pads each of two hulls by 1 mm."""


def gaps(scene, within=0.005):
    """For each object and each other body that is so near it, the distance: negative where they overlap."""
    client, bodies = pybullet.connect(pybullet.DIRECT), solids_by_name(scene.map, scene.world)
    bounds = {
        solid: (solid.vertices.min(axis=0), solid.vertices.max(axis=0)) for body in bodies.values() for solid in body
    }
    around = {
        name: (np.min([bounds[s][0] for s in body], axis=0), np.max([bounds[s][1] for s in body], axis=0))
        for name, body in bodies.items()
        if body
    }

    def near(a, b):
        return (a[0] < b[1] + within).all() and (b[0] < a[1] + within).all()

    def distances(a, b):
        first, second = (
            pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=s.vertices, physicsClientId=client)
            for s in (a, b)
        )
        points = pybullet.getClosestPoints(
            -1, -1, within, collisionShapeA=first, collisionShapeB=second, physicsClientId=client
        )
        return [point[8] + PADDING for point in points]

    try:
        found = {}
        for name, other in product(scene.world.items, around):
            if name != other and near(around[name], around[other]):
                pairs = [pair for pair in product(bodies[name], bodies[other]) if near(*map(bounds.get, pair))]
                if each := [distance for pair in pairs for distance in distances(*pair)]:
                    found[name, other] = min(each)
        return found
    finally:
        pybullet.disconnect(client)
