"""What happens during a render, when Blender calls handlers from its own thread.

Nothing can be simulated then, but each frame that has been played is written for the render, by the
main thread. Jets are brought to any other as far as keys can tell, and the rest get a message.
"""

from dataclasses import dataclass
from functools import partial

import bpy
from bpy.types import Scene

from ...physics.errors import quoted
from ...properties.effects import is_baked
from ..access import jobs, members
from ..access.state import Part
from ..cache import runs
from . import bake, guests, saved, table


@dataclass
class _Notice:
    """What was wrong with a scene's last render."""

    text: str = ""
    is_announced: bool = True


_notice = Part(lambda _: _Notice())


def begin() -> None:
    for each in () if jobs.is_rendering() else bpy.data.scenes:
        _notice.take(each)
    jobs.begin_render()


def before_frame(scene: Scene) -> None:
    if scene.frame_subframe:
        return
    members.with_newcomers(scene)
    if not is_baked(scene):
        jobs.on_main_thread(partial(_show, scene))
    elif bpy.app.background:
        _show(scene)
    names = bake.unready(scene)
    late = f"Bake first: frame {scene.frame_current} renders wrongly for {quoted(names)}"
    if (text := late if names else guests.problem(scene)) and not _notice.of(scene).text:
        _notice.put(scene, _Notice(text, is_announced=False))
        print(f"Waterworks: {text}", flush=True)


def _show(scene: Scene) -> None:
    if saved.lacks_this_frame(scene):  # what keys can tell is then better than nothing
        runs.unlock((each, obj) for each, obj in table.holders(scene) if each.feeds_others)
    for each in table.EFFECTS:
        each.catch_up(scene)
    runs.show(scene, table.stepped(), is_foreseen=True)


def notice(scene: Scene) -> str:
    return "" if bake.status(scene) == bake.Status.BAKED else _notice.of(scene).text


def take_unannounced(scene: Scene) -> bool:
    """True once for each notice."""
    known = _notice.of(scene)
    was_announced, known.is_announced = known.is_announced, True
    return not was_announced
