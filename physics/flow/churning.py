"""What changes slowly enough to be worked out once for every few steps: above all, white water.

Water turns white by the energy that it loses. The flow carries the foam, and the height and the
phase of the waves that stand behind whatever has disturbed it. Numbers with no source are fitted
by eye.
"""

from ...formula.functions import Uniform, formula
from ...formula.maths import exp, maximum, minimum, sqrt
from ...formula.stencil import Around
from ...formula.values import Record, Scalar

_WHITENING = 0.13  # m³/s²: the energy over density and area that covers 63% of the water in foam
_QUIET_BED, _QUIET_JUMP = 0.4, 0.03  # m³/s³ that the bed and a jump can take with no foam
_BED_SHARE = 0.07  # of the rest of what the bed takes, that goes into foam
# s to 1/e: of solid foam, of the lace that it leaves, and of standing waves.
_CHURN_LIFE, _LACE_LIFE, _WAVE_LIFE = 0.45, 3.0, 1.6
_WAVE_GAIN = 0.9  # m of amplitude, for each metre by which a disturbance lifts the water
_BOILING = 0.02  # s²/m²: the amplitude that a plunge raises in a second, for its power
_MIXING = 0.45  # of √(g·amplitude): how fast rough water spreads its foam to all sides
_FADING = 1e-5  # a second, by which both reach 0
_SLOWEST_WAVES = 0.3  # m/s. No wave stands in water slower than 0.23 (Lighthill 1978)
_THINNEST = 1e-3  # m, at which the drag stops growing
_SHALLOWEST_FOAM = 0.02  # m. Thinner water traps less air


class Churned(Record):
    foam: Scalar  # the share of the surface that it covers
    wave: Scalar  # m: the amplitude of the standing waves
    phase: Scalar  # theirs in radians, times that amplitude


class Prepared(Record):
    depth: Scalar
    drag: Scalar  # as step.py takes it
    speed: Scalar  # m/s, of the fastest signal, which limits the step


@formula
def prepared(
    depth: Scalar,
    deepest: Scalar,
    u: Around,
    v: Around,
    roughness: Uniform[Scalar],
    gravity: Uniform[Scalar],
) -> Prepared:
    """Water over `deepest` has left, past the ground's edge or into another water."""
    depth = minimum(depth, deepest)
    wet = maximum(depth, _THINNEST)
    speed = maximum(abs(u.here), abs(u.west)) + maximum(abs(v.here), abs(v.south))
    # The powers 1/4, 1/16 and 1/64 make up all but 1/192 of a cube root, in a third of the time.
    root = sqrt(wet)
    fourth = sqrt(root)
    sixteenth = sqrt(sqrt(fourth))
    drag = gravity * roughness * roughness / (fourth * sixteenth * sqrt(sqrt(sixteenth)))
    return Prepared(depth, drag, speed + sqrt(2 * gravity) * root)


@formula
def churned(
    depth: Scalar, u: Around, v: Around, drag: Scalar, plunge: Scalar,
    foam: Around, wave: Around, phase: Around,
    seconds: Uniform[Scalar], cell: Uniform[Scalar], gravity: Uniform[Scalar],
) -> Churned:  # fmt: skip
    """`plunge` is the power of falling water, over density and area."""
    # Each cell takes after those upstream of it, by no more than all.
    mixing = sqrt(wave.here * (_MIXING**2 * gravity))
    comings = u.west, -u.here, v.south, -v.here
    shares = [maximum(each, mixing) for each in comings]
    weight = 1 / maximum(shares[0] + shares[1] + shares[2] + shares[3], cell / seconds)
    west, east, south, north = (each * weight for each in shares)
    kept = 1 - west - east - south - north

    def carried(grid: Around) -> Scalar:
        sides = west * grid.west + east * grid.east + south * grid.south + north * grid.north
        return kept * grid.here + sides

    x, y = u.here + u.west, v.here + v.south
    speed, wet = 0.5 * sqrt(x * x + y * y), maximum(depth, 0)
    # Water that slows abruptly loses Δu²/2 of its energy (Borda and Carnot).
    slowing = maximum(u.west - u.here + (v.south - v.here), 0)
    jump = wet * speed * (slowing * slowing) * (0.5 / cell)
    bed = drag * (speed * speed * speed) * minimum(wet * (1 / _SHALLOWEST_FOAM), 1)
    lost = maximum(jump - _QUIET_JUMP, 0) + _BED_SHARE * maximum(bed - _QUIET_BED, 0) + plunge
    fresh = lost * (seconds / _WHITENING)
    white = carried(foam)
    white = (white + fresh) / (1 + fresh + (white * (1 / _CHURN_LIFE) + 1 / _LACE_LIFE) * seconds)
    # A wave stands still if it runs upstream as fast as the water comes, so it turns at g/U.
    lasting = exp(seconds / -_WAVE_LIFE)
    height = carried(wave) * lasting
    turned = carried(phase) * lasting + height * (gravity * seconds) / (speed + _SLOWEST_WAVES)
    lift = minimum(wet, speed * speed * (1 / gravity)) * slowing * (_WAVE_GAIN * seconds / cell)
    lift += plunge * (_BOILING * seconds)
    faded = (maximum(each - _FADING * seconds, 0) for each in (white, height + lift, turned))
    return Churned(*faded)
