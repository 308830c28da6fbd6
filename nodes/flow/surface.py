"""The mesh of a flowing water, from one frame as physics/flow/frames.py packs it.

It has a vertex on each cell. Renders divide that, and add the waves that are finer than a cell.
Those follow from the time alone, so a river that is stored once still moves. Their sizes are fitted
by eye.
"""

from ...formula.maths import (
    ceil,
    clamp,
    floor,
    fract,
    length,
    maximum,
    minimum,
    mix,
    saturate,
    sqrt,
    where,
)
from ...formula.values import Record, Scalar, Vector, scalar, vector
from ...physics.flow.frames import (
    CELLS,
    FLAG_LEVELS,
    FLOW_LEVELS,
    FLOW_STEP,
    HIGHEST_WAVE,
    MERGED_BIT,
    SHOWN_BIT,
    WHITE_LEVELS,
    Head,
    Plane,
    Slot,
)
from ...physics.flow.lattice import TILE
from ..building.builder import (
    IN_VIEWPORT,
    INDEX,
    ON_BORDER,
    POSITION,
    PREFIX,
    TO_LOCAL,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    on_domain,
    placed,
    placed_in_world,
    sample,
    store,
)
from ..building.groups import INPUTS, part
from ..field import between, field_in, number
from ..slow_motion import SOCKETS, STRETCH
from ..water import ripples
from ..water.refining import FACE_SIZE, refined
from . import falls
from .falls import SECONDS

# `Faces` is the most that a render's surface is divided into.
FLOW_SOCKETS = {"Flow": "Object", "Fall_Material": "Material", "Faces": "Float", **SOCKETS}
_VIEWPORT_CELLS = 250_000  # above which viewports show every other one
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)
_FOAM, _AIR, _DEPTH = (attribute(name, Scalar) for name in ("foam", "air", "depth"))
_FLOW = attribute("flow", Vector)
_MERGED = attribute("merged", Scalar)  # 1 in another water, and later how clear it is there
_WAVE, _SINE = attribute("wave", Scalar), attribute("sine", Scalar)  # of the standing waves
_IS_ON_THE_EDGE = on_domain(where(ON_BORDER, 1, 0), "EDGE") > 0  # of a vertex


class _Cell(Record):
    level: Scalar
    depth: Scalar
    flow: Vector
    white: Vector  # its foam, the root of its waves' share of the highest, and their sine
    merged: Scalar  # 1 in another water


def flowing_water() -> Socket:
    field = field_in("Flow")
    cell = number(field, Head.CELL)
    coarse = _faded_into_others(_cells(field))
    mesh = _roughened(_divided(coarse, INPUTS.scalar("Faces"), cell), cell)
    finest = ripples.finest_cell(ripples.FIELD, FACE_SIZE, 1.5 * cell)
    finer = node(
        "GeometryNodeMergeByDistance",
        refined(mesh, 2 * finest < FACE_SIZE, 3),
        ON_BORDER,
        Distance=1e-5,
    )
    anywhere = ripples.finest_cell(ripples.FIELD, scalar(1e9), scalar(0))
    is_rippled = sample(coarse, anywhere, 0) < cell / 2  # one value, as a mesh's switch needs
    mesh = where(IN_VIEWPORT, mesh, where(is_rippled, finer, mesh))
    mesh, held = capture(mesh, _FLOW, POSITION)
    mesh = ripples.rippled(mesh, ripples.FIELD, POSITION, held[_FLOW], vector(0, 0, 0))
    mesh = placed(mesh, mix(held[POSITION], POSITION, _offshore(cell)))
    mesh = where(IN_VIEWPORT, mesh, store(mesh, velocity=_FLOW * (1 / STRETCH)))
    mesh = store(mesh, ww_stir=_FLOW + _UP * SECONDS, ww_ripples=POSITION * _PLAN + _UP * SECONDS)
    for name in ("wave", "sine", "calm"):
        mesh = node("GeometryNodeRemoveAttribute", mesh, Name=PREFIX + name)
    mesh = node("GeometryNodeSetShadeSmooth", placed_in_world(mesh, POSITION))
    mesh = node("GeometryNodeSetMaterial", mesh, Material=INPUTS.socket("Material"))
    in_the_air = falls.in_the_air(field, coarse, number(field, Head.SPLASH), STRETCH)
    in_the_air = node(
        "GeometryNodeSetMaterial", in_the_air, Material=INPUTS.socket("Fall Material")
    )
    in_the_air = node("GeometryNodeGeometryToInstance", in_the_air)
    whole = join(mesh, node("GeometryNodeSetInstanceTransform", in_the_air, Transform=TO_LOCAL))
    dry = node(
        "GeometryNodeSetMaterial",
        keep(node("GeometryNodeMeshGrid"), INDEX < 0),
        Material=INPUTS.socket("Material"),
    )
    return where(number(field, Head.TILES) > 0, whole, dry)


