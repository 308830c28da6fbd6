"""What a fall of snow or rain does besides its flakes: splashes, and haze."""

from ...formula.maths import floor, minimum, unit
from ...formula.values import Index, Scalar, Vector, scalar
from ...physics.weather import splashes as physics
from ...physics.weather.flakes import Flake
from ..building.builder import INDEX, TO_LOCAL, Socket, capture, keep, node, store
from ..building.groups import INPUTS
from ..slow_motion import STRETCH
from ..timeline import Row

_HIGHEST = 200.0  # m over the eye, from which rays come down
_HAZE_DEPTHS, _WIDEST_HAZE = 4, 600  # its radius in mean free paths, and in m


def splashes(
    row: Row, roofs: Socket, sky: Vector, times: tuple[Scalar, Scalar], view: tuple[Vector, Vector]
) -> tuple[Socket, Flake]:
    """Points, and the droplet on each. `times` is the frame's time and the offset from it, in s."""
    sites = node("GeometryNodePoints", physics.site_count(row.held("splashes", Scalar)))
    site, sky = physics.site_of(INDEX, times[0], *view), unit(sky)
    ray = {"Source_Position": site.place + sky * _HIGHEST, "Ray_Direction": -sky}
    hit = node("GeometryNodeRaycast", roofs, Ray_Length=_HIGHEST + 3 * physics.REACH, **ray)
    place, normal = hit.vector("Hit Position"), hit.vector("Hit Normal")
    normal = node("ShaderNodeVectorMath", normal, -sky, normal, operation="FACEFORWARD").vector()
    shown = site.opacity * hit.scalar()
    sites, held = capture(sites, place, normal, site.age, site.seed, shown, INDEX)
    sites = keep(sites, held[shown] > 0)
    points = node("GeometryNodeDuplicateElements", sites, Amount=physics.DROPLETS)
    first = held[INDEX] * physics.DROPLETS
    number = node("ShaderNodeMath", first, points.scalar(1)).output(0, Index)
    site = physics.Site(held[place], held[site.age], floor(held[site.seed] + 0.5), held[shown])
    drop_size = row.held("size", Scalar)
    droplet = physics.rain_droplet(site, number, held[place], held[normal], drop_size)
    points, got = capture(points, droplet.position, droplet.velocity, droplet.radius)
    velocity = got[droplet.velocity]
    position = got[droplet.position] + velocity * times[1]
    diameter = 2 * got[droplet.radius] + 1e-6
    return points, Flake(position, velocity * (1 / STRETCH), diameter, scalar(1), scalar(0))


def haze(row: Row, eye: Vector) -> Socket:
    """A ball of volume round the camera. Only an instance can tell a volume how dense it is."""
    density = row.held("haze", Scalar)
    radius = minimum(_HAZE_DEPTHS / (density + 1e-9), _WIDEST_HAZE)
    ball = node("GeometryNodeMeshIcoSphere", radius, 2)
    ball = node("GeometryNodeSetMaterial", ball, Material=INPUTS.socket("Haze"))
    centre = node("FunctionNodeTransformPoint", eye, TO_LOCAL).vector()
    point = node("GeometryNodePoints", 1, centre)
    instance = node("GeometryNodeInstanceOnPoints", point, Instance=ball)
    return store(instance, "INSTANCE", ww_haze=density, ww_haze_color=INPUTS.vector("Haze Color"))
