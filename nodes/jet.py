"""The stream and drops of physics/jet/shape.py, as a tube and points.

The water is built at the nearest whole frame and moves straight on from there, so that its
topology holds while the shutter is open.
"""

from bpy.types import NodeTree

from ..formula.maths import ceil, dot, length, maximum, mix, nearest, saturate, where
from ..formula.values import (
    Condition,
    Index,
    Record,
    Scalar,
    Value,
    Vector,
    from_leaves,
    scalar,
    vector,
)
from ..physics.jet import shape
from ..physics.jet.arc import arc, launch_of
from ..physics.jet.packets import Packet
from ..physics.jet.shape import Curves, Drop, Water
from ..physics.jet.tracing import MAX_LATENESS
from .builder import (
    FRAME,
    IN_VIEWPORT,
    INDEX,
    POSITION,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    placed,
    point_count,
    sample,
    store,
)
from .groups import INPUTS, geometry_group, part

_TUBE_SIDES = 10
_PACKET = from_leaves(Packet, attribute)  # on a point that is one


class _Moment(Record):
    curves: Curves
    now: Scalar  # seconds, at the whole frame
    late: Scalar  # seconds from then to the true time
    reach: Scalar  # seconds that the shutter stays open on either side


class _Counts(Record):
    """How many of a packet's drops each part has to look at."""

    clear: Scalar
    landing: Scalar
    landed: Scalar


def jet_group() -> NodeTree:
    numbers = dict.fromkeys(("Frame_Rate", "Shutter", "Viewport_Share"), "Float")
    return geometry_group("Waterworks Jet", _jet, "", Material="Material", **numbers)


def _jet() -> Socket:
    fps, whole = INPUTS.scalar("Frame Rate"), nearest(FRAME)
    now, reach = whole / fps, maximum(INPUTS.scalar("Shutter") / fps, 1e-6)
    moment = _Moment(INPUTS.output("Geometry", Curves), now, (FRAME - whole) / fps, reach)
    is_alive = (_PACKET.birth < now) & (_PACKET.end > now)
    packets = node("GeometryNodeMeshToPoints", INPUTS.socket("Geometry"), is_alive, mode="FACES")
    packets = node("GeometryNodeSortElements", packets, Sort_Weight=_PACKET.order)
    counts = _drop_counts(now, reach, where(IN_VIEWPORT, INPUTS.scalar("Viewport Share"), 1))
    water = join(
        _stream(moment, packets),
        _clear_drops(moment, packets, counts.clear),
        _landing_drops(moment, packets, counts.landing),
        _splash_drops(moment, packets, counts.landed),
    )
    return node("GeometryNodeSetMaterial", water, Material=INPUTS.socket("Material"))


class _Expanded:
    """Bare points, `amount` for each packet.

    Looking their packet's fields up is several times as fast as copying them to every point.
    """

    def __init__(self, packets: Socket, amount: Scalar) -> None:
        seeds, captured = capture(node("GeometryNodePoints", point_count(packets)), INDEX)
        amount = sample(packets, amount, INDEX)
        self.points = node("GeometryNodeDuplicateElements", seeds, Amount=amount)
        self.rank = self.points.output(1, Index)
        self._packets, self._owner = packets, captured[INDEX]
        self.packet = from_leaves(Packet, lambda name, kind: self.read(attribute(name, kind)))

    def read(self, field: Value) -> Value:
        return sample(self._packets, field, self._owner)


def _blurred(moment: _Moment, water: Water) -> Vector:
    """Shortens a streak that would reach into the nozzle, or through the surface hit."""
    return water.velocity * saturate(water.leeway / moment.reach)


def _finish(moment: _Moment, geometry: Socket, position: Vector, velocity: Vector) -> Socket:
    return store(placed(geometry, position + velocity * moment.late), velocity=velocity)


