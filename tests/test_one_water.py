"""The query that scripts have, the flow channel, and water that viewports draw by shaders."""

import bpy
import numpy as np
import pytest
from pytest import approx

import waterworks
from support import offscreen, renders
from support import ripples as r
from support import scenes as s
from support.scenes import ww


def sample(*points):
    return waterworks.sample(s.scene(), points)


def is_real(water):
    s.update()
    return water.modifiers[0].show_viewport


@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize("make", [lambda: r.water(size=16, wave_height=0.2), lambda: s.sheet(16)])
def test_sample_gives_the_surface_that_renders(make, is_baked):
    s.scene().frame_end = 30
    water = make()
    if water.waterworks.kind == "NONE":
        s.select(water)
        ww.make_water()
    water.waterworks.water.current = (0, 0.3, 0)
    r.hull(start=-3)
    ww.bake() if is_baked else s.play(30)
    s.scene().frame_set(28)
    mesh = renders.probe()[water.name].mesh
    rows = np.flatnonzero(abs(mesh["position"][:, :2]).max(axis=1) < 7)[::7]
    found = sample(*mesh["position"][rows])
    assert found.height == approx(mesh["position"][rows, 2], abs=2e-3)
    assert found.foam == approx(mesh["ww_foam"][rows], abs=0.02) and found.foam.max() > 0.3
    assert np.ptp(found.height) > 0.2 and np.isinf(found.depth).all()
    if water.waterworks.water.is_mesh:  # the waves' own motion is not in the attribute
        assert found.velocity == approx(mesh["ww_flow"][rows], abs=0.01)


def test_sample_has_a_seas_whitecaps():
    s.camera((0, 0, 25), (0, 0, 0))
    sea = s.sea(wind_speed=14, detail=256, foam=10)
    mesh = renders.probe()[sea.name].mesh
    rows = np.flatnonzero(abs(mesh["position"][:, :2]).max(axis=1) < 5)[::11]
    found = sample(*mesh["position"][rows]).foam
    assert found.max() > 0.5 and abs(found - mesh["ww_foam"][rows]).mean() < 0.02


def test_sample_tells_the_depth_and_where_there_is_no_water():
    s.water((0, 0, 2), size=4, depth=1.5, current=(1, 0, 0))
    s.select(s.box((1, 1, 1), (10, 0, 0.5), lid=False))
    ww.fill(level=0.5)
    found = sample((0, 0, 5), (10, 0, 0.2), (5, 0, 0), (0, 0, 0))
    assert found.height == approx([2, 0.5, np.nan, np.nan], abs=0.01, nan_ok=True)
    assert found.depth == approx([1.5, 0.5, 0, 0], abs=0.01)
    assert found.velocity[:, 0] == approx([1, 0, 0, 0])
    assert waterworks.sample(s.scene(), []).height.shape == (0,)
    with pytest.raises(ValueError, match="finite"):
        sample((np.nan, 0, 0))


def test_a_hull_drags_the_water_after_it_and_a_jet_drives_it_on():
    r.water(splash=0)
    hull = r.hull()
    s.jet((0, 20, 0.3), -30, speed=5, diameter=0.04, drop_rate=100)
    s.play(48)
    astern, aside = sample((hull.location.x - 2, 0, 0), (hull.location.x - 2, 5, 0)).velocity
    assert 0.05 * r.SPEED < astern[0] < 0.5 * r.SPEED and not aside.any()
    round_it = sample(*[(x, 20 + y, 0) for x in np.arange(0, 1.2, 0.1) for y in (-0.3, 0, 0.3)])
    flow = round_it.velocity.reshape(-1, 3, 3).mean(axis=0)
    assert flow[1, 0] > 0.1 and flow[0, 1] < 0 < flow[2, 1]


