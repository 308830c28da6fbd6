/* `corner` is x and y within a quad, then the quad's number within the instance. */
void main()
{
  int index = gl_InstanceID * QUADS_AN_INSTANCE + int(corner.z);
  Flake flake = flake_at(index);
  vec3 turned = tumbled(corner.x, corner.y, flake.turn * u_has_image, u_gaze);

  /* A flake under a pixel wide would shimmer, so it is drawn wider and fainter. */
  float size = max(flake.size, 1.5 * pixel_at(to_view(flake.position)));
  Streak streak = streaked(turned, flake.velocity, size, u_exposure, u_gaze);
  vec3 offset = streak.corner * size / 2.0;
  float opacity = flake.opacity * (flake.size / size) * (flake.size / size) / sqrt(streak.stretch);
  /* Far layers have enlarged flakes. With no haze or focus to soften them, they look like stars. */
  opacity *= u_softening;

  bool shows = float(index) < u_count && opacity > 0.002 && !is_sheltered(flake.position);
  gl_Position = shows ? inputs.projection * vec4(to_view(flake.position + offset), 1.0) : nowhere();
  surface = vec4(corner.xy, 0.0, 0.0);
  shade = vec4(streak.stretch > 2.0 ? 0.0 : 0.01 + fract(flake.size * 977.0), 0.0, 0.0, opacity);
}
