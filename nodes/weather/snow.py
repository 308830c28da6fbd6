"""The flakes of physics/weather/flakes.py, as points, quads or instances.

Everything is chosen at the frame shown, and flakes move straight on from there. So no
flake wraps, appears or vanishes while the shutter is open.
"""

from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Literal, cast

from bpy.types import NodeTree

from ...formula.graph import Expression
from ...formula.maths import ceil, largest, maximum, nearest, sqrt, where
from ...formula.values import (
    Condition,
    Index,
    Scalar,
    Vector,
    condition,
    from_leaves,
    scalar,
    vector,
)
from ...physics.quads import facing, streaked, tumbled
from ...physics.weather.flakes import Flake, Layer, flake_of, layer_seed, may_be_seen
from ...physics.weather.layers import SLOTS
from ...physics.weather.weather import skyward
from ..building.builder import (
    CAMERA,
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
from ..building.groups import INPUTS, geometry_group
from ..slow_motion import SHOWN, SOCKETS, STRETCH
from ..timeline import Row
from . import extras

Look = Literal["Round", "Discs", "Streaks", "Image", "Object"]
_LAG = 0.499  # frames: in slow motion, a cut comes no sooner than its own frame
_FAINTEST = 0.004  # opacity, below which a flake is left out
_ROOFS, _WATERS = (
    node("GeometryNodeRealizeInstances", node("GeometryNodeCollectionInfo", INPUTS.socket(name)))
    for name in ("Shelter", "Waters")
)
_VARIANT_WORDS = "Sheltered", "Looped", "Splashing", "Hazy", "Culled", "Watered"


@dataclass(frozen=True)
class Features:
    """What a snow's tree is built with. Leaving out the rest keeps it under a megabyte."""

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
        return " ".join([self.look, *compress(_VARIANT_WORDS, has)])

    @classmethod
    def of(cls, variant: str) -> "Features":
        look, *others = variant.split()
        return cls(cast(Look, look), *(word in others for word in _VARIANT_WORDS))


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
        points = keep(points, ~_ray_hits(_ROOFS, position, _sky(row)))
    if features.water:
        points = keep(points, ~_ray_hits(_WATERS, position, (0, 0, 1)))
    time, late = looped / fps, (FRAME - whole) / fps
    position += velocity * late
    turn = captured[flake.turn] if tumbles else scalar(0)
    flake = Flake(position, velocity * (1 / STRETCH), size, opacity, turn)

    others = [extras.haze(row, eye)] if features.haze else []
    if features.splash:
        droplets, droplet = extras.splashes(row, _ROOFS, _sky(row), (time, late), (eye, gaze))
        droplets = _quads(droplets, droplet, gaze, 0.3 * row.held("streak", Scalar), "Streaks")
        others.append(_with_material(droplets))
    if features.look == "Object":
        return _joined(_instances(points, flake), others)
    if features.look == "Round":
        dots = node("GeometryNodeSetPointRadius", points, Radius=size / 2)
        result = _shaded(dots, position, flake.velocity, opacity)
    else:
        result = _quads(points, flake, gaze, row.held("streak", Scalar), features.look)
    return _joined(_with_material(result), others)


def _with_material(geometry: Socket) -> Socket:
    return node("GeometryNodeSetMaterial", geometry, Material=INPUTS.socket("Material"))


def _joined(flakes: Socket, others: list[Socket]) -> Socket:
    return join(flakes, *others) if others else flakes


def _camera(view: Row) -> tuple[Vector, Vector]:
    """The eye and the gaze: as baked for the whole frame, or else those of the live camera."""
    gaze = node("FunctionNodeRotateVector", (0, 0, -1), CAMERA.socket("Rotation")).vector()
    is_baked = view.held("has_camera", Scalar) > 0
    eye = where(is_baked, view.held("eye", Vector), CAMERA.vector("Location"))
    return eye, where(is_baked, view.held("gaze", Vector), gaze)


def _cone(view: Row, row: Row) -> Vector:
    """The view cone for `may_be_seen`. Corner is the picture's diagonal over the lens's side."""
    lens = view.held("lens", Scalar) * INPUTS.scalar("Corner")
    blur = 1 / row.held("fps", Scalar) + row.held("streak", Scalar)
    return vector(maximum(-lens, 0), maximum(lens, 0), blur)


def _by_slot(view: Row, name: str, slot: Scalar, has_several: Condition) -> Vector:
    """Column `name` of each point's layer. With one layer it is a single value, and not a field."""
    values = [view.held(f"{name}{index}", Vector) for index in range(SLOTS)]
    chosen = node("GeometryNodeIndexSwitch", slot, *values, data_type="VECTOR").vector()
    return where(has_several, chosen, values[0])


def _sky(row: Row) -> Vector:
    return skyward(row.held("wind", Vector), row.held("fall_speed", Scalar))


def _ray_hits(target: Socket, start: Vector, direction: Vector | tuple[int, ...]) -> Condition:
    ray = {"Source_Position": start, "Ray_Direction": direction, "Ray_Length": 1e5}
    return node("GeometryNodeRaycast", target, **ray).condition()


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
    """Puts the Flake object on each point. An instance cannot fade, so it shrinks."""
    shape = node("GeometryNodeObjectInfo", INPUTS.socket("Flake")).socket("Geometry")
    box = node("GeometryNodeBoundBox", shape)
    scale = flake.size * flake.opacity / largest(box.vector("Max") - box.vector("Min"))
    pose = {"Rotation": flake.turn * vector(0.7, 1.3, 1), "Scale": scale}
    points = placed_in_world(points, flake.position)
    return node("GeometryNodeInstanceOnPoints", points, Instance=shape, **pose)
