"""Waterworks' own buttons and settings."""

from pathlib import Path

import bpy
from mathutils import Vector

from support import boats, vessels
from support import scenes as s
from support.scenes import ww
from support.stress.costs import UNEDITED
from support.stress.user import FRAMES, MOST_OBJECTS, is_an_effect
from waterworks.operators import presets
from waterworks.properties.effects import carries, kind_of, settings_of
from waterworks.properties.kinds import Kind
from waterworks.properties.liquid import RECIPES
from waterworks.properties.presets import presets_for


def is_a_floater(obj):
    return carries(obj, Kind.FLOATER) and not obj.library


def add(user):
    s.scene().cursor.location = user.place()
    name = user.choose(
        "add_jet", "add_water", "add_snow", "make_float", "make_float", "make_water",
        "add_snow_cover", "add_wetness", "add_wetness", "add_rain", "add_waterfall",
    )  # fmt: skip
    if name == "add_water" and user.does(0.3):
        name = "add_ocean"
    if name.startswith("make") or name.endswith("cover"):
        s.select(user.box((1, 0.8, 0.4), lid=user.does(0.8)))
    if name == "add_wetness" and (user.does(0.6) or not user.pick()):
        s.select(user.box((3, 3, 0.4)))
    if s.scene().camera is None:
        s.camera()
    press_to_add(user, getattr(ww, name), **{"detail": 0.15} if name.endswith("cover") else {})


def press_to_add(user, operator, **arguments):
    known = {obj.session_uid for obj in bpy.data.objects}
    user.press(operator, **arguments)
    if (obj := bpy.context.object) and obj.session_uid not in known:
        user.named(obj)


def fill(user):
    """A new vessel, or whatever is there."""
    if user.does(0.6):
        make = user.choose(vessels.glass, vessels.bowl, vessels.ring)
        s.select(user.named(make(location=user.place(), sides=8)))
    else:
        user.pick()
    press_to_add(user, ww.fill, level=user.choose(0, 0.5, 0.8, 1))


def pour(user):
    """Moves a vessel by keys, or puts a tap over it."""
    if (water := user.pick(is_a_vessel)) is None:
        return
    if user.does(0.3):
        s.scene().cursor.location = water.matrix_world.translation + Vector((0, 0, 0.5))
        press_to_add(user, ww.add_jet)
        user.set(bpy.context.object, rotation_euler=(3.14, 0, 0))
        return
    name, value = user.choose(
        ("rotation_euler", (0, user.choose(0.5, 1.4, 3.14, 40), 0)),
        ("location", user.place()),
        ("scale", (user.choose(0, -1, 3),) * 3),
    )
    user.key(water.parent, name)
    user.set(water.parent, **{name: value})
    user.key(water.parent, name)


def is_a_vessel(obj):
    has_one = carries(obj, Kind.WATER) and obj.waterworks.water.basin and obj.parent
    return has_one and not (obj.library or obj.parent.library)


def liquid(user):
    """One of ours, which may then be saved as the user's and given to another."""

    def has_one(obj):
        return kind_of(obj) in (Kind.JET, Kind.WATER) and not obj.library

    if (obj := user.pick(has_one)) is None:
        return
    user.set(settings_of(obj, kind_of(obj)), liquid=user.choose(*RECIPES))
    if user.does(0.3) and bpy.context.object == obj:
        folder = bpy.utils.user_resource("SCRIPTS", path="presets/waterworks/liquid")
        assert Path(folder).is_relative_to(user.folder), "The profile must be a temporary one"
        user.press(ww.add_liquid, name="mine")
        user.pick(has_one)
        path = str(Path(folder, "mine.py"))
        user.press(bpy.ops.script.execute_preset, filepath=path, menu_idname=presets.LIQUIDS)
        user.is_pushed = False


def flow(user):
    """A source of flowing water, over new ground or whatever is there."""
    x, y, z = s.scene().cursor.location = user.place()
    ground = (
        user.box((6, 6, 0.2), (x, y, z - 0.5), name="Ground") if user.does(0.7) else user.pick()
    )
    choice = user.chance.random()
    if choice < 0.4:
        press_to_add(user, ww.add_spring, flow=user.choose(0.2, 0.2, 0, -1, 1e4))
    elif choice < 0.7:
        path = user.named(boats.line((x - 2, y), (x + 2, y))) if user.does(0.8) else user.pick()
        if ground:
            s.select(ground)
        press_to_add(user, ww.add_river, path=path.name if path else "", width=1.5, depth=0.1)
    else:
        s.select(user.box((1, 1, 0.5), (x, y, z))) if user.does(0.8) else user.pick()
        press_to_add(user, ww.release_water)


def coast(user):
    """A beach, in a new ocean or lake or in whatever water is there."""
    x, y, z = s.scene().cursor.location = user.place()
    beach = user.box((14, 14, 0.4), (x, y, z - 0.2), name="Beach")
    beach.rotation_euler.x = user.choose(0.05, 0.15, 0.15, 1.2)
    if user.does(0.7):
        press_to_add(user, user.choose(ww.add_ocean, ww.add_water))


def boat(user):
    """Of new parts, or of whatever is there."""
    if user.does(0.5):
        x, y, _ = user.place()
        mast = user.box((0.1, 0.1, 1.5), (x, y, 0.7), name="Mast")
        s.select(mast, user.box((2, 1, 0.5), (x, y, 0), name="Hull"))
    else:
        user.pick_some(3)
    operator = user.choose(ww.make_float, ww.float_as_placed)
    user.press(operator, parts=user.choose("AUTO", "AUTO", "ONE", "EACH"))


