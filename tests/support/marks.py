"""Scenes for wetness, rain and tracks, and reading their marks back."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from support import scenes as s
from support.scenes import ww


def film_on(*meshes, **settings):
    s.select(*meshes)
    ww.add_wetness()
    s.assign(bpy.context.object.waterworks.wetness, **settings)
    return bpy.context.object


def rain(**settings):
    if s.scene().camera is None:
        s.camera((0, -4, 1.5))
    ww.add_rain()
    s.assign(bpy.context.object.waterworks.snow, **{"count": 200} | settings)
    return bpy.context.object


def read(film):
    """Its vertices in the world, and how wet each is."""
    mesh = film.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    wet = np.zeros(len(mesh.vertices), np.float32)
    if len(wet):
        mesh.attributes["ww_wet"].data.foreach_get("value", wet)
    return s.world_vertices(film), wet


def wetness(film, place, reach=0.08):
    """The most within reach of a place. Where all is dry, a film has no vertices."""
    points, wet = read(film)
    return float(wet[np.linalg.norm(points - place, axis=1) < reach].max(initial=0))


def heights_over(obj, points):
    """Negative inside."""
    tree = BVHTree.FromObject(obj, bpy.context.evaluated_depsgraph_get())
    local = points - np.array(obj.matrix_world.translation)
    found = (tree.find_nearest(point) for point in local.tolist())
    return np.array(
        [np.dot(p - np.array(at), n) for p, (at, n, *_) in zip(local, found, strict=True)]
    )


def bent_by_a_key(obj, bend, keys):
    """`bend` takes the vertices (n, 3), and gives where they go."""
    obj.shape_key_add()
    key = obj.shape_key_add()
    moved = bend(np.array([vertex.co for vertex in obj.data.vertices]))
    key.data.foreach_set("co", moved.ravel())
    s.key(key, "value", keys)
    return obj


def bending_post(location, keys, levels=None):
    """0.5 m thick and 2.4 m tall. Each point goes z²/4 along x."""
    turns, heights = np.arange(24) * np.pi / 12, np.linspace(0, 2.4, 25)
    points = [(0.25 * np.cos(turn), 0.25 * np.sin(turn), z) for z in heights for turn in turns]
    beside = [n - n % 24 + (n + 1) % 24 for n in range(24 * 24)]
    post = s.mesh(
        "Post", points, [(n, m, m + 24, n + 24) for n, m in enumerate(beside)], location=location
    )
    viewport, render = levels or (0, 0)
    s.assign(post.modifiers.new("Smooth", "SUBSURF"), levels=viewport, render_levels=render)
    return bent_by_a_key(post, lambda p: p + p[:, 2:] ** 2 / 4 * (1, 0, 0), keys)


def dented_ground(hollows, size=10):
    """Each hollow is its x, y and depth, and is about 2 m across."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=60, y_subdivisions=60, size=size)
    for vertex in bpy.context.object.data.vertices:
        x, y, _ = vertex.co
        vertex.co.z = -sum(
            d * max(1 - ((x - a) ** 2 + (y - b) ** 2) / 1.5, 0) ** 2 for a, b, d in hollows
        )
    return bpy.context.object
