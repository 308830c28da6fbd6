/* Places are from `u_centre`, on the water's level. viewport/water.py says what the inputs are. */

#define DEEP 0.42 /* of its colour, that deep water scatters back. Fitted by eye */

/* Past the water's edge, or over the bottom of an open boat. For the water in a boat, the reverse. */
bool is_dry(vec2 rest, vec3 place)
{
  vec2 edge = abs(vec2(dot(u_edge_x, vec3(rest, 1.0)), dot(u_edge_y, vec3(rest, 1.0))));
  vec3 over = place - u_roof_centre;
  vec2 on_map = vec2(dot(over, u_roof_x), dot(over, u_roof_y)) / max(u_roof_reach, 1e-9);
  bool is_in_a_boat = u_roof_reach > 0.0 && max(abs(on_map.x), abs(on_map.y)) < 1.0;
  if (is_in_a_boat) {
    ivec2 texel = ivec2((on_map + 1.0) * 0.5 * vec2(textureSize(roof_heights, 0)));
    is_in_a_boat = texelFetch(roof_heights, texel, 0).x > dot(over, u_sky);
  }
  return max(edge.x, edge.y) > 0.5 || is_in_a_boat != (u_is_inside > 0.5);
}

/* A wave has three texels: its wave vector and phase, its orbit, and its part in breaking. */
vec3 wave_row(int wave, int texel) { return texelFetch(wave_table, ivec2(texel, wave), 0).xyz; }

/* What the land does to the water at one place. */
struct Ashore {
  float room, calm; /* as in a chart's site */
  float rise, depth, foam, air;
  vec2 shift;
};

Ashore ashore_at(vec2 rest, float grain)
{
  Ashore found;
  found.room = 1e9;
  found.calm = found.depth = 1.0;
  found.rise = found.foam = found.air = 0.0;
  found.shift = vec2(0.0);
#ifdef HAS_A_COAST
  vec3 place = vec3(rest + u_centre.xy, 0.0);
  Site site = site_at(chart_table, u_level, place);
  Surf surf = surf_at(place, site, grain, uniform_sea());
  found.room = site.room;
  found.calm = site.calm;
  found.rise = surf.surface - u_level;
  found.depth = surf.surface - site.bed;
  found.foam = surf.foam;
  found.air = surf.air;
  found.shift = surf.shift.xy;
#endif
  return found;
}

/* The share of an open sea's wave that is left there. */
float left_by_land(Ashore land, int wave)
{
#ifdef HAS_A_COAST
  return open_share(land.room, texelFetch(wave_table, ivec2(0, wave), 0).w) * land.calm;
#else
  return 1.0;
#endif
}
