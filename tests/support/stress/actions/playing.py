"""Frames, bakes, renders and exports."""

from support import renders
from support import scenes as s
from support.scenes import ww
from support.stress.user import FRAMES


def play(user):
    first = user.choose(s.scene().frame_start, s.scene().frame_current)
    last = first + user.chance.randint(1, 6)
    user.say(f"frames {first} to {last}")
    s.play(last, first)
    user.is_pushed = True  # playback stores no undo step


def jump(user):
    frame, subframe = user.chance.randint(0, FRAMES), user.choose(0, 0, 0.5)
    user.say(f"frame {frame + subframe}")
    s.scene().frame_set(frame, subframe=subframe)
    user.is_pushed = True


def frame_range(user):
    start = user.choose(1, 1, 0, 4)
    user.set(s.scene(), frame_start=start, frame_end=start + user.chance.randint(3, FRAMES))
    user.set(s.scene().render, fps=user.choose(24, 24, 30))


def bake(user):
    user.press(ww.bake)


def free(user):
    user.press(ww.free_bake)


def render(user):
    renders.probe(animation=user.does(0.2), reads=False)


def deliver(user):
    s.assign(s.scene().render, resolution_percentage=1, filepath=f"{user.folder}/blast")
    if ending := user.choose("abc", "abc", "usdc", "usdc", None):
        user.press(ww.export, filepath=f"{user.folder}/shot.{ending}")
    else:
        s.scene().display.render_aa = "OFF"
        user.press(ww.playblast)


WEIGHTS = {play: 8, jump: 6, frame_range: 1, bake: 1, free: 2, render: 0.7, deliver: 0.3}
