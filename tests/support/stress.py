"""Random user actions, with a check after each. `python -m support.stress STEPS SEED` runs it."""

import faulthandler
import random
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import bpy
import numpy as np
from bpy.app import timers

import waterworks
from support import scenes as s
from support.scenes import ww
from waterworks import handlers
from waterworks.physics.jet.packets import as_floats
from waterworks.properties.effects import EFFECTS, Kind, kind_of, settings_of
from waterworks.properties.presets import PRESETS
from waterworks.scene.buoyancy import simulation
from waterworks.scene.jet import playback

FRAMES = 16
MOST_OBJECTS = 14
UNEDITED = ("count", "drop_rate", "detail", "viewport_detail", "resolution")  # only cost time
WEIGHTS = {
    "add": 8, "remove": 3, "delete": 2, "duplicate": 3, "rename": 2, "edit": 10, "move": 4,
    "preset": 2, "key": 4, "play": 8, "jump": 6, "bake": 1, "free": 2, "undo": 4, "redo": 2,
    "save": 1, "reopen": 1, "button": 3, "unrig": 1, "scrub": 3,
}  # fmt: skip


def swap_undo_guard():
    """Undo is guarded one way in scripts, and another where the interface's timer is set."""
    if timers.is_registered(handlers._tick):
        timers.unregister(handlers._tick)
    else:
        timers.register(handlers._tick, persistent=True)  # with no window, it never fires


class User:
    def __init__(self, seed, folder):
        self.chance, self.path = random.Random(seed), str(Path(folder) / "stress.blend")
        s.reset()
        s.scene().frame_end = FRAMES
        s.camera((0, -8, 2))
        self.save()
        bpy.ops.ed.undo_push()

    def act(self):
        name = self.chance.choices(list(WEIGHTS), WEIGHTS.values())[0]
        if name in ("add", "duplicate") and len(s.scene().objects) > MOST_OBJECTS:
            name = "delete"
        self.is_pushed = name in ("undo", "redo", "play", "jump")
        getattr(self, name)()
        s.update()
        if not self.is_pushed:
            bpy.ops.ed.undo_push()
        return name

    def pick(self, effects_only=False):
        found = [obj for obj in s.scene().objects if kind_of(obj) in EFFECTS or not effects_only]
        obj = self.chance.choice(sorted(found, key=lambda obj: obj.name)) if found else None
        s.select(*[obj] if obj else [])
        return obj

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
            ]
        )
        if name.startswith("make") or name.endswith("cover"):
            s.select(s.box((1, 0.8, 0.4), self.place(), lid=self.chance.random() > 0.2))
        if s.scene().camera is None:
            s.camera()
        self.press(getattr(ww, name))

    def remove(self):
        self.pick(effects_only=True)
        self.press(ww.remove)

    def delete(self):
        if obj := self.pick():
            if self.chance.random() < 0.5:
                bpy.data.objects.remove(obj)
            else:
                self.press(bpy.ops.object.delete, use_global=self.chance.random() < 0.3)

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
            setattr(world, name, bpy.data.collections.new("Mine"))

    def duplicate(self):
        self.pick()
        self.press(bpy.ops.object.duplicate, linked=self.chance.random() < 0.5)

    def rename(self):
        if obj := self.pick():
            obj.name = self.chance.choice(['a"]b', "Wasser ü", "x%s {0}", "Jet", "\\"])

    def edit(self, keyed=False):
        obj = self.pick(effects_only=True)
        if obj is None:
            return
        group = settings_of(obj)
        setting = self.chance.choice(
            [
                each
                for each in group.bl_rna.properties
                if each.type in {"FLOAT", "INT", "BOOLEAN"} and each.identifier not in UNEDITED
                and not (each.is_readonly or each.is_hidden) and (each.is_animatable or not keyed)
            ]
        )  # fmt: skip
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
        if obj := self.pick():
            name = self.chance.choice(["location", "location", "rotation_euler", "scale"])
            setattr(obj, name, self.place())
            if self.chance.random() < 0.3:
                obj.keyframe_insert(name)

    def preset(self):
        presets = PRESETS.get(kind_of(self.pick(effects_only=True)))
        if presets:
            self.press(ww.apply_preset, preset=self.chance.choice(list(presets)))

    def button(self):
        self.pick(effects_only=True)
        buttons = (ww.settle, ww.fire, ww.bake_to_keyframes, ww.use_crystal, ww.update_snow_cover)
        self.press(self.chance.choice([each for each in buttons if each.poll()] or buttons))

    def key(self):
        self.edit(keyed=True)

    def play(self):
        first = self.chance.choice([1, s.scene().frame_current])
        s.play(min(first + self.chance.randint(1, 6), FRAMES), first)

    def jump(self):
        s.scene().frame_set(
            self.chance.randint(0, FRAMES), subframe=self.chance.choice([0, 0, 0.5])
        )

    def scrub(self):
        """It stores an undo step with no edit. In a script, the next action follows at once."""
        self.pick()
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
        self.press(bpy.ops.ed.undo)

    def redo(self):
        self.press(bpy.ops.ed.redo)

    def save(self):
        bpy.ops.wm.save_as_mainfile(filepath=self.path)

    def reopen(self):
        bpy.ops.wm.open_mainfile(filepath=self.path)
        swap_undo_guard()


def check():
    kinds = Counter(kind_of(obj) for obj in bpy.data.objects if obj.users)
    retired = s.scene().waterworks.retired
    kinds.subtract(kind_of(obj) for obj in (retired.objects if retired else ()))
    jets = [obj for obj in s.scene().objects if kind_of(obj) == Kind.JET]
    bodies = len(simulation.rigged_bodies(s.scene()))
    assert kinds[Kind.STREAM] == len(jets) == len({obj.waterworks.jet.stream for obj in jets})
    helpers = kinds[Kind.MOTOR], kinds[Kind.ANCHOR]
    assert helpers == (6 * bodies, bool(bodies or retired)), (helpers, bodies, retired)
    for obj in s.scene().objects:
        assert np.isfinite(obj.matrix_world).all(), obj.name
    for obj in jets:
        assert np.isfinite(as_floats(playback.pool(obj))).all(), obj.name


def run(steps, seed):
    raised, recent = [], []
    sys.excepthook = lambda *error: raised.extend(traceback.format_exception(*error))
    with tempfile.TemporaryDirectory() as folder:
        user = User(seed, folder)
        for step in range(1, steps + 1):
            try:
                recent = [*recent[-9:], user.act()]
                check()
                assert not raised, "".join(raised[:40])
            except Exception:
                sys.exit(f"Step {step} of seed {seed}, after {recent}:\n{traceback.format_exc()}")
            if step % 500 == 0 or step == steps:
                print(f"{step} steps passed", flush=True)


if __name__ == "__main__":
    faulthandler.enable()
    waterworks.register()
    run(*[int(text) for text in sys.argv[1:]], *(20_000, 1)[len(sys.argv) - 1 :])
