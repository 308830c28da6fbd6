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

  if (length(p.across) > 0.0) { /* the near half of the tube is laid flat, as a strip of a sheet */
    vec3 place = on_the_strip(p, ring, corner.x);
    vec3 flat_normal = direction_of(turned_to_view(cross(p.across, water.velocity)));
    flat_normal *= sign(dot(flat_normal, to_eye));
    float streak = sin(61.0 * dot(place, direction_of(p.across)) + 3.0 * sin(9.0 * ring.left_at));
    gl_Position = inputs.projection * vec4(to_view(place), 1.0);
    surface = vec4(flat_normal + 0.2 * streak, corner.y < -1e-3 ? -1e3 : 0.8 - 0.35 * ring.froth);
    shade = vec4(0.2 * ring.left_at + 0.004 * streak, 0.0, 0.0, water.opacity);
  }
}
