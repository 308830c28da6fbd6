"""Describes a vessel's surface as nodes take it. See `Contents` in frames.py."""

import numpy as np

from ..arrays import Array, cross, length, unit
from ..liquids import Liquid
from ..water.basin import GRID_MARGIN, meniscus
from .interior import Interior, Section
from .outflow import mouth_radius, placed_rim
from .slosh import Slosh
from .stirring import Stirring

_LEVEL = 1e-6  # rad


def surface_contents(
    interior: Interior,
    pose: Array,
    section: Section,
    slosh: Slosh,
    stirring: Stirring,
    liquid: Array,
    rate: Array,
    volume: float,
) -> dict[str, Array | float]:
    """`rate` is in the world: its rise along the normal, and the change of its slope."""
    axes, up, rim = pose[:3, :3], slosh.normal, interior.rim
    along = unit(max(3 * cross(up, cross(axes[:, 0], up)), cross(axes[:, 1], up), key=length))
    surface = np.array([along, cross(up, along), up])  # its axes, as rows
    to_surface = surface @ axes
    to_own = np.linalg.inv(to_surface)
    corners = (interior.corners - section.pivot) @ to_surface.T
    offset = (corners.min(axis=0) + corners.max(axis=0)) / 2
    sides = np.ptp(corners, axis=0)[:2, None] * GRID_MARGIN * to_own.T[:2]
    if abs(to_surface[2, :2]).max() < _LEVEL * to_surface[2, 2]:  # the square of a vessel at rest
        offset, sides = to_surface @ (section.pivot * (-1, -1, 0)), np.eye(3) * interior.basin.size
        sides[1] *= np.sign(np.linalg.det(axes))

    # Nodes cut the lining at the surface, so that of a brimful vessel shows just under the lid.
    lid = rim.crest * (1, 1, 0) + (0, 0, interior.basin.height)
    over = (lid - section.pivot) @ to_surface[2]
    offset[2] = min(over.max(), 0) * (to_surface[2, 2] > 0.99 * length(to_surface[2]))
    centre, room = section.pivot + to_own @ offset, max(float(over.min()), 0)

    depth = section.depth * (volume > 0)
    froth, shallow = min(stirring.head(liquid, section.area, depth), room), depth / section.radius
    slope, bend = (surface @ each for each in slosh.shape())
    return {
        "volume": volume,
        "centre": centre,
        "along": sides[0],
        "across": sides[1],
        "centre_of_mass": section.centre_of_mass,
        "middle": -offset * (1, 1, 0),
        "slope": slope * min(shallow, 1) ** 0.5,
        "bend": bend * min(shallow, 1),
        "radius": section.radius,
        "rate": surface @ rate,
        "plunge": to_surface @ (stirring.place - centre) * (1, 1, 0),
        "mouth": to_surface @ (rim.mouth - centre),
        "mouth_radius": mouth_radius(placed_rim(rim, pose)),
        "depth": depth,
        "meniscus": meniscus(np.minimum(depth, room - froth), 2 * section.radius),
        "froth": froth,
        "chop": min(stirring.chop, depth / 6),
        "stream_radius": min(stirring.stream_radius, depth),
        "air": stirring.air,
        "absorbed": liquid[: Liquid.SCATTERED],
        "scattered": liquid[Liquid.SCATTERED],
        "thickness": liquid[Liquid.THICKNESS],
        "fizz": liquid[Liquid.FIZZ],
    }
