/* Flowing water under a fair sky, whatever the scene's lights. Fitted by eye. */

void main()
{
  vec2 place = surface.xy, flow = shade.xy, slope = shade.zw;
  float size = u_drift.x, period = 2.0 * sqrt(size), foam = 0.0;
  float pixel = sqrt(length(dFdx(place)) * length(dFdy(place)));
  float amount = min(surface.w + channel_at(FIRST_FOAM, place).x, 1.0);
  float rough = min(0.05 + 0.14 * length(flow) + 0.4 * amount, 0.6) * unit_range(1.5 - pixel / size);
  /* Two copies of the wavelets and the foam ride the flow by turns. */
  for (int copy = 0; copy < 2; copy++) {
    float phase = fract(u_seconds / period + 0.5 * float(copy));
    float weight = 1.0 - abs(2.0 * phase - 1.0);
    vec2 at = place - flow * ((phase - 0.5) * period) + 17.3 * float(copy);
    vec2 turned = vec2(0.8 * at.x - 0.6 * at.y, 0.6 * at.x + 0.8 * at.y) / size;
    slope += weight * rough * (vec2(lattice_noise(turned), lattice_noise(at / size + 9.0)) - 0.5);
    foam += amount > 0.0 ? weight * foam_cover(amount, at, pixel) : 0.0;
  }
  vec3 normal = normalize(vec3(-slope - channel_at(FIRST_RIPPLE, place).yz, 1.0));
  mat3 to_world = transpose(mat3(inputs.view[0].xyz, inputs.view[1].xyz, inputs.view[2].xyz));
  vec3 sight = inputs.projection[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : to_view(vec3(place, u_level));
  sight = normalize(to_world * sight);
  float mirrored = 0.06 + 0.7 * pow(1.0 - min(abs(dot(sight, normal)), 1.0), 5.0);
  vec3 way = reflect(sight, normal), lit = sky_toward(vec3(way.xy, abs(way.z)), 0.08) * mirrored;
  float sunny = unit_range(0.45 + dot(2.2 * normal.xy, vec2(0.55, 0.83)));
  float murk = (1.0 - 0.65 * exp(-surface.z * (2.0 * u_turbidity + 1.5))) * (1.0 - mirrored);
  lit += (u_tint + vec3(0.0, 0.05, 0.09) + vec3(0.1, 0.2, 0.2) * amount) * (2.0 * sunny * murk);
  lit = mix(lit, vec3(0.8, 0.84, 0.85) * (0.75 + 0.35 * sunny), foam);
  float cover = mix(mirrored + murk, 1.0, foam);
  colour = vec4(min(lit / cover, 1.0), cover * u_opacity);
}
