"""Turns expressions into node trees, and tells ours from those that users have edited."""
