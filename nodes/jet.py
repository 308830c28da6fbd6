"""The stream and drops of physics/jet/shape.py, as a tube and points.

The water is built at the nearest whole frame and moves straight on from there, so that its
topology holds while the shutter is open.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .. import compat
from ..physics.jet import shape
from ..physics.jet.packets import VECTORS, WATER
from ..physics.jet.tracing import MAX_LATENESS
from .builder import Tree, Value
from .groups import geometry_group, part

_TUBE_SIDES = 10


class Packet(dict[str, Value]):
    """Fields by name. Each gets its nodes when it is first asked for."""

    def __init__(self, read: Callable[[str], Value]) -> None:
        super().__init__()
        self._read = read

    def __missing__(self, name: str) -> Value:
        self[name] = self._read(name)
        return self[name]


def _packet(tree: Tree) -> Packet:
    return Packet(lambda name: tree.attribute(name, name in VECTORS))


def jet_group() -> Any:
    return geometry_group(
        "Waterworks Jet", _jet, Material="Material", Frame_Rate="Float", Shutter="Float",
        Viewport_Share="Float",
    )  # fmt: skip


@dataclass(frozen=True)
class _Moment:
    tree: Tree
    mesh: Value  # the packets, and the over-life curves on its first points
    now: Value  # seconds, at the whole frame
    late: Value  # seconds from then to the true time
    reach: Value  # seconds that the shutter stays open on either side


def _jet(tree: Tree, inputs: dict[str, Value]) -> Value:
    frame, fps = tree.frame(), inputs["Frame Rate"]
    whole = (frame + 0.5).apply("FLOOR")
    reach = (inputs["Shutter"] / fps).max(1e-6)
    mesh, now, packet = inputs["Geometry"], whole / fps, _packet(tree)
    times = mesh, now, (frame - whole) / fps, reach
    is_alive = (packet["birth"] < now) * (packet["end"] > now)
    packets = tree.node("GeometryNodeMeshToPoints", mesh, is_alive, mode="FACES")
    packets = tree.node("GeometryNodeSortElements", packets, Sort_Weight=packet["order"])
    share = tree.switch(tree.node("GeometryNodeIsViewport"), inputs["Viewport Share"], 1)
    clear, landing, landed = _drop_counts(tree, now, reach, share)
    water = tree.join(
        *_stream(tree, *times, packets),
        *_in_the_clear(tree, *times, packets, clear),
        *_landing(tree, *times, packets, landing),
        *_splashing(tree, *times, packets, landed),
    )
    return tree.node("GeometryNodeSetMaterial", water, Material=inputs["Material"])


def _expand(
    tree: Tree, packets: Value, packet: Packet, amount: Value
) -> tuple[Value, Value, Packet]:
    """Bare points, `amount` for each packet; their rank; and their packet's fields.

    Looking the fields up is several times as fast as copying them to every point.
    """
    count = tree.node("GeometryNodeAttributeDomainSize", packets, component="POINTCLOUD")
    index = tree.source("GeometryNodeInputIndex")
    seeds, (owner,) = tree.capture(tree.node("GeometryNodePoints", count), [index])
    amount = tree.sample(packets, amount, index)
    points, rank = tree.outputs("GeometryNodeDuplicateElements", seeds, Amount=amount)
    return points, rank, Packet(lambda name: tree.sample(packets, packet[name], owner))


@part("Coast", "Distance", "Speed")
def _coast(tree: Tree, rate: Value, time: Value) -> list[Value]:
    z = time * rate
    half = z.times_plus(0.5, 1)
    q = z.times_plus(half, 1)
    return [time * half / q, (z + 1) / (q * q)]


@part("Fall", "Distance", "Speed")
def _fall(tree: Tree, rate: Value, time: Value) -> list[Value]:
    z = time * rate
    q = z.times_plus(z.times_plus(0.5, 1), 1)
    over = time / q
    rise = z.times_plus(z.times_plus(z.times_plus(0.25, 1), 2), 1)
    return [time * over * z.times_plus(0.5, 0.5), over * rise / q]


@part("Arc", "Position", "Velocity")
def _along_arc(
    tree: Tree, age: Value, origin: Value, launch: Value, stray: Value, gravity: Value,
    wind: Value, breakup: Value, drag_launch: Value, drag_fall: Value,
) -> list[Value]:  # fmt: skip
    whole = age.min(breakup)
    broken = age - whole
    (a, da), (b, db) = _coast(tree, drag_launch, broken), _fall(tree, drag_fall, broken)
    through_air = stray.times_plus(broken > 0, gravity.times_plus(whole, launch) - wind)
    position = gravity.times_plus(whole * 0.5, launch).times_plus(whole, origin)
    position = gravity.times_plus(b, through_air.times_plus(a, wind.times_plus(broken, position)))
    return [position, gravity.times_plus(db, through_air.times_plus(da, wind))]


class _Arc:
    def __init__(self, tree: Tree, packet: Packet, share: Any, stray: Any = (0, 0, 0)) -> None:
        self.launch = tree.mix(packet["velocity"], packet["velocity_end"], share)
        origin = tree.mix(packet["origin"], packet["origin_end"], share)
        names = ("gravity", "wind", "breakup", "drag_launch", "drag_fall")
        self._inputs = origin, self.launch, stray, *(packet[name] for name in names)

    def at(self, age: Value) -> list[Value]:
        return _along_arc(age.tree, age, *self._inputs)


def _over_life(moment: _Moment, progress: Value, is_splash: bool) -> Value:
    """Size and opacity, as x and y."""
    first = 0.5 + shape.CURVE_SAMPLES * is_splash
    index = progress.saturated().times_plus(shape.CURVE_SAMPLES - 1, first)
    return moment.tree.sample(moment.mesh, moment.tree.attribute("curves", True), index)


def _fade(packet: Packet, age: Value) -> Value:
    return (
        (age / packet["lifetime"])
        .times_plus(-1 / shape.FADE_SHARE, 1 / shape.FADE_SHARE)
        .saturated()
    )


def _height(packet: Packet, position: Value, time: Value) -> Value:
    elapsed = time - packet["span"].times_plus(0.5, packet["birth"] + packet["flight"])
    plane = packet["hit_velocity"].times_plus(elapsed, packet["hit_point"])
    return (position - plane).dot(packet["hit_normal"])


def _blurred(moment: _Moment, velocity: Value, since_start: Value, until_end: Value) -> Value:
    """Shortens a streak that would reach into the nozzle, or through the surface hit."""
    return velocity * (since_start.min(until_end) / moment.reach).saturated()


def _finish(moment: _Moment, geometry: Value, position: Value, velocity: Value) -> Value:
    position = velocity.times_plus(moment.late, position)
    geometry = moment.tree.node("GeometryNodeSetPosition", geometry, Position=position)
    return moment.tree.store(geometry, velocity=velocity)


@part("Stream", "Tube")
def _stream(
    tree: Tree, mesh: Value, now: Value, late: Value, reach: Value, packets: Value
) -> list[Value]:
    moment, packet = _Moment(tree, mesh, now, late, reach), _packet(tree)
    elapsed = moment.now - packet["birth"]
    oldest = packet["flight"].min(packet["breakup"] * shape.STREAM_END)
    head = ((elapsed - oldest) / packet["span"]).saturated()
    tail = (elapsed / packet["span"]).saturated()
    packets = tree.keep(packets, (tail > head) * (packet["diameter"] > 0))

    # A piece that starts where the one before it ends shares its ring, and its curve.
    index = tree.source("GeometryNodeInputIndex")
    ends_at = tail.times_plus(packet["span"], packet["birth"])
    before = tree.node("GeometryNodeFieldAtIndex", Index=index - 1, Value=ends_at)
    gap = (head.times_plus(packet["span"], packet["birth"]) - before).apply("ABSOLUTE")
    joins = (gap < packet["span"] * 0.05) * (index > 0)
    run = tree.node("GeometryNodeAccumulateField", 1 - joins)
    packet.update(head=head, tail=tail, joins=joins, run=run)
    points, ring, packet = _expand(tree, packets, packet, shape.RINGS + 1 - joins)

    share = tree.mix(packet["head"], packet["tail"], (ring + packet["joins"]) / shape.RINGS)
    left_at = share.times_plus(packet["span"], packet["birth"])
    age = (moment.now - left_at).max(0)
    arc = _Arc(tree, packet, share)
    position, velocity = arc.at(age)
    speed = velocity.apply("LENGTH") + 1e-6
    width = (arc.launch.apply("LENGTH") / speed).apply("SQRT").min(1.4) * packet["diameter"] / 2
    ripeness = age / packet["breakup"]
    bulge, wobble = (
        ((left_at * rates).apply("FRACTION") * math.tau).apply("SINE")
        for rates in (shape.BULGE_RATES, shape.WOBBLE_RATES)
    )
    growth = ripeness * ripeness.times_plus(0.7, 0.3)
    pinch = ((ripeness - 0.8) / (shape.STREAM_END - 0.8)).saturated()
    curves, fade = _over_life(moment, age / (packet["life"] + 1e-6), False), _fade(packet, age)
    radius = (growth * 0.22).times_plus(bulge.dot(1), 1).max(0) * (1 - pinch * pinch)
    radius = radius * width * curves[0] * fade
    position = wobble.times_plus(width * growth * 0.35, position)

    # Near its end, the tube is squeezed against the plane that it hits.
    left = packet["flight"] - age
    normal = packet["hit_normal"] * (left * speed < width * 8)
    plane = (position.dot(normal) - _height(packet, position, moment.now)) * normal.dot(normal)
    fields = [position, _blurred(moment, velocity, age, left), radius, curves[1] * fade]
    points, captured = tree.capture(points, [*fields, growth, normal, plane, packet["run"]])
    position, velocity, radius, opacity, froth, normal, plane, run = captured
    points = tree.node("GeometryNodeSetPosition", points, Position=position)
    tube = _tube(tree, tree.node("GeometryNodePointsToCurves", points, run), radius)
    position = tree.source("GeometryNodeInputPosition")
    position = normal.times_plus((plane - position.dot(normal)).max(0), position)
    tube = _finish(moment, tube, position, velocity)
    return [tree.store(tube, ww_opacity=opacity, ww_froth=froth)]


def _tube(tree: Tree, curves: Value, radius: Value) -> Value:
    curves = tree.node("GeometryNodeSetCurveRadius", curves, Radius=radius)
    circle = tree.node("GeometryNodeCurvePrimitiveCircle", Resolution=_TUBE_SIDES, Radius=1)
    tube = tree.node("GeometryNodeCurveToMesh", curves, circle, Fill_Caps=True)
    if compat.curve_to_mesh_takes_scale(tube.socket.node):
        tree.connect(radius, tube.socket.node.inputs["Scale"])
    return tube


class _Drops:
    """The drops of some packets, each up to its landing."""

    def __init__(self, moment: _Moment, packets: Value, amount: Value) -> None:
        tree = moment.tree
        self.points, self.rank, packet = _expand(tree, packets, _packet(tree), amount)
        self.packet, self.seed = packet, packet["seed"] * 3
        chance = tree.random(self.rank, self.seed)
        share, jitter, self.reach = chance[0], chance[1], chance[2]
        self.direction = tree.random(self.rank, self.seed + 1).times_plus(2, -1)
        ranked = ((self.rank + jitter) / packet["main_drops"]).max(1)
        self.smallness = tree.math("POWER", ranked, shape.SIZE_FALLOFF)
        self.radius = packet["drop_size"] * self.smallness * jitter.times_plus(0.15, 0.425)
        strays = packet["scatter"] * self.reach * self.smallness.times_plus(-0.5, 1)
        self.born = share.times_plus(packet["span"], packet["birth"])
        self.age = moment.now - self.born
        self.arc = _Arc(tree, packet, share, self.direction.apply("NORMALIZE") * strays)

    def landing_age(self) -> Value:
        packet, flight = self.packet, self.packet["flight"]
        position, velocity = self.arc.at(flight)
        closing = (packet["hit_velocity"] - velocity).dot(packet["hit_normal"]).max(0.1)
        gap = _height(packet, position, self.born + flight) - self.radius * (packet["kind"] > 0)
        return (gap / closing).min(flight * MAX_LATENESS).max(-flight) + flight


@part("Drop Counts", "Clear", "Landing", "Landed")
def _drop_counts(tree: Tree, now: Value, reach: Value, share: Value) -> list[Value]:
    packet = _packet(tree)
    elapsed = now - packet["birth"]
    amount = (packet["drops"] * share).apply("CEIL")
    # Most packets are clear of their surface or long past it, and need half of the work.
    is_ripe = elapsed > packet["breakup"] * shape.DROPS_START
    has_landed = elapsed > packet["flight"].times_plus(1 + MAX_LATENESS, packet["span"])
    may_land = _may_land(packet, elapsed + reach)
    splashes = (packet["kind"] > 0) * (packet["splash"] > 0)
    flying, near = amount * is_ripe, amount * may_land
    return [flying * (1 - may_land), near * is_ripe * (1 - has_landed), near * splashes]


def _may_land(packet: Packet, elapsed: Value) -> Value:
    """Whether any drop of a packet can reach its plane before the shutter closes."""
    tree, flight = elapsed.tree, packet["flight"]
    velocity = _Arc(tree, packet, 0.5).at(flight)[1]
    swept = (packet["velocity_end"] - packet["velocity"]).apply("LENGTH") + packet["scatter"]
    slid = (packet["origin_end"] - packet["origin"]).apply("LENGTH") + packet["drop_size"]
    slid = packet["hit_velocity"].apply("LENGTH").times_plus(packet["span"], slid)
    closing = (packet["hit_velocity"] - velocity).dot(packet["hit_normal"]) - swept
    early = swept.times_plus(flight, slid) / closing.max(0.1) * (packet["kind"] > 0)
    return elapsed > flight - early


@part("Drops in the Clear", "Points")
def _in_the_clear(
    tree: Tree, mesh: Value, now: Value, late: Value, reach: Value, packets: Value, amount: Value
) -> list[Value]:
    moment = _Moment(tree, mesh, now, late, reach)
    drops = _Drops(moment, packets, amount)
    return [_flying(moment, drops, drops.packet["flight"])]


@part("Drops Landing", "Points")
def _landing(
    tree: Tree, mesh: Value, now: Value, late: Value, reach: Value, packets: Value, amount: Value
) -> list[Value]:
    moment = _Moment(tree, mesh, now, late, reach)
    drops = _Drops(moment, packets, amount)
    return [_flying(moment, drops, drops.landing_age())]


def _flying(moment: _Moment, drops: _Drops, lands_at: Value) -> Value:
    packet, age = drops.packet, drops.age
    position, velocity = drops.arc.at(age)
    curves, fade = _over_life(moment, age / (packet["life"] + 1e-6), False), _fade(packet, age)
    start = shape.DROPS_START
    ripe = (age / packet["breakup"]).times_plus(1 / (1 - start), -start / (1 - start)).saturated()
    radius = drops.radius * curves[0] * fade * ripe * (age < lands_at)
    velocity = _blurred(moment, velocity, age, lands_at - age)
    return _points(moment, drops, position, velocity, radius, curves[1] * fade)


@part("Splash", "Points")
def _splashing(
    tree: Tree, mesh: Value, now: Value, late: Value, reach: Value, packets: Value, amount: Value
) -> list[Value]:
    moment = _Moment(tree, mesh, now, late, reach)
    drops = _Drops(moment, packets, amount)
    packet = drops.packet
    chance = tree.random(drops.rank, drops.seed + 2)
    outward, lift, luck = chance[0], chance[1], chance[2]
    normal, strength, carried = packet["hit_normal"], packet["splash"], packet["hit_velocity"]
    lands_at = drops.landing_age()
    start, incoming = drops.arc.at(lands_at)
    relative = incoming - carried
    impact = (-relative.dot(normal)).max(0)
    along = normal.times_plus(impact, relative)
    ring = (drops.direction - normal * drops.direction.dot(normal)).apply("NORMALIZE")

    skims, into_water = lift < shape.SKIMMING, packet["kind"] > WATER - 0.5
    radius, fastest = drops.radius * _fade(packet, lands_at), shape.SPLASH_FINE_SPEED
    agility = (radius / packet["drop_size"]).times_plus(2 * (1 - fastest), fastest)
    throw = impact * strength.times_plus(0.5, 0.5) * agility
    ring_speed = throw * (outward * outward).times_plus(0.42, 0.08) * into_water.times_plus(-0.4, 1)
    lift_speed = throw * lift * lift * outward.times_plus(-0.45, 0.54) * (1 - skims)
    onward = drops.reach.times_plus(0.5, 0.15) * into_water.times_plus(-0.6, 1)
    thrown = ring.times_plus(ring_speed, normal.times_plus(lift_speed, along * onward))

    age = drops.age - lands_at
    a, da = _coast(tree, shape.SPLASH_DRAG, age)
    b, db = _fall(tree, shape.SPLASH_DRAG / 2, age)
    position = packet["gravity"].times_plus(b, thrown.times_plus(a, carried.times_plus(age, start)))
    velocity = packet["gravity"].times_plus(db, thrown.times_plus(da, carried))

    lasts = packet["splash_time"] * drops.reach.times_plus(0.6, 0.4)
    lasts = lasts.times_plus(skims.times_plus(-0.5, 1), 1e-6)
    curves = _over_life(moment, age / lasts, True)
    radius = radius * curves[0] * outward.times_plus(-0.45, 0.85)
    height = _height(packet, position, moment.now)
    sunk = (radius - height).max(0)
    position = normal.times_plus(sunk, position)
    rising = velocity.dot(normal)
    velocity = velocity - normal * (rising.min(0) * (sunk > 0))
    shows = (luck < strength) * (age > 0) * (age < lasts) * skims.max(sunk < 0.02)
    shows = shows * (position[2] > packet["floor_height"] + radius)
    clear_for = (height + sunk) / ((velocity - carried).dot(normal).apply("ABSOLUTE") + 1e-6)
    velocity = _blurred(moment, velocity, age, clear_for)
    return [_points(moment, drops, position, velocity, radius * shows, curves[1])]


def _points(
    moment: _Moment, drops: _Drops, position: Value, velocity: Value, radius: Value, opacity: Value
) -> Value:
    tree = moment.tree
    points, captured = tree.capture(drops.points, [position, velocity, radius, opacity])
    position, velocity, radius, opacity = captured
    points = tree.keep(points, radius > 0)
    points = tree.node("GeometryNodeSetPointRadius", points, Radius=radius)
    return tree.store(_finish(moment, points, position, velocity), ww_opacity=opacity)
