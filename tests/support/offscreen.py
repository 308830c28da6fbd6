"""Runs the viewport's shaders with no display, and reads their pixels back."""

from dataclasses import replace
from functools import cache
from unittest import mock

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from support import scenes
from waterworks import viewport
from waterworks.gpu_shaders import programs
from waterworks.viewport import resources

# Blender tells by its address whether a shader is bound already, so a new one at the address of one
# that was freed is not bound. None is freed, as none of the viewport's is.
_probes = []


@cache
def start():
    """Before 5.2 only a render makes a GPU context."""
    if hasattr(gpu, "init"):
        gpu.init()
        return
    scenes.camera()
    scenes.assign(scenes.scene().render, engine="BLENDER_WORKBENCH", resolution_percentage=1)
    bpy.ops.render.render()
    scenes.reset()


def matrices(camera, size):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return camera.matrix_world.inverted(), camera.calc_matrix_camera(
        depsgraph, x=size[0], y=size[1]
    )


def draw(camera=None, size=(320, 180), solids=()):
    """RGBA as (rows, columns, 4), from the bottom row up. `solids` only hide what is behind."""
    view, projection = matrices(camera or scenes.scene().camera, size)

    def paint():
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(True)
        for solid in solids:
            _draw_solid(solid, projection @ view)
        gpu.state.depth_mask_set(False)
        viewport.draw(scenes.scene(), view, projection)

    return _pixels(size, paint)


def to_pixels(points, size=(320, 180), camera=None):
    view, projection = matrices(camera or scenes.scene().camera, size)
    clip = np.column_stack([points, np.ones(len(points))]) @ np.array(projection @ view).T
    return (clip[:, :2] / clip[:, 3:] + 1) / 2 * size


def evaluate(program, expression, count, values, textures):
    """A vec4 `expression` of `index`, in the GLSL library of a program: (count, 4)."""
    side = int(np.sqrt(count)) + 1
    source = programs.source
    tested = {
        "probe_vertex": f"""void main() {{
            int index = gl_InstanceID * QUADS_AN_INSTANCE + int(corner.z);
            vec2 cell = vec2(index % {side}, index / {side}) + 0.5 + 0.5 * corner.xy;
            gl_Position = vec4(cell / {side}.0 * 2.0 - 1.0, 0.0, 1.0);
            index = min(index, {count - 1});
            surface = shade = {expression};
        }}""",
        "probe_fragment": "void main() { colour = surface; }",
    }
    vertex = (*program.vertex[:-1], "probe_vertex")
    probe = replace(program, vertex=vertex, fragment="probe_fragment")
    with mock.patch.object(programs, "source", lambda name: tested.get(name) or source(name)):
        _probes.append(shader := programs.build(probe))
    values = dict.fromkeys(program.scalars + program.vectors, 0) | values
    view = resources.View(np.eye(4), np.eye(4), 0)

    def paint():
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("NONE")
        with mock.patch.object(resources, "_shader", lambda _: shader):
            resources.run_quads(probe, count, view, values, textures)

    return _pixels((side, side), paint).reshape(-1, 4)[:count]


def _pixels(size, paint):
    colour = gpu.types.GPUTexture(size, format="RGBA32F")
    depth = gpu.types.GPUTexture(size, format="DEPTH_COMPONENT32F")
    target = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=colour)
    with target.bind():
        target.clear(color=(0, 0, 0, 0), depth=1)
        paint()
        pixels = target.read_color(0, 0, *size, 4, 0, "FLOAT")
    pixels.dimensions = size[0] * size[1] * 4
    return np.array(pixels, np.float32).reshape(size[1], size[0], 4)


def _draw_solid(obj, to_clip):
    obj.data.calc_loop_triangles()
    triangles = [triangle.vertices[:] for triangle in obj.data.loop_triangles]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    vertices = scenes.world_vertices(obj).tolist()
    batch = batch_for_shader(shader, "TRIS", {"pos": vertices}, indices=triangles)
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(to_clip)
        shader.uniform_float("color", (0, 0, 0, 0))
        batch.draw(shader)
