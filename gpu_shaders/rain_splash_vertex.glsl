/* A splash stands on the map of heights that viewport/roofs.py draws. */
void main()
{
  int drop = drop_number();
  Site site = site_of(drop / DROPLETS, u_time, u_eye, u_gaze);
  vec3 offset = site.place - u_roof_centre;
  vec2 place = vec2(dot(offset, u_roof_x), dot(offset, u_roof_y)) / u_roof_reach * 0.5 + 0.5;
  ivec2 texel = ivec2(clamp(place, 0.0, 0.9999) * vec2(textureSize(roof_heights, 0)));
  float rise = texelFetch(roof_heights, texel, 0).x - dot(offset, u_sky);
  Droplet droplet = rain_droplet(site, drop, site.place + u_sky * rise, vec3(0.0, 0.0, 1.0), u_size);
  draw_drop(drop, droplet.position, droplet.velocity, abs(rise) < 200.0 ? droplet.radius : 0.0, 0.6);
}
