"""Water surfaces, and what bodies and jets ask of them."""
