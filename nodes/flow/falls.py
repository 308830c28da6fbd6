"""What a flow throws into the air: the sheets of its falls, their drops, and the froth of rapids.

Each drop flies the same arc again and again, from a start that the time alone decides, so none is
stored. Sizes and counts are fitted by eye.
"""

from ...formula.maths import (
    cross,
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
)  # fmt: skip
from ...formula.values import Index, Record, Scalar, Vector, vector
from ...physics.flow.falls import Fall
from ...physics.flow.frames import Head
from ..building.builder import (
    IN_VIEWPORT,
    INDEX,
    POSITION,
    Socket,
    attribute,
    capture,
    join,
    node,
    placed,
    store,
)  # fmt: skip
from ..building.drops import VELOCITY, as_drops, clump_of, repeated
from ..building.groups import part
from ..field import number

SECONDS = node("GeometryNodeInputSceneTime").scalar()
_LAYERS = 3  # of a sheet, from its front to its back
_MOST_DROPS, _MOST_FROTH = 150_000, 150_000
_CLUMP = 48  # drops that are thrown together, as a tongue of spray
_SHED_SCATTER = vector(0.1, 0.1, 0.8)  # m/s, which draws a falling clump out into a strand
_IN_VIEWPORTS = 0.03  # the share of those that they show
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)


class _Lip(Record):
    place: Vector
    velocity: Vector
    width: Scalar
    depth: Scalar
    drop: Scalar
    foam: Scalar
    gravity: Scalar
    seconds: Scalar  # that its water falls for
    seed: Scalar


def in_the_air(field: Socket, surface: Socket, splash: Scalar, stretch: Scalar) -> Socket:
    """In the world. `surface` has a vertex on each cell."""
    share = splash * where(IN_VIEWPORT, _IN_VIEWPORTS, 1)
    falling = join(_fall_sheets(field), _fall_drops(field, share))
    falling = where(number(field, Head.FALLS) > 0, falling, node("GeometryNodePoints", 0))
    whole = where(IN_VIEWPORT, falling, join(falling, _froth(field, surface, splash)))
    return store(whole, velocity=VELOCITY * (1 / stretch))


def _seed_at(place: Vector, cell: Scalar) -> Scalar:
    """It stays with a cell from frame to frame."""
    x, y, _ = floor(fract(place / (cell * 509) + 1e-4) * 1018)
    return x * 1024 + y


@part
def _lip(field: Socket, row: Scalar) -> _Lip:
    first, gravity = number(field, Head.FIRST_FALL) + row * len(Fall), number(field, Head.GRAVITY)
    x, y, z, u, v, width, depth, drop, foam = (number(field, first + each) for each in Fall)
    place, seconds = vector(x, y, z), sqrt(2 * drop / gravity)
    seed = _seed_at(place, number(field, Head.CELL))
    return _Lip(place, vector(u, v, 0), width, depth, drop, foam, gravity, seconds, seed)


@part
def _fall_sheets(field: Socket) -> Socket:
    """A ribbon for each stretch of lip and each layer. They part into ropes as they fall."""
    count, cell = number(field, Head.FALLS), number(field, Head.CELL)
    seeds = node("GeometryNodePoints", count * where(IN_VIEWPORT, 1, _LAYERS), (0, 0, 0))
    seeds, own = capture(seeds, INDEX)
    grid = node("GeometryNodeMeshGrid", 1, 1, where(IN_VIEWPORT, 2, 5), where(IN_VIEWPORT, 9, 40))
    mesh = node(
        "GeometryNodeRealizeInstances", node("GeometryNodeInstanceOnPoints", seeds, Instance=grid)
    )
    layer = floor((own[INDEX] + 0.5) / count)
    lip, back = _lip(field, own[INDEX] - layer * count), layer / (_LAYERS - 1)
    across, down, speed = POSITION.x, POSITION.y + 0.5, length(lip.velocity)
    ahead = unit(lip.velocity)
    side = cross(ahead, _UP) * (across * maximum(1.25 * lip.width, 0.6 * cell))
    age = mix(-1.3 * cell / speed, 1.04 * lip.seconds, down)
    fallen = 0.5 * lip.gravity * maximum(age, 0) ** 2
    # The pattern stays with the water that left the lip at one place and time.
    left = (lip.place + side) * _PLAN + vector(layer * 7.3, 0, SECONDS - age)
    ropes, lumps = (
        node("ShaderNodeTexNoise", left * scale, Scale=1, Detail=2).vector("Color") - 0.5
        for scale in (vector(2.1, 2.1, 0.5), vector(6, 6, 7))
    )
    stray = (ropes * 0.85 + lumps * 0.4) * _PLAN * sqrt(fallen) * minimum(sqrt(fallen), 0.6)
    thrown = lip.velocity * (age * (1 - 0.3 * back * saturate(10 * age)))
    place = (
        lip.place + side + thrown + stray - _UP * (fallen + 0.8 * back * lip.depth + 0.02 * cell)
    )
    # A sheet stays glassy for a few times its own depth.
    froth = 0.7 * lip.foam + fallen / (0.3 + 4 * lip.depth) + 0.1 * back
    body = saturate(0.3 + 2.2 * sqrt(lip.depth * speed) - 0.06 * sqrt(fallen))
    mesh = store(mesh, ww_froth=froth, ww_opacity=body, ww_pattern=left)
    mesh = store(mesh, velocity=lip.velocity - _UP * (lip.gravity * maximum(age, 0)))
    return node("GeometryNodeSetShadeSmooth", placed(mesh, place))


