"""Cuts a river's bed into the ground that has this modifier.

The curve is laid on the ground from above, so its own height does not matter. The bed falls all the
way from the higher end, and goes through any rise. It only ever lowers the ground.
"""

from bpy.types import NodeTree

from ...formula.maths import ceil, clamp, cross, dot, length, maximum, minimum, mix, unit, where
from ...formula.values import Index, Record, Scalar, Vector, vector
from ...physics.flow.channel import FREEBOARD, LEAST_SLOPE, bank_height
from ..building.builder import (
    INDEX,
    ON_BORDER,
    POSITION,
    TO_WORLD,
    Socket,
    attribute,
    capture,
    join,
    keep,
    node,
    on_domain,
    placed,
    placed_in_world,
    point_count,
    sample,
    store,
)
from ..building.groups import INPUTS, geometry_group, part
from ..water.refining import FACE_SIZE, refined

CHANNEL = "Waterworks Channel"  # the modifier's role
_DOUBLINGS = 12  # so that the course has at most 4,096 points
_POINTS_A_WIDTH = 12
_FACES_A_WIDTH = 11  # at least, once the ground is refined
_MOST_HALVINGS = 11
_BANKS = 0.62  # widths from the middle, at which the ground must hold the water in
# By eye: how much the width varies, how lumpy the bed is, and how round the top of a bank.
_WANDER, _LUMPS, _ROUNDING = 0.75, 0.55, 0.5
_LEAST_CUT = 0.01  # of the depth, by which a vertex is lowered if it counts as cut
_FAR_LARGER = 5  # times a loose part's area, from which what lies under it is the ground
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)
_IN_WORLD = node("FunctionNodeTransformPoint", POSITION, TO_WORLD).vector()
_BED = attribute("bed", Scalar)  # of each point of the course: the height of the bed's middle


class _Nearest(Record):
    bed: Scalar
    distance: Scalar  # in plan


def channel_group() -> NodeTree:
    return geometry_group(CHANNEL, _cut, Path="Object", Width="Float", Depth="Float")


def _cut() -> Socket:
    given, width, depth = INPUTS.socket("Geometry"), INPUTS.scalar("Width"), INPUTS.scalar("Depth")
    parts = node("GeometryNodeSeparateComponents", given)
    ground = placed(parts.socket("Mesh"), _IN_WORLD)
    course = _falling(_laid_on(ground, _path(), width, depth))
    ends = node("GeometryNodeInputMeshEdgeVertices")
    reach = on_domain(length(ends.vector("Position 1") - ends.vector("Position 2")), "EDGE")
    near = _nearest(course, POSITION)
    aside = maximum(near.distance - reach, 0)
    lowest = near.bed + depth * bank_height(aside * 1.5 / width)
    # Faces grow up the sides of a cutting, or a narrow stream through a hill would take millions.
    finest = maximum(width, aside) / _FACES_A_WIDTH
    is_coarse = (lowest < POSITION.z + reach + depth) & (finest < FACE_SIZE)
    ground = refined(ground, is_coarse, _MOST_HALVINGS)
    ground = node("GeometryNodeMergeByDistance", ground, ON_BORDER, Distance=1e-5)
    ground = _sparing_what_stands_on_it(ground, _lowered(course, POSITION, width, depth).z, depth)
    # What the ground's own nodes have scattered on it goes down with it.
    scattered = placed_in_world(
        parts.socket("Instances"), _lowered(course, _IN_WORLD, width, depth)
    )
    others = (parts.socket(name) for name in ("Curve", "Point Cloud", "Volume"))
    whole = join(*others, placed_in_world(ground, POSITION), scattered)
    return where(point_count(course) > 1, whole, given)


@part
def _sparing_what_stands_on_it(mesh: Socket, height: Scalar, depth: Scalar) -> Socket:
    """Lowers the mesh to `height`, but for loose parts that are over a far larger one.

    So a bridge or a rock that is joined to the ground stays, as an object of its own would.
    """
    island = node("GeometryNodeInputMeshIsland").output(0, Index)
    area = node("GeometryNodeAccumulateField", FACE_SIZE**2, island, domain="FACE").scalar("Total")
    mesh, held = capture(mesh, height, area)
    drop = POSITION.z - held[height]
    is_cut = drop > _LEAST_CUT * depth
    start = POSITION - _UP * (_LEAST_CUT * depth)
    rays = {"Attribute": held[area], "Source_Position": start, "Ray_Length": drop}
    below = node("GeometryNodeRaycast", keep(mesh, is_cut, "FACE"), **rays).scalar("Attribute")
    is_over = where(below > _FAR_LARGER * held[area], 1, 0)
    stays = node("GeometryNodeAccumulateField", is_over, island).scalar("Total") > 0
    return placed(mesh, where(stays, POSITION, POSITION - _UP * drop))


