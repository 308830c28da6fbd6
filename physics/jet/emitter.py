"""Turns one frame of a nozzle's motion into packets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import EVEN_STEPS, Array, beside, cross, length, mix, unit
from ..liquids import WATER_VISCOSITY, sprayed_share
from . import droplets
from .packets import MAX_A_FRAME, empty_packets

PATTERN_FRAMES = 8  # the spray repeats its directions, so a still nozzle reuses traced arcs
_MIN_PACKETS_A_SECOND = 96
_MAX_STREAM_PACKETS = 16
_MAX_PACKETS = MAX_A_FRAME - 8  # keeps a bake under 20 kB a frame
_SWING_A_PACKET = math.radians(1.5)
_SLIDE_A_PACKET = 0.1  # m
_MIN_SPEED = 1e-3  # m/s, below which a nozzle is shut
_STRIP = 0.05  # m of a sheet's width that is traced as one
_MOST_STRIPS, _MOST_STRANDS = 64, 1000
_SPRAYS_IN_ALL = 400  # packets a frame, above which each of many nozzles gets fewer
_LEAST_BREAKUP = 0.02  # of the pace at which water would break up. By eye
MAX_NOZZLES = 500
DELAYED = ("emit", "speed", "diameter", "spread")

Vector = tuple[float, float, float]
_FramePoses = tuple[Array | None, Array, Array]  # a frame before the start, at it, and at the end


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
    width: float = 0
    slugs: float = 0
    mist: float = 0
    splat: float = 0
    viscosity: float = WATER_VISCOSITY

    def thickened(self) -> "JetSettings":
        """A viscous stream stays whole for longer, and throws less spray."""
        share = sprayed_share(self.viscosity)
        spray = {
            name: getattr(self, name) * share for name in ("splash", "mist", "slugs", "spread")
        }
        return replace(self, breakup=self.breakup / max(share, _LEAST_BREAKUP), **spray)


@dataclass(frozen=True, eq=False)
class Outlets:
    """The nozzles of a jet that has many."""

    poses: Array  # (n, 3, 3), as `Nozzle.pose`
    delayed: dict[str, Array]  # (n,) for each of DELAYED that differs from one to the next

    @cached_property
    def _key(self) -> list[bytes]:
        return [each.tobytes() for each in (self.poses, *self.delayed.values())]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outlets) and self._key == other._key


@dataclass(frozen=True)
class Nozzle:
    """A nozzle at one frame."""

    settings: JetSettings
    position: Vector
    forward: Vector  # unit
    sideways: Vector  # unit; a fan opens along it
    outlets: Outlets | None = None  # if given, their poses replace the one above

    @cached_property
    def pose(self) -> Array:
        """(outlets, 3, 3): position, forward and sideways."""
        own = [[self.position, self.forward, self.sideways]]
        return self.outlets.poses if self.outlets else np.array(own, float)

    def is_close_to(self, other: "Nozzle") -> bool:
        """A pose from keys and one from Blender's evaluation differ in their last bits."""
        if self == other:
            return True
        is_alike = self.settings == other.settings and self.pose.shape == other.pose.shape
        return is_alike and abs(self.pose - other.pose).max() < 1e-5

    def each(self, name: str, strips: int = 1) -> Array:
        """(outlets × strips, 1): the value of the setting `name` for each strip of each outlet."""
        values = self.outlets.delayed.get(name) if self.outlets else None
        if values is None:
            return np.full((len(self.pose) * strips, 1), float(getattr(self.settings, name)))
        return values.repeat(strips)[:, None]


def emit(
    earlier: Nozzle | None, start: Nozzle, end: Nozzle, pattern: int, fps: float, gravity: Vector
) -> Array:
    """The packets between two frames, born from time 0 and not yet traced.

    `earlier` is the frame before `start`, and `pattern` counts frames up to PATTERN_FRAMES.
    """
    outlets = len(start.pose)
    if len(end.pose) != outlets:  # the mesh of nozzles has other vertices now
        end = start
    before = earlier.pose if earlier and len(earlier.pose) == outlets else None
    poses = before, start.pose, end.pose
    return _emit(start, end, poses, np.array([pattern]), fps, gravity)


def emit_ahead(nozzles: Sequence[Nozzle], frame: int, fps: float, gravity: Vector) -> list[Array]:
    """One batch of packets a frame, as `emit` gives, for several frames at about the cost of one.

    `nozzles` are alike but for their poses, and run on from the frame before `frame`.
    """
    poses, like = np.concatenate([each.pose for each in nozzles]), nozzles[1]
    pieces = np.ceil(_pieces_to_follow(poses[1:-1], poses[2:]) - 1e-6)
    firsts = np.flatnonzero(np.diff(pieces, prepend=-2)).tolist()
    batches: list[Array] = []
    for first, stop in pairwise([*firsts, len(pieces)]):
        own = poses[first:stop], poses[first + 1 : stop + 1], poses[first + 2 : stop + 2]
        patterns = (frame + np.arange(first, stop)) % PATTERN_FRAMES
        batches += list(_emit(like, like, own, patterns, fps, gravity).reshape(stop - first, -1))
    return batches


