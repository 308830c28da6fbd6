"""Each program's formulas, files and inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import gpu
import numpy as np
from gpu.types import GPUShader

from ..formula.functions import Function
from ..formula.values import Record, Scalar, Vector
from ..physics import quads
from ..physics.arrays import Array
from ..physics.jet import packets, shape, splat
from ..physics.ripples import spray
from ..physics.snow import flakes, splashes
from . import glsl

QUADS_AN_INSTANCE = 512  # a GPU idles on instances of only four vertices
PACKETS_A_ROW = 64  # of the texture that holds them
TUBE_SIDES = 12


@dataclass(frozen=True)
class Program:
    vertex: tuple[str, ...]  # files, in order
    fragment: str
    scalars: tuple[str, ...]  # uniforms, which the GLSL reads as u_name
    vectors: tuple[str, ...]
    samplers: tuple[str, ...] = ()
    formulas: tuple[Function, ...] = ()  # that the vertex stage calls
    readers: str = ""  # GLSL that fills their records

    def pack(
        self, view: Array, projection: Array, values: Mapping[str, Array | float | Sequence[float]]
    ) -> Array:
        """The uniform block: two matrices, then one vec4 for each value."""
        names = self.scalars + self.vectors
        block = np.zeros((8 + len(names), 4), np.float32)
        block[:4], block[4:8] = view.T, projection.T
        for row, name in enumerate(names, 8):
            block[row, :3] = values[name]
        return block


def _reader(signature: str, record: type[Record], first: list[str], values: list[str]) -> str:
    """A function that runs the statements `first`, and returns a record of `values`."""
    kind = glsl.type_name(record)
    names = map(glsl.member_name, record.members)
    filled = (f"result.{name} = {value};" for name, value in zip(names, values, strict=True))
    lines = (*first, f"{kind} result;", *filled, "return result;")
    return f"{kind} {signature}\n{{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _packet_readers() -> str:
    """From the texture, whose texels hold the floats of the numpy record."""

    def texel(number: int) -> str:
        column = f"index % {PACKETS_A_ROW} * {packets.TEXELS} + {number}"
        return f"texelFetch(packet_table, ivec2({column}, index / {PACKETS_A_ROW}), 0)"

    def value(name: str) -> str:
        first = packets.column_of(name)
        floats = [f"texel{i // 4}.{'xyzw'[i % 4]}" for i in range(first, first + 3)]
        return f"vec3({', '.join(floats)})" if name in packets.VECTORS else floats[0]

    fetches = [f"vec4 texel{number} = {texel(number)};" for number in range(packets.TEXELS)]
    values = list(map(value, packets.Packet.members))
    number, part = divmod(packets.column_of("first_drop"), 4)
    first_drop = f"float first_drop_of(int index) {{ return {texel(number)}.{'xyzw'[part]}; }}\n"
    return _reader("packet_at(int index)", packets.Packet, fetches, values) + first_drop


def _jet(vertex: tuple[str, ...], fragment: str, *formulas: Function) -> Program:
    scalars = ("pixel", "now", "packets", "drops", "exposure")
    samplers = ("packet_table", "curve_table")
    return Program(vertex, fragment, scalars, ("tint",), samplers, formulas, _packet_readers())


def _spray() -> Program:
    """Its texture has a row for each piece, and a texel for each member of that."""
    texels = [
        f"texelFetch(piece_table, ivec2({n}, index), 0)" for n in range(len(spray.Piece.members))
    ]
    reader = _reader("piece_at(int index)", spray.Piece, [], [f"{each}.xyz" for each in texels])
    return Program(
        vertex=("drops", "spray_drops", "drop_quad", "spray_vertex"),
        fragment="jet_drop_fragment",
        scalars=("pixel", "pieces", "drops", "exposure"),
        vectors=("tint",),
        samplers=("piece_table",),
        formulas=(spray.droplet, quads.stretched),
        readers=reader + f"float first_drop_of(int index) {{ return {texels[0]}.w; }}\n",
    )


def _snow() -> Program:
    layer = flakes.Layer.members
    scalars, vectors = ([name for name in layer if layer[name] is k] for k in (Scalar, Vector))
    return Program(
        vertex=("snow_flakes", "snow_vertex"),
        fragment="snow_fragment",
        scalars=(*scalars, "pixel", "count", "exposure", "has_image", "roof_reach", "softening"),
        vectors=(*vectors, "roof_centre", "roof_x", "roof_y", "sky"),
        samplers=("flake_image", "roof_heights"),
        formulas=(flakes.flake_of, quads.tumbled, quads.streaked),
        readers=_reader("uniform_layer()", flakes.Layer, [], [f"u_{name}" for name in layer]),
    )


STREAM = _jet(
    ("jet_stream_vertex",),
    "jet_stream_fragment",
    shape.stream_share,
    shape.stream_ring,
    shape.on_the_strip,
)
SPLAT = _jet(("jet_splat_vertex",), "jet_stream_fragment", splat.splat_point)
DROPS = _jet(
    ("drops", "jet_drops", "drop_quad", "jet_drop_vertex"),
    "jet_drop_fragment",
    shape.drop_water,
    quads.stretched,
)
SPRAY = _spray()
SNOW = _snow()
RAIN_SPLASHES = Program(
    vertex=("drop_quad", "rain_splash_vertex"),
    fragment="jet_drop_fragment",
    scalars=("pixel", "time", "size", "drops", "exposure", "roof_reach"),
    vectors=("tint", "eye", "gaze", "roof_centre", "roof_x", "roof_y", "sky"),
    samplers=("roof_heights",),
    formulas=(splashes.site_of, splashes.rain_droplet, quads.stretched),
    readers=f"#define DROPLETS {splashes.DROPLETS}\n",
)
ROOFS = Program(("roof_vertex",), "roof_fragment", scalars=(), vectors=())


def build(program: Program) -> GPUShader:
    """Needs a GPU context. Every program takes `vec3 corner` and passes on two vec4."""
    slots = max(len(program.scalars) + len(program.vectors), 1)
    passed = gpu.types.GPUStageInterfaceInfo("waterworks_passed")
    passed.smooth("VEC4", "surface")
    passed.smooth("VEC4", "shade")
    info = gpu.types.GPUShaderCreateInfo()
    info.typedef_source(f"struct Inputs {{ mat4 view; mat4 projection; vec4 values[{slots}]; }};")
    info.uniform_buf(0, "Inputs", "inputs")
    for slot, name in enumerate(program.samplers):
        info.sampler(slot, "FLOAT_2D", name)
    info.vertex_in(0, "VEC3", "corner")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "colour")
    info.vertex_source(vertex_source(program))
    info.fragment_source(_macros(program) + source(program.fragment))
    return gpu.shader.create_from_info(info)


def vertex_source(program: Program) -> str:
    declared = ("inputs", "corner", "surface", "shade", "colour", *program.samplers)
    generated = [source("common"), glsl.library(program.formulas, declared), program.readers]
    shared = generated if program.formulas else []
    return "\n".join([_macros(program), *shared, *map(source, program.vertex)])


def source(name: str) -> str:
    return (Path(__file__).parent / f"{name}.glsl").read_text(encoding="utf-8")


def _macros(program: Program) -> str:
    macros = {"QUADS_AN_INSTANCE": str(QUADS_AN_INSTANCE)}
    for slot, name in enumerate(program.scalars + program.vectors):
        macros[f"u_{name}"] = f"inputs.values[{slot}].{'x' if name in program.scalars else 'xyz'}"
    return "".join(f"#define {name} ({text})\n" for name, text in macros.items())
