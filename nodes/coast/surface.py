"""Adds surf to a water's mesh. Sizes that have no source are fitted by eye."""

from ...formula.functions import Uniform
from ...formula.maths import exp, maximum, minimum, mix, saturate, where
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ...physics.coast.chart import Chart, Head, Site
from ...physics.coast.surf import Sea, beach_at, breakers_at, dampness, surf_of, swash_at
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
from .sites import CHART, SEA, SHORE, SPLASH
from .spray import Broken, burst_drops, roller_drops, strikes_near, thrown_drops

_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)


class Surfed(Record):
    """A mesh with surf, and what that knows at each of its vertices."""

    mesh: Socket
    shift: Vector  # m that its foam has been carried
    velocity: Vector  # m/s at which what shows there moves
    broken: Broken


def _billows(place: Vector, seconds: Scalar) -> Scalar:
    """From about −0.3 to 0.4: rounded heaps, with smaller ones on them, that boil."""
    at, shape = place * _PLAN + _UP * (1.1 * seconds), {"Detail": 2, "Roughness": 0.55}
    return (
        0.62 - 0.62 * node("ShaderNodeTexVoronoi", at, Scale=1.15, Lacunarity=2.4, **shape).scalar()
    )


@part
def with_surf(
    mesh: Socket, rest: Vector, site: Site, grain: Scalar, shore: Socket, chart: Chart,
    sea: Uniform[Sea],
) -> Surfed:  # fmt: skip
    """The mesh is in the world, and also gains all that its material needs to know of the surf."""
    beach = beach_at(rest, site, sea)
    # The chart is too coarse for a sheet that is a finger deep, so that lies on the real sand.
    leeway = beach.height + 0.3 * sea.height
    start, reach = rest * _PLAN + _UP * (site.bed + leeway), 2 * leeway
    ray = node("GeometryNodeRaycast", shore, Source_Position=start, Ray_Length=reach)
    highest = site.bed + 0.1 * sea.height + 0.03 * chart.row(scalar(Head.PLACE)).z  # but no rock
    ground = where(
        ray.condition("Is Hit"), minimum(ray.vector("Hit Position").z, highest), site.bed
    )
    breakers = breakers_at(beach, site, grain, sea)
    surf = surf_of(beach, site, breakers, swash_at(beach, site, ground, grain, sea), sea)

    # A wave piles up white against a rock, and leaves a collar of foam round it.
    strikes = strikes_near(chart, sea)
    rock = node("GeometryNodeProximity", strikes, Sample_Position=rest, target_element="POINTS")
    away = where(point_count(strikes) > 0, rock.scalar("Distance"), 1e4) / (beach.height + grain)
    struck = exp(-0.5 * breakers.age) * saturate(3 * breakers.height / beach.height)
    frothing = saturate(2.5 * beach.height) * sea.foaming * (1 - surf.sheet)
    collar = exp(-away / (0.9 + 1.1 * struck)) * (0.6 + 0.4 * struck) * frothing
    piled = breakers.height * saturate(3 * breakers.age) * struck * exp(-1.2 * away) * 0.7

    roller = maximum(breakers.roller, collar * struck) * (1 - surf.sheet)
    moved = _UP * (surf.surface - sea.level + piled) + breakers.lip * (1 - surf.sheet)
    # Foam is drawn as from above, so a steep face takes more of the pattern than its plan has.
    upright = moved.z * saturate(1.5 * beach.shoaled / beach.depth - 0.5) * (1 - surf.sheet)
    shift = surf.shift + site.heading * upright - breakers.lip * _PLAN * 0.7
    size = minimum(beach.depth, beach.height) * saturate(1.5 - 2.5 * grain / beach.height)
    size *= (0.75 * roller + 0.22 * surf.foam) * (1 - breakers.curl)
    billows = _billows((rest - shift) / sea.height, sea.seconds)
    moved += (_UP + site.heading * (0.7 * roller)) * (billows * size)

    foam, air = (saturate(maximum(each, collar)) for each in (surf.foam, surf.air))
    depth = maximum(maximum(surf.surface - ground, 1e-3), site.room)
    looks = vector(foam, air, minimum(depth, BOTTOMLESS))
    parts = vector(breakers.roller, breakers.thin, surf.sheet)
    crest = vector(breakers.number, breakers.age, breakers.height)
    more = vector(
        breakers.violence, beach.speed, dampness(beach, ground - sea.level, scalar(0), sea)
    )
    mesh, held = capture(mesh, moved, looks, parts, crest, more, surf.flow, shift)
    (foam, air, depth), (violence, speed, damp) = held[looks], held[more]
    (roller, thin, sheet), wind = held[parts], attribute("wind", Vector)
    mesh = store(
        node("GeometryNodeSetPosition", mesh, Offset=held[moved]),
        ww_foam=mix(attribute("foam", Scalar), 1, foam),
        ww_air=maximum(attribute("air", Scalar), air),
        ww_flow=attribute("flow", Vector) + held[surf.flow],
        ww_depth=depth,
        ww_surf=vector(saturate(damp), roller * (1 - sheet), 0),
        ww_wind=vector(
            wind.x, wind.y, maximum(wind.z * saturate(site.room / sea.height / 3), thin)
        ),
        ww_chop=attribute("chop", Vector)
        * vector(1, 1, mix(0.25, 1, saturate(depth / sea.height))),
    )
    velocity = mix(held[surf.flow], site.heading * speed, roller * (1 - sheet))
    number, age, height = held[crest]
    broken = Broken(
        rest, site.heading, number, age, height, violence, roller * (1 - sheet), speed, grain
    )
    return Surfed(mesh, held[shift], velocity, broken)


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
