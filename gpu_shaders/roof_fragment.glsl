void main() { colour = vec4(surface.z, 0.0, 0.0, 1.0); }
