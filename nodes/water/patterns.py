"""Reads the two small images that the water's material repeats at many sizes.

As many Noise nodes would take EEVEE minutes to compile. tools/patterns.py draws one of them.
"""

from collections.abc import Callable
from pathlib import Path

from bpy.types import Image

from ...formula.maths import fract
from ...formula.values import Scalar, Vector
from ...physics.water.chop import DEVIATION, chop_tile
from ..building.builder import node
from ..building.images import shared_image, shipped_image

_BRIGHTEST = 9  # times the mean light, in the image's caustics
_LACE_RANGE = 5  # standard deviations, from the image's black to its white


def chop(at: Vector) -> Vector:
    """As `chop_tile`, about 0."""
    return _read(_chop_image, at) - 128 / 255


def noise(at: Vector) -> Scalar:
    """With a deviation of 1."""
    return chop(at).z / DEVIATION


def lace(at: Vector) -> Scalar:
    """Below 0 in the holes of foam, and above it on its webs. Its deviation is 1."""
    return (_read(_patterns, at).x - 0.5) * _LACE_RANGE


def caustic(at: Vector) -> Scalar:
    """The light on a floor under about eight waves. Its mean is 1."""
    return _read(_patterns, at).y ** 2 * _BRIGHTEST


def bubble_rims(at: Vector) -> Scalar:
    """0 in the middle of a bubble, and 1 at its rim."""
    return _read(_patterns, at).z


def turned(value: Vector, angle: Scalar | float) -> Vector:
    """About Z."""
    return node("ShaderNodeVectorRotate", value, Angle=angle, rotation_type="Z_AXIS").vector()


def _chop_image() -> Image:
    return shared_image("Water Chop", chop_tile, is_data=True)


def _patterns() -> Image:
    return shipped_image("Water Patterns", Path(__file__).with_suffix(".webp"))


def _read(image: Callable[[], Image], at: Vector) -> Vector:
    # Mesa's software renderer visits every repeat within a pixel, which is millions at the horizon.
    return node("ShaderNodeTexImage", fract(at / 3) * 3, image=image).vector()
