"""What rain and drying do to a whole surface, as a table with a row for each frame."""

import numpy as np

from ...formula.numeric import run
from ..arrays import Array
from ..timeline import Timeline, make_timeline
from . import puddles
from .spells import dried

_SOAKING = 2e-4  # m of rain that wet a surface all over. Fitted by eye
_DRAINING = 20  # drying times that puddles take to drain. Fitted by eye
_USUAL_RAIN = 10 / 3.6e6  # m/s: 10 mm an hour, at which rings on puddles have a strength of 1


def climate(
    frames: Array, fps: float, rain: Array, pace: float, earlier: float, dry_time: float, wet: float
) -> Timeline:
    """The table for `rain`, in m/s at each frame, which began `earlier` seconds before the first.

    `pace` speeds up soaking and filling, and `wet` is how wet the whole surface starts.
    """
    fallen, soaked = np.zeros((2, len(frames)))
    fallen[0] = rain[0] * earlier
    soaked[0], dry_frames = min(fallen[0] / _SOAKING, 1), 0.0
    losses = np.diff(run(dried, np.arange(len(frames) + 1) / fps, dry_time))
    for row in range(1, len(frames)) if rain.any() else ():
        gained, dry_frames = rain[row] * pace / fps, (dry_frames + 1) * (rain[row] == 0)
        lost = losses[int(dry_frames) - 1] if dry_frames else 0
        soaked[row] = min(max(soaked[row - 1] + gained / _SOAKING - lost, 0), 1)
        fallen[row] = fallen[row - 1] * (1 - lost / _DRAINING) + gained
    weights = puddles.stage_weights(fallen)
    columns = {
        "soaked": soaked,
        "damp": np.maximum(wet - run(dried, (frames - frames[0]) / fps, dry_time), 0),
        "rings": np.minimum(np.sqrt(rain / _USUAL_RAIN), 2),
        "early": weights[:, :3],
        "late": weights[:, 3:],
    }
    # Rows after the last change would only take up room.
    changes = np.flatnonzero(np.diff(np.column_stack(list(columns.values())), axis=0).any(axis=1))
    rows = min(changes.max(initial=0) + 3, len(frames))
    return make_timeline(frames, {name: column[:rows] for name, column in columns.items()})