@part
def _fall_drops(field: Socket, share: Scalar) -> Socket:
    """Some are shed on the way down, and the rest thrown up from below, or drift as mist."""
    seeds, own = capture(node("GeometryNodePoints", number(field, Head.FALLS)), INDEX)
    lip = _lip(field, own[INDEX])
    power = lip.width * sqrt(lip.depth * length(lip.velocity) * lip.drop) * sqrt(lip.drop)
    points, rank = repeated(seeds, 26_000 * power * share, _MOST_DROPS * share)
    clump, own_luck = clump_of(rank, _CLUMP), random(rank, lip.seed + 5)
    luck, lead = random(clump, lip.seed), 1 - 0.7 * own_luck.x**2
    is_shed, is_mist = luck.x < 0.22, luck.x > 0.66
    landing = lip.place + lip.velocity * lip.seconds - _UP * lip.drop
    burst = lip.gravity * lip.seconds * (0.18 + 0.5 * luck.y**3)
    life = where(is_shed, lip.seconds, where(is_mist, 1.6 + lip.seconds, 2 * burst / lip.gravity))
    age, chance = _flight(clump_of(rank, where(is_mist, 1, _CLUMP)), lip.seed, life)
    scatter = random(rank, lip.seed + 7) - 0.5
    side = cross(unit(lip.velocity), _UP) * (lip.width * (luck.z - 0.5))
    outward = (chance * length(chance) * 2.6 + unit(lip.velocity) * 0.25) * _PLAN
    thrown = (outward * 0.7 + _UP + scatter * 0.16) * (burst * lead)
    launch = where(is_shed, lip.velocity + outward * 0.5 + scatter * _SHED_SCATTER, thrown)
    start = where(is_shed, lip.place - _UP * (lip.depth * luck.y), landing + chance * _PLAN * 0.4)
    flown = start + side + (launch - _UP * (0.5 * lip.gravity * age)) * age
    drift = (outward * 1.1 + _UP * (0.12 + 1.3 * own_luck.y**3)) * (0.55 * sqrt(lip.drop))
    place = where(is_mist, start + side + drift * sqrt(age), flown)
    size = where(is_mist, 0.002 * saturate(3 - 3 * age / life), 0.0035 + 0.009 * own_luck.z**5)
    radius = size * sqrt(maximum(lip.drop / 3, 0.05)) * saturate(5 * age / life)
    velocity = where(is_mist, drift * 0.5, launch - _UP * (lip.gravity * age))
    return as_drops(points, place, velocity, radius)


@part
def _froth(field: Socket, surface: Socket, splash: Scalar) -> Socket:
    """Drops hop where the water is both white and rough."""
    cell, gravity = number(field, Head.CELL), number(field, Head.GRAVITY)
    foam, flow = attribute("foam", Scalar), attribute("flow", Vector)
    rise = sqrt(gravity * (2.2 * attribute("wave", Scalar) + 0.02))
    seeds = node("GeometryNodeMeshToPoints", surface, foam > 0.3)
    points, rank = repeated(seeds, (foam - 0.25) * rise * (150 * splash), _MOST_FROTH * splash)
    seed, clump = _seed_at(POSITION, cell), clump_of(rank, _CLUMP)
    luck = random(rank, seed + 5)
    life = 2 * rise * (0.5 + 1.1 * random(clump, seed).x ** 3) / gravity
    age, chance = _flight(clump, seed, life)
    thrown = chance * _PLAN * 1.3 + _UP + (random(rank, seed + 7) - 0.5) * 0.25
    launch = flow * 0.6 + thrown * (life * gravity / 2 * (1 - 0.6 * luck.x**2))
    place = POSITION + chance * _PLAN * cell + (launch - _UP * (0.5 * gravity * age)) * age
    radius = sqrt(cell / 0.15) * (0.002 + 0.009 * luck.y**5)
    return as_drops(points, place, launch - _UP * (gravity * age), radius)


def _flight(rank: Index, seed: Scalar, life: Scalar) -> tuple[Scalar, Vector]:
    """A drop's age, and three numbers about 0 that are new for each of its flights."""
    clock = SECONDS / life + random(rank, seed + 1).x
    return fract(clock) * life, random(rank, seed + 2 + fract(floor(clock) / 64) * 64) - 0.5
