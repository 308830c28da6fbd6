"""Water and floating bodies in a scene, and the rig that pushes rigid bodies."""
