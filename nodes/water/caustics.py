"""The light that a water's surface focuses on what lies under it. Its shares are fitted by eye.

The mesh's own waves and ripples focus it by their curvature. Those too short for the mesh give a
net of light, which the mesh's slope then bends.
"""

from ...formula.maths import maximum, minimum, mix, saturate, sqrt, where
from ...formula.values import Scalar, Vector, vector
from ..building.builder import (
    IN_VIEWPORT,
    PREFIX,
    Socket,
    capture,
    node,
    store,
)
from ..building.groups import part
from ..building.shading import SURFACE, WATER_IOR, vector_attribute
from .patterns import caustic, chop, turned
from .wavelets import PEAK, TAIL

_BEND = vector_attribute(PREFIX + "bend")  # 1/m: the height's second derivatives in xx, yy and xy
_TURNING = 1 - 1 / WATER_IOR  # rad by which a slope of 1 turns light that comes from above
_BLUR = 0.09  # of a patch's area: the least that the sun's width lets its light shrink to
_PLAN = vector(1, 1, 0)


@part
def with_bend(mesh: Socket) -> Socket:
    """Stores the curvature of a mesh in world space, from how its slope changes along its edges."""
    normal, ends = (
        node("GeometryNodeInputNormal").vector(),
        node("GeometryNodeInputMeshEdgeVertices"),
    )
    slope = normal * (-1 / normal.z)
    bent, held = capture(mesh, slope)
    first, last = (
        node(
            "GeometryNodeFieldAtIndex",
            Index=ends.scalar(end),
            Value=held[slope],
            data_type="FLOAT_VECTOR",
        ).vector()
        for end in (0, 1)
    )
    run = (ends.vector("Position 2") - ends.vector("Position 1")) * _PLAN
    (x, y, _), (east, north, _) = run / (run.x**2 + run.y**2 + 1e-12), last - first
    along_edges = vector(2 * east * x, 2 * north * y, east * y + north * x)
    bend = node("GeometryNodeFieldOnDomain", along_edges, domain="EDGE", data_type="FLOAT_VECTOR")
    return where(IN_VIEWPORT, mesh, store(bent, ww_bend=bend.vector()))


@part
def caustics_at(place: Vector, depth: Scalar, stirred: Scalar) -> Scalar:
    """As a share of what calm water lets through. `place` is on the surface: x, y and seconds."""
    throw = _TURNING * minimum(depth, 4)
    xx, yy, xy = _BEND * throw
    area = (1 + xx) * (1 + yy) - xy * xy  # under a patch of the surface, over that patch's own
    # Where it shrinks, the light is bright and narrow. Seen from the surface it would look wide.
    spread, focused = mix(0.72, 1, saturate(1 - 2 * abs(area - 1))), 2.6 / (1 + (area / _BLUR) ** 2)

    tile = minimum(maximum(2.2 * PEAK, 2.4), 5)
    slope = SURFACE.vector("Normal") * _PLAN
    sway = chop(place * _PLAN / (4 * tile) + place.z * 0.012) * _PLAN
    at = (place * _PLAN + slope * (2.5 * throw) + sway * 0.22) / tile
    run = vector(0.055, 0.02, 0) * place.z
    net = mix(caustic(at + run), caustic(turned(at, 2.1) * 1.37 - run), 0.33)
    rough = saturate(40 * sqrt(TAIL) + stirred)
    net = mix(1, net, rough * saturate(1.3 * depth) * saturate(1.6 - 0.12 * depth))
    return spread * net + focused * mix(1, net, 0.3)  # the net must not hide the real lines
