"""Turns one frame of a nozzle's motion into packets."""

import math
from dataclasses import dataclass

import numpy as np

from .. import drops
from ..arrays import Array, cross, length, mix, unit
from .arc import fit_drag
from .packets import MAX_A_FRAME, empty_packets

PATTERN_FRAMES = 8  # the spray repeats its directions, so a still nozzle reuses traced arcs
_MIN_PACKETS_A_SECOND = 96
_MAX_STREAM_PACKETS = 16
_MAX_PACKETS = MAX_A_FRAME - 8  # keeps a bake under 20 kB a frame
_SWING_A_PACKET = math.radians(1.5)
_SLIDE_A_PACKET = 0.1  # m
_MIN_SPEED = 1e-3
_TURBULENCE = 0.022  # share of its speed that a drop strays by, in real air
_WIDEST_SCATTER = math.radians(2)  # wider, and drops would slip past what their packet hits
# Spray that follows a stream shelters in its wake, and slows as a drop this much larger would.
_DRAFTING = 4.0
_IRRATIONALS = np.array([0.8191725134, 0.6710436067, 0.5497004779])  # an even 3D sequence

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class JetSettings:
    emit: bool = True
    speed: float = 10
    diameter: float = 0.02
    spread: float = 0
    shape: str = "CONE"
    air_drag: float = 0
    wind: Vector = (0, 0, 0)
    breakup: float = 1
    inherit: float = 1
    lifetime: float = 3
    splash: float = 0
    splash_time: float = 0.5
    drop_rate: int = 12_000
    seed: int = 0

    @property
    def flow(self) -> float:
        """m³/s"""
        return math.pi / 4 * self.diameter**2 * self.speed


@dataclass(frozen=True)
class Nozzle:
    """A nozzle at one frame."""

    settings: JetSettings
    position: Vector
    forward: Vector  # unit
    sideways: Vector  # unit; a fan opens along it

    @property
    def pose(self) -> Array:
        return np.array([self.position, self.forward, self.sideways])


def emit(
    earlier: Nozzle | None, start: Nozzle, end: Nozzle, pattern: int, fps: float, gravity: Vector
) -> Array:
    """The packets between two frames, born from time 0 and not yet traced.

    `earlier` is the frame before `start`, and `pattern` counts frames up to PATTERN_FRAMES.
    """
    settings = start.settings
    if not settings.emit or max(settings.speed, end.settings.speed) < _MIN_SPEED:
        return empty_packets(0)
    pieces = _pieces_to_follow(start, end)
    streams, sprays = _packet_counts(settings, pieces, fps)
    serial = pattern * sprays + np.arange(sprays) + 1
    chance = np.vstack([np.zeros((streams, 3)), (serial[:, None] * _IRRATIONALS) % 1])
    # Where the nozzle's motion allows, spray lasts the whole frame: threads, and not puffs.
    lasts = np.concatenate([np.ones(streams, int), np.full(sprays, streams if pieces <= 1 else 1)])
    slot = np.concatenate([np.arange(streams), serial % streams]) * (lasts == 1)

    packets = empty_packets(streams + sprays)
    packets["order"] = np.arange(len(packets))
    packets["span"] = lasts / (fps * streams)
    packets["birth"] = slot / (fps * streams)
    packets["gravity"] = gravity
    packets["wind"] = settings.wind if settings.air_drag > 0 else 0
    for name in ("lifetime", "splash", "splash_time"):
        packets[name] = getattr(settings, name)

    knots = np.linspace(0, 1, streams + 1)
    poses, motion = _poses_between(earlier, start, end, knots)
    speed = mix(settings.speed, end.settings.speed, knots)
    heading = _headings(settings, chance)
    for knot, suffix in ((slot, ""), (slot + lasts, "_end")):
        position, forward, sideways = poses[knot].transpose(1, 0, 2)
        forward = unit(forward)
        upward = unit(cross(forward, sideways))
        axes = np.stack([cross(upward, forward), upward, forward], axis=1)
        packets["origin" + suffix] = position
        packets["velocity" + suffix] = (
            np.einsum("ni,nij->nj", heading, axes) * speed[knot, None]
            + settings.inherit * fps * motion[knot]
        )
    _add_drops(packets, settings, streams, chance[:, 2], fps, np.array(gravity))
    return packets


