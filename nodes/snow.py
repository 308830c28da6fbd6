"""The flakes of physics/snow/flakes.py, as points, quads or instances.

Everything is chosen at the frame shown, and flakes move straight on from there. So no
flake wraps, appears or vanishes while the shutter is open.
"""

from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Literal, cast

from bpy.types import NodeTree

from ..formula.graph import Expression
from ..formula.maths import ceil, largest, maximum, nearest, sqrt, where
from ..formula.values import (
    Condition,
    Index,
    Scalar,
    Vector,
    condition,
    from_leaves,
    scalar,
    vector,
)
from ..physics.quads import facing, streaked, tumbled
from ..physics.snow.flakes import Flake, Layer, flake_of, layer_seed, may_be_seen
from ..physics.snow.layers import SLOTS
from ..physics.snow.weather import skyward
from . import weather
from .builder import (
    FRAME,
    IN_VIEWPORT,
    INDEX,
    POSITION,
    TO_LOCAL,
    Socket,
    capture,
    join,
    keep,
    node,
    placed,
    placed_in_world,
    point_count,
    sample,
    store,
)
from .groups import INPUTS, geometry_group
from .slow_motion import SHOWN, SOCKETS, STRETCH
from .timeline import Row

Look = Literal["Round", "Discs", "Streaks", "Image", "Object"]
_LAG = 0.499  # frames: in slow motion, a cut comes no sooner than its own frame
_FAINTEST = 0.004
_ROOFS = node(
    "GeometryNodeRealizeInstances", node("GeometryNodeCollectionInfo", INPUTS.socket("Shelter"))
)
_WORDS = "Sheltered", "Looped", "Splashing", "Hazy", "Culled", "Watered"


@dataclass(frozen=True)
class Features:
    """A tree holds the nodes of only these, which keeps it under a megabyte of the file."""

    look: Look = "Round"
    shelter: bool = False
    loop: bool = False
    splash: bool = False
    haze: bool = False
    cull: bool = False
    water: bool = False  # the scene has some, under which there is no flake

    @property
    def variant(self) -> str:
        has = self.shelter, self.loop, self.splash, self.haze, self.cull, self.water
        return " ".join([self.look, *compress(_WORDS, has)])

    @classmethod
    def of(cls, variant: str) -> "Features":
        look, *others = variant.split()
        return cls(cast(Look, look), *(word in others for word in _WORDS))


def snow_group(features: Features) -> NodeTree:
    inputs = {"Material": "Material", "Flake": "Object", "Shelter": "Collection", **SOCKETS}
    inputs |= {"Haze": "Material", "Haze_Color": "Vector"} if features.haze else {}
    inputs |= {"Corner": "Float"} if features.cull else {}
    inputs |= {"Waters": "Collection"} if features.water else {}
    return geometry_group("Waterworks Snow", partial(_snow, features), features.variant, **inputs)


def _snow(features: Features) -> Socket:
    table, whole = INPUTS.socket("Geometry"), SHOWN
    view = Row(table, whole, _LAG)  # the camera does not loop
    start, period, _ = view.held("loop", Vector)
    into_loop = node("ShaderNodeMath", whole - start, period, operation="FLOORED_MODULO").scalar()
    looped = start + into_loop if features.loop else whole
    row = Row(table, looped, _LAG)
    fps = row.held("fps", Scalar)

    share = where(IN_VIEWPORT, row.held("viewport_share", Scalar), 1)
    count, layers = ceil(row.held("count", Scalar) * share), view.held("slots", Scalar)
    points = node("GeometryNodeDuplicateElements", node("GeometryNodePoints", layers), Amount=count)
    index = points.output(1, Index)
    number = INDEX
    if features.cull:  # which renumbers the points
        points, numbered = capture(points, INDEX)
        number = numbered[INDEX]
    slot = nearest((number - index) / count)
    box, look = (_by_slot(view, name, slot, layers > 1) for name in ("box", "look"))
    eye, gaze = _camera(view)
    special: dict[str, Expression] = {
        "box": box,
        "look": look,
        "seed": layer_seed(row.held("seed", Scalar), look),
        "eye": eye,
        "gaze": gaze,
        "time": looped / fps,
        "drift": row.blended("drift", Vector),
        "fallen": row.blended("fallen", Vector),
        "loop_time": period / fps,
        "loop_share": into_loop / period,
    }
    layer = from_leaves(Layer, lambda name, kind: special.get(name, row.held(name, kind)))

    if features.cull:
        points = keep(points, may_be_seen(layer, index, condition(features.loop), _cone(view, row)))
    flake = flake_of(layer, index, condition(features.loop))
    fields = flake.position, flake.velocity, flake.size, flake.opacity, flake.turn
    tumbles = features.look in ("Image", "Object")
    points, captured = capture(points, *fields[: None if tumbles else -1])
    position, velocity = captured[flake.position], captured[flake.velocity]
    size, opacity = captured[flake.size], captured[flake.opacity]
    if features.look == "Object":  # renderers match instances by it, to blur them
        points = node("GeometryNodeSetID", points, ID=number)
    points = keep(points, opacity > _FAINTEST)
    if features.shelter:
        points = keep(points, ~_is_sheltered(row, position))
    if features.water:
        points = keep(points, ~_is_under_water(position))
    position += velocity * ((FRAME - whole) / fps)
    flake = Flake(
        position,
        velocity * (1 / STRETCH),
        size,
        opacity,
        captured[flake.turn] if tumbles else scalar(0),
    )

    others = [weather.haze(row, eye)] if features.haze else []
    if features.splash:
        time, late = looped / fps, (FRAME - whole) / fps
        droplets, droplet = weather.splashes(row, _ROOFS, _sky(row), (time, late), (eye, gaze))
        droplets = _quads(droplets, droplet, gaze, 0.3 * row.held("streak", Scalar), "Streaks")
        others.append(_painted(droplets))
    if features.look == "Object":
        return _joined(_instances(points, flake), others)
    if features.look == "Round":
        dots = node("GeometryNodeSetPointRadius", points, Radius=size / 2)
        result = _shaded(dots, position, flake.velocity, opacity)
    else:
        result = _quads(points, flake, gaze, row.held("streak", Scalar), features.look)
    return _joined(_painted(result), others)


