"""Every button and every subpanel, with translated data names and a unit scale of 0.01."""

import bpy

import steps
from steps import ww


def script():
    from bl_ext.user_default.waterworks.panels.base import EffectPanel

    view, scene = bpy.context.preferences.view, bpy.context.scene
    view.language = "de_DE"
    view.use_translate_interface = view.use_translate_new_dataname = True
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 150
    EffectPanel.section = lambda panel, layout, title: layout
    yield from steps.open_sidebar()
    assert bpy.app.translations.pgettext_data("Cube") != "Cube"
    steps.all_effects()
    snow, objects = bpy.context.object, bpy.data.objects
    bpy.ops.mesh.primitive_plane_add(location=(30, 0, 0))
    for obj, operator, arguments in (
        (bpy.context.object, ww.make_water, {}),
        (objects["Water"], ww.apply_preset, {"preset": "POOL"}),
        (snow, ww.use_crystal, {}),
        (objects["Jet"], ww.aim_at, {"target": "Slab"}),
        (objects["Jet"], ww.fire, {}),
        (objects["Slab"], ww.settle, {}),
        (objects["Slab"], ww.add_snow_cover, {}),
        (objects["Slab"], ww.bake, {}),
    ):
        steps.select(obj)
        assert operator(**arguments) == {"FINISHED"}
        yield from steps.redraw()
    scene.frame_set(150)
    assert abs(objects["Slab"].waterworks.floater.submerged - 0.5) < 0.03
    yield from steps.screenshot("german")
    for operator in (ww.free_bake, ww.bake_to_keyframes, ww.remove):
        assert operator() == {"FINISHED"}
        yield from steps.redraw()


steps.drive(script())
