"""Each program's formulas, files and inputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import gpu
import numpy as np
from gpu.types import GPUShader

from ..formula.functions import Function
from ..formula.values import Record, Scalar, Vector
from ..physics import quads
from ..physics.arrays import Array
from ..physics.coast import beach, chart, surf
from ..physics.flow import frames
from ..physics.flow.falls import Fall
from ..physics.jet import packets, shape, splat
from ..physics.ripples import spray, spray_surfaces
from ..physics.water import field, sea, waves
from ..physics.weather import flakes, splashes
from . import glsl

QUADS_AN_INSTANCE = 512  # a GPU idles on instances of only four vertices
PACKETS_A_ROW = 64  # of the texture that holds them
QUADS_A_FALL = 8  # down each stretch of a lip
TUBE_SIDES = 12
VEILS = 6  # copies of a water's surface, each further back, by which things fade with their depth


@dataclass(frozen=True)
class Program:
    vertex: tuple[str, ...]  # files, in order
    fragment: str
    scalars: tuple[str, ...]  # uniforms, which the GLSL reads as u_name
    vectors: tuple[str, ...]
    samplers: tuple[str, ...] = ()
    formulas: tuple[Function, ...] = ()  # that the vertex stage calls
    readers: str = ""  # GLSL that fills their records
    shared: tuple[
        str, ...
    ] = ()  # files for both stages. The fragment stage then has the formulas too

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


def _record_readers(name: str, record: type[Record], dtype: np.dtype[np.void], a_row: int) -> str:
    """From a texture whose texels hold the floats of numpy records, `a_row` records to a row.

    The last float of each is how many drops the records before it have.
    """
    firsts = dict(zip(dtype.names or (), accumulate(_floats(dtype), initial=0), strict=False))
    texels = math.ceil(sum(_floats(dtype)) / 4)

    def texel(number: int) -> str:
        column = f"index % {a_row} * {texels} + {number}"
        return f"texelFetch({name}_table, ivec2({column}, index / {a_row}), 0)"

    def value(member: str) -> str:
        floats = [
            f"texel{i // 4}.{'xyzw'[i % 4]}" for i in range(firsts[member], firsts[member] + 3)
        ]
        return f"vec3({', '.join(floats)})" if record.members[member] is Vector else floats[0]

    fetches = [f"vec4 texel{number} = {texel(number)};" for number in range(texels)]
    reader = _reader(f"{name}_at(int index)", record, fetches, list(map(value, record.members)))
    return reader + f"float first_drop_of(int index) {{ return {texel(texels - 1)}.w; }}\n"


def _floats(dtype: np.dtype[np.void]) -> list[int]:
    return [math.prod(dtype[name].shape) for name in dtype.names or ()]


def _jet(vertex: tuple[str, ...], fragment: str, *formulas: Function) -> Program:
    scalars = ("pixel", "now", "packets", "drops", "exposure")
    samplers = ("packet_table", "curve_table")
    readers = _record_readers("packet", packets.Packet, packets.PACKET, PACKETS_A_ROW)
    return Program(vertex, fragment, scalars, ("tint",), samplers, formulas, readers)


def _spray() -> Program:
    counted = np.dtype([*spray.PIECE.descr, ("first_drop", float)])
    return Program(
        vertex=("drops", "spray_drops", "drop_quad", "spray_vertex"),
        fragment="jet_drop_fragment",
        scalars=("pixel", "pieces", "drops", "exposure"),
        vectors=("tint",),
        samplers=("piece_table",),
        formulas=(spray.droplet, spray_surfaces.surface_dot, quads.stretched),
        readers=_record_readers("piece", spray.Piece, counted, 1),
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


def _defined(values: Mapping[str, float]) -> str:
    return "".join(f"#define {name} {value + 0}\n" for name, value in values.items())


_OF_THE_FIELD = {
    **{f"FIRST_{each.name}": field.slot_start(each, 0) for each in field.Channel},
    **{f"SLOT_{each.name}": each for each in field.Slot},
    **{"SLOT": len(field.Slot), "MAX_TILES": field.MAX_TILES},
}
_OF_A_FLOW = (
    "TILE", "FLOW_LEVELS", "FLOW_STEP", "WHITE_LEVELS", "FLAG_LEVELS", "HIGHEST_WAVE", "SHOWN_BIT",
    "MERGED_BIT",
)  # fmt: skip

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
WATER = Program(
    vertex=("water_vertex",),
    fragment="water_fragment",
    shared=("water", "field", "water_look"),
    scalars=(
        "pixel",
        "waves",
        "is_under",
        "is_inside",
        "seen_depth",
        "murk",
        "opacity",
        "roof_reach",
    ),
    vectors=(
        *("centre", "rings", "edge_x", "edge_y", "weather", "drift", "tint"),
        *("roof_centre", "roof_x", "roof_y", "sky"),
    ),
    samplers=("wave_table", "field_table", "roof_heights"),
    formulas=(waves.gerstner, sea.whitecap_foam),
    readers=_defined({**_OF_THE_FIELD, "VEILS": VEILS}),
)
COAST = replace(
    WATER,
    scalars=(*WATER.scalars, *beach.Sea.members),
    samplers=(*WATER.samplers, "chart_table"),
    formulas=(*WATER.formulas, chart.site_at, surf.surf_at, beach.open_share),
    readers=WATER.readers
    + _defined({"HAS_A_COAST": 1})
    + _reader("uniform_sea()", beach.Sea, [], [f"u_{name}" for name in beach.Sea.members]),
)
FLOW = Program(
    vertex=("flow_vertex",),
    fragment="flow_fragment",
    shared=("field", "water_look"),
    scalars=("pixel", "seconds", "level", "turbidity", "opacity"),
    vectors=("centre", "drift", "tint"),
    samplers=("flow_table", "field_table"),
    readers=_defined(
        {
            **_OF_THE_FIELD,
            **{f"HEAD_{each.name}": each for each in frames.Head},
            **{f"TILE_{each.name}": each for each in frames.Slot},
            **{f"PLANE_{each.name}": each for each in frames.Plane},
            **{f"FALL_{each.name}": each for each in Fall},
            **{
                "HEAD_SIZE": len(frames.Head),
                "TILE_SIZE": len(frames.Slot),
                "FALL_SIZE": len(Fall),
            },
            **{name: getattr(frames, name) for name in _OF_A_FLOW},
            "QUADS_A_FALL": QUADS_A_FALL,
        }
    ),
)
WATER_VEILS, COAST_VEILS = (
    replace(each, fragment="water_veil_fragment") for each in (WATER, COAST)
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
    info.fragment_source(fragment_source(program))
    return gpu.shader.create_from_info(info)


def vertex_source(program: Program) -> str:
    return "\n".join([_library(program), *map(source, program.vertex)])


def fragment_source(program: Program) -> str:
    return (_library(program) if program.shared else _macros(program)) + source(program.fragment)


def _library(program: Program) -> str:
    declared = ("inputs", "corner", "surface", "shade", "colour", *program.samplers)
    generated = [source("common"), glsl.library(program.formulas, declared), program.readers]
    generated += map(source, program.shared)
    return "\n".join([_macros(program), *(generated if program.formulas or program.shared else [])])


def source(name: str) -> str:
    return (Path(__file__).parent / f"{name}.glsl").read_text(encoding="utf-8")


def _macros(program: Program) -> str:
    macros = {"QUADS_AN_INSTANCE": str(QUADS_AN_INSTANCE)}
    for slot, name in enumerate(program.scalars + program.vectors):
        macros[f"u_{name}"] = f"inputs.values[{slot}].{'x' if name in program.scalars else 'xyz'}"
    return "".join(f"#define {name} ({text})\n" for name, text in macros.items())
