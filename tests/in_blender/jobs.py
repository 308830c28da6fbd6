"""Blender's own jobs, which call handlers from another thread, with a live floater in the scene."""

import bpy

import steps

FRAMES = 24


def poses():
    scene, found = bpy.context.scene, []
    for frame in range(1, FRAMES + 1):
        scene.frame_set(frame)
        found.append(bpy.data.objects["Slab"].matrix_world.copy())
    return found


def worst(found, played):
    rows = (row for a, b in zip(found, played, strict=True) for row in a - b)
    return max(row.length for row in rows)


def run(operator, **arguments):
    """Returns the slab's pose at each frame that the job visited."""
    seen = {}

    def note(scene, depsgraph):
        slab = bpy.data.objects["Slab"].evaluated_get(depsgraph)
        if scene.name == "Scene":
            seen[scene.frame_current] = slab.matrix_world.copy()

    bpy.app.handlers.frame_change_post.append(note)
    operator("INVOKE_DEFAULT", **arguments)
    manager = bpy.context.window_manager
    yield from steps.until(lambda: FRAMES in seen and not manager.is_interface_locked, 200)
    yield from steps.until(lambda: not bpy.app.is_job_running("RENDER"))
    yield 1.5
    bpy.app.handlers.frame_change_post.remove(note)
    return [seen[frame] for frame in range(1, FRAMES + 1)]


def bake_button(cache):
    def press(*arguments, **options):
        with bpy.context.temp_override(point_cache=cache):
            bpy.ops.ptcache.bake(*arguments, **options)

    return press


def script():
    scene = bpy.context.scene
    scene.frame_end = FRAMES
    steps.all_effects()
    bpy.data.objects["Water"].waterworks.water.wave_height = 0.3
    bpy.ops.mesh.primitive_plane_add(location=(9, 0, 3))
    cloth = bpy.context.object.modifiers.new("Cloth", "CLOTH").point_cache
    bodies = scene.rigidbody_world.point_cache
    cloth.frame_end = bodies.frame_end = FRAMES
    steps.small_render(32, 18)
    scene.render.filepath = str(steps.FOLDER / "jobs") + "/"
    bpy.context.preferences.view.render_display_type = "NONE"
    played = poses()

    for name, button, options in (
        ("all dynamics", bpy.ops.ptcache.bake_all, {}),
        ("rigid bodies", bake_button(bodies), {"bake": True}),
        ("cloth", bake_button(cloth), {"bake": True}),
        ("viewport render", bpy.ops.render.opengl, {"animation": True}),
    ):
        for has_played in (True, False):
            scene.frame_set(1)
            if not has_played:
                scene.rigidbody_world.time_scale = 1
            yield 0.3
            assert worst((yield from run(button, **options)), played) < 1e-4, name
            assert worst(poses(), played) < 1e-4, name
            bpy.ops.ptcache.free_bake_all()
            assert worst(poses(), played) < 1e-4, name

    for kind in ("alembic", "usd"):
        if hasattr(bpy.types, f"WM_OT_{kind}_export"):  # Debian builds without USD
            options = {"start": 1, "end": FRAMES, "as_background_job": True}
            options = options if kind == "alembic" else {"export_animation": True}
            path = str(steps.FOLDER / f"shot.{'abc' if kind == 'alembic' else 'usdc'}")
            export = getattr(bpy.ops.wm, f"{kind}_export")
            seen = yield from run(lambda _: export(filepath=path, **options))  # noqa: B023
            assert max(worst(seen, played), worst(poses(), played)) < 1e-4, kind

    steps.ww.bake()
    edit = bpy.data.scenes.new("Edit")
    editor = edit.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strips.new_scene("Shot", scene, 1, 1)
    edit.frame_end, edit.render.filepath = FRAMES, scene.render.filepath
    edit.render.resolution_x, edit.render.resolution_y = 32, 18
    seen = yield from run(bpy.ops.render.render, animation=True, scene="Edit")
    assert worst(seen, played) < 1e-4
    assert steps.ww.free_bake.poll()


steps.drive(script())
