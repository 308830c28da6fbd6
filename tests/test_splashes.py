"""Crowns, plumes and bow spray."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import KDTree

from support import offscreen, renders
from support import ripples as r
from support import scenes as s
from waterworks.gpu_shaders import programs
from waterworks.physics.ripples import sheets
from waterworks.physics.ripples.spray import Form
from waterworks.viewport import resources
from waterworks.viewport import spray as spray_drawing


def dropped_crate(height=3, size=(1, 1, 1), density=600, **settings):
    water = r.water(**settings)
    return water, s.floating(s.box(size, (0, 0, height + size[2] / 2), "Crate"), density=density)


def energy_of(pieces):
    """As if all the water of the sheets and columns left as fast as the first of it."""
    speeds = np.maximum(
        *(np.linalg.norm(pieces[each], axis=1) for each in ("velocity", "velocity_end"))
    )
    return 1000 * sheets.volumes_of(pieces) @ speeds**2 / 2


def test_a_falling_crate_throws_a_crown_opens_a_cavity_and_then_a_plume():
    water, _ = dropped_crate()
    s.play(19)
    assert len(r.pieces(water)) == 0
    s.play(22, first=20)
    sheet = r.surface_dots(water, Form.SHEET)["position"]
    foot = sheet[sheet[:, 2] < 0.05]
    assert len(foot) > 50 and abs(foot[:, :2]).max(axis=1) == approx(0.56, abs=0.1)
    assert np.histogram(np.arctan2(*sheet[:, :2].T), 8)[0].min() > len(sheet) / 20
    assert min(s.play(27, 23, lambda: r.heights(water, [0.6, -0.6], 0).max())) < -0.2
    assert r.droplets(water)["position"][:, 2].max() > 1
    s.play(46, first=28)
    sheet = r.surface_dots(water, Form.COLUMN)["position"]
    assert sheet[np.hypot(*sheet[:, :2].T) < 0.3, 2].max() > 0.8
    s.play(90, first=47)
    radii = np.linspace(1.5, 6, 100)
    assert (
        len(r.droplets(water)["radius"]) == 0
        and len(r.crossings(radii, r.heights(water, radii, 0))) >= 3
    )
    assert r.foam(water)[1].max() > 0.3


@pytest.mark.parametrize(("size", "density"), [(1, 600), (1, 30), (0.1, 7800)])
def test_spray_has_less_energy_than_the_body_has_lost(size, density):
    water, crate = dropped_crate(3, (size,) * 3, density, viewport_share=0.1)
    seen = s.play(
        45, each=lambda: (s.position(crate)[2], energy_of(r.pieces(water, Form.SHEET, Form.COLUMN)))
    )
    height, spray = np.array(seen).T
    lost = density * size**3 * (9.81 * (height[0] - height) - (np.gradient(height) * 24) ** 2 / 2)
    assert spray.max() > 0.005 * lost.max() and (spray < lost)[spray > 0].all()


def test_a_crown_has_the_shape_of_the_waterline_and_grows_with_speed():
    def crown(height):
        s.reset()
        water, _ = dropped_crate(height, (2, 0.5, 0.5))
        s.play(round(24 * (2 * height / 9.81) ** 0.5) + 4)
        return r.pieces(water, Form.SHEET)

    low, high = crown(1), crown(4)
    assert abs(high["origin"][:, :2]).max(axis=0) == approx((1, 0.25), abs=0.01)
    assert high["velocity"][:, 2].mean() / low["velocity"][:, 2].mean() == approx(2, rel=0.15)


def test_a_crate_that_is_lowered_gently_throws_none():
    water, crate = r.water(), s.box((1, 1, 1))
    s.key(crate, "location", {1: (0, 0, 0.6), 49: (0, 0, -0.1)})
    assert max(s.play(60, each=lambda: len(r.pieces(water)))) == 0
    assert np.ptp(s.world_vertices(water)[:, 2]) > 0.005


@pytest.mark.parametrize(
    ("speed", "amount", "throws"), [(1, 1, False), (6, 1, True), (6, 0, False)]
)
def test_a_bow_throws_spray_at_speed(speed, amount, throws):
    water, hull = r.water(splash=amount), r.hull(speed=speed)
    s.play(30)
    thrown = r.pieces(water)
    assert bool(len(thrown)) == throws
    if throws:
        newest = thrown[thrown["age"] < 0.05]
        rising = newest[newest["velocity"][:, 2] > 0.3 * newest["velocity"][:, 2].max()]
        assert (rising["origin"][:, 0] > hull.location.x + 1).all()


def test_spray_is_the_same_in_numpy_the_shader_and_the_nodes(gpu_context):
    water, _ = dropped_crate(2, (0.6, 0.6, 0.6), location=(3, 1, 0), wave_height=0.05)
    s.play(24)
    s.camera((3, 0, 0.5), lens=200)  # near enough for every drop to render
    s.update()
    drops = r.droplets(water, *Form)
    both = {
        name: np.concatenate([drops[name], each]) for name, each in r.surface_dots(water).items()
    }
    dots = renders.probe()["Water"].dots
    rows = [
        np.column_stack([e["position"], 100 * e["radius"], e["velocity"]]) for e in (drops, dots)
    ]
    assert len(rows[0]) > 1000 and (KDTree(rows[1]).query(rows[0])[0] > 1e-3).mean() < 0.002

    texels, count = spray_drawing.packed(s.scene(), water)
    inputs = count, {"pieces": len(texels), "drops": count}, (resources.texture(texels),)
    found = "vec4(drop_at(index).position, 100.0 * drop_at(index).radius)"
    drawn = offscreen.evaluate(programs.SPRAY, found, *inputs)
    expected = np.column_stack([both["position"], 100 * both["radius"]])
    assert (drawn[:, 3] > 0).sum() == approx(len(expected), rel=0.002)
    assert (KDTree(drawn).query(expected)[0] > 1e-3).mean() < 0.002


@pytest.mark.parametrize("is_baked", [False, True])
def test_the_viewport_draws_spray_where_it_renders_and_never_both(gpu_context, is_baked):
    s.scene().frame_end = 26
    dropped_crate(2, (0.6, 0.6, 0.6))
    s.camera((0, -5, 0.6))
    s.ww.bake() if is_baked else None
    s.play(24)
    pixels = offscreen.to_pixels(renders.probe()["Water"].dots["position"]).astype(int)
    x, y = pixels[((pixels >= 0) & (pixels < (320, 180))).all(axis=1)].T
    assert len(x) > 1000 and (offscreen.draw()[y, x, 3] > 0).mean() > 0.97
    s.scene().waterworks.show_geometry = True
    assert not offscreen.draw().any()


@pytest.mark.long
def test_a_fast_pebble_splashes_and_its_bubbles_rise():
    water, _ = dropped_crate(4, (0.03,) * 3, 2600, viewport_share=0.1)
    seen = []
    for frame in range(6, 240, 6):
        s.play(frame, first=frame - 5)
        seen.append(r.droplets(water, *Form)["position"][:, 2])
    assert max(each.max(initial=0) for each in seen) > 0.2
    depths = [-each.min(initial=0) for each in seen]
    assert max(depths) > 0.05 and depths[-1] == 0


def test_a_body_that_starts_under_water_sinks_without_a_splash():
    water, sunk = r.water(size=4), s.box((0.2, 0.2, 0.2))
    s.key(sunk, "location", {1: (3, 0, -0.2), 25: (0, 0, -1.2)})
    assert max(s.play(24, each=lambda: len(r.pieces(water)))) == 0
