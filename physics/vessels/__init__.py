"""Liquid in a container that is filled, tilted and carried. `vessel.py` has the step."""
