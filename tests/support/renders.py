"""Reads what a renderer is handed, and what it makes of it. Needs no Waterworks."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np

EEVEE = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"


@dataclass
class Rendered:
    """One object in world space. `dots` are its point cloud's attributes, by name."""

    matrix: np.ndarray = None
    mesh: dict = field(default_factory=dict)
    dots: dict = field(default_factory=dict)
    instanced: dict = field(default_factory=dict)  # as `mesh`, of its spray's surfaces
    shore: dict = field(default_factory=dict)  # and of the shore that its surf wets
    loose: dict = field(default_factory=dict)  # and of what it has poured, or splashed by dripping
    edges: np.ndarray = None
    instances: list = field(default_factory=list)

    @property
    def points(self):
        parts = [part["position"] for part in (self.mesh, self.dots) if part]
        return np.vstack([np.empty((0, 3)), *parts])


class _Probe(bpy.types.RenderEngine):
    bl_idname = bl_label = "PROBE"
    frames = []
    reads = True

    def render(self, depsgraph):
        found = {}
        for instance in depsgraph.object_instances if self.reads else ():
            obj, matrix = instance.object, np.array(instance.matrix_world)
            owner = instance.parent if instance.is_instance else obj
            entry = found.setdefault(owner.name, Rendered())
            if not instance.is_instance:
                entry.matrix = matrix
            if obj.type == "POINTCLOUD" and len(obj.data.points):
                entry.dots = _attributes(obj.data, matrix)
            elif obj.type == "MESH" and instance.is_instance:
                entry.instances.append(matrix)
                if "ww_froth" in obj.data.attributes:
                    entry.instanced = _attributes(obj.data, matrix)
                if "ww_wet" in obj.data.attributes:
                    entry.shore = _attributes(obj.data, matrix)
                if "ww_path" in obj.data.attributes:
                    entry.loose = _attributes(obj.data, matrix)
            elif obj.type == "MESH" and len(obj.data.polygons):
                entry.mesh = _attributes(obj.data, matrix)
                entry.edges = np.empty((len(obj.data.edges), 2), np.intc)
                obj.data.edges.foreach_get("vertices", entry.edges.ravel())
        self.frames.append(found)


def _attributes(data, matrix):
    found = {}
    for attribute in data.attributes:
        if attribute.domain == "POINT" and attribute.data_type in {"FLOAT", "FLOAT_VECTOR"}:
            is_vector = attribute.data_type == "FLOAT_VECTOR"
            values = np.empty((len(attribute.data), 3 if is_vector else 1), np.float32)
            attribute.data.foreach_get("vector" if is_vector else "value", values.ravel())
            found[attribute.name] = values if is_vector else values[:, 0]
    found["position"] = found["position"] @ matrix[:3, :3].T + matrix[:3, 3]
    return found


def probe(animation=False, reads=True):
    """Every object as a render gets it, by name; for an animation, a list of those."""
    scene = bpy.context.scene
    bpy.utils.register_class(_Probe)
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    _Probe.frames, _Probe.reads = [], reads
    before = scene.render.engine, scene.render.resolution_percentage, scene.render.filepath
    with tempfile.TemporaryDirectory() as folder:
        scene.render.engine, scene.render.resolution_percentage = "PROBE", 1
        scene.render.filepath = f"{folder}/"
        bpy.ops.render.render(animation=animation)
    scene.render.engine, scene.render.resolution_percentage, scene.render.filepath = before
    bpy.utils.unregister_class(_Probe)  # or the bpy module of 4.2 crashes on exit
    return _Probe.frames if animation else _Probe.frames[0]


def picture(engine="CYCLES", size=(320, 180), samples=16, is_clear=True):
    """Linear RGBA as (rows, columns, 4), from the bottom row up, on a clear background."""
    scene = bpy.context.scene
    scene.render.engine, scene.render.film_transparent = engine, is_clear
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_mode = "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "picture.exr")
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = np.empty((size[1], size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        bpy.data.images.remove(image)
    return pixels
