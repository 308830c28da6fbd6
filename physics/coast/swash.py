"""The sheet that each wave sends up the sand, and how wet it leaves that.

Numbers that have no source here are fitted by eye.
"""

from ...formula.functions import Uniform, formula
from ...formula.maths import clamp, dot, exp, floor, maximum, minimum, mix, saturate, sqrt, where
from ...formula.values import Record, Scalar, scalar, vector
from .beach import TINY, Beach, Sea, frothing, size_of_crest, wavy
from .chart import Site

_BACKWASH = 1.4  # times as long as the uprush
_SHINE = 3.0  # s in which drained sand dulls to 1/e


class Swash(Record):
    surface: Scalar  # m, in the world. It is under the ground where that is dry
    speed: Scalar
    shift: Scalar
    foam: Scalar
    shine: Scalar  # 1 on sand that has just drained


class _Sheet(Record):
    reach: Scalar  # m over the still level, of its front now
    depth: Scalar  # m, and below 0 past that front
    speed: Scalar
    foam: Scalar
    shine: Scalar


@formula
def _sheet_of_wave(
    beach: Beach, number: Scalar, climb: Scalar, slope: Scalar, grain: Scalar, sea: Uniform[Sea]
) -> _Sheet:
    """The swash of one wave. Its front rises and falls as a stone thrown up the beach would."""
    lobes = wavy(beach.plan, number, (31, 19, 2.2), (-43, 71, 3.9), (151, 97, 5.6))
    fingers = wavy(beach.plan, number, (-271, 193, 1.7), (563, 311, 4.3), (-419, 1291, 6.1))
    size = 1 + dot(lobes, vector(0.11, 0.06, 0.032)) + dot(fingers, vector(0.017, 0.009, 0.004))
    size *= sqrt(size_of_crest(beach.plan, number))
    top, age = beach.run_up * size, (beach.cycles - number) * sea.period
    uprush = clamp(0.8 * sqrt(2 * top / sea.gravity) / slope, 0.25 * sea.period, 0.5 * sea.period)
    late = age / uprush - 1
    ebb = maximum(late / _BACKWASH, 0)
    reach = top * (1 - maximum(-late, ebb) ** 2)
    gap, fresh = reach - climb, saturate(0.75 - 0.9 * late)
    front = clamp(gap / (slope * maximum(0.16 * beach.height, 1.5 * grain)), -1, 1)
    depth = gap * mix(0.1, 0.22, fresh) + front * (0.03 * beach.height * fresh**2 + 0.004 * grain)
    speed = where(late < 0, -late, -0.6 * minimum(ebb, 1) / _BACKWASH) * 2 * top / (uprush * slope)

    behind = maximum(gap, 0) / (slope * (beach.height * (0.16 + 1.0 * fresh**3) + grain))
    foam = saturate(1.25 * exp(-behind)) * saturate(1 - 0.75 * ebb)
    foam = 1 - (1 - foam) * (1 - 0.55 * exp(-age / (0.45 * sea.period)))
    drained = age - uprush * (1 + _BACKWASH * sqrt(saturate(1 - climb / top)))
    was_covered = saturate((top - climb) / (slope * (0.1 * beach.height + grain)))
    has_come = saturate(maximum(gap * 1e3, late * 1e3))
    shine = exp(-maximum(drained, 0) / _SHINE) * saturate(3 - age / sea.period)
    return _Sheet(reach, depth, speed, foam, shine * was_covered * has_come)


def _climb_to(beach: Beach, rise: Scalar) -> Scalar:
    """Swash spends itself on level ground too, and not only by its `rise` over the still level."""
    return maximum(rise, beach.climb + 2 * minimum(rise, 0) - 0.05 * beach.height)


@formula
def dampness(beach: Beach, rise: Scalar, rocky: Scalar, sea: Uniform[Sea]) -> Scalar:
    """From 1 where the highest waves keep the ground wet, to below 0 where none come.

    It also fades out under water, where the water's own colour takes over.
    """
    cusps = wavy(beach.plan, scalar(0.4), (27, 23, 2.2), (-47, 61, 3.9), (131, 107, 5.6))
    top = mix(beach.run_up * 1.2, maximum(beach.run_up, 1.35 * beach.height), rocky)
    top *= 1 + dot(cusps, vector(0.06, 0.03, 0.012))
    under = 1.3 + 1.5 * rise / (sea.height + TINY)
    return minimum(
        9 * (1 - _climb_to(beach, rise) / top), where(rise < 0, under, 1.3 + 9 * rise / top)
    )


@formula
def swash_at(beach: Beach, site: Site, ground: Scalar, grain: Scalar, sea: Uniform[Sea]) -> Swash:
    """`ground` is the height of the sand, which may be more exact than the site's bed."""
    rise, number = ground - sea.level, floor(beach.cycles)
    climb = _climb_to(beach, rise)
    new, old, older = (
        _sheet_of_wave(beach, number - back, climb, site.slope, grain, sea) for back in range(3)
    )
    is_new = (new.depth > 0) | (new.depth > old.depth)
    depth, reach = maximum(new.depth, old.depth), maximum(new.reach, old.reach)
    surface = minimum(rise, maximum(reach, 0) + 0.05 * beach.height) + depth
    # The foam of each sheet rides up with it, and the backwash draws it out.
    carried = maximum(where(is_new, new.reach, old.reach), 0) / site.slope
    foam = where(is_new, new.foam, old.foam) * frothing(sea)
    shine = maximum(maximum(new.shine, old.shine), older.shine)
    speed = where(is_new, new.speed, old.speed)
    return Swash(sea.level + surface, speed, 0.42 * carried, saturate(foam), shine)
