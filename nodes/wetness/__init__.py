"""The nodes and the material of a wet film."""
