"""Snowfall and snow cover in a scene."""
