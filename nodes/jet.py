"""The stream and drops of physics/jet/shape.py, as a tube and points.

The water is built at the frame shown and moves straight on from there, so that its
topology holds while the shutter is open.
"""

from bpy.types import NodeTree

from ..formula.maths import ceil, dot, length, maximum, mix, saturate, unit, where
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
from ..physics.jet import shape, splat
from ..physics.jet.arc import arc, launch_of
from ..physics.jet.packets import Packet
from ..physics.jet.shape import Curves, Drop, Water
from ..physics.jet.tracing import MAX_LATENESS
from .building.builder import (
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
from .building.groups import INPUTS, geometry_group, part
from .slow_motion import SHOWN, SOCKETS, STRETCH

_TUBE_SIDES = 10
_ROUND = vector(1, 1, 0)
_PACKET = from_leaves(Packet, attribute)  # on a point that is one


class _Timing(Record):
    curves: Curves
    now: Scalar  # seconds, at the frame shown
    late: Scalar  # seconds of the film from then to the true time
    pace: Scalar  # seconds of the action in one of the film
    reach: Scalar  # seconds that the shutter stays open on either side


class _Counts(Record):
    """How many of a packet's drops each part has to look at."""

    clear: Scalar
    landing: Scalar
    landed: Scalar


def jet_group() -> NodeTree:
    numbers = dict.fromkeys(("Frame_Rate", "Shutter", "Viewport_Share"), "Float")
    return geometry_group("Waterworks Jet", _jet, "", Material="Material", **numbers, **SOCKETS)


def _jet() -> Socket:
    fps = INPUTS.scalar("Frame Rate")
    now, reach = SHOWN / fps, maximum(INPUTS.scalar("Shutter") / fps, 1e-6)
    late = (FRAME - SHOWN) * STRETCH / fps
    timing = _Timing(INPUTS.output("Geometry", Curves), now, late, 1 / STRETCH, reach)
    is_alive = (_PACKET.birth < now) & (_PACKET.end > now)
    packets = node("GeometryNodeMeshToPoints", INPUTS.socket("Geometry"), is_alive, mode="FACES")
    packets = node("GeometryNodeSortElements", packets, Sort_Weight=_PACKET.order)
    strands = node(
        "GeometryNodeSortElements", packets, Group_ID=2 * _PACKET.strand, Sort_Weight=INDEX
    )
    counts = _drop_counts(now, reach, where(IN_VIEWPORT, INPUTS.scalar("Viewport Share"), 1))
    water = join(
        _stream(timing, strands),
        _splats(timing, strands),
        _clear_drops(timing, packets, counts.clear),
        _landing_drops(timing, packets, counts.landing),
        _splash_drops(timing, packets, counts.landed),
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
        self._packets, self.owner = packets, captured[INDEX]
        self.packet = _packet_at(packets, self.owner)

    def read(self, field: Value) -> Value:
        return sample(self._packets, field, self.owner)


def _blurred(timing: _Timing, water: Water) -> Vector:
    """Shortens a streak that would reach into the nozzle, or through the surface hit."""
    return water.velocity * (saturate(water.leeway / timing.reach) * timing.pace)


def _finish(timing: _Timing, geometry: Socket, position: Vector, velocity: Vector) -> Socket:
    return store(placed(geometry, position + velocity * timing.late), velocity=velocity)


@part
def _stream(timing: _Timing, packets: Socket) -> Socket:
    birth, span, piece = _PACKET.birth, _PACKET.span, shape.stream_piece(_PACKET, timing.now)
    packets = keep(packets, shape.has_stream(_PACKET, timing.now))

    # A piece that starts where the one before it ends shares its ring, and its curve.
    before = node("GeometryNodeFieldAtIndex", Index=INDEX - 1, Value=birth + piece.tail * span)
    gap = abs(birth + piece.head * span - before.scalar())
    is_next = _is_strand_of(INDEX - 1) & (INDEX > 0) & ~shape.is_thread(_PACKET)
    starts = where((gap < 0.05 * span) & is_next, 0, 1)
    rings = _Expanded(packets, shape.RINGS + starts)
    run = rings.read(node("GeometryNodeAccumulateField", starts).scalar())
    along = (rings.rank + 1 - rings.read(starts)) / shape.RINGS
    packet, share = rings.packet, mix(rings.read(piece.head), rings.read(piece.tail), along)
    ring = shape.stream_ring(packet, share, timing.now, timing.curves)
    water = ring.water

    # Near its end, the tube is squeezed against the plane that it hits.
    left = packet.flight - ring.age
    normal = where(left * length(water.velocity) < 8 * ring.width, packet.hit_normal, 0)
    since_hit = (share - 0.5) * packet.span - left
    plane = dot(packet.hit_point + packet.hit_velocity * since_hit, normal)

    velocity, is_sheet = _blurred(timing, water), shape.is_sheet(packet)
    flow = vector(0.37 * packet.strand, 0, 2 * ring.left_at)
    looks = water.radius, water.opacity, ring.froth, flow
    links = run, share
    points, captured = capture(
        rings.points, water.position, velocity, *looks, normal, plane, *links
    )
    points = keep(placed(points, captured[water.position]), ~is_sheet)
    tube = _tube(node("GeometryNodePointsToCurves", points, captured[run]), captured[water.radius])
    tube = store(tube, ww_flow=captured[flow] + (POSITION - captured[water.position]) * _ROUND)
    strips = _strips(timing, points.socket(1), captured[run], packets, rings.owner, captured[share])
    mesh = join(tube, strips)
    sunk = maximum(captured[plane] - dot(POSITION, captured[normal]), 0)
    mesh = _finish(timing, mesh, POSITION + captured[normal] * sunk, captured[velocity])
    return store(mesh, ww_opacity=captured[water.opacity], ww_froth=captured[ring.froth])


def _is_strand_of(index: Scalar) -> Condition:
    other = node("GeometryNodeFieldAtIndex", Index=index, Value=_PACKET.strand).scalar()
    return abs(other - _PACKET.strand) < 0.1


def _tube(curves: Socket, radius: Scalar) -> Socket:
    curves = node("GeometryNodeSetCurveRadius", curves, Radius=radius)
    circle = node("GeometryNodeCurvePrimitiveCircle", Resolution=_TUBE_SIDES, Radius=1)
    return node("GeometryNodeCurveToMesh", curves, circle, Fill_Caps=True, Scale=radius)


def _strips(
    timing: _Timing, rings: Socket, run: Scalar, packets: Socket, owner: Index, share: Scalar
) -> Socket:
    """Side by side, they are joined into one sheet."""
    line = node("GeometryNodeCurvePrimitiveLine", (-1, 0, 0), (1, 0, 0))
    line, side = capture(node("GeometryNodeSubdivideCurve", line, 2), POSITION.x)
    mesh = node("GeometryNodeCurveToMesh", node("GeometryNodePointsToCurves", rings, run), line)
    packet = _packet_at(packets, owner)
    ring = shape.stream_ring(packet, share, timing.now, timing.curves)
    position = shape.on_the_strip(packet, ring, side[POSITION.x])
    lip = dot(packet.origin + packet.across * side[POSITION.x], unit(packet.across))
    mesh = store(mesh, ww_flow=vector(lip, 0, 0.6 * ring.left_at), ww_sheet=scalar(1))
    return node("GeometryNodeMergeByDistance", placed(mesh, position), Distance=2e-4)


def _packet_at(packets: Socket, index: Scalar) -> Packet:
    return from_leaves(Packet, lambda name, kind: sample(packets, attribute(name, kind), index))


@part
def _splats(timing: _Timing, packets: Socket) -> Socket:
    packets = keep(packets, splat.is_landing(_PACKET, timing.now))
    packets = keep(packets, ~_is_strand_of(INDEX + 1) | (point_count(packets) < INDEX + 1.5))
    seeds, captured = capture(node("GeometryNodePoints", point_count(packets), (0, 0, 0)), INDEX)
    grid = node("GeometryNodeMeshGrid", 1, 1, splat.RINGS + 1, splat.TURNS + 1)
    mesh = node(
        "GeometryNodeRealizeInstances", node("GeometryNodeInstanceOnPoints", seeds, Instance=grid)
    )
    packet = _packet_at(packets, captured[INDEX])
    point = splat.splat_point(packet, POSITION.y + 0.5, POSITION.x + 0.5, timing.now)
    mesh = store(mesh, ww_opacity=point.opacity, ww_froth=point.froth, ww_flow=point.flow)
    mesh = _finish(
        timing, store(mesh, ww_sheet=scalar(1)), point.position, packet.hit_velocity * timing.pace
    )
    return node("GeometryNodeSetShadeSmooth", mesh)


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
def _drop_points(timing: _Timing, points: Socket, water: Water) -> Socket:
    velocity = _blurred(timing, water)
    points, captured = capture(points, water.position, velocity, water.radius, water.opacity)
    points = keep(points, captured[water.radius] > 0)
    points = node("GeometryNodeSetPointRadius", points, Radius=captured[water.radius])
    points = _finish(timing, points, captured[water.position], captured[velocity])
    return store(points, ww_opacity=captured[water.opacity])


def _flying(timing: _Timing, drops: _Expanded, drop: Drop, lands_at: Scalar) -> Socket:
    motion = arc(drops.packet, drop.launch, drop.age)
    water = shape.flying(drops.packet, drop, motion, lands_at, timing.curves)
    return _drop_points(timing, drops.points, water)


@part
def _clear_drops(timing: _Timing, packets: Socket, amount: Scalar) -> Socket:
    drops = _Expanded(packets, amount)
    drop = shape.drop_of(drops.packet, drops.rank, timing.now)
    return _flying(timing, drops, drop, drops.packet.flight)


@part
def _landing_drops(timing: _Timing, packets: Socket, amount: Scalar) -> Socket:
    drops = _Expanded(packets, amount)
    drop = shape.drop_of(drops.packet, drops.rank, timing.now)
    return _flying(timing, drops, drop, shape.landing_age(drops.packet, drop))


@part
def _splash_drops(timing: _Timing, packets: Socket, amount: Scalar) -> Socket:
    drops = _Expanded(packets, amount)
    packet, drop = drops.packet, shape.drop_of(drops.packet, drops.rank, timing.now)
    lands_at = shape.landing_age(packet, drop)
    landing = arc(packet, drop.launch, lands_at)
    water = shape.splashing(packet, drops.rank, drop, landing, lands_at, timing.curves)
    return _drop_points(timing, drops.points, water)
