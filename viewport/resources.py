"""Shaders, batches and textures, made when first drawn: the background has no GPU at import."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import cast

import gpu
import numpy as np
from gpu.types import GPUBatch, GPUShader, GPUTexture

from ..gpu_shaders import programs
from ..gpu_shaders.programs import QUADS_AN_INSTANCE, Program
from ..physics.arrays import Array
from ..scene.access.narrow import as_sequence

failures: dict[Program, str] = {}  # programs that this GPU did not compile, and why


@dataclass(frozen=True)
class View:
    matrix: Array  # (4, 4) from world space
    projection: Array
    pixel: float  # width in metres of a pixel, at a clip-space w of 1
    is_see_through: bool = False  # in wireframe or X-ray


Values = Mapping[str, float | Sequence[float] | Array]  # a program's uniforms, by name


@contextmanager
def keeping_the_state() -> Iterator[None]:
    blend, test, mask = (
        gpu.state.blend_get(),
        gpu.state.depth_test_get(),
        gpu.state.depth_mask_get(),
    )
    try:
        yield
    finally:
        gpu.state.blend_set(blend)  # type: ignore[arg-type]
        gpu.state.depth_test_set(test)  # type: ignore[arg-type]
        gpu.state.depth_mask_set(mask)


def run(
    program: Program,
    batch: GPUBatch,
    instances: int,
    view: View,
    values: Values,
    textures: tuple[GPUTexture, ...] = (),
) -> None:
    """One draw call."""
    shader = _shader(program)
    if shader is None or instances == 0:
        return
    block = program.pack(view.matrix, view.projection, {**values, "pixel": view.pixel})
    uniforms = gpu.types.GPUUniformBuf(cast(gpu.types.Buffer, block))
    shader.bind()
    shader.uniform_block("inputs", uniforms)
    for name, each in zip(program.samplers, textures, strict=True):
        shader.uniform_sampler(name, each)
    batch.draw_instanced(shader, instance_count=instances)


def run_quads(
    program: Program, count: int, view: View, values: Values, textures: tuple[GPUTexture, ...]
) -> None:
    run(program, _quads(), math.ceil(count / QUADS_AN_INSTANCE), view, values, textures)


def texture(texels: Array) -> GPUTexture:
    """`texels` is (rows, columns, 4), in float32."""
    data = gpu.types.Buffer("FLOAT", texels.size, as_sequence(texels.ravel()))
    return GPUTexture(texels.shape[1::-1], format="RGBA32F", data=data)


@cache
def blank_texture() -> GPUTexture:
    """Every sampler must be bound, even one that a branch never reads."""
    return texture(np.zeros((1, 1024, 4), np.float32))


def triangle_batch(corners: Array, triangles: Array) -> GPUBatch:
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="corner", comp_type="F32", len=3, fetch_mode="FLOAT")
    vertices = gpu.types.GPUVertBuf(layout, len(corners))
    vertices.attr_fill("corner", as_sequence(np.ascontiguousarray(corners, np.float32)))
    indices = gpu.types.GPUIndexBuf(
        type="TRIS", seq=cast(Sequence[int], np.ascontiguousarray(triangles, np.intc))
    )
    return GPUBatch(type="TRIS", buf=vertices, elem=indices)


@cache
def tube(rings: int) -> GPUBatch:
    sides = programs.TUBE_SIDES
    ring, side = np.divmod(np.arange((rings + 1) * sides), sides)
    angle = 2 * np.pi * side / sides
    here = np.flatnonzero(ring < rings)
    beside = here - side[here] + (side[here] + 1) % sides
    triangles = np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides])
    corners = np.column_stack([np.cos(angle), np.sin(angle), ring / rings])
    return triangle_batch(corners, triangles.reshape(-1, 3))


@cache
def grid(columns: int, rows: int) -> GPUBatch:
    """Of so many quads, from 0 to 1 in x and in y."""
    row, column = np.divmod(np.arange((rows + 1) * (columns + 1)), columns + 1)
    here = np.flatnonzero((row < rows) & (column < columns))[:, None]
    triangles = here + np.array([0, 1, columns + 2, 0, columns + 2, columns + 1])
    corners = np.column_stack([column / columns, row / rows, 0 * row])
    return triangle_batch(corners, triangles.reshape(-1, 3))


def release() -> None:
    failures.clear()
    for maker in (_shader, _quads, tube, grid, blank_texture):
        maker.cache_clear()


@cache
def _shader(program: Program) -> GPUShader | None:
    try:
        return programs.build(program)
    except Exception as error:  # Blender raises no narrower type for a compiler's error
        if not failures:
            print(f"Waterworks: a shader did not compile, so turn on Real Geometry. {error}")
        failures[program] = str(error)
        return None


@cache
def _quads() -> GPUBatch:
    quad = np.arange(QUADS_AN_INSTANCE)
    square = np.tile([[-1, -1], [1, -1], [1, 1], [-1, 1]], (len(quad), 1))
    triangles = 4 * quad[:, None] + [0, 1, 2, 0, 2, 3]
    return triangle_batch(np.column_stack([square, quad.repeat(4)]), triangles.reshape(-1, 3))
