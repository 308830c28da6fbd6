"""What Export writes of a shot that is stale, linked, a single frame, or late to start."""

import bpy
import numpy as np
import pytest

from support import boats, marks, renders
from support import scenes as s
from support.scenes import read_back, ww
from waterworks import compat

pytestmark = pytest.mark.every_version
each_format = pytest.mark.parametrize("ending", ["abc", "usdc"])


def meshes_at(frame, word=""):
    """Those that have an area, and that word in their own name or their parent's."""
    s.scene().frame_set(frame)
    found = (o for o in bpy.context.evaluated_depsgraph_get().objects if o.type == "MESH")
    named = (o for o in found if word in o.name + (o.parent or o).name)
    return [o for o in named if any(face.area for face in o.data.polygons)]


def points_at(frame, word=""):
    return np.vstack([np.empty((0, 3)), *map(s.world_vertices, meshes_at(frame, word))])


def a_splash(frames=8):
    s.scene().frame_end = frames
    s.camera((0, -6, 2))
    s.water(size=8, detail=16, ripples=1, ripple_cell=0.1, splash=0.2)
    s.floating(s.box((1, 1, 0.5), (0, 0, 0.6), "Crate"))


def test_a_stale_shot_is_baked_again_first(tmp_path):
    a_splash(frames=3)
    ww.bake()
    s.scene().frame_end = 12
    assert s.status() == "STALE"
    ww.export(filepath=str(path := tmp_path / "shot.abc"))
    assert s.status() == "BAKED"
    s.scene().frame_set(12)
    crate = s.world_vertices(bpy.data.objects["Crate"])
    read_back(path)
    assert crate[:, 2].mean() < 0.2
    assert np.allclose(points_at(12, "Crate"), crate, atol=1e-4)


def test_a_curve_that_has_lost_all_its_points_is_left_out(tmp_path):
    s.scene().frame_end = 2
    s.water(detail=4)
    (course := boats.line((0, 0), (9, 0))).data.splines.clear()
    ww.export(filepath=str(path := tmp_path / "shot.abc"))
    assert not course.hide_render
    read_back(path)
    assert meshes_at(1, "Water")


def test_a_boat_is_exported_under_way_after_a_run_up(tmp_path):
    s.assign(s.scene(), frame_end=2).waterworks.run_up = 2
    s.water(size=40, detail=16, splash=0)
    boats.afloat()
    ww.follow_path(path=(course := boats.line((0, 0), (15, 0))).name)
    course.location.y = 5
    ww.export(filepath=str(path := tmp_path / "shot.abc"))
    read_back(path)
    first, second = (points_at(frame, "Launch").mean(axis=0) for frame in (1, 2))
    assert first[:2] == pytest.approx([0, 5], abs=0.4)
    assert (second - first)[:2] * 24 == pytest.approx([3, 0], abs=0.15)
    (water,) = meshes_at(1, "Water")
    foam = water.data.attributes["Foam"].data
    white = [each.vertex_index for each in water.data.loops if foam[each.index].color[0] > 0.01]
    assert s.world_vertices(water)[white, 0].min() < -6


@pytest.mark.parametrize("how", ["instance", "objects"])
def test_a_linked_shot_is_exported_as_it_renders_and_left_as_it_was(tmp_path, how):
    s.scene().frame_end = 6
    s.collection(s.jet((0, 0, 1), drop_rate=200, air_drag=1, spread=0.1))
    ww.bake()
    s.scene().frame_set(6)
    rendered = renders.probe()["Jet Water"].points + np.multiply((5, 3, 0), how == "instance")
    bpy.ops.wm.save_as_mainfile(filepath=str(library := tmp_path / "set.blend"))
    s.reset()
    s.scene().frame_end = 6
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Set"]
    if how == "instance":
        s.empty((5, 3, 0), instance_type="COLLECTION", instance_collection=wanted.collections[0])
    else:
        s.scene().collection.children.link(wanted.collections[0])
    s.scene().frame_set(6)
    shown = np.vstack([each.points for each in renders.probe().values()])
    before = s.inventory()
    ww.export(filepath=str(path := tmp_path / "shot.abc"))
    assert s.inventory() == before
    assert len(np.vstack([each.points for each in renders.probe().values()])) == len(shown) > 0
    read_back(path)
    written = points_at(6)
    assert np.allclose(written.min(axis=0), rendered.min(axis=0), atol=0.03)
    assert np.allclose(written.max(axis=0), rendered.max(axis=0), atol=0.03)


