"""Turns a body's ballast, its bow and its sense of up along with its mesh, as by Apply Rotation.

Those are given in the object's axes, which that changes. Blender tells no one, so the body keeps a
few of its vertices as markers. If all of them have turned alike, so has the mesh.
"""

import json

import numpy as np
from bpy.types import Object

from ...physics.arrays import Array
from ...physics.buoyancy.markers import choose_markers, turn_between_markers
from ...properties.effects import effect
from ..access import objects
from ..access.meshes import read_vertices
from ..access.narrow import mesh_of
from .courses import AXES, AXIS_NAMES

_ALONG_AN_AXIS = np.cos(np.radians(1))


def follow(obj: Object) -> None:
    """Turns a body's settings if its markers have turned. Call it before the body is measured."""
    floater, vertices = effect(obj).floater, read_vertices(mesh_of(obj))
    if floater.markers:
        count, rows, places = json.loads(floater.markers)
        if count == len(vertices):
            if np.array_equal(vertices[rows], places):
                return
            if (turn := turn_between_markers(np.array(places, float), vertices[rows])) is not None:
                turn_settings(obj, turn)
    rows = choose_markers(vertices)
    floater.markers = json.dumps([len(vertices), rows.tolist(), vertices[rows].tolist()])


def turn_settings(obj: Object, turn: Array) -> None:
    """Applies `turn` (3, 3), which the mesh has had, to the body's up, ballast and bow."""
    floater = effect(obj).floater
    floater.up = int(np.argmax(AXES @ turn @ AXES[floater.up]))
    if any(floater.ballast[:]):
        floater.ballast = (turn @ floater.ballast).tolist()
    if floater.bow in AXIS_NAMES:
        shares = AXES @ turn @ AXES[AXIS_NAMES.index(floater.bow)]
        is_along = shares.max() > _ALONG_AN_AXIS
        objects.assign(floater, "bow", AXIS_NAMES[shares.argmax()] if is_along else "AUTO")
