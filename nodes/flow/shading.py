"""What the material of flowing water has of its own, and the material of its falls.

Sizes and shares are fitted by eye.
"""

from bpy.types import Material

from ...formula.maths import dot, fract, maximum, minimum, mix, saturate, sqrt, unit, where
from ...formula.values import Scalar, Vector, scalar, vector
from ...physics.water.chop import DEVIATION, WAVES_ACROSS
from ..building.builder import PREFIX, Socket, node
from ..building.groups import part
from ..building.shading import (
    CLEAR,
    PATH,
    SURFACE,
    mixed,
    output,
    scalar_attribute,
    scattering,
    shared_material,
    vector_attribute,
)  # fmt: skip
from ..water.foam import FOAM, Foam, foam_at, stain
from ..water.patterns import chop, noise, turned
from ..water.underwater import ABSORBED
from ..water.wavelets import GRAIN, TAIL, Wavelets

_FLOW = vector_attribute(PREFIX + "flow")
# For each size of wavelet: its share of the mesh's grain, and of the slope.
_OCTAVES = (1.5, 0.55), (0.55, 0.65), (0.2, 0.5)
_PLAN, _WHITE = vector(1, 1, 0), vector(1, 1, 1)


@part
def riding_wavelets(place: Vector) -> Wavelets:
    """`place` is x, y and seconds. Two copies of them ride the flow by turns."""
    size, plan = maximum(GRAIN, 1e-3), place * _PLAN
    period = 1.3 * sqrt(size)
    clock = place.z / period + 0.3 * noise(plan / (90 * size))
    slope, squares = vector(0, 0, 0), scalar(0)
    for lag in (0, 0.5):
        phase = fract(clock + lag)
        weight, at = 1 - abs(2 * phase - 1), plan - _FLOW * ((phase - 0.5) * period)
        for number, (share, steepness) in enumerate(_OCTAVES):
            turn = 1.1 * number + 4 * lag
            shifted = turned(at, -turn) / (size * (share * WAVES_ACROSS)) + 0.37 * (
                clock + lag - phase
            )
            slope += turned(chop(shifted), turn) * (weight * steepness)
        squares += weight * weight
    # Boils come up smooth between the ruffled patches.
    ruffled = maximum(1 + 0.45 * noise(plan / (60 * size) - 0.02 * place.z), 0.25)
    own = SURFACE.vector("Normal")
    tilt = slope * _PLAN * (sqrt(TAIL / squares) * ruffled * own.z / DEVIATION)
    return Wavelets(unit(own - tilt), 0.015 + 0.15 * sqrt(TAIL))


def river_foam(place: Vector, color: Vector, clarity: Scalar) -> Foam:
    """Silt stains the walls of its bubbles, and hides those under the surface."""
    foam = foam_at(place, minimum(0.03 + 4.5 * GRAIN, 4), FOAM)
    stained = foam.color * stain(color, clarity)
    cloud = foam.cloud * saturate(0.1 + 0.4 * clarity)
    return Foam(foam.cover, stained, foam.normal, cloud, foam.domes * 0.4)


def fall_material() -> Material:
    return shared_material("Falling Water", _falling, (0.85, 0.92, 0.95, 1))


def _falling() -> list[Socket]:
    froth, body = (scalar_attribute(PREFIX + name) for name in ("froth", "opacity"))
    is_drop = scalar_attribute(PREFIX + "clot") > 0.5
    ropes, streaks = _streaks(3.5, 1).z, _streaks(16, 9)
    thick = 0.6 * ropes + 0.65 * streaks.z + 0.45 * _streaks(55, 60).z
    white = saturate(1.2 * minimum(froth, 1.1) - 0.45 + 0.42 * thick)
    # It frays where it is thinnest, once it has broken up.
    cover = saturate(0.55 * (thick + mix(4, 1.9 * body - 1.3, saturate(froth))))
    # Light crosses a hand's width of the water on its way back from the bubbles.
    tint = vector(*(1 / (1 + 0.12 * each) for each in ABSORBED))
    bumped = unit(SURFACE.vector("Normal") + streaks * 0.16)
    grazing = 1 - abs(dot(bumped, SURFACE.vector("Incoming")))
    mirror = node("ShaderNodeBsdfAnisotropic", _WHITE, 0.12, Normal=bumped)
    clear = node("ShaderNodeBsdfTransparent", tint * tint * 0.92)
    glassy = mixed(0.05 + 0.9 * grazing**4, clear, mirror)
    bubbly = scattering(mix(tint, _WHITE, 0.35) * (0.58 + 0.06 * ropes), 0.5)
    sheet = mixed(where(is_drop, 1, white), glassy, bubbly)
    shown = where(is_drop, 1, cover) * where(PATH.condition("Is Shadow Ray"), 0.55, 1)
    return [output(mixed(shown, CLEAR, sheet))]


def _streaks(across: float, along: float) -> Vector:
    """As `chop`, with a deviation of 1, and so many of its waves to the metre and the second.

    It falls with the water. A lip may run any way, so x and y each give half.
    """
    x, y, left = vector_attribute(PREFIX + "pattern")
    one, other = (
        chop(vector(each * across, left * along + shift, 0) / WAVES_ACROSS)
        for each, shift in ((x, 0), (y, 3.3))
    )
    return (one + other) * (0.5**0.5 / DEVIATION)
