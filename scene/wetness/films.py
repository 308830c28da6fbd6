"""A film is an object of its own on each mesh that can get wet, which stays as it was."""

from bpy.types import Context, Material, NodesModifier, Object, Scene

from ...nodes.wetness.bead_material import bead_material, drip_material
from ...nodes.wetness.film import film_group
from ...nodes.wetness.material import film_material
from ...physics.errors import Refusal
from ...physics.wetness.film import MAX_VERTICES
from ...properties.effects import carries, effect, is_baked
from ...properties.kinds import TRAITS, Kind
from .. import water
from ..access import blocks, objects, units, visibility
from ..access.members import members_of
from ..access.narrow import scene_of
from ..colliders import grounds, ties
from ..colliders.reading import solids_now
from ..colliders.solids import Solid
from .porosity import finishes


def add_films(context: Context, selected: list[Object]) -> list[str]:
    """A mesh that has a film keeps it. Returns the names of those with none."""
    scene = scene_of(context)
    meant = dict.fromkeys((carries(o, Kind.WETNESS) and o.parent) or o for o in selected)
    solids: dict[int, list[Solid]] = {obj.session_uid: [] for obj in meant}
    for solid in solids_now(context, meant):
        solids[solid.owner].append(solid)
    causes = {
        o: grounds.why_not(scene, o, solids[o.session_uid], "it cannot get wet") for o in meant
    }
    wetted = [obj for obj in meant if not causes[obj]]
    if not wetted:
        raise Refusal(next(iter(causes.values())))
    for obj in wetted:
        if cause := too_large(obj, solids[obj.session_uid]):
            raise Refusal(cause)

    known = {o.parent: o for o in members_of(scene)[Kind.WETNESS] if objects.is_writable(o)}
    films = [known.get(obj) or _new_film(scene, obj) for obj in wetted]
    objects.select_only(context, films)
    return [obj.name for obj in meant if causes[obj]]


def too_large(ground: Object, solids: list[Solid]) -> str:
    count = grounds.vertex_count(solids)
    text = f'"{ground.name}" has {count:,} vertices, and wetness takes at most {MAX_VERTICES:,}'
    return text if count > MAX_VERTICES else ""


def modifier_of(film: Object) -> NodesModifier | None:
    return objects.find_modifier(film, TRAITS[Kind.WETNESS].role)


def write(scene: Scene, film: Object) -> None:
    """Hands the nodes what they need besides the mesh."""
    if (modifier := modifier_of(film)) and objects.is_local(film):
        own = effect(film).wetness
        objects.set_inputs(
            modifier,
            Material=objects.first_material(film),
            Frame_Rate=units.frame_rate(scene),
            Slowing=units.slowing(scene),
            Dry_Time=own.dry_time,
            Darken=own.darken,
        )
        slots = _slots(film)
        sealed, beading, clear = (
            float(sum(each << slot for slot, each in enumerate(column)))
            for column in zip(*slots, strict=True)
        )
        objects.set_inputs(
            modifier,
            Sealed=sealed,
            Beading=beading,
            Clear=clear,
            Mixed=film.parent if len(set(slots)) > 1 else None,
            Beads=own.beads * bool(beading),
            Pixel_Angle=water.pixel_size(scene)[1] * bool(beading),
            Gravity=units.gravity(scene),
        )
        if beading:
            _give_bead_material(modifier, objects.first_material(film))
        if own.drips:
            blocks.give_material(modifier, "Drip Material", drip_material)
        ties.tell_nodes(film)
        visibility.follow(film, film.parent, is_baked(scene))


def has_beads(film: Object) -> bool:
    return any(beads for _, beads, _ in _slots(film))


def _slots(film: Object) -> list[tuple[bool, bool, bool]]:
    """As `finishes` gives them, with beads where the settings have any."""
    own = effect(film).wetness
    return [
        (sealed, own.beads > 0 and (beads or not own.by_material), clear and own.beads > 0)
        for sealed, beads, clear in finishes(film.parent)
    ]


def _give_bead_material(modifier: NodesModifier, first: Material | None) -> None:
    """A film that has a material of the user's keeps it all over, and gets no domes."""
    if first is None or objects.is_ours(first):
        blocks.give_material(modifier, "Bead Material", bead_material)
    else:
        objects.set_inputs(modifier, Beads=0.0)


def _new_film(scene: Scene, ground: Object) -> Object:
    film = objects.new_mesh_effect(
        f"{ground.name} Wet", Kind.WETNESS, film_group(), film_material()
    )
    film.parent, film.visible_shadow, film.display.show_shadows = ground, False, False
    film.visible_diffuse = False
    own = effect(film).wetness
    own.beads, own.drips, own.by_material = 1, 1, True
    objects.lock(film, True)
    grounds.home_of(scene, ground).objects.link(film)
    return film
