"""What real scenes hold that is no obstacle, and targets that are not solid blocks."""

import math

import bpy
import numpy as np
import pytest
from pytest import approx

from support import renders
from support import scenes as s
from support.jets import hits, packets
from support.scenes import ww

RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def fog():
    return s.shaded(s.box((8, 8, 8), name="Thing"), "ShaderNodeVolumePrincipled", "Volume")


def ghost():
    return s.assign(s.box((8, 8, 8), name="Thing"), **{f"visible_{ray}": False for ray in RAYS})


def dome(radius=40):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius)
    return bpy.context.object


NO_OBSTACLES = {
    "fog": fog,
    "ghost": ghost,
    "clear": lambda: s.shaded(s.box((8, 8, 8)), "ShaderNodeBsdfTransparent"),
    "bare dome": dome,
    "glowing dome": lambda: s.shaded(dome(7), "ShaderNodeEmission"),
    "sky box": lambda: s.shaded(s.box((14, 14, 14)), "ShaderNodeEmission"),
}


@pytest.mark.parametrize("kind", NO_OBSTACLES)
def test_it_stops_no_jet_snow_or_cover(kind):
    ground = s.sheet(6)
    s.camera((0, 0, 1))
    snow = s.snow(count=500, layers=1, range=1, shelter=True)
    flakes = len(renders.probe()[snow.name].points)
    NO_OBSTACLES[kind]()
    jet = s.jet((0, 0, 1), speed=100)
    s.play(20)
    assert len(hits(jet, 0)) == 0
    s.scene().frame_set(1)
    assert len(renders.probe()[snow.name].points) == flakes > 100
    s.select(ground)
    ww.add_snow_cover(detail=0.5)
    assert np.ptp(s.world_vertices(bpy.context.object)[:, 0]) == approx(6)


OBSTACLES = {
    "a room": lambda: s.box((80, 80, 20)),
    "an igloo": lambda: dome(8),
    "a glowing sign": lambda: s.shaded(s.box((1, 20, 20), (5, 0, 5)), "ShaderNodeEmission"),
    "glass with no shadow": lambda: s.assign(s.box((1, 20, 20), (5, 0, 5)), visible_shadow=False),
    "what only casts a shadow": lambda: s.assign(
        s.box((1, 9, 20), (5, 0, 5)), visible_camera=False
    ),
    "a planet": lambda: s.assign(dome(100), location=(110, 0, 0)),
}


@pytest.mark.parametrize("kind", OBSTACLES)
def test_its_neighbours_do_stop_a_jet(kind):
    s.camera((0, 0, 1))
    OBSTACLES[kind]()
    jet = s.jet((0, 0, 1), speed=100)
    s.play(6)
    assert len(hits(jet)) == len(packets(jet))


def test_an_invisible_stand_in_is_hit_if_it_is_named_and_fog_never_is():
    named = s.collection(s.assign(ghost(), scale=(2, 2, 2)), fog())
    jet = s.jet((0, 0, 1), 0, speed=100, colliders=named)
    s.play(6)
    assert hits(jet)["hit_point"][:, 0] == approx(8)


def test_fog_in_an_instance_stops_no_jet_until_it_gets_a_surface():
    box = fog()
    source = s.collection(box)
    bpy.context.view_layer.layer_collection.children[source.name].exclude = True
    s.empty(instance_type="COLLECTION", instance_collection=source)
    jet = s.jet((0, 0, 1), 0, speed=100)
    s.play(6)
    assert len(hits(jet, 0)) == 0
    s.shaded(box, "ShaderNodeBsdfDiffuse")
    s.update()
    s.play(6)
    assert hits(jet)["hit_point"][:, 0] == approx(4)


def test_a_wall_that_is_keyed_out_of_renders_stops_nothing_from_then_on():
    s.key(s.box((0.2, 9, 9), (3, 0, 0)), "hide_render", {1: False, 10: True})
    jet = s.jet((0, 0, 1), 0, speed=50, lifetime=0.2)
    s.play(8)
    assert len(hits(jet)) > 0
    s.play(24, 9)
    assert len(hits(jet, 0)) == 0


