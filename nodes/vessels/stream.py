"""The streams and drops that a vessel has spilt, as meshes in the world."""

import math

from ...formula.graph import Expression
from ...formula.maths import (
    clamp,
    floor,
    fract,
    length,
    maximum,
    minimum,
    mix,
    random,
    saturate,
    sqrt,
    unit,
    where,
)
from ...formula.values import Index, Kind, Scalar, Vector, from_leaves, scalar, vector
from ...physics.crowns import LASTS, Landing
from ...physics.vessels.frames import CONTENTS, PARCEL, Parcel, place_of
from ...physics.vessels.stream import SWELL, poured_place, poured_ring, thrown
from ...physics.vessels.vessel import STEPS_A_SECOND
from ..building.builder import (
    IN_VIEWPORT,
    INDEX,
    POSITION,
    PREFIX,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    store,
)
from ..building.drops import VELOCITY, balls
from ..building.groups import part
from ..crowns import splashes
from ..field import between, number
from .contents import UP, contents_in

_SIDES, _VIEWPORT_SIDES = 24, 8
_RINGS, _VIEWPORT_RINGS = 14_000, 400  # at most, in all its streams
_LUMP, _SHED = 0.005, 3  # m, and drops for each parcel, of what slosh throws up
_RING_SPACING = 0.3  # radii
_PARCEL = from_leaves(Parcel, lambda name, kind: attribute(f"parcel_{name}", kind))
_AGE = attribute("parcel_age", Scalar)
_DROP_RADIUS = (_PARCEL.flow * (3 / 4 / math.pi)) ** scalar(1 / 3)
_FOOT = 1.5  # radii by which a stream spreads where it lands. By eye


@part
def spilt(field: Socket) -> Socket:
    """`ww_path` is how thick it is at each point."""
    every = _parcels(field)
    # A stream keeps one parcel past each of its ends, so that it reaches them.
    spare = where(_PARCEL.strand > 0, 1.01 / STEPS_A_SECOND, 1e-4)
    flying = keep(every, (-spare < _AGE) & (_PARCEL.flight + spare > _AGE))
    flying = store(flying, ww_parcel_age=clamp(_AGE, 0, _PARCEL.flight))
    parcels = keep(flying, _PARCEL.strand > 0)
    drops = _single_drops(join(parcels.socket(1), _shed(parcels)), field)
    loose = join(_streams(parcels, field), drops)
    return where(IN_VIEWPORT, loose, join(loose, _landed(every, field)))


@part
def _landed(parcels: Socket, field: Socket) -> Socket:
    gravity, flight = UP * -contents_in(field).gravity, _PARCEL.flight
    place = _PARCEL.origin + (_PARCEL.velocity + gravity * flight / 2) * flight
    speed, is_a_drop = length(_PARCEL.velocity + gravity * flight), _PARCEL.strand < 0
    radius = minimum(sqrt(_PARCEL.flow / (math.pi * speed)), _LUMP)
    radius = where(is_a_drop, _DROP_RADIUS, radius)
    landing = Landing(place, _PARCEL.rebound, speed, radius, _PARCEL.room, _AGE - flight)
    parcels = keep(parcels, (landing.age > 0) & (landing.age < LASTS))
    mesh = splashes(parcels, landing, _PARCEL.birth / 7, where(is_a_drop, 1, 0), gravity)
    return store(mesh, velocity=VELOCITY * (1 / (1 + between(field).z)))


@part
def _shed(parcels: Socket) -> Socket:
    """Drops that fly ahead of what is thrown, as parcels of their own. They count for no volume."""
    is_shedding = (thrown(_PARCEL) > 0.5) & (_PARCEL.flow > 0) & (_PARCEL.flight > _AGE)
    drops = node("GeometryNodeDuplicateElements", keep(parcels, is_shedding), Amount=_SHED)
    seed = fract(_PARCEL.birth / 40) * 4e5
    aim, (side, size, pace) = (random(drops.output(1, Index), floor(seed) + n) for n in (0, 1))
    speed = length(_PARCEL.velocity)
    return store(
        drops,
        ww_parcel_origin=_PARCEL.origin + _PARCEL.across * (2 * side - 1),
        ww_parcel_velocity=_PARCEL.velocity * (1 + 0.45 * pace) + (aim - 0.5) * (0.5 * speed),
        ww_parcel_flow=2e-9 + 5e-8 * size**4,
    )