def test_the_shader_draws_the_waves_that_bodies_feel(gpu_context):
    s.water(
        size=12, wave_height=0.8, wavelength=4, irregularity=0, direction=0, viewport_detail=160
    )
    camera = s.camera((0, -20, 0), (89.9, 0, 0), type="ORTHO", ortho_scale=8)
    s.scene().frame_set(17)
    covered = offscreen.draw(camera, (400, 100))[..., 3] > 0
    columns = np.flatnonzero(covered.any(axis=0))
    top = (99.5 - covered[::-1, columns].argmax(axis=0) - 50) / 50 - 26 * np.radians(0.1)
    known = sample(*[((column + 0.5) / 50 - 4, 0, 0) for column in columns]).height
    assert len(columns) > 150 and top == approx(known, abs=0.07)


def test_an_ocean_reaches_the_horizon_of_a_view_that_is_far_from_the_camera(gpu_context):
    s.camera()
    s.sea(viewport_detail=20)
    picture = offscreen.draw(s.camera((9000, -7000, 10), (90, 0, 70), clip_end=100), (96, 54))
    assert (picture[:26, :, 3] > 0.6).all() and not picture[28:, :, 3].any()
    assert picture[:10, :, 2].std() > 0.01  # waves, close to that eye


def test_the_shader_shows_foam_and_keeps_the_water_out_of_an_open_boat(gpu_context):
    water = r.water(size=20, splash=0, viewport_detail=20)
    boat = s.floating(s.box((2, 1, 0.6), (0, 4, 0.15), lid=False), mass=300)
    r.hull(start=-3)
    s.play(30)
    camera = s.camera((0, 0, 30), (0, 0, 0), type="ORTHO", ortho_scale=16)
    picture = offscreen.draw(camera, (160, 160))

    def at(*points):
        x, y = offscreen.to_pixels(np.array(points), (160, 160), camera).astype(int).T
        return picture[y, x]

    inside, beside = at(boat.matrix_world.translation[:], (0, 6, 0))
    assert inside[3] == 0 < beside[3] and not is_real(water)
    line = [(x, y, 0) for x in np.arange(-4, 2, 0.1) for y in np.arange(-1, 1, 0.1)]
    foam, red = sample(*line).foam, at(*line)[:, 0]
    assert red[foam > 0.5].mean() > 5 * red[foam == 0].mean()


def test_things_fade_with_their_depth_under_the_surface(gpu_context):
    s.water(size=40, viewport_detail=8)
    plates = [s.sheet(2, (3 * x, 0, z)) for x, z in enumerate((0.2, -0.1, -1, -3))]
    camera = s.camera((4.5, 0, 30), (0, 0, 0), type="ORTHO", ortho_scale=12)
    above, *under = offscreen.draw(camera, (48, 8), plates)[4, 6::12, 3]
    assert above == 0 and under[0] < 0.4 < under[1] < under[2] - 0.1


@pytest.mark.parametrize("how", ["Real Geometry", "Shrinkwrap", "constraint", "its own modifier"])
def test_whatever_needs_the_mesh_brings_it_until_it_has_gone(how):
    water, box = s.water(size=10, wave_height=0.3), s.box((1, 1, 1))
    box.parent = water
    assert not is_real(water)
    sheet = water.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert sheet.ray_cast((0, 0, 5), (0, 0, -1))[0] and len(sheet.data.vertices) < 10
    if how == "Real Geometry":
        s.scene().waterworks.show_geometry = True
    elif how == "Shrinkwrap":
        box.modifiers.new("Wrap", "SHRINKWRAP").target = water
    elif how == "constraint":
        box.constraints.new("SHRINKWRAP").target = water
    else:
        water.modifiers.new("Smooth", "SMOOTH")
    assert is_real(water)
    s.scene().waterworks.show_geometry = False
    box.modifiers.clear()
    box.constraints.clear()
    if how == "its own modifier":
        water.modifiers.remove(water.modifiers["Smooth"])
    box.update_tag()
    assert not is_real(water)


def test_convert_gives_the_surface_and_its_material():
    water = s.water((0, 0, 1), size=10, wave_height=0.3, viewport_detail=30)
    material = water.active_material
    s.select(water)
    bpy.ops.object.convert()
    s.update()
    heights = s.world_vertices(water)[:, 2]
    assert len(water.data.vertices) == 31**2 and heights.mean() == approx(1, abs=0.02)
    assert np.ptp(heights) > 0.2
    assert water.data.materials[water.data.polygons[0].material_index] == material
