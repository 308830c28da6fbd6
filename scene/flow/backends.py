"""Chooses where a flow is stepped: on a hardware GPU that agrees with numpy, or else in numpy."""

from functools import cache

import bpy
import gpu
import numpy as np

from ... import compat
from ...formula.stencil import STRIP, Grids, stencil_of
from ...gpu_shaders.stencil import GpuGrids
from ...physics.arrays import Array
from ...physics.flow import churning, step

_FEWEST_CELLS = 60_000  # that are worth their way to the GPU and back
_STENCILS = (
    churning.prepared, step.moved_water, step.moved_faces, step.moved_faces_under_solids,
    churning.churned,
)  # fmt: skip
_TRIAL = {"step": 0.02, "seconds": 0.05, "cell": 0.2, "gravity": 9.81, "roughness": 0.03}
_TOLERANCE = 1e-4


def grids_for(east: Array, west: Array) -> Grids:
    """A job's thread has no GPU."""
    is_large = len(east) * STRIP >= _FEWEST_CELLS
    has_context = not bpy.app.background and compat.is_main_thread()
    return (GpuGrids if is_large and has_context and _has_a_gpu() else Grids)(east, west)


def trial_error() -> float:
    """The most by which the GPU and numpy differ, over each stencil on a tile of random water."""
    strips, chance, worst = np.arange(STRIP + 2), np.random.default_rng(0), 0.0
    sides = np.minimum(strips + 1, STRIP + 1), np.maximum(strips - 1, 0)
    for function in _STENCILS:
        pair, stencil = (Grids(*sides), GpuGrids(*sides)), stencil_of(function)
        for name in stencil.grids:
            is_signed = name in ("u", "v", "qx", "qy") or name.startswith("carried")
            pair[0][name] = pair[1][name] = chance.uniform(-is_signed, 1, pair[0].size)
        for grids in pair:
            grids.run(function, **{name: _TRIAL[name] for name in stencil.uniforms})
        errors = [abs(pair[0][n] - pair[1][n]) / (1 + abs(pair[0][n])) for n in stencil.results]
        worst = max(worst, float(np.nan_to_num(errors, nan=np.inf).max()))
    return worst


@cache
def _has_a_gpu() -> bool:
    if gpu.platform.device_type_get() == "SOFTWARE":
        return False
    try:
        return trial_error() < _TOLERANCE
    except (
        Exception
    ) as failure:  # which is all that Blender raises for a shader that it cannot build
        print(f"Waterworks: flowing water is stepped without the GPU. {failure}")
        return False
