"""A river settles while the interface goes on. Esc stops that, and a button takes it up again."""

import bpy

import steps


def is_settling():
    return bool(steps.viewport()["window"].modal_operators)


def script():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=200, rotation=(0, 0.02, 0))
    ground = bpy.context.object
    bpy.ops.curve.primitive_nurbs_path_add(radius=45)
    curve = bpy.context.object
    yield from steps.open_sidebar()
    yield from steps.screenshot("ground")
    yield from steps.xdotool("mousemove", 200, 600)
    steps.select(ground, curve)
    steps.ww.add_river()
    yield from steps.until(is_settling)
    yield from steps.xdotool("key", "Escape")
    yield from steps.until(lambda: not is_settling(), patience=10)
    yield 1
    assert not is_settling(), "It stays stopped"
    steps.ww.settle_flow("INVOKE_DEFAULT")
    assert is_settling()
    yield from steps.until(lambda: not is_settling())
    yield from steps.play_to(5)
    yield from steps.screenshot("river")
    steps.select(curve)
    curve.location.y = 2
    yield from steps.until(is_settling)
    yield from steps.screenshot("settling")


steps.drive(script())
