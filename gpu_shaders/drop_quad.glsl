/* `corner` is x and y within a quad, then the quad's number within the instance. */
int drop_number() { return gl_InstanceID * QUADS_AN_INSTANCE + int(corner.z); }

void draw_drop(int drop, vec3 position, vec3 velocity, float true_radius, float opacity)
{
  vec3 seen = to_view(position);
  float radius = max(true_radius, 0.8 * pixel_at(seen));
  vec3 motion = vec3(turned_to_view(velocity).xy, 0.0);
  float stretch = clamp(length(motion) * u_exposure / (2.0 * radius), 1.0, 4.0);
  vec3 offset = stretched(vec3(corner.xy, 0.0), motion, stretch) * radius;

  bool shows = float(drop) < u_drops && true_radius > 0.0;
  gl_Position = shows ? inputs.projection * vec4(seen + offset, 1.0) : nowhere();
  surface = vec4(corner.xy, 0.0, 0.0);
  shade = vec4(true_radius / radius, 0.0, 0.0, opacity * true_radius / radius);
}
