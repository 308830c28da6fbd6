"""Adds surf to a water's mesh. Sizes that have no source are fitted by eye."""

from ...formula.functions import Uniform
from ...formula.maths import exp, maximum, minimum, mix, saturate, where
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ...physics.coast.beach import Beach, Sea, beach_at
from ...physics.coast.breakers import Breakers, breakers_at
from ...physics.coast.chart import Chart, Head, Site
from ...physics.coast.surf import surf_of
from ...physics.coast.swash import dampness, swash_at
from ..building.builder import (
    IN_VIEWPORT,
    TO_LOCAL,
    Socket,
    attribute,
    capture,
    join,
    node,
    point_count,
    store,
)
from ..building.drops import VELOCITY
from ..building.groups import INPUTS, part
from ..slow_motion import STRETCH
from ..water.material import BOTTOMLESS
from .shore import wet_shore
from .sites import CHART, SAND, SEA, SHORE, SPLASH
from .spray import Broken, burst_drops, roller_drops, strikes_near, thrown_drops

_BILLOWS = (1.15, 0.5), (2.9, 0.2), (7.1, 0.075)  # how many there are in a wave's height; how high
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)


class Surfed(Record):
    """A mesh with surf, and what that knows at each of its vertices."""

    mesh: Socket
    shift: Vector  # m that its foam has been carried
    velocity: Vector  # m/s at which what shows there moves
    broken: Broken


class _Collar(Record):
    """Round a rock, against which a wave piles up white."""

    foam: Scalar
    roller: Scalar
    rise: Scalar  # m


@part
def _ground_at(rest: Vector, site: Site, shore: Socket, chart: Chart, sea: Uniform[Sea]) -> Scalar:
    """The chart is too coarse for a sheet that is a finger deep, so that lies on the real sand.

    It does not climb a rock.
    """
    start = rest * _PLAN + _UP * (site.bed + sea.height)
    down = {"Source_Position": start, "Ray_Length": 2 * sea.height}
    ray = node("GeometryNodeRaycast", shore, Attribute=attribute(SAND, Scalar), **down)
    hit, cell = ray.vector("Hit Position").z, chart.row(scalar(Head.PLACE)).z
    is_sand = ray.scalar("Attribute") > 0.5  # a miss gives 0
    return where(is_sand & (hit < site.bed + 0.08 * sea.height + 0.03 * cell), hit, site.bed)


@part
def _collar_at(
    rest: Vector, beach: Beach, wave: Breakers, grain: Scalar, chart: Chart, sea: Uniform[Sea]
) -> _Collar:
    strikes = strikes_near(chart, sea)
    rock = node("GeometryNodeProximity", strikes, Sample_Position=rest, target_element="POINTS")
    away = rock.scalar("Distance") / (beach.height + grain)
    struck = exp(-0.5 * wave.age) * saturate(3 * wave.height / beach.height)
    foam = exp(-away / (0.9 + 1.1 * struck)) * (0.6 + 0.4 * struck)
    foam *= saturate(2.5 * beach.height) * sea.foaming
    rise = 0.7 * wave.height * saturate(3 * wave.age) * struck * exp(-1.2 * away)
    none = _Collar(scalar(0), scalar(0), scalar(0))
    return where(point_count(strikes) > 0, _Collar(foam, saturate(foam * struck), rise), none)


def _billows(place: Vector, seconds: Scalar) -> Scalar:
    """About ±0.2: rounded heaps, with smaller ones on them, that boil."""
    at, heaps = place * _PLAN + _UP * (1.1 * seconds), scalar(0)
    for scale, height in _BILLOWS:
        away = node("ShaderNodeTexVoronoi", at, Scale=scale).scalar()
        heaps += height * (0.3 - away * away)  # the distance itself would make cones
    return where(IN_VIEWPORT, 0, heaps)


