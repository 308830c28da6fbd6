"""The installed zip in a real Blender: in the background, and in its interface under Xvfb."""

import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from support import blender as real
from support import scenes

pytestmark = [
    pytest.mark.real_blender,
    pytest.mark.skipif(not real.find(), reason="no Blender on PATH or in BLENDER"),
]
with_interface = pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not installed")
PASSED = "All steps passed"


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    return real.Blender(tmp_path_factory.mktemp("blender"))


def test_a_command_line_bake_renders_without_the_add_on(blender):
    assert PASSED in blender.run("command_line")
    shot, picture = blender.folder / "shot.blend", blender.folder / "farm"
    blender.call(
        "--background", "--factory-startup", "--disable-autoexec", shot, "-o", picture, "-f", 40
    )
    farm, own = (
        np.array(Image.open(blender.folder / n), float) for n in ("farm0040.png", "own.png")
    )
    assert own.std() > 10
    assert abs(farm - own).max() <= 1


@with_interface
def test_the_mouse_adds_each_effect_and_the_viewport_shows_it(blender):
    assert PASSED in blender.run("first_minutes", interface=True)
    start, jet, snow = (blender.screenshot(n)[100:780, 60:850] for n in ("start", "jet", "snow"))
    is_blue = jet[..., 2].astype(int) - jet[..., 0] > 30
    white = [(picture.min(axis=2) > 215).sum() for picture in (start, jet)]
    assert is_blue.mean() > 0.3
    assert white[0] + 100 < white[1]
    assert ndimage.label((snow.astype(int) - jet).min(axis=2) > 20)[1] > 500


@with_interface
@pytest.mark.newest_blender
def test_the_mouse_aims_playblasts_bakes_and_exports(blender):
    assert PASSED in blender.run("panel_walk", interface=True)
    red, green, blue = np.moveaxis(blender.screenshot("aim")[100:780, 60:800].astype(int), 2, 0)
    assert ((blue > 240) & (green > 180) & (red < 130)).sum() > 300, "The arc, on frame 1"


@with_interface
def test_snow_shows_in_each_of_two_viewports(blender):
    assert PASSED in blender.run("two_viewports", interface=True)
    dry, snowing = (blender.screenshot(name)[200:780] for name in ("two_dry", "two_snowing"))
    is_lighter = (snowing.astype(int) - dry).min(axis=2) > 20
    for columns in (slice(70, 500), slice(650, 1050)):
        assert ndimage.label(is_lighter[:, columns])[1] > 200


@with_interface
@pytest.mark.newest_blender
def test_a_downloaded_ship_from_import_to_render(blender):
    model = scenes.model_path("dutch_ship/dutch_ship_medium_1k.gltf")
    copy = shutil.copytree(model.parent, blender.folder / "model") / model.name
    assert PASSED in blender.run("dutch_ship", copy, interface=True)
    hosed, dry = (blender.screenshot(name)[100:780, 60:850] for name in ("ship_hosed", "ship_dry"))
    assert (abs(hosed.astype(int) - dry).max(axis=2) > 30).sum() > 200, "With empties hidden"
    assert np.array(Image.open(blender.folder / "ship.png"))[..., :3].std() > 5


@with_interface
@pytest.mark.newest_blender
def test_a_boat_on_a_redrawn_curve_bakes_and_renders_under_way(blender):
    assert PASSED in blender.run("redrawn_path", interface=True)
    picture = np.array(Image.open(blender.folder / "under_way.png").convert("L"), float)
    barge, wake, water = picture[80:100, 215:260], picture[75:105, 40:150], picture[:30]
    assert barge.mean() > water.mean() + 30  # from above, with its bow to the right
    assert wake.mean() > water.mean() + 15


@with_interface
@pytest.mark.newest_blender
def test_a_river_settles_beside_the_user_and_esc_stops_it(blender):
    assert PASSED in blender.run("river", interface=True)
    dry, running = (blender.screenshot(name)[100:780, 60:850] for name in ("ground", "river"))
    assert (running[..., 2].astype(int) - running[..., 0] > 15).mean() > 0.03
    assert (dry[..., 2].astype(int) - dry[..., 0] > 15).mean() < 0.01


@with_interface
@pytest.mark.parametrize("script", ["undo_and_edit", "in_german", "bake_and_cancel", "jobs"])
def test_in_the_interface(blender, script):
    assert PASSED in blender.run(script, interface=True, window=real.SMALL_WINDOW)


@with_interface
@pytest.mark.parametrize("lock", ["locked", "unlocked"])
def test_render_animation_from_the_interface(blender, lock):
    assert PASSED in blender.run("render_animation", lock, interface=True, window=real.SMALL_WINDOW)
    rendered, expected = (sorted((blender.folder / n).glob("*.png")) for n in (lock, "expected"))
    if not expected:
        shot = blender.folder / "animation.blend"
        blender.call("--background", "--factory-startup", shot, "-o", "//expected/", "-a")
        expected = sorted((blender.folder / "expected").glob("*.png"))
    found, right = (
        np.array([Image.open(path) for path in paths], int) for paths in (rendered, expected)
    )
    assert len(found) == 72
    assert abs(np.diff(right, axis=0)).max(axis=(1, 2, 3)).min() > 5
    assert abs(found - right).max() <= 1


@with_interface
def test_nothing_touches_the_rig_while_blender_is_idle(blender):
    assert PASSED in blender.run("idle", interface=True)