def _pieces_to_follow(start: Nozzle, end: Nozzle) -> float:
    """Into how many pieces a frame must be cut for each to trace as one arc."""
    slide, swing, _ = length(end.pose - start.pose)
    return float(max(swing / _SWING_A_PACKET, slide / _SLIDE_A_PACKET))


def _packet_counts(settings: JetSettings, pieces: float, fps: float) -> tuple[int, int]:
    needed = max(_MIN_PACKETS_A_SECOND / fps, pieces, 2)
    streams = min(math.ceil(needed - 1e-6), _MAX_STREAM_PACKETS)
    sprays = 6 * (settings.air_drag > 0) + math.ceil(math.degrees(settings.spread) * 5)
    return streams, min(math.ceil(sprays * min(24 / fps, 1)), _MAX_PACKETS - streams)


def _poses_between(
    earlier: Nozzle | None, start: Nozzle, end: Nozzle, knots: Array
) -> tuple[Array, Array]:
    """Poses on a Hermite curve, and the nozzle's motion a frame.

    Tangents look only backward, so a frame's packets never wait for the next frame.
    """
    stride = end.pose - start.pose
    last_stride = start.pose - earlier.pose if earlier else stride
    t = knots[:, None, None]
    poses = start.pose + stride * t + (last_stride - stride) * t * (1 - t) ** 2
    return poses, mix(last_stride[0], stride[0], knots[:, None])


def _scatter_angle(settings: JetSettings) -> float:
    return min(0.3 * settings.spread, _WIDEST_SCATTER)


def _headings(settings: JetSettings, chance: Array) -> Array:
    """Unit vectors in the nozzle's axes. A chance of zero is straight ahead."""
    reach = settings.spread - _scatter_angle(settings)
    if settings.shape == "FAN":
        tilt, turn = reach * chance[:, 0], np.pi * (chance[:, 1] > 0.5)
    else:
        tilt, turn = reach * np.sqrt(chance[:, 0]), 2 * np.pi * chance[:, 1]
    return np.column_stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)])


def _add_drops(
    packets: Array, settings: JetSettings, streams: int, chance: Array, fps: float, gravity: Array
) -> None:
    """Shares the water among the packets, and sizes their drops. Each size flies its own arc."""
    is_stream = np.arange(len(packets)) < streams
    speed, diameter = max(settings.speed, _MIN_SPEED), settings.diameter
    opening = 1 - math.exp(-settings.spread / math.radians(2))  # 0 a stream, 1 all spray

    whole = drops.breakup_length(diameter, speed) * settings.breakup
    if settings.spread > 0:
        whole = min(whole, 1.5 * diameter / math.tan(min(settings.spread, 1.5)))
    peels_at = (0.35 + 0.65 * chance) * (settings.spread == 0)
    packets["breakup"] = np.maximum(whole / speed * np.where(is_stream, 1, peels_at), 1e-4)
    packets["diameter"] = diameter * is_stream

    stream_weight = mix(12.0, 0.3, opening)
    weight = np.where(is_stream, stream_weight, 1)
    volume = settings.flow / fps * weight / weight.sum()
    packets["mass"] = drops.WATER_DENSITY * volume

    fineness = np.where(is_stream, 1, mix(0.15 + 0.35 * chance, 0.6 + 0.5 * chance, opening))
    size = drops.main_drop_size(diameter) * (1 - 0.6 * opening) * fineness
    packets["drop_size"] = size
    # The smaller drops that follow the main ones hold 0.4 of the water; see shape.py.
    packets["main_drops"] = np.maximum(0.6 * volume / (np.pi / 6 * size**3), 0.5)
    weight = np.sqrt(weight)
    shares = np.concatenate([[0], np.cumsum(weight)]) / weight.sum()
    packets["drops"] = np.diff(np.rint(shares * settings.drop_rate / fps))
    turbulence = _TURBULENCE * min(settings.air_drag, 1) * np.where(is_stream, 1, 1.6)
    packets["scatter"] = speed * np.maximum(turbulence, _scatter_angle(settings))

    if settings.air_drag > 0:
        slug = np.maximum(1.9 * diameter * (1 - opening), size * mix(_DRAFTING, 1.5, opening))
        felt = np.where(is_stream, slug, slug * np.sqrt(fineness))
        launch = (packets["velocity"] + packets["velocity_end"]) / 2
        through_air = launch + gravity * packets["breakup"][:, None] - packets["wind"]
        drag = settings.air_drag * drops.drag_constant(felt)
        packets["drag_launch"], packets["drag_fall"] = fit_drag(through_air, gravity, drag)
