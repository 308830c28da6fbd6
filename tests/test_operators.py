"""What every operator owes its user: reasons, undo, clean removal, and names that stay."""

import bpy
import pytest
from pytest import approx

from support import flows, shots
from support import scenes as s
from support.jets import packets
from support.scenes import ww
from support.stress import swap_undo_guard
from waterworks import handlers, registration
from waterworks.properties.effects import kind_of


def refused(operator, reason):
    before = s.inventory()
    with pytest.raises(RuntimeError, match=reason):
        operator()
    assert s.inventory() == before


def test_float_as_placed_needs_water():
    s.select(s.slab())
    refused(ww.float_as_placed, "no water in the scene")


def test_a_camera_cannot_float():
    s.water()
    s.select(s.camera())
    refused(ww.make_float, '"Camera" is a camera, and only a mesh can float')


def test_a_floater_without_its_world_has_no_motion_to_key():
    s.water()
    s.floating(s.slab())
    s.play(3)
    bpy.ops.rigidbody.world_remove()
    refused(ww.bake_to_keyframes, '"Slab" is no longer an active rigid body')


def test_snow_needs_a_camera():
    refused(ww.add_snow, "no camera")


@pytest.mark.parametrize("name", ["add_jet", "add_water", "make_float", "bake", "remove"])
def test_edit_mode_greys_the_buttons(name):
    s.water()
    s.select(s.slab())
    bpy.ops.object.mode_set(mode="EDIT")
    refused(getattr(ww, name), "Leave Edit Mode")


@pytest.mark.parametrize("kind", ["jet", "water", "snow"])
def test_adding_is_one_undo_step_and_leaves_the_new_object_active(kind):
    s.camera()
    s.scene().cursor.location = (1, 2, 3)
    bpy.ops.ed.undo_push()
    before = s.inventory()
    getattr(ww, f"add_{kind}")("EXEC_DEFAULT", True)
    assert (kind_of(bpy.context.object), bpy.context.object.location[:]) == (
        kind.upper(),
        (1, 2, 3),
    )
    bpy.ops.ed.undo()
    assert s.inventory() == before


@pytest.fixture(params=["script", "interface"])
def _either_undo_guard(request):
    swap = swap_undo_guard if request.param == "interface" else lambda: None
    swap()
    yield
    swap()


@pytest.mark.parametrize("has_effect", [True, False])
def test_a_scripts_undo_reads_back_all_of_a_file_with_effects(has_effect):
    """A block that it kept could point at a helper or a body that it freed."""
    if has_effect:
        s.jet()
    mesh = s.slab().data
    for _ in range(3):  # the first step also stores that the mesh is new
        bpy.ops.ed.undo_push()
    mesh["unstored"] = 1
    preferences = bpy.context.preferences
    preferences.is_dirty = False
    bpy.ops.ed.undo()
    assert ("unstored" not in bpy.data.objects["Slab"].data) == has_effect
    assert (preferences.edit.use_global_undo, preferences.is_dirty) == (True, False)


@pytest.mark.usefixtures("_either_undo_guard")
def test_undoing_the_move_of_a_body_that_has_played():
    """With its motors unchanged, the solver would go on to use the body that undo freed."""
    s.water()
    s.floating(s.slab())
    s.play(4)
    s.scene().frame_set(1)
    bpy.ops.ed.undo_push()
    bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(30, 0, 0))
    s.update()
    bpy.ops.ed.undo()
    s.play_until_still(bpy.data.objects["Slab"], seconds=8, within=5e-3)
    assert s.position(bpy.data.objects["Slab"])[::2] == approx((0, 0), abs=0.01)


