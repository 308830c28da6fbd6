"""The wet shore: a clear copy of the ground that darkens it, mirrors the sky, and drains.

Sizes and shares are fitted by eye.
"""

from bpy.types import Material

from ...formula.functions import Uniform
from ...formula.maths import dot, exp, length, maximum, minimum, mix, saturate, unit, where
from ...formula.values import Scalar, vector
from ...physics.coast.beach import Sea, beach_at
from ...physics.coast.breakers import breakers_at
from ...physics.coast.chart import Chart, tide_mark
from ...physics.coast.surf import surf_of
from ...physics.coast.swash import dampness, swash_at
from ..building.builder import POSITION, PREFIX, Socket, capture, keep, node, placed, store
from ..building.groups import part
from ..building.shading import (
    CLEAR,
    PATH,
    SURFACE,
    mixed,
    output,
    shared_material,
    vector_attribute,
)
from ..water.material import WET_GROUND
from ..water.patterns import chop, lace, noise
from ..water.refining import FACE_SIZE, refined
from .sites import EYE, sited

_LEVELS = 12  # of subdivision, at most
_FINEST, _ANGLE = 0.16, 0.008  # a face is this many wave heights wide, or radians if that is more
# m toward the eye, and more for each m and m² of the way, as EEVEE's depths get coarser.
_LIFT = 0.002, 5e-5, 8e-7
_PLAN, _UP = vector(1, 1, 0), vector(0, 0, 1)


@part
def wet_shore(shore: Socket, chart: Chart, sea: Uniform[Sea]) -> Socket:
    """In the world. `ww_wet` is its dampness, its shine and the foam that drains off it.

    `ww_scale` is the waves' height, the time, and 1 or more where no water covers it.
    """
    own = node("GeometryNodeInputNormal").vector()
    mean = node("GeometryNodeFieldOnDomain", own, domain="FACE", data_type="FLOAT_VECTOR").vector()
    smooth = mean * saturate(30 * length(mean) - 28.5)  # 0 at a sharp edge
    mesh, held = capture(keep(shore, FACE_SIZE > 0, "FACE"), smooth)
    grain = maximum(_FINEST * sea.height, _ANGLE * length(POSITION - EYE))
    steepness = length(own * _PLAN)
    is_near = (
        abs(POSITION.z - sea.level - sea.height / 2) < 1.6 * sea.height + 4 * FACE_SIZE * steepness
    )
    mesh = refined(mesh, is_near & (grain < 0.7 * FACE_SIZE), _LEVELS)

    mesh, site = sited(mesh, chart, sea.level, POSITION)
    beach, rise = beach_at(POSITION, site, sea), POSITION.z - sea.level
    wave, swash = (
        breakers_at(beach, site, grain, sea),
        swash_at(beach, site, POSITION.z, grain, sea),
    )
    rocky = saturate(4 * steepness - 1.2)
    ebb = tide_mark(chart, sea.seconds) - sea.level  # what the tide has left stays damp
    damp = dampness(beach, rise, rocky, sea)
    left = (minimum(4 * ebb, ebb + beach.run_up) - rise) * 9 / (beach.run_up + 0.1 * sea.height)
    damp = where((rise > 0) & (site.room < sea.height), maximum(damp, left), damp)
    cover = surf_of(beach, site, wave, swash, sea).surface - POSITION.z
    dry = 0.6 - cover / (0.015 * beach.height)
    shine = maximum(swash.shine, mix(0.33, 0.7, rocky) * saturate(0.25 * damp))
    # What a wave has thrown over a rock runs down it, from the top first.
    thrown = wave.height * (2.1 - 0.45 * wave.age) * saturate(4 * wave.age) - rise
    draining = rocky * saturate(1.5 * thrown / beach.height) * exp(-0.25 * wave.age) * sea.foaming
    wet, scale = vector(damp, shine, saturate(draining)), vector(sea.height, sea.seconds, dry)
    mesh = store(mesh, ww_wet=wet, ww_scale=scale, ww_normal=held[smooth], velocity=vector(0, 0, 0))
    toward = EYE - POSITION
    lift = _LIFT[0] + (_LIFT[1] + _LIFT[2] * length(toward)) * length(toward)
    return placed(mesh, POSITION + unit(toward) * lift)


def shore_material() -> Material:
    colour = 0.02, 0.02, 0.02, 0.3
    return shared_material("Wet Shore", _wet_shore, colour, surface_render_method="BLENDED")


def _wet_shore() -> list[Socket]:
    damp, shine, draining = vector_attribute(PREFIX + "wet")
    size, seconds, dry = vector_attribute(PREFIX + "scale")
    dry = saturate(dry)
    place, eye = SURFACE.vector("Position") / (size + 1e-3), SURFACE.vector("Incoming")
    mottled = noise(place * _PLAN / 47 + place.z * 0.05)
    dark = saturate(damp + 0.22 * mottled) * (0.8 + 0.2 * saturate(2 * shine))
    shine = saturate(shine * (1.25 + 0.16 * mottled)) * dry * saturate(2 * damp)
    own = vector_attribute(PREFIX + "normal")
    own = unit(own * dot(own, SURFACE.vector("Normal")) + 0.05 * SURFACE.vector("Normal"))
    normal = unit(own + chop(place / 9) * _PLAN * 0.05 + chop(place / 1.1) * _PLAN * 0.07)
    mirror = node("ShaderNodeBsdfAnisotropic", (1, 1, 1, 1), mix(0.33, 0.04, shine), Normal=normal)
    mirrored = shine * (0.02 + 0.98 * (1 - abs(dot(normal, eye))) ** 5)
    runnels = lace(vector(place.x + 0.6 * place.y, 0.3 * place.z + 0.35 * seconds, 0) / 2.5)
    white = saturate(1.5 * runnels + 6 * draining - 4.2) * saturate(5 * draining) * 0.85

    def film(darkness: Scalar) -> Socket:
        through = node("ShaderNodeBsdfTransparent", mix(vector(1, 1, 1), WET_GROUND, darkness))
        foam = node("ShaderNodeBsdfDiffuse", vector(0.85, 0.88, 0.88))
        shown = mixed(white * dry, mixed(mirrored, through, mirror), foam)
        return mixed(PATH.condition("Is Shadow Ray"), shown, CLEAR)

    # EEVEE shows nothing that is blended through water, so there the water darkens its own bed.
    return [output(film(dark * dry), "EEVEE"), output(film(dark))]
