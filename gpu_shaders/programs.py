"""Each program's files and inputs. The physics' constants reach the GLSL by their own names."""

from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import gpu
import numpy as np

from ..physics.arrays import Array
from ..physics.jet import packets, shape, tracing
from ..physics.snow import flakes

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
    models: tuple[ModuleType, ...] = ()

    def pack(self, view: Array, projection: Array, values: dict[str, Any]) -> Array:
        """The uniform block: two matrices, then one vec4 for each value."""
        names = self.scalars + self.vectors
        block = np.zeros((8 + len(names), 4), np.float32)
        block[:4], block[4:8] = view.T, projection.T
        for row, name in enumerate(names, 8):
            block[row, :3] = values[name]
        return block


def _jet(part: str) -> Program:
    return Program(
        vertex=("common", "jet_shape", f"jet_{part}_vertex"),
        fragment=f"jet_{part}_fragment",
        scalars=("pixel", "now", "packets", "drops", "exposure"),
        vectors=("tint",),
        samplers=("packet_table", "curve_table"),
        models=(shape, tracing, packets),
    )


STREAM, DROPS = _jet("stream"), _jet("drop")
SNOW = Program(
    vertex=("common", "snow_flakes", "snow_vertex"),
    fragment="snow_fragment",
    scalars=(
        "pixel", "count", "seed", "time", "loop_time", "loop_share", "gusts", "flutter",
        "intensity", "size", "size_variation", "tumble", "exposure", "has_image", "roof_reach",
    ),
    vectors=(
        "eye", "gaze", "box", "look", "wind", "fall", "drift", "fallen", "loop_drift",
        "loop_fallen", "roof_centre", "roof_x", "roof_y", "sky",
    ),
    samplers=("flake_image", "roof_heights"),
    models=(flakes,),
)  # fmt: skip
ROOFS = Program(("roof_vertex",), "roof_fragment", scalars=(), vectors=())


def build(program: Program) -> Any:
    """Needs a GPU context. Every program takes `vec3 corner` and passes on two vec4."""
    slots = max(len(program.scalars) + len(program.vectors), 1)
    passed: Any = gpu.types.GPUStageInterfaceInfo("waterworks_passed")
    passed.smooth("VEC4", "surface")
    passed.smooth("VEC4", "shade")
    info: Any = gpu.types.GPUShaderCreateInfo()
    info.typedef_source(f"struct Inputs {{ mat4 view; mat4 projection; vec4 values[{slots}]; }};")
    info.uniform_buf(0, "Inputs", "inputs")
    for slot, name in enumerate(program.samplers):
        info.sampler(slot, "FLOAT_2D", name)
    info.vertex_in(0, "VEC3", "corner")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "colour")
    header = _header(program)
    info.vertex_source(header + "".join(map(source, program.vertex)))
    info.fragment_source(header + source(program.fragment))
    return gpu.shader.create_from_info(info)


def source(name: str) -> str:
    return (Path(__file__).parent / f"{name}.glsl").read_text(encoding="utf-8")


def _header(program: Program) -> str:
    constants: dict[str, Any] = {
        "QUADS_AN_INSTANCE": QUADS_AN_INSTANCE,
        "PACKETS_A_ROW": PACKETS_A_ROW,
    }
    for model in program.models:
        constants |= {name: value for name, value in vars(model).items() if name[0].isupper()}
    macros = {name: _literal(value) for name, value in constants.items()}
    for slot, name in enumerate(program.scalars + program.vectors):
        macros[f"u_{name}"] = f"inputs.values[{slot}].{'x' if name in program.scalars else 'xyz'}"
    lines = [f"#define {name} ({text})\n" for name, text in macros.items() if text]
    return "".join(lines) + (_packet_struct() if packets in program.models else "")


def _literal(value: Any) -> str:
    if isinstance(value, tuple) and len(value) == 3 and isinstance(value[0], float):
        return f"vec3{value}"
    return repr(value) if isinstance(value, int | float) else ""


def _packet_struct() -> str:
    """`Packet`, and a macro that fills one from the texels t[], both from the numpy record."""
    members, fills = [], []
    for name in (*packets.STORED, "first_drop"):
        first, is_vector = packets.column_of(name), name in packets.VECTORS
        parts = [f"t[{i // 4}][{i % 4}]" for i in range(first, first + (3 if is_vector else 1))]
        kind = "vec3" if is_vector else "float"
        members.append(f"{kind} {name};")
        fills.append(f"p.{name} = {kind}({', '.join(parts)});")
    return f"struct Packet {{ {' '.join(members)} }};\n#define FILL_PACKET {' '.join(fills)}\n"
