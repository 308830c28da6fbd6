"""Finds where each packet's arc ends, by casting short rays along the true curve."""

import numpy as np

from ..arrays import Array, dot, length, mix
from ..hits import MISS, Cast
from . import ledges, surrounds
from .arc import along_arc
from .packets import NEVER, launch_time, select

TOLERANCE = 0.005  # m: the most that gravity bends the arc away from a ray
MAX_LATENESS = 0.25  # of the flight time: how long after its packet a stray drop may land
_MAX_SEGMENTS = 400
_MANY = 100  # packets, from which two passes cost less than one
_LEVEL = 0.999  # a normal's z, from which the plane is its own floor
_MUZZLE = 0.001  # m, so that a nozzle that sits on a surface does not hit it
_FLOOR_SEARCH = np.array([0, 0.3, 1, 4, 20])  # m; one long ray could end outside a water


def plan(
    packets: Array, cast: Cast, floor: Cast, walls: Cast | None = None, since: float = -np.inf
) -> None:
    """Traces whole arcs, or what is left of them after `since`, and forgets earlier hits.

    `floor` is for what lies under a splash, and `walls` for what stands round it, if that matters.
    """
    packets["kind"], packets["target"] = MISS, 0
    packets["flight"] = packets["lifetime"]
    packets["hit_normal"] = packets["hit_velocity"] = packets["hit_point"] = packets["ledge"] = 0
    if len(packets) < _MANY or np.isfinite(since):
        sweep(packets, cast, floor, walls, since, np.inf)
    else:  # most water lands early, and the rest of its arc need not be made
        midway = 0.4 * float(packets["lifetime"].max())
        sweep(packets, cast, floor, walls, since, midway)
        rest = np.flatnonzero(packets["kind"] == MISS)
        sweep(flying := select(packets, rest), cast, floor, walls, midway, np.inf)
        packets[rest] = flying
    update_end(packets)


def sweep(
    packets: Array, cast: Cast, floor: Cast, walls: Cast | None, since: float, until: float
) -> Array:
    """Cuts short the flights that hit something between two times. Returns their rows."""
    if len(packets) == 0:
        return np.empty(0, int)
    launched = launch_time(packets).astype(np.float64)
    first = np.maximum(since - launched, _MUZZLE / (length(packets["velocity"]) + 0.1))
    last = np.maximum(np.minimum(until - launched, packets["flight"]), first)
    paths, ages = rays(packets, first, last)
    step, segments = ages[1] - ages[0], len(ages) - 1
    hits = cast(paths, (launched + ages).T)

    index = np.flatnonzero(np.isfinite(hits.along))
    if len(index):
        along = hits.along[index]
        segment = np.minimum(along.astype(int), segments - 1)
        ends = paths[index, segment], paths[index, segment + 1]
        struck = packets[index]
        struck["hit_point"] = mix(*ends, (along - segment)[:, None])
        struck["flight"] = first[index] + along * step[index]
        for field, values in (("hit_normal", hits.normal), ("hit_velocity", hits.velocity)):
            struck[field] = values[index]
        struck["kind"], struck["target"] = hits.kind[index], hits.target[index]
        _refine(struck, step[index])
        ledges.find(struck, floor)
        if walls:
            surrounds.find(struck, walls)
        _find_floor(struck, floor)
        update_end(struck)
        packets[index] = struck
    return index


def rays(packets: Array, first: Array, last: Array) -> tuple[Array, Array]:
    """Points (n, k, 3) on each arc between two ages, and their ages (k, n)."""
    longest = np.sqrt(8 * TOLERANCE / (float(length(packets["gravity"]).max()) + 0.1))
    segments = int(np.clip(np.ceil((last - first).max() / longest), 1, _MAX_SEGMENTS))
    ages = first + (last - first) / segments * np.arange(segments + 1)[:, None]
    return along_arc(packets, ages)[0].transpose(1, 0, 2), ages


def reach(packets: Array) -> Array:
    """(2, 3): a box round every ray that was cast for these packets, or (0, 3) if there is none."""
    packets = packets[packets["end"] > NEVER]
    if len(packets) == 0:
        return np.empty((0, 3))
    steps = 32
    path = along_arc(packets, np.linspace(0, 1, steps + 1)[:, None] * packets["flight"])[0]
    bend = length(packets["gravity"]).max() * (packets["flight"].max() / steps) ** 2 + 0.05
    low, high = path.min(axis=(0, 1)) - bend, path.max(axis=(0, 1)) + bend
    sought = packets[(packets["kind"] != MISS) & (packets["splash"] > 0)]
    probed = np.vstack([ledges.reach(sought), surrounds.reach(sought)])
    sought = sought[_needs_a_floor(sought)]
    start, down = _floor_ray(sought)
    ends = start + down * _FLOOR_SEARCH[-1]
    corners = np.vstack([low, high, ends - bend, ends + bend, probed])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def update_end(packets: Array) -> None:
    splashing = (packets["kind"] != MISS) & (packets["splash"] > 0)
    lasts = packets["flight"] * (1 + MAX_LATENESS) + packets["splash_time"] * splashing
    packets["end"] = packets["birth"] + packets["span"] + lasts


def _refine(packets: Array, step: Array) -> None:
    """Slides each hit from its ray onto the curve, along the plane of the face."""
    position, velocity = along_arc(packets, packets["flight"])
    closing = dot(velocity - packets["hit_velocity"], packets["hit_normal"])
    packets["hit_normal"] *= np.where(closing > 0, -1, 1)[:, None]
    height = dot(position - packets["hit_point"], packets["hit_normal"])
    delay = np.clip(height / (abs(closing) + 1e-6), -np.minimum(step, packets["flight"]), step)
    packets["flight"] += delay
    on_plane = packets["hit_point"] + packets["hit_velocity"] * delay[:, None]
    slide = position + velocity * delay[:, None] - on_plane
    normal = packets["hit_normal"]
    packets["hit_point"] = on_plane + slide - normal * dot(slide, normal)[:, None]


def _needs_a_floor(packets: Array) -> Array:
    """Splash stops at the plane that it came from, unless that is steep or ends."""
    is_steep = packets["hit_normal"][:, 2] < _LEVEL
    return np.asarray((is_steep | packets["ledge"].any(axis=1)) & (packets["splash"] > 0))


def _floor_ray(packets: Array) -> tuple[Array, Array]:
    """The start and direction of a ray to the floor: from past the ledge, or down the slope."""
    normal, ledge = packets["hit_normal"], packets["ledge"]
    slant = np.maximum(normal[:, 2:], 0) * ~ledge.any(axis=1, keepdims=True)
    start = packets["hit_point"] + 0.01 * normal + 1.6 * ledge
    return start, np.array([0, 0, -1.0]) + normal * slant


def _find_floor(packets: Array, cast: Cast) -> None:
    packets["floor_height"] = NEVER
    steep = np.flatnonzero(_needs_a_floor(packets))
    if len(steep) == 0:
        return
    start, down = _floor_ray(packets[steep])
    paths = start[:, None] + down[:, None] * _FLOOR_SEARCH[:, None]
    time = (launch_time(packets) + packets["flight"])[steep]
    along = cast(paths, time[:, None] + 0 * _FLOOR_SEARCH).along
    depth = np.interp(along, np.arange(len(_FLOOR_SEARCH)), _FLOOR_SEARCH) * down[:, 2]
    packets["floor_height"][steep] = np.where(np.isfinite(along), start[:, 2] + depth, NEVER)
