"""Digests of data-blocks and of all that they lead to."""
