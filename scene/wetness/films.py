"""A film is an object of its own on each mesh that can get wet, which stays as it was."""

from bpy.types import Context, NodesModifier, Object, Scene

from ...nodes.wetness.film import film_group
from ...nodes.wetness.material import film_material
from ...physics.errors import Refusal
from ...physics.wetness.film import MAX_VERTICES
from ...properties.effects import carries, effect, is_baked
from ...properties.kinds import TRAITS, Kind
from ..access import objects, units, visibility
from ..access.members import members_of
from ..access.narrow import scene_of
from ..colliders import grounds, ties
from ..colliders.reading import solids_now
from ..colliders.solids import Solid
from .porosity import sealed_slots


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
        sealed = sealed_slots(film.parent) if film.parent else [False]
        bits = float(sum(each << slot for slot, each in enumerate(sealed)))
        objects.set_inputs(
            modifier, Sealed=bits, Mixed=film.parent if len(set(sealed)) > 1 else None
        )
        ties.tell_nodes(film)
        visibility.follow(film, film.parent, is_baked(scene))


def _new_film(scene: Scene, ground: Object) -> Object:
    film = objects.new_mesh_effect(
        f"{ground.name} Wet", Kind.WETNESS, film_group(), film_material()
    )
    film.parent, film.visible_shadow, film.display.show_shadows = ground, False, False
    film.visible_diffuse = False
    objects.lock(film, True)
    grounds.home_of(scene, ground).objects.link(film)
    return film
