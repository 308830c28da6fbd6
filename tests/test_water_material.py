"""The water's material, by rendering it."""

import bpy
import numpy as np
import pytest
from pytest import approx
from scipy.ndimage import uniform_filter1d

from support import marks, processes, renders, vessels
from support import ripples as r
from support import scenes as s
from support.scenes import ww
from waterworks.scene import rig

PURE = np.array([0.34, 0.057, 0.009])  # Pope and Fry


def glowing_card(size, z):
    return s.shaded(s.sheet(size, (0, 0, z), "Card"), "ShaderNodeEmission")


def seen_from_above(width=0.02, size=(8, 8), samples=64):
    if not s.scene().camera:
        s.camera((0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=width)
    return renders.picture(size=size, samples=samples)[..., :3]


def colour():
    return seen_from_above().mean(axis=(0, 1))


def sunlit():
    sun = bpy.data.objects.new("Sun", s.assign(bpy.data.lights.new("Sun", "SUN"), energy=np.pi))
    s.scene().collection.objects.link(s.assign(sun, rotation_euler=(0.6, 0, 0)))
    return sun


@pytest.mark.every_version
def test_light_falls_off_as_pure_water_absorbs_it():
    s.water(clarity=80, detail=2)
    card = glowing_card(10, -1)
    shallow = colour()
    card.location.z = -4
    assert np.log(shallow / colour()) / 3 == approx(PURE, rel=0.05)
    assert shallow == approx(0.98 * np.exp(-PURE), rel=0.02)


def a_filled_glass():
    glass = vessels.glass(hide_render=True)
    return vessels.filled(glass)


def a_block_made_water():
    s.select(s.box((0.07, 0.07, 0.08), (0, 0, 0.05)))
    ww.make_water()


@pytest.mark.parametrize("make", [a_filled_glass, a_block_made_water])
def test_a_glass_of_it_has_no_tint(make):
    make()
    glowing_card(1, 0)
    found = colour()
    assert found.min() > 0.9 and np.ptp(found) < 0.04


def test_a_pool_is_turquoise_and_a_lake_is_dark():
    sunlit()
    s.shaded(s.sheet(100, (0, 0, -1.5)), "ShaderNodeBsdfDiffuse")
    water = s.water(size=30, depth=1.5, detail=2)
    found = {}
    for preset in ("POOL", "LAKE"):
        ww.apply_preset(preset=preset)
        water.waterworks.water.wave_height = 0
        found[preset] = colour()
    red, green, blue = found["POOL"]
    assert red < 0.45 * green and green > 0.4 and blue == approx(green, rel=0.25)
    assert found["LAKE"].max() < 0.3 * green


def test_calm_water_is_even_and_waves_show_under_an_even_sky():
    sunlit()
    water = s.water(size=20, detail=64)
    s.camera((0, -4, 3), (55, 0, 0), lens=80)

    def contrast():
        green = seen_from_above(size=(24, 24))[..., 1]
        return np.std(green - green.mean(axis=1, keepdims=True)) / green.mean()

    assert contrast() < 0.03
    water.waterworks.water.wave_height = 0.12
    assert contrast() > 0.1


def test_foam_thins_into_lace_on_a_users_mesh():
    sunlit()
    s.select(sheet := s.sheet(40))
    ww.make_water()
    foam = sheet.data.attributes.new("ww_foam", "FLOAT", "POINT")
    white = {}
    for amount in (0, 0.4, 1):
        sheet.data.attributes["ww_foam"].data.foreach_set("value", [amount] * len(foam.data))
        sheet.data.update()
        white[amount] = seen_from_above(8, (96, 96), 4)[..., 0]
    assert white[0].max() < 0.05
    assert (white[1] > 0.35).mean() > 0.9
    assert white[0.4].mean() / white[1].mean() == approx(0.4, abs=0.1)
    # Lace is webs and holes, and not an even grey.
    assert (white[0.4] > 0.35).mean() > 0.2 and (white[0.4] < 0.15).mean() > 0.2


def test_the_look_outdates_neither_the_solver_nor_a_bake():
    s.scene().frame_end = 6
    water = vessels.filled(vessels.tank()).waterworks.water
    s.floating(s.box((0.2, 0.2, 0.2), (0, 0, 0.5)))
    s.play(6)
    s.assign(water, color=(1, 0, 0), clarity=0.5)
    s.update()
    assert rig.has_reached(s.scene(), 6)
    ww.bake()
    s.assign(water, color=(0, 1, 0), clarity=2)
    s.update()
    assert s.status() == "BAKED"


def test_filled_water_renders_the_same_without_the_extension(tmp_path):
    water = vessels.filled(vessels.tank())
    s.assign(water.waterworks.water, color=(0.9, 0.1, 0.1), clarity=0.7, wave_height=0.1)
    s.key(water.waterworks.water, "level", {1: 0.2, 20: 0.9})
    glowing_card(0.5, 0.1)
    s.camera((0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=0.4)
    s.update()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = """if True:
        import bpy, numpy, sys
        from support import renders
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
        bpy.context.scene.frame_set(15)
        numpy.save("picture", renders.picture(size=(8, 8), samples=64)[..., :3])"""
    processes.python("-c", script, tmp_path / "shot.blend", cwd=tmp_path)
    s.scene().frame_set(15)
    here = seen_from_above()
    assert np.load(tmp_path / "picture.npy") == approx(here, abs=1e-3)
    assert here[..., 0].mean() > 1.3 * here[..., 1].mean()


def test_remove_leaves_a_users_mesh_without_the_look():
    s.select(sheet := s.sheet(color=(1, 0.5, 0, 1)))
    ww.make_water()
    assert sheet["waterworks_clarity"] == 8 and sheet.color[2] > 0
    ww.remove()
    assert list(sheet.keys()) == [] and sheet.color[:] == (1, 0.5, 0, 1)


def painted(obj, **inputs):
    material = s.assign(bpy.data.materials.new("Paint"), use_nodes=True)
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    for name, value in inputs.items():
        shader.inputs[name.replace("_", " ")].default_value = value
    obj.data.materials.append(material)
    return obj


def sand_under(depth):
    """How bright its red is, over that of dry sand."""
    sand = painted(s.sheet(60, (0, 0, 1)), Base_Color=(0.5, 0.39, 0.25, 1))
    dry, sand.location.z = colour()[0], -depth
    found = colour()[0] / dry
    bpy.data.objects.remove(sand)
    return found


@pytest.mark.parametrize("is_ocean", [False, True])
def test_shallows_are_clear_and_deepen(is_ocean):
    sunlit()
    s.sea(wind_speed=0, detail=8) if is_ocean else s.water(detail=2)
    assert sand_under(0.05) > 0.85 and 0.2 < sand_under(0.7) < 0.65 and sand_under(6) < 0.15


def test_the_depth_that_eevee_reads_follows_the_bed():
    s.scene().render.engine = renders.EEVEE
    water, bed = (
        s.water(size=10, detail=40, viewport_detail=40),
        s.sheet(30, (0, 0, -1), rotation_euler=(0, 0.1, 0)),
    )

    def depths():
        s.update()
        mesh = s.evaluated_copy(water).data
        found = [each.value for each in mesh.attributes["ww_depth"].data]
        return np.polyfit(s.world_vertices(water)[:, 0], found, 1)

    assert depths() == approx((np.tan(0.1), 1), abs=1e-3)
    bed.location.z = -2
    assert depths() == approx((np.tan(0.1), 2), abs=1e-3)
    bpy.data.objects.remove(bed)
    s.update()
    assert "ww_depth" not in s.evaluated_copy(water).data.attributes


def test_a_cloudy_liquid_is_as_bright_as_its_colour():
    sunlit()
    liquid = vessels.filled(vessels.glass(hide_render=True)).waterworks.water
    s.assign(liquid, color=(0.95, 0.93, 0.88), clarity=0.002)
    s.update()
    assert colour() / np.cos(0.6) == approx(liquid.color[:], rel=0.1)


@pytest.mark.parametrize(
    ("inputs", "soaks"),
    [
        ({}, True),
        ({"Roughness": 0.2}, False),
        ({"Metallic": 1}, False),
        ({"Coat_Weight": 1}, False),
    ],
)
def test_wetness_darkens_only_the_material_that_soaks(inputs, soaks):
    sunlit()
    halves = painted(s.sheet(1, (-0.5, 0, 0))), painted(s.sheet(1, (0.5, 0, 0)), **inputs)
    ground = s.joined(*halves)
    dry = seen_from_above(1.9, samples=16)
    marks.film_on(ground, start_wet=1, detail=0.1)
    s.play(1)
    kept = seen_from_above(1.9, samples=16)[3:5] / dry[3:5]
    assert kept[:, :2].mean() < 0.6
    assert kept[:, -2:].mean() < 0.6 if soaks else kept[:, -2:].mean() > 0.9


def test_caustics_are_thin_lines_under_the_crests_of_real_ripples():
    sunlit().rotation_euler.x = 0
    s.shaded(s.sheet(20, (0, 0, -2.5)), "ShaderNodeBsdfDiffuse")
    water, stone = r.water(size=6, clarity=80, splash=0, foam=0), s.sphere(0.15)
    s.key(stone, "location", {1: (0, 0, 0.1), 7: (0, 0, -0.4)})
    stone.visible_shadow = False
    s.camera((0.9, 0, -1), (0, 0, 0), type="ORTHO", ortho_scale=1.2)

    def light():
        return seen_from_above(size=(120, 4), samples=128)[..., 2].mean(axis=0)

    calm = light()
    assert np.ptp(calm) < 0.1 * calm.mean()
    s.play(40)
    lit, x = light() / calm.mean(), np.linspace(0.305, 1.495, 120)
    bend = np.gradient(np.gradient(uniform_filter1d(r.heights(water, x, 0), 3), x), x)
    assert lit.max() > 1.7 and (lit > 1.4).mean() < 0.25 and lit.mean() == approx(1, abs=0.2)
    # Light is brightest where the surface shrinks it onto the least of the floor.
    shrunk = abs(1 + 2.5 * (1 - 1 / 1.333) * bend)
    assert np.corrcoef(lit, 1 / (shrunk + 0.2))[0, 1] > 0.5


@pytest.mark.every_version
def test_cycles_warns_of_nothing_in_a_blurred_pool_under_a_jet(capfd):
    s.assign(s.scene(), frame_end=3).render.use_motion_blur = True
    s.assign(vessels.filled(vessels.bowl()).waterworks.water, wave_height=0.01, wavelength=0.2)
    s.jet((0, 0, 0.5), -90, speed=2, preroll=1, drop_rate=100)
    s.camera((0, 0, 1), (0, 0, 0))
    ww.bake()
    s.scene().frame_set(2)
    assert renders.picture(size=(4, 4), samples=1)[..., 3].any()
    assert "WARNING" not in "".join(capfd.readouterr())


@pytest.mark.long
def test_with_raytracing_eevee_mirrors_and_refracts_the_scene():
    s.water(size=20, detail=2, clarity=80)
    s.assign(s.scene().eevee, use_shadows=False).ray_tracing_options.resolution_scale = "1"
    s.shaded(s.box((1, 0.05, 0.5), (-0.6, 1, 0.5)), "ShaderNodeEmission")
    s.shaded(s.sheet(1, (0.6, 0, -0.5)), "ShaderNodeEmission")
    s.camera((0, -3, 1.2), (70, 0, 0), lens=35)
    plain = renders.picture(renders.EEVEE, (64, 64), 4)[..., 1]
    s.scene().eevee.use_raytracing = True
    traced = renders.picture(renders.EEVEE, (64, 64), 4)[..., 1]
    assert traced[:30, :32].max() > 0.05 and plain[:30, :32].max() == 0  # the mirrored box
    rows = [np.average(np.arange(64), weights=e[:, 36:].sum(axis=1)) for e in (plain, traced)]
    assert rows[1] > rows[0] + 1.5  # the card under the water seems higher


@pytest.mark.every_version
@pytest.mark.parametrize("depth", [0, 5])
def test_a_camera_under_water_sees_through_it_whether_or_not_it_has_a_floor(depth):
    r.water(size=20, depth=depth, clarity=80)
    s.shaded(s.box((1, 0.05, 1), (0, 3, -2)), "ShaderNodeEmission")
    s.camera((0, 0, -2), (90, 0, 0), lens=400)
    s.update()
    red, _, blue = renders.picture(size=(4, 4), samples=32)[..., :3].mean(axis=(0, 1))
    assert red / blue == approx(np.exp(-3 * (PURE[0] - PURE[2])), rel=0.15)


@pytest.mark.long
def test_with_raytracing_eevee_blurs_a_rough_sea_by_its_motion():
    sunlit(), s.sea(wind_speed=14)
    s.camera((0, 0, 10), (55, 0, 0), lens=50)
    s.assign(s.scene().eevee, use_shadows=False, use_raytracing=True)
    s.play(10)

    def sharpness(shutter):
        s.assign(s.scene().render, use_motion_blur=shutter > 0, motion_blur_shutter=shutter)
        pixels = renders.picture(renders.EEVEE, (200, 120), 4)[..., 1]
        return abs(np.diff(pixels, axis=0)).mean() / pixels.mean()

    assert sharpness(8) < 0.7 * sharpness(0)
