/* Water under a fair sky, whatever the scene's lights. Colours and sizes are fitted by eye. */

void main()
{
  vec2 rest = surface.xy, step_x = dFdx(rest), step_y = dFdy(rest);
  float pixel = sqrt(length(step_x) * length(step_y));
  Ashore land = ashore_at(rest, pixel);
  vec2 rises = vec2(dFdx(land.rise), dFdy(land.rise));
  if (is_dry(rest, shade.xyz) || land.depth < 0.0) {
    discard;
  }
  vec3 body = DEEP * u_tint;

  /* The waves that are too short for this pixel blur what it mirrors. */
  vec3 breaking = vec3(0.0), stretch = vec3(1.0, 0.0, 1.0);
  vec2 slope = vec2(0.0);
  float unseen = 0.0;
  for (int index = 0; index < int(u_waves); index++) {
    vec3 wave = wave_row(index, 0), orbit = wave_row(index, 1), breaks = wave_row(index, 2);
    float turn = length(vec2(dot(wave.xy, step_x), dot(wave.xy, step_y))); /* rad in a pixel */
    float share = unit_range(2.0 - 0.8 * turn), angle = dot(wave, vec3(rest, 1.0));
    orbit *= left_by_land(land, index);
    breaks *= left_by_land(land, index);
    unseen += 0.5 * (1.0 - share * share) * orbit.z * orbit.z * dot(wave.xy, wave.xy);
    float sine = sin(angle) * share, cosine = cos(angle) * share;
    slope -= wave.xy * (orbit.z * sine);
    stretch += vec3(orbit.x * wave.x, orbit.x * wave.y, orbit.y * wave.y) * cosine;
    breaking += vec3(breaks.x * cosine, breaks.y * sine, 0.5 * breaks.x * breaks.x * share * share);
  }
  slope = vec2(stretch.z * slope.x - stretch.y * slope.y, stretch.x * slope.y - stretch.y * slope.x);
  slope /= max(stretch.x * stretch.z - stretch.y * stretch.y, 0.3);
  float turned = step_x.x * step_y.y - step_x.y * step_y.x;
  slope += (rises.x * vec2(step_y.y, -step_y.x) + rises.y * vec2(-step_x.y, step_x.x)) / (turned + 1e-20);
  vec2 ripple = channel_at(FIRST_RIPPLE, rest).yz;
  vec3 normal = normalize(vec3(-slope - ripple, 1.0));

  mat3 to_world = transpose(mat3(inputs.view[0].xyz, inputs.view[1].xyz, inputs.view[2].xyz));
  vec3 sight = inputs.projection[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : to_view(shade.xyz);
  sight = normalize(to_world * sight);
  float blur = sqrt(unseen), facing = max(-dot(sight, normal), 0.0) + 1.1 * blur;
  float mirrored = 0.035 + 0.965 * pow(1.0 - min(facing, 1.0), 5.0);
  vec3 way = reflect(sight, normal), lit = sky_toward(vec3(way.xy, abs(way.z)), blur) * mirrored;
  /* Slopes that face the sun are lighter, and light comes through thin crests. */
  float sunny = unit_range(0.35 + dot(1.6 * normal.xy - 4.0 * ripple, vec2(0.55, 0.83)));
  float thin = unit_range(1.0 - stretch.x * stretch.z) * unit_range(facing);
  float cover = mirrored + 0.3 * (1.0 - mirrored);
  lit += (body * 2.4 * sunny + vec3(0.0, 0.2, 0.16) * thin) * (cover - mirrored);
  if (u_is_under > 0.5) { /* from below, through Snell's window */
    cover = 0.85;
    lit = cover * mix(2.0 * body, vec3(0.5, 0.7, 0.85), smoothstep(0.6, 0.72, dot(sight, normal)));
  }
  float amount = max(channel_at(FIRST_FOAM, rest).x, whitecap_foam(breaking, u_weather));
  amount = max(amount, land.foam);
  float foam = amount > 0.0 ? foam_cover(min(amount, 1.0), rest + u_drift.xy - land.shift, pixel) : 0.0;
  lit += vec3(0.05, 0.16, 0.17) * unit_range(0.5 * amount + 1.5 * channel_at(FIRST_AIR, rest).x + 0.5 * land.air);
  lit = mix(lit, vec3(0.8, 0.84, 0.85) * (0.75 + 0.35 * sunny), foam);
  float haze = 0.55 * (1.0 - exp(-length(rest) / (u_rings.x * 90.0 + 300.0)));
  lit = mix(lit, vec3(0.55, 0.65, 0.76), haze);
  cover = mix(mix(cover, 1.0, foam), 1.0, haze);
  colour = vec4(min(lit / cover, 1.0), max(cover, min(lit.g, 1.0)) * u_opacity);
}
