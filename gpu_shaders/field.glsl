/* Reads a water's ripples, foam and air. Places are from `u_centre`. */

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
