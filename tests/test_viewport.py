"""The shaders' pixels, and that shaders, nodes and numpy agree."""

import math
from unittest import mock

import bpy
import numpy as np
import pytest
from pytest import approx
from scipy import ndimage
from scipy.spatial import KDTree

from support import offscreen, renders
from support import scenes as s
from support.jets import packets, water_of
from support.scenes import ww
from waterworks.gpu_shaders import programs
from waterworks.physics.jet import shape
from waterworks.physics.weather.flakes import flakes_in
from waterworks.physics.weather.weather import weather_at
from waterworks.scene.jet.curves import curve_node, curve_table
from waterworks.scene.weather import snowfall
from waterworks.viewport import jet as jet_drawing
from waterworks.viewport import overlays, resources
from waterworks.viewport import snow as snow_drawing

pytestmark = pytest.mark.usefixtures("gpu_context")


def assert_same_rows(found, expected, within, strays=0.002):
    """In any order. Rounding can put a point on the other side of a threshold."""
    assert len(found) == approx(len(expected), rel=strays)
    assert (KDTree(found).query(expected)[0] > within).mean() <= strays


def busy_jet(**settings):
    s.sheet()
    wall = s.box((0.2, 3, 3), (4, 0, 1), rotation_euler=(0, 0.3, 0.4))
    s.key(wall, "location", {1: (5, 0, 1), 60: (4, 0, 1)})
    jet = s.jet((0, 0, 1), 15, air_drag=1, splash=1, wind=(0, 1, 0), viewport_share=1, seed=3)
    s.assign(jet.waterworks.jet, **settings)
    s.key(jet, "rotation_euler", {1: (0, 1.3, -0.6), 40: (0, 1.3, 0.3)})
    curve_node(jet.waterworks.jet, "flight_size").mapping.curves[0].points[1].location.y = 0.6
    s.play(36)
    return jet


def test_drops_are_the_same_in_numpy_the_shader_and_the_nodes():
    jet = busy_jet()
    expected = shape.drop_points(packets(jet), 36 / 24, curve_table(jet))
    assert 0.2 < expected.is_splash.mean() < 0.8
    rows = np.column_stack(
        [expected.position, 100 * expected.radius, expected.velocity, expected.opacity]
    )

    dots = water_of(jet).dots
    built = [dots["position"], 100 * dots["radius"], dots["velocity"], dots["ww_opacity"]]
    assert_same_rows(np.column_stack(built), rows, 1e-3)

    data = jet_drawing.upload(s.scene(), jet)
    inputs = data.values["drops"], data.values, (data.drops, data.curves)
    place, look = (
        offscreen.evaluate(programs.DROPS, expression, *inputs)
        for expression in (
            "vec4(drop_at(index).position, 100.0 * drop_at(index).radius)",
            "vec4(drop_at(index).velocity, drop_at(index).opacity)",
        )
    )
    assert_same_rows(np.column_stack([place, look])[place[:, 3] > 0], rows, 1e-3)


def test_the_stream_is_the_same_in_numpy_the_shader_and_the_nodes():
    jet = busy_jet(splat=0)
    expected = shape.stream_points(packets(jet), 36 / 24, curve_table(jet))
    data = jet_drawing.upload(s.scene(), jet)
    packet, along = "packet_at(index / 9)", "float(index % 9) / 8.0"
    water = (
        f"stream_ring({packet}, stream_share({packet}, {along}, u_now), u_now, curve_table).water"
    )
    inputs = 9 * data.values["pieces"], data.values, (data.stream, data.curves)
    drawn, motion = (
        offscreen.evaluate(programs.STREAM, f"vec4({water}.{name}, {water}.radius)", *inputs)
        for name in ("position", "velocity")
    )
    assert drawn == approx(np.column_stack([expected.position, expected.radius]), abs=1e-4)
    assert motion[:, :3] == approx(expected.velocity, abs=1e-3)

    tube = water_of(jet).mesh
    rings = tube["position"].reshape(-1, 10, 3)
    centres = rings.mean(axis=1)
    radii = np.linalg.norm(rings - centres[:, None], axis=2).mean(axis=1)
    gaps, nearest = KDTree(drawn).query(np.column_stack([centres, radii]))
    slips = np.linalg.norm(tube["velocity"][::10] - motion[nearest, :3], axis=1)
    assert np.percentile(slips, 95) < 1e-3  # the ends are slowed, so that no blur overshoots
    assert len(rings) > 100
    assert np.percentile(gaps, 95) < 2e-4  # the last rings are squeezed against the wall


