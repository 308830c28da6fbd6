"""Cuts a failing run down to the steps that matter, by delta debugging."""

import time


def shrink(steps, fails, deadline):
    """Gives the fewest of `steps` that it finds by `deadline` to fail still.

    `fails` takes steps, and gives those up to the failure, or None if they pass.
    """
    size = len(steps) // 2
    while size:
        before, end = len(steps), len(steps) - 1  # the last is the one that failed
        # From the end, as later steps need earlier ones.
        while end > 0:
            if time.time() > deadline:
                return steps
            start = max(end - size, 0)
            steps = fails(steps[:start] + steps[end:]) or steps
            end = min(start, len(steps) - 1)
        if size > 1 or len(steps) == before:
            size = min(size, len(steps)) // 2
    return steps
