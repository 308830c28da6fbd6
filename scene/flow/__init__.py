"""Water that flows, and the springs, rivers and released blocks that feed it."""
