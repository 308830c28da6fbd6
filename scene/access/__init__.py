"""Typed reading and writing of Blender's data, the state of a scene, and what an effect is."""
