"""A Field is an object in no scene, from which nodes read one row of numbers for each frame.

Live, its mesh holds the frame shown. Stored, all frames are in an image, from which a modifier
picks one; nodes/field.py gives that layout. The image's file lies in Blender's temporary folder,
and is packed only while the .blend is saved. In a mesh, old bakes would stay in the undo steps.
"""

from itertools import compress, pairwise
from pathlib import Path
from typing import cast
from uuid import uuid4

import bpy
import numpy as np
from bpy.types import Image, NodesModifier, Object, Scene

from ... import compat
from ...nodes.building.builder import ROLE
from ...nodes.field import LINE, PICKER, picker_group
from ...physics.arrays import Array
from ..access import jobs, objects, timing, units, users
from ..access.meshes import has_attribute, read_attribute, write_attribute
from ..access.narrow import as_sequence, mesh_of
from ..access.narrow import numbers as numbers_of
from ..access.state import Memo

NO_NUMBERS = np.empty(0, np.float32)
_NAME = "Waterworks Field"
_MARK = "waterworks_baked"  # a custom property of a holder's mesh: a checksum of what is stored
_FILES_KEPT = 3  # of each Field's bakes, for undo

current: Memo[Array] = Memo()  # by live Field, the numbers of the frame shown
_written: Memo[Array] = Memo()  # by Field, what its mesh holds
_stored: Memo[tuple[object, Array]] = Memo()  # by Field: its mark, and its image's numbers
_files: Memo[list[Path]] = Memo(outlasts_undo=True)  # by Field, oldest first
_packed: set[int] = set()  # for the save that is under way


def new_field(like: Object | None) -> Object:
    if like:
        field, mesh = like.copy(), mesh_of(like).copy()
        field.data = mesh
    else:
        field = bpy.data.objects.new(_NAME, bpy.data.meshes.new(_NAME))
    field[ROLE] = _NAME
    return field


def sweep() -> bool:
    """Deletes the Fields that no effect has any more. Returns whether there were any."""
    meshes = (obj for obj in bpy.data.objects if objects.is_ours(obj) and obj.type == "MESH")
    ours = users.unused(filter(objects.is_local, meshes))
    for field in ours:
        clear(field)
    if ours:
        objects.delete(ours)
    return bool(ours)


def is_locked(holder: Object | None) -> bool:
    """Whether it holds a whole run, and is not to be written to. This goes for any holder."""
    return bool(holder and holder.data and holder.data.get(_MARK))


def lock(holder: Object, checksum: int | None) -> None:
    """None unlocks it."""
    if checksum is None:
        mesh_of(holder).pop(_MARK, None)
    else:
        mesh_of(holder)[_MARK] = checksum % (1 << 30) + 1


def stored_digest(holder: Object | None) -> int:
    if not (holder and holder.type == "MESH" and is_locked(holder)):
        return 0
    mesh, image = mesh_of(holder), _image_of(holder)
    is_lost = bool(image and not (image.packed_file or Path(image.filepath_from_user()).exists()))
    return hash((*np.ravel(mesh[_MARK]).tolist(), len(mesh.polygons), is_lost))


