void main()
{
  if (is_dry(surface.xy, shade.xyz)) {
    discard;
  }
  colour = vec4(DEEP * u_tint, u_murk * u_opacity);
}
