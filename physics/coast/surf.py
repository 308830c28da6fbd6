"""Joins the breakers and the swash into one surface. Its numbers are fitted by eye."""

from ...formula.functions import Uniform, formula
from ...formula.maths import dot, maximum, mix, saturate, where
from ...formula.values import Record, Scalar, Vector, vector
from .beach import Beach, Sea, beach_at, deep_wavelength, wavy
from .breakers import Breakers, breakers_at
from .chart import Site
from .swash import Swash, swash_at

_RAFTS = 100  # units of the pattern of foam's rafts, in a deep-water wavelength


class Surf(Record):
    surface: Scalar  # m, in the world
    flow: Vector  # m/s
    shift: Vector  # m that the foam has been carried
    foam: Scalar
    air: Scalar
    sheet: Scalar  # 1 where it is swash, and 0 where it is sea


@formula
def _rafts(place: Vector, sea: Uniform[Sea]) -> Scalar:
    """About ±1. Eddies gather old foam into rafts, and open clear water between them."""
    clock = sea.seconds / sea.period
    bent = place + wavy(place, clock, (0.11, 0.37, 0.7), (-0.43, 0.13, 0.9), (0.5, 0.5, 0)) * 2.6
    broad = wavy(bent, clock, (0.23, 0.09, 1.1), (-0.13, 0.31, 0.6), (0.47, -0.29, 1.7))
    fine = wavy(bent, clock, (0.83, 0.41, 1.9), (-0.67, 0.97, 2.3), (1.7, -0.53, 2.9))
    return dot(broad, vector(0.45, 0.4, 0.4)) + dot(fine, vector(0.3, 0.27, 0.2))


@formula
def surf_of(beach: Beach, site: Site, breakers: Breakers, swash: Swash, sea: Uniform[Sea]) -> Surf:
    """Whichever is higher shows, and the two blend where they are nearly level."""
    open_surface = sea.level + breakers.rise
    sheet = saturate(0.5 + (swash.surface - open_surface) / (0.12 * beach.height))
    sheet *= saturate(3 - 4 * beach.depth / beach.height)
    sheet = maximum(sheet, saturate(1 - 25 * beach.depth / beach.height))
    flow = site.heading * mix(breakers.speed, swash.speed, sheet)
    ashore = saturate(1 - 1.3 * beach.depth / beach.height)
    shift = site.heading * (breakers.shift + swash.shift * ashore)
    foam = mix(breakers.foam, swash.foam, sheet)
    highest = where(beach.depth < beach.height, maximum(open_surface, swash.surface), open_surface)
    rafts = _rafts((beach.plan - shift / deep_wavelength(sea)) * _RAFTS, sea)
    foam, air = (
        foam ** maximum(1.22 - 0.95 * rafts, 0.5),
        breakers.air * (1 - sheet) * (1 + 0.55 * rafts),
    )
    return Surf(highest, flow, shift, foam, saturate(air), sheet)


@formula
def surf_at(place: Vector, site: Site, grain: Scalar, sea: Uniform[Sea]) -> Surf:
    """On the chart's own bed."""
    beach = beach_at(place, site, sea)
    breakers, swash = (
        breakers_at(beach, site, grain, sea),
        swash_at(beach, site, site.bed, grain, sea),
    )
    return surf_of(beach, site, breakers, swash, sea)
