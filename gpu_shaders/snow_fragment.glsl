void main()
{
  float out_to = length(surface.xy);
  float pixel = max(length(dFdx(surface.xy)), length(dFdy(surface.xy)));
  vec4 disc = vec4(0.95, 0.97, 1.0, clamp((1.0 - out_to) / pixel + 0.5, 0.0, 1.0));
  colour = mix(disc, texture(flake_image, surface.xy * 0.5 + 0.5), u_has_image);
  colour.a *= shade.w;
}