def _slot(field: Socket, tile: Scalar, which: Scalar | int) -> Scalar:
    return number(field, tile * len(Slot) + (which + len(Head)))


def _corner_of(field: Socket, tile: Scalar) -> Vector:
    """In tiles."""
    return vector(_slot(field, tile, Slot.X), _slot(field, tile, Slot.Y), 0)


def _remainder(value: Scalar, divisor: float) -> Scalar:
    return fract(value / divisor) * divisor


def _flag(packed: Scalar, bit: int) -> Scalar:
    return floor(_remainder(packed, 2 * bit) / bit)


@part
def _cells(field: Socket) -> Socket:
    """In the world. Each tile is a grid that reaches to the first cells of the next ones."""
    tiles, cell = number(field, Head.TILES), number(field, Head.CELL)
    stride = where(IN_VIEWPORT & (tiles * CELLS > _VIEWPORT_CELLS), 2, 1)
    seeds, own = capture(node("GeometryNodePoints", tiles - 1, (TILE / 2, TILE / 2, 0)), INDEX + 1)
    grid = node("GeometryNodeMeshGrid", TILE, TILE, TILE / stride + 1, TILE / stride + 1)
    mesh = node(
        "GeometryNodeRealizeInstances", node("GeometryNodeInstanceOnPoints", seeds, Instance=grid)
    )
    tile, shown = own[INDEX + 1], scalar(1)
    for x, y in ((-1, -1), (1, -1), (-1, 1), (1, 1)):  # each of the cells' faces that a face covers
        at = floor(POSITION + vector(x, y, 0) * (stride / 4))
        flags = _plane(field, tile * CELLS + at.x * TILE + at.y, Plane.WHITE)
        shown = minimum(shown, _flag(flags, SHOWN_BIT))
    mesh, within = keep(mesh, shown > 0.5, "FACE"), floor(POSITION + 0.5)
    now = _cell_at(field, tile, within)
    plan = (_corner_of(field, tile) * TILE + within + 0.5 * _PLAN) * cell

    def filled(at: _Cell) -> Socket:
        made, held = capture(mesh, plan + _UP * at.level, at.depth, at.flow, at.white, at.merged)
        foam, root, sine = held[at.white]
        made = store(made, ww_depth=held[at.depth], ww_flow=held[at.flow], ww_foam=foam)
        made = store(made, ww_wave=root * root * (HIGHEST_WAVE * cell), ww_sine=2 * sine - 1)
        made = store(made, ww_merged=held[at.merged], ww_calm=scalar(0))
        return placed(made, held[plan + _UP * at.level])

    mesh = where(between(field).x > 0.001, filled(_blended(field, tile, within, now)), filled(now))
    return node("GeometryNodeMergeByDistance", mesh, ON_BORDER, Distance=cell / 100)


def _plane(field: Socket, index: Scalar, plane: Plane) -> Scalar:
    first = number(field, Head.FIRST_CELL) + number(field, Head.TILES) * (CELLS * plane)
    return number(field, index + first)


