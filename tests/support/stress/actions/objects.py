"""Blender's own edits of objects and collections."""

import bpy

from support import scenes as s
from support.stress import steering
from support.stress.actions import playing
from waterworks.properties.effects import carries, kind_of
from waterworks.properties.kinds import Kind


def delete(user):
    if (obj := user.pick()) and steering.survives_plain_delete(obj):
        choice = user.chance.random() if steering.survives_any_deletion(obj) else 1
        if choice < 0.5:
            user.say(f"bpy.data.objects.remove({obj.name!r})")
            bpy.data.objects.remove(obj)
        else:
            user.press(bpy.ops.object.delete, use_global=choice < 0.65)


def duplicate(user):
    user.pick()
    user.press(bpy.ops.object.duplicate, linked=user.does(0.5))


def rename(user):
    for obj in user.pick_own():
        user.set(obj, name=user.choose('a"]b', "Wasser ü", "x%s {0}", "Jet", "\\"))


def move(user, wanted=None):
    for obj in user.pick_own(wanted=wanted):
        name = user.choose("location", "location", "rotation_euler", "scale")
        user.set(obj, **{name: user.place()})
        if user.does(0.3):
            user.key(obj, name)


def redraw_path(user):
    """Moves or scales a curve, or changes its points."""

    def is_a_path(obj):
        return obj.type == "CURVE" and obj.data.splines and not obj.data.library

    if user.does(0.4):
        move(user, is_a_path)
        return
    for obj in user.pick_own(wanted=is_a_path):
        spline, choice = obj.data.splines[0], user.chance.random()
        if choice < 0.15:
            user.set(spline, use_cyclic_u=not spline.use_cyclic_u)
        elif choice < 0.25:
            user.say(f"delete the spline of {obj.name!r}")
            obj.data.splines.remove(spline)
        elif spline.points:
            spline.points.add(choice < 0.6)
            user.set(user.choose(spline.points[0], spline.points[-1]), co=(*user.place(), 1))


def parent(user):
    user.pick_own(2)
    if user.does(0.7):
        user.press(bpy.ops.object.parent_set, keep_transform=user.does(0.5))
    else:
        user.press(bpy.ops.object.parent_clear, type="CLEAR_KEEP_TRANSFORM")


def convert(user):
    if user.pick_own():
        target = user.choose("MESH", "MESH", "CURVE")
        user.press(bpy.ops.object.convert, target=target, keep_original=user.does(0.5))


def join(user):
    user.pick_own(2)
    user.press(bpy.ops.object.join)


def edit_mode(user, wanted=None):
    for obj in user.pick_own(wanted=wanted):
        if obj.type == "MESH" and obj.visible_get() and not obj.data.library:
            mesh = bpy.ops.mesh
            operator, arguments = user.choose(
                (mesh.remove_doubles, {}), (mesh.delete, {}), (mesh.flip_normals, {}),
                (mesh.primitive_cube_add, {}), (bpy.ops.transform.resize, {"value": (1.5, 1, 0.7)}),
            )  # fmt: skip
            user.say(f"{operator.idname_py()}() in Edit Mode, on all of {obj.name!r}")
            bpy.ops.object.mode_set(mode="EDIT")
            mesh.select_all(action="SELECT")
            operator(**arguments)
            user.choose(playing.play, playing.jump, lambda _: s.update())(user)
            bpy.ops.object.mode_set(mode="OBJECT")
            user.is_pushed = False


def reshape_container(user):
    edit_mode(user, lambda obj: any(kind_of(child) == Kind.WATER for child in obj.children))


def modify_ground(user):
    """Adds, changes or removes a modifier of a mesh that has a film or a cover."""

    def is_a_ground(obj):
        return any(carries(each, kind) for each in obj.children for kind in _LYING)

    for obj in user.pick_own(wanted=lambda obj: obj.type == "MESH" and is_a_ground(obj)):
        kind = user.choose("SUBSURF", "DISPLACE")
        modifier = next((each for each in obj.modifiers if each.type == kind), None)
        if modifier is None:
            user.press(bpy.ops.object.modifier_add, type=kind)
        elif user.does(0.3):
            user.press(bpy.ops.object.modifier_remove, modifier=modifier.name)
        elif user.does(0.3):
            name = user.choose("show_viewport", "show_render")
            user.set(modifier, **{name: not getattr(modifier, name)})
        elif kind == "SUBSURF":
            user.set(modifier, **{user.choose("levels", "render_levels"): user.choose(0, 1, 2)})
        else:
            user.set(modifier, strength=user.place()[0])
            if user.does(0.4):
                user.key(modifier, "strength")


def simplify(user):
    user.set(
        s.scene().render, use_simplify=user.does(0.7), simplify_subdivision=user.choose(0, 1, 6),
        simplify_subdivision_render=user.choose(0, 1, 6),
    )  # fmt: skip


def blink(user):
    """Keys or drives an object's visibility, or stops doing so."""
    name, choice = user.choose("hide_render", "hide_viewport"), user.chance.random()
    for obj in user.pick_own():
        if choice < 0.55:
            for is_hidden in (True, False):
                user.set(obj, **{name: is_hidden})
                user.key(obj, name)
        elif choice < 0.85:
            user.set(obj.driver_add(name).driver, expression=user.choose("frame > 5", "frame < 4"))
            user.say(f"which drives {name}")
        else:
            user.say(f"clear the animation of {obj.name!r}")
            obj.animation_data_clear()


def apply(user):
    user.pick_own()
    user.press(user.choose(bpy.ops.object.transform_apply, bpy.ops.object.origin_set))


def regroup(user):
    scene, children = s.scene(), bpy.context.view_layer.layer_collection.children
    layers = user.shuffled(each for each in children if not each.collection.library)
    choice = user.chance.random()
    if choice < 0.4 or not layers:
        target = bpy.data.collections.new("Set") if len(layers) < 2 else layers[0].collection
        if len(layers) < 2:
            scene.collection.children.link(target)
        for obj in user.pick_own():
            user.say(f"move {obj.name!r} to {target.name!r}")
            own = {scene.collection, *scene.collection.children_recursive}
            for collection in own.intersection(obj.users_collection):
                collection.objects.unlink(obj)
            target.objects.link(obj)
    elif choice < 0.85:
        name = user.choose("exclude", "hide_viewport", "hide_render")
        owner = layers[0] if name == "exclude" else layers[0].collection
        user.set(owner, **{name: not getattr(owner, name)})
    elif choice < 0.93:
        user.say(f"bpy.data.collections.remove({layers[0].name!r})")
        bpy.data.collections.remove(layers[0].collection)
    elif world := scene.rigidbody_world:
        listed = user.choose(world.collection, world.constraints)
        if listed and listed.name not in scene.collection.children:
            user.say(f"show {listed.name!r} in the scene")
            scene.collection.children.link(listed)


_LYING = (Kind.WETNESS, Kind.COVER)
WEIGHTS = {
    delete: 2, duplicate: 3, rename: 2, move: 4, redraw_path: 1.5, parent: 2, convert: 1.5, join: 1,
    edit_mode: 1.5, reshape_container: 1, modify_ground: 2, simplify: 0.7, blink: 1.5, apply: 1,
    regroup: 2,
}  # fmt: skip
