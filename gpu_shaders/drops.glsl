/* The packet or the piece that holds a drop, among so many. */
int holder_of(int drop, int count)
{
  int low = 0, high = count - 1;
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
