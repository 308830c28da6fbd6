"""Rippling water, and what its evaluated mesh shows."""

import numpy as np

from support import scenes as s
from waterworks.formula.numeric import run
from waterworks.physics.arrays import expand
from waterworks.physics.ripples import spray, spray_surfaces
from waterworks.physics.ripples.spray import Form
from waterworks.scene.cache import fields

SPEED = 2.5  # of the hull, whose waves are then 4.00 m long


def water(**settings):
    return s.water(**{"viewport_share": 1} | settings)


def hull(y=0, speed=SPEED, start=0):
    """3 × 1.1 m and 0.2 m deep, keyed along +X."""
    obj, fps = s.box((3, 1.1, 0.5), (start, y, 0.05), "Hull"), s.scene().render.fps
    if speed:
        s.key(obj, "location", {1: (start, y, 0.05), 1 + 200 * fps: (start + 200 * speed, y, 0.05)})
    return obj


def play_unseen(obj, last):
    """Only the last frame builds the rippled mesh, which is most of a frame's cost."""
    s.update()
    ours = [
        m for m in obj.modifiers if m.name.startswith(("Waterworks Ripples", "Waterworks Water"))
    ]
    for modifier in ours:
        modifier.show_viewport = False
    s.play(last - 1)
    for modifier in ours:
        modifier.show_viewport = True
    s.play(last, first=last)


def evaluated(obj):
    return s.evaluated_copy(obj)


def heights(obj, x, y):
    """Of the surface that shows."""
    mesh, inverse = evaluated(obj), np.array(obj.matrix_world.inverted())
    starts = np.column_stack(np.broadcast_arrays(x, y, 5.0, 1.0)) @ inverse[:3].T
    hits = [mesh.ray_cast(start, -inverse[:3, 2]) for start in starts]
    assert all(hit[0] for hit in hits)
    return np.array([(obj.matrix_world @ hit[1]).z for hit in hits])


def gauges(obj, *places):
    """The heights of the nearest vertices, which is quicker at every frame."""
    points = s.world_vertices(obj)
    return [points[np.argmin(np.hypot(*(points[:, :2] - at).T)), 2] for at in places]


def foam(obj):
    """Each vertex's place and foam."""
    attribute = evaluated(obj).data.attributes["ww_foam"]
    values = np.empty(len(attribute.data), np.float32)
    attribute.data.foreach_get("value", values)
    return s.world_vertices(obj), values


def pieces(obj, *forms):
    found = spray.pieces_in(fields.numbers_in(s.scene(), obj.waterworks.water.field))
    return found[np.isin(found["form"], forms)] if forms else found


def droplets(obj, *forms):
    """The drops that show, of pieces of those forms or else of sheets and columns."""
    shown = pieces(obj, *forms or (Form.SHEET, Form.COLUMN))
    return _showing(spray.droplets(shown, shown["drops"])[1])


def surface_dots(obj, *forms):
    """Points spread over those pieces' surfaces."""
    shown = pieces(obj, *forms)
    owner, rank = expand(shown["dots"].astype(int))
    return _showing(run(spray_surfaces.surface_dot, shown[owner], rank))


def _showing(found):
    return {name: values[found["radius"] > 0] for name, values in found.items()}


def crossings(along, values):
    """Where the values pass through 0."""
    along, values = along[values != 0], values[values != 0]
    rows = np.flatnonzero(values[:-1] * values[1:] < 0)
    share = values[rows] / (values[rows] - values[rows + 1])
    return along[rows] + share * (along[rows + 1] - along[rows])
