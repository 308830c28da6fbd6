"""Shades the attributes `ww_foam` and `ww_air`. Sizes and shares are fitted by eye.

Foam is a raft of bubbles at 1, whose holes grow until it is lace. Three sizes of lace add up to how
thick it is at each point. The pattern rides the flow, and is drawn out along it.
"""

import math

from ...formula.maths import (
    clamp,
    exp,
    fract,
    largest,
    length,
    maximum,
    minimum,
    mix,
    nearest,
    saturate,
    unit,
)
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ..building.builder import PREFIX, node
from ..building.groups import part
from ..building.shading import SURFACE, scalar_attribute, vector_attribute
from .patterns import bubble_rims, chop, lace, noise, turned

FOAM, AIR = scalar_attribute(PREFIX + "foam"), scalar_attribute(PREFIX + "air")
_FLOW = vector_attribute(PREFIX + "flow")
_STIR = vector_attribute(PREFIX + "stir")  # the flow that `place` does not follow, and seconds
_COARSE, _MIDDLING, _FINE, _BUBBLES = 31.0, 5.3, 1.03, 0.37  # m across each size's tile
_CONTRAST = 3.0  # by which a deviation of the lace raises the logarithm of the odds of foam
_PROBIT = 1.7  # the logistic curve is about the normal one, stretched by this
_SKEW = 0.25  # deviations that make up for the lace's holes being wider than its webs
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
    rims = bubble_rims(plan / _BUBBLES)
    broad = 0.64 * lace(turned(plan, 2) / _COARSE) + 0.55 * _streaks(plan, middling)
    # The sum of the patterns is about normal. Added to these odds, it keeps the mean cover true.
    share = clamp(amount, 1e-4, 0.995)
    odds = node("ShaderNodeMath", share / (1 - share), math.e, operation="LOGARITHM").scalar()
    odds *= math.hypot(_CONTRAST / _PROBIT, 1)
    broad = _CONTRAST * (broad + 0.62 * middling + _SKEW) + odds
    thickness = broad + _CONTRAST * 0.4 * fine
    # Thin foam is one layer of clear bubbles, of which only the rims show.
    heaped = saturate(thickness / 7.5)
    cover = _logistic(thickness + 2.8 * (rims - 0.6)) * (0.9 + 0.1 * heaped)

    cells = node("ShaderNodeTexVoronoi", plan, Scale=_DOMES, voronoi_dimensions="2D")
    radius = 0.3 * cells.vector("Color").x ** 3 * saturate(0.23 * broad + 1.5) + 1e-4
    within = cells.scalar() / radius
    is_dome = saturate((1 - within) * 50)
    domes = (plan - cells.vector("Position")) * _PLAN * (is_dome * _DOMES / radius)
    cover = mix(cover, cover * 0.3 + 0.25 * minimum(within, 1) ** 8, is_dome)

    # Thick foam is heaped in clots, which shade one another.
    boils = lumps * 2.2 + turned(chop(turned(plan, 1.3) / 0.7 + _STIR.z * 0.11), -1.3) * 2.8
    clots = turned(chop(turned(plan, -1) / 0.23 - _STIR.z * 0.2), 1)
    bumps = (0.7 * boils + 1.8 * clots) * _PLAN * saturate(0.4 + heaped)
    domes += boils * _PLAN * (0.45 * saturate(3 * (amount + AIR)))
    white = mix(
        vector(0.62, 0.7, 0.7), vector(0.93, 0.93, 0.91), saturate(0.7 + 0.3 * fine + heaped / 4)
    )
    # Bubbles hang under the foam, and soften its edge.
    hanging = 0.45 * _logistic(0.45 * broad) * saturate(5 * amount)
    cloud = hanging + AIR * clamp(1.1 + 0.2 * middling, 0.5, 1.5)
    normal = unit(SURFACE.vector("Normal") + bumps)
    return Foam(cover, white, normal, saturate(cloud), domes)


def stain(color: Vector, clarity: Scalar) -> Vector:
    """What silt multiplies the white of bubbles and spray by. Clear water leaves it white."""
    hue = color / maximum(largest(color), 1e-4)
    brightness = saturate(0.75 + 0.28 * largest(color))  # 1 for milk
    return mix(vector(1, 1, 1), hue * brightness, 0.55 / (1 + 3 * clarity))


def _logistic(odds: Scalar) -> Scalar:
    return 1 / (1 + exp(-odds))


@part
def _carried(at: Vector, flow: Vector, clock: Scalar, period: Scalar) -> Scalar:
    """Two copies of the lace ride the flow by turns. Each starts afresh while it is thinnest."""
    copies = []
    for lag in (0, 0.5):
        phase = fract(clock / period + lag)
        faded = 4.5 * saturate(3 * abs(phase - 0.5) - 0.5)
        copies.append(lace(at - flow * ((phase - 0.5) * period)) - faded)
    return maximum(*copies)


@part
def _streaks(plan: Vector, dither: Scalar) -> Scalar:
    """0 in slack water. Turning by the flow itself would shear the pattern to bits."""
    angle = node("ShaderNodeMath", _FLOW.y, _FLOW.x, operation="ARCTAN2").scalar()
    heading = nearest(angle * (_HEADINGS / math.tau) + 0.3 * dither) * (math.tau / _HEADINGS)
    along = turned(plan, -heading) * vector(0.13, 1, 0)
    return (0.9 * noise(along / 11) + 0.4 * noise(along / 2.3)) * saturate(4 * length(_FLOW))
