"""Keeps the coast of each water in step with the ground that it meets."""
