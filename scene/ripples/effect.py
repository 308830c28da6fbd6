"""Ripples, as the shot sees them. Every water carries them, and they cost nothing while off."""

import numpy as np
from bpy.types import ID, Collection, NodesModifier, Object, PropertyGroup, Scene

from ...physics.arrays import Array
from ...physics.errors import Refusal
from ...physics.ripples.layout import MAX_CELLS
from ...physics.ripples.picture import CALM, PENDING, corners_of
from ...physics.ripples.sharing import cells_needed
from ...properties.effects import carries, effect
from ...properties.kinds import Kind
from .. import water
from ..access import animation, jobs, motion, objects, timing, units
from ..access.effect import Advice, Baker, Effect, Impacts
from ..access.evaluation import Evaluation
from ..access.fingerprints import dependencies
from ..access.members import members_of
from ..access.step import Step
from ..colliders import following, listing
from . import fittings, playback, storage
from .outline import outline_of
from .shore import near

MAX_BAKE_BYTES = 2 << 30  # for each water, before a file is compressed

_BEYOND = 100.0  # m past its ripples, within which a wall may have shaped them


class RipplesEffect(Effect):
    kind = Kind.WATER
    stores_hits = True

    def repair(self, scene: Scene) -> bool:
        playback.keep_only(scene, self._live(scene))
        return fittings.repair(scene)

    def tidy(self, scene: Scene) -> None:
        fittings.sweep(scene)

    def changed_by_handlers(self, scene: Scene) -> list[ID | PropertyGroup]:
        fields = filter(None, map(storage.field_of, self.carriers(scene)))
        return [block for field in fields for block in (field, field.data) if block]

    def write(self, scene: Scene) -> None:
        for obj in filter(objects.is_local, self.carriers(scene)):
            fittings.write(obj)
            storage.set_slowing(obj, units.slowing(scene))

    def drawn_modifier(self, obj: Object) -> NodesModifier | None:
        return fittings.spray_modifier(obj)

    def colliders_of(self, scene: Scene, obj: Object) -> list[Collection | None]:
        return [effect(obj).water.colliders] if water.has_ripples(obj) else []

    def follow(self, scene: Scene, evaluation: Evaluation) -> None:
        if evaluation.is_edit and self.carriers(scene) and motion.has_rekeyed(evaluation.updated):
            playback.keep_only(scene, ())

    def before_frame(self, scene: Scene) -> None:
        """The water is evaluated again once this frame's ripples are known, so it starts bare."""
        for obj in self._live(scene):
            if storage.shows_ripples(obj):
                storage.show(obj, PENDING)

    def solver_inputs(self, scene: Scene) -> object:
        waters = list(filter(water.has_ripples, self.carriers(scene)))
        if not (waters and members_of(scene)[Kind.FLOATER]):
            return None
        listed = (listing.listing_for(scene, effect(obj).water.colliders) for obj in waters)
        keyed = (obj for each in listed for obj in each.movable if not animation.is_simulated(obj))
        # A cover follows from its ground, and may be laid anew as a run starts.
        keyed = (obj for obj in keyed if not carries(obj, Kind.COVER))
        return dependencies.digest_of([*keyed, *members_of(scene)[Kind.JET]])

    def push(self, scene: Scene, step: Step, impacts: Impacts) -> None:
        for obj in self._live(scene):
            if last := playback.frame_of(scene, obj, timing.frame(scene) - 1):
                step.ripples.update(last.felt)

    def step(self, scene: Scene, impacts: Impacts) -> None:
        for obj in () if jobs.is_rendering() else self._live(scene):
            if not timing.is_between(scene):
                playback.visit(scene, obj, impacts, jobs.is_playing())
            if jobs.may_write():
                _show(scene, obj, timing.frame(scene))

    def foresee(self, scene: Scene, frame: int) -> None:
        for obj in self._live(scene):
            _show(scene, obj, frame)

    def check_bake(self, scene: Scene) -> None:
        for obj in self._live(scene):
            objects.require_local(obj)
            if cause := _too_many_cells(scene, obj):
                raise Refusal(cause)

    def must_be_evaluated(self, scene: Scene) -> list[Object]:
        rippling = (obj for obj in self._live(scene) if not obj.hide_render)
        return [obj for obj in rippling if not objects.is_generated(obj)]

    def baker(self, scene: Scene) -> Baker:
        playback.keep_only(scene, ())
        return _RipplesBaker(scene, self._live(scene))

    def free_bake(self, scene: Scene) -> None:
        for obj in self.carriers(scene):
            storage.free_bake(obj)

    def holds_a_bake(self, obj: Object) -> bool:
        return carries(obj, self.kind) and storage.is_baked(obj)

    def lacks_a_bake(self, obj: Object) -> bool:
        return water.has_ripples(obj) and not storage.is_baked(obj)

    def unready(self, scene: Scene, is_stored: bool) -> list[Object]:
        stirred = (o for o in self._live(scene) if not o.hide_render and _may_be_stirred(scene, o))
        return [obj for obj in stirred if not (is_stored and _is_exact(scene, obj))]

    def stored_digest(self, obj: Object) -> int:
        return storage.baked_digest(obj)

    def reach(self, obj: Object) -> Array:
        return storage.baked_slab(obj)

    def advise(self, scene: Scene, obj: Object) -> list[Advice]:
        if obj not in self._live(scene):
            return []
        if cause := _too_many_cells(scene, obj):
            reset = ("data_path", "object.waterworks.water.ripple_cell"), ("value", 0.0)
            return [Advice(cause, "wm.context_set_float", "Choose It for Me", reset)]
        if _may_be_stirred(scene, obj) and not _is_exact(scene, obj):
            text = "Ripples need every frame up to this one. Play from the start, or bake"
            return [Advice(text, "waterworks.bake", "Bake")]
        return []

    def meant_by(self, selected: Object) -> list[Object]:
        return []

    def remove(self, scene: Scene, carriers: list[Object]) -> list[Object]:
        playback.keep_only(scene, set(self.carriers(scene)) - set(carriers))
        for obj in carriers:
            fittings.strip(obj)
        return []

    def _live(self, scene: Scene) -> list[Object]:
        return [o for o in self.carriers(scene) if water.has_ripples(o) and not storage.is_baked(o)]


