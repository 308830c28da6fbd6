"""The viewport's GLSL, and how it is put together into programs."""
