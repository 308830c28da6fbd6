"""The nodes and the material of every water's surface, and of its spray."""
