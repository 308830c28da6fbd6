Water drop_at(int drop)
{
  int index = holder_of(drop, int(u_packets));
  return drop_water(packet_at(index), drop - int(first_drop_of(index)), u_now, curve_table);
}
