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

/* The numbers of physics/water/field.py, at four to a texel. */
float number_at(int index)
{
  return texelFetch(field_table, ivec2((index >> 2) & 1023, index >> 12), 0)[index & 3];
}

/* The sum of one channel's tiles, and its slope along x and y. A quadratic spline has no creases. */
vec3 channel_at(int first_slot, vec2 place)
{
  vec3 total = vec3(0.0);
  for (int slot = first_slot; slot < first_slot + MAX_TILES * SLOT; slot += SLOT) {
    float cell = number_at(slot + SLOT_CELL);
    if (cell == 0.0) {
      break;
    }
    vec2 origin = vec2(number_at(slot + SLOT_X), number_at(slot + SLOT_Y));
    vec2 at = (place + (u_centre.xy - origin)) / cell, nearest = floor(at + 0.5);
    vec2 count = vec2(number_at(slot + SLOT_COLUMNS), number_at(slot + SLOT_ROWS));
    if (min(nearest.x, nearest.y) < 1.0 || nearest.x > count.x - 2.0 || nearest.y > count.y - 2.0) {
      continue;
    }
    vec2 off = at - nearest, before = 0.5 - off, after = 0.5 + off;
    vec3 along_x = vec3(0.5 * before.x * before.x, 0.75 - off.x * off.x, 0.5 * after.x * after.x);
    vec3 along_y = vec3(0.5 * before.y * before.y, 0.75 - off.y * off.y, 0.5 * after.y * after.y);
    vec3 rise_x = vec3(-before.x, -2.0 * off.x, after.x) / cell;
    vec3 rise_y = vec3(-before.y, -2.0 * off.y, after.y) / cell;
    int index = int(number_at(slot + SLOT_FIRST_CELL)) + int(nearest.y);
    for (int column = 0; column < 3; column++) {
      int middle = index + (int(nearest.x) + column - 1) * int(count.y);
      vec3 cells = vec3(number_at(middle - 1), number_at(middle), number_at(middle + 1));
      float value = dot(cells, along_y);
      total += vec3(along_x[column] * value, rise_x[column] * value,
                    along_x[column] * dot(cells, rise_y));
    }
  }
  return total;
}
