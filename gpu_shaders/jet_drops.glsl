/* The packet that holds a drop. */
int packet_of(int drop)
{
  int low = 0, high = int(u_packets) - 1;
  while (low < high) {
    int middle = (low + high + 1) / 2;
    if (first_drop_of(middle) <= float(drop)) {
      low = middle;
    }
    else {
      high = middle - 1;
    }
  }
  return low;
}

Water drop_at(int drop)
{
  int index = packet_of(drop);
  return drop_water(packet_at(index), drop - int(first_drop_of(index)), u_now, curve_table);
}
