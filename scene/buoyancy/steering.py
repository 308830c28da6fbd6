"""Reads the bows, engines and guides of a step's bodies, as physics/buoyancy/helm.py takes them."""

import math

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Array, length, unit
from ...physics.buoyancy.guiding import Course, are_aboard
from ...physics.buoyancy.helm import Helm
from ...physics.buoyancy.tracking import Clock, Track
from ...physics.drops import WATER_DENSITY
from ...physics.impacts import IMPACT, id_of
from ...properties.effects import effect
from ..access import animation
from .courses import Lead, bow_of, guide_of
from .hulls import Shape

Courses = dict[int, Course]  # by the body's place in the step
_PROPELLER = 0.25  # of the beam: the width of its stream
_FASTEST_WASH = 8.0  # m/s
_WASH_GAIN = 1.5  # the wash's speed over √(thrust / (ρ·area)). Fitted by eye
_GUIDED_WASH = 0.7  # the wash's speed over that of a guided boat. Fitted by eye


def is_boat(obj: Object) -> bool:
    floater = effect(obj).floater
    is_keyed = "waterworks.floater.thrust" in animation.animated_paths(obj)
    return bool(floater.thrust or floater.rudder or is_keyed or guide_of(obj))


class Boats:
    def __init__(self, scene: Scene, bodies: list[Object], shapes: list[Shape]) -> None:
        self._shapes, self._uids = shapes, [obj.session_uid for obj in bodies]
        self.objects = {index: obj for index, obj in enumerate(bodies) if is_boat(obj)}
        self.bows = np.zeros((len(bodies), 3))
        self._leads: dict[int, Lead] = {}
        for index, obj in self.objects.items():
            self.bows[index] = bow_of(obj, shapes[index])
            if guide := guide_of(obj):
                self._leads[index] = Lead(scene, obj, shapes[index], guide)

    def courses(self, before: Courses, frame: int, frame_time: float) -> Courses:
        """Each guide's course, carried on to `frame`, at which the guides must be evaluated."""
        found = {}
        for index, lead in self._leads.items():
            place, known = lead.place(frame), before.get(index)
            if known is None and lead.is_foreseen:  # it is under way from its first step
                known = Course(np.nan_to_num(2 * place - lead.place(frame + 1)))
            found[index] = known.then(place, frame_time) if known else Course(np.nan_to_num(place))
        return found

    def helm(self, courses: Courses, clock: Clock) -> Helm | None:
        if not self.objects:
            return None
        count = len(self.bows)
        helm = Helm(self.bows, *np.zeros((3, count)), *np.zeros((3, count, 3)))
        for index, obj in self.objects.items():
            if course := courses.get(index):
                helm.grip[index] = np.inf if course.sightings == 2 else 1
                helm.place[index] = course.place + course.velocity * clock.lead
                helm.velocity[index] = course.velocity
                helm.acceleration[index] = course.acceleration
            else:
                floater = effect(obj).floater
                helm.thrust[index], helm.rudder[index] = floater.thrust, floater.rudder
        return helm

    def launch(self, courses: Courses, track: Track, frame_time: float) -> Array:
        """(n, 6): the acceleration that gives cargo the running start of its boat."""
        push = np.zeros((len(self.bows), 6))
        for index in (index for index, course in courses.items() if course.sightings == 2):
            pose = track.position[index], track.rotation[index]
            is_aboard = are_aboard(self._shapes[index].hull.bounds, *pose, track.position)
            is_aboard[list(courses)] = False
            push[is_aboard, :2] = courses[index].velocity[:2] / frame_time
        return push

    def thrusts(self) -> dict[int, float]:
        return {index: effect(obj).floater.thrust for index, obj in self.objects.items()}

    def streams(
        self, courses: Courses, track: Track, thrusts: dict[int, float], frame_time: float
    ) -> Array:
        """The wash of the boats' propellers, as impacts without a time or a target.

        It reads no object, as one may have been deleted since that step.
        """
        found = np.zeros(len(self.objects), IMPACT)
        for stream, index in zip(found, self.objects, strict=True):
            hull, bow, rotation = self._shapes[index].hull, self.bows[index], track.rotation[index]
            size = np.ptp(hull.bulk, axis=0)
            area = (_PROPELLER * size @ (1 - abs(bow) - abs(rotation[2]).round()).clip(0)) ** 2
            ahead, thrust = unit(rotation @ bow * [1, 1, 0]), thrusts.get(index, 0)
            speed = math.sqrt(abs(thrust) / (WATER_DENSITY * area + 1e-9))
            speed = math.copysign(speed, thrust) * _WASH_GAIN
            if course := courses.get(index):
                speed = _GUIDED_WASH * float(course.velocity[:2] @ ahead[:2])
            stern = hull.bulk.mean(axis=0) - bow * size / 2
            stream["place"] = track.position[index] + rotation @ stern
            stream["velocity"] = ahead * -min(max(speed, -_FASTEST_WASH), _FASTEST_WASH)
            stream["volume"] = area * length(stream["velocity"]) * frame_time
            stream["source"] = id_of(self._uids[index])
        return found[found["volume"] > 0]
