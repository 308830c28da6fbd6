"""The nodes of falling snow and rain, and of settled snow."""
