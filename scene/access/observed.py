"""What only playing can tell, such as a driven value, kept from the last time the shot played."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from . import timing
from .state import Part


class Observed:
    """A row of numbers for each of some objects, at each frame from the first to the last."""

    def __init__(self) -> None:
        self._under_way: Part[dict[int, list[Array]]] = Part(lambda _: {})
        self._whole: Part[dict[int, tuple[int, Array]]] = Part(lambda _: {}, outlasts_undo=True)

    def note(self, scene: Scene, obj: Object, row: Array) -> None:
        """At a whole frame."""
        first, _, last = timing.span(scene)
        rows, number = (
            self._under_way.of(scene).setdefault(obj.session_uid, []),
            timing.frame(scene),
        )
        if first <= number <= min(first + len(rows), last):
            rows[number - first :] = [row]
            if number == last:
                self._whole.of(scene)[obj.session_uid] = first, np.array(rows)

    def rows(self, scene: Scene, obj: Object, frames: Array) -> Array | None:
        """None until it has been seen throughout. Past either end, it is as it was there."""
        first, rows = self._whole.of(scene).get(obj.session_uid, (0, None))
        return None if rows is None else rows.take(frames - first, axis=0, mode="clip")
