"""The droplets that rain throws up near the camera.

They stand for the raindrops that land there, and are as many, but are not the very same ones.
"""

from ...formula.functions import Uniform, formula
from ...formula.maths import across, ceil, floor, fract, length, minimum, random, saturate, unit
from ...formula.values import Index, Record, Scalar, Vector, vector
from ..drops import EARTH_GRAVITY

DROPLETS = 7  # in each splash
REACH = 4.0  # m each way from a point that far ahead of the camera
MOST_SITES = 9000
_LIFE = 0.17  # s of one splash. Fitted by eye
_SEEDS = 4096  # lives after which the sites repeat
_PLAN = vector(1, 1, 0)


class Site(Record):
    """A place where one splash plays at a time. After each splash it moves elsewhere."""

    place: Vector  # at the height of the eye
    age: Scalar
    seed: Scalar
    opacity: Scalar


class Droplet(Record):
    position: Vector
    velocity: Vector
    radius: Scalar


@formula
def site_count(rate: Scalar) -> Scalar:
    """How many splashes play at once, if `rate` drops land on each m² in a second."""
    return ceil(minimum(rate * (_LIFE * 4 * REACH**2), MOST_SITES))


@formula
def site_of(
    index: Index, time: Uniform[Scalar], eye: Uniform[Vector], gaze: Uniform[Vector]
) -> Site:
    cycle = time / _LIFE + random(index, time * 0 + 11).x
    seed = 16 + floor(cycle) - _SEEDS * floor(cycle / _SEEDS)
    centre = eye + gaze * _PLAN * REACH
    offset = (2 * fract(random(index, seed) - centre / (2 * REACH)) - 1) * _PLAN
    return Site(
        centre + offset * REACH, fract(cycle) * _LIFE, seed, saturate(4 - 4 * length(offset))
    )


@formula
def rain_droplet(
    site: Site, index: Index, hit: Vector, normal: Vector, size: Uniform[Scalar]
) -> Droplet:
    """Droplet number `index` of a splash, for raindrops `size` across. Speeds are fitted by eye."""
    luck = random(index, site.seed + _SEEDS)
    outward = unit(across(2 * random(index, site.seed + 2 * _SEEDS) - 1, normal))
    thrown = outward * (0.25 + 0.55 * luck.x) + normal * (0.45 + 0.9 * luck.y**2)
    velocity = thrown + vector(0, 0, -EARTH_GRAVITY) * site.age
    position = hit + normal * 0.002 + (thrown + velocity) * (site.age / 2)
    radius = size * (0.22 + 0.3 * luck.z) * site.opacity * saturate(3 - site.age * (3 / _LIFE))
    return Droplet(position, velocity, radius)
