/* physics/snow/flakes.py, line for line. */

struct Flake {
  vec3 position;
  vec3 velocity;
  float size;
  float opacity;
  float turn;
};

Flake flake_at(int index)
{
  int seed = int(u_seed);
  vec3 home = random_vector(index, seed), traits = random_vector(index, seed + 1);
  vec3 phases = random_vector(index, seed + 2);
  float reach = u_box.x, chance = traits.x, opacity = u_look.y;

  float back = float(u_loop_time > 0.0 && u_loop_share > traits.z);
  float time = u_time - back * u_loop_time;
  if (u_loop_time > 0.0) {
    float apart = abs(fract(u_loop_share - traits.z + 0.5) - 0.5);
    opacity *= unit_range(apart * u_loop_time / RENEWAL);
  }

  vec3 powers = vec3(1.0, chance, chance * chance), down = vec3(0.0, 0.0, -1.0);
  vec3 gust = time * GUST_RATES, gust_reach = u_gusts * GUST_REACH;
  vec3 moved = u_drift - back * u_loop_drift + gust_reach * sin(gust);
  moved += down * dot(powers, u_fallen - back * u_loop_fallen);
  vec3 velocity = u_wind + down * dot(powers, u_fall) + gust_reach * GUST_RATES * cos(gust);

  vec3 centre = u_eye + u_gaze * u_box.y;
  vec3 offset = fract(home + (moved - centre) / (2.0 * reach)) * 2.0 - 1.0;
  vec3 position = centre + offset * reach, edge = abs(offset);
  opacity *= unit_range((1.0 - max(edge.x, max(edge.y, edge.z))) / EDGE_FADE);

  vec3 swirl = position.yzx * SWIRL_WAVES + time * SWIRL_RATES;
  vec3 swirl_rate = velocity.yzx * SWIRL_WAVES + SWIRL_RATES;
  float swirl_reach = min(u_gusts * SWIRL_REACH, MAX_SWIRL);
  vec3 sway_rate = (0.6 + 0.8 * phases.z) * FLUTTER_RATES, sway_reach = u_flutter * FLUTTER_REACH;
  vec3 sway = TURN * phases + time * sway_rate;

  Flake flake;
  flake.position = position + swirl_reach * sin(swirl) + sway_reach * sin(sway);
  flake.velocity = velocity + swirl_reach * swirl_rate * cos(swirl);
  flake.velocity += sway_reach * sway_rate * cos(sway);
  opacity *= unit_range(distance(flake.position, u_eye) / max(u_box.z * 0.7, LENS_FADE) - 1.0);
  flake.opacity = opacity * unit_range((u_intensity * 1.05 - traits.y) * 20.0);
  flake.size = u_size * u_look.x * (1.0 + u_size_variation * (2.4 * chance * chance - 0.8));
  flake.turn = TURN * (phases.x * float(u_tumble > 0.0) + (phases.y * 2.0 - 1.0) * u_tumble * time);
  return flake;
}

/* viewport/roofs.py draws the heights, along the way to the sky. */
bool is_sheltered(vec3 position)
{
  if (u_roof_reach <= 0.0) {
    return false;
  }
  vec3 offset = position - u_roof_centre;
  vec2 place = vec2(dot(offset, u_roof_x), dot(offset, u_roof_y)) / u_roof_reach * 0.5 + 0.5;
  ivec2 texel = ivec2(clamp(place, 0.0, 0.9999) * vec2(textureSize(roof_heights, 0)));
  return dot(offset, u_sky) < texelFetch(roof_heights, texel, 0).x;
}