@part
def _stream(moment: _Moment, packets: Socket) -> Socket:
    birth, span, piece = _PACKET.birth, _PACKET.span, shape.stream_piece(_PACKET, moment.now)
    packets = keep(packets, shape.has_stream(_PACKET, moment.now))

    # A piece that starts where the one before it ends shares its ring, and its curve.
    before = node("GeometryNodeFieldAtIndex", Index=INDEX - 1, Value=birth + piece.tail * span)
    gap = abs(birth + piece.head * span - before.scalar())
    starts = where((gap < 0.05 * span) & (INDEX > 0), 0, 1)
    rings = _Expanded(packets, shape.RINGS + starts)
    run = rings.read(node("GeometryNodeAccumulateField", starts).scalar())
    along = (rings.rank + 1 - rings.read(starts)) / shape.RINGS
    packet, share = rings.packet, mix(rings.read(piece.head), rings.read(piece.tail), along)
    ring = shape.stream_ring(packet, share, moment.now, moment.curves)
    water = ring.water

    # Near its end, the tube is squeezed against the plane that it hits.
    left = packet.flight - ring.age
    normal = where(left * length(water.velocity) < 8 * ring.width, packet.hit_normal, 0)
    since_hit = (share - 0.5) * packet.span - left
    plane = dot(packet.hit_point + packet.hit_velocity * since_hit, normal)

    velocity = _blurred(moment, water)
    looks = water.radius, water.opacity, ring.froth
    points, captured = capture(rings.points, water.position, velocity, *looks, normal, plane, run)
    points = placed(points, captured[water.position])
    tube = _tube(node("GeometryNodePointsToCurves", points, captured[run]), captured[water.radius])
    sunk = maximum(captured[plane] - dot(POSITION, captured[normal]), 0)
    tube = _finish(moment, tube, POSITION + captured[normal] * sunk, captured[velocity])
    return store(tube, ww_opacity=captured[water.opacity], ww_froth=captured[ring.froth])


def _tube(curves: Socket, radius: Scalar) -> Socket:
    curves = node("GeometryNodeSetCurveRadius", curves, Radius=radius)
    circle = node("GeometryNodeCurvePrimitiveCircle", Resolution=_TUBE_SIDES, Radius=1)
    return node("GeometryNodeCurveToMesh", curves, circle, Fill_Caps=True, Scale=radius)


def _may_land(packet: Packet, elapsed: Scalar) -> Condition:
    """Whether any drop of a packet can reach its plane by then."""
    middle = arc(packet, launch_of(packet, scalar(0.5), vector(0, 0, 0)), packet.flight)
    swept = length(packet.velocity_end - packet.velocity) + packet.scatter
    slid = length(packet.origin_end - packet.origin) + length(packet.hit_velocity) * packet.span
    closing = dot(packet.hit_velocity - middle.velocity, packet.hit_normal) - swept
    ahead = slid + packet.drop_size + swept * packet.flight
    early = where(shape.hits(packet), ahead / maximum(closing, shape.SLOWEST_CLOSING), 0)
    return elapsed > packet.flight - early


@part
def _drop_counts(now: Scalar, reach: Scalar, share: Scalar) -> _Counts:
    """Most packets are clear of their surface or long past it, and need half of the work."""
    packet = _PACKET
    elapsed = now - packet.birth
    amount = ceil(packet.drops * share)
    is_ripe = elapsed > packet.breakup * shape.DROPS_START
    may_land = _may_land(packet, elapsed + reach)
    has_landed = elapsed > packet.flight * (1 + MAX_LATENESS) + packet.span
    flying, near = where(is_ripe, amount, 0), where(may_land, amount, 0)
    return _Counts(
        where(may_land, 0, flying),
        where(is_ripe & ~has_landed, near, 0),
        where(shape.hits(packet) & (packet.splash > 0), near, 0),
    )


@part
def _drop_points(moment: _Moment, points: Socket, water: Water) -> Socket:
    velocity = _blurred(moment, water)
    points, captured = capture(points, water.position, velocity, water.radius, water.opacity)
    points = keep(points, captured[water.radius] > 0)
    points = node("GeometryNodeSetPointRadius", points, Radius=captured[water.radius])
    points = _finish(moment, points, captured[water.position], captured[velocity])
    return store(points, ww_opacity=captured[water.opacity])


def _flying(moment: _Moment, drops: _Expanded, drop: Drop, lands_at: Scalar) -> Socket:
    motion = arc(drops.packet, drop.launch, drop.age)
    water = shape.flying(drops.packet, drop, motion, lands_at, moment.curves)
    return _drop_points(moment, drops.points, water)


@part
def _clear_drops(moment: _Moment, packets: Socket, amount: Scalar) -> Socket:
    drops = _Expanded(packets, amount)
    drop = shape.drop_of(drops.packet, drops.rank, moment.now)
    return _flying(moment, drops, drop, drops.packet.flight)


@part
def _landing_drops(moment: _Moment, packets: Socket, amount: Scalar) -> Socket:
    drops = _Expanded(packets, amount)
    drop = shape.drop_of(drops.packet, drops.rank, moment.now)
    return _flying(moment, drops, drop, shape.landing_age(drops.packet, drop))


@part
def _splash_drops(moment: _Moment, packets: Socket, amount: Scalar) -> Socket:
    drops = _Expanded(packets, amount)
    packet, drop = drops.packet, shape.drop_of(drops.packet, drops.rank, moment.now)
    lands_at = shape.landing_age(packet, drop)
    landing = arc(packet, drop.launch, lands_at)
    water = shape.splashing(packet, drops.rank, drop, landing, lands_at, moment.curves)
    return _drop_points(moment, drops.points, water)
