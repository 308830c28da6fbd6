"""Floating bodies: hulls, water surfaces, and the motion of one in the other."""
