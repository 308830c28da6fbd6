"""Keeps the splash screen from covering the window."""

import bpy

bpy.context.preferences.view.show_splash = False
bpy.ops.wm.save_userpref()
