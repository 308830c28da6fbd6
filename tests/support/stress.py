"""Random user actions, with a check after each. `python -m support.stress STEPS SEED` runs it."""

import faulthandler
import os
import random
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import bpy
import numpy as np
from bpy.app import timers

import waterworks
from support import boats, renders, vessels
from support import scenes as s
from support.scenes import ww
from waterworks import handlers
from waterworks.physics.jet.packets import as_floats
from waterworks.properties.effects import kind_of, settings_of
from waterworks.properties.kinds import EFFECTS, Kind
from waterworks.properties.presets import presets_for
from waterworks.scene import rig
from waterworks.scene.access.members import file_has_effects, members_of
from waterworks.scene.buoyancy import collision
from waterworks.scene.jet import playback
from waterworks.scene.rig import pushers
from waterworks.scene.shot import advice, lifecycle, table

FIRST_FORMAT = Path(__file__).parents[1] / "released" / "format-1.blend"
FRAMES = 16
MOST_OBJECTS = 14
UNEDITED = ("count", "drop_rate", "detail", "viewport_detail", "resolution")  # only cost time
LIGHTER = {
    "add_jet": {"drop_rate": 500},
    "add_water": {"detail": 12, "viewport_detail": 8},
    "add_ocean": {"detail": 8, "viewport_detail": 4},
    "add_snow": {"count": 100},
    "add_rain": {"count": 100},
    "add_waterfall": {"drop_rate": 500, "width": 0.3},
    "add_wetness": {"detail": 0.15},
}
KINDS = {"add_ocean": "WATER", "add_rain": "SNOW", "add_waterfall": "JET"}
ADDING = (
    "add",
    "duplicate",
    "boat",
    "fill",
    "own_body",
    "own_joint",
    "library",
    "convert",
    "send",
    "instance",
)
WEIGHTS = {
    "add": 8, "remove": 3, "delete": 2, "duplicate": 3, "rename": 2, "edit": 10, "move": 4,
    "preset": 2, "key": 4, "play": 8, "jump": 6, "bake": 1, "free": 2, "undo": 4, "redo": 2,
    "save": 1, "reopen": 1, "button": 4, "unrig": 1, "scrub": 3, "send": 2,
    # What the rest of a real scene brings.
    "boat": 2, "own_body": 2, "own_joint": 1, "own_bake": 0.5, "frame_range": 1, "parent": 2,
    "convert": 1.5, "join": 1, "edit_mode": 1.5, "apply": 1, "regroup": 2, "scenes": 1.5,
    "library": 0.7, "purge": 0.7, "render": 0.7, "edit_nodes": 0.7, "fill": 1.5, "colliders": 1,
    "shot": 2, "deliver": 0.3, "instance": 0.5,
}  # fmt: skip


def swap_undo_guard():
    """Undo is guarded one way in scripts, and another where the interface's timer is set."""
    if timers.is_registered(handlers._tick):
        timers.unregister(handlers._tick)
    else:
        timers.register(handlers._tick, persistent=True)  # with no window, it never fires


def only_the_operator_survives(obj):
    """Blender crashes on the other ways to delete these, with no add-on. See docs/limits.md."""
    worlds = sum(bool(scene.rigidbody_world) for scene in bpy.data.scenes)
    return obj.rigid_body_constraint or (obj.rigid_body and worlds > 1)


def no_deletion_survives(obj):
    """The operator deletes an object with a single user as `bpy.data` does."""
    return obj.rigid_body and obj.users < 2 and only_the_operator_survives(obj)


def held_bodies(world):
    """Blender crashes if the user's constraints hold bodies outside the world."""
    listed = world.constraints.all_objects if world.constraints else ()
    joints = [obj.rigid_body_constraint for obj in listed if kind_of(obj) != Kind.PUSHER]
    ends = {end for joint in joints if joint for end in (joint.object1, joint.object2)}
    return sorted((obj for obj in ends if obj and obj.rigid_body), key=lambda obj: obj.name_full)


def hide_own_constraints():
    """Blender frees one under its bodies if its collection is shown and it drops out of view."""
    for scene in bpy.data.scenes:
        world, shown = scene.rigidbody_world, scene.collection.children
        if world and held_bodies(world) and world.constraints in shown[:] and not scene.library:
            shown.unlink(world.constraints)
            s.update()


