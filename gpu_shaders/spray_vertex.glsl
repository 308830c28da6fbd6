void main()
{
  int drop = drop_number();
  Droplet water = drop_at(min(drop, int(u_drops) - 1));
  draw_drop(drop, water.position, water.velocity, water.radius, 0.8);
}
