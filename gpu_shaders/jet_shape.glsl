/* physics/jet/arc.py and shape.py, line for line. */

struct Water {
  vec3 position;
  vec3 velocity;
  float radius;
  float opacity;
};

vec4 packet_texel(int index, int texel)
{
  int column = (index % PACKETS_A_ROW) * TEXELS + texel;
  return texelFetch(packet_table, ivec2(column, index / PACKETS_A_ROW), 0);
}

Packet packet_at(int index)
{
  vec4 t[TEXELS];
  for (int texel = 0; texel < TEXELS; texel++) {
    t[texel] = packet_texel(index, texel);
  }
  Packet p;
  FILL_PACKET
  return p;
}

/* The packet that holds a drop. The last texel ends with `first_drop`. */
int packet_of(int drop)
{
  int low = 0, high = int(u_packets) - 1;
  while (low < high) {
    int middle = (low + high + 1) / 2;
    if (packet_texel(middle, TEXELS - 1).w <= float(drop)) {
      low = middle;
    }
    else {
      high = middle - 1;
    }
  }
  return low;
}

vec2 coast(float rate, float time)
{
  float z = rate * time, q = 1.0 + z + z * z / 2.0;
  return vec2(time * (1.0 + z / 2.0) / q, (1.0 + z) / (q * q));
}

vec2 fall(float rate, float time)
{
  float z = rate * time, q = 1.0 + z + z * z / 2.0;
  return vec2(time * time * (1.0 + z) / (2.0 * q),
              time * (1.0 + z * (2.0 + z * (1.0 + z / 4.0))) / (q * q));
}

Water along_arc(Packet p, float age, float share, vec3 stray)
{
  vec3 launch = mix(p.velocity, p.velocity_end, share);
  float whole = min(age, p.breakup), broken = age - whole;
  vec2 a = coast(p.drag_launch, broken), b = fall(p.drag_fall, broken);
  vec3 through_air = launch + p.gravity * whole + stray * float(broken > 0.0) - p.wind;
  vec3 start = mix(p.origin, p.origin_end, share) + (launch + p.gravity * whole / 2.0) * whole;
  Water water;
  water.position = start + p.wind * broken + through_air * a.x + p.gravity * b.x;
  water.velocity = p.wind + through_air * a.y + p.gravity * b.y;
  water.radius = water.opacity = 0.0;
  return water;
}

vec2 over_life(float progress, int phase)
{
  int index = int(unit_range(progress) * float(CURVE_SAMPLES - 1) + 0.5);
  return texelFetch(curve_table, ivec2(index, phase), 0).xy;
}

float fade_at(Packet p, float age) { return unit_range((1.0 - age / p.lifetime) / FADE_SHARE); }

float height_over_hit(Packet p, vec3 position, float time)
{
  vec3 moved = p.hit_velocity * (time - p.birth - p.span / 2.0 - p.flight);
  return dot(position - p.hit_point - moved, p.hit_normal);
}

/* `along` runs from 0 to 1 over the part of the packet that is stream now. */
float stream_share(Packet p, float along)
{
  float elapsed = u_now - p.birth, oldest = min(p.flight, STREAM_END * p.breakup);
  return mix(unit_range((elapsed - oldest) / p.span), unit_range(elapsed / p.span), along);
}

Water stream_at(Packet p, float share)
{
  float left_at = p.birth + share * p.span, age = max(u_now - p.birth - share * p.span, 0.0);
  Water water = along_arc(p, age, share, vec3(0.0));
  float launch = length(mix(p.velocity, p.velocity_end, share));
  float width = min(sqrt(launch / (length(water.velocity) + 1e-6)), 1.4) * p.diameter / 2.0;
  float ripeness = age / p.breakup, growth = ripeness * (0.3 + 0.7 * ripeness);
  float bulge = dot(sin(TURN * fract(left_at * BULGE_RATES)), vec3(1.0));
  float pinch = unit_range((ripeness - 0.8) / (STREAM_END - 0.8));
  vec2 curves = over_life(age / (p.life + 1e-6), 0) * fade_at(p, age);
  water.position += sin(TURN * fract(left_at * WOBBLE_RATES)) * (0.35 * width * growth);
  water.radius = width * max(1.0 + 0.22 * growth * bulge, 0.0) * (1.0 - pinch * pinch) * curves.x;
  water.opacity = curves.y;
  return water;
}