@part
def _cell_at(field: Socket, tile: Scalar, within: Vector) -> _Cell:
    """`within` runs to a whole tile, where it is in the next."""
    x, y, _ = floor(within / TILE)
    tile = where(x + y > 0.5, _slot(field, tile, x + 2 * y + Slot.Y), tile)
    index = tile * CELLS + (within.x - x * TILE) * TILE + within.y - y * TILE
    level, bed, flow, white = (_plane(field, index, each) for each in Plane)
    steps = vector(floor(flow / FLOW_LEVELS), _remainder(flow, FLOW_LEVELS), FLOW_LEVELS / 2)
    parts = floor(white / (vector(WHITE_LEVELS**2, WHITE_LEVELS, 1) * FLAG_LEVELS))
    shares = fract(parts / WHITE_LEVELS) * (WHITE_LEVELS / (WHITE_LEVELS - 2))
    velocity, merged = (steps - FLOW_LEVELS / 2) * FLOW_STEP, _flag(white, MERGED_BIT)
    return _Cell(level, maximum(level - bed, 0), velocity, shares, merged)


@part
def _blended(field: Socket, tile: Scalar, within: Vector, now: _Cell) -> _Cell:
    """In slow motion, toward the later frame, wherever that has the same cell."""
    later, corner = store(field, ww_numbers=attribute("later", Scalar)), _corner_of(field, tile)
    tiles = node("GeometryNodePoints", number(later, Head.TILES) - 1, _corner_of(later, INDEX + 1))
    twin = node("GeometryNodeSampleNearest", tiles, corner).scalar() + 1
    then = _cell_at(later, twin, within)
    is_there = (length(_corner_of(later, twin) - corner) < 0.5) & (abs(then.level) > 0)
    share = where(is_there, between(field).x, 0)
    heights = mix(now.level, then.level, share), mix(now.depth, then.depth, share)
    moving = mix(now.flow, then.flow, share), mix(now.white, then.white, share)
    return _Cell(*heights, *moving, now.merged)


def _blurred(value: Scalar, times: Scalar) -> Scalar:
    return node("GeometryNodeBlurAttribute", value, times).scalar()


@part
def _faded_into_others(mesh: Socket) -> Socket:
    """Over another water it lies flat and turns clear. Sunk to the bed, it then tints nothing."""
    is_met = node("GeometryNodeAttributeStatistic", mesh, Attribute=_MERGED).scalar("Max") > 0
    own = _blurred(where(_DEPTH > 0, 1 - _MERGED, 0), scalar(40))
    clear = where(_IS_ON_THE_EDGE, 1, saturate(1.15 - 1.7 * sqrt(own)))
    faded = store(mesh, ww_calm=saturate(2 * _blurred(_MERGED, scalar(8))))
    faded = store(faded, ww_merged=_MERGED * clear)
    faded = node("GeometryNodeSetPosition", faded, Offset=_UP * (-_DEPTH * _MERGED**8))
    return where(is_met, faded, mesh)


def _offshore(cell: Scalar) -> Scalar:
    """0 at the waterline, where a wave would lift the mesh's own edge out of the ground.

    So too over another water, under which a trough would dip.
    """
    return saturate(_DEPTH / (0.2 * cell)) * (1 - attribute("calm", Scalar))


@part
def _divided(mesh: Socket, most: Scalar, cell: Scalar) -> Socket:
    """As often as there are faces to spare. The blur takes the cells' corners off the waterline."""
    mesh = store(mesh, ww_air=0.9 * _blurred(_FOAM, scalar(3)) ** 1.5)
    # The edge that lies under the ground must stay there after the blur.
    is_hidden = _IS_ON_THE_EDGE & (_DEPTH < 1e-6)
    sunk = node("GeometryNodeSetPosition", mesh, is_hidden, Offset=_UP * (-0.4 * cell))
    faces = node("GeometryNodeAttributeDomainSize", mesh).scalar("Face Count")
    spare = node("ShaderNodeMath", most / (faces + 1), 4, operation="LOGARITHM").scalar()
    level = clamp(floor(spare), 0, 3)
    finer, times = node("GeometryNodeSubdivideMesh", sunk, level), ceil(0.6 * scalar(4) ** level)
    finer = store(finer, ww_sine=_blurred(_SINE, times), ww_foam=_blurred(_FOAM, times))
    finer = placed(finer, POSITION * _PLAN + _UP * _blurred(POSITION.z, times))
    return where(IN_VIEWPORT, mesh, finer)