def test_a_refused_cover_names_what_blocks_the_snow():
    s.box((9, 9, 0.1), (0, 0, 3), "Porch")
    s.box((1, 1, 1), (20, 0, 0), "Shed")
    s.select(s.sheet(2))
    with pytest.raises(RuntimeError, match=r'No snow reaches "Ground": it is under "Porch"\n'):
        ww.add_snow_cover()


def test_snow_cover_passes_over_all_that_cannot_take_it():
    ground = s.sheet(2)
    s.select(
        s.empty(), s.camera(), s.water((50, 0, 0), size=2), s.mesh("Bare", [], []), fog(), ground
    )
    ww.add_snow_cover(detail=0.3)
    assert [obj.parent for obj in s.scene().objects if obj.waterworks.kind == "COVER"] == [ground]


def ring():
    bpy.ops.mesh.primitive_torus_add(
        major_radius=0.6, minor_radius=0.12, location=(4, 0, 0), rotation=(0, math.pi / 2, 0)
    )
    return bpy.context.object


def goal():
    bars = [s.box((0.1, 0.1, 2), (4, y, 0)) for y in (-1, 1)]
    return s.joined(*bars, s.box((0.1, 2.1, 0.1), (4, 0, 1.05)))


@pytest.mark.parametrize("high", [False, True])
@pytest.mark.parametrize("make", [ring, goal])
def test_aim_at_hits_a_target_with_a_gap_in_its_middle(make, high):
    target = make()
    jet = s.jet(speed=12)
    ww.aim_at(target=target.name, high=high)
    s.play(6)
    assert hits(jet, 10)["hit_point"][:, 0] == approx(4, abs=0.13)


def test_snow_without_an_image_has_no_live_image_node():
    """Cycles logs an error for one."""
    snow = s.snow(count=10)
    node = next(each for each in snow.active_material.node_tree.nodes if each.type == "TEX_IMAGE")
    assert node.mute
    ww.use_crystal()
    assert node.image and not node.mute
    snow.waterworks.snow.image = None
    s.update()
    assert node.mute


def test_a_refused_settle_stays_on_its_frame():
    s.water(viewport_detail=4)
    slab = s.floating(s.slab(), density=3000)
    s.play(12)
    before = s.position(slab)
    with pytest.raises(RuntimeError, match="too heavy"):
        ww.settle()
    assert (s.scene().frame_current, *s.position(slab)) == approx((12, *before))


@pytest.mark.parametrize("ground", ["Slab", "Ground"])
def test_a_still_after_snow_cover_in_mid_shot_needs_no_bake(ground, capsys):
    s.camera()
    s.water(viewport_detail=4, detail=8)
    s.sheet(3, (4, 0, 0.5))
    slab = s.floating(s.slab())
    s.jet((-4, 0, 0.5), speed=6.5, drop_rate=100)
    s.play(30)
    before = s.position(slab)
    s.select(bpy.data.objects[ground])
    ww.add_snow_cover(detail=0.3)
    assert renders.probe()["Slab"].matrix[:3, 3] == approx(before, rel=1e-6, abs=1e-9)
    assert "Bake first" not in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["water", "snow"])
def test_an_effect_that_is_made_a_rigid_body_gets_a_note_and_no_cycle(kind, capfd):
    s.camera()
    effects = {"water": s.water(), "snow": s.snow(shelter=True, count=10)}
    boat = s.floating(s.box((2, 1, 0.5), lid=False))
    assert effects["water"].modifiers.get("Waterworks Keep Out")
    s.rigid(effects[kind], type="PASSIVE")
    s.update()
    capfd.readouterr()
    s.empty()  # which makes Blender sort its dependencies again
    s.play(3)
    assert "cycle" not in "".join(capfd.readouterr())

    (note,) = s.notes(effects[kind])
    s.select(effects[kind])
    s.press(note)
    s.update()
    assert effects["water"].modifiers.get("Waterworks Keep Out")
    assert boat.name in effects["snow"].waterworks.snow.roofs.objects
