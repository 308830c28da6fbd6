/* A ball of glass. One too small to show its glint is plain white, as mist is. */
void main()
{
  float out_to = dot(surface.xy, surface.xy);
  float glint = 1.0 - smoothstep(0.15, 0.5, distance(surface.xy, vec2(-0.28, 0.4)));
  float white = clamp(glint + 0.8 * out_to * out_to + 1.5 * (1.0 - shade.x), 0.0, 1.0);
  float inside = 1.0 - smoothstep(0.75, 1.0, out_to);
  vec3 body = u_tint * u_tint * (0.75 - 0.25 * surface.y);
  colour = vec4(mix(body, vec3(1.0), white), shade.w * inside * mix(0.55, 0.9, white));
}
