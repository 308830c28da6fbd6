"""Makes one run in this process, and logs each step before it, as any step may crash.

`python -m support.stress.worker FOLDER` reads FOLDER/plan.json and writes FOLDER/log.jsonl.
"""

import faulthandler
import json
import os
import random
import sys
import time
import traceback
from pathlib import Path

import bpy

import waterworks
from support import library
from support import scenes as s
from support.stress import actions, costs, has_timer, steering, swap_undo_guard
from support.stress.checks import check
from support.stress.runs import PATIENCE
from support.stress.user import FRAMES, MOST_OBJECTS, User
from waterworks import handlers
from waterworks.scene.shot import lifecycle


def start(user):
    s.reset()
    s.scene().frame_end = FRAMES
    s.camera((0, -8, 2))
    actions.files.save(user)
    bpy.ops.ed.undo_push()
    if user.seed % 2:
        swap_undo_guard()


def choose(user, step, name):
    """A replay names its actions."""
    chance, weights = random.Random(f"action {user.seed} {step}"), actions.WEIGHTS
    action = actions.BY_NAME[name] if name else chance.choices([*weights], weights.values())[0]
    if steering.is_unguarded():
        return actions.effects.add
    if action in actions.ADDING and len(s.scene().objects) > MOST_OBJECTS:
        return actions.objects.delete
    return action


def act(user, step, action):
    user.begin(step)
    action(user)
    costs.lighten()
    steering.hide_changing_meshes()
    s.update()
    if has_timer():
        handlers._tick()
    elif not lifecycle.is_following(s.scene()):  # undo has brought back a scene
        s.scene().frame_set(s.scene().frame_current)
    steering.hide_own_constraints()
    if not user.is_pushed:
        bpy.ops.ed.undo_push()


def run(plan, folder, log):
    raised = []  # Blender only prints an exception in a handler
    sys.excepthook = lambda _, error, __: raised.append(error)
    user = User(plan["seed"], folder, lambda text: log(said=text))
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    start(user)
    for step, name in plan["steps"]:
        if time.time() > plan["deadline"]:
            break
        action = choose(user, step, name)
        log(step=step, action=action.__name__)
        faulthandler.dump_traceback_later(plan["patience"], exit=True)
        began = time.process_time()
        act(user, step, action)
        if not raised:
            check()
        if raised:
            raise raised[0]
        log(seconds=time.process_time() - began)
    if not steering.is_unguarded():
        s.reset()  # a solver that holds something freed may crash only now
    if raised:
        raise raised[0]


def described(error):
    if isinstance(error, RecursionError):  # which is raised anywhere in the loop
        return "RecursionError"
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"


def main(folder):
    def log(**entry):
        print(json.dumps(entry), file=file, flush=True)

    faulthandler.enable()
    waterworks.register()
    with (folder / "log.jsonl").open("w") as file, library.in_use():
        try:
            run(json.loads((folder / "plan.json").read_text()), folder, log)
        except Exception as error:
            traceback.print_exc()
            log(end=described(error))
        else:
            log(end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    os._exit(0)  # once it has drawn, the bpy module can hang in Mesa as it shuts down
