"""What happens during a render, when Blender calls handlers from its own thread.

In the interface nothing may be written then, so a frame that needs a bake gets a message. In the
background there is only one thread, and jets are brought to each frame as far as can be known.
"""

from dataclasses import dataclass

import bpy
from bpy.types import Scene

from ...physics.errors import quoted
from ..access import jobs, members, timing
from ..access.state import Part
from . import bake, guests, lifecycle, table


@dataclass
class _Notice:
    """What was wrong with a scene's last render."""

    text: str = ""
    is_announced: bool = True


_notice = Part(lambda _: _Notice())


def begin(scene: Scene) -> None:
    for each in () if jobs.is_rendering() else bpy.data.scenes:
        _notice.take(each)
    jobs.begin_render(scene)


def before_frame(scene: Scene) -> None:
    frame = timing.frame(scene)
    if scene.frame_subframe:
        return
    members.with_newcomers(scene)
    if bpy.app.background:
        for each in table.EFFECTS:
            each.foresee(scene, frame)
        lifecycle.store(scene)
    is_stored = bpy.app.background or scene.frame_current == jobs.frame_before_render(scene)
    names = bake.unready(scene, is_stored)
    late = f"Bake first: frame {scene.frame_current} renders wrongly for {quoted(names)}"
    if (text := late if names else guests.problem(scene)) and not _notice.of(scene).text:
        _notice.put(scene, _Notice(text, is_announced=False))
        print(f"Waterworks: {text}", flush=True)


def notice(scene: Scene) -> str:
    return "" if bake.status(scene) == bake.Status.BAKED else _notice.of(scene).text


def take_unannounced(scene: Scene) -> bool:
    """True once for each notice."""
    known = _notice.of(scene)
    was_announced, known.is_announced = known.is_announced, True
    return not was_announced
