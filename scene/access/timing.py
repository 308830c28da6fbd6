"""The frames that effects go by, which are those of keys. Ask here, and not the scene.

Under Time Stretching they differ from the scene's own: at 100 to 400, its frame 10 is 2.5 here.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bpy.types import Scene

from ...properties.effects import shot

_ROUNDING = 1e-4  # frames


class Span(NamedTuple):
    start: int  # of the simulation
    opening: int  # the first frame that is shown, after any run-up
    end: int


def stretch(scene: Scene) -> float:
    """How many times slower than life the scene plays."""
    render = scene.render
    return render.frame_map_new / render.frame_map_old


def now(scene: Scene) -> float:
    return (scene.frame_current + scene.frame_subframe) / stretch(scene)


def frame(scene: Scene) -> int:
    """The last whole frame."""
    return math.floor(now(scene) + _ROUNDING)


def share(scene: Scene) -> float:
    """Of the way from `frame` to the next."""
    past = (now(scene) + _ROUNDING) % 1
    return past - _ROUNDING if past > 2 * _ROUNDING else 0.0


def is_between(scene: Scene) -> bool:
    return share(scene) > 0


def go_to(scene: Scene, wanted: int) -> None:
    whole, part = divmod(wanted * stretch(scene) + 1e-9, 1)
    scene.frame_set(int(whole), subframe=round(part, 8))


def shown(scene: Scene) -> Span:
    """The scene's own frame range."""
    slowness, first = stretch(scene), scene.frame_start
    opening = math.floor(first / slowness + _ROUNDING)
    if first > 0:  # a shot that opens on frame 1 starts there at any speed
        opening = min(max(opening, 1), first)
    return Span(opening, opening, max(math.ceil(scene.frame_end / slowness - _ROUNDING), opening))


def to_bake(scene: Scene, frame_rate: float) -> Span:
    own, (_, opening, last) = shot(scene), shown(scene)
    if own.use_own_range:
        opening, last = own.bake_start, max(own.bake_end, own.bake_start)
    return Span(opening - round(own.run_up * frame_rate), opening, last)


def span(scene: Scene) -> Span:
    """A baked shot keeps that of its bake, however its range is trimmed."""
    if scene.is_property_set("waterworks") and shot(scene).is_property_set("baked_span"):
        return Span(*shot(scene).baked_span)
    return shown(scene)


def start(scene: Scene) -> int:
    return span(scene).start


def end(scene: Scene) -> int:
    return span(scene).end


def hold(scene: Scene, baked: Span | None) -> None:
    """From the start of a bake until it is freed."""
    if baked:
        shot(scene).baked_span = baked
    else:
        shot(scene).property_unset("baked_span")


@contextmanager
def in_real_time(scene: Scene) -> Iterator[None]:
    """The solver steps only between whole frames, which an uneven stretch would miss."""
    render, stretched = scene.render, scene.render.frame_map_new
    if stretched != render.frame_map_old:
        render.frame_map_new = render.frame_map_old
    try:
        yield
    finally:
        if stretched != render.frame_map_new:
            render.frame_map_new = stretched
