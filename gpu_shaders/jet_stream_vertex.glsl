/* One instance is one packet's piece of tube. `corner` is a cosine, a sine, and the way along. */
void main()
{
  Packet p = packet_at(gl_InstanceID);
  float share = stream_share(p, corner.z, u_now);
  Ring ring = stream_ring(p, share, u_now, curve_table);
  Water water = ring.water;

  /* A swung nozzle lays the stream across the way that the water moves. */
  vec3 swept = p.origin_end - p.origin + (p.velocity_end - p.velocity) * ring.age;
  vec3 tangent = direction_of(turned_to_view(water.velocity * p.span - swept));
  vec3 seen = to_view(water.position);
  vec3 to_eye = inputs.projection[3][3] > 0.5 ? vec3(0.0, 0.0, 1.0) : direction_of(-seen);
  vec3 side = direction_of(cross(tangent, to_eye + vec3(1e-4, 2e-4, 0.0)));
  vec3 normal = side * corner.x + cross(side, tangent) * corner.y;

  float radius = max(water.radius, 0.6 * pixel_at(seen));
  gl_Position = inputs.projection * vec4(seen + normal * radius, 1.0);
  surface = vec4(normal, corner.y);
  shade = vec4(p.birth + share * p.span, 0.0, 0.0, water.opacity * water.radius / radius);
}
