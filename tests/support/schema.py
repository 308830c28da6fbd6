"""All that a .blend can hold of Waterworks, as plain data to compare between releases."""

from itertools import product
from typing import get_args

import bpy

from support import scenes as s
from support import shots
from waterworks import registration
from waterworks.nodes import materials
from waterworks.nodes.building.builder import ROLE
from waterworks.nodes.building.fingerprint import fingerprint
from waterworks.nodes.weather import snow
from waterworks.physics.weather.crystals import CRYSTALS
from waterworks.properties.effects import kind_of
from waterworks.scene.access import blocks
from waterworks.scene.weather import images


def describe():
    """It replaces the open file."""
    return {"properties": _properties(), "data": _data(), "blocks": _blocks()}


def _properties():
    found = {}
    for group in (c for c in registration.CLASSES if issubclass(c, bpy.types.PropertyGroup)):
        for name in group.__annotations__:
            each = group.bl_rna.properties[name]
            if each.type == "ENUM":
                default = [item.identifier for item in each.enum_items]
            elif each.type == "POINTER":
                default = each.fixed_type.identifier
            else:
                default = each.default_array[:] if getattr(each, "is_array", 0) else each.default
            if not each.is_readonly or each.type == "POINTER":
                found[f"{group.__name__}.{name}"] = f"{each.type} {default}"
    return found


def _data():
    """The attributes and custom properties of each kind of object, in a baked shot."""
    s.reset()
    shots.build_with_a_pour()
    s.ww.bake()
    found = {"record": sorted(s.scene().waterworks["bake_record"].keys())}
    for obj in bpy.data.objects:
        attributes = obj.data.attributes if obj.type == "MESH" else ()
        names = {f"{a.name} {a.domain} {a.data_type}" for a in attributes if a.name[:3] == "ww_"}
        holders = filter(None, (obj, obj.data))
        names |= {key for holder in holders for key in list(holder.keys()) if "waterworks_" in key}
        found[kind_of(obj).value] = sorted(names.union(found.get(kind_of(obj).value, ())))
    return found


def _blocks():
    s.reset()
    looks = [*product(get_args(snow.Look), (False, True), (False, True))]
    looks += [("Streaks", True, False, True, True), ("Round", False, False, False, False, True)]
    open_water = "", "Natural", "Ocean"
    with_a_coast = [f"{each} Coast".strip() for each in open_water]
    variants = {
        "Waterworks Snow": [snow.Features(*each).variant for each in looks],
        "Waterworks Snow Cover": ["", "Keyed", "Tracked", "Keyed Tracked"],
        "Waterworks Blank": ["", "Emblem", "Sheet"],
        "Waterworks Meshes": ["", "Foam", "Wet"],
        "Waterworks Mirror": "XYZ",
        "Waterworks Water": [
            "Still",
            "Filled",
            "Filled Still",
            "Flowing",
            *open_water,
            *with_a_coast,
        ],
    }
    for role, build in blocks.GROUPS.items():
        for variant in variants.get(role, [""]):
            build(variant)
    for build in materials.MATERIALS.values():
        build()
    for crystal in CRYSTALS:
        images.crystal_image(crystal)
    built = (*bpy.data.node_groups, *bpy.data.materials, *bpy.data.images)
    return {f"{each.id_type} {each.name}": fingerprint(each) for each in built if ROLE in each}
