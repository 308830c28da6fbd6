"""A shot as a linked instance, in exported files and in a playblast."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix
from PIL import Image
from scipy.spatial import cKDTree

import waterworks
from support import renders, shots
from support import scenes as s
from support.scenes import ww
from waterworks import compat
from waterworks.scene.shot import advice, rendering

FRAMES = 10


def a_shot():
    s.scene().frame_end = FRAMES
    s.camera((0, -6, 2))
    s.water(wave_height=0.1, size=10, detail=16, ripples=1, ripple_cell=0.1, foam=4, splash=0.2)
    s.floating(s.box((1.5, 1.5, 0.5), (0, 0, 0.7), "Crate", lid=False), density=200)
    s.jet((-3, 0, 1), 0, speed=6, air_drag=1, splash=1, spread=0.1, drop_rate=600)
    s.snow(count=60, layers=1)


def shown(depsgraph=None):
    """Every point that a viewport has, by object, those of instances too."""
    found = {}
    for each in (depsgraph or bpy.context.evaluated_depsgraph_get()).object_instances:
        data, matrix = each.object.data, np.array(each.matrix_world)
        if each.object.type in {"MESH", "POINTCLOUD"} and "position" in data.attributes:
            points = np.empty((len(data.attributes["position"].data), 3), np.float32)
            data.attributes["position"].data.foreach_get("vector", points.ravel())
            found.setdefault(each.object.name, []).append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return {name: np.vstack(parts) for name, parts in found.items()}


def link_as_an_instance(folder):
    s.collection(*(obj for obj in s.scene().collection.objects if obj.type != "CAMERA"))
    s.update()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"))
    s.reset()
    s.camera()
    with bpy.data.libraries.load(str(folder / "set.blend"), link=True) as (_, wanted):
        wanted.collections = ["Set"]
    holder = s.empty(instance_type="COLLECTION", instance_collection=wanted.collections[0])
    holder.matrix_world = Matrix.LocRotScale((5, 3, 1), Euler((0, 0, 1)), None)
    s.update()
    return np.array(holder.matrix_world)


@pytest.mark.every_version
@pytest.mark.parametrize("has_a_world", [False, True])
def test_a_baked_shot_plays_as_a_linked_instance(tmp_path, has_a_world):
    a_shot()
    s.scene().waterworks.show_geometry = True
    ww.bake()
    s.scene().frame_set(9)
    expected = shown()
    s.scene().waterworks.show_geometry = False
    matrix = link_as_an_instance(tmp_path)
    if has_a_world:
        s.water((0, 50, 0), size=4).name = "Own Water"
        s.floating(s.slab((0, 50, 0)))
        s.scene().frame_end = FRAMES
        ww.bake()
    s.scene().frame_set(9)
    moved = {name: each @ matrix[:3, :3].T + matrix[:3, 3] for name, each in expected.items()}
    shots.assert_same({name: shown()[name] for name in moved}, moved)
    assert not advice.on_bake(s.scene())

    waterworks.unregister()
    try:
        s.reopen(tmp_path)
        s.scene().frame_set(9)
        assert np.allclose(shown()["Crate"], moved["Crate"], atol=1e-4)
    finally:
        waterworks.register()


def test_an_unbaked_instance_says_where_to_bake(tmp_path):
    a_shot()
    link_as_an_instance(tmp_path)
    (note,) = advice.on_bake(s.scene())
    assert all(word in note.text for word in ("Crate", "Jet", "Bake", "set.blend"))
    renders.probe()
    assert rendering.notice(s.scene()) == note.text
    with pytest.raises(RuntimeError, match="Bake it"):
        ww.export(filepath=str(tmp_path / "shot.abc"))


def test_a_baked_body_can_still_be_placed_and_is_live_once_appended(tmp_path):
    a_shot()
    ww.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    crate = s.assign(bpy.data.objects["Crate"], location=(2, 0, 1))
    s.scene().frame_set(1)
    assert np.allclose(s.position(crate), (2, 0, 1))
    s.reset()
    s.water()
    with bpy.data.libraries.load(str(tmp_path / "set.blend")) as (_, wanted):
        wanted.objects = ["Crate"]
    s.scene().collection.objects.link(crate := wanted.objects[0])
    s.update()
    assert not crate.constraints


def imported(path):
    s.read_back(path)
    s.scene().frame_set(FRAMES)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = (obj.evaluated_get(depsgraph) for obj in s.scene().objects if obj.type == "MESH")
    filled = sorted((o for o in meshes if o.data.vertices), key=lambda o: len(o.data.vertices))
    # Versions of Blender name them differently, so they are told apart by their sizes.
    spray = [obj for obj in filled if "Spray" in (obj.parent or obj).name + obj.name]
    names = ("Crate", "Snow", "Water", "Jet Water")
    found = dict(zip(names, (obj for obj in filled if obj not in spray), strict=True))
    return found | dict(zip(["Water Spray"], spray, strict=False))


def values(mesh, name, field):
    data = mesh.attributes[name].data
    found = np.empty((len(data), np.size(getattr(data[0], field))), np.float32)
    data.foreach_get(field, found.ravel())
    return found


@pytest.mark.every_version
@pytest.mark.parametrize("ending", ["abc", "usdc"])
def test_an_export_holds_what_renders(tmp_path, ending):
    a_shot()
    ww.bake()
    s.scene().frame_set(FRAMES)
    rendered = renders.probe()
    ww.export(filepath=str(path := tmp_path / f"shot.{ending}"))
    found = imported(path)
    rendered["Water Spray"] = renders.Rendered(dots=rendered["Water"].dots, instances=[None])
    rendered["Water"].dots = {}
    if ending == "usdc" and compat.usd_has_points():
        (cloud,) = (obj for obj in s.scene().objects if obj.type == "POINTCLOUD")
        written = cloud.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        points = values(written, "position", "vector")
        drops = rendered["Water Spray"].dots["position"]
        assert len(points) == len(drops) and cKDTree(points).query(drops)[0].max() < 1e-4
        del rendered["Water Spray"]
        assert found.pop("Water Spray").data.polygons  # its sheets
    assert sorted(found) == sorted(name for name in rendered if len(rendered[name].points))
    for name, obj in found.items():
        mesh, dots, exported = rendered[name].mesh, rendered[name].dots, s.world_vertices(obj)
        if mesh:
            assert cKDTree(exported).query(mesh["position"])[0].max() < 1e-4, name
        if dots:  # each is a ball of six vertices or twelve
            count = (np.where(dots["radius"] < 0.001, 6, 12)).sum()
            count += len(mesh.get("position", ()))
            assert len(exported) == count or (len(exported) > count and rendered[name].instances)
            off, nearest = cKDTree(exported).query(
                dots["position"] + np.outer(dots["radius"], (0, 0, 1))
            )
            assert off.max() < 1e-4, name  # the top of each ball
            velocity = values(obj.data, "velocity", "vector")[nearest]
            assert np.median(abs(velocity - dots["velocity"]).max(axis=1)) < 1e-3
    foam = rendered["Water"].mesh["ww_foam"].max()
    assert foam > 0.05
    water = found["Water"].data
    assert ("Foam" in water.attributes) != ("ww_foam" in water.attributes)
    # Blender reads the numbers in an Alembic file as sRGB.
    written = values(water, *(("Foam", "color_srgb") if ending == "abc" else ("ww_foam", "value")))
    assert written[:, 0].max() == pytest.approx(foam, abs=0.02)


def test_a_live_shot_is_exported_and_left_as_it_was(tmp_path):
    a_shot()
    mast = s.box((0.1, 0.1, 1), (0, 0, 0.9), "Mast")
    s.floating(bpy.data.objects["Crate"], mast, density=200, parts="ONE")
    assert mast.waterworks.part.is_part
    mast.hide_render = True
    s.play(6)

    def state():
        modifiers = {
            o.name: [(m.name, m.show_viewport) for m in o.modifiers] for o in bpy.data.objects
        }
        return s.inventory(), modifiers, s.status(), s.scene().frame_current, bpy.context.object

    expected, before = shots.rendered(6), state()
    ww.export(filepath=str(tmp_path / "shot.abc"))
    assert state() == before
    shots.assert_same(shots.rendered(6), expected)
    s.play(FRAMES)
    crate = s.world_vertices(bpy.data.objects["Crate"])
    found = imported(tmp_path / "shot.abc")
    assert np.allclose(s.world_vertices(found["Crate"]), crate, atol=1e-4)


@pytest.mark.parametrize("name", ["shot.fbx", "nowhere/shot.abc", ""])
def test_a_wrong_path_is_refused_at_once(tmp_path, name):
    a_shot()
    with pytest.raises(RuntimeError, match=r"must end in|cannot be written"):
        ww.export(filepath=str(tmp_path / name))
    assert not list(tmp_path.iterdir())


def test_file_export_gives_the_same_with_drops_as_meshes(tmp_path):
    a_shot()
    ww.bake()
    ww.export(filepath=str(tmp_path / "ours.abc"))
    s.scene().waterworks.as_meshes = True
    s.update()
    bpy.ops.wm.alembic_export(
        filepath=str(tmp_path / "own.abc"), start=1, end=FRAMES, as_background_job=False
    )
    assert s.status() == "BAKED"
    ours, own = (
        {n: s.world_vertices(o) for n, o in imported(tmp_path / file).items()}
        for file in ("ours.abc", "own.abc")
    )
    ours["Water"] = np.vstack([ours["Water"], ours.pop("Water Spray")])
    shots.assert_same(*({n: np.sort(p, axis=0) for n, p in each.items()} for each in (own, ours)))


@pytest.mark.every_version
@pytest.mark.parametrize("kind", ["obj", "fbx", "glb"])
def test_no_table_reaches_any_other_file(tmp_path, kind, monkeypatch):
    wm, path = bpy.ops.wm, str(tmp_path / f"shot.{kind}")
    write, read = {
        "obj": (wm.obj_export, wm.obj_import),
        "fbx": (bpy.ops.export_scene.fbx, bpy.ops.import_scene.fbx),
        "glb": (bpy.ops.export_scene.gltf, bpy.ops.import_scene.gltf),
    }[kind]
    a_shot()
    bpy.data.objects["Water"].waterworks.water.ripples = 0
    s.play(FRAMES)
    surfaces = sum(len(shown()[name]) for name in ("Water", "Crate"))
    enabled = bpy.context.preferences.addons.new()  # where the glTF exporter looks for hooks
    enabled.module = "waterworks"
    write(filepath=path, **{"export_normals": False} if kind == "glb" else {})
    bpy.context.preferences.addons.remove(enabled)
    s.reset()
    read(filepath=path)
    found = sum(len(obj.data.vertices) for obj in s.scene().objects if obj.type == "MESH")
    assert found == (8 if kind == "glb" else surfaces)  # glTF applies no modifier unless asked


def test_a_playblast_shows_jets_and_snow(tmp_path, gpu_context):
    s.assign(s.scene(), frame_start=1, frame_end=2)
    s.assign(s.scene().render, resolution_x=160, resolution_y=90, film_transparent=True)
    s.scene().display.render_aa = "OFF"
    s.camera((0, -4, 1))
    jet = s.jet((-1, 0, 0), diameter=0.1, preroll=1)
    snow = s.snow(count=3000, size=0.05, layers=1)

    def covered(name):
        s.scene().render.filepath = f"{tmp_path}/{name}"
        ww.playblast()
        return (np.array(Image.open(tmp_path / f"{name}0002.png"))[..., 3] > 0).sum()

    both = covered("both")
    snow.hide_render = True
    assert both - 100 > covered("jet") > 50
    assert (s.status(), s.scene().render.engine) == ("LIVE", "CYCLES")
    assert not jet.waterworks.jet.stream.modifiers[0].show_viewport
