"""The impacts of the raindrops that land on rippling water near the camera."""

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array
from ...physics.impacts import IMPACT, ImpactKind, id_of
from ...physics.weather.flakes import flakes_in
from ...physics.weather.weather import fall_direction, weather_at
from ...properties.effects import effect
from ...properties.kinds import Kind
from .. import water
from ..access import units
from ..access.members import members_of
from ..colliders import following, shelter
from ..colliders.snapshots import NOTHING
from . import snowfall

_REACH = 4.5  # m each way from a point that far ahead. Rings further off are too small to see
_MOST_DROPS = 50_000  # that are followed, so that more cost no more


def impacts(scene: Scene, obj: Object, since: float, until: float) -> list[Array]:
    """Of the very drops that render in the nearest cube."""
    waters = list(filter(water.has_ripples, members_of(scene)[Kind.WATER]))
    is_raining = effect(obj).snow.precipitation == "RAIN" and not obj.hide_render
    if not (waters and scene.camera and is_raining):
        return []
    frame, (eye, gaze) = until * units.frame_rate(scene), snowfall.camera_pose(scene)
    row = weather_at(snowfall.weather(scene, obj), frame)
    drops = flakes_in(row, 0, min(int(row["count"]), _MOST_DROPS), eye, gaze)
    is_near = (abs(drops.position - eye - gaze * _REACH)[:, :2] < _REACH).all(axis=1)
    rows = np.flatnonzero(is_near & (drops.opacity > 0) & (drops.velocity[:, 2] < 0))
    place, velocity, found = drops.position[rows], drops.velocity[rows], []
    snow = effect(obj).snow
    roofs = following.solids(scene, snow.colliders) if snow.shelter else NOTHING
    for each in waters if len(rows) else ():
        if surface := water.surface_of(scene, each, frame):
            above = place - velocity * (until - since)
            ago = (surface.sample(above.T).height - place[:, 2]) / -velocity[:, 2]
            landed = np.flatnonzero((ago >= 0) & (ago < until - since))
            batch = np.zeros(len(landed), IMPACT)
            batch["time"], batch["velocity"] = until - ago[landed], velocity[landed]
            batch["place"] = place[landed] - velocity[landed] * ago[landed, None]
            batch["volume"], batch["normal"] = np.pi / 6 * drops.size[rows[landed]] ** 3, (0, 0, 1)
            batch["source"], batch["target"] = id_of(obj.session_uid), id_of(each.session_uid)
            batch["kind"], sky = ImpactKind.RAIN, -fall_direction(row)
            # A water that is a user's own mesh is among the roofs, so start clear of its waves.
            met = shelter.toward_the_sky(roofs, sky, batch["place"] + 0.02 * sky)
            found.append(batch[np.isinf(met.along) | (met.target == id_of(each.session_uid))])
    return found
