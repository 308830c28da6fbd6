/* A soft, ragged clump, as in renders. shade.x picks its outline, and is 0 for a streak. */
void main()
{
  float pixel = max(length(dFdx(surface.xy)), length(dFdy(surface.xy)));
  vec2 waves = sin(2.9 * surface.xy + vec2(40.0, 71.0) * shade.x + 1.7 * surface.yx);
  float height = shade.x > 0.0 ? abs(surface.y) * clamp(1.0 - pixel, 0.0, 1.0) : 0.0;
  float inside = 1.0 - length(surface.xy) - height * (0.4 + 0.3 * waves.x * waves.y);
  float solid = clamp((inside + 0.5 * pixel) / (pixel + 0.7 * height), 0.0, 1.0);
  vec4 clump = vec4(0.92, 0.95, 1.0, solid);
  colour = mix(clump, texture(flake_image, surface.xy * 0.5 + 0.5), u_has_image);
  colour.a *= shade.w;
}
