"""Which properties can bear on a bake: all of them, apart from those listed here."""

import re
from functools import cache

from bpy import types
from bpy.types import ID, FCurve, Property, bpy_struct

from ....nodes.building.builder import ROLE
from .. import animation

# Names, the state of editors, looks, and what Blender works out from other properties.
_FOR_SHOW = re.compile(
    r"""rna_type | name(_display)? | label | description | tag | use_(fake|extra)_user | original
    | preview | asset_data | override_library | library.* | is_runtime_data | is_override_data
    | select(_.*)? | hide_(select|value|probe.*|surface_pick|in_modifier) | lock | is_active
    | show_(?!viewport|render|instancer|only_shape).* | (empty_)?display(?!_percentage).*
    | (use_)?empty_image.* | active(_.*)? | .*_active_index | open_.* | panels | use_pin_to_last
    | color_tag | custom_shape.* | motion_path | animation_visualization | materials
    | material_slots | pass_index | visible_.* | is_holdout | is_shadow_catcher | light.*
    | lineart.* | shadow_terminator.* | use_grease.* | matrix(_world|_local|_basis)? | texspace_.*
    | all_objects | children_recursive | exporters | collection_(objects|children) | point_caches
    | (child_)?particles | pixels | node_warnings | annotation | grease_pencil | groups""",
    re.VERBOSE,
)
_FOR_SHOW_IN = {
    types.Object: "color dimensions vertex_groups",
    types.NodeTree: "interface view_center default_group_node_width",
    types.Node: """location location_absolute width height parent hide color use_custom_color
        internal_links warning_propagation""",
    types.NodeSocket: "hide",
    types.Armature: "edit_bones collections collections_all",
    types.Bone: "children collections color hide",
    types.PoseBone: "color hide",
    types.Camera: """angle angle_x angle_y dof background_images clip_start clip_end
        passepartout_alpha""",
    types.NlaStrip: "strip_time",
    types.BezierSplinePoint: "hide",
    types.SplinePoint: "hide",
    types.Keyframe: "type",
}
_NAMES_A_GROUP = re.compile(r"(\w+_)?vertex_group(_[ab])?")
# Of our own settings
_STAYS_LIVE = (
    "show_",
    "viewport_",
    "use_flight",
    "use_splash",
    "color",
    "clarity",
    "darken",
    "haze",
    "streak",
    "tumble",
    "flake_object",
    "target",
    "cull",
)


def names_of(struct: bpy_struct) -> tuple[str, ...]:
    """Of its properties that can bear on a result."""
    return _names_in(type(struct))  # type: ignore[arg-type]


def group_names(modifier: types.Modifier) -> list[str]:
    """Of its properties that name a vertex group."""
    return [name for name in names_of(modifier) if _NAMES_A_GROUP.fullmatch(name)]


def is_baked_in(declared: Property) -> bool:
    """Of one of our own properties."""
    is_setting = declared.is_runtime and not (declared.is_hidden or declared.is_readonly)
    return is_setting and not declared.identifier.startswith(_STAYS_LIVE)


def is_blank(obj: types.Object) -> bool:
    """Whether it has nothing to render or to hit, as an empty or a bare path has not."""
    curve = obj.data
    if obj.type != "CURVE" or not isinstance(curve, types.Curve):
        return obj.type not in {"MESH", "SURFACE", "FONT", "META"} and not obj.is_instancer
    is_filled = curve.dimensions == "2D" and any(each.use_cyclic_u for each in curve.splines)
    is_thick = curve.bevel_depth or curve.extrude or curve.bevel_object or curve.animation_data
    return not (is_filled or is_thick or obj.modifiers or obj.is_instancer)


def counts(item: object) -> bool:
    """Of a collection's item."""
    is_ours = isinstance(item, types.Constraint) and animation.is_baked_motion(item)
    return not (is_ours or isinstance(item, types.NodeFrame))


def bears_on_motion(curve: FCurve) -> bool:
    if animation.BAKED_MOTION in curve.data_path:
        return False
    name = curve.data_path.rpartition(".")[2]
    is_ours = curve.data_path.startswith("waterworks.")
    is_live = is_ours and name.startswith(_STAYS_LIVE) and not curve.driver  # a bake samples those
    return not (
        is_live or _FOR_SHOW.fullmatch(name) or curve.data_path.startswith(("dof.", "color"))
    )


def only_shows_an_effect(modifier: types.Modifier) -> bool:
    """One of ours whose inputs follow from the settings."""
    group = getattr(modifier, "node_group", None)
    return bool(
        group and ROLE in group and not group[ROLE].endswith(("Origin", "Mirror", "Channel"))
    )


@cache
def _names_in(kind: type[bpy_struct]) -> tuple[str, ...]:
    shown = {
        n for base, names in _FOR_SHOW_IN.items() if issubclass(kind, base) for n in names.split()
    }
    # Add-ons hang their properties on these. Ours are read apart.
    is_host = issubclass(kind, ID | types.Bone | types.PoseBone)

    def counts(declared: Property) -> bool:
        holds_data = declared.type in {"POINTER", "COLLECTION"} or not declared.is_readonly
        is_for_show = declared.identifier in shown or _FOR_SHOW.fullmatch(declared.identifier)
        return holds_data and not is_for_show and not (declared.is_runtime and is_host)

    return tuple(each.identifier for each in kind.bl_rna.properties if counts(each))
