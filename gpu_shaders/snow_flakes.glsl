Flake flake_at(int index) { return flake_of(uniform_layer(), index, u_loop_time > 0.0); }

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
