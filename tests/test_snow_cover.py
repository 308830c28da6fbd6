"""Settled snow."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders
from support import scenes as s
from support.scenes import ww


def cover(*meshes, **arguments):
    s.select(*meshes)
    ww.add_snow_cover(**arguments)
    return bpy.context.object


def surface(obj):
    return renders.probe().get(obj.name, renders.Rendered()).points


def test_snow_lies_on_top_with_a_round_rim_and_not_on_walls():
    block = s.box((1, 1, 1), (0, 0, 0.5), scale=(3, 3, 1))
    x, y, z = surface(cover(block, depth=0.1)).T
    inset = 1.5 - np.maximum(abs(x), abs(y))
    assert z.min() == approx(1)
    assert z[inset > 0.3].mean() == approx(1.1, abs=0.01)
    assert z[inset < 1e-4].max() == approx(1)
    assert 1.03 < z[(inset > 0.02) & (inset < 0.06)].mean() < 1.09


@pytest.mark.parametrize(("wind", "dry_at"), [(0, 0), (1, 3)])
def test_none_lies_under_a_roof(wind, dry_at):
    ground = s.sheet(14)
    s.sheet(4, (0, 0, 3), "Roof")
    s.snow(wind=(wind, 0, 0), fall_speed=1, count=1)
    x, y, _ = surface(cover(ground)).T
    assert np.maximum(abs(x - dry_at), abs(y)).min() == approx(2, abs=0.06)


def test_it_is_thinner_on_a_slope():
    depths = []
    for index, slope in enumerate(np.radians([0, 30, 50])):
        plane = s.sheet(3, (5 * index, 0, 0), rotation_euler=(slope, 0, 0))
        _, y, z = surface(cover(plane)).T
        depths.append(np.percentile(z - y * math.tan(slope), 90))
    assert depths[0] > depths[1] > 1.5 * depths[2] > 0


def test_a_keyed_depth_builds_up():
    snow = cover(s.sheet(3))
    s.key(snow.waterworks.cover, "depth", {1: 0, 101: 0.2})
    assert len(surface(snow)) == 0
    s.scene().frame_set(51)
    half = surface(snow)[:, 2].max()
    s.scene().frame_set(101)
    assert surface(snow)[:, 2].max() == approx(2 * half, rel=0.05)


def test_the_users_mesh_is_untouched_and_remove_leaves_nothing():
    ground = s.sheet(3)
    before = s.inventory()
    cover(ground)
    assert (len(ground.data.vertices), len(ground.modifiers), len(ground.material_slots)) == (
        4,
        0,
        0,
    )
    s.select(ground)
    ww.remove()
    assert s.inventory() == before


def test_update_follows_a_roof_that_was_moved():
    roof = s.sheet(2, (0, 0, 1), "Roof")
    snow = cover(s.sheet(10))
    roof.location.x = 3
    ww.update_snow_cover()
    x, y, _ = surface(snow).T
    assert np.maximum(abs(x - 3), abs(y)).min() == approx(1, abs=0.06)


def test_a_mesh_that_no_snow_reaches_is_refused():
    s.select(s.sheet(2, name="Wall", rotation_euler=(math.pi / 2, 0, 0)))
    before = s.inventory()
    with pytest.raises(RuntimeError, match='No snow reaches "Wall"'):
        ww.add_snow_cover()
    assert s.inventory() == before
