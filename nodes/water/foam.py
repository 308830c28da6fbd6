"""Shades the attribute `ww_foam`: a raft of bubbles at 1, whose holes grow until it is lace."""

from ...formula.maths import maximum, minimum, mix, saturate, sqrt, unit
from ...formula.values import Record, Scalar, Vector, vector
from ..building.builder import PREFIX, node
from ..building.groups import part
from ..building.shading import SURFACE, scalar_attribute

FOAM = scalar_attribute(PREFIX + "foam")
# To a metre
_STREAKS, _PATCHES, _HOLES, _PORES, _BUBBLES = 0.3, 0.9, 3.2, 12.0, 70.0


class Foam(Record):
    cover: Scalar  # the share of the water that it hides
    color: Vector
    normal: Vector


@part
def foam_at(place: Vector, scale: Scalar, amount: Scalar) -> Foam:
    """The pattern stays with the x and y of `place`. `scale` shrinks it, for a small vessel."""
    plan = place / scale
    flat = {"noise_dimensions": "2D", "Roughness": 0.62}
    drift = node("ShaderNodeTexNoise", plan, Scale=_PATCHES, Detail=4, **flat).vector(1) - 0.5
    warped = plan + drift * 0.55

    # Foam is uneven at every scale, which is all that shows of its pattern from afar.
    foam = saturate(amount)
    veins = node("ShaderNodeTexNoise", warped, Scale=_STREAKS, Detail=2, **flat).scalar()
    uneven = drift.z * 2.4 + maximum(0.6 - 8 * abs(veins - 0.5), -0.65)
    amount = saturate(foam * (1 + uneven * (1 - foam * foam)))
    holes = _from_centres(warped, _HOLES)
    pores = (
        1.35 * node("ShaderNodeTexVoronoi", warped, Scale=_PORES, voronoi_dimensions="2D").scalar()
    )
    bubbles = node("ShaderNodeTexVoronoi", plan, Scale=_BUBBLES, voronoi_dimensions="2D")
    rim = bubbles.scalar()

    # Each hole opens round a centre, until only webs are left between neighbours.
    web = minimum(holes + 0.12 * pores, pores + 0.25 * holes + 0.1) + (rim - 0.45) * 0.12
    thickness = web - 1.12 * (1 - amount) + 0.05
    cover = saturate(thickness * 2.6) * (0.7 + 0.3 * saturate(rim + thickness * 0.6))
    # Bubbles under the surface cloud the holes.
    cover = mix(0.22 * amount * amount, 1, cover) * saturate(amount * 12)

    lumps = drift * 0.8 + (bubbles.vector("Color") - 0.5) * 0.22
    normal = SURFACE.vector("Normal") + lumps * vector(1, 1, 0)
    white = mix(vector(0.62, 0.74, 0.76), vector(0.86, 0.88, 0.88), sqrt(saturate(thickness)))
    return Foam(cover, white, unit(normal))


def _from_centres(place: Vector, scale: float) -> Scalar:
    """0 at the centre of a cell and about 1 at its walls, in contours that start round."""
    cells = {"Scale": scale, "voronoi_dimensions": "2D"}
    centre = node("ShaderNodeTexVoronoi", place, **cells).scalar()
    wall = node("ShaderNodeTexVoronoi", place, feature="DISTANCE_TO_EDGE", **cells).scalar()
    return 0.7 * centre / (centre + wall + 1e-4) + 0.42 * centre