Water splash_of(Packet p, Water landed, float age, vec3 direction, vec3 chance, float reach)
{
  float outward = chance.x, lift = chance.y;
  vec3 normal = p.hit_normal, relative = landed.velocity - p.hit_velocity;
  float agility = mix(SPLASH_FINE_SPEED, 1.0, 2.0 * landed.radius / p.drop_size);
  float impact = max(-dot(relative, normal), 0.0);
  float force = impact * (0.5 + 0.5 * p.splash) * agility;
  vec3 ring = direction_of(direction - normal * dot(direction, normal));
  bool skims = lift < SKIMMING;
  float into_water = float(int(p.kind) == WATER);
  vec3 thrown = ring * (force * (0.08 + 0.42 * outward * outward) * (1.0 - 0.4 * into_water)) +
                normal * (force * 0.45 * lift * lift * (1.2 - outward) * float(!skims)) +
                (relative + normal * impact) * ((0.15 + 0.5 * reach) * (1.0 - 0.6 * into_water));
  vec2 a = coast(SPLASH_DRAG, age), b = fall(SPLASH_DRAG / 2.0, age);
  float lasts = p.splash_time * (0.4 + 0.6 * reach) * (skims ? 0.5 : 1.0) + 1e-6;
  vec2 curves = over_life(age / lasts, 1);

  Water water;
  water.position = landed.position + p.hit_velocity * age + thrown * a.x + p.gravity * b.x;
  water.velocity = p.hit_velocity + thrown * a.y + p.gravity * b.y;
  water.radius = landed.radius * curves.x * (0.85 - 0.45 * outward);
  water.opacity = curves.y;
  float sunk = max(water.radius - height_over_hit(p, water.position, u_now), 0.0);
  water.position += normal * sunk;
  water.velocity -= normal * (min(dot(water.velocity, normal), 0.0) * float(sunk > 0.0));
  bool shows = int(p.kind) != MISS && chance.z < p.splash && age < lasts &&
               (skims || sunk < 0.02) && water.position.z > p.floor_height + water.radius;
  water.radius *= float(shows);
  return water;
}

Water drop_at(int drop)
{
  Packet p = packet_at(packet_of(drop));
  int rank = drop - int(p.first_drop), seed = 3 * int(p.seed);
  vec3 chance = random_vector(rank, seed), direction = 2.0 * random_vector(rank, seed + 1) - 1.0;
  float share = chance.x, jitter = chance.y, reach = chance.z;
  float smallness = pow(max((float(rank) + jitter) / p.main_drops, 1.0), SIZE_FALLOFF);
  float radius = p.drop_size * smallness * (0.425 + 0.15 * jitter);
  vec3 stray = direction_of(direction) * (p.scatter * reach * (1.0 - 0.5 * smallness));
  float born = p.birth + share * p.span, age = u_now - born;

  Water due = along_arc(p, p.flight, share, stray);
  float closing = max(dot(p.hit_velocity - due.velocity, p.hit_normal), 0.1);
  float gap = height_over_hit(p, due.position, born + p.flight);
  gap -= radius * float(int(p.kind) != MISS);
  float lands_at = p.flight + clamp(gap / closing, -p.flight, MAX_LATENESS * p.flight);

  float flown = clamp(age, 0.0, lands_at);
  Water water = along_arc(p, flown, share, stray);
  water.radius = radius * fade_at(p, flown);
  if (age > lands_at) {
    return splash_of(p, water, age - lands_at, direction, random_vector(rank, seed + 2), reach);
  }
  vec2 curves = over_life(flown / (p.life + 1e-6), 0);
  water.radius *= curves.x * unit_range((flown / p.breakup - DROPS_START) / (1.0 - DROPS_START));
  water.opacity = curves.y * fade_at(p, flown);
  return water;
}
