"""The one who acts: picks objects, presses buttons, and says what they did."""

import random
from pathlib import Path

import bpy

from support import scenes as s
from waterworks.properties.effects import kind_of
from waterworks.properties.kinds import EFFECTS

FRAMES = 12
MOST_OBJECTS = 14


def by_name(blocks):
    return sorted(blocks, key=lambda block: block.name_full)


def is_an_effect(obj):
    return kind_of(obj) in EFFECTS


class User:
    def __init__(self, seed, folder, say):
        self.seed, self.folder, self.say = seed, Path(folder), say
        self.path = str(self.folder / "stress.blend")
        self.chance, self.step, self.is_pushed = random.Random(), 0, False

    def begin(self, step):
        """Each step has its own chances, so that it does the same when others are left out."""
        self.step, self.is_pushed = step, False
        self.chance.seed(f"{self.seed} {step}")

    def choose(self, *options):
        return self.chance.choice(options)

    def does(self, likelihood):
        return self.chance.random() < likelihood

    def place(self):
        return [round(self.chance.uniform(-2, 2), 2) for _ in range(3)]

    def shuffled(self, blocks):
        """Each keeps its place among the others, whichever of those a shorter run lacks."""
        salt = self.chance.random()
        return sorted(blocks, key=lambda block: random.Random(f"{salt} {block.name}").random())

    def one_of(self, blocks):
        return next(iter(self.shuffled(blocks)), None)

    def named(self, obj):
        """For its step, so that it has the same name in a shorter run."""
        obj.name = f"{obj.name.split('.')[0]} {self.step}"
        return obj

    def box(self, size, location=None, **arguments):
        return self.named(s.box(size, location or self.place(), **arguments))

    def pick(self, wanted=None):
        return next(iter(self.pick_some(1, wanted)), None)

    def pick_some(self, count, wanted=None):
        """The last is the active one."""
        s.update()
        found = self.shuffled(filter(wanted, bpy.context.view_layer.objects))[:count]
        s.select(*found)
        return found

    def pick_own(self, count=1, wanted=None):
        """Local ones, among which even a stream can be selected."""
        names = [obj.name for obj in self.pick_some(count, wanted) if not obj.library]
        for name in names:
            bpy.data.objects[name, None].hide_select = False
        s.update()  # which may delete a helper that is no longer needed
        found = list(filter(None, (bpy.data.objects.get((name, None)) for name in names)))
        s.select(*found)
        return found

    def set(self, owner, **values):
        for name, value in values.items():
            holder = getattr(owner.id_data, "name", "")
            self.say(f"{type(owner).__name__} of {holder!r}: {name} = {_shown(value)}")
            setattr(owner, name, value)

    def key(self, owner, name):
        frame = self.chance.randint(1, FRAMES)
        self.say(f"key {name} at frame {frame}")
        owner.keyframe_insert(name, frame=frame)

    def press(self, operator, **arguments):
        """As in the interface, the undo step comes before the handlers see the change."""
        if not operator.poll():
            return False
        given = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        selected = [obj.name for obj in bpy.context.selected_objects if obj]
        self.say(f"{operator.idname_py()}({given}) on {selected}")
        try:
            outcome = operator("EXEC_DEFAULT", True, **arguments)
        except RuntimeError as error:
            if "Traceback" in str(error):
                raise
            self.say("refused")
            return False
        self.is_pushed = True
        return "FINISHED" in outcome


def _shown(value):
    return repr(value.name if isinstance(value, bpy.types.ID) else value)
