"""Shades the attributes `ww_foam` and `ww_air`. Sizes and shares are fitted by eye.

Foam is a raft of bubbles at 1, whose holes grow until it is lace. Each size of lace shares out the
foam that the size above it has left there. The pattern rides the flow, and is drawn out along it.
"""

import math

from ...formula.maths import fract, length, maximum, minimum, mix, nearest, saturate, sqrt, unit
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ..building.builder import PREFIX, node
from ..building.groups import part
from ..building.shading import SURFACE, scalar_attribute, vector_attribute
from .patterns import bubble_rims, chop, lace, noise, turned

FOAM, AIR = scalar_attribute(PREFIX + "foam"), scalar_attribute(PREFIX + "air")
_FLOW = vector_attribute(PREFIX + "flow")
_STIR = vector_attribute(PREFIX + "stir")  # the flow that `place` does not follow, and seconds
_COARSE, _MIDDLING, _FINE, _BUBBLES = 23.0, 4.3, 0.83, 0.37  # m across each size's tile
_DOMES = 31  # in a metre, of the few large bubbles that glint
_HEADINGS = 12  # in a turn, to the nearest of which streaks lie
_PLAN = vector(1, 1, 0)


class Foam(Record):
    cover: Scalar  # the share of the water that it hides
    color: Vector
    normal: Vector
    cloud: Scalar  # the share of the depths that bubbles hide
    domes: Vector  # what boils and single bubbles add to the water's normal


@part
def foam_at(place: Vector, scale: Scalar, amount: Scalar) -> Foam:
    """The pattern stays with the x and y of `place`. `scale` shrinks it, for a small vessel."""
    plan, flow = place * _PLAN / scale, _STIR * _PLAN / scale
    lumps = chop(plan / 2.9)
    clock = _STIR.z + 2.5 * lumps.z  # so that the pattern does not renew itself all at once
    middling = _carried(plan / _MIDDLING, flow / _MIDDLING, clock, scalar(1.3))
    fine = _carried(turned(plan, 1) / _FINE, turned(flow, 1) / _FINE, clock, scalar(0.45))
    coarse, streaks = lace(turned(plan, 2) / _COARSE), _streaks(plan, middling)

    left = _shared(_shared(saturate(amount), coarse, 1.1), streaks, 2.2)
    left = _shared(left, middling, 1.25)
    left = minimum(left, 0.56 + 0.44 * amount**2)  # only the thickest has no holes
    rims = bubble_rims(plan / _BUBBLES)
    thickness = fine + left * (1.9 - 0.45 * left) - 1
    # Thin foam is one layer of clear bubbles, of which only the rims show.
    layer = saturate(thickness * 4 + 0.95 + 0.7 * (rims - 1)) * saturate(left * 9)
    heaped = saturate(thickness * 1.9) ** 0.9
    cover = layer * mix(0.04 + 0.3 * rims, 0.78 + 0.22 * rims, heaped)

    cells = node("ShaderNodeTexVoronoi", plan, Scale=_DOMES, voronoi_dimensions="2D")
    radius = 0.3 * cells.vector("Color").x ** 3 * saturate(left * 9) + 1e-4
    within = cells.scalar() / radius
    is_dome = saturate((1 - within) * 50)
    domes = (plan - cells.vector("Position")) * _PLAN * (is_dome * _DOMES / radius)
    cover = mix(cover, cover * 0.3 + 0.25 * minimum(within, 1) ** 8, is_dome)

    boils = (lumps * 2.2 + chop(plan / 0.7 + _STIR.z * 0.11) * 2.8) * _PLAN
    bumps, domes = boils * heaped, domes + boils * (0.45 * saturate(3 * (amount + AIR)))
    white = mix(vector(0.62, 0.7, 0.7), vector(0.93, 0.93, 0.91), heaped)
    # Thick foam is heaped in clots, which shade one another.
    white *= 0.72 + 0.28 * saturate(0.15 + 0.7 * fine + 0.45 * middling + 2 * lumps.x)
    cloud = (AIR + 0.3 * saturate(amount)) * (
        0.45 + 0.35 * coarse + 0.35 * streaks + 0.4 * middling
    )
    normal = unit(SURFACE.vector("Normal") + bumps)
    return Foam(cover, white, normal, saturate(cloud), domes)


def _shared(amount: Scalar, pattern: Scalar, contrast: float) -> Scalar:
    """Moves foam from where the pattern is low to where it is high, and about keeps its mean."""
    return saturate(
        amount + (pattern - 0.5) * (contrast * sqrt(amount * (1 - amount)) * saturate(6 * amount))
    )


@part
def _carried(at: Vector, flow: Vector, clock: Scalar, period: Scalar) -> Scalar:
    """Two copies of the lace ride the flow by turns. Each starts afresh while it is thinnest."""
    copies = []
    for lag in (0, 0.5):
        phase = fract(clock / period + lag)
        copies.append(
            lace(at - flow * ((phase - 0.5) * period)) - saturate(3 * abs(phase - 0.5) - 0.6)
        )
    return maximum(*copies)


@part
def _streaks(plan: Vector, dither: Scalar) -> Scalar:
    """0.5 in slack water. Turning by the flow itself would shear the pattern to bits."""
    angle = node("ShaderNodeMath", _FLOW.y, _FLOW.x, operation="ARCTAN2").scalar()
    heading = nearest(angle * (_HEADINGS / math.tau) + dither - 0.5) * (math.tau / _HEADINGS)
    along = turned(plan, -heading) * vector(0.13, 1, 0)
    return 0.5 + 0.17 * (noise(along / 11) + noise(along / 2.3)) * saturate(2.5 * length(_FLOW))