def has_bodies_astray():
    """A purge deletes those as `bpy.data` does."""
    worlds = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    listed = {obj for world in worlds if world.collection for obj in world.collection.all_objects}
    return len(worlds) > 1 and any(o.rigid_body and o not in listed for o in bpy.data.objects)


def is_unguarded():
    """Blender can crash on a user's constraints, and Waterworks leaves a file without it alone."""
    return not file_has_effects() and any(obj.rigid_body_constraint for obj in bpy.data.objects)


def survives_undo():
    """With several worlds, Blender's undo can leave a freed body in a scene that has no effect."""
    worlds = sum(bool(scene.rigidbody_world) for scene in bpy.data.scenes)
    return not is_unguarded() and (worlds < 2 or bool(members_of(s.scene()).effects))


class User:
    def __init__(self, seed, folder):
        self.seed, self.chance = seed, random.Random()
        self.path = str(Path(folder) / "stress.blend")
        self.folder, self.says_each = Path(folder), "STRESS_LOG" in os.environ
        s.reset()
        s.scene().frame_end = FRAMES
        s.camera((0, -8, 2))
        self.save()
        bpy.ops.ed.undo_push()

    def act(self, step):
        """Each step has its own chances, so that a failing run can be cut down to a few."""
        self.chance.seed(f"{self.seed} {step}")
        name = self.chance.choices(list(WEIGHTS), WEIGHTS.values())[0]
        if name in ADDING and len(s.scene().objects) > MOST_OBJECTS:
            name = "delete"
        if is_unguarded():
            name = "add"
        if self.says_each:
            print(f"Step {step}: {name}", flush=True)
        self.is_pushed = name in ("undo", "redo", "play", "jump")
        getattr(self, name)()
        s.update()
        if not lifecycle.is_following(s.scene()):  # undo has brought back a scene
            has_timer = timers.is_registered(handlers._tick)
            handlers._tick() if has_timer else s.scene().frame_set(s.scene().frame_current)
        hide_own_constraints()
        if not self.is_pushed:
            bpy.ops.ed.undo_push()
        return name

    def pick(self, effects_only=False):
        return next(iter(self.pick_some(1, effects_only)), None)

    def pick_some(self, count, effects_only=False):
        """The last is the active one."""
        s.update()
        listed = bpy.context.view_layer.objects
        found = [obj for obj in listed if kind_of(obj) in EFFECTS or not effects_only]
        found = self.chance.sample(sorted(found, key=lambda o: o.name_full), min(count, len(found)))
        s.select(*found)
        return found

    def pick_own(self, count=1):
        """Local ones, among which even a stream can be selected."""
        names = [obj.name for obj in self.pick_some(count) if not obj.library]
        for name in names:
            bpy.data.objects[name, None].hide_select = False
        s.update()  # which may delete a helper that is no longer needed
        found = list(filter(None, (bpy.data.objects.get((name, None)) for name in names)))
        s.select(*found)
        return found

    def press(self, operator, **arguments):
        """As in the interface, the undo step comes before the handlers see the change."""
        try:
            if operator.poll():
                operator("EXEC_DEFAULT", True, **arguments)
                self.is_pushed = True
        except RuntimeError as error:
            if "Traceback" in str(error):  # and not a refusal
                raise

    def place(self):
        return [self.chance.uniform(-2, 2) for _ in range(3)]

    def add(self):
        s.scene().cursor.location = self.place()
        name = self.chance.choice(
            [
                "add_jet",
                "add_water",
                "add_snow",
                "make_float",
                "make_float",
                "make_water",
                "add_snow_cover",
                "add_wetness",
                "add_wetness",
                "add_rain",
                "add_waterfall",
            ]
        )
        if name == "add_water" and self.chance.random() < 0.3:
            name = "add_ocean"
        if name.startswith("make") or name.endswith("cover"):
            s.select(s.box((1, 0.8, 0.4), self.place(), lid=self.chance.random() > 0.2))
        if name == "add_wetness" and (self.chance.random() < 0.6 or not self.pick()):
            s.select(s.box((3, 3, 0.4), self.place()))
        if s.scene().camera is None:
            s.camera()
        self.press(getattr(ww, name))
        if (
            name in LIGHTER
            and kind_of(obj := bpy.context.object) == KINDS.get(name, name[4:].upper())
            and not obj.library
        ):
            s.assign(settings_of(obj, kind_of(obj)), **LIGHTER[name])

    def fill(self):
        """A new vessel, or whatever is there."""
        if self.chance.random() < 0.6:
            make = self.chance.choice([vessels.glass, vessels.bowl, vessels.ring])
            s.select(make(location=self.place(), sides=8))
        else:
            self.pick()
        self.press(ww.fill, level=self.chance.choice([0, 0.5, 0.8, 1]))
        if kind_of(obj := bpy.context.object) == Kind.WATER and not obj.library:
            s.assign(obj.waterworks.water, **LIGHTER["add_water"])

    def send(self):
        """Along a new path or a known one, or after any object."""
        choice, other = self.chance.random(), self.pick()
        if choice < 0.4:
            other = boats.line(self.place()[:2], self.place()[:2])
        bodies = sorted(members_of(s.scene())[Kind.FLOATER], key=lambda obj: obj.name_full)
        shown = [o for o in bodies if not o.library and o in bpy.context.view_layer.objects[:]]
        if shown and other:
            s.select(body := self.chance.choice(shown))
            if choice < 0.7:
                self.press(ww.follow_path, path=other.name, speed=self.chance.choice([0, 3, 100]))
            else:
                body.waterworks.floater.guide = other
                body.waterworks.floater.bow = self.chance.choice(["AUTO", "X", "NEG_Y", "Z"])

    def colliders(self):
        obj = self.pick(effects_only=True)
        group = obj and not obj.library and settings_of(obj, kind_of(obj))
        if hasattr(group, "target") and self.chance.random() < 0.3:
            group.target = self.pick()
        elif hasattr(group, "nozzles") and self.chance.random() < 0.5:
            meshes = sorted(
                (o for o in s.scene().objects if o.type == "MESH"), key=lambda o: o.name_full
            )
            group.nozzles = self.chance.choice([None, *meshes])
        elif hasattr(group, "colliders"):
            group.colliders = self.chance.choice([None, *s.scene().collection.children])

    def remove(self):
        self.pick(effects_only=True)
        self.press(ww.remove)

    def delete(self):
        if (obj := self.pick()) and not no_deletion_survives(obj):
            choice = 1 if only_the_operator_survives(obj) else self.chance.random()
            if choice < 0.5:
                bpy.data.objects.remove(obj)
            else:
                self.press(bpy.ops.object.delete, use_global=choice < 0.65)

    def unrig(self):
        """What Blender's own physics panels can take from under the rig."""
        self.pick()
        world, choice = s.scene().rigidbody_world, self.chance.random()
        if choice < 0.5:
            self.press(bpy.ops.rigidbody.object_remove)
        elif choice < 0.75:
            self.press(bpy.ops.rigidbody.world_remove)
        elif world:
            name = self.chance.choice(["constraints", "collection"])
            mine = bpy.data.collections.new("Mine")
            for obj in held_bodies(world) if name == "collection" else ():
                mine.objects.link(obj)
            setattr(world, name, mine)

    def duplicate(self):
        self.pick()
        self.press(bpy.ops.object.duplicate, linked=self.chance.random() < 0.5)

    def rename(self):
        for obj in self.pick_own():
            obj.name = self.chance.choice(['a"]b', "Wasser ü", "x%s {0}", "Jet", "\\"])

    def edit(self, keyed=False):
        obj = self.pick(effects_only=True)
        if obj is None or obj.library:
            return
        group = settings_of(obj, kind_of(obj))
        editable = [
            each
            for each in group.bl_rna.properties
            if each.type in {"FLOAT", "INT", "BOOLEAN"} and each.identifier not in UNEDITED
            and not (each.is_readonly or each.is_hidden)
        ]  # fmt: skip
        keyable = [each for each in editable if keyed and each.is_animatable]
        setting, keyed = self.chance.choice(keyable or editable), bool(keyable)
        if setting.type == "BOOLEAN":
            value = self.chance.random() < 0.6
        elif setting.is_array:
            value = self.place()
        else:
            usual = self.chance.uniform(setting.soft_min, setting.soft_max)
            value = self.chance.choice([setting.hard_min, setting.hard_max, *[usual] * 6])
        setattr(group, setting.identifier, int(value) if setting.type == "INT" else value)
        if keyed:
            group.keyframe_insert(setting.identifier, frame=self.chance.randint(1, FRAMES))

    def move(self):
        for obj in self.pick_own():
            name = self.chance.choice(["location", "location", "rotation_euler", "scale"])
            setattr(obj, name, self.place())
            if self.chance.random() < 0.3:
                obj.keyframe_insert(name)

    def preset(self):
        presets = presets_for(self.pick(effects_only=True))
        if presets:
            self.press(ww.apply_preset, preset=self.chance.choice(list(presets)))

    def button(self):
        self.pick(effects_only=True)
        buttons = (
            ww.settle, ww.fire, ww.bake_to_keyframes, ww.use_crystal, ww.update_snow_cover,
            ww.float_as_placed, ww.move_apart, ww.make_one_body, ww.reset_nodes, ww.match_render,
            ww.enable_colliders, ww.make_guide, ww.reach_horizon, ww.aim_at,
        )  # fmt: skip
        self.press(self.chance.choice([each for each in buttons if each.poll()] or buttons))

    def key(self):
        self.edit(keyed=True)

    def play(self):
        first = self.chance.choice([s.scene().frame_start, s.scene().frame_current])
        s.play(first + self.chance.randint(1, 6), first)

    def jump(self):
        s.scene().frame_set(
            self.chance.randint(0, FRAMES), subframe=self.chance.choice([0, 0, 0.5])
        )

    def scrub(self):
        """It stores an undo step with no edit. In a script, the next action follows at once."""
        if (obj := self.pick()) and no_deletion_survives(obj):
            s.select()
        self.jump()
        for _ in range(self.chance.randint(1, 2)):
            bpy.ops.ed.undo_push()
        if timers.is_registered(handlers._tick):
            handlers._tick()
        edits = [(bpy.ops.object.delete, {}), (bpy.ops.transform.translate, {"value": (1, 0, 0)})]
        if len(s.scene().objects) <= MOST_OBJECTS:
            edits += [(bpy.ops.object.duplicate, {}), (bpy.ops.mesh.primitive_cube_add, {})]
        operator, arguments = self.chance.choice(edits)
        self.press(operator, **arguments)
        for step in (self.undo, self.play, self.redo)[: self.chance.randint(0, 3)]:
            step()

    def bake(self):
        self.press(ww.bake)

    def free(self):
        self.press(ww.free_bake)

    def undo(self):
        if survives_undo():
            self.press(bpy.ops.ed.undo)

    def redo(self):
        if survives_undo():
            self.press(bpy.ops.ed.redo)

    def save(self):
        bpy.ops.wm.save_as_mainfile(filepath=self.path)

    def reopen(self):
        bpy.ops.wm.open_mainfile(filepath=self.path)
        swap_undo_guard()

    def boat(self):
        """Of new parts, or of whatever is there."""
        if self.chance.random() < 0.5:
            x, y, _ = self.place()
            s.select(s.box((0.1, 0.1, 1.5), (x, y, 0.7)), s.box((2, 1, 0.5), (x, y, 0)))
        else:
            self.pick_some(3)
        operator = self.chance.choice([ww.make_float, ww.float_as_placed])
        self.press(operator, parts=self.chance.choice(["AUTO", "AUTO", "ONE", "EACH"]))

    def own_body(self):
        if self.chance.random() < 0.6:
            s.select(s.box((0.6, 0.6, 0.6), self.place()))
        else:
            self.pick_own()
        self.press(bpy.ops.rigidbody.object_add, type=self.chance.choice(["ACTIVE", "PASSIVE"]))
        if (obj := bpy.context.object) and obj.rigid_body and kind_of(obj) != Kind.FLOATER:
            obj.rigid_body.mesh_source = "BASE"  # Blender races with a mesh that moves, as water's
        if obj and obj.rigid_body and self.chance.random() < 0.3:
            shape = self.chance.choice(["BOX", "MESH", "CONVEX_HULL"])
            s.assign(obj.rigid_body, collision_shape=shape, kinematic=self.chance.random() < 0.3)

    def own_joint(self):
        world = s.scene().rigidbody_world
        listed = set(world.collection.all_objects if world and world.collection else ())
        bodies = [obj for obj in s.scene().objects if obj.rigid_body and obj in listed]
        bodies.sort(key=lambda obj: obj.name_full)
        if len(bodies) > 1:
            kind = self.chance.choice(["POINT", "HINGE", "GENERIC_SPRING"])
            s.select(s.empty(self.place(), self.chance.choice(["A Rope", "Rope"])))
            self.press(bpy.ops.rigidbody.constraint_add, type=kind)
            first, second = self.chance.sample(bodies, 2)
            s.assign(bpy.context.object.rigid_body_constraint, object1=first, object2=second)
            self.is_pushed = False

    def own_bake(self):
        if world := s.scene().rigidbody_world:
            if not world.point_cache.is_baked and self.chance.random() < 0.5:
                world.point_cache.frame_end = s.scene().frame_end
                self.press(bpy.ops.ptcache.bake_all)
            else:
                self.press(bpy.ops.ptcache.free_bake_all)
                # No handler hears of that, so the helpers that it held up come as a run starts.
                self.jump()  # which moves the cache's start to the scene's
                first = rig.first_frame(s.scene())
                s.play(first + 1, first)

    def frame_range(self):
        start = self.chance.choice([1, 1, 0, 4])
        s.assign(s.scene(), frame_start=start, frame_end=start + self.chance.randint(3, FRAMES))
        s.scene().render.fps = self.chance.choice([24, 24, 30])

    def shot(self):
        """The scene's own settings, its Time Stretching, and a click in the list of effects."""
        own, choice = s.scene().waterworks, self.chance.choice
        owner, name, value = choice(
            [
                (own, "run_up", choice([0, 0, 0.2])),
                (own, "use_own_range", choice([False, False, True])),
                (own, "bake_start", choice([-3, 1, 5])),
                (own, "wind", choice([(0, 0, 0), self.place()])),
                (own, "as_meshes", choice([False, False, True])),
                (own, "show_geometry", choice([False, False, True])),
                (own, "listed", self.chance.randint(0, MOST_OBJECTS)),
                (s.scene().render, "frame_map_new", choice([100, 100, 100, 400, 250, 50])),
            ]
        )
        own.bake_end = choice([2, FRAMES])
        setattr(owner, name, value)
        if name == "wind" and self.chance.random() < 0.3:
            own.keyframe_insert(name, frame=self.chance.randint(1, FRAMES))

    def deliver(self):
        render = s.assign(
            s.scene().render, resolution_percentage=1, filepath=f"{self.folder}/blast"
        )
        ending = self.chance.choice(["abc", "abc", "usdc", "usdc", render.file_extension])
        if ending == render.file_extension:
            s.scene().display.render_aa = "OFF"
            self.press(ww.playblast)
        else:
            self.press(ww.export, filepath=f"{self.folder}/shot.{ending}")

    def instance(self):
        """Of a collection of the file as it was last saved."""
        path = shutil.copy(self.path, self.new_library())
        with bpy.data.libraries.load(str(path), link=True) as (found, wanted):
            wanted.collections = [name for name in found.collections if name.startswith("Set")][:1]
        for each in filter(None, wanted.collections):
            s.empty(self.place(), instance_type="COLLECTION", instance_collection=each)

    def parent(self):
        self.pick_own(2)
        if self.chance.random() < 0.7:
            self.press(bpy.ops.object.parent_set, keep_transform=self.chance.random() < 0.5)
        else:
            self.press(bpy.ops.object.parent_clear, type="CLEAR_KEEP_TRANSFORM")

    def convert(self):
        if self.pick_own():
            target = self.chance.choice(["MESH", "MESH", "CURVE"])
            self.press(
                bpy.ops.object.convert, target=target, keep_original=self.chance.random() < 0.5
            )

    def join(self):
        self.pick_own(2)
        self.press(bpy.ops.object.join)

    def edit_mode(self):
        if [
            obj
            for obj in self.pick_own()
            if obj.type == "MESH" and obj.visible_get() and not obj.data.library
        ]:
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.mesh.select_all(action="SELECT")
            mesh = bpy.ops.mesh
            self.chance.choice(
                [mesh.remove_doubles, mesh.delete, mesh.flip_normals, mesh.primitive_cube_add]
            )()
            self.chance.choice([self.play, self.jump, s.update])()
            bpy.ops.object.mode_set(mode="OBJECT")

    def apply(self):
        self.pick_own()
        self.press(self.chance.choice([bpy.ops.object.transform_apply, bpy.ops.object.origin_set]))

    def regroup(self):
        layers = [
            each
            for each in bpy.context.view_layer.layer_collection.children
            if not each.collection.library
        ]
        choice = self.chance.random()
        if choice < 0.4 or not layers:
            target = bpy.data.collections.new("Set") if len(layers) < 2 else layers[0].collection
            if len(layers) < 2:
                s.scene().collection.children.link(target)
            for obj in self.pick_own():
                own = {s.scene().collection, *s.scene().collection.children_recursive}
                for collection in own.intersection(obj.users_collection):
                    collection.objects.unlink(obj)
                target.objects.link(obj)
        elif choice < 0.85:
            layer = self.chance.choice(layers)
            owner, name = self.chance.choice(
                [
                    (layer, "exclude"),
                    (layer.collection, "hide_viewport"),
                    (layer.collection, "hide_render"),
                ]
            )
            setattr(owner, name, not getattr(owner, name))
        elif choice < 0.93:
            bpy.data.collections.remove(self.chance.choice(layers).collection)
        elif world := s.scene().rigidbody_world:
            listed = self.chance.choice([world.collection, world.constraints])
            if listed and listed.name not in s.scene().collection.children:
                s.scene().collection.children.link(listed)

    def scenes(self):
        scenes, choice = (
            [each for each in bpy.data.scenes if not each.library],
            self.chance.random(),
        )
        if len(scenes) < 3 and choice < 0.35:
            self.press(
                bpy.ops.scene.new, type=self.chance.choice(["EMPTY", "LINK_COPY", "FULL_COPY"])
            )
        elif choice < 0.7:
            bpy.context.window.scene = self.chance.choice(scenes)
        elif len(scenes) > 1:
            self.press(bpy.ops.scene.delete)

    def library(self):
        """From the file as it was last saved, or from one of format 1."""
        path = self.chance.choice([shutil.copy(self.path, self.new_library()), FIRST_FORMAT])
        # Blender 5.2's own undo crashes on links into a file from 4. See docs/limits.md.
        link = self.chance.random() < 0.4 and (path != FIRST_FORMAT or bpy.app.version < (5, 0))
        with bpy.data.libraries.load(str(path), link=link) as (found, wanted):
            names = sorted(name for name in found.objects if not name.startswith("."))
            wanted.objects = self.chance.sample(names, min(2, len(names)))
        for obj in wanted.objects:
            if obj and obj not in s.scene().objects[:]:
                s.scene().collection.objects.link(obj)

    def new_library(self):
        """Each stays as it is, as saved files and undo steps link to it."""
        return self.folder / f"library-{len(list(self.folder.glob('library-*')))}.blend"

    def purge(self):
        if bpy.data.libraries and self.chance.random() < 0.5:
            bpy.data.libraries.remove(bpy.data.libraries[0])
        elif not has_bodies_astray():
            bpy.data.orphans_purge(do_recursive=True)

    def render(self):
        renders.probe(animation=self.chance.random() < 0.2, reads=False)

    def edit_nodes(self):
        blocks = [each for each in (*bpy.data.node_groups, *bpy.data.materials) if not each.library]
        if blocks:
            block = self.chance.choice(sorted(blocks, key=lambda each: each.name))
            tree = getattr(block, "node_tree", block)
            if tree and self.chance.random() < 0.7:
                tree.nodes.new("NodeFrame")
            else:
                block.name = "Mine"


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
        assert np.isfinite(as_floats(playback.pool(scene, obj))).all(), obj.name
    # What the panels ask.
    assert scene.waterworks.status in ("LIVE", "BAKED", "STALE")
    advice.on_bake(scene)
    if bpy.context.object:
        advice.on_effect(scene, bpy.context.object)


def run(steps, seed):
    """`steps` holds their numbers."""
    raised, recent = [], []
    sys.excepthook = lambda *error: raised.extend(traceback.format_exception(*error))
    with tempfile.TemporaryDirectory() as folder:
        user = User(seed, folder)
        for step in steps:
            try:
                recent = [*recent[-9:], user.act(step)]
                check()
                assert not raised, "".join(raised[:40])
            except Exception:
                sys.exit(f"Step {step} of seed {seed}, after {recent}:\n{traceback.format_exc()}")
            if step % 500 == 0 or step == steps[-1]:
                print(f"{step} steps passed", flush=True)


if __name__ == "__main__":
    faulthandler.enable()
    waterworks.register()
    count, seed = *map(int, sys.argv[1:]), *(20_000, 1)[len(sys.argv) - 1 :]
    run(range(1, count + 1), seed)
