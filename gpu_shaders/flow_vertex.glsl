/* A quad for each cell of physics/flow/frames.py, and then a strip of them for each fall.
   It passes on x, y, depth and foam, and then the flow and the slope. */

float flow_number(int index)
{
  return texelFetch(flow_table, ivec2((index >> 2) & 1023, index >> 12), 0)[index & 3];
}

int whole_number(int index) { return int(flow_number(index)); }

/* `within` may run on into the next tiles. */
float plane_at(int plane, int tile, ivec2 within)
{
  int side = within.x / TILE + 2 * (within.y / TILE);
  tile = side > 0 ? whole_number(HEAD_SIZE + tile * TILE_SIZE + TILE_Y + side) : tile;
  int row = (plane * whole_number(HEAD_TILES) + tile) * TILE + within.x % TILE;
  return flow_number(whole_number(HEAD_FIRST_CELL) + row * TILE + within.y % TILE);
}

/* With its standing wave. */
float height_at(int tile, ivec2 within, float cell)
{
  int white = int(plane_at(PLANE_WHITE, tile, within)) / FLAG_LEVELS;
  float root = float(white / WHITE_LEVELS % WHITE_LEVELS) / float(WHITE_LEVELS - 2);
  float sine = 2.0 * float(white % WHITE_LEVELS) / float(WHITE_LEVELS - 2) - 1.0;
  return plane_at(PLANE_LEVEL, tile, within) + 0.7 * root * root * HIGHEST_WAVE * cell * sine;
}

void main()
{
  int quad = gl_InstanceID * QUADS_AN_INSTANCE + int(corner.z);
  int cells = whole_number(HEAD_TILES) * TILE * TILE;
  float cell = flow_number(HEAD_CELL);
  vec3 place = vec3(0.0);
  bool is_shown = false;
  surface = vec4(0.0);
  shade = vec4(0.0);
  if (quad < cells) {
    int tile = quad / (TILE * TILE), slot = HEAD_SIZE + tile * TILE_SIZE;
    ivec2 within = ivec2(quad / TILE % TILE, quad % TILE);
    int flags = int(plane_at(PLANE_WHITE, tile, within));
    is_shown = (flags & (SHOWN_BIT | MERGED_BIT)) == SHOWN_BIT;
    within += ivec2(0.5 * corner.xy + 0.5);
    vec2 first = vec2(flow_number(slot + TILE_X), flow_number(slot + TILE_Y)) * float(TILE);
    place = vec3((first + vec2(within) + 0.5) * cell, height_at(tile, within, cell));
    vec2 slope = vec2(height_at(tile, within + ivec2(1, 0), cell),
                      height_at(tile, within + ivec2(0, 1), cell));
    slope = (slope - place.z) / cell;
    slope *= step(abs(slope), vec2(1.5)); /* a steeper one is to a cell that has no water */
    int flow = int(plane_at(PLANE_FLOW, tile, within));
    vec2 steps = vec2(float(flow / FLOW_LEVELS), float(flow % FLOW_LEVELS));
    int foam = int(plane_at(PLANE_WHITE, tile, within)) / FLAG_LEVELS / WHITE_LEVELS / WHITE_LEVELS;
    float depth = max(place.z - plane_at(PLANE_BED, tile, within), 0.0);
    surface = vec4(place.xy, depth, float(foam) / float(WHITE_LEVELS - 2));
    shade = vec4((steps - 0.5 * float(FLOW_LEVELS)) * FLOW_STEP, slope);
    place.z += channel_at(FIRST_RIPPLE, place.xy).x * min(depth / (0.2 * cell), 1.0);
  }
  else {
    int lip = (quad - cells) / QUADS_A_FALL, row = whole_number(HEAD_FIRST_FALL) + lip * FALL_SIZE;
    is_shown = lip < whole_number(HEAD_FALLS);
    row = is_shown ? row : 0;
    vec2 velocity = vec2(flow_number(row + FALL_U), flow_number(row + FALL_V));
    float down = (float((quad - cells) % QUADS_A_FALL) + 0.5 * corner.y + 0.5) / float(QUADS_A_FALL);
    float drop = flow_number(row + FALL_DROP), speed = length(velocity) + 1e-6;
    float age = down * sqrt(2.0 * abs(drop) / flow_number(HEAD_GRAVITY));
    vec2 side = vec2(velocity.y, -velocity.x) / speed * (0.6 * flow_number(row + FALL_WIDTH));
    vec2 start = vec2(flow_number(row + FALL_X), flow_number(row + FALL_Y)) + side * corner.x;
    vec2 thrown = velocity * (age - 0.6 * cell / speed * (1.0 - down));
    place = vec3(start + thrown, flow_number(row + FALL_Z) - drop * down * down);
    surface = vec4(start + velocity * age, 0.3, min(flow_number(row + FALL_FOAM) + down, 0.9));
    shade = vec4(velocity, 0.0, 0.0);
  }
  gl_Position = is_shown ? inputs.projection * vec4(to_view(place), 1.0) : nowhere();
}