def _painted(geometry: Socket) -> Socket:
    return node("GeometryNodeSetMaterial", geometry, Material=INPUTS.socket("Material"))


def _joined(flakes: Socket, others: list[Socket]) -> Socket:
    return join(flakes, *others) if others else flakes


def _camera(view: Row) -> tuple[Vector, Vector]:
    """A baked pose is that of the whole frame. The live camera moves within the shutter."""
    camera = node("GeometryNodeObjectInfo", node("GeometryNodeInputActiveCamera"))
    gaze = node("FunctionNodeRotateVector", (0, 0, -1), camera.socket("Rotation")).vector()
    is_baked = view.held("has_camera", Scalar) > 0
    return (
        where(is_baked, view.held("eye", Vector), camera.vector("Location")),
        where(is_baked, view.held("gaze", Vector), gaze),
    )


def _cone(view: Row, row: Row) -> Vector:
    """For `may_be_seen`. Corner is the picture's diagonal over the side that the lens is of."""
    lens = view.held("lens", Scalar) * INPUTS.scalar("Corner")
    blur = 1 / row.held("fps", Scalar) + row.held("streak", Scalar)
    return vector(maximum(-lens, 0), maximum(lens, 0), blur)


def _by_slot(view: Row, name: str, slot: Scalar, has_several: Condition) -> Vector:
    """With one layer it is no field, and nor is what is computed from it."""
    values = [view.held(f"{name}{index}", Vector) for index in range(SLOTS)]
    chosen = node("GeometryNodeIndexSwitch", slot, *values, data_type="VECTOR").vector()
    return where(has_several, chosen, values[0])


def _sky(row: Row) -> Vector:
    return skyward(row.held("wind", Vector), row.held("fall_speed", Scalar))


def _is_sheltered(row: Row, position: Vector) -> Condition:
    ray = {"Source_Position": position, "Ray_Direction": _sky(row), "Ray_Length": 1e5}
    return node("GeometryNodeRaycast", _ROOFS, **ray).condition()


def _is_under_water(position: Vector) -> Condition:
    waters = node("GeometryNodeCollectionInfo", INPUTS.socket("Waters"))
    ray = {"Source_Position": position, "Ray_Direction": (0, 0, 1), "Ray_Length": 1e5}
    return node(
        "GeometryNodeRaycast", node("GeometryNodeRealizeInstances", waters), **ray
    ).condition()


def _shaded(geometry: Socket, position: Vector, velocity: Vector, opacity: Scalar) -> Socket:
    velocity = node("FunctionNodeTransformDirection", velocity, TO_LOCAL).vector()
    return store(placed_in_world(geometry, position), velocity=velocity, ww_opacity=opacity)


def _quads(points: Socket, flake: Flake, gaze: Vector, exposure: Scalar, look: Look) -> Socket:
    # The third number tells the material to draw a disc (1) or the image (2).
    uv = POSITION / 2 + vector(0.5, 0.5, 2 if look == "Image" else 1)
    quad = store(node("GeometryNodeMeshGrid", 2, 2, 2, 2), ww_uv=uv)
    if look != "Image":  # all face the same way, so one is turned and then copied
        quad = placed(quad, facing(POSITION.x, POSITION.y, gaze))

    quads = node("GeometryNodeDuplicateElements", quad, Amount=point_count(points), domain="FACE")
    # Each vertex has one corner, of the same number. This is quicker than `face` on vertices.
    face, index = quads.scalar(1), node("GeometryNodeFaceOfCorner", INDEX).scalar()
    centre, size = sample(points, flake.position, index), sample(points, flake.size, index)
    if look == "Discs":  # for EEVEE, which has no use for a velocity
        looks = {"ww_opacity": flake.opacity, "ww_size": flake.size}
        quads = store(quads, "FACE", **{k: sample(points, each, face) for k, each in looks.items()})
        return placed_in_world(quads, centre + POSITION * size / 2)

    corner, velocity = POSITION, sample(points, flake.velocity, index)
    if look == "Image":
        corner = tumbled(POSITION.x, POSITION.y, sample(points, flake.turn, index), gaze)
    streak = streaked(corner, velocity, size, exposure, gaze)
    opacity = sample(points, flake.opacity, index) / sqrt(streak.stretch)
    return _shaded(quads, centre + streak.corner * size / 2, velocity, opacity)


def _instances(points: Socket, flake: Flake) -> Socket:
    """An instance cannot fade, so it shrinks."""
    shape = node("GeometryNodeObjectInfo", INPUTS.socket("Flake")).socket("Geometry")
    box = node("GeometryNodeBoundBox", shape)
    scale = flake.size * flake.opacity / largest(box.vector("Max") - box.vector("Min"))
    pose = {"Rotation": flake.turn * vector(0.7, 1.3, 1), "Scale": scale}
    points = placed_in_world(points, flake.position)
    return node("GeometryNodeInstanceOnPoints", points, Instance=shape, **pose)