@pytest.mark.parametrize("loop", [False, True])
def test_flakes_are_the_same_in_numpy_the_shader_and_the_nodes(loop):
    s.scene().frame_end = 100
    camera = s.camera((30, -4, 2), (80, 0, 25))
    snow = s.snow(count=3000, gusts=2, intensity=0.8, seed=7, loop=loop)
    s.key(snow.waterworks.snow, "wind", {1: (0, 0, 0), 49: (5, 1, 0)})
    s.scene().frame_set(77)
    row, pose = weather_at(snowfall.weather(s.scene(), snow), 77), np.array(camera.matrix_world)
    layers = [flakes_in(row, slot, 3000, pose[:3, 3], -pose[:3, 2]) for slot in range(3)]
    rows = np.vstack(
        [np.column_stack([f.position, 10 * f.size, f.opacity, f.velocity]) for f in layers]
    )
    rows = rows[rows[:, 4] > 0.004]

    dots = renders.probe()[snow.name].dots
    built = [dots["position"], 20 * dots["radius"], dots["ww_opacity"], dots["velocity"]]
    assert_same_rows(np.column_stack(built), rows, 1e-3)

    view = resources.View(*map(np.array, offscreen.matrices(camera, (16, 9))), 0)
    drawn = np.vstack(
        [
            np.hstack(
                [
                    offscreen.evaluate(programs.SNOW, expression, 3000, values, (roofs, roofs))
                    for expression in (
                        "vec4(flake_at(index).position, 10.0 * flake_at(index).size)",
                        "vec4(flake_at(index).opacity, flake_at(index).velocity)",
                    )
                ]
            )
            for values, roofs in snow_drawing.layers(s.scene(), snow, view)
        ]
    )
    assert_same_rows(drawn[drawn[:, 4] > 0.004], rows, 1e-3)


def test_the_jet_is_drawn_on_its_arc_and_hidden_behind_solids():
    s.sheet()
    s.camera((5, -14, 1.5))
    s.jet(diameter=0.1)
    s.play(48)
    card = s.box((2, 0.1, 6), (5, -3, 2))
    time = np.linspace(0.05, 1.4, 40)
    arc = np.column_stack([7.071 * time, 0 * time, 7.071 * time - 4.905 * time**2])
    x, y = offscreen.to_pixels(arc).astype(int).T
    alpha = offscreen.draw()[..., 3]
    assert alpha[y, x].min() > 0.3
    assert (alpha > 0).mean() < 0.04
    hidden = offscreen.draw(solids=[card])[..., 3][y, x] == 0
    assert (hidden == (abs(arc[:, 0] - 5) < 14 / 10.95)).mean() > 0.94