def show(scene: Scene, field: Object, numbers: Array, later: Array) -> None:
    """In slow motion, nodes blend toward the `later` frame."""
    mesh, columns, share = mesh_of(field), {"numbers": numbers}, timing.share(scene)
    if (slowing := units.slowing(scene)) and len(numbers):
        late, share = share / units.frame_rate(scene), share * bool(len(later))
        columns |= {"later": later, "between": np.array([[share, late, slowing]])}
    elif _written.get(field.session_uid) is numbers or len(numbers) == len(mesh.vertices) == 0:
        return
    _written[field.session_uid] = NO_NUMBERS if slowing else numbers
    longest = max(map(len, columns.values()))
    if not longest <= len(mesh.vertices) <= 2 * longest or has_attribute(mesh, "between"):
        mesh.clear_geometry()
        mesh.vertices.add(longest * 5 // 4)  # with room to grow
    for name, column in columns.items() if longest else ():
        write_attribute(mesh, name, column)
    mesh.update_tag()


def store(scene: Scene, field: Object, frames: dict[int, Array]) -> None:
    clear(field)
    if not frames:
        return
    first, last = min(frames), max(frames)
    rows = [frames.get(frame, NO_NUMBERS) for frame in range(first, last + 1)]
    sizes = np.array(list(map(len, rows)))
    is_new = np.array([True, *(row is not before for before, row in pairwise(rows))])
    lines = -(-sizes // LINE)  # a frame that repeats the one before it shares that one's lines
    mesh_of(field).vertices.add(len(rows) + 1)  # the row after the last frame is empty
    table = np.column_stack([np.cumsum(lines * is_new) - lines, sizes, 0 * sizes])
    write_attribute(mesh_of(field), "frames", table)
    pixels = np.zeros(lines[is_new].sum() * LINE, np.float32)
    for numbers, line in compress(zip(rows, table[:, 0].tolist(), strict=True), is_new):
        pixels[line * LINE :][: len(numbers)] = numbers
    image, picker = _saved_image(field, pixels), objects.add_modifier(field, picker_group())
    objects.set_inputs(picker, Image=image, Lines=len(pixels) / LINE, First=float(first))
    objects.set_inputs(picker, Frame_Rate=units.frame_rate(scene))
    set_slowing(scene, field)


def set_slowing(scene: Scene, field: Object) -> None:
    """Time Stretching may be set after a bake."""
    if picker := next(iter(field.modifiers), None):
        objects.set_inputs(cast(NodesModifier, picker), Slowing=units.slowing(scene))


def clear(field: Object) -> None:
    image = _image_of(field)
    mesh_of(field).clear_geometry()
    for modifier in list(field.modifiers):
        objects.remove_modifier(field, modifier)
    if image and users.unused([image]):
        bpy.data.images.remove(image)
    for memo in (_written, _stored):
        memo.pop(field.session_uid, None)
    mesh_of(field).update_tag()


def numbers_in(scene: Scene, field: Object | None) -> Array:
    """Those of the frame shown, whether that is live or stored."""
    if field is None or not is_locked(field):
        return current.get(field.session_uid, NO_NUMBERS) if field else NO_NUMBERS
    image, mesh, picker = _image_of(field), mesh_of(field), objects.find_modifier(field, PICKER)
    row = timing.frame(scene) - compat.modifier_input(picker, "First") if image and picker else -1
    if not (image and (lines := int(numbers_of(image.size)[1])) and 0 <= row < len(mesh.vertices)):
        return NO_NUMBERS
    if _stored.get(field.session_uid, (None,))[0] != mesh.get(_MARK):
        _stored[field.session_uid] = mesh[_MARK], np.empty(LINE * lines, np.float32)
        image.pixels.foreach_get(_stored[field.session_uid][1])
    line, size, _ = read_attribute(mesh, "frames")[int(row)].astype(int).tolist()
    return _stored[field.session_uid][1][line * LINE :][:size]


def pack_all() -> None:
    """Before a save, and before the add-on is switched off."""
    for field in filter(objects.is_ours, bpy.data.objects):
        image = _image_of(field)
        is_due = image and objects.is_local(image) and not image.packed_file
        if image and is_due and Path(image.filepath_from_user()).exists():
            image.pack()
            _packed.add(image.session_uid)


def unpack_all() -> None:
    """After a save. A render that is under way still reads them, so then they stay packed."""
    for image in bpy.data.images if jobs.may_write() else ():
        if image.session_uid in _packed:
            image.unpack(method="REMOVE")
    _packed.clear()


def _image_of(field: Object) -> Image | None:
    picker = objects.find_modifier(field, PICKER)
    has_one = picker and "Image" in compat.input_names(picker)
    return (
        cast(Image | None, compat.modifier_input(picker, "Image")) if picker and has_one else None
    )


def _saved_image(field: Object, pixels: Array) -> Image:
    size = LINE // 4, len(pixels) // LINE
    image = bpy.data.images.new(f".{_NAME}", *size, alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode, image.use_half_precision = "CHANNEL_PACKED", False
    image.pixels.foreach_set(as_sequence(pixels))
    files = _files.setdefault(field.session_uid, [])
    files.append(Path(bpy.app.tempdir) / f"waterworks-{uuid4().hex}.exr")
    image.file_format, image.filepath_raw = "OPEN_EXR", str(files[-1])
    image.save()
    image.buffers_free()  # until something reads it
    in_use = {bpy.path.basename(each.filepath) for each in bpy.data.images}  # as by a copied scene
    for old in (each for each in files[:-_FILES_KEPT] if each.name not in in_use):
        old.unlink(missing_ok=True)
    return image
