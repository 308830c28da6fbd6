"""Builds scenes through the public operators, as a user's script would."""

import math
from collections import deque
from pathlib import Path

import bpy
import numpy as np
import pytest

from support import renders

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT.parent / "shared" / "models"
RIPPLES = 1  # as the buttons set it
FIELD = "Waterworks Field"  # the object that rippling water keeps in no scene
ww = bpy.ops.waterworks


def long(*values):
    """A case that is left to the command test-long."""
    return pytest.param(*values, marks=pytest.mark.long)


def missed(*values, by):
    """A case that is known to miss its answer. It fails the run if it comes to meet it."""
    miss = pytest.mark.xfail(reason=by, raises=AssertionError, strict=True)
    return pytest.param(*values, marks=miss)


def reset():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene().frame_end, scene().render.engine = 2000, "CYCLES"


def scene():
    return bpy.context.scene


def update():
    bpy.context.view_layer.update()


def assign(owner, **values):
    for name, value in values.items():
        setattr(owner, name, value)
    return owner


def select(*objects):
    update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def play(last, first=None, each=None):
    """Returns what `each` gives at every frame."""
    results = []
    for frame in range(scene().frame_start if first is None else first, last + 1):
        scene().frame_set(frame)
        results.append(each and each())
    return results


def play_until_still(*objects, seconds=20, within=1e-3, window=1, first=None, each=None):
    """Until heights, in metres, and tilts, in radians, have held for `window` seconds."""
    first, fps = scene().frame_start if first is None else first, scene().render.fps
    poses = deque(maxlen=round(window * fps))
    for frame in range(first, first + seconds * fps):
        play(frame, frame, each)
        poses.append([(*o.matrix_world.to_3x3().normalized()[2], position(o)[2]) for o in objects])
        if len(poses) == poses.maxlen and np.ptp(poses, axis=0).max() < within:
            return


def key(owner, name, values, interpolation="LINEAR"):
    """`values` is by frame."""
    from waterworks import compat

    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)
    for curve in compat.fcurves(owner.id_data.animation_data):
        if curve.data_path == owner.path_from_id(name):
            for point in curve.keyframe_points:
                if point.interpolation != "CONSTANT":
                    point.interpolation = interpolation
            curve.update()


def mesh(name, vertices, faces, **properties):
    data = bpy.data.meshes.new(name)
    data.from_pydata([tuple(vertex) for vertex in vertices], [], faces)
    obj = assign(bpy.data.objects.new(name, data), **properties)
    scene().collection.objects.link(obj)
    return obj


BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
BOX_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2


def box(size, location=(0, 0, 0), name="Box", offset=(0, 0, 0), lid=True, **properties):
    faces = BOX_FACES if lid else BOX_FACES[:-1]
    return mesh(name, BOX_CORNERS * size + offset, faces, location=location, **properties)


def slab(location=(0, 0, 0.3), roll=20, **properties):
    turn = (math.radians(roll), 0, 0)
    return box((2, 2, 0.5), location, "Slab", rotation_euler=turn, **properties)


def sheet(size=100, location=(0, 0, 0), name="Ground", **properties):
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * size / 2
    return mesh(name, corners, [(0, 1, 2, 3)], location=location, **properties)


def sphere(diameter, location=(0, 0, 0)):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5, radius=diameter / 2, location=location)
    return bpy.context.object


def model_path(name):
    """A model that is missing from the folder, where there is one, fails its test."""
    if not MODELS.exists():
        pytest.skip(f"{name} is in ../shared/models, and there is no such folder")
    assert (MODELS / name).exists(), f"{name} is missing from ../shared/models"
    return MODELS / name


def terrain_path(name):
    folder = MODELS.parent / "terrain"
    if not folder.exists():
        pytest.skip(f"{name} is in ../shared/terrain, and there is no such folder")
    return folder / name


def model(name):
    """The first object. All that came in is selected."""
    path, importers = (
        model_path(name),
        {".stl": bpy.ops.wm.stl_import, ".obj": bpy.ops.wm.obj_import},
    )
    importers.get(path.suffix, bpy.ops.import_scene.gltf)(filepath=str(path))
    return bpy.context.selected_objects[0]


def camera(location=(0, 0, 0), rotation=(90, 0, 0), **lens):
    """By default it looks along +Y."""
    obj = bpy.data.objects.new("Camera", assign(bpy.data.cameras.new("Camera"), **lens))
    assign(obj, location=location, rotation_euler=np.radians(rotation))
    scene().collection.objects.link(obj)
    scene().camera = scene().camera or obj
    return obj


def water(location=(0, 0, 0), **settings):
    ww.add_water()
    obj = assign(bpy.context.object, location=location)
    usual = {"wave_height": 0, "size": 400, "viewport_detail": 8, "ripples": RIPPLES}
    assign(obj.waterworks.water, **usual | {"viewport_share": 0.1} | settings)
    return obj


def plain_water(location=(0, 0, 0), **settings):
    """No ripples, which make a frame five times as dear.

    It is only for a run of hundreds of frames, whose subject another test has with ripples.
    """
    return water(location, ripples=0, **settings)


def sea(**settings):
    ww.add_ocean()
    usual = {"fetch": 0, "swell_height": 0, "detail": 64, "viewport_detail": 8}
    usual |= {"ripples": RIPPLES, "viewport_share": 0.1}
    assign(bpy.context.object.waterworks.water, **usual | settings)
    return bpy.context.object


