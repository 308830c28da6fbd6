"""What a fall of snow or rain does besides its flakes: splashes, and haze."""

from ..formula.maths import floor, minimum, unit
from ..formula.values import Index, Scalar, Vector, scalar
from ..physics.snow import splashes as physics
from ..physics.snow.flakes import Flake
from .builder import INDEX, TO_LOCAL, Socket, capture, keep, node, store
from .groups import INPUTS
from .slow_motion import STRETCH
from .timeline import Row

_HIGHEST = 200.0  # m over the eye, from which rays come down
_HAZE_DEPTHS, _WIDEST_HAZE = 4, 600  # its radius in mean free paths, and in m


def splashes(
    row: Row, roofs: Socket, sky: Vector, times: tuple[Scalar, Scalar], view: tuple[Vector, Vector]
) -> tuple[Socket, Flake]:
    """Points, and the droplet on each. `times` is the whole frame's, and how much later it is."""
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
    number = node("ShaderNodeMath", held[INDEX] * physics.DROPLETS, points.scalar(1)).output(
        0, Index
    )
    site = physics.Site(held[place], held[site.age], floor(held[site.seed] + 0.5), held[shown])
    droplet = physics.rain_droplet(
        site, number, held[place], held[normal], row.held("size", Scalar)
    )
    points, got = capture(points, droplet.position, droplet.velocity, droplet.radius)
    velocity = got[droplet.velocity]
    position = got[droplet.position] + velocity * times[1]
    return points, Flake(
        position, velocity * (1 / STRETCH), 2 * got[droplet.radius] + 1e-6, scalar(1), scalar(0)
    )


def haze(row: Row, eye: Vector) -> Socket:
    """A ball of volume round the camera. Only an instance can tell a volume how dense it is."""
    density = row.held("haze", Scalar)
    ball = node(
        "GeometryNodeMeshIcoSphere", minimum(_HAZE_DEPTHS / (density + 1e-9), _WIDEST_HAZE), 2
    )
    ball = node("GeometryNodeSetMaterial", ball, Material=INPUTS.socket("Haze"))
    centre = node("FunctionNodeTransformPoint", eye, TO_LOCAL).vector()
    held = node(
        "GeometryNodeInstanceOnPoints", node("GeometryNodePoints", 1, centre), Instance=ball
    )
    return store(held, "INSTANCE", ww_haze=density, ww_haze_color=INPUTS.vector("Haze Color"))
