"""Vessels: waters from Fill that keep a volume, and pour."""