@part
def _roughened(mesh: Socket, cell: Scalar) -> Socket:
    """Waves stand behind rocks, and boils and clots of foam ride on the flow."""
    size, speed = sqrt(cell * 0.2), length(_FLOW)
    # A fast, thin sheet tumbles, as at the front of a flood.
    tumbling = saturate(speed - 1.2) * saturate(1.5 - _DEPTH / (0.3 * size))
    mesh = store(mesh, ww_foam=maximum(_FOAM, 0.5 * tumbling))
    fading = _offshore(cell)
    chop = minimum(0.011 * minimum(speed, 2) ** 2, 0.15 * _DEPTH)
    standing = _noise(POSITION * _PLAN / (3.3 * size) + _UP * (0.35 * SECONDS), 0)
    riding, clots = (
        _riding(POSITION * _PLAN / (each * size), _FLOW / (each * size), sqrt(1.7 * each * size))
        for each in (2.1, 0.55)
    )
    # Short waves can be only so steep. What they cannot take goes into longer ones.
    short = minimum(_WAVE, 0.35 * size)
    swell = _noise(POSITION * _PLAN / (9 * size) + _UP * (0.25 * SECONDS + 9), 0)
    lift = 0.6 * _WAVE * _SINE * (1 + 0.5 * standing) + 0.35 * (_WAVE - short) * swell
    lift += 0.3 * (short + chop) * standing
    lift += (0.25 * short + 0.45 * chop + 0.2 * size * _FOAM) * riding
    lift += (0.17 * size * _FOAM + 0.06 * short) * (0.6 * clots + 0.6 - abs(clots))  # in ridges
    # Its edge runs ahead in fingers, between which it is under the ground.
    lift = lift * fading - 0.12 * size * tumbling * maximum(riding + 0.5 * clots, 0)
    mesh, held = capture(mesh, lift, 0.26 * riding + 0.2 * clots)
    # Crests break, and troughs are clear. Even the thickest foam has holes.
    steep = saturate(held[lift] / (0.5 * size + _WAVE) - 0.3) * saturate(_WAVE / (0.2 * size))
    foam = _FOAM * maximum(1 + held[0.26 * riding + 0.2 * clots], 0.15)
    foam = minimum(foam + 0.4 * steep * saturate(5 * _FOAM), 0.9) * 0.9
    slope = minimum(0.015 + 0.04 * speed + 0.3 * _WAVE / size, 0.2)
    mesh = store(mesh, ww_foam=foam, ww_chop=vector(size, size, slope * slope))
    mesh = store(mesh, ww_depth=maximum(_DEPTH, 1e-4))
    return node("GeometryNodeSetPosition", mesh, Offset=_UP * held[lift])


def _noise(at: Vector, detail: Scalar | float) -> Scalar:
    """With a deviation of about 1."""
    return (
        node("ShaderNodeTexNoise", at, Scale=1, Detail=detail, Roughness=0.55).scalar() - 0.5
    ) * 8.5


@part
def _riding(at: Vector, flow: Vector, period: Scalar) -> Scalar:
    """Two copies of a noise ride the flow by turns. Each starts afresh while it has no weight."""
    clock = SECONDS / period + 0.12 * _noise(at / 5, 0)
    total, squares = scalar(0), scalar(0)
    for lag in (0, 0.5):
        phase = fract(clock + lag)
        weight, shifted = 1 - abs(2 * phase - 1), at - flow * ((phase - 0.5) * period)
        renewed = _UP * (3.7 * floor(clock + lag) + 50 * lag + 0.8 * phase)
        total += weight * _noise(shifted + renewed, where(IN_VIEWPORT, 0, 2))
        squares += weight * weight
    return total / sqrt(squares)
