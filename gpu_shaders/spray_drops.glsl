/* A piece's lumps come first, and then its drops. */
Droplet drop_at(int drop)
{
  int index = holder_of(drop, int(u_pieces));
  Piece piece = piece_at(index);
  int rank = drop - int(first_drop_of(index)), lumps = int(piece.lumps);
  return droplet(piece, rank < lumps ? rank : rank - lumps, rank < lumps);
}