def send(user):
    """Along a new path or a known one, or after any object."""
    choice, other = user.chance.random(), user.pick()
    if choice < 0.6:
        other = user.named(boats.line(user.place()[:2], user.place()[:2]))
    if other and (body := user.pick(is_a_floater)):
        if choice < 0.8:
            user.press(ww.follow_path, path=other.name, speed=user.choose(0, 3, 3, 100))
        else:
            bow = user.choose("AUTO", "X", "NEG_Y", "Z")
            user.set(body.waterworks.floater, guide=other, bow=bow)


def second_boat(user):
    """A copy of a guided one, with its guide or without."""
    if body := user.pick(lambda obj: is_a_floater(obj) and obj.waterworks.floater.guide):
        guide = body.waterworks.floater.guide
        if user.does(0.4) and guide in bpy.context.view_layer.objects[:]:
            s.select(guide, body)
        user.press(bpy.ops.object.duplicate, linked=user.does(0.5))


def colliders(user):
    obj = user.pick(is_an_effect)
    group = obj and not obj.library and settings_of(obj, kind_of(obj))
    if hasattr(group, "target") and user.does(0.3):
        user.set(group, target=user.pick())
    elif hasattr(group, "nozzles") and user.does(0.5):
        mesh = user.one_of(obj for obj in s.scene().objects if obj.type == "MESH")
        user.set(group, nozzles=user.choose(None, mesh, mesh, mesh))
    elif hasattr(group, "colliders"):
        user.set(group, colliders=user.choose(None, user.one_of(s.scene().collection.children)))


def remove(user):
    user.pick(is_an_effect)
    user.press(ww.remove)


def edit(user, keyed=False):
    obj = user.pick(is_an_effect)
    if obj is None or obj.library:
        return
    group = settings_of(obj, kind_of(obj))
    editable = [
        each
        for each in group.bl_rna.properties
        if each.type in {"FLOAT", "INT", "BOOLEAN"} and each.identifier not in UNEDITED
        and not (each.is_readonly or each.is_hidden)
    ]  # fmt: skip
    if not editable:  # as for released water
        return
    keyable = [each for each in editable if keyed and each.is_animatable]
    setting = user.choose(*keyable or editable)
    if setting.type == "BOOLEAN":
        value = user.does(0.6)
    elif setting.is_array:
        value = user.place()[: setting.array_length]
    else:
        usual = user.chance.uniform(setting.soft_min, setting.soft_max)
        value = user.choose(setting.hard_min, setting.hard_max, *[usual] * 6)
    user.set(group, **{setting.identifier: int(value) if setting.type == "INT" else value})
    if keyable:
        user.key(group, setting.identifier)


def key(user):
    edit(user, keyed=True)


def preset(user):
    if found := presets_for(user.pick(is_an_effect)):
        user.press(ww.apply_preset, preset=user.choose(*found))


def own_preset(user):
    """Saves one and applies it to any effect of that kind, or deletes one."""
    obj, name = user.pick(is_an_effect), user.choose("mine", "other")
    if obj is None or obj.library:
        return
    folder = bpy.utils.user_resource("SCRIPTS", path=f"presets/{presets.folder_for(bpy.context)}")
    path = Path(folder, f"{name}.py")
    assert path.is_relative_to(user.folder), "The profile must be a temporary one"
    if path.exists() and user.does(0.3):
        user.press(ww.add_preset, name=name, remove_name=True)
        return
    if not path.exists():
        user.press(ww.add_preset, name=name)
    kind = kind_of(obj)
    user.pick(lambda other: kind_of(other) == kind and not other.library)
    user.press(bpy.ops.script.execute_preset, filepath=str(path), menu_idname=presets.MENU)
    user.is_pushed = False


def button(user):
    user.pick(is_an_effect)
    buttons = (
        ww.settle, ww.fire, ww.bake_to_keyframes, ww.use_crystal, ww.update_snow_cover,
        ww.float_as_placed, ww.move_apart, ww.make_one_body, ww.reset_nodes, ww.match_render,
        ww.enable_colliders, ww.make_guide, ww.reach_horizon, ww.aim_at, ww.settle_flow,
        ww.choose_flow_cell,
    )  # fmt: skip
    user.press(user.choose(*[each for each in buttons if each.poll()] or buttons))


def shot(user):
    """The scene's own settings, its Time Stretching, and a click in the list of effects."""
    own, choose = s.scene().waterworks, user.choose
    owner, name, value = choose(
        (own, "run_up", choose(0, 0, 0.2)),
        (own, "use_own_range", choose(False, False, True)),
        (own, "bake_start", choose(-3, 1, 5)),
        (own, "wind", choose((0, 0, 0), user.place())),
        (own, "as_meshes", choose(False, False, True)),
        (own, "show_geometry", choose(False, False, True)),
        (own, "listed", user.chance.randint(0, MOST_OBJECTS)),
        (s.scene().render, "frame_map_new", choose(100, 100, 100, 400, 250, 50)),
    )
    user.set(own, bake_end=choose(2, FRAMES))
    user.set(owner, **{name: value})
    if name == "wind" and user.does(0.3):
        user.key(own, name)


def edit_nodes(user):
    blocks = (*bpy.data.node_groups, *bpy.data.materials)
    if block := user.one_of(each for each in blocks if not each.library):
        tree = getattr(block, "node_tree", block)
        if tree and user.does(0.7):
            user.say(f"add a node to {block.name!r}")
            tree.nodes.new("NodeFrame")
        else:
            user.set(block, name="Mine")


WEIGHTS = {
    add: 8, fill: 2.5, flow: 2.5, coast: 2, boat: 2, send: 2, second_boat: 1, colliders: 1,
    remove: 3, edit: 10, key: 4, preset: 2, own_preset: 1, button: 4, shot: 2, edit_nodes: 0.7,
    pour: 2.5, liquid: 1.5,
}  # fmt: skip
