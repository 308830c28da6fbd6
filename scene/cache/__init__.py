"""The one cache: stepping, replay, staleness and storage, for every effect that is simulated.

An effect describes itself in a subclass of `SteppedEffect`. `runs.py` steps it and keeps what has
been played, and `fields.py` hands that to nodes and writes it into the file.
"""
