/* Rings round the place that is nearest to the eye, which widen with their distance from it. */
void main()
{
  float nearest = u_rings.x, growth = u_rings.y, across = 2.0 * corner.x - 1.0;
  float radius = nearest * (exp(corner.y * growth) - 1.0), cell = (radius + nearest) * u_rings.z;
  radius = corner.y > 0.9999 ? max(radius, u_centre.z) : radius;
  /* Sectors are closest together where the view looks. */
  vec2 ahead = -vec2(inputs.view[0][2], inputs.view[1][2]);
  float angle = atan(ahead.y, ahead.x + 1e-6) + 3.14159265 * across * (0.4 + 0.6 * across * across);
  vec3 rest = vec3(radius * cos(angle), radius * sin(angle), 0.0), place = rest;
  Ashore land = ashore_at(rest.xy, cell);
  for (int index = 0; index < int(u_waves); index++) {
    vec3 wave = wave_row(index, 0);
    float share = unit_range(2.5 / (length(wave.xy) * cell) - 1.0); /* all from five cells long */
    if (share == 0.0) {
      break; /* they come longest first */
    }
    float is_felt = texelFetch(wave_table, ivec2(1, index), 0).w; /* wavelets are only shaded */
    place += gerstner(rest, wave, wave_row(index, 1)) * (share * is_felt * left_by_land(land, index));
  }
  place.z += channel_at(FIRST_RIPPLE, rest.xy).x + land.rise;

  /* A veil is moved back along the line of sight, and so covers only what is further off. */
  vec3 seen = to_view(place);
  vec3 sight = inputs.projection[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : direction_of(seen);
  float back = (float(gl_InstanceID) + 0.5) / float(VEILS) * u_seen_depth;
  gl_Position = inputs.projection * vec4(seen + sight * back, 1.0);
  if (gl_Position.w > 0.0) { /* it goes on past Clip End, and a veil stays behind it even there */
    float behind = u_seen_depth > 0.0 ? 2e-6 : 0.0;
    gl_Position.z = min(gl_Position.z, 0.999996 * gl_Position.w) + behind * gl_Position.w;
  }
  surface = vec4(rest.xy, 0.0, 0.0);
  shade = vec4(place, 0.0);
}
