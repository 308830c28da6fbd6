"""Ripples, foam and splashes: each water's answer to what touches it."""
