"""Keeps a water's pictures where its nodes can read them: in the mesh of its Field.

The Field is an object in no scene. Live, its attribute `field` is the picture of the frame shown.
Baked, the pictures lie end to end on attributes that are pages, `frames` holds each one's page,
start and length, and a modifier picks that of the frame.
"""

import zlib
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...nodes.builder import ROLE
from ...nodes.ripples import picker_group
from ...physics.arrays import Array
from ...physics.ripples.layout import Head
from ...physics.ripples.picture import CALM
from ...properties.effects import effect
from ..access import objects
from ..access.meshes import has_attribute, read_attribute, write_attribute
from ..access.narrow import mesh_of
from ..access.state import Memo

_NAME = "Waterworks Ripple Field"
_BAKED = "waterworks_baked"  # a custom property of the mesh: its first frame, and a checksum
_SLAB = "waterworks_slab"  # another
_MOST_PAGES = 200

_written: Memo[Array] = Memo()  # by Field
_pages: Memo[tuple[tuple[int, int], Array]] = Memo()  # the last that was read


class Between(NamedTuple):
    """Where slow motion is, on its way from one picture to the next."""

    later: Array
    share: float
    late: float  # s
    slowing: float


def field_of(obj: Object) -> Object | None:
    field = effect(obj).water.field
    return field if field and field.type == "MESH" else None


def new_field(like: Object | None) -> Object:
    if like:
        field, mesh = like.copy(), mesh_of(like).copy()
        field.data = mesh
    else:
        field = bpy.data.objects.new(_NAME, bpy.data.meshes.new(_NAME))
    field[ROLE] = _NAME
    return field


def unused_fields() -> list[Object]:
    unused = (obj for obj in bpy.data.objects if obj.users == 0)
    return [obj for obj in unused if obj.get(ROLE) == _NAME and objects.is_local(obj)]


def is_baked(obj: Object) -> bool:
    return bool((field := field_of(obj)) and mesh_of(field).get(_BAKED))


def baked_digest(obj: Object) -> int:
    return hash(tuple(mesh_of(field)[_BAKED])) if (field := field_of(obj)) and is_baked(obj) else 0


def baked_slab(obj: Object) -> Array:
    """The corners of a box that holds the surface throughout the bake, if there is one."""
    field = field_of(obj)
    return np.reshape(mesh_of(field)[_SLAB] if field and is_baked(obj) else [], (-1, 3))


def shows_ripples(obj: Object) -> bool:
    return bool((field := field_of(obj)) and len(mesh_of(field).vertices))


def show(obj: Object, picture: Array, between: Between | None = None) -> None:
    field = field_of(obj)
    if field is None or not objects.is_writable(field) or is_baked(obj):
        return
    mesh = mesh_of(field)
    columns = {"field": picture}
    if between and len(picture):
        picture = columns["field"] = picture.copy()
        picture[Head.LATE], columns["slowing"] = between.late, np.full(1, between.slowing)
        if between.share and len(between.later):
            columns |= {"later": between.later, "share": np.full(1, between.share)}
    if _written.get(field.session_uid) is picture or len(picture) == len(mesh.vertices) == 0:
        return
    _written[field.session_uid], longest = picture, max(map(len, columns.values()))
    if not longest <= len(mesh.vertices) <= 2 * longest or has_attribute(mesh, "slowing"):
        mesh.clear_geometry()
        mesh.vertices.add(longest * 5 // 4)
    for name, column in columns.items() if longest else ():
        write_attribute(mesh, name, column)
    mesh.update_tag()


def set_slowing(obj: Object, slowing: float) -> None:
    """Of a bake."""
    field = field_of(obj)
    if field and (picker := objects.find_modifier(field, "Waterworks Baked Ripples")):
        objects.set_inputs(picker, Slowing=slowing)


def bake(obj: Object, first: int, pictures: list[Array], frame_rate: float, slab: Array) -> None:
    field = field_of(obj)
    if field is None or not objects.is_writable(field):
        return
    show(obj, CALM)
    mesh, sizes = mesh_of(field), list(map(len, pictures))
    mesh[_BAKED] = [first, sum(zlib.crc32(each.data) for each in pictures) % (1 << 31)]
    mesh[_SLAB] = slab.ravel().tolist()
    if not any(sizes):
        return
    # A start within a page is stored as a float32.
    length = max(*sizes, len(sizes), min(sum(sizes) // _MOST_PAGES + 3 * max(sizes), 1 << 24))
    pages: list[list[Array]] = [[]]
    frames, used = [], 0
    for picture in pictures:
        if used + len(picture) > length:
            pages, used = [*pages, []], 0
        frames.append((len(pages) - 1, used, len(picture)))
        pages[-1].append(picture)
        used += len(picture)
    mesh.vertices.add(length + 1)  # the row after the last frame is calm
    write_attribute(mesh, "frames", np.array(frames, np.float32))
    for number, page in enumerate(pages):
        write_attribute(mesh, f"page{number}", np.concatenate(page))
    objects.set_inputs(
        objects.add_modifier(field, picker_group()), Frame_Rate=frame_rate, First=first
    )
    mesh.update_tag()


def free_bake(obj: Object) -> None:
    field = field_of(obj)
    if field and objects.is_writable(field) and is_baked(obj):
        del mesh_of(field)[_BAKED]
        mesh_of(field).clear_geometry()
        for modifier in list(field.modifiers):
            objects.remove_modifier(field, modifier)


def baked_picture(obj: Object, frame: int) -> Array:
    """For the viewport's spray."""
    field = field_of(obj)
    if field is None or not has_attribute(mesh := mesh_of(field), "frames"):
        return CALM
    first, checksum = mesh[_BAKED]
    if not 0 <= frame - first < len(mesh.vertices):
        return CALM
    row = mesh.attributes["ww_frames"].data[frame - first].vector  # type: ignore[attr-defined]
    number, start, count = map(int, row)
    known = _pages.get(field.session_uid)
    if known is None or known[0] != (checksum, number):
        known = _pages[field.session_uid] = (
            (checksum, number),
            read_attribute(mesh, f"page{number}"),
        )
    picture = known[1][start : start + count]
    return picture if count and picture[Head.PIECES] else CALM
