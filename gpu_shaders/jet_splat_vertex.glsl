/* One instance is one stream's sheet. `corner` is the way round it, and the way out. */
void main()
{
  Splat point = splat_point(packet_at(gl_InstanceID), corner.x, corner.y, u_now);
  gl_Position = inputs.projection * vec4(to_view(point.position), 1.0);
  surface = vec4(turned_to_view(point.normal), 1.0 - 0.8 * corner.y * corner.y);
  shade = vec4(point.flow.z + 0.3 * point.flow.x, 0.0, 0.0, 0.7 * point.opacity);
}
