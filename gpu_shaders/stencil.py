"""The compute back end of formula/stencil.py. Each grid is a texture, with its cells row by row."""

from functools import cache

import gpu
import numpy as np
from gpu.types import GPUShader, GPUTexture

from .. import compat
from ..formula.functions import Function
from ..formula.stencil import OFFSETS, STRIP, Around, Grids, stencil_of
from ..physics.arrays import Array
from . import glsl

_WIDTH = 1024  # cells in a row of a texture
_GROUP = 16  # threads along each edge of a work group
_MOST_SAMPLERS = 16  # that every GPU has. Further grids are read as images

# `sides` holds the strips to the east and to the west of each, which float32 has room for.
_LOOKUPS = f"""
ivec2 texel_of(int index) {{ return ivec2(index % {_WIDTH}, index / {_WIDTH}); }}
"""
_FINDING = f"""
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  int index = at.y * {_WIDTH} + at.x;
  if (index < {STRIP} || index >= cell_count - {STRIP}) {{ return; }}
"""


class GpuGrids(Grids):
    """A grid goes to the GPU when a stencil first reads it, and comes back when numpy does."""

    def __init__(self, east: Array, west: Array) -> None:
        super().__init__(east, west)
        self._rows = -(-self.size // _WIDTH)
        self._textures: dict[str, GPUTexture] = {}
        self._spare_textures: dict[str, GPUTexture] = {}
        self._newer: set[str] = set()  # the grids that numpy has an older state of
        self._sides: GPUTexture | None = None

    def __getitem__(self, name: str) -> Array:
        if name in self._newer and compat.is_main_thread():
            pixels = self._textures[name].read()
            pixels.dimensions = [self._rows * _WIDTH]
            super().__setitem__(name, np.asarray(pixels, np.float32)[: self.size])
            self._newer.remove(name)
        return super().__getitem__(name)

    def __setitem__(self, name: str, values: Array) -> None:
        super().__setitem__(name, values)
        self._textures.pop(name, None)
        self._newer.discard(name)

    def run(self, function: Function, **uniforms: float) -> None:
        if not compat.is_main_thread():  # a job's has no GPU, and what it wrote is then numpy's
            super().run(function, **uniforms)
            self._textures, self._newer = {}, set()
            return
        stencil, shader = stencil_of(function), _shader(function)
        if self._sides is None:
            self._sides = _texture(np.column_stack([self.sides[1], self.sides[-1]]).ravel())
        for name in set(stencil.grids) - self._textures.keys():
            self._textures[name] = _texture(self[name])
        for name in stencil.results.keys() - self._spare_textures.keys():
            self._spare_textures[name] = _texture(np.zeros(self.size))
        shader.bind()
        for number, name in enumerate(["sides", *stencil.grids]):
            texture = self._textures[name] if number else self._sides
            bind = shader.uniform_sampler if number < _MOST_SAMPLERS else shader.image
            bind(f"{name}_in", texture)
        for name in stencil.results:
            shader.image(f"{name}_out", self._spare_textures[name])
        shader.uniform_int("cell_count", self.size)
        for name in stencil.uniforms:
            shader.uniform_float(f"{name}_given", uniforms[name])
        gpu.compute.dispatch(shader, _WIDTH // _GROUP, -(-self._rows // _GROUP), 1)
        for name in stencil.results:
            old, self._textures[name] = self._textures.get(name), self._spare_textures.pop(name)
            self._spare_textures |= {name: old} if old else {}
            self._newer.add(name)


def source_of(function: Function) -> str:
    stencil, lines = stencil_of(function), [_FINDING]

    def read(name: str, index: str) -> str:
        is_sampled = ["sides", *stencil.grids].index(name) < _MOST_SAMPLERS
        call = (
            "texelFetch({}, texel_of({}), 0).x" if is_sampled else "imageLoad({}, texel_of({})).x"
        )
        return call.format(f"{name}_in", index)

    for number, side in enumerate(("east", "west")):
        strip = f"int({read('sides', f'index / {STRIP} * 2 + {number}')})"
        lines.append(f"  int {side} = {strip} * {STRIP} + index % {STRIP};\n")
    # Along y first, and then along x, as numpy goes.
    for name, number, y in (("north_west", 1, 1), ("south_east", 0, -1)):
        strip = f"int({read('sides', f'(index + {y}) / {STRIP} * 2 + {number}')})"
        lines.append(f"  int {name} = {strip} * {STRIP} + (index + {y}) % {STRIP};\n")
    lines.append("  int here = index, north = index + 1, south = index - 1;\n")
    for each in function.parameters:
        lines.append(f"  {glsl.type_name(each.kind)} {each.name}_value;\n")
        members = {f".{name}": name for name in OFFSETS} if each.kind is Around else {"": "here"}
        for member, index in members.items():
            value = f"{each.name}_given" if each.is_uniform else read(each.name, index)
            lines.append(f"  {each.name}_value{member} = {value};\n")
    call = f"{function.name}({', '.join(f'{each.name}_value' for each in function.parameters)})"
    lines.append(f"  {glsl.type_name(function.kind)} result = {call};\n")
    lines += [
        f"  imageStore({name}_out, at, vec4(result.{glsl.member_name(name)}));\n"
        for name in stencil.results
    ]
    library = glsl.library([function], ("cell_count", "texel_of"))
    return f"{library}{_LOOKUPS}void main()\n{{{''.join(lines)}}}\n"


def release() -> None:
    _shader.cache_clear()


@cache
def _shader(function: Function) -> GPUShader:
    stencil, info = stencil_of(function), gpu.types.GPUShaderCreateInfo()
    inputs = [f"{name}_in" for name in ("sides", *stencil.grids)]
    for slot, name in enumerate(inputs[:_MOST_SAMPLERS]):
        info.sampler(slot, "FLOAT_2D", name)
    images = dict.fromkeys(inputs[_MOST_SAMPLERS:], "READ")
    images |= {f"{name}_out": "WRITE" for name in stencil.results}
    for slot, (name, use) in enumerate(images.items()):
        info.image(slot, "R32F", "FLOAT_2D", name, qualifiers={use})  # type: ignore[arg-type]
    info.push_constant("INT", "cell_count")
    for name in stencil.uniforms:
        info.push_constant("FLOAT", f"{name}_given")
    info.local_group_size(_GROUP, _GROUP, 1)
    info.compute_source(source_of(function))
    return gpu.shader.create_from_info(info)


def _texture(values: Array) -> GPUTexture:
    padded = np.zeros(-(-len(values) // _WIDTH) * _WIDTH, np.float32)
    padded[: len(values)] = values
    pixels = gpu.types.Buffer("FLOAT", len(padded), padded)  # type: ignore[arg-type]
    return GPUTexture((_WIDTH, len(padded) // _WIDTH), format="R32F", data=pixels)