@each_format
def test_a_single_frame_has_its_spray_in_a_material_of_its_own(tmp_path, ending):
    a_splash()
    ww.bake()
    s.scene().frame_start = 8
    s.scene().frame_set(8)
    highest = renders.probe()["Water"].dots["position"][:, 2].max()
    s.scene().frame_set(1)
    ww.export(filepath=str(path := tmp_path / f"shot.{ending}"))
    read_back(path)
    (water,) = (obj for obj in meshes_at(8) if "Crate" not in obj.name + (obj.parent or obj).name)
    points = s.world_vertices(water)
    assert points[:, 2].max() == pytest.approx(highest, abs=0.03)
    top = max(water.data.polygons, key=lambda face: points[face.vertices[0], 2])
    level = max(water.data.polygons, key=lambda face: face.area)
    top, level = (water.data.materials[face.material_index] for face in (top, level))
    assert ("Jet" in top.name, "Jet" in level.name) == (True, False)


@each_format
def test_a_burst_and_its_mark_are_on_their_own_frames(tmp_path, ending):
    s.scene().frame_end = 10
    jet = s.jet((0, 0, 0.5), 0, speed=6, drop_rate=300, lifetime=0.3)
    s.key(jet.waterworks.jet, "emit", {1: False, 3: True, 4: False})
    marks.film_on(s.box((0.2, 2, 2), (0.7, 0, 0.5), "Wall"), detail=0.1)
    ww.bake()
    rendered = s.play(10, each=renders.probe)
    ww.export(filepath=str(path := tmp_path / f"shot.{ending}"))
    read_back(path)
    for name, word in (("Jet Water", "Jet"), ("Wall Wet", "Wet")):
        shows = [len(each[name].points) > 0 for each in rendered]
        assert any(shows) and not shows[0]
        assert [len(points_at(frame, word)) > 0 for frame in range(1, 11)] == shows, name
    for frame, each in enumerate(rendered, 1):
        for film in meshes_at(frame, "Wet"):
            wet = film.data.attributes["Wet" if ending == "abc" else "ww_wet"].data
            written = [item.color_srgb[0] if ending == "abc" else item.value for item in wet]
            assert max(written) == pytest.approx(each["Wall Wet"].mesh["ww_wet"].max(), abs=0.01)
    if ending == "usdc":
        assert all(any(obj.original.data.materials) for obj in meshes_at(4, "Jet"))


def test_usd_holds_plain_water_and_nothing_of_its_workings(tmp_path):
    a_splash()
    s.select(s.sheet(2, (0, 3, 0.5)))
    ww.add_snow_cover(detail=0.5)
    s.jet((-3, 0, 1), drop_rate=100)
    ww.bake()
    before = s.inventory(), bpy.data.objects["Water"].active_material
    ww.export(filepath=str(path := tmp_path / "shot.usda"))
    assert (s.inventory(), bpy.data.objects["Water"].active_material) == before
    assert list(tmp_path.iterdir()) == [path]
    words = set(path.read_text().replace(":", " ").replace(".", " ").split())
    known = {"ww_foam"} if compat.usd_has_points() else {"ww_foam", "ww_radius"}
    assert {word for word in words if word.startswith(("ww_", "waterworks"))} == known
    read_back(path)
    (spray,) = meshes_at(8, "Spray")
    assert [each.name for each in spray.original.data.materials if each] == ["Jet_Water"]
    for name in ("Water", "Jet_Water"):
        nodes = bpy.data.materials[name].node_tree.nodes
        (shader,) = (node for node in nodes if node.type == "BSDF_PRINCIPLED")
        assert not shader.inputs["Base Color"].is_linked
        assert shader.inputs["IOR"].default_value == pytest.approx(1.333)
