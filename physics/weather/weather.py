"""The snow's settings and its camera, as the timeline that flakes are computed from."""

import numpy as np

from ...formula.functions import Uniform, formula
from ...formula.maths import maximum
from ...formula.numeric import run
from ...formula.values import Scalar, Vector, vector
from .. import drops
from ..arrays import Array
from ..timeline import Timeline, integral, make_timeline
from . import rain
from .layers import SLOTS, layers_for

_FLAKE_SETTINGS = ("count", "viewport_share", "seed", "intensity", "size", "size_variation")
_AIR_SETTINGS = ("wind", "gusts", "flutter", "tumble", "fall_speed")
_VIEW_SETTINGS = ("streak", "shelter", "range", "layers", "eye", "gaze", "has_camera")
_SAMPLES = (np.arange(16) + 0.5) / 16
_TO_QUADRATIC = np.linalg.pinv(_SAMPLES[:, None] ** np.arange(3))


@formula
def relative_size(chance: Scalar, variation: Uniform[Scalar]) -> Scalar:
    """A flake's size over the mean. Small flakes outnumber large ones."""
    return 1 + variation * (2.4 * chance**2 - 0.8)


@formula
def skyward(wind: Vector, fall_speed: Scalar) -> Vector:
    """The direction that flakes come from. It always points up, even where they do not fall."""
    return vector(-wind.x, -wind.y, maximum(fall_speed - wind.z, 0.01))


def size_factor(chance: Array, variation: Array | float) -> Array:
    return run(relative_size, chance, variation)


def snow_timeline(
    frames: Array,
    settings: dict[str, Array],
    fps: float,
    is_rain: bool,
    loop: tuple[int, int] | None,
) -> Timeline:
    """Builds the timeline. `settings` has a row a frame, and `loop` is a first frame and a length.

    Besides the snow's own, `settings` holds the camera's `lens` (see layers.py), and its `eye`
    and `gaze` in the rows where `has_camera` is set.
    """
    settings = settings | _rainfall_overrides(settings, is_rain)
    columns = {name: settings[name] for name in _FLAKE_SETTINGS + _AIR_SETTINGS + _VIEW_SETTINGS}
    columns["haze"] = settings["haze"] * _extinction(settings, is_rain)
    columns["splashes"] = settings["splash"] * is_rain * _landing_rate(settings)
    # A flake's speed is a quadratic in the same chance as its size, so three integrals serve all.
    sizes = settings["size"][:, None] * size_factor(_SAMPLES, settings["size_variation"][:, None])
    speeds = (drops.rain_speed if is_rain else drops.snow_speed)(sizes) @ _TO_QUADRATIC.T
    mean = speeds @ [1, 1 / 2, 1 / 3]
    columns["fall"] = speeds * (settings["fall_speed"] / mean)[:, None]
    columns["fallen"] = integral(columns["fall"], frames, fps)
    columns["drift"] = integral(settings["wind"], frames, fps)
    columns["lens"] = settings["lens"]
    columns["fps"] = np.full(len(frames), fps)

    layers = layers_for(settings["range"], settings["layers"], settings["lens"])
    layers *= layers[..., 4:5] > 0  # a column of zeros is not stored
    columns["slots"] = (layers[..., 4] > 0).sum(axis=1)
    for slot in range(SLOTS):
        columns[f"box{slot}"], columns[f"look{slot}"] = layers[:, slot, :3], layers[:, slot, 3:]

    start, period = loop or (0, 0)
    timeline = make_timeline(frames, columns)
    first, last = timeline.at(start), timeline.at(start + period)
    columns["loop"] = np.tile([start, period, 0], (len(frames), 1))
    for name in ("drift", "fallen"):
        columns[f"loop_{name}"] = np.tile(last[name] - first[name], (len(frames), 1))
    return make_timeline(frames, columns)


def _rainfall_overrides(settings: dict[str, Array], is_rain: bool) -> dict[str, Array]:
    """The settings that a rainfall in mm an hour overrides. Empty if none is set."""
    if not (is_rain and settings["rainfall"].any()):
        return {}
    drawn = rain.drawn(settings["rainfall"], settings["count"], settings["range"])
    return {"intensity": settings["intensity"] * drawn.pop("share"), **drawn}


def _density(settings: dict[str, Array]) -> Array:
    """Flakes in each m³ of the nearest cube."""
    return settings["count"] * settings["intensity"] / (2 * settings["range"]) ** 3


def _landing_rate(settings: dict[str, Array]) -> Array:
    """Flakes that land on each m² in a second."""
    return _density(settings) * settings["fall_speed"]


def _extinction(settings: dict[str, Array], is_rain: bool) -> Array:
    """The share of light that is lost in each metre. A flake blocks twice its own outline."""
    if is_rain and settings["rainfall"].any():
        return rain.extinction(settings["rainfall"]) * (settings["intensity"] > 0)
    return _density(settings) * np.pi / 2 * settings["size"] ** 2


def weather_at(timeline: Timeline, frame: float) -> dict[str, Array]:
    """The row at a frame, plus `time` in seconds and `loop_share`, how far through the loop."""
    view = timeline.at(frame)
    start, period, _ = view["loop"]
    looped = start + (frame - start) % period if period else frame
    row = timeline.at(looped)
    # The camera does not loop.
    row |= {name: view[name] for name in view if name.startswith(("box", "look", "eye", "gaze"))}
    row["time"] = looped / row["fps"]
    row["loop_time"] = period / row["fps"]
    row["loop_share"] = np.asarray((looped - start) / period if period else 0.0)
    return row


def fall_direction(row: dict[str, Array]) -> Array:
    sky = run(skyward, row["wind"], row["fall_speed"])
    return sky / -np.sqrt(sky @ sky)