def _emit(
    start: Nozzle, end: Nozzle, track: _FramePoses, patterns: Array, fps: float, gravity: Vector
) -> Array:
    """Emits a row of packets for each lane (a strip of an outlet) at each of `patterns`' frames."""
    settings, outlets = start.settings, len(start.pose)
    strips = _strips(settings.width, outlets)

    def each(nozzle: Nozzle, name: str) -> Array:
        return np.concatenate([nozzle.each(name, strips)] * len(patterns))

    speeds, spread = [each(start, "speed"), each(end, "speed")], each(start, "spread")
    is_open = (each(start, "emit") > 0) & (np.maximum(*speeds) >= _MIN_SPEED)
    if not is_open.any():
        return empty_packets(0)
    lanes, pieces = outlets * strips, float(_pieces_to_follow(*track[1:]).max())
    streams, sprays, mists = _packet_counts(settings, float(spread.max()), pieces, fps, lanes)
    others, row = sprays + mists, np.arange(len(is_open))[:, None]
    lane, pattern = row % lanes, patterns[row // lanes]
    serial = beside(
        pattern * sprays + np.arange(sprays) + 1, pattern * mists + np.arange(mists) + 500
    )
    chance = np.zeros((len(row), streams + others, 3))
    chance[:, streams:] = ((serial + 977 * lane + 131 * settings.seed)[..., None] * EVEN_STEPS) % 1
    # Where the nozzle's motion allows, spray lasts the whole frame: threads, and not puffs.
    is_slow = pieces <= 1 + 1e-6
    lasts = np.concatenate([np.ones(streams, int), np.full(others, streams if is_slow else 1)])
    slot = beside(np.arange(streams) + 0 * row, serial % streams) * (lasts == 1)

    packets = empty_packets(slot.size).reshape(slot.shape)
    packets["order"] = np.arange(len(lasts))
    packets["strand"] = lane + 0.5 * (np.arange(len(lasts)) >= streams)
    packets["span"] = lasts / (fps * streams)
    packets["birth"] = slot / (fps * streams)
    packets["gravity"] = gravity
    packets["wind"] = settings.wind if settings.air_drag > 0 else 0
    for name in ("lifetime", "splash", "splash_time"):
        packets[name] = getattr(settings, name)

    knots = np.linspace(0, 1, streams + 1)
    poses, motion = (each.repeat(strips, 0) for each in _poses_between(*track, knots))
    forward = unit(poses[:, :, 1])
    upward = unit(cross(forward, poses[:, :, 2]))
    axes = np.stack([cross(upward, forward), upward, forward], axis=2)
    aside = ((lane % strips + 0.5) / strips - 0.5) * mix(settings.width, end.settings.width, knots)
    origin = poses[:, :, 0] + axes[:, :, 0] * aside[..., None]
    packets["across"] = axes[row, slot, 0] * (settings.width / strips / 2)
    speed, heading = mix(speeds[0], speeds[1], knots), _headings(settings.shape, spread, chance)
    for knot, suffix in ((slot, ""), (slot + lasts, "_end")):
        packets["origin" + suffix] = origin[row, knot]
        packets["velocity" + suffix] = (
            np.einsum("lni,lnij->lnj", heading, axes[row, knot]) * speed[row, knot, None]
            + settings.inherit * fps * motion[row, knot]
        )
    rate = min(settings.drop_rate, droplets.MAX_DROP_RATE / outlets) / strips
    mouth = droplets.Openings(
        np.maximum(speeds[0], _MIN_SPEED), each(start, "diameter"), spread,
        settings.width / strips, settings.breakup, settings.air_drag, rate / fps,
        settings.slugs, settings.mist, settings.splat,
    )  # fmt: skip
    droplets.fill(packets, mouth, streams, mists, chance, fps, np.array(gravity))
    return packets.ravel() if is_open.all() else packets[is_open[:, 0]].ravel()


def _strips(width: float, outlets: int) -> int:
    return max(min(math.ceil(width / _STRIP), _MOST_STRIPS, _MOST_STRANDS // max(outlets, 1)), 1)


def _pieces_to_follow(start: Array, end: Array) -> Array:
    """For each pair of poses, into how many pieces a frame must be cut for each to be one arc."""
    slide, swing, _ = length(end - start).T
    return np.maximum(swing / _SWING_A_PACKET, slide / _SLIDE_A_PACKET)


def _packet_counts(
    settings: JetSettings, spread: float, pieces: float, fps: float, lanes: int
) -> tuple[int, int, int]:
    """How many packets of stream, of spray and of mist each lane emits in a frame."""
    is_sheet, has_air = settings.width > 0, settings.air_drag > 0
    needed = max(_MIN_PACKETS_A_SECOND / fps / (2 if is_sheet else 1), pieces, 2)
    streams = min(math.ceil(needed - 1e-6), _MAX_STREAM_PACKETS)
    mists = (1 if lanes > 8 else 3) * (has_air and settings.mist > 0)
    sprays = (1 if is_sheet else 6) * has_air + math.ceil(math.degrees(spread) * 5)
    most = min(_MAX_PACKETS - streams - mists, max(_SPRAYS_IN_ALL // lanes, 2))
    return streams, min(math.ceil(sprays * min(24 / fps, 1)), most), mists


def _poses_between(
    earlier: Array | None, start: Array, end: Array, knots: Array
) -> tuple[Array, Array]:
    """Each outlet's poses on a Hermite curve, and its motion a frame.

    Tangents look only backward, so a frame's packets never wait for the next frame.
    """
    stride = (end - start)[:, None]
    last_stride = stride if earlier is None else (start - earlier)[:, None]
    t = knots[:, None, None]
    poses = start[:, None] + stride * t + (last_stride - stride) * t * (1 - t) ** 2
    return poses, mix(last_stride[:, :, 0], stride[:, :, 0], knots[:, None])


def _headings(shape: str, spread: Array, chance: Array) -> Array:
    """Launch directions in the nozzle's axes. A `chance` of zero is straight ahead."""
    reach = spread - droplets.scatter_angle(spread)
    if shape == "FAN":
        tilt, turn = reach * chance[..., 0], np.pi * (chance[..., 1] > 0.5)
    else:
        tilt, turn = reach * np.sqrt(chance[..., 0]), 2 * np.pi * chance[..., 1]
    return np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], -1)
