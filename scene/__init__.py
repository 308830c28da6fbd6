"""Blender data to arrays and back. Nothing here knows of the interface. Start at shot/table.py."""
