/* Glass in brief: a clear middle, a bright rim, and glints that travel with the water. */
void main()
{
  float facing = surface.w;
  if (facing < 0.0) {
    discard;
  }
  vec3 normal = normalize(surface.xyz);
  float ripple = sin(shade.x * 410.0 + 3.0 * normal.x) * sin(shade.x * 157.0 + 2.0 * normal.y);
  float lit = dot(normal, vec3(-0.35, 0.65, 0.67));
  float glint = smoothstep(0.62, 0.95, lit + 0.14 * ripple);
  float rim = (1.0 - facing) * (1.0 - facing);
  float white = clamp(glint + rim + 0.12 * ripple, 0.0, 1.0);
  vec3 body = u_tint * u_tint * (0.62 + 0.3 * normal.y);
  colour = vec4(mix(body, vec3(1.0), white), shade.w * mix(0.62, 0.95, white));
}
