/* `corner` is x and y within a quad, then the quad's number within the instance. */
void main()
{
  int drop = gl_InstanceID * QUADS_AN_INSTANCE + int(corner.z);
  Water water = drop_at(min(drop, int(u_drops) - 1));
  vec3 seen = to_view(water.position);
  float radius = max(water.radius, 0.8 * pixel_at(seen));
  vec3 motion = vec3(turned_to_view(water.velocity).xy, 0.0);
  float stretch = clamp(length(motion) * u_exposure / (2.0 * radius), 1.0, 4.0);
  vec3 offset = stretched(vec3(corner.xy, 0.0), motion, stretch) * radius;

  bool shows = float(drop) < u_drops && water.radius > 0.0;
  gl_Position = shows ? inputs.projection * vec4(seen + offset, 1.0) : nowhere();
  surface = vec4(corner.xy, 0.0, 0.0);
  shade = vec4(water.radius / radius, 0.0, 0.0, water.opacity * water.radius / radius);
}
