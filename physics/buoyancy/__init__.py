"""Floating bodies: hulls, and their motion in water."""
