"""The flakes of physics/snow/flakes.py, as points, quads or instances.

Everything is chosen at the nearest whole frame, and flakes move straight on from there. So no
flake wraps, appears or vanishes while the shutter is open.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, cast

from ..physics.snow import flakes as model
from ..physics.snow.layers import SLOTS
from .builder import Tree, Value
from .groups import geometry_group
from .timeline import Row

Look = Literal["Round", "Discs", "Streaks", "Image", "Object"]
_FAINTEST = 0.004


@dataclass(frozen=True)
class Features:
    """A tree holds the nodes of only these, which keeps it under a megabyte of the file."""

    look: Look = "Round"
    shelter: bool = False
    loop: bool = False

    @property
    def variant(self) -> str:
        return self.look + " Sheltered" * self.shelter + " Looped" * self.loop

    @classmethod
    def of(cls, variant: str) -> "Features":
        look, *others = variant.split()
        return cls(cast(Look, look), "Sheltered" in others, "Looped" in others)


def snow_group(features: Features) -> Any:
    return geometry_group(
        "Waterworks Snow", partial(_snow, features), features.variant, Material="Material",
        Flake="Object", Shelter="Collection",
    )  # fmt: skip


@dataclass(frozen=True)
class _Flakes:
    position: Value
    velocity: Value
    size: Value
    opacity: Value
    turn: Any = None  # radians of tumble; None for round flakes


def _snow(features: Features, tree: Tree, inputs: dict[str, Value]) -> Value:
    table, frame = inputs["Geometry"], tree.frame()
    looped = whole = (frame + 0.5).apply("FLOOR")
    row = view = Row(tree, table, whole)
    if features.loop:
        loop = view.held("loop", True)
        looped = loop[0] + tree.math("FLOORED_MODULO", whole - loop[0], loop[1])
        row = Row(tree, table, looped)
    eye, gaze = _camera(tree, view)

    share = tree.switch(tree.node("GeometryNodeIsViewport"), row.held("viewport_share"), 1)
    count, layers = (row.held("count") * share).apply("CEIL"), view.held("slots")
    seeds = tree.node("GeometryNodePoints", layers)
    points, index = tree.outputs("GeometryNodeDuplicateElements", seeds, Amount=count)
    slot = ((tree.source("GeometryNodeInputIndex") - index) / count).apply("ROUND")
    has_several = layers > 1
    box, look = (_by_slot(tree, view, name, slot, has_several) for name in ("box", "look"))

    flakes = _flakes(tree, row, looped, features, index, box, look, eye, gaze)
    points, captured = tree.capture(points, list(filter(None, vars(flakes).values())))
    flakes = _Flakes(*captured)
    if features.look == "Object":  # renderers match instances by it, to blur them
        points = tree.node("GeometryNodeSetID", points, ID=tree.source("GeometryNodeInputIndex"))
    points = tree.keep(points, flakes.opacity > _FAINTEST)
    if features.shelter:
        points = tree.keep(points, 1 - _is_sheltered(tree, row, inputs["Shelter"], flakes.position))
    moved = flakes.velocity.times_plus((frame - whole) / row.held("fps"), flakes.position)

    if features.look == "Round":
        dots = tree.node("GeometryNodeSetPointRadius", points, Radius=flakes.size / 2)
        result = _shaded(tree, dots, moved, flakes.velocity, flakes.opacity)
    elif features.look == "Object":
        return _instances(tree, tree.to_local(points, moved), flakes, inputs["Flake"])
    else:
        result = _quads(tree, points, replace(flakes, position=moved), gaze, row, features.look)
    return tree.node("GeometryNodeSetMaterial", result, Material=inputs["Material"])


def _camera(tree: Tree, view: Row) -> tuple[Value, Value]:
    """A baked pose is that of the whole frame. The live camera moves within the shutter."""
    camera = tree.named_outputs(
        "GeometryNodeObjectInfo", tree.node("GeometryNodeInputActiveCamera")
    )
    gaze = tree.node("FunctionNodeRotateVector", (0, 0, -1), camera["Rotation"])
    is_baked = view.held("has_camera")
    return (
        tree.switch(is_baked, view.held("eye", True), camera["Location"]),
        tree.switch(is_baked, view.held("gaze", True), gaze),
    )


def _by_slot(tree: Tree, view: Row, name: str, slot: Value, has_several: Value) -> Value:
    values = [view.held(f"{name}{index}", True) for index in range(SLOTS)]
    chosen = tree.node("GeometryNodeIndexSwitch", slot, data_type="VECTOR")
    node = chosen.socket.node
    while len(node.index_switch_items) < SLOTS:
        node.index_switch_items.new()
    for value, socket in zip(values, node.inputs[1:], strict=False):
        tree.connect(value, socket)
    return tree.switch(has_several, chosen, values[0])


def _flakes(
    tree: Tree,
    row: Row,
    frame: Value,
    features: Features,
    index: Value,
    box: Value,
    look: Value,
    eye: Value,
    gaze: Value,
) -> _Flakes:
    half, scale, opacity = box[0], look[0], look[1]
    seed = look[2].times_plus(model.SEEDS_A_LAYER, row.held("seed") * model.SEEDS)
    home, traits, phases = (tree.random(index, seed + offset) for offset in range(3))
    chance, rank = traits[0], traits[1]

    time, drift, fallen = (
        frame / row.held("fps"),
        row.blended("drift", True),
        row.blended("fallen", True),
    )
    if features.loop:
        loop = row.held("loop", True)
        loop_time, loop_share = loop[1] / row.held("fps"), (frame - loop[0]) / loop[1]
        back = loop_share > traits[2]
        time = time - back * loop_time
        drift = drift - row.held("loop_drift", True) * back
        fallen = fallen - row.held("loop_fallen", True) * back
        apart = ((loop_share + 0.5 - traits[2]).apply("FRACTION") - 0.5).apply("ABSOLUTE")
        opacity = opacity * (apart * (loop_time / model.RENEWAL)).saturated()

    gusts, squared = row.held("gusts"), chance * chance
    powers = tree.vector(1, chance, squared)
    gust, gust_reach = time * model.GUST_RATES, gusts * model.GUST_REACH
    carried = gust.apply("SINE").times_plus(gust_reach, drift)
    wind = gust.apply("COSINE").times_plus(gust_reach * model.GUST_RATES, row.held("wind", True))
    velocity = powers.dot(row.held("fall", True)).times_plus((0, 0, -1), wind)

    centre = gaze.times_plus(box[1], eye)
    moved = powers.dot(fallen).times_plus((0, 0, -1), carried - centre)
    offset = moved.times_plus(0.5 / half, home).apply("FRACTION").times_plus(2, -1)
    position = offset.times_plus(half, centre)
    edge = offset.apply("ABSOLUTE")
    edge = edge[0].max(edge[1]).max(edge[2])
    opacity = opacity * edge.times_plus(-1 / model.EDGE_FADE, 1 / model.EDGE_FADE).saturated()

    swirl = _rolled(tree, position).times_plus(model.SWIRL_WAVES, time * model.SWIRL_RATES)
    swirl_rate = _rolled(tree, velocity).times_plus(model.SWIRL_WAVES, model.SWIRL_RATES)
    swirl_reach = (gusts * model.SWIRL_REACH).min(model.MAX_SWIRL)
    sway_rate = phases[2].times_plus(0.8, 0.6) * model.FLUTTER_RATES
    sway = phases.times_plus(math.tau, sway_rate * time)
    sway_reach = row.held("flutter") * model.FLUTTER_REACH
    position = swirl.apply("SINE").times_plus(swirl_reach, position)
    position = sway.apply("SINE").times_plus(sway_reach, position)
    velocity = swirl.apply("COSINE").times_plus(swirl_rate * swirl_reach, velocity)
    velocity = sway.apply("COSINE").times_plus(sway_rate * sway_reach, velocity)

    near = 1 / (box[2] * 0.7).max(model.LENS_FADE)
    opacity = opacity * tree.math("DISTANCE", position, eye).times_plus(near, -1).saturated()
    opacity = opacity * rank.times_plus(-20, row.held("intensity") * 21).saturated()
    variation, size = row.held("size_variation"), row.held("size") * scale
    size = squared.times_plus(size * variation * 2.4, size * (1 - variation * 0.8))
    if features.look not in ("Image", "Object"):
        return _Flakes(position, velocity, size, opacity)
    tumble = row.held("tumble")
    turn = (phases[0] * (tumble > 0) + (phases[1] * 2 - 1) * (tumble * time)) * math.tau
    return _Flakes(position, velocity, size, opacity, turn)


def _rolled(tree: Tree, vector: Value) -> Value:
    return tree.vector(vector[1], vector[2], vector[0])


def _is_sheltered(tree: Tree, row: Row, colliders: Value, position: Value) -> Value:
    roofs = tree.node("GeometryNodeCollectionInfo", colliders)
    roofs = tree.node("GeometryNodeRealizeInstances", roofs)
    wind = row.held("wind", True)
    sky = tree.vector(-wind[0], -wind[1], (row.held("fall_speed") - wind[2]).max(0.01))
    return tree.node(
        "GeometryNodeRaycast", roofs, Source_Position=position, Ray_Direction=sky, Ray_Length=1e5
    )


def _shaded(tree: Tree, geometry: Value, position: Value, velocity: Value, opacity: Value) -> Value:
    inverse = tree.source("FunctionNodeInvertMatrix", tree.object_transform())
    velocity = tree.node("FunctionNodeTransformDirection", velocity, inverse)
    return tree.store(tree.to_local(geometry, position), velocity=velocity, ww_opacity=opacity)


def _quads(tree: Tree, points: Value, flakes: _Flakes, gaze: Value, row: Row, look: str) -> Value:
    position = tree.source("GeometryNodeInputPosition")
    right = gaze.cross((0, 1e-4, 1)).apply("NORMALIZE")
    up = right.cross(gaze)
    # The third number tells the material to draw a disc (1) or the image (2).
    uv = position.times_plus(0.5, (0.5, 0.5, 2 if look == "Image" else 1))
    quad = tree.store(tree.node("GeometryNodeMeshGrid", 2, 2, 2, 2), ww_uv=uv)
    x, y, corner = position[0], position[1], position
    if look != "Image":  # all face the same way, so one is turned and then copied
        quad = tree.node("GeometryNodeSetPosition", quad, Position=right.times_plus(x, up * y))

    count = tree.node("GeometryNodeAttributeDomainSize", points, component="POINTCLOUD")
    quads, face = tree.outputs("GeometryNodeDuplicateElements", quad, Amount=count, domain="FACE")
    # Each vertex has one corner, of the same number. This is quicker than `face` on vertices.
    index = tree.node("GeometryNodeFaceOfCorner", tree.source("GeometryNodeInputIndex"))
    centre, size = (tree.sample(points, field, index) for field in (flakes.position, flakes.size))
    if look == "Discs":  # for EEVEE, which has no use for a velocity
        quads = tree.store(quads, "FACE", ww_opacity=tree.sample(points, flakes.opacity, face))
        return tree.to_local(quads, corner.times_plus(size / 2, centre))

    velocity, opacity = (tree.sample(points, f, index) for f in (flakes.velocity, flakes.opacity))
    if look == "Image":
        turn = tree.sample(points, flakes.turn, index)
        cosine, sine = turn.apply("COSINE"), turn.apply("SINE")
        x = x * (turn * 0.7).apply("COSINE").apply("ABSOLUTE").times_plus(0.6, 0.4)
        corner = right.times_plus(x * cosine - y * sine, up * x.times_plus(sine, y * cosine))
    across_view = velocity - gaze * velocity.dot(gaze)
    heading = across_view.apply("NORMALIZE")
    stretch = (across_view.apply("LENGTH") * row.held("streak") / size).max(1)
    corner = heading.times_plus(corner.dot(heading) * (stretch - 1), corner)
    opacity = opacity / stretch.apply("SQRT")
    return _shaded(tree, quads, corner.times_plus(size / 2, centre), velocity, opacity)


def _instances(tree: Tree, points: Value, flakes: _Flakes, flake: Value) -> Value:
    """An instance cannot fade, so it shrinks."""
    shape = tree.named_outputs("GeometryNodeObjectInfo", flake)["Geometry"]
    box = tree.named_outputs("GeometryNodeBoundBox", shape)
    extent = box["Max"] - box["Min"]
    scale = flakes.size * flakes.opacity / extent[0].max(extent[1]).max(extent[2])
    return tree.node(
        "GeometryNodeInstanceOnPoints", points, Instance=shape,
        Rotation=flakes.turn * (0.7, 1.3, 1.0), Scale=scale,
    )  # fmt: skip
