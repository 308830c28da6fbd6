"""One jet with many nozzles, each with its own stream, and a change that runs round them."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support import processes, shots
from support import scenes as s
from support.jets import packets, water_of
from support.scenes import ww
from waterworks.physics.jet.emitter import MAX_NOZZLES
from waterworks.physics.meshes import surface


def ring(count=24, **options):
    bpy.ops.mesh.primitive_circle_add(vertices=count, radius=3, fill_type="NGON", **options)
    return bpy.context.object


def fountain(mesh, **settings):
    return s.jet((9, 9, 9), nozzles=mesh, **{"speed": 4, "drop_rate": 300} | settings)


def by_nozzle(points, mesh):
    return np.linalg.norm(points[:, None, :2] - s.world_vertices(mesh)[:, :2], axis=2).argmin(
        axis=1
    )


def test_each_vertex_fires_a_stream_of_its_own():
    mesh = ring()
    jet = fountain(mesh, air_drag=1, breakup=0.3, slugs=0, mist=0)
    s.play(9)
    water = water_of(jet)
    assert len(set(surface.components(len(water.mesh["position"]), water.edges))) == 24
    drops, owner = water.dots["position"], by_nozzle(water.dots["position"], mesh)
    offsets = drops - s.world_vertices(mesh)[owner]
    assert abs(offsets[:, :2]).max() < 0.1
    assert len({tuple(offsets[owner == n].mean(axis=0).round(4)) for n in range(24)}) == 24


def test_a_keyed_change_runs_round_the_ring(tmp_path):
    s.scene().frame_end = 40
    mesh = ring()
    jet = fountain(mesh, delay=1 / 24)
    s.key(jet.waterworks.jet, "speed", {10: 4, 11: 8})

    def speeds():
        live = packets(jet)
        newest = live[live["order"] == live["order"].max()]
        return (
            newest["velocity_end"][np.argsort(by_nozzle(newest["origin"], mesh)), 2]
            .round(3)
            .tolist()
        )

    played = s.play(40, each=lambda: speeds() if s.scene().frame_current > 1 else None)
    for frame in (10, 11, 20, 34):
        assert played[frame - 1] == [8] * (frame - 10) + [4] * (34 - frame)
    expected = shots.rendered(22)
    ww.bake()
    s.reopen(tmp_path)
    shots.assert_same(processes.on_a_farm(tmp_path / "shot.blend", 22), expected)
    bpy.data.objects["Circle"].location.x = 1
    assert s.status() == "STALE"


def test_nozzles_follow_the_mesh_as_it_is_evaluated_and_moves():
    mesh = ring(4, rotation=(np.pi / 2, 0, 0))
    s.assign(mesh.modifiers.new("Row", "ARRAY"), count=2, relative_offset_displace=(2, 0, 0))
    s.key(mesh, "location", {1: (0, 0, 0), 25: (0, 0, 2)})
    jet = fountain(mesh, inherit=0)
    s.scene().frame_set(13)
    newest = packets(jet)[-8:]
    assert newest["origin_end"] == approx(s.world_vertices(mesh), abs=1e-4)
    assert newest["velocity"] == approx(np.tile([0, -4, 0], (8, 1)), abs=1e-4)
    jet.waterworks.jet.align = 1
    s.update()
    assert packets(jet)["velocity"][-1] == approx([4 * 0.5**0.5, 0, 4 * 0.5**0.5], abs=1e-4)


def test_too_many_nozzles_are_refused_at_once_and_later(capsys):
    jet = fountain(ring(MAX_NOZZLES + 1))
    assert jet.waterworks.jet.nozzles is None
    assert '"Circle" has 501 vertices' in capsys.readouterr().out
    jet.waterworks.jet.nozzles = mesh = ring(300)
    mesh.modifiers.new("Row", "ARRAY")
    s.play(3)
    assert len(packets(jet)) == 0
    assert "600 vertices" in s.notes(jet)[0].text
    with pytest.raises(RuntimeError, match="500 nozzles at most"):
        ww.bake()


def test_fire_keys_every_selected_jet_and_a_copy_has_its_own_seed():
    first = s.jet()
    bpy.ops.object.duplicate()
    s.update()
    second, third = bpy.context.object, s.jet()
    assert first.waterworks.jet.seed != second.waterworks.jet.seed
    s.select(first, second)
    s.scene().frame_set(10)
    ww.fire()
    s.scene().frame_set(5)
    assert [jet.waterworks.jet.emit for jet in (first, second, third)] == [False, False, True]