@pytest.mark.parametrize("engine", ["CYCLES", s.long(renders.EEVEE)])
def test_snow_is_at_the_same_pixels_in_the_viewport_and_in_renders(engine):
    card = s.box((2, 0.01, 2), (-1, 0.5, 0))
    s.snow(count=6000, size=0.07, layers=1, range=3)
    s.scene().frame_set(17)
    drawn = offscreen.draw(solids=[card])[..., 3]
    rendered = renders.picture(engine)[..., 3]
    assert drawn[:, :160].max() == 0
    assert 0.05 < drawn[:, 162:].mean() < 0.5
    assert np.corrcoef(drawn[:, 162:].ravel(), rendered[:, 162:].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("engine", ["CYCLES", s.long(renders.EEVEE)])
def test_the_jet_is_at_the_same_pixels_in_the_viewport_and_in_renders(engine):
    s.camera((3, -9, 1.5))
    s.jet(diameter=0.12, viewport_share=1, drop_rate=2000)
    s.play(20)
    drawn, rendered = offscreen.draw()[..., 3], renders.picture(engine)[..., 3]
    assert rendered.sum() > 500
    assert np.corrcoef(drawn.ravel(), rendered.ravel())[0, 1] > 0.9


def test_a_flake_has_its_true_width():
    s.one_flake(2, size=0.02)
    size = (1920, 120)
    for alpha in (offscreen.draw(size=size)[..., 3], renders.picture(size=size)[..., 3]):
        assert (alpha.max(axis=0) > 0.5).sum() == approx(26.7, abs=2)


def test_a_flake_under_a_pixel_is_drawn_fainter_and_not_dropped():
    s.one_flake(4, size=0.004)
    for shift in np.linspace(0, 0.009, 5):
        s.scene().camera.location.x += shift
        s.update()
        assert 0.03 < offscreen.draw()[..., 3].max() < 0.2


def test_a_fast_flake_stretches_along_its_motion():
    s.one_flake(2, size=0.02, wind=(12, 0, 0))
    alpha = offscreen.draw(size=(640, 200))[..., 3] > 0.1
    assert alpha.any(axis=0).sum() > 4 * alpha.any(axis=1).sum()


def test_the_flake_image_can_be_swapped():
    image = bpy.data.images.new("Red", 4, 4, alpha=True)
    image.pixels[:] = [1, 0, 0, 1] * 16
    s.one_flake(2, size=0.2, image=image, tumble=0)
    assert offscreen.draw()[90, 160] == approx((1, 0, 0, 1), abs=0.01)
    red, green, blue, alpha = renders.picture()[90, 160]
    assert alpha == approx(1)
    assert red > 0.05 > green + blue


@pytest.mark.parametrize(
    "lens",
    [
        {"lens": 12},
        {"lens": 200},
        {"type": "ORTHO", "ortho_scale": 6},
        {"type": "ORTHO", "ortho_scale": 90},
    ],
)
@pytest.mark.parametrize("is_scene_camera", [False, True])
def test_snow_fills_any_view(lens, is_scene_camera):
    s.snow()
    view = s.camera((300, 20, 5), (70, 0, 30), clip_end=1000, **lens)
    s.scene().camera = view if is_scene_camera else None
    alpha = offscreen.draw(view, (640, 360))[..., 3]
    for tile in alpha.reshape(3, 120, 4, 160).transpose(0, 2, 1, 3).reshape(12, 120, 160):
        assert ndimage.label(tile > 0.01)[1] >= 8


def test_shelter_agrees_with_the_render():
    s.sheet()
    s.sheet(4, (0, 0, 3), "Roof", rotation_euler=(0.4, 0, 0))
    camera = s.camera((0, -6, 1.5))
    snow = s.snow(count=20_000, layers=1, shelter=True, wind=(1, 0.3, 0))
    built = renders.probe()[snow.name].dots["position"]
    view = resources.View(*map(np.array, offscreen.matrices(camera, (16, 9))), 0)
    offscreen.draw()
    ((values, roofs),) = snow_drawing.layers(s.scene(), snow, view)
    shown = "flake_at(index).opacity * float(!is_sheltered(flake_at(index).position))"
    expression = f"vec4(flake_at(index).position, {shown})"
    drawn = offscreen.evaluate(programs.SNOW, expression, 20_000, values, (roofs, roofs))
    assert len(built) < 13_000
    assert_same_rows(drawn[drawn[:, 3] > 0.004, :3], built, 1e-3, strays=0.004)


def test_snow_takes_one_call_for_each_layer_at_any_count():
    s.sheet()
    s.snow(count=200_000, shelter=True)
    offscreen.draw()
    with mock.patch.object(resources, "run") as run:
        offscreen.draw()
    assert run.call_count == 3


def test_viewport_share_thins_only_the_viewport():
    snow = s.snow(count=20_000, layers=1, size=0.03)
    full = offscreen.draw()[..., 3].sum()
    snow.waterworks.snow.viewport_share = 0.25
    assert offscreen.draw()[..., 3].sum() / full == approx(0.25, abs=0.08)
    assert len(renders.probe()[snow.name].points) > 19_000


def test_a_viewport_shows_shaders_or_geometry_and_never_both():
    s.snow(count=2000, size=0.05)
    s.jet((0, 5, -1))
    s.play(12)

    def evaluated_clouds():
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        return sum(each.object.type == "POINTCLOUD" for each in instances)

    assert (offscreen.draw().max() > 0, evaluated_clouds()) == (True, 0)
    s.scene().waterworks.show_geometry = True
    assert (offscreen.draw().max() > 0, evaluated_clouds()) == (False, 2)


def test_a_hidden_effect_is_not_drawn():
    s.snow().hide_set(True)
    assert offscreen.draw().max() == 0


def test_a_shader_that_fails_gives_one_message_and_the_rest_works(capsys):
    s.camera((3, -9, 1.5))
    s.snow()
    s.jet(diameter=0.1)
    s.play(20)
    source = programs.source
    resources.release()
    with mock.patch.object(
        programs, "source", lambda name: "?" if "snow" in name else source(name)
    ):
        pictures = [offscreen.draw() for _ in range(3)]
    resources.release()
    assert capsys.readouterr().out.count("Waterworks: a shader did not compile") == 1
    assert pictures[-1].max() > 0.5
    assert ww.free_bake() == {"FINISHED"}


def test_overlays_show_rays_hits_forces_and_the_cube():
    s.water()
    slab, jet, snow = s.floating(s.slab((0, 9, 0), roll=0)), s.jet((0, 0, 1e-3)), s.snow(layers=1)
    s.play(40)
    rays, crosses, normals = (lines for lines, _ in overlays.lines_of(s.scene(), jet))
    assert rays[..., 2].max() == approx(2.549, abs=0.006)
    assert crosses.mean(axis=(0, 1)) == approx((10.194, 0, 0), abs=0.01)
    assert np.diff(normals, axis=1).mean(axis=(0, 1)) == approx((0, 0, 0.25))
    *_, weight, buoyancy = (lines for lines, _ in overlays.lines_of(s.scene(), slab))
    assert weight[-1] == approx(np.array([(0, 9, 0), (0, 9, -1.2)]), abs=0.01)
    assert buoyancy[-1] == approx(np.array([(0, 9, -0.125), (0, 9, 1.075)]), abs=0.01)
    ((cube, _),) = overlays.lines_of(s.scene(), snow)
    assert np.linalg.norm(np.diff(cube, axis=1), axis=2) == approx(np.full((12, 1), 10))
    assert math.isclose(cube[..., 1].mean(), 5, abs_tol=1e-5)
