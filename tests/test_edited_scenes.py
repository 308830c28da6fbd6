"""Films, covers, filled water and helpers follow the scene as it is now."""

import math
import re

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

import waterworks
from support import boats, marks, renders, vessels
from support import scenes as s
from support.scenes import ww
from waterworks.properties.presets import saved_names


def cover_on(ground, **arguments):
    s.select(ground)
    ww.add_snow_cover(**{"detail": 0.2} | arguments)
    return bpy.context.object


def rendered(frame, obj):
    s.scene().frame_set(frame)
    return renders.probe().get(obj.name, renders.Rendered())


def walker(is_rigged=True):
    """A ball that its armature carries 3 m, from frame 5 to 8."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    s.key(rig.pose.bones[0], "location", {5: (0, 0, 0), 8: (0, 0, 3)})
    bpy.ops.mesh.primitive_uv_sphere_add(segments=12, ring_count=8, radius=0.4, location=(0, 0, 1))
    ball = bpy.context.object
    ball.vertex_groups.new(name="Bone").add(range(len(ball.data.vertices)), 1, "REPLACE")

    def rig_it():
        ball.modifiers.new("Rig", "ARMATURE").object = rig
        ball.modifiers.new("Smooth", "SUBSURF")

    if is_rigged:
        rig_it()
    return ball, rig_it


def simplify(viewport, render):
    limits = {"simplify_subdivision": viewport, "simplify_subdivision_render": render}
    s.assign(s.scene().render, use_simplify=True, **limits)


CHANGES = {
    "Simplify": lambda ball: simplify(0, 6),
    "Simplify in renders": lambda ball: simplify(6, 0),
    "levels": lambda ball: s.assign(ball.modifiers["Smooth"], levels=0, render_levels=3),
    "render levels": lambda ball: s.assign(ball.modifiers["Smooth"], render_levels=3),
    "a render-only modifier": lambda ball: s.assign(
        ball.modifiers.new("Coat", "SOLIDIFY"), show_viewport=False
    ),
    "rigged": None,
}


@pytest.mark.parametrize(
    ("name", "when"),
    [
        *((name, "before the bake") for name in CHANGES),
        ("Simplify", "before the click"),
        ("Simplify", "live"),
        ("Simplify in renders", "after the bake"),
        ("render levels", "after the bake"),
    ],
)
def test_a_film_and_a_cover_stay_on_a_rigged_mesh(name, when):
    s.scene().frame_end = 8
    ball, rig_it = walker(is_rigged=name != "rigged")

    def change(now):
        if now == when:
            CHANGES[name](ball) if CHANGES[name] else rig_it()

    change("before the click")
    layers = marks.film_on(ball, start_wet=1, detail=0.2), cover_on(ball, depth=0.03)
    change("live"), change("before the bake")
    s.play(8) if when == "live" else ww.bake()
    change("after the bake")
    s.scene().frame_set(8)
    found = renders.probe()
    middle = found[ball.name].points.mean(axis=0)
    assert np.linalg.norm(middle - (0, 0, 1)) == pytest.approx(3, abs=0.01)
    for layer in layers:
        radii = np.linalg.norm(found[layer.name].points - middle, axis=1)
        assert radii == pytest.approx(0.4, abs=0.05), layer.name


def test_simplify_in_viewports_makes_a_bake_of_such_a_mesh_stale():
    s.scene().frame_end = 2
    marks.film_on(walker()[0])
    ww.bake()
    simplify(0, 6)
    assert s.status() == "STALE"
    s.scene().render.use_simplify = False
    assert s.status() == "BAKED"


@pytest.mark.parametrize("is_floating", [False, True])
def test_a_film_lies_just_over_the_surface_that_renders(is_floating):
    rock = s.box((2, 2, 2))
    smooth = rock.modifiers.new("Smooth", "SUBSURF")
    if is_floating:
        s.floating(rock)
    film = marks.film_on(rock, start_wet=1)
    found = rendered(1, film)
    smooth.levels = smooth.render_levels
    points = found.mesh["position"]
    halfway = points[found.edges].mean(axis=1)
    heights = marks.heights_over(rock, np.random.default_rng(0).permutation(halfway)[:2000])
    assert (heights < 0).mean() < 0.01
    assert np.median(heights) < 0.002 and heights.max() < 0.012


def shown_from_frame_3(obj, how):
    if how == "driven":
        obj.driver_add("hide_render").driver.expression = "frame < 3"
    for switch in ("hide_render", "hide_viewport")[: {"keyed": 1, "keyed in both": 2}.get(how, 0)]:
        s.key(obj, switch, {3: False, 1: True})


@pytest.mark.every_version
@pytest.mark.parametrize("how", ["keyed", "driven", "keyed in both"])
def test_helpers_take_animated_visibility_even_without_the_add_on(tmp_path, how):
    s.scene().frame_end = 4
    jet, ground = s.jet((5, 0, 1), drop_rate=100), s.sheet(2)
    helpers = jet.waterworks.jet.stream, marks.film_on(ground, start_wet=1), cover_on(ground)
    names = [each.name for each in helpers]
    for obj in (jet, ground):
        shown_from_frame_3(obj, how)
    s.scene().frame_set(1)
    ww.bake()
    assert s.status() == "BAKED"

    def shows():
        frames = renders.probe(animation=True)
        return [[name in each and len(each[name].points) > 0 for each in frames] for name in names]

    assert shows() == [[False, False, True, True]] * 3
    waterworks.unregister()
    try:
        s.reopen(tmp_path)
        assert shows() == [[False, False, True, True]] * 3
    finally:
        waterworks.register()


def test_a_helper_shows_again_once_the_keys_are_gone_and_can_be_hidden_alone():
    ground = s.sheet(2)
    cover = cover_on(ground)
    shown_from_frame_3(ground, "keyed")
    s.update()
    s.scene().frame_set(1)
    assert cover.hide_render
    ground.animation_data_clear()
    ground.hide_render = False
    s.update()
    assert not (cover.hide_render or cover.animation_data)
    cover.hide_render = True
    s.play(2)
    assert cover.hide_render


def depth_at(cover, x=0):
    tree = BVHTree.FromObject(cover, bpy.context.evaluated_depsgraph_get())
    hit = tree.ray_cast((x, 0, 1), (0, 0, -1))[0]
    return hit.z if hit else 0


def follow(roof, target):
    roof.constraints.new("COPY_LOCATION").target = target


def driven_by(roof, source):
    variable = roof.driver_add("location", 0).driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", source
    roof.animation_data.drivers[0].driver.expression = variable.name


def on_posts(roof):
    s.rigid(s.box((0.3, 3, 2.4), (1.3, 0, 1.2)), type="PASSIVE")
    s.rigid(s.box((0.3, 3, 2.4), (-1.3, 0, 1.2)), type="PASSIVE")
    s.rigid(roof)


def driving_off():
    mover = s.empty()
    s.key(mover, "location", {1: (0, 0, 2.5), 6: (9, 0, 2.5)})
    return mover


STAYING = {
    "one key": lambda roof: roof.keyframe_insert("location", frame=1),
    "keys after the shot": lambda roof: s.key(roof, "location", {50: (9, 0, 2.5), 9: (0, 0, 2.5)}),
    "a sway": lambda roof: s.key(roof, "location", {6: (0.05, 0, 2.5), 1: (0, 0, 2.5)}),
    "a constraint": lambda roof: follow(roof, s.empty((0, 0, 2.5))),
    "a driver": lambda roof: driven_by(roof, s.empty()),
    "a rigid body at rest": on_posts,
}
LEAVING = {
    "keys": lambda roof: s.key(roof, "location", {6: (9, 0, 2.5), 1: (0, 0, 2.5)}),
    "a constraint to what moves": lambda roof: follow(roof, driving_off()),
    "a driver from what moves": lambda roof: driven_by(roof, driving_off()),
}


@pytest.mark.parametrize("name", STAYING | LEAVING)
def test_a_roof_shelters_from_snow_and_rain_unless_it_really_leaves(name):
    s.scene().frame_end = 6
    ground = s.sheet(6)
    (STAYING | LEAVING)[name](roof := s.box((3, 3, 0.2), (0, 0, 2.5), "Roof"))
    marks.rain(wind=(0, 0, 0), count=10, colliders=s.collection(roof))  # and not the snow cover
    film, cover = marks.film_on(ground, rain_before=600, detail=0.3), cover_on(ground)
    cover.waterworks.cover.tracks = False
    ww.bake()
    s.scene().frame_set(6)
    tree = BVHTree.FromObject(film, bpy.context.evaluated_depsgraph_get())
    is_wet = tree.ray_cast((0, 0, 1), (0, 0, -1))[0] is not None
    assert (depth_at(cover) > 0.04, is_wet, s.status()) == (*[name in LEAVING] * 2, "BAKED")


def test_a_cover_follows_its_roof_the_wind_and_its_ground():
    ground, roof = s.sheet(12), s.box((2, 2, 0.2), (0, 0, 3))
    snow = s.snow(count=10, wind=(0, 0, 0), fall_speed=1).waterworks.snow
    cover = cover_on(ground)

    def bare():
        s.update()
        return [x for x in (-7, -3, 0, 3) if depth_at(cover, x) < 0.01]

    assert bare() == [-7, 0]
    roof.location.x = -3
    s.scene().frame_set(30)
    assert bare() == [-7, -3]
    snow.wind = (2, 0, 0)
    assert bare() == [-7, 3]
    ground.data.transform(Matrix.Scale(1.5, 4))
    ground.data.update()
    assert bare() == [3]


def test_a_cover_that_the_user_has_sculpted_is_laid_anew_only_at_their_word():
    ground, roof = s.sheet(6), s.box((2, 2, 0.2), (9, 0, 3))
    cover = cover_on(ground)
    cover.data.vertices[0].co.z += 0.3
    roof.location.x = 0
    (note,) = s.notes(cover)
    assert depth_at(cover) > 0.04
    s.press(note)
    assert (depth_at(cover), s.notes(cover)) == (0, [])


@pytest.mark.parametrize("how", ["a driver", "keyed visibility"])
def test_rain_wets_from_when_it_starts(how):
    s.scene().frame_end = 10
    rain, film = marks.rain(count=10, rainfall=50), marks.film_on(s.sheet(2), rain_pace=100)
    if how == "a driver":
        rain.waterworks.snow.driver_add("intensity").driver.expression = "frame > 5"
    else:
        s.key(rain, "hide_render", {6: False, 1: True})
    ww.bake()
    wet = s.play(10, each=lambda: marks.read(film)[1].max(initial=0))
    assert max(wet[:5]) == 0 and wet[-1] > 0.5


def test_a_ground_with_one_key_still_has_puddles():
    ground = marks.dented_ground([(0, 0, 0.05)], size=6)
    ground.keyframe_insert("location", frame=1)
    marks.rain(count=10)
    film = marks.film_on(ground, rain_before=3600)
    assert rendered(2, film).mesh["ww_puddle"].max() > 0.005


def halve(tank):
    tank.data.transform(Matrix.Diagonal((0.5, 1, 1, 1)))
    tank.data.update()


def halve_in_edit_mode(tank):
    s.select(tank)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.resize(value=(0.5, 1, 1))
    bpy.ops.object.mode_set(mode="OBJECT")


def halve_and_apply(tank):
    s.select(s.assign(tank, scale=(0.5, 1, 1)))
    bpy.ops.object.transform_apply()


@pytest.mark.parametrize("edit", [halve, halve_in_edit_mode, halve_and_apply])
def test_filled_water_fits_its_container_after_an_edit(edit):
    tank = s.box((2, 2, 1), (3, 0, 0.5), lid=False)
    water = vessels.filled(tank, level=0.6)
    edit(tank)
    points = rendered(5, water).points
    assert points.min(axis=0) == pytest.approx([2.5, -1, 0], abs=0.03)
    assert points.max(axis=0) == pytest.approx([3.5, 1, 0.6], abs=0.03)
    assert sum(name.startswith(".Waterworks Basin") for name in s.inventory()["objects"]) == 2


def test_a_container_that_is_edited_flat_keeps_its_water_and_says_why():
    tank = s.box((2, 2, 1), lid=False, name="Tank")
    water = vessels.filled(tank)
    tank.data.transform(Matrix.Diagonal((1, 1, 0, 1)))
    tank.data.update()
    assert '"Tank" is flat' in s.notes(water)[0].text


@pytest.mark.parametrize("make", [s.sea, s.water, s.ocean])
def test_no_flake_falls_under_water(make):
    s.camera((0, 0, 0.5))
    snow, water = s.snow(count=3000, layers=1, range=4), make()
    s.update()
    found = renders.probe()
    flakes, surface = found[snow.name].points, found[water.name].mesh["position"]
    around = surface[abs(surface[:, :2] - flakes[:, :2].mean(axis=0)).max(axis=1) < 6, 2]
    assert len(flakes) > 1000
    assert flakes[:, 2].min() > around[around > -100].min() - 0.02


def test_a_camera_that_is_added_later_sees_an_ocean_to_the_horizon():
    s.sea()
    camera = s.camera().data
    s.update()
    assert camera.clip_end > 10_000
    camera.clip_end = 500
    s.update()
    assert camera.clip_end == 500


def test_fill_tells_a_hill_from_a_glass_that_is_upside_down():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=20, y_subdivisions=20, size=10)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = math.exp(-vertex.co.length_squared / 8)
    with pytest.raises(RuntimeError, match="slopes away on every side"):
        ww.fill()
    with pytest.raises(RuntimeError, match="Turn it upright"):
        vessels.filled(s.box((1, 1, 1), lid=False, rotation_euler=(math.pi, 0, 0)))


@pytest.mark.parametrize("air_drag", [0, 1])
def test_aim_at_names_a_speed_that_reaches(air_drag):
    target, jet = s.empty((12, 0, 0)), s.jet(speed=5, air_drag=air_drag, diameter=0.03)
    with pytest.raises(RuntimeError, match="out of reach at 5 m/s") as refusal:
        ww.aim_at(target=target.name)
    speed = float(re.search(r"A Speed of ([\d.]+) m/s would reach", str(refusal.value))[1])
    jet.waterworks.jet.speed = 0.85 * speed
    with pytest.raises(RuntimeError, match="out of reach"):
        ww.aim_at(target=target.name)
    jet.waterworks.jet.speed = speed
    assert ww.aim_at(target=target.name) == {"FINISHED"}


def test_a_users_preset_holds_a_waters_look_and_not_its_size_level_or_kind():
    names = set(saved_names(s.water(), waterworks.properties.kinds.Kind.WATER))
    assert {"color", "clarity", "wave_height"} <= names
    assert names.isdisjoint({"size", "level", "depth", "is_ocean", "is_mesh"})


def test_edits_that_cannot_matter_leave_a_whole_shot_baked():
    s.scene().frame_end = 4
    s.sea(ripples=1, detail=8)
    boats.afloat()
    ww.follow_path(path=(path := boats.line((0, 0), (30, 0))).name)
    wall = s.box((0.2, 3, 2), (4, 3, 1))
    wall.modifiers.new("Corners", "BEVEL")
    rain, _ = marks.rain(count=10).waterworks.snow, marks.film_on(wall)
    s.jet((2, 3, 1), 0, drop_rate=100)
    ww.bake()
    edits = {
        "haze": lambda: s.assign(rain, haze=1, streak=0.05),
        "a path's render switch": lambda: s.assign(path, hide_render=True),
        "an empty vertex group": lambda: wall.vertex_groups.new(name="Unused"),
        "far text": lambda: bpy.ops.object.text_add(location=(5000, 0, 0)),
        "its words": lambda: s.assign(bpy.context.object.data, body="Waterworks", extrude=0.1),
    }
    for name, edit in edits.items():
        edit()
        assert s.status() == "BAKED", name
    for near in [(3, 3, 1), (4, 3, 30)]:  # in the jet, and in the rain that falls on the wall
        bpy.context.object.location = near
        assert s.status() == "STALE"
    bpy.context.object.location.x = 5000
    wall.modifiers["Corners"].vertex_group = "Unused"
    assert s.status() == "STALE"


def test_remove_gives_back_a_body_and_a_container_that_are_disabled():
    water = vessels.filled(tank := s.box((2, 2, 1), lid=False))
    cork = s.floating(s.box((0.3, 0.3, 0.1)))
    tank.hide_viewport = cork.hide_viewport = True
    with bpy.context.temp_override(selected_objects=[cork, water], active_object=water):
        ww.remove()
    assert [(obj.rigid_body, obj.hide_viewport) for obj in (tank, cork)] == [(None, True)] * 2


@pytest.mark.every_version
def test_snow_keeps_out_of_water_as_its_haze_goes_on_and_off():
    s.camera((0, 0, 0.5))
    snow, _ = s.snow(count=500, layers=1, range=4), s.water(detail=4)
    for haze in (1, 0, 1):
        snow.waterworks.snow.haze = haze
        s.update()
        assert renders.probe()[snow.name].points[:, 2].min() > -0.02
        assert ("Haze" in bpy.data.materials) == bool(haze)