def _path() -> Socket:
    """Its first spline, in the world, and flat."""
    path = node("GeometryNodeObjectInfo", INPUTS.socket("Path"))
    curve = node("GeometryNodeSeparateComponents", path.socket("Geometry")).socket("Curve")
    curve = node("GeometryNodeCurveToMesh", keep(curve, INDEX < 0.5, "CURVE"))
    place = node("FunctionNodeTransformPoint", POSITION, path).vector()
    return node("GeometryNodeMeshToCurve", placed(curve, place * _PLAN))


@part
def _laid_on(ground: Socket, path: Socket, width: Scalar, depth: Scalar) -> Socket:
    """The points of the course that are over the ground, each with a bed deep enough there."""
    count = ceil(node("GeometryNodeCurveLength", path).scalar() * _POINTS_A_WIDTH / width)
    points = node("GeometryNodeCurveToPoints", path, Count=clamp(count, 2, 1 << _DOUBLINGS))
    bounds = node("GeometryNodeBoundBox", ground)
    top, bottom = bounds.vector("Max").z + 1, bounds.vector("Min").z - 1
    aside = cross(points.vector("Tangent"), _UP) * (_BANKS * width)
    middle, *banks = (
        node("GeometryNodeRaycast", ground, Source_Position=start, Ray_Length=top - bottom)
        for start in (POSITION + _UP * top + aside * side for side in (0, -1, 1))
    )
    own = middle.vector("Hit Position").z
    left, right = (where(e.condition("Is Hit"), e.vector("Hit Position").z, own) for e in banks)
    bed = minimum(own, minimum(left, right) - depth * (1 + FREEBOARD))
    return store(keep(points, middle.condition("Is Hit")), ww_bed=bed)


@part
def _falling(course: Socket) -> Socket:
    """From its higher end, with each point's bed lower than all before it."""
    last = point_count(course) - 1
    is_reversed = sample(course, _BED, 0) + 1e-3 < sample(course, _BED, last)
    index = where(is_reversed, last - INDEX, INDEX)
    drop = length(sample(course, POSITION, 1) - sample(course, POSITION, 0)) * LEAST_SLOPE * INDEX
    course = store(
        placed(course, sample(course, POSITION, index)), ww_bed=sample(course, _BED, index) + drop
    )
    for doubling in range(_DOUBLINGS):
        earlier = sample(course, _BED, maximum(INDEX - 2**doubling, 0))
        course = store(course, ww_bed=minimum(_BED, earlier))
    return store(course, ww_bed=_BED - drop)


@part
def _nearest(course: Socket, place: Vector) -> _Nearest:
    plan, last = place * _PLAN, point_count(course) - 1
    index = node("GeometryNodeSampleNearest", course, plan).scalar()
    before, own, after = (clamp(index + step, 0, last) for step in (-1, 0, 1))
    run = sample(course, POSITION, after) - sample(course, POSITION, before)
    offset = plan - sample(course, POSITION, own)
    along = clamp(2 * dot(offset, unit(run)) / length(run), -0.5, 0.5)
    other = sample(course, _BED, where(along > 0, after, before))
    return _Nearest(mix(sample(course, _BED, own), other, abs(along)), length(offset))


@part
def _lowered(course: Socket, place: Vector, width: Scalar, depth: Scalar) -> Vector:
    def noise(size: float) -> Scalar:
        return node("ShaderNodeTexNoise", place * _PLAN / (size * width), Scale=1).scalar() - 0.5

    near = _nearest(course, place)
    aside = near.distance * 2 / width * (1 + _WANDER * noise(1.1))
    bed = near.bed + depth * (bank_height(aside) + _LUMPS * noise(0.3) * minimum(0.3 + aside, 1))
    lower = node("ShaderNodeMath", place.z, bed, _ROUNDING * depth, operation="SMOOTH_MIN").scalar()
    return vector(place.x, place.y, lower)
