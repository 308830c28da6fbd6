float unit_range(float value) { return clamp(value, 0.0, 1.0); }

vec3 direction_of(vec3 value) { return value / max(length(value), 1e-15); }

uint rotated(uint word, uint bits) { return (word << bits) | (word >> (32u - bits)); }

/* formula/hashing.py */
float random_share(int index, int seed, uint axis)
{
  uint start = 0xdeadbeefu + 25u;
  uint a = start + uint(seed), b = start + uint(index), c = start + axis;
  c = (c ^ b) - rotated(b, 14u);
  a = (a ^ c) - rotated(c, 11u);
  b = (b ^ a) - rotated(a, 25u);
  c = (c ^ b) - rotated(b, 16u);
  a = (a ^ c) - rotated(c, 4u);
  b = (b ^ a) - rotated(a, 14u);
  c = (c ^ b) - rotated(b, 24u);
  return float(c) / 4294967296.0;
}

vec3 random_vector(int index, int seed)
{
  return vec3(random_share(index, seed, 0u), random_share(index, seed, 1u),
              random_share(index, seed, 2u));
}

/* A table's rows are a texture's texels, line after line. */
vec3 table_row(sampler2D table, int row)
{
  int width = textureSize(table, 0).x;
  int line = int((float(row) + 0.5) / float(width)); /* dividing integers is slow */
  return texelFetch(table, ivec2(row - line * width, line), 0).xyz;
}

vec3 to_view(vec3 position) { return (inputs.view * vec4(position, 1.0)).xyz; }

vec3 turned_to_view(vec3 direction) { return (inputs.view * vec4(direction, 0.0)).xyz; }

/* The width in metres of a pixel, at a point in view space. */
float pixel_at(vec3 seen) { return u_pixel * abs((inputs.projection * vec4(seen, 1.0)).w); }

/* Outside the view, where a whole quad is dropped. */
vec4 nowhere() { return vec4(2.0, 2.0, 2.0, 1.0); }
