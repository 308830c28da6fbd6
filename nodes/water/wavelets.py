"""Shades the waves that are too short for a water's mesh: by the normal, and then by roughness."""

from ...formula.maths import dot, exp, floor, maximum, minimum, mix, saturate, sqrt, unit
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ...physics.water.chop import DEVIATION, WAVES_ACROSS
from ...physics.water.sea import SHOWN_FROM
from ..building.builder import PREFIX, node
from ..building.groups import part
from ..building.shading import SURFACE, scalar_attribute, vector_attribute
from .patterns import chop, noise, turned

# From nodes/water/surface.py. A user's own mesh has neither, and reads zero.
GRAIN, PEAK, TAIL = vector_attribute(PREFIX + "chop")  # m, m, and Phillips's constant
HEADING, WHITECAPS, CREST = vector_attribute(PREFIX + "wind")
_OCTAVES = 5
_FINEST = 0.015  # m. Surface tension stiffens the water below this
_SHORTEST = maximum(scalar_attribute(PREFIX + "glassy"), _FINEST)  # m: more in a faint wind
_SLOPE = 0.42  # rms along one axis, of each of an octave's two layers, over the root of `TAIL`
_VISIBILITY = 900  # m, over which the waves fade to 1/e near the horizon. By eye
_PLAN = vector(1, 1, 0)


class Wavelets(Record):
    normal: Vector
    roughness: Scalar


@part
def wavelets_at(place: Vector) -> Wavelets:
    """`place` is x, y and seconds. Each octave is two layers, which cross at their phase speed."""
    grain = maximum(GRAIN, 1e-4)
    longest = _log2(minimum(grain * (2 * SHOWN_FROM), 2 * PEAK + 1e-4))
    plan, slope = turned(place, -HEADING), vector(0, 0, 0)
    for index in range(_OCTAVES):
        slope += _octave(plan, place.z, longest, scalar(index))
    # Gusts ruffle the water in patches.
    gusts = noise((plan - vector(place.z, 0, 0)) / (9 * PEAK + 30))
    strength = TAIL * maximum(1 + 0.3 * gusts, 0.2)
    # The mean square slope of an octave is α·ln 2 / 2, and about twice that for the shortest.
    unseen = maximum(longest - (_OCTAVES - 0.5) - _log2(_SHORTEST), 0) * strength * 0.5
    own, eye = SURFACE.vector("Normal"), SURFACE.vector("Incoming")
    # At a grazing angle waves hide their backs, so what shows leans toward the eye.
    hidden = unseen + strength * 1.2
    lean = 0.6 * hidden / (abs(dot(own, eye)) + 0.62 * sqrt(hidden) + 1e-4)
    tilt = unit(eye * _PLAN) * (lean * abs(own.z))
    tilt -= turned(slope, HEADING) * _PLAN * (sqrt(strength) * own.z * (_SLOPE / DEVIATION))
    # The air hides far waves, and leaves a level mirror of the sky just over the horizon.
    distance = node("ShaderNodeCameraData").scalar("View Distance")
    hazy = (1 - exp(distance / -_VISIBILITY)) * saturate(1 - 12 * abs(eye.z)) * saturate(1e9 * TAIL)
    normal = unit(mix(own + tilt, vector(0, 0, own.z), hazy))
    # Blender's roughness is the root of Beckmann's, which is the rms slope.
    return Wavelets(normal, maximum(sqrt(sqrt(0.55 * unseen)) * (1 - hazy), 0.015))


@part
def _octave(plan: Vector, time: Scalar, longest: Scalar, index: Scalar) -> Vector:
    """Its slope. Each index keeps its octave until that has faded, so the image never jumps."""
    octave = floor((longest - index) / _OCTAVES) * _OCTAVES + index
    size, below, slope = scalar(2) ** octave, longest - octave, vector(0, 0, 0)
    weight = saturate(below) * saturate(_OCTAVES - below) * saturate(size / _SHORTEST - 1)
    size = maximum(size, _SHORTEST)
    run = vector(time * 1.25 / sqrt(size), 0, 0)
    for turn, scale in ((0.2 + 0.09 * index, 1), (0.05 * index - 0.6, 1.23)):
        at = turned(plan, -turn) * (scale / size) - run * scale**0.5
        slope += turned(chop(at / WAVES_ACROSS + 0.37 * index), turn) * weight
    return slope


@part
def in_the_wind(foam: Scalar, place: Vector) -> Scalar:
    """Tears foam, and adds streaks and the whitecaps that the mesh is too coarse for."""
    is_windy = saturate(WHITECAPS * 400)
    plan, breaker = turned(place, -HEADING), minimum(PEAK / 8, 14) + 1e-4
    at = plan * vector(1.6, 0.9, 0) / breaker + vector(0, 0, 0.25) * place.z
    # That noise is about normal, with a deviation of 0.095.
    caps = (node("ShaderNodeTexNoise", at, Scale=1, Detail=1.5).scalar() - 0.5) / 0.095
    rarity = 0.78 - 0.245 * _log2(WHITECAPS + 1e-9)
    far = saturate(0.45 + (caps - rarity) * 1.15) * saturate(GRAIN * 3.5 / breaker - 0.6)
    rags = noise(plan * vector(0.07, 0.13, 0))
    lanes = 0.9 * noise(plan * vector(0.004, 0.031, 0)) + 0.35 * rags
    streaks = saturate((lanes - rarity + 1.1) * 0.5) * 0.36
    torn = maximum(foam, far) * saturate(0.76 + 0.22 * rags)
    return mix(foam, maximum(torn, streaks), is_windy)


def _log2(value: Scalar) -> Scalar:
    return node("ShaderNodeMath", value, 2, operation="LOGARITHM").scalar()
