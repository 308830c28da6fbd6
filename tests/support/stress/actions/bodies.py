"""Blender's own rigid bodies, constraints and caches."""

import bpy

from support import scenes as s
from support.stress import steering
from support.stress.actions import playing
from waterworks.scene import rig


def own_body(user):
    if user.does(0.6):
        s.select(user.box((0.6, 0.6, 0.6)))
    else:
        user.pick_own()
    if user.press(bpy.ops.rigidbody.object_add, type=user.choose("ACTIVE", "PASSIVE")):
        body = bpy.context.object.rigid_body
        if body and user.does(0.3):
            shape = user.choose("BOX", "MESH", "CONVEX_HULL")
            user.set(body, collision_shape=shape, kinematic=user.does(0.3))


def own_joint(user):
    world = s.scene().rigidbody_world
    listed = set(world.collection.all_objects if world and world.collection else ())
    bodies = user.shuffled(obj for obj in s.scene().objects if obj.rigid_body and obj in listed)
    if len(bodies) > 1:
        s.select(joint := user.named(s.empty(user.place(), user.choose("A Rope", "Rope"))))
        kind = user.choose("POINT", "HINGE", "GENERIC_SPRING")
        if user.press(bpy.ops.rigidbody.constraint_add, type=kind):
            user.set(joint.rigid_body_constraint, object1=bodies[0], object2=bodies[1])
        user.is_pushed = False


def strip(user):
    """Pushes a body's keys down into an NLA strip, or changes a strip that it has."""
    for obj in user.pick_own(wanted=lambda obj: obj.rigid_body):
        data = obj.animation_data or obj.animation_data_create()
        track = next((each for each in data.nla_tracks if each.strips), None)
        if track is None:
            for _ in range(2):
                user.set(obj, location=user.place())
                user.key(obj, "location")
            user.say("push the action down")
            data.nla_tracks.new().strips.new("Strip", 1, data.action)
            data.action = None
        elif user.does(0.3):
            user.say(f"delete the NLA track of {obj.name!r}")
            data.nla_tracks.remove(track)
        else:
            name, value = user.choose(("mute", user.does(0.5)), ("scale", 2), ("frame_start_ui", 4))
            user.set(track.strips[0], **{name: value})


def unrig(user):
    """What Blender's own physics panels can take from under the rig."""
    user.pick()
    world, choice = s.scene().rigidbody_world, user.chance.random()
    if choice < 0.5:
        user.press(bpy.ops.rigidbody.object_remove)
    elif choice < 0.75:
        user.press(bpy.ops.rigidbody.world_remove)
    elif world:
        name, mine = user.choose("constraints", "collection"), bpy.data.collections.new("Mine")
        for obj in steering.bodies_to_keep(world) if name == "collection" else ():
            mine.objects.link(obj)
        user.set(world, **{name: mine})


def own_bake(user):
    if world := s.scene().rigidbody_world:
        if not world.point_cache.is_baked and user.does(0.5):
            world.point_cache.frame_end = s.scene().frame_end
            user.press(bpy.ops.ptcache.bake_all)
        else:
            user.press(bpy.ops.ptcache.free_bake_all)
            # No handler hears of that, so the helpers that it held up come as a run starts.
            playing.jump(user)  # which moves the cache's start to the scene's
            first = rig.first_frame(s.scene())
            s.play(first + 1, first)


WEIGHTS = {own_body: 2, own_joint: 1, strip: 1, unrig: 1, own_bake: 0.5}
