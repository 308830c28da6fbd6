"""Wet surfaces in a scene."""
