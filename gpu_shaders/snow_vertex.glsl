/* `corner` is x and y within a quad, then the quad's number within the instance. */
void main()
{
  int index = gl_InstanceID * QUADS_AN_INSTANCE + int(corner.z);
  Flake flake = flake_at(index);

  /* As nodes/snow.py turns its quads. */
  vec3 right = direction_of(cross(u_gaze, vec3(0.0, 1e-4, 1.0))), up = cross(right, u_gaze);
  float turn = flake.turn * u_has_image;
  float x = corner.x * (0.4 + 0.6 * abs(cos(0.7 * turn))), y = corner.y;
  vec3 offset = right * (x * cos(turn) - y * sin(turn)) + up * (x * sin(turn) + y * cos(turn));

  /* A flake under a pixel wide would shimmer, so it is drawn wider and fainter. */
  float size = max(flake.size, 1.5 * pixel_at(to_view(flake.position)));
  vec3 across = flake.velocity - u_gaze * dot(flake.velocity, u_gaze);
  float stretch = max(length(across) * u_exposure / size, 1.0);
  offset = stretched(offset, direction_of(across), stretch) * size / 2.0;
  float opacity = flake.opacity * (flake.size / size) * (flake.size / size) / sqrt(stretch);

  bool shows = float(index) < u_count && opacity > 0.002 && !is_sheltered(flake.position);
  gl_Position = shows ? inputs.projection * vec4(to_view(flake.position + offset), 1.0) : nowhere();
  surface = vec4(corner.xy, 0.0, 0.0);
  shade = vec4(0.0, 0.0, 0.0, opacity);
}
