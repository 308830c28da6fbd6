"""Keeps the splash screen from covering the window, and drawing without a GPU quick."""

import bpy

bpy.context.preferences.view.show_splash = False
bpy.context.preferences.system.viewport_aa = "OFF"
bpy.context.preferences.system.use_overlay_smooth_wire = False
bpy.ops.wm.save_userpref()
