"""Stops bodies at still solids that Blender's rigid body solver does not know of.

Each body feels for them with short paths through its skin. Those that meet one become contacts,
which are solved together by impulses, once a frame. tracking.py then sees their effect as it does
that of the solver's own contacts.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, cross, dot, length
from ..hits import Cast
from ..meshes.surface import scatter
from . import rotations
from .tracking import Clock, Track

_FEELERS = 300  # for each body
_INSET = 0.45  # of a body's thickness: how far within its skin a feeler starts
_LEAD = 1.5  # frames of its motion that a feeler looks ahead
_RECOVERY = 0.5  # share of an overlap that is pushed out in a frame
_FRICTION = 0.5  # about that of wet wood on stone
_ROUNDS = 12


class Feelers(NamedTuple):
    """Points on the skins of all bodies, each in its body's axes."""

    body: Array  # (m,)
    place: Array  # (m, 3)
    inward: Array  # (m, 3) from there to where it starts


def feelers_of(skins: list[tuple[Array, Array, float]]) -> Feelers:
    """Each body gives its vertices, its triangles, which face outward, and its thickness."""
    found = []
    for body, (vertices, triangles, thickness) in enumerate(skins):
        places, normals = scatter(vertices, triangles, _FEELERS)
        found.append((np.full(len(places), body), places, normals * (-_INSET * thickness)))
    return Feelers(*map(np.concatenate, zip(*found, strict=True)))


def push(
    feelers: Feelers, track: Track, acceleration: Array, inertia: Array, cast: Cast, clock: Clock
) -> Array:
    """What contacts add to the `acceleration` (n, 6) that the bodies will have over this frame.

    `inertia` (n, 3) is the solver's, for each kilogram.
    """
    (body, place, inward), seconds = feelers, clock.frame_time
    rotation, free = track.rotation[body], track.solver_velocity + acceleration * seconds
    skin = track.position[body] + rotations.to_world(rotation, place)
    skin += _motion(track.solver_velocity[body], rotation, place) * clock.lead
    inside, motion = (
        skin + rotations.to_world(rotation, inward),
        _motion(free[body], rotation, place),
    )
    paths = np.stack([inside, skin, skin + motion * (_LEAD * seconds)], axis=1)
    hits = cast(paths, np.zeros(paths.shape[:2]))
    rows = np.flatnonzero(np.isfinite(hits.along))
    if len(rows) == 0:
        return np.zeros_like(free)

    segment = np.minimum(hits.along[rows].astype(int), 1)
    start, ray = paths[rows, segment], paths[rows, segment + 1] - paths[rows, segment]
    met = start + ray * (hits.along[rows] - segment)[:, None]
    normal = hits.normal[rows] * -np.sign(dot(hits.normal[rows], ray))[:, None]
    overlap = dot(normal, met - skin[rows])  # below 0 where there is still a gap
    least_speed = overlap * np.where(overlap > 0, _RECOVERY, 1) / seconds
    touching = body[rows], rotation[rows], place[rows], normal, least_speed
    return np.asarray((_after_impulses(free, inertia, *touching) - free) / seconds)


def _motion(velocity: Array, rotation: Array, place: Array) -> Array:
    """Of points on bodies, in the world."""
    return np.asarray(velocity[:, :3] + rotations.to_world(rotation, cross(velocity[:, 3:], place)))


def _after_impulses(
    free: Array, inertia: Array,
    body: Array, rotation: Array, place: Array, normal: Array, least_speed: Array,
) -> Array:  # fmt: skip
    """The velocities (n, 6) with which no contact moves along its normal by less than that."""
    velocity, moments = free.copy(), inertia[body]
    # The contacts of a body act at once, so each does only its share.
    shares = 1 / np.bincount(body)[body]

    def apparent_mass(way: Array) -> Array:
        lever = cross(place, rotations.to_body(rotation, way))
        return np.asarray(shares / (1 + dot(lever, lever / moments)))

    pressed, impulse = np.zeros(len(body)), np.zeros_like(normal)
    for _ in range(_ROUNDS):
        motion = _motion(velocity[body], rotation, place)
        parting = dot(motion, normal)
        slip = motion - normal * parting[:, None]
        way = slip / (length(slip)[:, None] + 1e-12)
        rubbed = impulse - normal * pressed[:, None] - slip * apparent_mass(way)[:, None]
        pressed = np.maximum(pressed + (least_speed - parting) * apparent_mass(normal), 0)
        rubbed *= np.minimum(_FRICTION * pressed / (length(rubbed) + 1e-12), 1)[:, None]
        change = normal * pressed[:, None] + rubbed - impulse
        impulse += change
        turn = cross(place, rotations.to_body(rotation, change)) / moments
        np.add.at(velocity, body, np.hstack([change, turn]))
    return velocity