@part
def with_surf(
    mesh: Socket, rest: Vector, site: Site, grain: Scalar, shore: Socket, chart: Chart,
    sea: Uniform[Sea],
) -> Surfed:  # fmt: skip
    """The mesh is in the world, and also gains all that its material needs to know of the surf."""
    beach, ground = beach_at(rest, site, sea), _ground_at(rest, site, shore, chart, sea)
    wave = breakers_at(beach, site, grain, sea)
    surf = surf_of(beach, site, wave, swash_at(beach, site, ground, grain, sea), sea)
    collar, deep = _collar_at(rest, beach, wave, grain, chart, sea), 1 - surf.sheet

    roller = maximum(wave.roller, collar.roller) * deep
    moved = _UP * (surf.surface - sea.level + collar.rise) + wave.lip * deep
    # Foam is drawn as from above, so a steep face takes more of the pattern than its plan has.
    upright = moved.z * saturate(1.5 * beach.shoaled / beach.depth - 0.5) * deep
    shift = surf.shift + site.heading * upright - wave.lip * _PLAN * 0.7
    size = minimum(beach.depth, beach.height) * saturate(1.5 - 2.5 * grain / beach.height)
    size *= (0.85 * roller + 0.22 * surf.foam) * (1 - wave.curl)
    billows = _billows((rest - shift) / sea.height, sea.seconds)
    moved += (_UP + site.heading * (0.7 * roller)) * (billows * size)

    foam = saturate(maximum(surf.foam, collar.foam * deep))
    air = saturate(maximum(surf.air, collar.foam * deep * saturate(beach.depth / beach.height)))
    foam *= 1 - 0.4 * saturate(-6 * billows) * deep  # bubbly water shows between the heaps
    depth = minimum(maximum(maximum(surf.surface - ground, 1e-3), site.room), BOTTOMLESS)
    damp = saturate(dampness(beach, ground - sea.level, scalar(0), sea))
    shading = vector(damp, wave.roller * deep, wave.thin * deep)
    velocity = mix(surf.flow, site.heading * beach.speed, wave.roller * deep)
    # All in one pass, and three to a socket.
    looks, crest = vector(foam, air, depth), vector(wave.number, wave.age, wave.height)
    power = vector(wave.violence, beach.speed, 0)
    mesh, held = capture(mesh, moved, looks, shading, crest, power, surf.flow, shift, velocity)
    (foam, air, depth), (number, age, height) = held[looks], held[crest]
    wind, chop = attribute("wind", Vector), attribute("chop", Vector)
    lit = maximum(wind.z * saturate(site.room / sea.height / 3), held[shading].z)
    mesh = store(
        node("GeometryNodeSetPosition", mesh, Offset=held[moved]),
        ww_foam=mix(attribute("foam", Scalar), 1, foam),
        ww_air=maximum(attribute("air", Scalar), air),
        ww_flow=attribute("flow", Vector) + held[surf.flow],
        ww_depth=depth,
        ww_surf=held[shading],
        ww_wind=vector(wind.x, wind.y, lit),
        ww_chop=chop * vector(1, 1, mix(0.14, 1, saturate(depth / sea.height))),
    )
    (violence, speed, _), roller = held[power], held[shading].y
    broken = Broken(rest, site.heading, number, age, height, violence, roller, speed, grain)
    return Surfed(mesh, held[shift], held[velocity], broken)


def spray_and_shore(surfed: Surfed) -> Socket:
    """As instances, so that the water's own mesh stays only its surface."""
    thrown = (
        each(surfed.mesh, surfed.broken, SPLASH, SEA) for each in (thrown_drops, roller_drops)
    )
    drops = store(join(*thrown, burst_drops(CHART, SPLASH, SEA)), velocity=VELOCITY * (1 / STRETCH))
    drops, shore = (
        node("GeometryNodeSetMaterial", each, Material=INPUTS.socket(f"{name} Material"))
        for each, name in ((drops, "Spray"), (wet_shore(SHORE, CHART, SEA), "Shore"))
    )
    drops, shore = (node("GeometryNodeGeometryToInstance", each) for each in (drops, shore))
    shore = store(shore, "INSTANCE", ww_haze=scalar(1))  # which exports leave out
    both = node("GeometryNodeSetInstanceTransform", join(drops, shore), Transform=TO_LOCAL)
    return where(IN_VIEWPORT, node("GeometryNodePoints", 0), both)
