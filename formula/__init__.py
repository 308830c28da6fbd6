"""Per-point maths as typed expressions, written once for numpy, shaders and nodes."""
