"""Shaders, batches and textures, made when first drawn: the background has no GPU at import."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import gpu
import numpy as np

from ..gpu_shaders import programs
from ..gpu_shaders.programs import QUADS_AN_INSTANCE, Program
from ..physics.arrays import Array

failures: dict[Program, str] = {}  # programs that this GPU did not compile, and why


@dataclass(frozen=True)
class View:
    matrix: Array  # (4, 4) from world space
    projection: Array
    pixel: float  # width in metres of a pixel, at a clip-space w of 1


def run(
    program: Program,
    batch: Any,
    instances: int,
    view: View,
    values: dict[str, Any],
    textures: tuple[Any, ...] = (),
) -> None:
    """One draw call."""
    shader = _shader(program)
    if shader is None or instances == 0:
        return
    block: Any = program.pack(view.matrix, view.projection, values | {"pixel": view.pixel})
    uniforms = gpu.types.GPUUniformBuf(block)
    shader.bind()
    shader.uniform_block("inputs", uniforms)
    for name, each in zip(program.samplers, textures, strict=True):
        shader.uniform_sampler(name, each)
    batch.draw_instanced(shader, instance_count=instances)


def run_quads(
    program: Program, count: int, view: View, values: dict[str, Any], textures: tuple[Any, ...]
) -> None:
    run(program, _quads(), math.ceil(count / QUADS_AN_INSTANCE), view, values, textures)


def texture(texels: Array) -> Any:
    """`texels` is (rows, columns, 4), in float32."""
    floats: Any = texels.ravel()
    data = gpu.types.Buffer("FLOAT", texels.size, floats)
    return gpu.types.GPUTexture(texels.shape[1::-1], format="RGBA32F", data=data)


@cache
def blank_texture() -> Any:
    """Every sampler must be bound, even one that a branch never reads."""
    return texture(np.zeros((1, 1, 4), np.float32))


def triangle_batch(corners: Array, triangles: Array) -> Any:
    layout: Any = gpu.types.GPUVertFormat()
    layout.attr_add(id="corner", comp_type="F32", len=3, fetch_mode="FLOAT")
    vertices: Any = gpu.types.GPUVertBuf(layout, len(corners))
    vertices.attr_fill("corner", np.ascontiguousarray(corners, np.float32))
    indices: Any = np.ascontiguousarray(triangles, np.intc)
    return gpu.types.GPUBatch(
        type="TRIS", buf=vertices, elem=gpu.types.GPUIndexBuf(type="TRIS", seq=indices)
    )


@cache
def tube(rings: int) -> Any:
    sides = programs.TUBE_SIDES
    ring, side = np.divmod(np.arange((rings + 1) * sides), sides)
    angle = 2 * np.pi * side / sides
    here = np.flatnonzero(ring < rings)
    beside = here - side[here] + (side[here] + 1) % sides
    triangles = np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides])
    corners = np.column_stack([np.cos(angle), np.sin(angle), ring / rings])
    return triangle_batch(corners, triangles.reshape(-1, 3))


def release() -> None:
    failures.clear()
    for maker in (_shader, _quads, tube, blank_texture):
        maker.cache_clear()


@cache
def _shader(program: Program) -> Any:
    try:
        return programs.build(program)
    except Exception as error:  # Blender raises no narrower type for a compiler's error
        if not failures:
            print(f"Waterworks: a shader did not compile, so turn on Real Geometry. {error}")
        failures[program] = str(error)
        return None


@cache
def _quads() -> Any:
    quad = np.arange(QUADS_AN_INSTANCE)
    square = np.tile([[-1, -1], [1, -1], [1, 1], [-1, 1]], (len(quad), 1))
    triangles = 4 * quad[:, None] + [0, 1, 2, 0, 2, 3]
    return triangle_batch(np.column_stack([square, quad.repeat(4)]), triangles.reshape(-1, 3))