class _RipplesBaker(Baker):
    def __init__(self, scene: Scene, waters: list[Object]) -> None:
        self._scene, self._first = scene, timing.frame(scene)
        self._frames: dict[Object, list[playback.Frame | None]] = {obj: [] for obj in waters}
        self._bytes = dict.fromkeys(waters, 0)
        self._slabs: dict[Object, list[Array]] = {obj: [] for obj in waters}

    def note_frame(self) -> None:
        scene = self._scene
        for obj, frames in self._frames.items():
            frames.append(made := playback.frame_of(scene, obj, timing.frame(scene)))
            self._slabs[obj] += [outline.slab] if (outline := outline_of(scene, obj)) else []
            size = made.picture.nbytes if made else 0
            self._bytes[obj] += size
            # Ripples spread, so the frames to come are seldom smaller than this one.
            whole = self._bytes[obj] + size * (timing.end(scene) - timing.frame(scene))
            if self._bytes[obj] > MAX_BAKE_BYTES or (
                whole > 4 * MAX_BAKE_BYTES and len(frames) > 48
            ):
                raise Refusal(
                    f'The ripples of "{obj.name}" would take {whole / 2**30:.1f} GB, and the limit '
                    f"is {MAX_BAKE_BYTES / 2**30:g}. Lower its Reach, or bake fewer frames"
                )

    def is_whole(self) -> bool:
        return all(each and each.is_exact for frames in self._frames.values() for each in frames)

    def store(self) -> None:
        for obj, frames in self._frames.items():
            pictures = [each.picture for each in filter(None, frames)]
            corners = np.reshape(self._slabs[obj] or np.zeros(3), (-1, 3))
            slab = np.array([corners.min(axis=0), corners.max(axis=0)])
            if not any(effect(obj).water.current[:2]):  # in which any still thing makes a wake
                rippled = np.vstack([np.empty((0, 2)), *map(corners_of, pictures)])
                slab[0, :2] = np.maximum(slab[0, :2], rippled.min(axis=0, initial=1e30) - _BEYOND)
                slab[1, :2] = np.minimum(slab[1, :2], rippled.max(axis=0, initial=-1e30) + _BEYOND)
                slab = slab[: 2 * bool(len(rippled))]
            storage.bake(obj, self._first, pictures, units.frame_rate(self._scene), slab)
        playback.keep_only(self._scene, ())


def _show(scene: Scene, obj: Object, frame: int) -> None:
    known, later = (playback.frame_of(scene, obj, frame + step) for step in (0, 1))
    between, share = None, timing.share(scene)
    if slowing := units.slowing(scene):
        late = share / units.frame_rate(scene)
        between = storage.Between(later.picture if later else CALM, share, late, slowing)
    storage.show(obj, known.picture if known else CALM, between)


def _is_exact(scene: Scene, obj: Object) -> bool:
    known = playback.frame_of(scene, obj, timing.frame(scene))
    return known.is_exact if known else timing.frame(scene) <= playback.first_frame(scene)


def _may_be_stirred(scene: Scene, obj: Object) -> bool:
    found, settings = members_of(scene), effect(obj).water
    is_raining = any(effect(each).snow.precipitation == "RAIN" for each in found[Kind.SNOW])
    is_driven = found[Kind.JET] or is_raining or any(settings.current[:2])
    return bool(is_driven) or following.may_have_moved(scene, settings.colliders)


def _too_many_cells(scene: Scene, obj: Object) -> str:
    """Only a cell size that the user has set can ask for too many."""
    settings = effect(obj).water
    outline = outline_of(scene, obj) if settings.ripple_cell else None
    if outline is None:
        return ""
    movable = {
        each.session_uid: each for each in listing.listing_for(scene, settings.colliders).movable
    }
    for solid in near(following.solids(scene, settings.colliders), outline.slab, None).colliders:
        cells = int(cells_needed(np.ptp(solid.bounds, axis=0)[:2].max(), settings.ripple_cell))
        if solid.owner in movable and cells > MAX_CELLS:
            return (
                f'Ripples round "{movable[solid.owner].name}" would take {cells:,} cells across, '
                f'and the limit is {MAX_CELLS:,}. Raise the Cell Size of "{obj.name}", or make it 0'
            )
    return ""
