"""Jets: packets of water, their arcs, and the stream and drops that they stand for."""
