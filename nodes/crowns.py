"""The crowns and droplets of what has just landed, as a mesh in the world."""

from ..formula.maths import across, floor, fract, length, minimum, mix, random, unit, where
from ..formula.values import Index, Scalar, Vector, from_leaves, vector
from ..physics.crowns import TEETH, Landing, crown_life, crown_point, shed_droplet, vigour
from .building.builder import POSITION, PREFIX, Socket, attribute, join, keep, node, placed, store
from .building.drops import VELOCITY, balls, clump_of
from .building.groups import part

_COLUMNS, _ROWS = 8 * TEETH + 1, 25  # vertices round a crown, and over its wall
_SPREAD, _FLATTENED = 1.9, 0.15  # a stream's crown over a drop's, in width and in height. By eye
_FINE = 0.4  # the radius of fine spray, over that of a tooth's droplet. By eye
_WALL = 0.5  # of a drop's radius: how thick its crown is, for the tint
_LANDING = from_leaves(Landing, lambda name, kind: attribute(f"landing_{name}", kind))
_SEED, _SIZE = attribute("landing_seed", Scalar), attribute("size", Scalar)


@part
def splashes(
    points: Socket, landing: Landing, seed: Scalar, is_a_drop: Scalar, gravity: Vector
) -> Socket:
    """Where `is_a_drop` is 0, a point stands for part of a stream, whose crown lies flat.

    The mesh keeps the points' attributes, and has `velocity` in m/s.
    """
    members = {f"{PREFIX}landing_{name}": landing.member(name) for name in Landing.members}
    points = store(points, **members, ww_landing_seed=floor(fract(seed) * 1e5))  # type: ignore[arg-type]
    points = keep(points, vigour(_LANDING) > 0.05)
    standing = keep(points, crown_life(_LANDING) > _LANDING.age)
    return join(_crowns(standing, is_a_drop), _droplets(points, is_a_drop, gravity))


def _crowns(points: Socket, is_a_drop: Scalar) -> Socket:
    grid = node("GeometryNodeMeshGrid", 1, 2, _COLUMNS, _ROWS)
    grid = node("GeometryNodeSetShadeSmooth", store(grid, ww_on_a_crown=POSITION))
    mesh = node("GeometryNodeInstanceOnPoints", points, Instance=grid)
    mesh, (turns, over, _) = (
        node("GeometryNodeRealizeInstances", mesh),
        attribute("on_a_crown", Vector),
    )
    turns, stage = turns + 0.5, _LANDING.age / crown_life(_LANDING)
    tooth = random(clump_of(turns * TEETH, 1), _SEED).x
    offset = crown_point(_LANDING, stage, turns, -over, tooth) - _LANDING.place
    aside = across(offset, unit(_LANDING.rebound))
    uneven = (
        0.5 + node("ShaderNodeTexNoise", unit(aside) + fract(_SEED / 97) * 50, Scale=2.2).scalar()
    )
    spread = minimum(_SPREAD * uneven, _LANDING.room / length(aside))
    flattened = aside * spread + (offset - aside) * _FLATTENED
    mesh = placed(mesh, _LANDING.place + mix(flattened, offset, is_a_drop))
    return store(mesh, ww_path=_WALL * _LANDING.radius, velocity=vector(0, 0, 0))


def _droplets(points: Socket, is_a_drop: Scalar, gravity: Vector) -> Socket:
    """One for each tooth. As many again are fine spray, which is seen only once it flies."""
    points = node("GeometryNodeDuplicateElements", points, Amount=2 * TEETH)
    rank = points.output(1, Index)
    is_on_a_tooth = (is_a_drop > 0) & (rank < TEETH)
    turns = (rank + where(is_on_a_tooth, 0.5, random(rank, _SEED + 1).x)) / TEETH
    droplet = shed_droplet(_LANDING, turns, random(rank, _SEED), gravity)
    size = droplet.radius * where(rank < TEETH, 1, _FINE)
    points = store(placed(points, droplet.place), velocity=droplet.velocity, ww_size=size)
    is_seen = (_SIZE > 0) & (is_on_a_tooth | (length(VELOCITY) > 0))
    return balls(keep(points, is_seen), _SIZE, 2)