@part
def _parcels(field: Socket) -> Socket:
    """A point for each. In slow motion the next frame has all of those."""
    now, later = contents_in(field).time, store(field, ww_numbers=attribute("later", Scalar))
    field = where(between(field).x > 0.001, later, field)
    first = INDEX * (PARCEL.itemsize // 4) + CONTENTS.itemsize // 4

    def read(name: str, kind: Kind) -> Expression:
        numbers = (number(field, first + (place_of(name, PARCEL) + each)) for each in range(3))
        return vector(*numbers) if kind is Vector else next(numbers)

    points = node("GeometryNodePoints", number(field, place_of("parcels", CONTENTS)))
    members = {f"{PREFIX}parcel_{name}": read(name, kind) for name, kind in Parcel.members.items()}
    return store(points, **members, ww_parcel_age=now - _PARCEL.birth)  # type: ignore[arg-type]


@part
def _streams(parcels: Socket, field: Socket) -> Socket:
    held = contents_in(field)
    falling = length(_PARCEL.velocity) + held.gravity * _AGE + 0.01
    radius = sqrt(maximum(_PARCEL.flow, 1e-6) / (math.pi * falling))
    count = node("GeometryNodeAttributeDomainSize", parcels, component="POINTCLOUD").scalar()
    affordable = where(IN_VIEWPORT, _VIEWPORT_RINGS, _RINGS) / (count + 1)
    cuts = minimum(clamp(falling / STEPS_A_SECOND / (_RING_SPACING * radius), 3, 60), affordable)
    foot = clamp(_PARCEL.room / radius - SWELL, 0, _FOOT)
    parcels = store(parcels, ww_landed=where(_PARCEL.flight > _AGE, 0, 1), ww_foot=foot)
    curves = node("GeometryNodePointsToCurves", parcels, _PARCEL.strand, _PARCEL.birth)
    curves = node("GeometryNodeCurveSplineType", curves, spline_type="CATMULL_ROM")
    curves = node("GeometryNodeSubdivideCurve", curves, mix(cuts, 7, thrown(_PARCEL)))
    curves = node("GeometryNodeCurveSplineType", curves, spline_type="POLY")

    curves = placed(curves, poured_place(_PARCEL, _AGE, held.gravity, held.thickness))
    ahead = -node("GeometryNodeInputTangent").vector()
    ahead = mix(ahead, unit(_PARCEL.velocity), thrown(_PARCEL))  # which doubles back at its top
    ring = poured_ring(_PARCEL, _AGE, ahead, held.gravity, held.thickness)
    # Blur would draw its ends into the lip, and through what it lands on.
    leeway = saturate(minimum(_AGE, _PARCEL.flight - _AGE) * STEPS_A_SECOND)
    velocity = ring.velocity * (leeway / (1 + between(field).z))
    curves, at = capture(curves, POSITION, ring.wide, ring.thin, ring.radius, velocity)
    sides = where(IN_VIEWPORT, _VIEWPORT_SIDES, _SIDES)
    circle, round_it = capture(node("GeometryNodeCurvePrimitiveCircle", sides, Radius=1), POSITION)
    tube = node("GeometryNodeCurveToMesh", curves, circle, Fill_Caps=True)
    cos, sin, _ = round_it[POSITION]
    # The lip and the air flute it, more as it falls. By eye.
    along = 38 * _PARCEL.birth + 7 * _PARCEL.strand
    flutes = node("ShaderNodeTexNoise", vector(cos, sin, along), Scale=1.1, Detail=2.4).scalar()
    rough = 1 + (flutes - 0.5) * minimum(0.25 + 7 * _AGE, 1) * (0.95 - 0.7 * thrown(_PARCEL)) / (
        1 + held.thickness**2
    )
    rough *= 1 + attribute("foot", Scalar) * saturate(attribute("landed", Scalar)) ** 7
    tube = placed(tube, at[POSITION] + (at[ring.wide] * cos - at[ring.thin] * sin) * rough)
    lumps = node("ShaderNodeTexNoise", POSITION - _PARCEL.velocity * _AGE, Scale=70, Detail=0.3)
    lumpy = minimum(at[ring.radius], _LUMP) * (2.6 * thrown(_PARCEL) / (1 + held.thickness))
    tube = node("GeometryNodeSetPosition", tube, Offset=(lumps.vector("Color") - 0.5) * lumpy)
    folds = {"Iterations": where(IN_VIEWPORT, 0, 8), "Weight": saturate(3 * thrown(_PARCEL))}
    smooth = node("GeometryNodeBlurAttribute", POSITION, data_type="FLOAT_VECTOR", **folds)
    tube = store(
        placed(tube, smooth.vector()), ww_path=2 * length(at[ring.thin]), velocity=at[velocity]
    )
    return keep(tube, at[ring.radius] > 2e-5, "FACE")


@part
def _single_drops(parcels: Socket, field: Socket) -> Socket:
    fall = UP * (-contents_in(field).gravity * _AGE)
    place = _PARCEL.origin + (_PARCEL.velocity + fall / 2) * _AGE - UP * (0.6 * _DROP_RADIUS)
    velocity = (_PARCEL.velocity + fall) * (saturate(_AGE * 1e3) / (1 + between(field).z))
    return balls(store(placed(parcels, place), velocity=velocity), _DROP_RADIUS, 3)