def ocean(**settings):
    """From Blender's Ocean modifier."""
    obj = sheet(1, name="Ocean")
    modifier = obj.modifiers.new("Ocean", "OCEAN")
    usual = {"resolution": 10, "viewport_resolution": 10, "spatial_size": 20, "choppiness": 1}
    assign(modifier, **usual | {"wind_velocity": 4, "wave_scale": 0.5} | settings)
    key(modifier, "time", {1: 1, 2401: 101})
    select(obj)
    ww.make_water()
    assign(obj.waterworks.water, ripples=RIPPLES, viewport_share=0.1)
    return obj


def floating(*objects, **arguments):
    select(*objects)
    ww.make_float(**arguments)
    return objects[0]


def rigid(obj, **settings):
    select(obj)
    bpy.ops.rigidbody.object_add()
    assign(obj.rigid_body, **settings)
    return obj


def constraint(kind, first, second, location=(0, 0, 0)):
    bpy.ops.object.empty_add(location=location)
    # Blender 5 on its own reads freed memory when it closes a file, unless this name sorts first.
    obj = assign(bpy.context.object, name="A Constraint")
    bpy.ops.rigidbody.constraint_add(type=kind)
    # Blender 4.2 on its own reads freed memory when it closes a file whose constraint has this on.
    assign(obj.rigid_body_constraint, object1=first, object2=second, disable_collisions=False)
    return obj


def jet(location=(0, 0, 0), elevation=45, **settings):
    """10 m/s toward +X, with no drag, spread or splash."""
    ww.add_jet()
    turn = (0, math.radians(90 - elevation), 0)
    obj = assign(bpy.context.object, location=location, rotation_euler=turn)
    assign(obj.waterworks.jet, **{"speed": 10, "air_drag": 0, "splash": 0} | settings)
    return obj


def snow(**settings):
    if scene().camera is None:
        camera()
    ww.add_snow()
    obj = bpy.context.object
    assign(obj.waterworks.snow, **settings)
    return obj


def one_flake(distance, **settings):
    """The camera looks straight at it."""
    usual = {"gusts": 0, "flutter": 0, "wind": (0, 0, 0), "fall_speed": 0, "size_variation": 0}
    obj = snow(count=1, layers=1, **usual | settings)
    scene().camera.location = renders.probe()[obj.name].points.mean(axis=0) - (0, distance, 0)
    update()


def empty(location=(0, 0, 0), name="Empty", **properties):
    obj = assign(bpy.data.objects.new(name, None), location=location, **properties)
    scene().collection.objects.link(obj)
    return obj


def collection(*objects, name="Set"):
    """It takes them from the scene's own collection."""
    made = bpy.data.collections.new(name)
    scene().collection.children.link(made)
    for obj in objects:
        made.objects.link(obj)
        scene().collection.objects.unlink(obj)
    return made


def joined(*objects):
    select(*objects[::-1])
    bpy.ops.object.join()
    return objects[0]


def shaded(obj, kind, socket="Surface"):
    """Gives it a material of one shader node."""
    from waterworks import compat

    material = compat.new_node_material(kind)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    links.clear()
    output = next(node for node in nodes if node.type == "OUTPUT_MATERIAL")
    links.new(nodes.new(kind).outputs[0], output.inputs[socket])
    obj.data.materials.append(material)
    return obj


def status():
    return scene().waterworks.status


def reopen(folder, name="shot.blend"):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / name))
    bpy.ops.wm.open_mainfile(filepath=str(folder / name))


def notes(obj):
    from waterworks.scene.shot import advice

    update()
    return advice.on_effect(scene(), obj)


def press(note):
    group, name = note.operator.split(".")
    getattr(getattr(bpy.ops, group), name)(**dict(note.arguments))


def position(obj):
    return np.array(obj.matrix_world.translation)


def tilt(obj):
    """Degrees between the object's Z axis and the vertical."""
    axis = obj.matrix_world.col[2].xyz.normalized()
    return math.degrees(math.atan2(axis.xy.length, abs(axis.z)))


def evaluated_copy(obj):
    """Open water is switched to its real mesh, which Real Geometry would do for jets as well."""
    update()
    own = next((m for m in obj.modifiers if m.name.startswith("Waterworks Water")), None)
    if own and not own.show_viewport:
        own.show_viewport = True
        update()
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def world_vertices(obj):
    evaluated = evaluated_copy(obj)
    vertices = np.empty((len(evaluated.data.vertices), 3), np.float32)
    evaluated.data.vertices.foreach_get("co", vertices.ravel())
    matrix = np.array(obj.matrix_world)
    return vertices @ matrix[:3, :3].T + matrix[:3, 3]


def draft(obj, level=0):
    return level - world_vertices(obj)[:, 2].min()


def inventory():
    """The name of every data-block, to show that nothing was changed or left behind."""
    kinds = ("objects", "meshes", "materials", "node_groups", "collections", "images")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def presets(kind):
    from waterworks.properties.presets import PRESETS

    return [name for name, preset in PRESETS.items() if preset.kind == kind]


def read_back(path):
    """Imports an Alembic or USD file into an empty scene."""
    reset()
    if path.suffix == ".abc":
        bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
    else:
        # Blender 5 would name each object after its shape.
        options = {"merge_parent_xform": False} if bpy.app.version >= (4, 4) else {}
        bpy.ops.wm.usd_import(filepath=str(path), **options)
