"""What must hold after every action."""

from collections import Counter

import bpy
import numpy as np

import waterworks
from support import scenes as s
from waterworks.physics.jet.packets import as_floats
from waterworks.properties.effects import kind_of
from waterworks.properties.kinds import Kind
from waterworks.scene import rig
from waterworks.scene.buoyancy import collision
from waterworks.scene.jet.effect import JETS
from waterworks.scene.rig import pushers
from waterworks.scene.shot import advice, table


def check():
    scene = s.scene()
    jets = [obj for obj in scene.objects if kind_of(obj) == Kind.JET and not obj.library]
    streams = {obj.waterworks.jet.stream for obj in jets}
    assert len(streams) == len(jets)
    assert streams == {o for o in scene.objects if kind_of(o) == Kind.STREAM and not o.library}

    # Every body has its helpers, and no helper is in the file without a world that lists it.
    bodies = table.rigged_bodies(scene)
    if bodies and not rig.is_users_bake(scene):
        rigged = pushers.complete(scene)
        assert {body: len(each) for body, each in rigged.items()} == dict.fromkeys(bodies, 6)
    for piece in collision.pieces(scene):
        assert piece.parent.rigid_body.collision_shape == "COMPOUND"
    if len(bpy.data.scenes) == 1 and not bpy.data.libraries and not rig.is_users_bake(scene):
        kinds = Counter(kind_of(obj) for obj in bpy.data.objects if obj.users)
        retired = scene.waterworks.retired
        kinds.subtract(kind_of(obj) for obj in (retired.objects if retired else ()))
        assert kinds[Kind.PUSHER] == 6 * len(bodies)
        # A user who shows the world's collection in the scene can copy or move its helpers.
        shown = {obj for obj in scene.objects if kind_of(obj) == Kind.PIECE}
        assert kinds[Kind.PIECE] == len(shown.union(collision.pieces(scene)))
        assert bool(bodies) <= bool(kinds[Kind.ANCHOR]) <= bool(bodies or retired)
        anchors = {obj for obj in bpy.data.objects if obj.users and kind_of(obj) == Kind.ANCHOR}
        assert not bodies or anchors <= {*scene.rigidbody_world.collection.objects, *scene.objects}

    for obj in scene.objects:
        assert np.isfinite(obj.matrix_world).all(), obj.name
    for obj in jets:
        assert np.isfinite(as_floats(JETS.pool(scene, obj))).all(), obj.name
    for obj in (each for each in scene.objects if kind_of(each) == Kind.WATER):
        assert 0 <= obj.waterworks.water.volume < np.inf, obj.name
    found = waterworks.sample(scene, [(0, 0, 0), (3, -2, 0.5)])
    assert np.isfinite(found.velocity).all() and not np.isinf(found.height).any()
    # What the panels ask.
    assert scene.waterworks.status in ("LIVE", "BAKED", "STALE")
    advice.on_bake(scene)
    if bpy.context.object:
        advice.on_effect(scene, bpy.context.object)
