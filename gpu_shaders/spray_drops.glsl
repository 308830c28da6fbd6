/* The dots that stand for a piece's surface come first, and then its drops. */
Droplet drop_at(int drop)
{
  int index = holder_of(drop, int(u_pieces));
  Piece piece = piece_at(index);
  int rank = drop - int(first_drop_of(index)), dots = int(piece.dots);
  if (rank < dots) {
    return surface_dot(piece, rank);
  }
  return droplet(piece, rank - dots);
}