@pytest.mark.usefixtures("_either_undo_guard")
def test_undo_leaves_no_helper_of_a_deleted_effect():
    s.jet()
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    bpy.ops.mesh.primitive_cube_add("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    s.update()
    assert list(bpy.data.objects) == []


@pytest.mark.usefixtures("_either_undo_guard")
def test_undoing_the_copy_of_a_river_takes_its_bed_out_of_the_ground():
    name = s.sheet(8, name="Ground").name
    _, curve = flows.river(bpy.data.objects[name], (-3, 0), (3, 0), width=1.5, depth=0.1)
    s.select(curve)
    s.update()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    handlers._tick()
    bpy.ops.object.duplicate("EXEC_DEFAULT", True)
    s.update()
    assert len(bpy.data.objects[name].modifiers) == 2
    bpy.ops.ed.undo()
    assert len(bpy.data.objects[name].modifiers) == 1
    s.select(*s.scene().objects)
    ww.remove()
    assert not bpy.data.objects[name].is_property_set("waterworks")


@pytest.mark.usefixtures("_either_undo_guard")
def test_redoing_a_deletion_retires_the_motors_at_once():
    s.water()
    s.floating(s.slab())
    s.floating(s.slab((3, 0, 0)))
    s.play(4)
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    bpy.ops.ed.redo()
    s.update()
    assert len(s.scene().rigidbody_world.constraints.objects) == 6


@pytest.mark.usefixtures("_either_undo_guard")
def test_undo_leaves_no_helper_of_a_removed_world():
    s.water()
    s.floating(s.slab())
    s.play(3)
    bpy.ops.ed.undo_push()
    bpy.ops.rigidbody.world_remove("EXEC_DEFAULT", True)
    bpy.ops.mesh.primitive_cube_add("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    s.update()
    assert s.inventory()["objects"] == ["Slab", "Water", s.FIELD]


@pytest.mark.parametrize(
    "state", ["new", "played", "baked", pytest.param("saved", marks=pytest.mark.every_version)]
)
def test_remove_leaves_only_the_users_own(state, tmp_path):
    shots.build(frames=20)
    if state in ("played", "saved"):
        s.play(20)
    if state == "saved":
        names = s.inventory()
        for _ in range(2):
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
            s.play(2)
        assert s.inventory() == names
    if state == "baked":
        ww.bake()
    s.select(*(obj for obj in s.scene().objects if not obj.hide_select))
    ww.remove()
    assert s.inventory() == {
        "objects": ["Camera", "Roof", "Slab"], "meshes": ["Roof", "Slab"], "materials": [],
        "node_groups": [], "collections": [], "images": [],
    }  # fmt: skip
    assert (s.scene().rigidbody_world, s.scene().waterworks.status) == (None, "LIVE")


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_an_effect_of_its_own(linked):
    water, slab, jet = s.water(size=6), s.floating(s.slab()), s.jet((0, 0, 5))
    s.play(10)
    s.select(water, slab, jet)
    bpy.ops.object.duplicate(linked=linked)
    copies = {kind_of(obj): obj for obj in bpy.context.selected_objects}
    s.scene().frame_set(1)
    for obj in copies.values():
        obj.location.y += 20
        obj.location.z += 3
    copies["JET"].waterworks.jet.speed = 4
    copies["WATER"].waterworks.water.size = 10
    s.play_until_still(slab, copies["FLOATER"], seconds=8, within=5e-3)
    assert (s.position(slab)[2], s.position(copies["FLOATER"])[2]) == approx((0, 3), abs=0.01)
    speeds = [packets(obj)["velocity"][0, 0] * 2**0.5 for obj in (jet, copies["JET"])]
    assert speeds == approx([10, 4], abs=1e-3)
    assert [obj.dimensions.x for obj in (water, copies["WATER"])] == approx([6, 10])


def test_the_public_names_are_there():
    settings = {
        "jet": "emit speed diameter spread air_drag inherit splash splash_time preroll drop_rate "
        "colliders push",
        "water": "density size depth wave_height wavelength current",
        "floater": "density resolution drag",
        "snow": "count viewport_share range size fall_speed wind gusts flutter shelter image",
    }
    effects = s.box((1, 1, 1)).waterworks
    for group, names in settings.items():
        assert set(names.split()) <= set(getattr(effects, group).bl_rna.properties.keys())
    arguments = ww.make_float.get_rna_type().properties
    defaults = [arguments[n].default for n in ("density", "mass", "keep_origin", "parts")]
    assert defaults == [500, 0, False, "AUTO"]
    assert arguments["parts"].enum_items.keys() == ["AUTO", "ONE", "EACH"]


def test_everything_has_a_tooltip():
    for each in registration.CLASSES:
        if issubclass(each, bpy.types.Operator):
            assert each.__doc__, each
        elif issubclass(each, bpy.types.PropertyGroup):
            shown = [each.bl_rna.properties[name] for name in each.__annotations__]
            assert [p.identifier for p in shown if not (p.is_hidden or p.description)] == []
